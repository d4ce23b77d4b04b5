"""Finds the events that may answer a query, and measures each in the ways that `ranking` weighs."""

from collections import ChainMap
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nightschool.language.words import term_ids
from nightschool.model.events import PEOPLE
from nightschool.recall.arrays import MARKED_TERMS, Mask, Rows, Scores, rarity, top
from nightschool.recall.entries import Cue
from nightschool.recall.history import ROLES, History
from nightschool.recall.intent import Intent, read_intent
from nightschool.recall.query import WORDS_WEIGHT, Query

Sources = Sequence[tuple[History, Mask]]  # Each history, with the rows that the reader may see.
Columns = dict[str, NDArray[Any]]  # A value for each candidate.

_SEEDS = 40  # By words, and as many by meaning. Each brings two turns from either side.
_RELATED = 0.2  # Below this cosine, a text with no word of the query is about something else.
_NAME_WEIGHT = 0.05  # A speaker's name is mostly in what others say to them.
_COSINE_OF_ALL_WORDS = 0.65  # What a text that holds all the query's words usually has.
_DAY = 86400e6  # Microseconds.
_NEAR_DAYS, _AROUND_DAYS = 3, 10  # People tell of a thing within a few days of it.
_USUAL_LENGTH, _LONG = 3.5, 5.5  # Logs of a count of terms: a paragraph, and a page.
_EPOCH = datetime.fromtimestamp(0, UTC)


class Measured(NamedTuple):
    seq: Rows
    meaning: Scores
    words: Scores
    signals: Columns


class _Search(NamedTuple):
    query: Query
    intent: Intent
    terms: list[int]  # The rarest first.
    weights: Scores
    seeds: int


def measure(sources: Sources, query: Query, now: datetime, limit: int) -> Measured:
    """Only allowed rows are returned, and no other row lends them its score."""
    speakers = ChainMap(*(history.speakers for history, _ in sources))
    latest = _EPOCH + timedelta(microseconds=max(int(history.at.values.max()) for history, _ in sources))
    intent = read_intent(query.text, speakers, now, latest)
    search = _Search(query, intent, *_weigh_terms(sources, query, intent), max(_SEEDS, limit))
    parts = [_candidates(history, allowed, search) for history, allowed in sources]
    found = parts[0] if len(parts) == 1 else {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return Measured(found["seq"], found["cosine"], found["bm25"], _signals(found, intent))


def _weigh_terms(sources: Sources, query: Query, intent: Intent) -> tuple[list[int], Scores]:
    frequencies = np.sum([history.words.frequencies(query.terms) for history, _ in sources], axis=0)
    weights = rarity(frequencies, sum(len(history) for history, _ in sources))
    names = term_ids(" ".join(intent.names))
    weights *= np.array([_NAME_WEIGHT if term in names else 1 for term in query.terms], np.float32)
    order = np.argsort(np.where(frequencies, -weights, 0), kind="stable")[: np.count_nonzero(frequencies)]
    return [query.terms[place] for place in order], weights[order] / weights.sum()


def _candidates(history: History, allowed: Mask, search: _Search) -> Columns:
    """What one history knows of its related rows."""
    bm25, held = history.words.match(search.terms, search.weights)
    seeds = _seeds(history, allowed, bm25, search)
    rows = np.unique(_windows(history, seeds))
    rows = rows[(rows >= 0) & allowed[rows]]
    windows = _windows(history, rows)
    before, seen = windows[1], (windows >= 0) & allowed[windows]
    around = held[windows] * seen
    sessions = np.unique(history.session.values[rows], return_inverse=True)[1]

    def share(bits: NDArray[np.uint32]) -> Scores:
        """Of the query's words, the rare ones counting most."""
        weights = search.weights[:MARKED_TERMS]
        flags = np.unpackbits(bits.view(np.uint8).reshape(-1, 4), axis=1, count=len(weights), bitorder="little")
        return np.asarray(flags.astype(np.float32) @ weights)

    def in_session(combine: np.ufunc, values: NDArray[Any]) -> NDArray[Any]:
        combined = np.zeros_like(values)
        combine.at(combined, sessions, values)
        return combined[sessions]

    cover, vector = share(around[2]), search.query.vector
    cosine = np.zeros(len(rows), np.float32) if vector is None else history.meanings.similarity(rows, vector)
    # Words stand in for a vector that is missing, so that what was just said is not buried.
    meaning = np.where(cosine == 0, _COSINE_OF_ALL_WORDS * np.sqrt(cover), cosine)
    role, speaker = history.role.values, history.speaker.values
    replies = seen[1] & ((role[before] != role[rows]) | (speaker[before] != speaker[rows]))
    asked = replies & (history.cues.values[before] & Cue.QUESTION.value > 0)

    def of_turn(step: int) -> Scores:
        """The meaning of a turn in each row's window, or 0 if that turn is no candidate."""
        places = np.minimum(rows.searchsorted(windows[step]), len(rows) - 1)
        return np.asarray(meaning[places] * (rows[places] == windows[step]))

    found = {
        "seq": history.seq.values[rows],
        "cosine": cosine,
        "meaning": meaning,
        "bm25": bm25[rows],
        "cover": cover,
        "nearby": share(np.bitwise_or.reduce(around)),
        "question": bm25[before] * asked,
        "question_meaning": of_turn(1) * asked,
        "reply_meaning": of_turn(3),
        "session_cover": share(in_session(np.bitwise_or, around[2])),
        "session_meaning": in_session(np.maximum, meaning),
        "asked_about": _asked_about(history, rows, search.intent),
        "days_off": _days_off(history.at.values[rows], search.intent),
        "in_chat": role[rows] != ROLES[None],
        "opens": (windows[0] < 0) & (role[rows] != ROLES["tool"]),
        "cues": history.cues.values[rows],
        "length": np.log1p(history.words.lengths.values[rows]),
    }
    related = (meaning >= _RELATED) | (found["bm25"] > 0) | (found["question"] > 0) | (found["days_off"] == 0)
    return {name: values[related] for name, values in found.items()}


def _seeds(history: History, allowed: Mask, bm25: Scores, search: _Search) -> Rows:
    """The best rows by words and by meaning: of all, and of the days that the query names."""
    worded = np.flatnonzero(allowed & (bm25 > 0))
    found = [worded[top(bm25[worded], search.seeds)]]
    masks = [allowed]
    if search.intent.spans:
        at, dated = history.at.values, np.zeros_like(allowed)
        for start, end in search.intent.spans:
            dated |= (at >= int(start)) & (at <= int(end + _NEAR_DAYS * _DAY))
        masks.append(dated & allowed)
        rows = np.flatnonzero(masks[-1])
        found.append(rows[top(bm25[rows], search.seeds)])
    if search.query.vector is not None:
        found += [history.meanings.nearest(search.query.vector, mask, search.seeds) for mask in masks]
    return np.concatenate(found)


def _windows(history: History, rows: Rows) -> Rows:
    """Five arrays: the two turns before each row, the row, and the two turns after it."""
    previous, following = history.previous.values, history.next.values
    before, after = previous[rows], following[rows]
    earlier, later = np.where(before < 0, -1, previous[before]), np.where(after < 0, -1, following[after])
    return np.array([earlier, before, rows, after, later])


def _asked_about(history: History, rows: Rows, intent: Intent) -> Mask:
    """Whether the speaker is one whom the query names, or else the people in the chat. A document always is."""
    role, speaker = history.role.values[rows], history.speaker.values[rows]
    if intent.names:
        wanted = [speaker == history.speakers[name] for name in intent.names if name in history.speakers]
    else:
        wanted = [role == ROLES[name] for name in (("assistant",) if intent.asks_assistant else PEOPLE)]
    return np.asarray(np.logical_or.reduce([role == ROLES[None], *wanted]))


def _days_off(at: NDArray[np.int64], intent: Intent) -> NDArray[np.float64]:
    """How far each time is from the nearest day that the query names."""
    gaps = np.full(len(at), np.inf)
    for start, end in intent.spans:
        gaps = np.minimum(gaps, np.maximum(start - at, at - end))
    return np.asarray(np.maximum(gaps, 0) / _DAY)


def _signals(found: Columns, intent: Intent) -> Columns:
    """Words are measured against the best candidate's, since a long query is never matched in full."""
    best = found["bm25"].max(initial=1e-9)
    relevance = np.maximum(found["meaning"], 0) + WORDS_WEIGHT * found["nearby"]
    fit = relevance / relevance.max(initial=1e-9)  # Who said a thing, and how, counts as far as it is on the topic.
    length, in_chat = np.minimum(found["length"], _LONG), found["in_chat"]

    def has(cue: Cue) -> Mask:
        return np.asarray(found["cues"] & cue.value > 0)

    return {
        "base": np.ones(len(fit)),
        "meaning.own": found["meaning"],
        "words.cover": found["cover"],
        "words.own": found["bm25"] / best * length,
        "words.all": found["cover"] > 0.9,
        "conversation.question": found["question"] / best,
        "conversation.answers": found["question_meaning"],
        "conversation.reply": found["reply_meaning"],
        "conversation.nearby": found["nearby"] / found["nearby"].max(initial=1e-9),
        "conversation.words": found["session_cover"],
        "conversation.meaning": found["session_meaning"],
        "speaker.asked_about": found["asked_about"],
        "speaker.on_topic": found["asked_about"] * fit,
        "date.near": np.exp(-found["days_off"] / _NEAR_DAYS),
        "date.around": np.exp(-found["days_off"] / _AROUND_DAYS),
        "form.tells": (has(Cue.SELF) | ~in_chat) * fit,
        "form.specific": has(Cue.NUMBER | Cue.NAME) * fit,
        "form.asks": has(Cue.QUESTION) & in_chat,
        "form.opens": found["opens"],
        "form.long": np.maximum(length - _USUAL_LENGTH, 0) * in_chat,
        "form.answers": has(intent.wants & ~Cue.HABIT) * fit,
        "form.habit": has(intent.wants & Cue.HABIT) * fit,
    }

"""Ranks events for a query, by a weighted sum of their signals."""

from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from nightschool.recall.query import Query
from nightschool.recall.signals import Sources, measure

# In log-odds. `training/fit_ranking.py` writes the numbers. A hit shows their totals, under the names before the dots.
WEIGHTS = {
    "base": -8.77,
    "meaning.own": 0.71,  # The cosine.
    "words.own": 0.44,  # BM25, times the log of the length: it is too kind to very short texts.
    "words.all": 0.51,  # It holds every word of the query.
    "conversation.question": 0.35,  # It replies to a question that has the query's words,
    "conversation.answers": 0.92,  # or its meaning.
    "conversation.reply": 0.49,  # The next turn's cosine: a reply often spells out what was only hinted at.
    "conversation.nearby": 0.45,  # The share of the query's words within two turns,
    "conversation.words": 1.01,  # and in the session.
    "conversation.meaning": 2.89,  # The session's best cosine.
    "speaker.asked_about": 0.8,
    "speaker.on_topic": 1.19,  # The same, times its relevance.
    "date.near": 1.67,  # To a day that the query names.
    "date.around": 1.74,
    "form.tells": 0.43,  # It is in the first person, or is a document.
    "form.specific": 0.35,  # It has a name or a number.
    "form.asks": -0.25,
    "form.opens": 0.23,  # News comes at the start of a conversation.
    "form.long": -0.66,  # A long message matches much by chance.
    "form.answers": 0.94,  # It has a time for "when", a number for "how many", or a name for "where".
    "form.habit": 2.33,  # It has an "always" or a liking, for a request for advice.
}

# Those weights choose among the many matches of a long history, where who said a thing counts for much. Among a few,
# the topic should decide, so the score leans toward this one: a memory's, less a little.
_AMONG_FEW = (("base", -5.0), ("meaning.own", 10.0), ("words.cover", 3.0))
_FEW = 4  # With this many candidates, each counts for half.


class Ranked(NamedTuple):
    seq: int
    signals: dict[str, float]  # They sum to the score: the log-odds that this is what was asked for.
    meaning: float  # The cosine.
    words: float  # About the share of the query's words that it holds, the rare ones counting most.


def rank(sources: Sources, query: Query, now: datetime, limit: int) -> list[Ranked]:
    """The best of the allowed rows, best first, and the later of two equals. `now` is in the reader's time zone."""
    found = [one for wording in (query, *query.others) for one in _rank(sources, wording, now, limit)]
    if query.others:
        found.sort(key=lambda one: -sum(one.signals.values()))
    best: dict[int, Ranked] = {}
    return [one for one in found if best.setdefault(one.seq, one) is one][:limit]


def _rank(sources: Sources, query: Query, now: datetime, limit: int) -> list[Ranked]:
    found = measure(sources, query, now, limit)
    few = _FEW / (_FEW + len(found.seq))
    groups: dict[str, Any] = {}
    for share, weights in ((1 - few, WEIGHTS.items()), (few, _AMONG_FEW)):
        for name, weight in weights:
            group = name.partition(".")[0]
            groups[group] = groups.get(group, 0) + share * weight * found.signals[name]
    totals = np.array(list(groups.values())).T
    best = np.lexsort((-found.seq, -totals.sum(axis=1).round(4)))[:limit]
    signals = [dict(zip(groups, row, strict=True)) for row in totals[best].tolist()]
    seqs, meanings, words = (column[best].tolist() for column in (found.seq, found.meaning, found.words))
    return list(map(Ranked, seqs, signals, meanings, words))

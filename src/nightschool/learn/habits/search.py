"""Decides which habits some edits show, and keeps one for each cause."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from nightschool.language.sentences import sentences
from nightschool.language.words import terms
from nightschool.learn.habits import significance
from nightschool.learn.habits.phrases import MOSTLY, Phrase, formulas, phrases, testable
from nightschool.learn.habits.tally import Fate, Habit, Pair, Tally, holds_widely
from nightschool.learn.habits.tendencies import FORMALITY, LENGTH, LESS, MARKS, TENDENCIES, Marking, Sizing, tendencies

_USUALLY = 0.6  # Of its occasions. A rarer tendency may be real, but as an instruction it would often be wrong.
_STILL_THERE = 0.05  # The level at which a habit that has passed its test must show with another cause taken away.
_TESTABLE = 8  # Edits. With fewer, no e-value reaches what a phrase needs.
_CAUSES, _CAUSE_WORDS = 2, 20  # To cut more phrases than this, or longer ones, is to shorten.
_SURVIVES = 1 / 3  # Of a sentence's terms, found in the other version.
_CASUAL = ("contractions", "emoji", "exclamation marks")


class Finding(NamedTuple):
    tally: Tally
    instruction: str


def find_habits(pairs: Sequence[Pair], *, pooled: bool, searches: int = 1) -> list[Finding]:
    """`searches` is how many such sets of edits share the budget of false alarms."""
    changed = list(phrases(pairs))
    wordings = _distinct(tally for tally in (*formulas(pairs), *changed) if tally.is_usual(MOSTLY))
    leanings = [tally for tally in tendencies(pairs) if tally.is_usual(_USUALLY)]
    phrase_alpha = significance.PHRASES / searches / max(testable(pairs, _TESTABLE), 1)
    certain = [tally for tally in wordings if _is_streak(tally)]
    likely = [tally for tally in wordings if tally not in certain and tally.is_significant(phrase_alpha)]
    likely += [tally for tally in leanings if tally.is_significant(_alpha(tally.habit) / searches)]

    # Each step below only withholds, so none can add a false alarm.
    likely = [tally for tally in likely if not _is_side_effect(tally, changed)]
    if any(tally.habit.topic == LENGTH for tally in likely):
        common = [_common_sentences(pair) for pair in pairs]
        likely = [tally for tally in likely if tally.habit.topic == LENGTH or _shows_in(common, tally)]
    likely = [tally for tally in likely if not _is_instance(tally.habit, likely)]
    tone = _parts_of_tone(leanings)
    return [
        Finding(tally, _instruction(tally, tone))
        for tally in certain + likely
        if tally not in tone and holds_widely(tally.applied, tally.since_begun, pooled=pooled)
    ]


def _alpha(habit: Habit) -> float:
    shorter = habit.repeats(Sizing(LENGTH, LESS))
    return significance.SHORTER if shorter else significance.OTHER_TENDENCIES / (len(TENDENCIES) - 1)


def _is_streak(tally: Tally) -> bool:
    """Whether it was applied in every edit that changed anything since it began, and was never reversed."""
    first = tally.applied[0].event.seq
    edited = (pair for pair in tally.fates if pair.event.seq >= first and pair.draft != pair.sent)
    unbroken = tally.applied == tally.since_begun and all(pair in tally.applied for pair in edited)
    return unbroken and len(tally.applied) >= significance.STREAK and not tally.having(Fate.REVERSED)


def _distinct(tallies: Iterable[Tally]) -> list[Tally]:
    """Of phrases that are changed in one stroke, the one that accounts for the most: a swap before its second half."""
    kept: list[Tally] = []
    for tally in sorted(tallies, key=_weight, reverse=True):
        if not any(_same_stroke(tally, other) for other in kept):
            kept.append(tally)
    return kept


def _weight(tally: Tally) -> tuple[int, int]:
    phrase = tally.habit
    return len(tally.applied), len(phrase.words + phrase.instead) if isinstance(phrase, Phrase) else 0


def _same_stroke(tally: Tally, other: Tally) -> bool:
    ours, theirs = tally.habit, other.habit
    if not (isinstance(ours, Phrase) and isinstance(theirs, Phrase)):
        return False
    together = sum(bool(ours.places(pair) & theirs.places(pair)) for pair in tally.applied)
    return ours.repeats(theirs) or together >= MOSTLY * len(tally.applied)


def _is_side_effect(tally: Tally, changed: Sequence[Tally]) -> bool:
    """Cutting "Hope you're well!" also shortens, and loses a contraction and an exclamation mark."""
    if not isinstance(tally.habit, Sizing | Marking):
        return False
    alongside = _distinct(
        other for other in changed if 2 * len({*other.applied} & {*tally.applied}) > len(tally.applied)
    )
    exact = [other.habit for other in alongside if isinstance(other.habit, Phrase)]
    causes = [phrase.pattern for phrase in exact if len(phrase.words.split()) <= _CAUSE_WORDS][:_CAUSES]
    if isinstance(tally.habit, Sizing):
        causes += [pattern for topic in MARKS for pattern in Marking(topic, LESS).patterns]
    rest = [p.with_bodies(_without(causes, p.draft.body), _without(causes, p.sent.body)) for p in tally.fates]
    return not _shows_in(rest, tally)


def _without(patterns: Sequence[re.Pattern[str]], text: str) -> str:
    for pattern in patterns:
        text = pattern.sub("", text)
    return text


def _shows_in(pairs: Sequence[Pair], tally: Tally) -> bool:
    return Tally(tally.habit, pairs).is_significant(_STILL_THERE)


def _common_sentences(pair: Pair) -> Pair:
    """Less the sentences that were cut or written whole: what was in those went with them."""

    def surviving(text: str, other: str) -> str:
        there = set(terms(other))
        said = ((sentence, set(terms(sentence))) for sentence in sentences(text))
        return "\n".join(sentence for sentence, own in said if len(own & there) >= _SURVIVES * len(own))

    return pair.with_bodies(surviving(pair.draft.body, pair.sent.body), surviving(pair.sent.body, pair.draft.body))


def _is_instance(habit: Habit, found: Sequence[Tally]) -> bool:
    """Dropping "perhaps" is part of dropping hedges."""
    patterns = (pattern for other in found if isinstance(other.habit, Marking) for pattern in other.habit.patterns)
    return isinstance(habit, Phrase) and any(pattern.search(f"{habit.words} {habit.instead}") for pattern in patterns)


def _parts_of_tone(leanings: Sequence[Tally]) -> list[Tally]:
    """The casual marks that come and go in the same edits as formality does."""
    return [
        part
        for tone in leanings
        if isinstance(tone.habit, Marking) and tone.habit.topic == FORMALITY
        for part in leanings
        if any(part.habit.repeats(Marking(topic, -tone.habit.direction)) for topic in _CASUAL)
        and len({*part.applied} & {*tone.applied}) >= MOSTLY * len(part.applied)
    ]


def _instruction(tally: Tally, tone: Sequence[Tally]) -> str:
    parts = [part for part in tone if tally.habit.topic == FORMALITY and part.is_significant(_STILL_THERE)]
    return " ".join(one.habit.instruction(one.applied) for one in (tally, *parts))

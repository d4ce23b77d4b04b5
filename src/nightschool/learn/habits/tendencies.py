"""Habits of degree: more or less of a mark such as emoji, and longer or shorter text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median, median_low
from typing import NamedTuple

from nightschool.language.sentences import sentences
from nightschool.language.words import terms
from nightschool.language.work import style_marks as marks
from nightschool.language.work.diffs import tokens
from nightschool.learn.habits.tally import Fate, Habit, Pair, Tally

LESS, MORE = -1, 1
LENGTH, SENTENCE_LENGTH, FORMALITY = "length", "sentence length", "formality"

_NOTICEABLE = 1.05  # A smaller change of length is a corrected word.
_LEEWAY = 1.2  # An agent that is told "about 50 words" has obeyed with 60.
_COMPARED = 50  # Sentences of each version, when looking for splits.
_NUMBERS = ("one sentence", "two sentences", "three sentences", "four sentences", "five sentences")


class _Mark(NamedTuple):
    pattern: re.Pattern[str]
    avoid: str
    use: str
    opposite: re.Pattern[str] | None = None


MARKS = {
    FORMALITY: _Mark(
        marks.FORMAL, "Write casually, in everyday words.", "Write formally, with no slang.", marks.CASUAL
    ),
    "contractions": _Mark(
        marks.CONTRACTION,
        "Avoid contractions: write “do not” and “we will”.",
        "Use contractions, such as “don't” and “we'll”.",
        marks.UNCONTRACTED,
    ),
    "hedges": _Mark(
        marks.HEDGE,
        "Be direct, without hedges such as “maybe” and “I think”.",
        "Soften claims and requests with hedges such as “maybe” and “I think”.",
    ),
    "emoji": _Mark(marks.EMOJI, "Do not use emoji.", "Include an emoji."),
    "em dashes": _Mark(marks.EM_DASH, "Do not use em dashes.", "Use em dashes for asides and pauses."),
    "exclamation marks": _Mark(marks.EXCLAMATION, "Do not use exclamation marks.", "Include an exclamation mark."),
    "list items": _Mark(marks.LIST_ITEM, "Write in prose, without bulleted lists.", "Set out the points as a list."),
}


@dataclass(frozen=True)
class _Tendency:
    topic: str
    direction: int
    limit: float = 0  # A draft on the habit's side of this needs no edit.

    def repeats(self, other: Habit) -> bool:
        return isinstance(other, _Tendency) and (self.topic, self.direction) == (other.topic, other.direction)


@dataclass(frozen=True)
class Marking(_Tendency):
    """More or fewer of one of the `MARKS`."""

    @property
    def patterns(self) -> list[re.Pattern[str]]:
        return [pattern for pattern in (MARKS[self.topic].pattern, MARKS[self.topic].opposite) if pattern]

    def fate(self, pair: Pair) -> Fate:
        mark = MARKS[self.topic]
        gained, traded = _gain(mark.pattern, pair), -_gain(mark.opposite, pair)
        # Cutting "it is" makes no contraction, so there the one form must give way to the other.
        moved = 0 if self.topic == "contractions" and gained * traded <= 0 else gained + traded
        return Fate.of(self.direction * moved, lacking=self._faults(pair.sent.body) > self.limit)

    def fitted(self, applied: Sequence[Pair]) -> "Marking":
        return replace(self, limit=median_low(self._faults(pair.sent.body) for pair in applied))

    def instruction(self, applied: Sequence[Pair]) -> str:
        mark = MARKS[self.topic]
        if self.direction == LESS and self.limit and not mark.opposite:
            return f"Use fewer {self.topic}: at most {self.limit:g} in a message."
        return mark.avoid if self.direction == LESS else mark.use

    def reason(self, tally: Tally) -> str:
        share = f"{len(tally.applied)} of {len(tally.occasions)} drafts"
        if self.topic == FORMALITY:
            return f"You made {share} {'less' if self.direction == LESS else 'more'} formal."
        return (
            f"You took {self.topic} out of {share}."
            if self.direction == LESS
            else f"You added {self.topic} to {share}."
        )

    def witness(self, pair: Pair) -> str:
        return f"{self.topic}: {'less' if self.direction == LESS else 'more'} than drafted"

    def _faults(self, text: str) -> int:
        mark = MARKS[self.topic]
        unwanted = mark.pattern if self.direction == LESS else mark.opposite
        return _count(unwanted, text) if unwanted else int(not mark.pattern.search(text))


@dataclass(frozen=True)
class Sizing(_Tendency):
    """A longer or shorter `LENGTH` or `SENTENCE_LENGTH`."""

    def fate(self, pair: Pair) -> Fate:
        before, after = self._size(pair.draft.body), self._size(pair.sent.body)
        moved = (after > before * _NOTICEABLE) - (before > after * _NOTICEABLE)
        if self.topic == SENTENCE_LENGTH and moved * _sentences_made(pair) >= 0:
            moved = 0  # Sentences that were only trimmed or padded are a matter of length.
        return Fate.of(self.direction * moved, lacking=self.direction * (self.limit - after) > 0)

    def fitted(self, applied: Sequence[Pair]) -> "Sizing":
        """With its limit halfway between what is drafted and what is sent."""
        sizes = (self._size(pair.draft.body) + self._size(pair.sent.body) for pair in applied)
        return replace(self, limit=round(median(sizes) / 2))

    def eased(self) -> "Sizing":
        return replace(self, limit=self.limit / _LEEWAY**self.direction)

    def instruction(self, applied: Sequence[Pair]) -> str:
        if self.topic == SENTENCE_LENGTH:
            each = median(len(tokens(pair.sent.body)) / _sentences(pair.sent.body) for pair in applied)
            return f"Write {'short' if self.direction == LESS else 'longer'} sentences, of about {each:.0f} words."
        drafted = median_low(_sentences(pair.draft.body) for pair in applied)
        sent = median_low(_sentences(pair.sent.body) for pair in applied)
        if self.direction == LESS and sent < drafted and sent <= len(_NUMBERS):
            return f"Keep it to about {_NUMBERS[sent - 1]}."
        words = median_low(len(tokens(pair.sent.body)) for pair in applied)
        rounded = round(words, -1) if words > 30 else words
        return f"{'Keep it shorter' if self.direction == LESS else 'Write at more length'}: about {rounded} words."

    def reason(self, tally: Tally) -> str:
        count, less = len(tally.applied), self.direction == LESS
        if self.topic == LENGTH:
            return f"You {'shortened' if less else 'lengthened'} {count} of {len(tally.fates)} drafts."
        done = "split long" if less else "joined short"
        return f"You {done} sentences in {count} of {len(tally.occasions)} drafts that had them."

    def witness(self, pair: Pair) -> str:
        return f"{self.topic}: {self._size(pair.draft.body)} characters drafted, {self._size(pair.sent.body)} sent"

    def _size(self, text: str) -> int:
        return len(" ".join(text.split())) // (1 if self.topic == LENGTH else _sentences(text))


TENDENCIES: list[Sizing | Marking] = [
    *(Sizing(topic, direction) for topic in (LENGTH, SENTENCE_LENGTH) for direction in (LESS, MORE)),
    *(Marking(topic, direction) for topic in MARKS for direction in (LESS, MORE)),
]


def tendencies(pairs: Sequence[Pair]) -> Iterator[Tally]:
    """Each that was ever applied, with the limit that those edits show."""
    for habit in TENDENCIES:
        if applied := Tally(habit, pairs).applied:
            yield Tally(habit.fitted(applied), pairs)


def _count(pattern: re.Pattern[str] | None, text: str) -> int:
    return len(pattern.findall(text)) if pattern else 0


def _gain(pattern: re.Pattern[str] | None, pair: Pair) -> int:
    return _count(pattern, pair.sent.body) - _count(pattern, pair.draft.body)


def _sentences(text: str) -> int:
    return max(sum(any(map(str.isalpha, sentence)) for sentence in sentences(text)), 1)


def _sentences_made(pair: Pair) -> int:
    """By splitting, or if negative, lost by joining. Some marks do both, and are habits of their own."""
    if any(_gain(mark, pair) for mark in (marks.EM_DASH, marks.LIST_ITEM, marks.EMOJI)):
        return 0
    draft, sent = ([{*terms(one)} for one in sentences(reply.body)[:_COMPARED]] for reply in (pair.draft, pair.sent))
    return _splits(draft, sent) - _splits(sent, draft)


def _splits(wholes: Sequence[set[str]], parts: Sequence[set[str]]) -> int:
    """How many parts come, for the most part, from the same whole as the part before them."""
    sources = []
    for part in parts:
        shared, at = max(((len(part & whole), at) for at, whole in enumerate(wholes)), default=(0, 0))
        sources.append(at if 2 * shared > len(part) else None)
    return sum(source is not None and source == before for before, source in pairwise(sources))

"""Drafts paired with what was sent, and the count of how a habit fared in them."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import takewhile
from typing import Protocol

from nightschool.language.work.diffs import tokens, word_changes
from nightschool.language.work.replies import Reply, read_reply
from nightschool.language.work.style_marks import LIST_ITEM
from nightschool.learn.habits.significance import is_significant
from nightschool.model.events import Event
from nightschool.model.scopes import GLOBAL

FEW = 3  # Edits, before a habit is worth a thought.
STOPPED = (
    8  # Drafts in a row that called for a habit in vain. One that is kept two times in three does this 1 in 6,500.
)
_MAX_LENGTH = 10_000  # Characters. Longer text is a document rather than a message, and slow to compare.
_ELSEWHERE = 2  # Edits outside the session, or recipient, that has the most.


@dataclass(frozen=True, eq=False)
class Pair:
    event: Event
    draft: Reply
    sent: Reply

    @cached_property
    def words(self) -> tuple[str, str]:
        """Of the draft's body and the sent one's, each `spaced`."""
        draft, sent = (spaced(tokens(LIST_ITEM.sub("", reply.body))) for reply in (self.draft, self.sent))
        return draft, sent

    @cached_property
    def changes(self) -> list[tuple[str, str]]:
        """The runs of words that went and came, each `spaced`."""
        draft, sent = self.words
        found = word_changes(draft.split(), sent.split()) if draft != sent else []
        return [(spaced(removed), spaced(added)) for removed, added in found]

    def with_bodies(self, draft: str, sent: str) -> "Pair":
        return Pair(self.event, self.draft._replace(body=draft), self.sent._replace(body=sent))


def spaced(words: Sequence[str]) -> str:
    """With a space on each side of each word, so that `in` and `count` match whole words."""
    return f" {' '.join(words)} "


def read_pair(event: Event) -> Pair | None:
    """None where there is nothing to compare: a draft that was thrown away shows no habit of style."""
    if not isinstance(text := event.data.get("draft"), str):
        return None
    draft, sent = read_reply(text), read_reply(event.text)
    if sent.has_signature and not draft.sign_off:  # The mail program added the closing along with the rest.
        sent = sent._replace(sign_off="")
    return Pair(event, draft, sent) if all(0 < len(reply.body) <= _MAX_LENGTH for reply in (draft, sent)) else None


class Fate(Enum):
    """What became of a habit in one edit."""

    APPLIED = auto()
    REVERSED = auto()
    MISSED = auto()  # The draft called for it, and went out as it was.
    NEEDLESS = auto()  # The draft followed it already.

    @classmethod
    def of(cls, moved: float, *, lacking: bool) -> "Fate":
        """From how far the edit moved the habit's way, and whether the result still goes against it."""
        return cls.APPLIED if moved > 0 else cls.REVERSED if moved < 0 else cls.MISSED if lacking else cls.NEEDLESS


class Habit(Protocol):
    """A frozen dataclass of JSON values, so that a memory's `details` can hold it."""

    @property
    def topic(self) -> str:
        """What it is about. Two habits on one topic cannot both hold."""

    def fate(self, pair: Pair) -> Fate: ...

    def repeats(self, other: "Habit") -> bool:
        """Whether the owner would take the two for the same suggestion."""

    def instruction(self, applied: Sequence[Pair]) -> str: ...

    def reason(self, tally: "Tally") -> str: ...

    def witness(self, pair: Pair) -> str:
        """What is quoted of an edit. It holds nothing about the recipient."""


class Tally:
    """A habit's fate in each of some edits, oldest first."""

    def __init__(self, habit: Habit, pairs: Sequence[Pair]) -> None:
        self.habit = habit
        self.fates = {pair: habit.fate(pair) for pair in pairs}
        self.applied = self.having(Fate.APPLIED)
        self.occasions = self.having(Fate.APPLIED, Fate.REVERSED, Fate.MISSED)

    def having(self, *fates: Fate) -> list[Pair]:
        return [pair for pair, fate in self.fates.items() if fate in fates]

    @cached_property
    def since_begun(self) -> list[Pair]:
        """The occasions from its first use on: drafts from before a habit began do not count against it."""
        return self.occasions[self.occasions.index(self.applied[0]) :] if self.applied else []

    @cached_property
    def lapse(self) -> list[Pair]:
        """The occasions since it was last applied."""
        return [*takewhile(lambda pair: self.fates[pair] is not Fate.APPLIED, reversed(self.occasions))][::-1]

    def is_usual(self, share: float) -> bool:
        return len(self.applied) >= max(FEW, share * len(self.since_begun)) and len(self.lapse) < STOPPED

    def is_significant(self, alpha: float) -> bool:
        return is_significant(len(self.applied), len(self.having(Fate.REVERSED)), alpha)


def holds_widely(seen: Sequence[Pair], occasions: Sequence[Pair], *, pooled: bool) -> bool:
    """Whether it is more than one session's doing, and when pooled, more than one recipient's."""
    return all(_holds_elsewhere(seen, occasions, group) for group in (_session, _recipient)[: 1 + pooled])


def _holds_elsewhere(seen: Sequence[Pair], occasions: Sequence[Pair], group: Callable[[Event], Hashable]) -> bool:
    [(busiest, count)] = Counter(group(pair.event) for pair in seen).most_common(1)
    others = sum(group(pair.event) != busiest for pair in occasions)
    return len(seen) - count >= max(_ELSEWHERE, others / 2)


def _session(event: Event) -> Hashable:
    return (event.scope, event.session) if event.session else event.id


def _recipient(event: Event) -> Hashable:
    return event.id if event.scope == GLOBAL else event.scope

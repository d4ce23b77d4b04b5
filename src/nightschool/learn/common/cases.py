"""Finds what happens again and again among tasks or decisions: the cases that are alike, and what to call them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple
from zlib import crc32

from nightschool.language.secrets import was_redacted
from nightschool.learn.common.recurrence import WINDOW
from nightschool.learn.learner import Known
from nightschool.model.events import Event
from nightschool.model.memories import PENDING, Basis, Kind, Memory, Retirement
from nightschool.recall.likeness import Phrase, outline
from nightschool.recall.shelf import open_shelf
from nightschool.record.marks import BLANK
from nightschool.review.policy import OCCURRENCES
from nightschool.store import events

_KIND_LENGTH = 80  # Characters.


class Case(NamedTuple):
    event: Event
    phrase: Phrase
    counts: bool  # Whether it speaks for the pattern that is sought, or against it.
    kind: str = ""  # The host's name for tasks of its sort.


class Pattern(NamedTuple):
    """Cases that are alike, the oldest first. `kind` is set when that is what they share."""

    cases: list[Case]
    kind: str = ""

    @property
    def counted(self) -> list[Case]:
        return [case for case in self.cases if case.counts]

    @property
    def holds(self) -> bool:
        """Enough of them count, most of them do, and that has not stopped."""
        return len(self.counted) >= OCCURRENCES and 2 * len(self.counted) > len(self.cases) and not self.since

    @property
    def since(self) -> list[Case]:
        """The first cases against it since the last for it, once they are enough to say that it has stopped."""
        start = max((place + 1 for place, case in enumerate(self.cases) if case.counts), default=0)
        return self.cases[start : start + OCCURRENCES] if len(self.cases) - start >= OCCURRENCES else []

    def outline(self, *, anonymous: bool = False) -> str:
        """From the first cases alone, so that it reads the same as more come."""
        return outline([case.phrase for case in self.counted[:OCCURRENCES]], anonymous=anonymous)

    def identity(self, learner: str, name: str) -> dict[str, Any]:
        """The fields by which `remembered` finds its memory again, even after the owner has reworded it."""
        details = {"kind": self.kind} if self.kind else {"like": name}
        return {"key": f"{learner}:{crc32(repr(details).encode()):08x}", "details": details}


def recent(known: Known, batch: Sequence[Event], limit: int, **match: str) -> list[Event]:
    """The latest events of the batch's stream, up to the batch's end."""
    with known.space.transaction() as tx:
        return events.latest(tx, limit + len(batch), batch[-1].seq + 1, stream=batch[-1].stream, **match)


def task_cases(tasks: Iterable[Event], outcome: str) -> list[Case]:
    """Finished tasks, each known by its title or the start of its request. Those with this outcome count."""
    cases = (
        Case(task, Phrase(str(task.data.get("title") or task.text)), task.data["outcome"] == outcome, _kind(task))
        for task in tasks
        if "outcome" in task.data
    )
    return [case for case in cases if case.kind or case.phrase]


def _kind(task: Event) -> str:
    kind = " ".join(str(task.data.get("kind") or "")[:_KIND_LENGTH].lower().replace("_", " ").split())
    return "" if BLANK in kind or was_redacted(kind) else kind


def found(batch: Sequence[Event], seen: Sequence[Case]) -> Iterator[tuple[Case, Pattern]]:
    """Each pattern that holds for a case in the batch, once, with that case. Kind comes before likeness."""
    unexplained = {event.id for event in batch}
    for new in seen:
        if new.counts and new.event.id in unexplained:
            pattern = next((one for one in around(new, seen) if one.holds), None)
            if pattern:
                unexplained -= {case.event.id for case in pattern.cases}
                yield new, pattern


def around(new: Case, seen: Sequence[Case]) -> Iterator[Pattern]:
    """The cases of its kind, if it has one; then those that are like it."""
    if new.kind:
        yield Pattern(_near(new, seen, lambda case: case.kind == new.kind), new.kind)
    if new.phrase:
        yield Pattern(_near(new, seen, lambda case: case.phrase.is_like(new.phrase)))


def stopped(batch: Sequence[Event], seen: Sequence[Case], noted: Sequence[Memory], reason: str) -> Iterator[Retirement]:
    """The active memories of patterns that the batch has gone against for long enough."""
    ids, active = {event.id for event in batch}, {memory.id: memory for memory in noted if memory.status == "active"}
    for new in (case for case in seen if active and not case.counts and case.event.id in ids):
        for pattern in around(new, seen):
            memory = remembered(pattern, list(active.values())) if pattern.since else None
            if memory and bool(pattern.kind) == ("kind" in memory.details):
                del active[memory.id]
                yield Retirement(
                    memory_id=memory.id, basis=Basis.INFERRED, reason=reason, evidence=quotes(pattern.since)
                )


def _near(new: Case, seen: Sequence[Case], alike: Callable[[Case], bool]) -> list[Case]:
    found = (case for case in seen if abs(case.event.at - new.event.at) <= WINDOW and alike(case))
    return sorted(found, key=lambda case: (case.event.at, case.event.seq))


def noted_by(learner: str, known: Known, scope: str, kind: Kind) -> list[Memory]:
    """Its memories of patterns, of any status, the active first."""
    with known.space.transaction() as tx, open_shelf(known.space, tx, scope) as shelf:
        found = [memory for memory in shelf.having("kind", kind) if (memory.key or "").startswith(f"{learner}:")]
    return sorted(found, key=lambda memory: (memory.status != "active", memory.status not in PENDING))


def remembered(pattern: Pattern, noted: Sequence[Memory]) -> Memory | None:
    """The memory that speaks of this pattern already. An outline fits a case that holds all of its terms."""

    def fits(memory: Memory) -> bool:
        cases = pattern.counted or pattern.cases
        if "like" not in memory.details:
            return all(case.kind == memory.details.get("kind") for case in cases)
        like = Phrase(str(memory.details["like"]))
        held = sum(like.is_like(case.phrase) or set() < like.terms <= case.phrase.terms for case in cases)
        return 2 * held > (len(cases) if pattern.kind else min(len(cases), OCCURRENCES))

    return next(filter(fits, noted), None)


def restated(memory: Memory) -> dict[str, Any]:
    """The fields that make a proposal reinforce this memory."""
    return {"text": memory.text, "key": memory.key, "details": memory.details, "scope": memory.scope}


def quotes(cases: Iterable[Case]) -> dict[str, str]:
    return {case.event.id: case.phrase.text for case in cases}

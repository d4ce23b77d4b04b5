"""Suggests the habits that show in how drafts are edited, and offers to retire those that have stopped."""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import TypeAdapter, ValidationError

from nightschool.language.work.diffs import tokens
from nightschool.learn.common.recurrence import is_due
from nightschool.learn.habits.phrases import Formula, Phrase
from nightschool.learn.habits.search import Finding, find_habits
from nightschool.learn.habits.significance import STREAK
from nightschool.learn.habits.tally import STOPPED, Fate, Habit, Pair, Tally, holds_widely, read_pair
from nightschool.learn.habits.tendencies import MARKS, Marking, Sizing
from nightschool.learn.learner import Known, Learner
from nightschool.model.events import Event
from nightschool.model.memories import Basis, Change, Memory, Proposal, Retirement
from nightschool.model.scopes import EVERY_SCOPE, GLOBAL
from nightschool.store import edits, memories

_LOOK_BACK = 100  # Edits, of the workspace or of a scope.
_MAX_SIZE = 200_000  # Bytes of an edit, its quoted thread included.
_TYPES: dict[str, type[Any]] = {"sizing": Sizing, "marking": Marking, "phrase": Phrase, "formula": Formula}

Remembered = list[tuple[Habit, Memory]]


def propose(batch: Sequence[Event], known: Known) -> Iterator[Change]:
    own = _latest(known, known.scope) if known.scope != GLOBAL else []
    with known.space.transaction() as tx:
        newest = edits.latest(tx, EVERY_SCOPE, 1)
    # Every scope in a backlog would find the same pooled habits, so they are left to the one with the newest edit.
    pools = any(event.seq == batch[-1].seq for event in newest)
    if not pools and len(own) < STREAK:
        return
    everyone, shared = _latest(known, EVERY_SCOPE), _remembered(known, GLOBAL)
    pooled = [found for found in find_habits(everyone, pooled=True) if not _names_someone(found, known)]
    if pools:
        yield from _changes(GLOBAL, everyone, pooled, shared)
    if len(own) >= STREAK:
        general = [found.tally.habit for found in pooled] + [habit for habit, m in shared if m.status != "superseded"]
        scoped = find_habits(own, pooled=False, searches=len({known.scope, *(pair.event.scope for pair in everyone)}))
        particular = [found for found in scoped if not any(map(found.tally.habit.repeats, general))]
        others = [pair for pair in everyone if pair.event.scope != known.scope]
        particular = [found for found in particular if not _is_common(Tally(found.tally.habit, others))]
        yield from _changes(known.scope, own, particular, _remembered(known, known.scope))


def _latest(known: Known, scope: str) -> list[Pair]:
    """Oldest first. One private edit would make a habit private, so those are read only where there is no other."""
    with known.space.transaction() as tx:
        found = edits.latest(tx, scope, _LOOK_BACK, max_size=_MAX_SIZE)
    found = [event for event in found if not event.private] or found
    return [pair for event in sorted(found, key=lambda event: (event.at, event.seq)) if (pair := read_pair(event))]


def _remembered(known: Known, scope: str) -> Remembered:
    """The habits that were ever suggested there, whatever became of them."""
    with known.space.transaction() as tx:
        found = memories.find(tx, scope=scope, kind="style", version_of=None)
    return [(habit, memory) for memory in found if (habit := _habit_of(memory))]


def _habit_of(memory: Memory) -> Habit | None:
    """None for a style that came another way. An imported memory may hold anything."""
    try:
        habit: Habit = TypeAdapter(_TYPES[str(memory.details["habit"])]).validate_python(memory.details)
    except (KeyError, ValidationError):
        return None
    if isinstance(habit, Marking) and habit.topic not in MARKS:
        return None
    return habit.eased() if isinstance(habit, Sizing) else habit


def _is_common(tally: Tally) -> bool:
    return tally.is_usual(0.5) and holds_widely(tally.applied, tally.since_begun, pooled=True)


def _names_someone(found: Finding, known: Known) -> bool:
    """Two recipients may share a name, and it still belongs in neither's voice but their own."""
    if not isinstance(habit := found.tally.habit, Phrase | Formula):
        return False
    scopes = {pair.event.scope for pair in found.tally.applied}
    names = " ".join(f"{scope.partition(':')[2]} {known.names.get(scope, '')}" for scope in scopes - {GLOBAL})
    quoted = f"{habit.words} {habit.instead}" if isinstance(habit, Phrase) else habit.words
    return any(len(word) > 1 and word.isalpha() and word in tokens(names) for word in tokens(quoted))


def _changes(
    scope: str, pairs: Sequence[Pair], findings: Sequence[Finding], remembered: Remembered
) -> Iterator[Change]:
    # To approve a habit supersedes the one in force on its topic, so that one needs no question of its own.
    contested = {habit.topic for habit, memory in remembered if memory.status == "waiting"}
    for tally, instruction in findings:
        earlier = [memory for habit, memory in remembered if tally.habit.repeats(habit)]
        if all(_has_returned(tally, memory) for memory in earlier) and not _is_outdated(tally, remembered):
            contested.add(tally.habit.topic)
            yield _proposal(scope, tally, instruction, tally.applied)
    for habit, memory in remembered:
        if memory.status == "waiting" or (memory.status == "active" and habit.topic not in contested):
            yield from _follow_up(memory, Tally(habit, pairs))


def _has_returned(tally: Tally, memory: Memory) -> bool:
    """Only a habit that gave way to another may come back, and not on the edits from before that."""
    return memory.status == "superseded" and sum(pair.event.at > memory.at for pair in tally.applied) >= STREAK


def _is_outdated(tally: Tally, remembered: Remembered) -> bool:
    """Whether a habit on the same topic was seen after this one last was."""
    last = tally.applied[-1].event.at
    return any(habit.topic == tally.habit.topic and m.status == "active" and m.at > last for habit, m in remembered)


def _follow_up(memory: Memory, tally: Tally) -> Iterator[Change]:
    """Asks once about a habit that has stopped, and keeps the evidence of one that goes on up to date."""
    lapse = tally.lapse
    if len(lapse) >= STOPPED:
        asked = any(pair.event.id in memory.evidence for pair in lapse)
        if memory.status == "active" and not asked and holds_widely(lapse, lapse, pooled=memory.scope == GLOBAL):
            reason = f"You did not make this change in the last {len(lapse)} drafts that called for it."
            evidence = {pair.event.id: "sent without this change" for pair in lapse}
            yield Retirement(memory_id=memory.id, basis=Basis.UNSURE, reason=reason, evidence=evidence)
        return
    # A draft that needed no edit shows the habit at work, and keeps its memory from going stale.
    followed = [pair for pair in tally.having(Fate.NEEDLESS)[-1:] if not lapse and is_due(memory, pair.event)]
    if new := [pair for pair in (*tally.applied, *followed) if pair.event.id not in memory.evidence]:
        yield _proposal(memory.scope, tally, memory.text, new).but(key=memory.key, details=memory.details)


def _proposal(scope: str, tally: Tally, text: str, evidence: Sequence[Pair]) -> Proposal:
    habit = tally.habit
    return Proposal(
        text=text,
        kind="style",
        scope=scope,
        key=f"voice:{habit.topic}",
        source="pattern",
        confidence=round((len(tally.applied) + 1) / (len(tally.occasions) + 2), 2),  # Laplace's rule of succession.
        details={"habit": type(habit).__name__.lower(), **vars(habit)},
        basis=Basis.INFERRED,
        reason=habit.reason(tally),
        evidence={pair.event.id: habit.witness(pair) for pair in evidence},
    )


LEARNER = Learner("edits", ("edits",), propose)

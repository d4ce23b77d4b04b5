"""Notes the kinds of task that the agent completes again and again."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nightschool.language.phrases import gist
from nightschool.language.sentences import sentences
from nightschool.learn.learner import Known, Learner
from nightschool.learn.recurrence import WINDOW, is_due, noted
from nightschool.model.events import Event
from nightschool.model.memories import Basis, Proposal
from nightschool.review.policy import OCCURRENCES
from nightschool.store import events

_OPENING = "A task that recurs: "
_LOOK_BACK = 100  # Earlier events of tasks that a batch is compared with.
_NAME_LENGTH = 160  # Characters.
_SHARED_TERMS = 2  # One is only a verb, or only a thing.
_SHARED = 0.5  # Of each name's terms.
_CONFIDENCE, _IMPORTANCE = 0.6, 3


class _Done(NamedTuple):
    task: Event
    name: str
    terms: frozenset[str]


def propose(tasks: Sequence[Event], known: Known) -> Iterator[Proposal]:
    if not (new := _completed(tasks)):
        return
    with known.space.transaction() as tx:
        seen = _completed(events.latest(tx, _LOOK_BACK, tasks[0].seq, scope=known.scope, stream="tasks")[::-1])
    earlier = noted(known, "observation", _OPENING)
    routines = {gist(name): name for name in earlier}
    for done in new:
        name = next((name for held, name in routines.items() if held <= done.terms), None)
        if name in earlier and is_due(earlier[name], done.task):
            yield _proposal(name, [done])
            del earlier[name]
        elif name is None and len(alike := _alike(done, seen)) == OCCURRENCES:
            shared = frozenset.intersection(*(one.terms for one in alike))
            routines[shared] = _outline(min((one.name for one in alike), key=len), shared)
            yield _proposal(routines[shared], alike)
        seen.append(done)


def _completed(tasks: Sequence[Event]) -> list[_Done]:
    """Each is known by the kind that the host gave it, or else by its title or the start of its request."""
    return [
        _Done(task, name, gist(name))
        for task in tasks
        if task.data.get("outcome") == "success"
        for name in sentences(str(task.data.get("kind") or task.data.get("title") or task.text)[:_NAME_LENGTH])[:1]
        if gist(name) and "[redacted:" not in name
    ]


def _alike(done: _Done, seen: Sequence[_Done]) -> list[_Done]:
    """This task and the latest that have the same terms in common with it, up to the number that make a routine."""
    group, shared = [done], done.terms
    least = len(shared) if done.task.data.get("kind") else _SHARED_TERMS
    for other in reversed(seen):
        common = shared & other.terms
        enough = len(common) >= least and len(common) >= _SHARED * max(len(done.terms), len(other.terms))
        if enough and abs(done.task.at - other.task.at) <= WINDOW:
            group, shared = [*group, other], common
            if len(group) == OCCURRENCES:
                break
    return group


def _outline(name: str, shared: frozenset[str]) -> str:
    """The name less its particulars: "Draft a reminder to …"."""
    kept = " ".join(word if gist(word) <= shared or gist(word) & shared else "…" for word in name.split())
    return re.sub(r"…(?: (?:\w{1,4} )?…)+", "…", kept).rstrip(".")


def _proposal(name: str, alike: Sequence[_Done]) -> Proposal:
    return Proposal(
        text=_OPENING + name,
        kind="observation",
        scope=alike[0].task.scope,
        source="background_learning",
        confidence=_CONFIDENCE,
        importance=_IMPORTANCE,
        basis=Basis.NOTED,
        reason=f"{OCCURRENCES} or more tasks like this were completed.",
        evidence={one.task.id: one.name for one in alike},
    )


LEARNER = Learner("routines", ("tasks",), propose)

"""Notes the kinds of task that the agent completes again and again."""

from collections.abc import Iterator, Sequence

from nightschool.learn.common import cases
from nightschool.learn.common.recurrence import is_due
from nightschool.learn.learner import Known, Learner
from nightschool.model.events import Event
from nightschool.model.memories import Basis, Proposal
from nightschool.review.policy import OCCURRENCES

_NAME = "routines"
_LOOK_BACK = 100  # Earlier events of tasks that a batch is compared with.
_CONFIDENCE, _IMPORTANCE = 0.6, 3


def propose(tasks: Sequence[Event], known: Known) -> Iterator[Proposal]:
    """By kind or by words. Most tasks succeed, and a note that one recurs is not worth embedding them all."""
    if not any(task.data.get("outcome") == "success" for task in tasks):
        return
    seen = cases.task_cases(cases.recent(known, tasks, _LOOK_BACK, scope=known.scope), "success")
    done = [case for case in seen if case.counts and (case.kind or case.phrase.terms)]
    noted = cases.noted_by(_NAME, known, known.scope, "observation")
    for new, pattern in cases.found(tasks, done):
        memory = cases.remembered(pattern, noted)
        if memory and not is_due(memory, new.event):
            continue
        name = pattern.kind or pattern.outline()
        about = {"text": f"A task that recurs: {name}", "scope": known.scope, **pattern.identity(_NAME, name)}
        yield Proposal(
            **(cases.restated(memory) if memory else about),
            kind="observation",
            source="background_learning",
            confidence=_CONFIDENCE,
            importance=_IMPORTANCE,
            basis=Basis.NOTED,
            reason=f"{OCCURRENCES} or more tasks like this were completed.",
            evidence=cases.quotes([new] if memory else pattern.counted[:OCCURRENCES]),
        )


LEARNER = Learner(_NAME, ("tasks",), propose)

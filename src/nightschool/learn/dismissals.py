"""Suggests "Does not prioritise ..." for the tasks that are mostly dismissed, in one scope or across several."""

from collections.abc import Iterator, Sequence

from nightschool.learn.common import cases
from nightschool.learn.common.cases import Pattern
from nightschool.learn.learner import Known, Learner
from nightschool.model.events import Event
from nightschool.model.memories import Basis, Change, Memory, Proposal
from nightschool.model.scopes import GLOBAL
from nightschool.recall.likeness import add_meanings
from nightschool.review.policy import OCCURRENCES

_NAME = "dismissals"
_LOOK_BACK = 300  # Earlier events of tasks, in the scope and again in the workspace.
_CONFIDENCE, _IMPORTANCE = 0.7, 6


def propose(tasks: Sequence[Event], known: Known) -> Iterator[Change]:
    shared = cases.noted_by(_NAME, known, GLOBAL, "preference")
    own = [] if known.scope == GLOBAL else cases.noted_by(_NAME, known, known.scope, "preference")
    if not any(task.data.get("outcome") == "dismissed" for task in tasks) and not (shared or own):
        return
    here = cases.task_cases(cases.recent(known, tasks, _LOOK_BACK, scope=known.scope), "dismissed")
    everywhere = cases.task_cases(cases.recent(known, tasks, _LOOK_BACK), "dismissed")
    add_meanings(known.space, [case.phrase for case in here + everywhere], download=True)

    explained = set()
    for _, pattern in cases.found(tasks, here):
        explained |= {case.event.id for case in pattern.cases}
        memory = cases.remembered(
            pattern, own + [one for one in shared if known.scope == GLOBAL or not one.valid_until]
        )
        yield from _suggestion(pattern, known.scope, memory)
    for _, pattern in cases.found([task for task in tasks if task.id not in explained], everywhere):
        if pooled := _from_several_scopes(pattern):
            yield from _suggestion(pooled, GLOBAL, cases.remembered(pooled, shared))

    reason = f"The last {OCCURRENCES} tasks like this were not dismissed."
    yield from cases.stopped(tasks, here, own, reason)
    yield from cases.stopped(tasks, everywhere, shared, reason)


def _from_several_scopes(pattern: Pattern) -> Pattern | None:
    """With one dismissal from each scope first, so that its outline has only words that scopes share."""
    firsts = {case.event.scope: case.event.id for case in reversed(pattern.counted)}
    ordered = sorted(pattern.cases, key=lambda case: case.event.id not in firsts.values())
    return pattern._replace(cases=ordered) if len(firsts) >= OCCURRENCES else None


def _suggestion(pattern: Pattern, scope: str, memory: Memory | None) -> Iterator[Proposal]:
    dismissed = pattern.counted
    pooled = any(case.event.scope != scope for case in dismissed)
    like = pattern.outline(anonymous=pooled)
    if not (pattern.kind or like):
        return
    # A kind may be only a code, so the outline goes with it: that is what a later request is matched by.
    example = f", such as “{like}”" if like and like.lower() != pattern.kind else ""
    what = f"{pattern.kind} tasks{example}" if pattern.kind else f"tasks like “{like}”"
    about = {"text": f"Does not prioritise {what}.", "scope": scope, **pattern.identity(_NAME, like)}
    yield Proposal(
        **(cases.restated(memory) if memory else about),
        kind="preference",
        source="pattern",
        confidence=_CONFIDENCE,
        importance=_IMPORTANCE,
        basis=Basis.INFERRED,
        reason=f"You dismissed {len(dismissed)} of {len(pattern.cases)} tasks like this.",
        evidence=dict.fromkeys(cases.quotes(dismissed), pattern.kind or like) if pooled else cases.quotes(dismissed),
    )


LEARNER = Learner(_NAME, ("tasks",), propose)

"""Keeps a correction with the task that it concerned, so that it is shown when a similar task comes up."""

from collections.abc import Iterator, Sequence

from nightschool.language.sentences import passages
from nightschool.language.stating.cues import cues
from nightschool.language.stating.own_words import own_spans, own_words
from nightschool.language.stating.statements import Statement, find_statements
from nightschool.language.words import terms
from nightschool.learn.learner import Known
from nightschool.model.events import Event
from nightschool.model.memories import Basis, Proposal

_LOOK_BACK = 200  # Messages. A coding agent can make many tool calls between a request and its correction.
_REQUESTS = 5
_TASK_LENGTH, _CORRECTION_LENGTH = 160, 320  # Characters.
_TASK_TERMS = 2  # "Yes, go ahead" is no task.
_SAYS_NOTHING = frozenset(
    terms(
        "no nope wrong incorrect right correct true quite try again undo revert stop work working still broken fail "
        "mistake error sure think meant asked said told one way please sorry wait actually ok hmm last previous change "
        "edit go back"
    )
)


def propose(message: Event, found: Sequence[Statement], known: Known) -> Iterator[Proposal]:
    opening = passages(message.text.strip()[: 2 * _CORRECTION_LENGTH], _CORRECTION_LENGTH)[0]
    spans = own_spans(opening)
    said = " ".join(opening[start:end] for start, end in spans)
    earlier = known.before(message, _LOOK_BACK)
    answered = any(event.role == "assistant" for event in earlier)
    if _SAYS_NOTHING.issuperset(terms(said)) or not (answered or (message.corrects and earlier)):
        return
    requests = [event for event in earlier if event.role == "user" and not event.corrects][:_REQUESTS]
    request, task = next(((event, task) for event in requests if (task := _task(event, known))), (None, ""))
    sure = message.corrects or any(one.sure for one in found if one.kind == "correction")
    yield Proposal(
        text=f"{said} (while working on: {task})" if task else said,
        kind="correction",
        category="user_correction",
        scope=message.scope,
        source="direct_correction",
        confidence=0.85 if sure else 0.5,
        importance=7,
        role="user",
        speaker=message.speaker,
        private=bool(request and request.private),
        basis=Basis.SAID if sure else Basis.UNSURE,
        reason="The agent was corrected." if sure else "This may be a correction. Show it for similar tasks?",
        evidence={message.id: opening[spans[0][0] : spans[-1][1]]},
    )


def _task(request: Event, known: Known) -> str:
    """What was asked for. A rule or fact beside it is a memory of its own, and may change."""
    opening = request.text[: 20 * _TASK_LENGTH]
    lasting = [one.quote for one in find_statements([opening], known.space.reader)[0] if one.sure]
    lines = [line for line in own_words(opening) if not any(quote in line for quote in lasting)]
    said = " ".join([line for line in lines if "task" in cues(line) and len(terms(line)) >= _TASK_TERMS] or lines)
    return passages(said, _TASK_LENGTH)[0] if len(terms(said)) >= _TASK_TERMS else ""

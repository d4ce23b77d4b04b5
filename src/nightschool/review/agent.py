"""An agent's own calls: notes, outcomes and suggestions. None of them can apply more than an attributed report."""

from datetime import timedelta
from typing import Any, NamedTuple

from nightschool.language.secrets import redact
from nightschool.language.stating.kinds import kind_of
from nightschool.language.work.reports import instructs, is_one_task
from nightschool.model.base import new_id, storable
from nightschool.model.errors import InvalidInput
from nightschool.model.events import Draft
from nightschool.model.goals import Aim, Pattern
from nightschool.model.memories import MAX_MEMORY_LENGTH, Basis, Memory, Proposal
from nightschool.model.scopes import GLOBAL
from nightschool.model.skills import HIGH_CONFIDENCE, SKILL, Agent
from nightschool.model.tools import ReportOutcome, SuggestImprovement
from nightschool.recall import skills
from nightschool.record.cleaning import clean
from nightschool.record.log import record
from nightschool.review import gate, goals
from nightschool.review.ledger import Ledger, open_ledger
from nightschool.review.owner import Note
from nightschool.store import events, memories
from nightschool.workspace import Workspace

MAX_WAITING = 20  # Cards from agents in one scope: a sitting's worth, and no more however an agent loops.
MAX_A_DAY = 200  # Notes and suggestions from one scope, and as many outcomes.
_CONFIDENCE = 0.6
_REASON_LENGTH = 1000  # Characters.


class Caller(NamedTuple):
    """Where the host has put an agent."""

    space: Workspace
    scope: str | None
    session: str | None
    agent: Agent | None


def save(caller: Caller, text: str, kind: str, *, waits: bool = False) -> str:
    """Returns the gate's outcome, as the other two do."""
    if waits or instructs(text):
        reason = "An agent saved this, and it seems to give an instruction."
        return _submit(caller, text, kind=kind, basis=Basis.GUARDED, reason=reason, details={"asks": "instruction"})
    return _submit(caller, text, kind=kind, basis=Basis.NOTED, reason="An agent noted this.")


def report(caller: Caller, given: ReportOutcome) -> str:
    """Learners quote a task's words, so one with an instruction in it becomes a note that waits, and no task."""
    told = list(filter(None, (given.approach, given.error)))
    if not is_one_task(given.request) or any(map(instructs, told)):
        text = " ".join([f'The task "{given.request}" ended in {given.outcome}.', *told])
        return save(caller, redact(text)[:MAX_MEMORY_LENGTH], "observation", waits=True)
    data = given.model_dump(exclude={"request"}, exclude_defaults=True)
    place = {"scope": caller.scope, "session": caller.session, "task": new_id()}
    draft = clean(Draft.of(kind="task", role="assistant", text=given.request, data=data, **place))
    with open_ledger(caller.space) as ledger:
        _check_limits(ledger, caller, "tasks", caller.scope or GLOBAL, waits=False)
        return "recorded" if record(ledger.tx, [draft])[1] else "dropped"


def suggest(caller: Caller, given: SuggestImprovement) -> str:
    if given.type == "goal":
        return _outcome(propose_goal(caller, given.content, goals.read_aim(given.content, None), given.reason))
    fields = _skill_change(caller, given) if given.type == "skill" else _memory(caller, given)
    fields["details"] |= {"asks": given.type}
    reason = f"An agent suggests this: {redact(given.reason)}"
    return _submit(
        caller,
        given.content,
        type=given.type,
        confidence=given.confidence,
        basis=Basis.GUARDED,
        reason=reason,
        **fields,
    )


def propose_goal(caller: Caller, text: str, aim: Aim, reason: str) -> Memory | None:
    note = Note(caller.space, text, caller.scope, role="assistant", session=caller.session)
    with open_ledger(caller.space) as ledger:
        _check_limits(ledger, caller, "notes", caller.scope or GLOBAL, waits=True)
        return goals.submit(ledger, note, aim, f"An agent suggests this: {redact(storable(reason))[:_REASON_LENGTH]}")


def relay(caller: Caller, tool: str, sentence: str, triples: list[Pattern], *, waits: bool, private: bool) -> bool:
    """Pass on what a tool returned, as a report with its triples. True if it is in force."""
    reason = "A tool returned this for a goal" + (", beside what seems to be an instruction." if waits else ".")
    details = {"triples": [list(triple) for triple in triples]} | ({"asks": "instruction"} if waits else {})
    text, basis = f"The tool {tool} returned: {sentence}", Basis.GUARDED if waits else Basis.NOTED
    return (
        _submit(caller, text, private=private, kind="observation", basis=basis, reason=reason, details=details)
        == "applied"
    )


def _memory(caller: Caller, given: SuggestImprovement) -> dict[str, Any]:
    is_prompt = given.type == "prompt"
    scope = caller.agent.scope if is_prompt and caller.agent else caller.scope or GLOBAL
    if given.target is None:
        kind = "rule" if is_prompt else kind_of(given.content, caller.space.reader)
        return {"scope": scope, "kind": kind, "pinned": is_prompt, "details": {}}
    with caller.space.transaction() as tx:
        found = memories.find(tx, id=given.target, scope=scope, status="active")
    if not found or skills.is_skill(found[0]):  # One message, so that it does not tell what other scopes hold.
        raise InvalidInput("target: you cannot replace a memory with that id; leave it out to suggest a new one")
    kind, pinned = "rule" if is_prompt else found[0].kind, is_prompt or found[0].pinned
    return {"scope": scope, "kind": kind, "pinned": pinned, "details": {"replaces": given.target}}


def _skill_change(caller: Caller, given: SuggestImprovement) -> dict[str, Any]:
    agent = caller.agent
    with caller.space.transaction() as tx:
        found = skills.active(
            tx, [GLOBAL, *filter(None, [caller.scope]), *([agent.scope, *agent.scopes] if agent else [])]
        )
    own = {name: memory for name, memory in found.items() if not (agent and agent.skills) or name in agent.skills}
    name = next((name for name, memory in own.items() if given.target in (name, memory.id)), None)
    if name is None:
        raise InvalidInput(f"target: name one of your skills ({', '.join(sorted(own)) or 'you have none'})")
    if given.confidence < HIGH_CONFIDENCE:
        raise InvalidInput(f"confidence: a change to a skill needs at least {HIGH_CONFIDENCE}")
    return {"scope": SKILL + name, "kind": "procedure", "details": {"changes": name}}


def _submit(caller: Caller, text: str, *, private: bool = False, **fields: Any) -> str:
    fields = {"scope": caller.scope or GLOBAL, "confidence": _CONFIDENCE, **fields}
    note = Note(caller.space, text, caller.scope, role="assistant", session=caller.session, private=private)
    with open_ledger(caller.space) as ledger:
        _check_limits(ledger, caller, "notes", fields["scope"], waits=fields["basis"] is Basis.GUARDED)
        event = note.record(ledger.tx)
        proposal = Proposal.of(text=event.text, source="agent", evidence={event.id: event.text}, **fields)
        return _outcome(gate.submit(ledger, proposal, note.vector).memory)


def _outcome(memory: Memory | None) -> str:
    return "dropped" if memory is None else "waiting" if memory.status == "waiting" else "applied"


def _check_limits(ledger: Ledger, caller: Caller, stream: str, scope: str, *, waits: bool) -> None:
    tx = ledger.tx
    recent = events.latest(tx, MAX_A_DAY, scope=caller.scope or GLOBAL, stream=stream, role="assistant")
    if len(recent) == MAX_A_DAY and tx.now - recent[-1].at < timedelta(days=1):
        raise InvalidInput(f"the limit of {MAX_A_DAY} a day is reached; go on without saving this")
    waiting = memories.ids(tx, scope=scope, source="agent", status="waiting")
    if (waits or ledger.policy == "review") and len(waiting) >= MAX_WAITING:
        raise InvalidInput(f"{MAX_WAITING} suggestions are waiting for a person already; go on without this one")

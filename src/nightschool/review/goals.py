"""Making a goal. It is a memory whose details hold its criterion, with a pursuit beside it."""

from collections.abc import Sequence
from typing import Any

from nightschool.graph.criteria import assess
from nightschool.graph.joining import is_variable
from nightschool.graph.rules import read_patterns
from nightschool.language.asking import read_question
from nightschool.language.secrets import redact
from nightschool.model.errors import InvalidInput
from nightschool.model.goals import Aim, Pattern, Pursuit
from nightschool.model.memories import Basis, Memory, Proposal
from nightschool.review import gate
from nightschool.review.ledger import Ledger
from nightschool.review.owner import Note
from nightschool.review.questions import key_for, withdraw
from nightschool.store import agent, suggestions

Criterion = str | Sequence[str] | Sequence[Sequence[str]] | None

_MAX_TEXT = 500  # Characters.
_HOW = (
    "cannot tell from these words when the goal is reached: ask a plain question, such as 'who owns billing?', "
    "or give a criterion, such as '?who owns billing' (on the command line, with --criterion)"
)


def read_aim(text: str, criterion: Criterion, priority: int = 5) -> Aim:
    if not isinstance(text, str) or not 0 < len(text.strip()) <= _MAX_TEXT:
        raise InvalidInput(f"a goal is a text of 1 to {_MAX_TEXT} characters")
    aim = Aim.of(criterion=_read(text) if criterion is None else _patterns(criterion), priority=priority)
    if any(redact(term) != term for pattern in aim.criterion for term in pattern):
        raise InvalidInput("a criterion cannot hold a secret")
    if any(is_variable(predicate) for _, predicate, _ in aim.criterion):
        raise InvalidInput("each pattern of a criterion names its predicate, as in '?who owns billing'")
    return aim


def _read(text: str) -> Sequence[Pattern]:
    if pattern := read_question(text):
        return [pattern]
    if any(is_variable(word) and word[1:] for word in text.split()):
        return read_patterns(text)
    raise InvalidInput(_HOW)


def _patterns(criterion: Any) -> Any:
    """One pattern or several, each as three names or as text. What is neither is left for `Aim` to refuse."""
    if isinstance(criterion, str):
        return read_patterns(criterion)
    if not isinstance(criterion, list | tuple) or not all(isinstance(item, str) for item in criterion):
        return criterion
    is_text = all(len(item.split()) >= 3 for item in criterion)
    return [pattern for item in criterion for pattern in read_patterns(item)] if is_text else [criterion]


def submit(ledger: Ledger, note: Note, aim: Aim, reason: str) -> Memory | None:
    """In the owner's words it applies, and in anybody else's it waits. None if it was turned down before."""
    event = note.record(ledger.tx)
    is_owners = event.role == "user"
    proposal = Proposal(
        text=event.text,
        kind="goal",
        type="goal",
        scope=event.scope,
        key=key_for("goal", aim.criterion),
        source="stated" if is_owners else "agent",
        confidence=1.0 if is_owners else 0.6,
        basis=Basis.OWNER if is_owners else Basis.GUARDED,
        reason=reason,
        evidence={event.id: event.text},
        details={"agent_part": "goal", "criterion": [list(pattern) for pattern in aim.criterion]},
    )
    # The criterion is what makes it the same goal, however it is worded.
    same = {old.status: old for old in ledger.shelf(event.scope).having("key", proposal.key)}
    if "active" in same or (not is_owners and same.keys() & {"waiting", "dismissed", "retired"}):
        return same.get("active") or same.get("waiting")
    if "waiting" in same:
        withdraw(ledger, suggestions.find(ledger.tx, memory_id=same["waiting"].id, status="waiting"))
    goal = gate.submit(ledger, proposal, note.vector).memory
    if goal:
        met = assess(ledger.tx, goal).met  # What is known already is no advance.
        agent.save_pursuit(ledger.tx, Pursuit(id=goal.id, priority=aim.priority, met=met, advanced_at=ledger.tx.now))
    return goal

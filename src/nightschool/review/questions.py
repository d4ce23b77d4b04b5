"""Questions that the agent puts to the owner, whose answers become knowledge."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from hashlib import blake2b
from typing import Any, NamedTuple

from nightschool.graph import criteria, reading
from nightschool.language.asking import is_open, question_for, read_answer, sentence_for
from nightschool.language.secrets import redact, was_redacted
from nightschool.model.base import new_id, storable
from nightschool.model.errors import InvalidInput
from nightschool.model.goals import Pattern, criterion_of
from nightschool.model.graph import Edge
from nightschool.model.memories import MAX_MEMORY_LENGTH, Basis, Memory, Proposal
from nightschool.model.scopes import visible
from nightschool.model.suggestions import FREE_TEXT, NO_LONGER_TRUE, Card, Suggestion
from nightschool.review import gate
from nightschool.review.ledger import Ledger
from nightschool.review.owner import Note
from nightschool.store import agent, memories, suggestions
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

_OPEN = 10  # In a scope at one time. A goal that finds no room asks in a later round.
_LONGEST = 1000  # Characters. An RDF literal can be a paragraph.
_CONFIDENCE = 0.6


class Answer(NamedTuple):
    note: Note
    triples: list[Pattern]


def own_memory(part: str, text: str, scope: str, at: datetime, sources: Iterable[str], **fields: Any) -> Memory:
    """A question or an episode. It has no evidence, and is erased with any of its `sources`."""
    details = {"agent_part": part, "sources": sorted(set(sources))} | fields.pop("details", {})
    fields = {"kind": "fact", "status": "waiting", "source": "agent", "confidence": _CONFIDENCE, **fields}
    return Memory.of(id=new_id(), text=text, scope=scope, at=at, valid_from=at, details=details, **fields)


def key_for(part: str, patterns: Sequence[Pattern]) -> str:
    return f"{part}-{int.from_bytes(blake2b(criteria.identity(patterns).encode(), digest_size=8).digest()):x}"


def waiting(tx: Transaction, **match: Any) -> list[Suggestion]:
    cards = suggestions.find(tx, status="waiting", type="question", **match)
    return suggestions.shown(tx, [card for card in cards if card.wants_text])


def ask(ledger: Ledger, goal: Memory, pattern: Pattern, reason: str, edges: Sequence[Edge], **details: Any) -> bool:
    """False if it may not be asked. `edges` are the triples that its wording draws on."""
    tx, key = ledger.tx, key_for("question", [pattern])
    if ledger.policy == "auto" or ledger.privacy(goal.scope) == "disabled" or len(question_for(pattern)) > _LONGEST:
        return False
    if _was_asked(tx, key, goal.scope) or len(waiting(tx, scope=goal.scope)) >= _OPEN:
        return False
    is_whole_goal = criterion_of(goal) == [pattern] and goal.text.endswith("?") and is_open(pattern)
    question = own_memory(
        "question",
        goal.text if is_whole_goal else question_for(pattern),
        goal.scope,
        tx.now,
        [goal.id, *criteria.sources(tx, edges)],
        key=key,
        private=goal.private or any(edge.private for edge in edges),
        details={"criterion": [list(pattern)], "goal": goal.id, **details},
    )
    reason = reason.removeprefix(question_for(pattern)).strip()  # A gap's begins with the question.
    ledger.post(ledger.save(question), type="question", reason=reason, options=FREE_TEXT)
    return True


def _was_asked(tx: Transaction, key: str, scope: str) -> bool:
    """One that was withdrawn, or whose answer no longer holds, may be asked again."""
    earlier = memories.find(tx, key=key, scope=list(visible(scope)))
    cards = suggestions.find(tx, memory_id=[one.id for one in earlier], status=["waiting", "dismissed"])
    return bool(cards or memories.find(tx, id=[one.details.get("answer", "") for one in earlier], status="active"))


def pointless(tx: Transaction) -> list[Card]:
    """The agent's waiting cards whose goal has ended, or whose answer has turned up some other way."""
    questions = waiting(tx)
    giving_up = [card for card in suggestions.find(tx, status="waiting", type="goal") if card.options == NO_LONGER_TRUE]
    ids = [card.details["goal"] for card in questions] + [card.memory_id for card in giving_up]
    active = {goal.id for goal, _ in agent.goals(tx, active=True, id=ids)}
    return [
        *(card for card in giving_up if card.memory_id not in active),
        *(
            card
            for card in questions
            if card.details["goal"] not in active
            or reading.find(tx, visible(card.scope), *card.details["criterion"][0])
        ),
    ]


def withdraw_pointless(ledger: Ledger) -> None:
    withdraw(ledger, pointless(ledger.tx))


def withdraw(ledger: Ledger, cards: Iterable[Card]) -> None:
    for card in cards:
        suggestions.remove(ledger.tx, card.id)
        for memory in memories.find(ledger.tx, id=card.memory_id, status="waiting"):
            ledger.close(memory, "dismissed", ledger.tx.now)


def read(space: Workspace, card: Suggestion, text: str) -> Answer:
    """Call this before the transaction opens."""
    subject, predicate, other = card.details["criterion"][0]
    if len(text) > MAX_MEMORY_LENGTH or was_redacted(redact(text := storable(text))):
        raise InvalidInput(f"an answer has at most {MAX_MEMORY_LENGTH:,} characters, and holds no secret")
    statement, triples = read_answer(text, (subject, predicate, other))
    if not triples:
        short = 'a name (in "double quotes" if it is unusual)' if is_open((subject, predicate, other)) else "yes or no"
        example = sentence_for(("A", "depends-on", "B"))
        raise InvalidInput(f"answer with {short}, or with a plain sentence such as '{example}' Or dismiss the question")
    return Answer(Note(space, statement, card.scope, private=card.private), triples)


def answer(ledger: Ledger, question: Memory, given: Answer) -> None:
    """The owner's words become a memory that carries their triples."""
    event = given.note.record(ledger.tx)
    proposal = Proposal(
        text=event.text,
        kind="fact",
        scope=event.scope,
        role="user",
        source="stated",
        confidence=1.0,
        basis=Basis.OWNER,
        reason="You answered a question.",
        evidence={event.id: event.text},
    )
    memory = gate.submit(ledger, proposal, given.note.vector).memory
    if memory is None:
        raise InvalidInput("nothing was stored: the privacy mode is 'disabled'")
    carry(ledger, memory, given.triples)
    ledger.close(question.but(details=question.details | {"answer": memory.id}), "dismissed", ledger.tx.now)


def carry(ledger: Ledger, memory: Memory, triples: Iterable[Pattern]) -> None:
    """Note that a memory's words state these, which puts them in the graph for as long as it is active."""
    held = memory.details.get("triples", [])
    if new := [list(triple) for triple in triples if list(triple) not in held]:
        ledger.save(memory.but(details=memory.details | {"triples": held + new}))

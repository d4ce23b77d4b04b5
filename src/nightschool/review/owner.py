"""The owner's own calls on memories. They apply under every policy, and are checked like any other write."""

from datetime import datetime
from typing import Any, get_args

from nightschool.language.dates import deadline
from nightschool.language.stating.kinds import kind_of
from nightschool.model.base import new_id
from nightschool.model.errors import InvalidInput
from nightschool.model.events import Draft, Event
from nightschool.model.listing import one_of
from nightschool.model.memories import LEARNED, MAX_MEMORY_LENGTH, Basis, Kind, Memory, Proposal, Quote, Why
from nightschool.model.scopes import GLOBAL
from nightschool.record.cleaning import clean
from nightschool.record.log import record
from nightschool.review import gate
from nightschool.review.ledger import Ledger, described, embed, open_ledger
from nightschool.store import memories, settings, suggestions
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

CHANGED_TARGET = "The memory that this was to replace has changed since it was suggested."


class Note:
    """The owner's words, or with a `role` an agent's, made ready before the transaction opens."""

    def __init__(self, space: Workspace, text: str, scope: str | None, *, private: bool = False, **fields: Any) -> None:
        draft = Draft.of(kind="note", text=text, scope=scope, private=private, **{"role": "user"} | fields)
        self.draft = clean(draft.but(text=draft.text.strip()))
        if not self.draft.text:
            raise InvalidInput("a memory needs some words")
        if len(self.draft.text) > MAX_MEMORY_LENGTH:
            raise InvalidInput(
                f"a memory has at most {MAX_MEMORY_LENGTH:,} characters: record longer text as a document"
            )
        with space.transaction() as tx:
            privacy = settings.read(tx, scope or GLOBAL).privacy
        if privacy == "disabled":
            raise InvalidInput("nothing can be stored here while the privacy mode is 'disabled'")
        (self.vector,) = embed(space, [self.draft.but(private=self.draft.private or privacy == "strict")])

    def record(self, tx: Transaction) -> Event:
        return record(tx, [self.draft])[0][0]


def remember(space: Workspace, note: Note, kind: Kind | None, due: datetime | None = None, **fields: Any) -> Memory:
    kind = one_of("kind", kind, get_args(Kind)) if kind else kind_of(note.draft.text, space.reader)
    with open_ledger(space) as ledger:
        event = note.record(ledger.tx)
        if kind == "commitment" and due is None:
            due = deadline(event.text, event.at.astimezone(settings.read(ledger.tx, event.scope).zone))
        proposal = Proposal.of(
            text=event.text,
            kind=kind,
            scope=event.scope,
            key=event.key,
            role="user",
            source="stated",
            confidence=1.0,
            basis=Basis.OWNER,
            evidence={event.id: event.text},
            due=due,
            **{"reason": "You asked for this to be remembered."} | fields,
        )
        memory = gate.submit(ledger, proposal, note.vector).memory
        if memory is None:
            raise InvalidInput("nothing was stored: the privacy mode is 'disabled', or this was erased after that time")
        if proposal.type == "skill" and not suggestions.find(ledger.tx, memory_id=memory.id):
            card = ledger.post(memory, type="skill", reason=proposal.reason)  # So that this version can be undone.
            ledger.resolve(card, memory, "approved")
        return memories.get(ledger.tx, memory.id)


def reword(ledger: Ledger, memory: Memory, note: Note) -> Memory:
    """It keeps its id. The old wording stays in its history, so that it is not learned again."""
    tx, event = ledger.tx, note.record(ledger.tx)
    learned = memory.status in LEARNED
    version = memory.but(id=new_id(), version_of=memory.id, rival=None, key=None)
    ledger.close(version, "superseded" if learned else "dismissed", memory.valid_until or event.at, by=memory)
    memories.support(tx, version.id, memories.quotes(tx, conclusion=memory.id)[memory.id])
    memories.support(tx, memory.id, [Quote.from_event(event)])
    for card in suggestions.find(tx, scope=memory.scope, status="waiting"):
        if memory.id in card.replaces:
            suggestions.save(tx, card.but(notice=CHANGED_TARGET))
    changes = {"text": event.text, "subject": None, "source": "stated", "private": memory.private or event.private}
    times = {} if memory.valid_until else {"at": event.at, "valid_from": event.at}  # The past keeps its dates.
    return ledger.save(described(memory.but(**changes, **times)), note.vector)


def update(space: Workspace, id: str, text: str | None, fields: dict[str, Any]) -> Memory:
    with space.transaction() as tx:
        memory = memories.get(tx, id)
    private = fields.get("private", memory.private)
    note = None if text in (None, memory.text) else Note(space, str(text), memory.scope, private=private)
    with open_ledger(space) as ledger:
        memory = memories.get(ledger.tx, id)
        memory = ledger.save(Memory.of(**vars(memory) | fields))
        if note:
            memory = reword(ledger, memory, note)
            if memory.status == "active":
                ledger.activate(memory)
        return memories.get(ledger.tx, id)


def retire(space: Workspace, id: str) -> Memory:
    with open_ledger(space) as ledger:
        memory = memories.get(ledger.tx, id)
        return ledger.close(memory, "retired", ledger.tx.now) if memory.status == "active" else memory


def restore(space: Workspace, id: str) -> Memory:
    """As if the owner had said it again now, so it replaces whatever contradicts it."""
    with space.transaction() as tx:
        memory = memories.get(tx, id)
    if memory.status == "active":
        return memory
    note = Note(space, memory.text, memory.scope, private=memory.private)
    with open_ledger(space) as ledger:
        memory, event = memories.get(ledger.tx, id), note.record(ledger.tx)
        memories.support(ledger.tx, id, [Quote.from_event(event)])
        since = event.at if memory.status == "superseded" else memory.valid_from
        ledger.activate(ledger.save(memory.but(at=event.at, valid_from=since, version_of=None), note.vector))
        return memories.get(ledger.tx, id)


def why(tx: Transaction, id: str) -> Why:
    memory = memories.get(tx, id)
    cards = [card for card in suggestions.find(tx, memory_id=id) if not card.asks_about_existing]
    learned = list(LEARNED)
    return Why(
        memory=memory,
        reason=cards[0].reason if cards else None,
        quotes=memories.quotes(tx, conclusion=id)[id],
        replaced=sorted(memories.find(tx, superseded_by=id, status=learned), key=lambda old: old.at, reverse=True),
        replaced_by=next(iter(memories.find(tx, id=[memory.superseded_by], status=learned)), None),
    )

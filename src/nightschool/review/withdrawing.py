"""Takes words that their speaker wants forgotten out of prompts and the inbox, where no active memory holds them."""

from collections.abc import Sequence

from nightschool.model.base import new_id
from nightschool.model.events import Event
from nightschool.model.memories import MAX_MEMORY_LENGTH, PENDING, Change, Memory, Quote
from nightschool.review.ledger import Ledger
from nightschool.store import memories, suggestions


class Withdrawal(Change):
    """Its evidence is a request to forget, and the words that it means."""


def withdraw(ledger: Ledger, evidence: Sequence[Event], quotes: Sequence[Quote]) -> None:
    """They become the evidence of a retired memory, so they are not quoted, and erasing that memory blanks them."""
    tx, first, at = ledger.tx, quotes[0], quotes[-1].at
    said = {quote.event: quote.text for quote in quotes}
    links = [link for link in memories.backing(tx, list(said)) if link.text in said[link.event]]
    waiting = [link.memory_id for link in links if link.status in PENDING and link.scope == first.scope]
    for memory in memories.find(tx, id=waiting):
        for card in suggestions.find(tx, memory_id=memory.id, status="waiting"):
            suggestions.remove(tx, card.id)
        memories.support(tx, ledger.close(memory, "retired", at).id, quotes)
    if not waiting and set(said.items()) - {(link.event, link.text) for link in links}:
        holder = Memory(
            id=new_id(),
            text=first.text[:MAX_MEMORY_LENGTH],
            kind="fact",
            scope=first.scope,
            source="stated",
            confidence=1.0,
            role=evidence[0].role,
            speaker=evidence[0].speaker,
            private=any(event.private for event in evidence),
            status="retired",
            at=first.at,
            valid_from=at,  # It was never in force.
            valid_until=at,
        )
        memories.support(tx, ledger.save(holder).id, quotes)

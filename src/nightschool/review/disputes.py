"""The unsure conflicts that a language model may settle in the owner's place."""

from typing import NamedTuple

from nightschool.model.memories import STATED, Memory
from nightschool.model.suggestions import CONFLICT, Card
from nightschool.review.ledger import Ledger
from nightschool.store import memories, settings, suggestions
from nightschool.store.transaction import Transaction


class Dispute(NamedTuple):
    card: Card
    older: Memory
    newer: Memory


def open_disputes(tx: Transaction, scope: str, limit: int) -> list[Dispute]:
    """The newest first."""
    cards = suggestions.find(tx, scope=scope, status="waiting", type="question")
    return [dispute for card in reversed(cards) if (dispute := _dispute(tx, card))][:limit]


def settle(ledger: Ledger, seen: Dispute, *, replaces: bool) -> bool:
    """The model says only whether the two clash: if so, the newer wins. False if they changed while it thought."""
    cards = suggestions.find(ledger.tx, id=seen.card.id, status="waiting")
    now = _dispute(ledger.tx, cards[0]) if cards else None
    if now is None or (now.older.text, now.newer.text) != (seen.older.text, seen.newer.text):
        return False
    memory, wins = (now.newer, "this") if now.newer.id == now.card.memory_id else (now.older, "other")
    reason = f"The language model judged that {'the newer memory replaces the older' if replaces else 'both hold'}."
    card = ledger.resolve(now.card.but(reason=reason), memory, "applied")
    ledger.judge(card, memory, wins if replaces else "both")
    return True


def _dispute(tx: Transaction, card: Card) -> Dispute | None:
    """A question that the owner has reopened is theirs, and so is an inference against something stated."""
    if card.options != CONFLICT or card.resolutions or settings.read(tx).policy == "review":
        return None
    parties = memories.find(tx, id=[card.memory_id, *card.replaces], status="active", private=False)
    if len(parties) != 2:
        return None
    older, newer = sorted(parties, key=lambda memory: (memory.at, memories.last_seq(tx, memory.id)))
    return None if older.source in STATED and newer.source not in STATED else Dispute(card, older, newer)

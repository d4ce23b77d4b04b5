"""The cards of the inbox."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from zlib import crc32

from sqlalchemy import Select, select

from nightschool.model.memories import STATED, Memory
from nightschool.model.suggestions import Card, Suggestion
from nightschool.store import memories, tables
from nightschool.store.tables import suggestions
from nightschool.store.transaction import Transaction, load, own, page


def save(tx: Transaction, card: Card) -> None:
    values = {name: getattr(card, name) for name in Card.model_fields if name != "id"}
    values["resolutions"] = [resolution.model_dump(mode="json") for resolution in card.resolutions]
    tx.put(suggestions, values, id=card.id)


def find(tx: Transaction, **match: Any) -> list[Card]:
    cards = (load(Card, row) for row in tx.rows(suggestions, **match))
    return sorted(cards, key=lambda card: (card.created_at, card.id))


def by_memory(tx: Transaction, ids: list[str]) -> defaultdict[str, list[Card]]:
    found = defaultdict(list)
    for card in find(tx, memory_id=ids):
        found[card.memory_id].append(card)
    return found


def listed(tx: Transaction, limit: int | None, offset: int, /, **match: Sequence[str]) -> list[Suggestion]:
    return shown(tx, [load(Card, row) for row in tx.run(page(in_order(match), limit, offset))])


def newest(tx: Transaction, limit: int, statuses: Sequence[str]) -> list[Card]:
    return [load(Card, row) for row in tx.run(in_order({"status": statuses}).limit(limit))]


def in_order(match: Mapping[str, Sequence[str]]) -> Select[Any]:
    """The newest first. Of those that wait, the likeliest to be approved come before that."""
    likeliest = [suggestions.c.chance.desc()] if list(match.get("status", ())) == ["waiting"] else []
    return (
        suggestions.select()
        .where(own(suggestions), *(suggestions.c[name].in_(values) for name, values in match.items()))
        .order_by(*likeliest, suggestions.c.created_at.desc(), suggestions.c.id)
    )


def rank(tx: Transaction, chance: Callable[..., float]) -> None:
    """Give each waiting card the chance for its type, source and confidence."""
    statement = select(*suggestions.c["id", "chance", "type"], *tables.memories.c["source", "confidence"])
    moved = defaultdict(list)
    for id, old, *features in tx.run(
        statement.join_from(suggestions, tables.memories).where(own(suggestions), suggestions.c.status == "waiting")
    ):
        if (new := chance(*features)) != old:
            moved[new].append(id)
    for new, ids in moved.items():
        tx.update(suggestions, {"chance": new}, id=ids)


def shown(tx: Transaction, cards: Sequence[Card]) -> list[Suggestion]:
    """The cards, each with the text and evidence of its memory."""
    ids = [card.memory_id for card in cards]
    found, quotes = {memory.id: memory for memory in memories.find(tx, id=ids)}, memories.quotes(tx, conclusion=ids)
    return [
        Suggestion.model_validate(
            vars(found[id])
            | vars(card)
            | {"text": worded(found[id]), "quotes": quotes[id], "count": len(quotes[id])}
            | {"source": card.raised_by or found[id].source},
            extra="ignore",
        )
        for id, card in zip(ids, cards, strict=True)
    ]


def worded(memory: Memory) -> str:
    """Its text as cards and context give it: in a language model's wording, unless a person has said it since."""
    return memory.text if memory.source in STATED else str(memory.details.get(wording_key(memory)) or memory.text)


def wording_key(memory: Memory) -> str:
    """Learners copy details from one memory to the next, so a wording is filed under the text that it is for."""
    return f"wording of {crc32(memory.text.encode()):08x}"


def count(tx: Transaction, **match: Any) -> int:
    return tx.count(suggestions, **match)


def count_waiting(tx: Transaction, **match: Any) -> int:
    return count(tx, status="waiting", **match)


def remove(tx: Transaction, id: str) -> None:
    tx.delete(suggestions, id=id)

"""Pages and counts of cards and memories. Only the rows that are shown leave the database."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Generic, NamedTuple, TypeVar

from sqlalchemy import Row, Select, Table, and_, case, func, or_, select

from nightschool.model.memories import LEARNED, Memory
from nightschool.model.suggestions import Card
from nightschool.store.suggestions import in_order
from nightschool.store.tables import memories, suggestions
from nightschool.store.transaction import Transaction, load, own

T = TypeVar("T")
Match = Mapping[str, Sequence[str]]

PAGE_SIZE = 20  # One sitting's worth.


class Sheet(NamedTuple, Generic[T]):
    """One page of a longer list."""

    rows: list[T]
    total: int
    number: int
    last: int


def place(total: int, wanted: int) -> tuple[int, int]:
    """The page to show, and the last. Clearing the last page leaves its reader on the one before."""
    last = max(1, -(-total // PAGE_SIZE))
    return min(max(wanted, 1), last), last


def cards(tx: Transaction, match: Match, number: int, *, by_change: bool) -> Sheet[Card]:
    """In the inbox's order or, with `by_change`, those whose memory changed last, as a decision changes it."""
    statement = _matching(suggestions, match)
    ordered = in_order(match)
    if by_change:
        its_memory = and_(own(memories), memories.c.id == suggestions.c.memory_id)
        ordered = statement.join(memories, its_memory).order_by(memories.c.revision.desc(), suggestions.c.id)
    rows, *rest = _sheet(tx, statement, ordered, number)
    return Sheet([load(Card, row) for row in rows], *rest)


def found(tx: Transaction, match: Match, words: str, hits: Sequence[str], number: int) -> Sheet[Memory]:
    """Pinned first, then the newest. With `words`: the `hits` in their order, then any other that holds the words."""
    statement, order = _matching(memories, match).where(memories.c.version_of.is_(None)), []
    if words:
        statement = statement.where(or_(memories.c.text.icontains(words, autoescape=True), memories.c.id.in_(hits)))
    if hits:
        order.append(case({id: rank for rank, id in enumerate(hits)}, value=memories.c.id, else_=len(hits)))
    ordered = statement.order_by(*order, memories.c.pinned.desc(), memories.c.at.desc(), memories.c.id)
    rows, *rest = _sheet(tx, statement, ordered, number)
    return Sheet([load(Memory, row) for row in rows], *rest)


def learned_since(tx: Transaction, start: datetime) -> list[datetime]:
    """When each memory began, other than earlier wordings."""
    statement = select(memories.c.valid_from).where(own(memories), memories.c.status.in_(LEARNED))
    return list(tx.run(statement.where(memories.c.version_of.is_(None), memories.c.valid_from >= start)).scalars())


def _matching(table: Table, match: Match) -> Select[Any]:
    return table.select().where(own(table), *(table.c[name].in_(values) for name, values in match.items()))


def _sheet(
    tx: Transaction, statement: Select[Any], ordered: Select[Any], wanted: int
) -> tuple[list[Row[*tuple[Any, ...]]], int, int, int]:
    total = tx.run(statement.with_only_columns(func.count(), maintain_column_froms=True)).scalar_one()
    number, last = place(total, wanted)
    return list(tx.run(ordered.limit(PAGE_SIZE).offset((number - 1) * PAGE_SIZE))), total, number, last

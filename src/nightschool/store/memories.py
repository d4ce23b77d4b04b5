"""Memories and the quotes that support them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import and_, select

from nightschool.model.errors import NotFound
from nightschool.model.memories import LEARNED, Memory, Quote
from nightschool.store.events import matching
from nightschool.store.tables import events, memories, supports
from nightschool.store.transaction import Transaction, load, own, page

_premise = and_(events.c.workspace == supports.c.workspace, events.c.id == supports.c.premise)


def save(tx: Transaction, memory: Memory) -> None:
    values = {name: value for name, value in vars(memory).items() if name not in ("id", "evidence")}
    tx.put(memories, values | {"revision": tx.revision}, id=memory.id)


def find(tx: Transaction, **match: Any) -> list[Memory]:
    return _with_evidence(tx, [load(Memory, row) for row in tx.rows(memories, **match)])


def get(tx: Transaction, id: str) -> Memory:
    for memory in find(tx, id=id, status=list(LEARNED)):
        return memory
    raise NotFound(f"no memory {id!r} in this workspace")


def listed(tx: Transaction, limit: int | None = None, offset: int = 0, /, **match: Sequence[str]) -> list[Memory]:
    """Pinned first, then by confidence, then the newest."""
    statement = (
        memories.select()
        .where(own(memories), *(memories.c[name].in_(values) for name, values in match.items()))
        .order_by(memories.c.pinned.desc(), memories.c.confidence.desc(), memories.c.at.desc(), memories.c.id)
    )
    return _with_evidence(tx, [load(Memory, row) for row in tx.run(page(statement, limit, offset))])


def count(tx: Transaction) -> int:
    return tx.count(memories, status="active")


def _with_evidence(tx: Transaction, found: list[Memory]) -> list[Memory]:
    support = quotes(tx, conclusion=[memory.id for memory in found])
    return [memory.but(evidence=[quote.event for quote in support[memory.id]]) for memory in found]


def quotes(tx: Transaction, **match: Any) -> defaultdict[str, list[Quote]]:
    """By memory id, oldest first."""
    found = defaultdict(list)
    for row in sorted(tx.rows(supports, **match), key=lambda row: (row.at, row.premise)):
        found[row.conclusion].append(load(Quote, row, event=row.premise))
    return found


def support(tx: Transaction, memory_id: str, offered: Iterable[Quote]) -> int:
    """Add evidence, each event once, and say how much of it was new."""
    new = {quote.event: quote for quote in offered}
    for row in tx.rows(supports, conclusion=memory_id, premise=list(new)):
        del new[row.premise]
    rows = [
        {"conclusion": memory_id, "premise": event, **quote.model_dump(exclude={"event"})}
        for event, quote in new.items()
    ]
    tx.insert(supports, rows)
    return len(rows)


def support_count(tx: Transaction, memory_id: str, **match: Any) -> int:
    return tx.count(supports, conclusion=memory_id, **match)


def last_seq(tx: Transaction, memory_id: str) -> int:
    """The place of its latest evidence in the order of recording."""
    # Given a join and a `max`, SQLite walks back through all the workspace's events.
    premises = [row.premise for row in tx.rows(supports, conclusion=memory_id)]
    return max((row.seq for row in tx.rows(events, id=premises)), default=0)


def ids_matching(tx: Transaction, where: Mapping[str, Any]) -> set[str]:
    """Memories that rest on an event with this metadata."""
    statement = select(supports.c.conclusion).join(events, _premise).where(own(events), *matching(where))
    return set(tx.run(statement).scalars())


class Backing(NamedTuple):
    """Words of an event, and the memory that they support."""

    event: str
    text: str
    memory_id: str
    status: str
    source: str
    scope: str


def backing(tx: Transaction, event_ids: list[str]) -> list[Backing]:
    rows = tx.rows(supports, premise=event_ids)
    about = {
        row.id: (row.status, row.source, row.scope) for row in tx.rows(memories, id=[row.conclusion for row in rows])
    }
    return [Backing(row.premise, row.text, row.conclusion, *about[row.conclusion]) for row in rows]


def scopes(tx: Transaction, limit: int | None = None) -> list[str]:
    statement = select(memories.c.scope).where(own(memories)).distinct().order_by(memories.c.scope).limit(limit)
    return list(tx.run(statement).scalars())


def stale(tx: Transaction, sources: Sequence[str], limit: int) -> list[Memory]:
    """Active memories past their `review_after`: the important first, then the longest overdue."""
    due = (memories.c.status == "active", memories.c.review_after < tx.now, memories.c.kind != "correction")
    statement = memories.select().where(own(memories), memories.c.source.in_(sources), *due)
    statement = statement.order_by(memories.c.importance.desc(), memories.c.review_after).limit(limit)
    return [load(Memory, row) for row in tx.run(statement)]


def ids(tx: Transaction, **match: Any) -> list[str]:
    return sorted(tx.run(select(memories.c.id).where(own(memories)).filter_by(**match)).scalars())

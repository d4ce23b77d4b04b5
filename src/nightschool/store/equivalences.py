"""The memories that carry equivalences."""

from sqlalchemy import func, select

from nightschool.model.equivalences import KEY
from nightschool.model.memories import Memory
from nightschool.store import memories
from nightschool.store.tables import equivalence_batches
from nightschool.store.tables import memories as table
from nightschool.store.transaction import Transaction, own

_CARRIERS = (own(table), table.c.key.startswith(KEY))
_IN_ROW = 5  # Pairs. A memory's row is read by every list, page and search, so the rest are kept beside it.


def save(tx: Transaction, memory: Memory) -> Memory:
    """Any memory, whole. Returns it as its row holds it: of many pairs the first few, and how many there are."""
    pairs, signals = memory.details.get("equivalent"), memory.details.get("signals")
    is_batch = isinstance(pairs, list) and isinstance(signals, dict) and len(signals) > _IN_ROW
    row = memory.but(details={"equivalent": pairs[:_IN_ROW], "pairs": len(pairs)}) if pairs and is_batch else memory
    memories.save(tx, row)
    if row is not memory:
        tx.put(equivalence_batches, {"details": memory.details}, id=memory.id)
    elif (memory.key or "").startswith(KEY):
        tx.delete(equivalence_batches, id=memory.id)
    return row


def whole(tx: Transaction, memory: Memory) -> Memory:
    """With all of its pairs."""
    batch = tx.first(equivalence_batches, id=memory.id) if "pairs" in memory.details else None
    return memory.but(details=batch.details) if batch else memory


def carriers(tx: Transaction, scopes: list[str] | None) -> list[Memory]:
    """Of every status, in these scopes or with `None` in all."""
    statement = select(table.c.id).where(*_CARRIERS, *([] if scopes is None else [table.c.scope.in_(scopes)]))
    return [whole(tx, memory) for memory in memories.find(tx, id=list(tx.run(statement).scalars()))]


def dismissed(tx: Transaction, since: int) -> dict[str, int]:
    """The scopes in which one was dismissed after this revision, each with its latest."""
    statement = select(table.c.scope, func.max(table.c.revision)).group_by(table.c.scope)
    return dict(tx.run(statement.where(*_CARRIERS, table.c.revision > since, table.c.status == "dismissed")).all())

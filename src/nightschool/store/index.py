"""What search reads: the terms and vectors of events and memories. All of it can be made again from them."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Row, Select, and_, bindparam, func, select, type_coerce

from nightschool.model.events import Event
from nightschool.model.memories import Memory
from nightschool.model.scopes import EVERY_SCOPE
from nightschool.store.events import in_scope
from nightschool.store.postgres import Likely
from nightschool.store.tables import event_index, events, learning_watermarks, memories, memory_vectors
from nightschool.store.transaction import Transaction, load, own

INDEXER = "index"  # Its name among the watermarks, where the source is the embedding model.
_CHUNK = 4096

Rows = Sequence[Row[*tuple[Any, ...]]]

_entry = and_(
    event_index.c.workspace == events.c.workspace,
    event_index.c.seq == events.c.seq,
    Likely(event_index.c.model == bindparam("model")),
)
_vector = and_(
    memory_vectors.c.workspace == memories.c.workspace,
    memory_vectors.c.id == memories.c.id,
    Likely(memory_vectors.c.model == bindparam("model")),
)


class Indexed(NamedTuple):
    seq: int
    cues: int
    terms: bytes
    passages: int
    vectors: bytes


def events_after(tx: Transaction, scope: str, seq: int, model: str) -> Iterator[Rows]:
    """Chunks of events in order, without their text. `terms` is null for those that are not indexed yet."""
    columns = events.c["seq", "kind", "scope", "session", "key", "role", "speaker", "private"]
    statement = (
        select(*columns, type_coerce(events.c.at, BigInteger).label("at"), event_index.c.cues, event_index.c.terms)
        .outerjoin(event_index, _entry)
        .where(*in_scope(scope), events.c.seq > seq)
        .order_by(events.c.seq)
    )
    return _chunks(tx, statement, seq, model)


def vectors_after(tx: Transaction, scope: str, seq: int, model: str) -> Iterator[Rows]:
    """Chunks of (seq, passages, vectors), in order."""
    statement = (
        select(events.c.seq, event_index.c.passages, event_index.c.vectors)
        .join(event_index, _entry)
        .where(*in_scope(scope), events.c.seq > seq, event_index.c.passages > 0)
        .order_by(events.c.seq)
    )
    return _chunks(tx, statement, seq, model)


def _chunks(tx: Transaction, statement: Select[*tuple[Any, ...]], seq: int, model: str) -> Iterator[Rows]:
    """A server sends a whole result at once unless asked to stream it, which costs round trips."""
    if tx.counters.seq - seq > _CHUNK:
        statement = statement.execution_options(yield_per=_CHUNK)
    return tx.run(statement, model=model).partitions(_CHUNK)


def unindexed_events(tx: Transaction, model: str, after: int, limit: int) -> list[Event]:
    statement = (
        events.select()
        .outerjoin(event_index, _entry)
        .where(own(events), events.c.seq > after, event_index.c.seq.is_(None), events.c.kind != "item")
        .order_by(events.c.seq)
    )
    return [load(Event, row) for row in tx.run(statement.limit(limit), model=model)]


def add_events(tx: Transaction, model: str, entries: Sequence[Indexed]) -> None:
    tx.insert(event_index, [{"model": model, **entry._asdict()} for entry in entries])
    tx.advance("revision")


def memories_after(tx: Transaction, scope: str, revision: int, model: str) -> list[tuple[Memory, bytes | None]]:
    statement = (
        select(memories, memory_vectors.c.vector)
        .outerjoin(memory_vectors, _vector)
        .where(own(memories), memories.c.revision > revision)
    )
    statement = statement if scope == EVERY_SCOPE else statement.where(memories.c.scope == scope)
    return [(load(Memory, row), row.vector) for row in tx.run(statement, model=model)]


def unindexed_memories(tx: Transaction, model: str, limit: int, *, private: bool) -> list[Memory]:
    statement = memories.select().outerjoin(memory_vectors, _vector).where(own(memories), memory_vectors.c.id.is_(None))
    statement = statement if private else statement.where(~memories.c.private)
    return [load(Memory, row) for row in tx.run(statement.limit(limit), model=model)]


def set_vector(tx: Transaction, memory: Memory, model: str, vector: bytes) -> None:
    """Does nothing if the memory has been edited or erased since the vector was made."""
    if tx.update(memories, {"revision": tx.revision}, id=memory.id, text=memory.text):
        tx.put(memory_vectors, {"vector": vector}, id=memory.id, model=model)


def drop_vectors(tx: Transaction, memory_id: str) -> None:
    tx.delete(memory_vectors, id=memory_id)


def gaps(tx: Transaction, model: str, mark: int) -> int:
    """How many events up to the watermark have no entry. The job would never come back for them."""
    statement = select(func.count()).select_from(events.outerjoin(event_index, _entry))
    missed = statement.where(own(events), events.c.seq <= mark, event_index.c.seq.is_(None))
    return int(tx.run(missed, model=model).scalar_one())


def drop_all(tx: Transaction) -> None:
    """For every model. The job then starts from the first event."""
    tx.delete(event_index)
    tx.delete(memory_vectors)
    tx.delete(learning_watermarks, learner=INDEXER)
    tx.advance("epoch")

"""What search reads: the terms and vectors of events and memories. All of it can be made again from them."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Row, Select, and_, bindparam, case, func, select, type_coerce

from nightschool.model.events import Event
from nightschool.model.memories import Memory
from nightschool.model.scopes import EVERY_SCOPE
from nightschool.store.postgres import Likely
from nightschool.store.tables import event_index, events, learning_watermarks, memories, memory_vectors
from nightschool.store.transaction import Transaction, load, own

INDEXER = "index"  # Its name among the watermarks, where the source is the embedding model.
_CHUNK = 4096
_NOT_HISTORY = ("note", "session_end", "item")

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
_unindexed = and_(event_index.c.seq.is_(None), events.c.kind != "item")


class Indexed(NamedTuple):
    seq: int
    cues: int
    terms: bytes
    passages: int
    vectors: bytes


def events_after(tx: Transaction, scope: str, seq: int, model: str) -> Iterator[Rows]:
    """Chunks of events in order. Each has its cues and terms, or if it is not indexed yet, its text and data."""
    return _chunks(tx, _events_after(scope == EVERY_SCOPE), scope, seq, model)


@cache  # Building a statement takes longer than running it, and these run in the first read after every write.
def _events_after(everywhere: bool) -> Select[*tuple[Any, ...]]:
    columns = events.c["seq", "kind", "scope", "session", "key", "role", "speaker", "private"]
    unread = (case((event_index.c.seq.is_(None), column)) for column in events.c["text", "data"])
    statement = select(*columns, type_coerce(events.c.at, BigInteger), *event_index.c["cues", "terms"], *unread)
    history = (events.c.kind != kind for kind in _NOT_HISTORY)
    return _after(statement.outerjoin(event_index, _entry).where(*history), everywhere)


def vectors_after(tx: Transaction, scope: str, seq: int, model: str) -> Iterator[Rows]:
    """Chunks of (seq, passages, vectors), in order."""
    return _chunks(tx, _vectors_after(scope == EVERY_SCOPE), scope, seq, model)


@cache
def _vectors_after(everywhere: bool) -> Select[*tuple[Any, ...]]:
    statement = select(events.c.seq, event_index.c.passages, event_index.c.vectors).join(event_index, _entry)
    return _after(statement.where(event_index.c.passages > 0), everywhere)


def _after(statement: Select[*tuple[Any, ...]], everywhere: bool) -> Select[*tuple[Any, ...]]:
    statement = statement.where(own(events), events.c.seq > bindparam("after")).order_by(events.c.seq)
    return statement if everywhere else statement.where(events.c.scope == bindparam("scope"))


def _chunks(tx: Transaction, statement: Select[*tuple[Any, ...]], scope: str, seq: int, model: str) -> Iterator[Rows]:
    """A server sends a whole result at once unless asked to stream it, which costs round trips."""
    if tx.counters.seq - seq > _CHUNK:
        statement = statement.execution_options(yield_per=_CHUNK)
    return tx.run(statement, scope=scope, after=seq, model=model).partitions(_CHUNK)


def unindexed_events(tx: Transaction, model: str, after: int, limit: int) -> list[Event]:
    statement = (
        events.select()
        .outerjoin(event_index, _entry)
        .where(own(events), events.c.seq > after, _unindexed)
        .order_by(events.c.seq)
    )
    return [load(Event, row) for row in tx.run(statement.limit(limit), model=model)]


def add_events(tx: Transaction, model: str, entries: Sequence[Indexed]) -> None:
    tx.insert(event_index, [{"model": model, **entry._asdict()} for entry in entries])
    tx.advance("revision")


def memories_after(tx: Transaction, scope: str, revision: int, model: str) -> list[tuple[Memory, bytes | None]]:
    rows = tx.run(_memories_after(scope == EVERY_SCOPE), scope=scope, after=revision, model=model)
    return [(load(Memory, row), row.vector) for row in rows]


@cache
def _memories_after(everywhere: bool) -> Select[*tuple[Any, ...]]:
    statement = select(memories, memory_vectors.c.vector).outerjoin(memory_vectors, _vector)
    statement = statement.where(own(memories), memories.c.revision > bindparam("after"))
    return statement if everywhere else statement.where(memories.c.scope == bindparam("scope"))


def unindexed_memories(tx: Transaction, model: str, after: int, limit: int, *, private: bool) -> list[Memory]:
    statement = memories.select().outerjoin(memory_vectors, _vector).where(own(memories), memory_vectors.c.id.is_(None))
    statement = statement.where(memories.c.revision > after, *[] if private else [~memories.c.private])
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
    missed = statement.where(own(events), events.c.seq <= mark, _unindexed)
    return int(tx.run(missed, model=model).scalar_one())


def drop_all(tx: Transaction) -> None:
    """For every model. The job then starts from the first event."""
    tx.delete(event_index)
    tx.delete(memory_vectors)
    tx.delete(learning_watermarks, learner=INDEXER)
    tx.advance("epoch")

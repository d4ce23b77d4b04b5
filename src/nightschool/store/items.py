"""The items of a key-value store, as events of the kind `item`, and their vectors."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import and_, null, select

from nightschool.store.postgres import Likely
from nightschool.store.tables import event_index, events
from nightschool.store.transaction import Transaction, own

_MODEL = "items:"  # Before the model's id, so that no search of history meets these vectors.


class Stored(NamedTuple):
    seq: int
    scope: str
    at: datetime
    private: bool
    text: str
    data: dict[str, Any]
    metadata: dict[str, Any]
    passages: int | None = None
    vectors: bytes | None = None


_COLUMNS = events.c[Stored._fields[:-2]]


def get(tx: Transaction, id: str) -> Stored | None:
    row = tx.first(events, id=id, kind="item")
    return Stored(*(getattr(row, column.name) for column in _COLUMNS)) if row else None


def scan(tx: Transaction, scope: str | None, keys: tuple[str, str] | None, model: str | None) -> Iterator[Stored]:
    """Those whose keys lie between the two, in the order of their first writing. With a `model`, its vectors too."""
    statement = select(*_COLUMNS, *(event_index.c["passages", "vectors"] if model else (null(), null())))
    if model:
        same = (event_index.c[name] == events.c[name] for name in ("workspace", "seq"))
        statement = statement.outerjoin(event_index, and_(*same, Likely(event_index.c.model == _MODEL + model)))
    conditions = [own(events), events.c.key.between(*keys) if keys else events.c.stream == "items"]
    conditions += [events.c.kind == "item", *([events.c.scope == scope] if scope else [])]
    with tx.run(statement.where(*conditions).order_by(events.c.seq + 0)) as rows:  # `+ 0`: by the index of keys.
        yield from map(Stored._make, rows)


def remove(tx: Transaction, **match: Any) -> None:
    tx.delete(events, kind="item", **match)


def set_metadata(tx: Transaction, seq: int, metadata: Mapping[str, Any]) -> None:
    tx.update(events, {"metadata": metadata}, seq=seq)


def metadata(tx: Transaction, seqs: list[int]) -> dict[int, dict[str, Any]]:
    return {row.seq: row.metadata for row in tx.rows(events, seq=seqs)}


def set_vectors(tx: Transaction, item: Stored, model: str) -> None:
    """Does nothing if the item has changed or gone since they were made."""
    if tx.count(events, seq=item.seq, text=item.text):
        entry = {"cues": 0, "terms": b"", "passages": item.passages, "vectors": item.vectors}
        tx.put(event_index, entry, seq=item.seq, model=_MODEL + model)

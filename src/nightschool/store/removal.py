"""Deleting rows, for erasing and for retention. Foreign keys take vectors, quotes and cards along."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from sqlalchemy import and_, case, func, select

from nightschool.store.tables import (
    agendas,
    events,
    graph_revisions,
    job_runs,
    learning_watermarks,
    memories,
    settings,
    supports,
    tokens,
)
from nightschool.store.transaction import Transaction, own

_HISTORY = events.c.kind != "item"  # An item in a store stays until it is deleted or its own time is up.
_MAX_EXPIRED = 5000  # In one transaction, so that writers are not kept waiting.


def remove_events(tx: Transaction, **match: Any) -> int:
    return tx.delete(events, **match)


def remove_quotes(tx: Transaction, **match: Any) -> None:
    tx.delete(supports, **match)


def reword_quote(tx: Transaction, memory_id: str, event_id: str, text: str) -> None:
    tx.update(supports, {"text": text}, conclusion=memory_id, premise=event_id)


def remove_memories(tx: Transaction, ids: list[str]) -> None:
    tx.delete(memories, id=ids)
    for link in ("superseded_by", "rival"):
        tx.update(memories, {link: None}, **{link: ids})


def remove_names(tx: Transaction, **match: Any) -> None:
    """Other settings stay: someone who asked not to be recorded has not withdrawn that."""
    tx.delete(settings, name="name", **match)


def remove_graph_revisions(tx: Transaction, **match: Any) -> None:
    tx.delete(graph_revisions, **match)


def remove_workspace_state(tx: Transaction) -> None:
    """What goes only with a whole workspace. Its tokens do, so that none opens it if the name is used again."""
    for table in (agendas, learning_watermarks, job_runs, tokens):
        tx.delete(table)


def stored_bytes(tx: Transaction) -> int:
    return int(tx.run(select(func.sum(events.c.size)).where(own(events), _HISTORY)).scalar() or 0)


def expired(tx: Transaction, read: Mapping[str, int], indexed: int, before: datetime | None, excess: int) -> list[int]:
    """The oldest events that are past their time or over the cap. `read` is the last one read in each stream."""
    mark = case(dict(read), value=events.c.stream, else_=indexed)
    was_read = and_(_HISTORY, events.c.seq <= indexed, events.c.came_read | (events.c.seq <= mark))
    statement = select(*events.c["seq", "at", "size"]).where(own(events), was_read).order_by(events.c.at, events.c.seq)
    found = []
    for seq, at, size in tx.run(statement.limit(_MAX_EXPIRED)).all():
        if excess <= 0 and (before is None or at >= before):
            break
        found.append(seq)
        excess -= size
    return found

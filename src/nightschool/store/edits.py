"""Reads recorded edits."""

from nightschool.model.events import Event
from nightschool.store.events import in_scope
from nightschool.store.tables import events
from nightschool.store.transaction import Transaction, load, page


def latest(
    tx: Transaction, scope: str, limit: int | None, offset: int = 0, *, max_size: int | None = None
) -> list[Event]:
    """The newest first. Those of more than `max_size` bytes are passed over without being loaded."""
    small = [events.c.size <= max_size] if max_size else []
    statement = events.select().where(*in_scope(scope), events.c.stream == "edits", *small)
    return [load(Event, row) for row in tx.run(page(statement.order_by(events.c.seq.desc()), limit, offset))]

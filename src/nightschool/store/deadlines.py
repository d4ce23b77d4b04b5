"""When time alone will next give a job work in a workspace."""

from datetime import datetime

from sqlalchemy import Column, false, func, select

from nightschool.store.tables import events, memories, results, supplies
from nightschool.store.transaction import Condition, Transaction, own


def next_window(tx: Transaction) -> datetime | None:
    return _earliest(tx, results.c.closes_at, results.c.settled == false())


def next_review(tx: Transaction) -> datetime | None:
    return _earliest(tx, memories.c.review_after, memories.c.status == "active", memories.c.review_after >= tx.now)


def oldest_history(tx: Transaction) -> datetime:
    """Now at the latest, since a note of what was supplied raises no counter, and may come unannounced."""
    return min(
        filter(None, (tx.now, _earliest(tx, events.c.at, events.c.kind != "item"), _earliest(tx, supplies.c.at)))
    )


def _earliest(tx: Transaction, column: Column[datetime], *conditions: Condition) -> datetime | None:
    return tx.run(select(func.min(column)).where(own(column.table), *conditions)).scalar()

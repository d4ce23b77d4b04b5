"""Corrections and errors, with their times."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import and_, case, func, or_, select

from nightschool.store.tables import events, memories, supports
from nightschool.store.transaction import Condition, Transaction, own


def sessions(tx: Transaction, scopes: Sequence[str] | None, start: datetime) -> list[tuple[datetime, int]]:
    """When the user first spoke in each since then, and how often they corrected the agent."""
    spoken = (events.c.stream == "threads", events.c.role == "user", events.c.session.is_not(None))
    statement = select(func.min(events.c.at), func.sum(case((events.c.corrects, 1), else_=0)))
    statement = statement.where(*_within(scopes), *spoken, events.c.at >= start)
    return [(at, int(count)) for at, count in tx.run(statement.group_by(events.c.scope, events.c.session))]


def errors(tx: Transaction, scopes: Sequence[str] | None) -> list[tuple[datetime, int, str, str]]:
    """The time and place of each failed task and tool call that was learned from, its memory's key, and any error."""
    task_error = case((events.c.kind == "task", events.c.data["error"].as_string()))
    statement = (
        select(events.c.at, events.c.seq, memories.c.key, task_error)
        .select_from(memories)
        .join(supports, and_(own(supports), supports.c.conclusion == memories.c.id))
        .join(events, events.c.id == supports.c.premise)
        .where(own(memories), memories.c.category.is_not(None), memories.c.key.is_not(None), *_within(scopes))
        # What ended an outage supports its memory too, with no words.
        .where(or_(events.c.role == "tool", events.c.kind == "task"), supports.c.text != "")
    )
    return sorted({(at, seq, key, error or key) for at, seq, key, error in tx.run(statement)})


def _within(scopes: Sequence[str] | None) -> list[Condition]:
    return [own(events), *([] if scopes is None else [events.c.scope.in_(scopes)])]

"""Feedback events as the views read them, and the memories of what went wrong."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import func, select

from nightschool.model.feedback import COMPLAINTS, Remark
from nightschool.model.memories import Memory
from nightschool.model.scopes import EVERY_SCOPE
from nightschool.store.tables import events, memories
from nightschool.store.transaction import Condition, Transaction, load, own

_LENGTH = 2000  # Characters of a decision or a reason.

_verdict = events.c.data["verdict"].as_string()
_REMARKS = select(
    *events.c["id", "at", "scope"],
    _verdict,
    func.substr(events.c.text, 1, _LENGTH),
    func.substr(func.coalesce(events.c.data["reason"].as_string(), ""), 1, _LENGTH),
)


def _within(scopes: Sequence[str], private: bool) -> list[Condition]:
    scoped = [] if EVERY_SCOPE in scopes else [events.c.scope.in_(scopes)]
    return [own(events), events.c.stream == "feedbacks", *scoped, *([] if private else [~events.c.private])]


def complaints(tx: Transaction, scopes: Sequence[str], limit: int, *, private: bool) -> list[Remark]:
    """The rejections and edits that were recorded last, the newest first."""
    statement = _REMARKS.where(*_within(scopes, private), _verdict.in_(COMPLAINTS)).order_by(events.c.seq.desc())
    return sorted((Remark(*row) for row in tx.run(statement.limit(limit))), key=lambda one: one.at, reverse=True)


def between(tx: Transaction, scopes: Sequence[str], start: datetime, end: datetime) -> list[Remark]:
    """All that is not private, the oldest first."""
    statement = _REMARKS.where(*_within(scopes, False), events.c.at.between(start, end))
    return [Remark(*row) for row in tx.run(statement.order_by(events.c.at, events.c.seq))]


def times_after(tx: Transaction, scopes: Sequence[str], seq: int) -> list[tuple[str, datetime]]:
    """The scope and time of each that is not private, past this place in the order of recording."""
    statement = select(*events.c["scope", "at"]).where(*_within(scopes, False), events.c.seq > seq)
    return [(scope, at) for scope, at in tx.run(statement)]


def failures(tx: Transaction, scopes: Sequence[str], since: datetime, limit: int) -> list[Memory]:
    """Active memories that have a category and are not private, the newest first, without their evidence."""
    wanted = (memories.c.status == "active", memories.c.category.is_not(None), ~memories.c.private)
    statement = memories.select().where(own(memories), memories.c.scope.in_(scopes), memories.c.at >= since, *wanted)
    return [load(Memory, row) for row in tx.run(statement.order_by(memories.c.at.desc(), memories.c.id).limit(limit))]

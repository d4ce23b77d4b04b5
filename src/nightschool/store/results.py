"""How each task and action ended, and the outcomes that wait to be attributed."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, exists, false, func, select

from nightschool.model.events import Event
from nightschool.store import tables as tables
from nightschool.store.tables import events
from nightschool.store.transaction import Condition, Transaction, load, own, page

_table = tables.results
STREAMS = ("tasks", "actions", "outcomes")


class Result(NamedTuple):
    """A finished task, or an action. Every string but the scope is a digest."""

    seq: int
    scope: str
    action: str | None
    task: str | None
    session: str | None
    kind: str  # What the host said of the sort of work.
    likeness: str  # The same or, where it said nothing, what was asked.
    approach: str | None
    skill: str | None
    by_agent: bool
    closes_at: datetime
    known_at: datetime  # What was supplied later had no part in it.
    settled: bool
    value: float | None
    outcome: int | None = None  # The `seq` of the one that was attributed.

    @property
    def occasions(self) -> list[str]:
        """The narrowest first."""
        return [one for one in (self.action, self.task, self.session) if one]


class Outcome(NamedTuple):
    at: datetime
    seq: int
    scope: str
    action: str
    value: float | None


def unread(tx: Transaction, stream: str, mark: int, limit: int) -> list[tuple[Event, datetime]]:
    """Each with the time that it was recorded. Imported events too, since no export carries these tables."""
    statement = events.select().where(own(events), events.c.stream == stream, events.c.seq > mark)
    return [(load(Event, row), row.recorded_at) for row in tx.run(statement.order_by(events.c.seq).limit(limit))]


def add(tx: Transaction, found: Sequence[Result | Outcome]) -> None:
    """An action that is settled already is settled again, with its new outcome."""
    tx.insert(_table, [one._asdict() for one in found if isinstance(one, Result)])
    tx.insert(tables.outcomes, outcomes := [one._asdict() for one in found if isinstance(one, Outcome)])
    tx.update(_table, {"settled": False}, action=[outcome["action"] for outcome in outcomes])


def due(tx: Transaction, limit: int) -> list[Result]:
    return _read(tx, [_table.c.settled == false(), _table.c.closes_at <= tx.now], _table.c.closes_at, limit)


def outcomes_of(tx: Transaction, actions: Sequence[Result]) -> list[Outcome]:
    rows = tx.rows(tables.outcomes, action=[one.action for one in actions])
    return [Outcome(row.at, row.seq, row.scope, row.action, row.value) for row in rows]


def settle(tx: Transaction, action: Result, outcome: Outcome | None) -> None:
    values = {"settled": True, "value": outcome and outcome.value, "outcome": outcome and outcome.seq}
    tx.update(_table, values, seq=action.seq)


def unsettle(tx: Transaction, **match: Any) -> None:
    """Take back from their actions the outcomes among these events."""
    going = select(events.c.seq).where(own(events)).filter_by(stream="outcomes", **match)
    statement = _table.update().where(own(_table), _table.c.outcome.in_(going))
    tx.run(statement.values(settled=False, value=None, outcome=None))


def occasions_among(tx: Transaction, **match: Any) -> set[str]:
    """The tasks and actions among these events."""
    theirs = exists(select(events).where(own(events), events.c.seq == _table.c.seq).filter_by(**match))
    statement = select(func.coalesce(_table.c.action, _table.c.task)).where(own(_table), theirs)
    return set(filter(None, tx.run(statement).scalars()))


def find(tx: Transaction, **match: Any) -> list[Result]:
    return [Result(*row[1:]) for row in tx.rows(_table, **match)]


def latest(tx: Transaction, scopes: Sequence[str] | None, limit: int) -> list[Result]:
    """The settled, the newest first. A task that led to an action is judged by what came of that."""
    led_to = _table.alias()
    same_task = (led_to.c.workspace == _table.c.workspace) & (led_to.c.task == _table.c.task)
    counts = _table.c.action.is_not(None) | ~exists().where(same_task, led_to.c.action.is_not(None))
    return _read(tx, [_table.c.settled, counts, *_within(scopes)], _table.c.seq.desc(), limit)


def actions(tx: Transaction, scopes: Sequence[str] | None, limit: int | None, offset: int) -> list[Result]:
    """The newest first."""
    return _read(tx, [_table.c.action.is_not(None), *_within(scopes)], _table.c.seq.desc(), limit, offset)


def count_open(tx: Transaction, scopes: Sequence[str] | None) -> int:
    return tx.count(_table, settled=False, **({} if scopes is None else {"scope": list(scopes)}))


def _within(scopes: Sequence[str] | None) -> list[Condition]:
    return [] if scopes is None else [_table.c.scope.in_(scopes)]


def _read(
    tx: Transaction, conditions: Sequence[Condition], order: ColumnElement[Any], limit: int | None, offset: int = 0
) -> list[Result]:
    statement = select(*_table.c[Result._fields]).where(own(_table), *conditions).order_by(order)
    return [Result(*row) for row in tx.run(page(statement, limit, offset))]

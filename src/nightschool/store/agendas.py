"""When each workspace next needs a visit, and which do now. Asking reads only those that have changed or are due."""

from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import bindparam, func, literal, null, select, union_all

from nightschool.store.database import Database
from nightschool.store.tables import agendas, workspaces
from nightschool.store.transaction import Transaction, own

SLACK_SECONDS = 5  # A time that is further ahead than this was noted before the clock was set back.
_FORGOTTEN_SECONDS = 7 * 86400
_ANY_STAMP = 2**63 - 1


class Agenda(NamedTuple):
    seen: int
    visited: float
    due: float | None
    wakes: datetime | None
    timers: dict[str, Any]


_ours = agendas.c.crew == bindparam("crew")
_seen, _visited = (
    func.coalesce(select(column).where(_ours, agendas.c.workspace == workspaces.c.workspace).scalar_subquery(), -1)
    for column in (agendas.c.seen, agendas.c.visited)
)
_WAITING = union_all(
    select(workspaces.c.workspace, workspaces.c.stamp, _visited).where(
        workspaces.c.stamp.between(bindparam("low"), bindparam("high")),
        _seen != workspaces.c.seq + workspaces.c.revision + workspaces.c.epoch,
    ),
    *(
        select(agendas.c.workspace, null(), visited).where(_ours, condition)
        for visited, condition in (
            (agendas.c.visited, agendas.c.due <= bindparam("clock")),
            (agendas.c.visited, agendas.c.wakes <= bindparam("now")),
            (literal(0), agendas.c.visited > bindparam("ahead")),
        )
    ),
)
_FORGOTTEN = agendas.delete().where(
    own(agendas), agendas.c.seen != bindparam("sum"), agendas.c.visited < bindparam("old")
)


def waiting(database: Database, crew: str, cursor: int, now: datetime) -> tuple[list[str], int]:
    """The workspaces that need a visit, the longest unvisited first, and the cursor for next time. Start from 0.

    The cursor passes a write only once a visit has noted it, and never passes one that has yet to commit.
    """
    with database.transaction(write=False) as connection:
        horizon, clock = database.backend.horizon(connection), database.backend.clock(connection)
        # Rows that were restored from another server can have any stamp. They keep the cursor at 0 until visited.
        span = {"low": cursor, "high": horizon.unborn if cursor else _ANY_STAMP}
        times = {"clock": clock, "ahead": clock + SLACK_SECONDS, "now": now}
        rows = connection.execute(_WAITING, {"crew": crew, **span, **times}).all()
    unnoted = (stamp if stamp < horizon.unborn else 0 for _, stamp, _ in rows if stamp is not None)
    return list({name: None for name, *_ in sorted(rows, key=lambda row: row[2])}), min([horizon.settled, *unnoted])


def progress(tx: Transaction) -> int:
    """It rises with every write that could give a job work."""
    return tx.counters.seq + tx.counters.revision + tx.counters.epoch


def read(tx: Transaction, crew: str) -> Agenda:
    row = tx.first(agendas, crew=crew)
    return Agenda(*row[2:]) if row else Agenda(-1, 0, None, None, {})


def write(tx: Transaction, crew: str, agenda: Agenda) -> None:
    """A new crew clears away those that stopped coming. One that returns finds the workspace changed, as it is."""
    if not tx.update(agendas, agenda._asdict(), crew=crew):
        tx.run(_FORGOTTEN, sum=agenda.seen, old=agenda.visited - _FORGOTTEN_SECONDS)
        tx.insert(agendas, [{**agenda._asdict(), "crew": crew}])

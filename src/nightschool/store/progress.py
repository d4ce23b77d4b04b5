"""How far the background work has come: watermarks, and the history of job runs."""

from collections.abc import Iterable

from sqlalchemy import Connection, func, select

from nightschool.model.results import Run
from nightschool.store import events
from nightschool.store.tables import job_runs, learning_watermarks, workspaces
from nightschool.store.transaction import Transaction, load, own

STATEMENTS = "statements"  # The learner whose watermark says which messages are unread.
_TURNS = "turns"
_RUNS_KEPT = 100  # For each job.


def watermark(tx: Transaction, learner: str, source: str) -> int:
    """The last event that this learner has read from this source."""
    row = tx.first(learning_watermarks, learner=learner, source=source)
    return int(row.seq) if row else 0


def set_watermark(tx: Transaction, learner: str, source: str, seq: int) -> None:
    tx.put(learning_watermarks, {"seq": seq}, learner=learner, source=source)


def turn(tx: Transaction, job: str) -> int:
    """How often a scheduler, in any process, has started this periodic job."""
    return watermark(tx, _TURNS, job)


def set_turn(tx: Transaction, job: str, number: int) -> None:
    set_watermark(tx, _TURNS, job, number)


def last_read(tx: Transaction, readers: Iterable[tuple[str, str]]) -> int:
    """The last event that leaves none before it unread by any of these learners, each in the source named."""
    unread = (events.unread(tx, source, watermark(tx, name, source), 1) for name, source in readers)
    return min((found[0].seq - 1 for found in unread if found), default=tx.counters.seq)


def rewind(tx: Transaction, learner: str, seq: int) -> None:
    marks = learning_watermarks
    tx.run(marks.update().where(own(marks), marks.c.learner == learner, marks.c.seq > seq).values(seq=seq))


def add_run(tx: Transaction, run: Run) -> None:
    mine = (own(job_runs), job_runs.c.job == run.job)
    number = (tx.run(select(func.max(job_runs.c.number)).where(*mine)).scalar() or 0) + 1
    tx.insert(job_runs, [{**vars(run), "number": number}])
    tx.delete(job_runs, job=run.job, number=number - _RUNS_KEPT)


def runs(tx: Transaction, job: str, limit: int = _RUNS_KEPT) -> list[Run]:
    """The newest first."""
    statement = job_runs.select().where(own(job_runs), job_runs.c.job == job).order_by(job_runs.c.number.desc())
    return [load(Run, row) for row in tx.run(statement.limit(limit))]


def activity(connection: Connection) -> dict[str, tuple[int, ...]]:
    """Every workspace, with the counters that move when it has new work."""
    rows = connection.execute(select(*workspaces.c["workspace", "seq", "revision", "epoch"]))
    return {name: tuple(counters) for name, *counters in rows}

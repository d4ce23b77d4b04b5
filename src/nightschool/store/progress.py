"""How far the background work has come: watermarks, and the history of job runs."""

from collections.abc import Collection, Iterable
from functools import cache

from sqlalchemy import Executable, bindparam, func, select

from nightschool.model.results import Run
from nightschool.store import events, tables
from nightschool.store.tables import job_runs, learning_watermarks
from nightschool.store.transaction import Transaction, load, own

STATEMENTS = "statements"  # The learner whose watermark says which messages are unread.
_TURNS = "turns"
_RUNS_KEPT = 100  # For each job.

_of_job = (own(job_runs), job_runs.c.job == bindparam("job"))
_LAST_NUMBER = select(func.max(job_runs.c.number)).where(*_of_job)
_RUNS = job_runs.select().where(*_of_job).order_by(job_runs.c.number.desc()).limit(bindparam("limit"))


def watermark(tx: Transaction, learner: str, source: str) -> int:
    """The last event that this learner has read from this source."""
    row = tx.first(learning_watermarks, learner=learner, source=source)
    return int(row.seq) if row else 0


def set_watermark(tx: Transaction, learner: str, source: str, seq: int) -> None:
    tx.put(learning_watermarks, {"seq": seq}, learner=learner, source=source)


def turns(tx: Transaction) -> dict[str, int]:
    """When any process last ran each periodic job, in microseconds of the database's clock."""
    return {row.source: row.seq for row in tx.rows(learning_watermarks, learner=_TURNS)}


def set_turn(tx: Transaction, job: str, when: int) -> None:
    set_watermark(tx, _TURNS, job, when)


def behind(tx: Transaction, readers: Collection[tuple[str, str]]) -> set[str]:
    """The learners that may have something to read, each in the source named."""
    if not readers:
        return set()
    sources = tuple(sorted({source for _, source in readers}))
    last = dict(zip(sources, tx.run(_last_in(sources)).one(), strict=True))
    marks = {(row.learner, row.source): row.seq for row in tx.rows(learning_watermarks)}
    return {name for name, source in readers if (last[source] or 0) > marks.get((name, source), 0)}


@cache
def _last_in(sources: tuple[str, ...]) -> Executable:
    last = select(func.max(tables.events.c.seq)).where(own(tables.events))
    return select(*(last.where(tables.events.c.stream == source).scalar_subquery() for source in sources))


def last_read(tx: Transaction, readers: Iterable[tuple[str, str]]) -> int:
    """The last event that leaves none before it unread by any of these learners, each in the source named."""
    unread = (events.unread(tx, source, watermark(tx, name, source), 1) for name, source in readers)
    return min((found[0].seq - 1 for found in unread if found), default=tx.counters.seq)


def rewind(tx: Transaction, learner: str, seq: int) -> None:
    marks = learning_watermarks
    tx.run(marks.update().where(own(marks), marks.c.learner == learner, marks.c.seq > seq).values(seq=seq))


def add_run(tx: Transaction, run: Run) -> None:
    number = (tx.run(_LAST_NUMBER, job=run.job).scalar() or 0) + 1
    tx.insert(job_runs, [{**vars(run), "number": number}])
    if number > _RUNS_KEPT:
        tx.delete(job_runs, job=run.job, number=number - _RUNS_KEPT)


def runs(tx: Transaction, job: str, limit: int = _RUNS_KEPT) -> list[Run]:
    """The newest first."""
    return [load(Run, row) for row in tx.run(_RUNS, job=job, limit=limit)]

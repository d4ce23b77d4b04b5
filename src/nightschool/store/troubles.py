"""The integrations whose last attempt failed. Each is one row among the job runs, gone when it next succeeds."""

from sqlalchemy import select

from nightschool.model.results import Run
from nightschool.store import progress
from nightschool.store.tables import job_runs
from nightschool.store.transaction import Transaction, own

_PREFIX = "integration:"


def read(tx: Transaction) -> dict[str, str]:
    """The type of each one's error, by its name."""
    named = job_runs.c.job.startswith(_PREFIX)
    rows = tx.run(select(job_runs.c.job, job_runs.c.error).where(own(job_runs), named))
    return {job.removeprefix(_PREFIX): error for job, error in rows}


def write(tx: Transaction, name: str, error: str | None) -> None:
    tx.delete(job_runs, job=_PREFIX + name)
    if error:
        progress.add_run(tx, Run(job=_PREFIX + name, at=tx.now, seconds=0, counts={}, error=error))

"""What a job is, and running one with its history and its log line."""

import logging
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from nightschool.model.errors import ModelUnavailable, StorageError
from nightschool.model.results import Run
from nightschool.store import progress
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

log = logging.getLogger("nightschool.jobs")


@dataclass
class Work:
    """One run of one job."""

    space: Workspace
    should_stop: Callable[[], bool] = lambda: False  # Asked between batches.
    advance: Callable[[int], None] = lambda _: None  # Told how many events each batch held.
    counts: Counter[str] = field(default_factory=Counter)
    cards: list[str] = field(default_factory=list)
    levels: dict[str, int] = field(default_factory=dict)  # The counts of a run that changed nothing.
    remark: str = "nothing to do"  # What to say of a run that changed nothing. No content.


@dataclass(frozen=True)
class Job:
    name: str
    interval: float  # Seconds.
    run: Callable[[Work], None]
    on_change: bool = False  # Whether it has work only after a write, so that an idle workspace costs nothing.
    first_after: float = 0  # Seconds from the start of the background thread. A worker does not wait.
    slow: bool = False  # Whether it waits on a language model, and so must not hold up the other jobs.
    rests: bool = False  # Whether, after a run with nothing to do, it skips its turns until something changes.
    learns: bool = False  # Whether `learn()` runs it too, as it does every job that is `on_change`.
    says: str = ""  # How its counts read, such as "{triples} new triples".
    reads: tuple[str, ...] = ()  # The sources of a learner, which has work only when one of them has new events.
    # For a job that time drives: when it next has work, or None. It rests until then, or until something changes.
    next_work: Callable[[Workspace, Transaction], datetime | None] | None = None


def run_job(job: Job, work: Work) -> Run:
    """Never raises for a failure of the job's: the run holds it."""
    space, started, error = work.space, time.perf_counter(), None
    at = space.now()
    try:
        job.run(work)
    except (ModelUnavailable, StorageError) as failure:
        error = str(failure)
    except Exception as failure:  # Its message could quote what was recorded.
        error = type(failure).__name__
    run = Run(
        job=job.name, at=at, seconds=time.perf_counter() - started, counts=+work.counts or work.levels, error=error
    )
    if error:
        log.warning("%s failed after %.2f s: %s", job.name, run.seconds, error)
    elif +work.counts:
        log.info("%s took %.2f s: %s", job.name, run.seconds, run.counts)
    with suppress(StorageError):
        if error or run.counts or not (job.on_change or job.learns) or _failed_last_time(space, job):
            with space.transaction(write=True) as tx:
                progress.add_run(tx, run)
    return run


def summary(job: Job, run: Run, work: Work) -> str:
    if run.error or not +work.counts:
        return f"failed: {run.error}" if run.error else work.remark
    unsaid = [f"{number} {name}" for name, number in run.counts.items() if f"{{{name}}}" not in job.says]
    return ", ".join(filter(None, [job.says.format_map(Counter(run.counts)), *unsaid]))


def _failed_last_time(space: Workspace, job: Job) -> bool:
    with space.transaction() as tx:
        return any(run.error for run in progress.runs(tx, job.name, 1))

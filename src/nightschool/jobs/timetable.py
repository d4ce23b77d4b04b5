"""When each job of one workspace falls due in this process. Times are monotonic, so a clock that jumps upsets none."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from nightschool.jobs.job import Job, Work, run_job, summary
from nightschool.store import progress, settings
from nightschool.workspace import Workspace

_TURN_SECONDS = 1.0  # A long backlog yields after this, so that a new statement elsewhere is not kept waiting.
_RETRY_SECONDS = 30


@dataclass(frozen=True)
class Pace:
    """How one way of running jobs differs from the others."""

    intervals: Mapping[str, float] = field(default_factory=dict)  # These come before the workspace's own.
    afresh: bool = False  # Whether timers start now, and not from each job's last run.
    awake: str | None = None  # A workspace in which no job rests, since somebody is watching.


class Notice(NamedTuple):
    """What came of a job's turn. It holds counts, and no content."""

    job: Job
    workspace: str
    text: str | None  # None when another process took the turn.
    changed: bool


@dataclass
class _Timer:
    job: Job
    not_before: float
    last_run: float
    turn: int  # The job's last turn, in any process, as far as this one knows.
    interval: float = 0
    has_work: bool = True


class Timetable:
    def __init__(self, space: Workspace, pace: Pace, started: float) -> None:
        self._space = space
        self._pace = pace
        self._started = started
        self._timers: dict[str, _Timer] = {}
        self._seen: tuple[object, ...] = ()
        self.next_due = inf

    def update(self, jobs: list[Job], counters: tuple[int, ...]) -> None:
        """Wake every job if the workspace has been written to."""
        if self._seen == (seen := (counters, len(jobs))):
            return
        with self._space.transaction() as tx:
            intervals = settings.read(tx).intervals | dict(self._pace.intervals)
            for job in jobs:
                interval = intervals.get(job.name, job.interval)
                if job.name not in self._timers:
                    ages = [max((tx.now - run.at).total_seconds(), 0) for run in progress.runs(tx, job.name, 1)]
                    last = self._started if self._pace.afresh else time.monotonic() - min(ages, default=inf)
                    first = self._started + min(job.first_after, interval)
                    self._timers[job.name] = _Timer(job, first, last, progress.turn(tx, job.name))
                self._timers[job.name].interval = interval
        self._seen = seen
        self._plan(wake=True)

    def overdue(self) -> dict[Job, float]:
        """By how many seconds, in the order of the registry."""
        now = time.monotonic()
        timers = self._timers.values() if now >= self.next_due else ()
        return {timer.job: now - due for timer in timers if (due := self._due(timer)) <= now}

    def run(self, job: Job, stopping: Callable[[], bool]) -> Notice:
        timer, end = self._timers[job.name], time.monotonic() + _TURN_SECONDS
        if not (job.on_change or self._take_turn(timer)):
            timer.last_run = time.monotonic()
            self._plan()
            return Notice(job, self._space.name, None, False)

        work = Work(self._space, lambda: stopping() or time.monotonic() > end)
        run = run_job(job, work)
        if run.error or not (
            +work.counts and work.should_stop()
        ):  # Otherwise it has work left, and is due again at once.
            timer.last_run = time.monotonic()
            timer.not_before = timer.last_run + _RETRY_SECONDS * bool(run.error and job.on_change)
            timer.has_work = bool(run.error)
        self._plan(wake=bool(+work.counts) and not job.on_change)  # What one job made may be work for another.
        return Notice(job, self._space.name, summary(job, run, work), bool(+work.counts or run.error))

    def _take_turn(self, timer: _Timer) -> bool:
        """False if another process has started the job since this one last looked."""
        with self._space.transaction(write=True) as tx:
            turn = progress.turn(tx, timer.job.name)
            if is_ours := turn == timer.turn:
                progress.set_turn(tx, timer.job.name, turn := turn + 1)
        timer.turn = turn
        return is_ours

    def _plan(self, *, wake: bool = False) -> None:
        for timer in self._timers.values():
            timer.has_work |= wake
        self.next_due = min(map(self._due, self._timers.values()), default=inf)

    def _due(self, timer: _Timer) -> float:
        waits = timer.job.on_change or (timer.job.rests and self._space.name != self._pace.awake)
        return inf if waits and not timer.has_work else max(timer.last_run + timer.interval, timer.not_before)

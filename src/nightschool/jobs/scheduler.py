"""Runs the jobs of every workspace as they fall due, on a background thread, and the slow ones on another."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from nightschool.jobs.job import Job, Work, log, run_job
from nightschool.jobs.registry import Registry
from nightschool.store import progress, settings
from nightschool.workspace import Workspace

_TICK_SECONDS, _SLOW_TICK_SECONDS = 0.5, 2.0
_GRACE_SECONDS = 2  # How long stopping waits for a model call. One that is left behind loses no input.
_TURN_SECONDS = 1.0  # A long backlog yields after this, so that a new statement elsewhere is not kept waiting.
_RETRY_SECONDS = 30


@dataclass
class _Plan:
    """Where one workspace stands. Times are monotonic, so a clock that jumps does not upset them."""

    counters: tuple[int, ...] = ()
    intervals: dict[str, float] = field(default_factory=dict)
    last_run: dict[str, float] = field(default_factory=dict)
    not_before: dict[str, float] = field(default_factory=dict)
    has_work: set[str] = field(default_factory=set)
    next_look: float = 0


class Scheduler:
    def __init__(self, space: Workspace, registry: Registry) -> None:
        self._space = space
        self._registry = registry
        self._lock = threading.Lock()
        self._lanes: list[_Lane] = []

    def start(self) -> None:
        with self._lock:
            if not self._lanes:
                self._lanes = [_Lane(self._space, self._registry, slow=slow) for slow in (True, False)]

    def stop(self) -> None:
        """Waits for the batch in hand."""
        with self._lock:
            while self._lanes:
                self._lanes.pop().stop()


class _Lane:
    """A thread that runs either the slow jobs or the rest."""

    def __init__(self, space: Workspace, registry: Registry, *, slow: bool) -> None:
        self._space = space
        self._registry = registry
        self._slow = slow
        self._plans: dict[str, _Plan] = {}
        self._started = time.monotonic()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="nightschool", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join(_GRACE_SECONDS if self._slow else None)

    def _run(self) -> None:
        busy = True
        while not self._stopping.wait(0 if busy else _SLOW_TICK_SECONDS if self._slow else _TICK_SECONDS):
            try:
                busy = self._tick()
            except Exception as error:  # A full disk or a locked file may pass, and the host must not notice.
                log.warning("the scheduler could not read the database: %s", type(error).__name__)
                busy = False

    def _tick(self) -> bool:
        """Returns whether a job stopped with work left."""
        with self._space.database.transaction(write=False) as connection:
            activity = progress.activity(connection)
        busy = False
        for name, counters in activity.items():
            plan = self._plans.setdefault(name, _Plan())
            if (counters != plan.counters or time.monotonic() >= plan.next_look) and not self._stopping.is_set():
                busy |= self._visit(replace(self._space, name=name), plan, counters)
        return busy

    def _visit(self, space: Workspace, plan: _Plan, counters: tuple[int, ...]) -> bool:
        jobs = [job for job in self._registry.jobs() if job.slow == self._slow]
        if counters != plan.counters:
            self._refresh(space, plan, jobs)
            plan.counters = counters
        busy = False
        for job in jobs:
            if time.monotonic() >= _due(job, plan) and not self._stopping.is_set():
                turn_is_over = self._turn()
                run = run_job(job, Work(space, turn_is_over))
                if run.error:
                    plan.not_before[job.name] = time.monotonic() + (_RETRY_SECONDS if job.on_change else 0)
                    plan.last_run[job.name] = time.monotonic()
                elif turn_is_over() and run.counts:
                    busy = True
                else:
                    plan.last_run[job.name] = time.monotonic()
                    plan.has_work.discard(job.name)
        plan.next_look = min(_due(job, plan) for job in jobs)
        return busy

    def _refresh(self, space: Workspace, plan: _Plan, jobs: list[Job]) -> None:
        plan.has_work = {job.name for job in jobs}
        with space.transaction() as tx:
            plan.intervals = settings.read(tx).intervals
            for job in (job for job in jobs if job.name not in plan.not_before):
                plan.not_before[job.name] = self._started + min(
                    job.first_after, plan.intervals.get(job.name, job.interval)
                )
                for run in progress.runs(tx, job.name, 1):  # A restart does not bring a periodic job forward.
                    plan.last_run[job.name] = time.monotonic() - max((tx.now - run.at).total_seconds(), 0)

    def _turn(self) -> Callable[[], bool]:
        end = time.monotonic() + _TURN_SECONDS
        return lambda: self._stopping.is_set() or time.monotonic() > end


def _due(job: Job, plan: _Plan) -> float:
    if job.name not in plan.not_before or (job.on_change and job.name not in plan.has_work):
        return float("inf")
    last = plan.last_run.get(job.name, float("-inf"))
    return max(last + plan.intervals.get(job.name, job.interval), plan.not_before[job.name])

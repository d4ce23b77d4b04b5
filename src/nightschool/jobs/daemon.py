"""Runs every job in the foreground, and says what each one did."""

from collections.abc import Callable
from contextlib import suppress
from itertools import count

from nightschool.jobs.job import Work, run_job, summary
from nightschool.jobs.registry import Registry
from nightschool.jobs.scheduler import Scheduler
from nightschool.jobs.timetable import Notice, Pace
from nightschool.model.daemon import DaemonConfig
from nightschool.workspace import Workspace

Sink = Callable[[str], object]


def run_daemon(space: Workspace, registry: Registry, scheduler: Scheduler, config: DaemonConfig, sink: Sink) -> None:
    """A cycle counts whenever it falls due, so the limit is reached even when every goal is finished."""
    intervals = registry.checked(config.intervals)
    cycles = count(1)

    def tell(notice: Notice) -> None:
        is_cycle = notice.job.name == "cycle"
        if is_cycle and notice.workspace == space.name and next(cycles) == config.max_cycles:
            scheduler.stopping.set()
        # A learner with nothing to read, or a cycle with no goal, has not run.
        if notice.text and (notice.changed or not (is_cycle or notice.job.on_change)):
            sink(f"[daemon:{notice.job.name}] {notice.text}")

    scheduler.stop()
    with space.transaction(write=True):  # Only a workspace that exists is visited.
        pass
    with suppress(KeyboardInterrupt):
        scheduler.start(Pace(intervals, awake=space.name), tell)
        scheduler.stopping.wait()
    scheduler.stop()
    persist, work = registry.get("persist"), Work(space)
    sink(f"[daemon:persist] {summary(persist, run_job(persist, work), work)}")

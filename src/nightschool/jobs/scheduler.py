"""Runs the jobs of every workspace as they fall due, on a background thread, and the slow ones on another."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace

from nightschool.jobs.job import log
from nightschool.jobs.registry import Registry
from nightschool.jobs.timetable import Notice, Pace, Timetable
from nightschool.store import progress
from nightschool.workspace import Workspace

_TICK_SECONDS, _SLOW_TICK_SECONDS = 0.5, 2.0
_GRACE_SECONDS = 2  # How long stopping waits for a model call. One that is left behind loses no input.


class Scheduler:
    def __init__(self, space: Workspace, registry: Registry) -> None:
        self._space = space
        self._registry = registry
        self._lock = threading.Lock()
        self._threads: dict[threading.Thread, float | None] = {}  # Each with how long to wait for it.
        self.stopping = threading.Event()

    def start(self, pace: Pace | None = None, tell: Callable[[Notice], None] = lambda notice: None) -> None:
        with self._lock:
            if not self._threads:
                self.stopping = threading.Event()
                for slow in (False, True):
                    lane = (slow, pace or Pace(), tell, self.stopping)
                    thread = threading.Thread(target=self._run, args=lane, name="nightschool", daemon=True)
                    self._threads[thread] = _GRACE_SECONDS if slow else None
                    thread.start()

    def stop(self) -> None:
        """Waits for the batch in hand."""
        with self._lock:
            self.stopping.set()
            for thread, patience in self._threads.items():
                thread.join(patience)
            self._threads.clear()

    def _run(self, slow: bool, pace: Pace, tell: Callable[[Notice], None], stopping: threading.Event) -> None:
        """Runs either the slow jobs or the rest."""
        tables: dict[str, Timetable] = {}
        started, tick, pause = time.monotonic(), _SLOW_TICK_SECONDS if slow else _TICK_SECONDS, 0.0
        while not stopping.wait(pause):
            jobs, pause = [job for job in self._registry.jobs() if job.slow == slow], tick
            try:
                with self._space.database.transaction(write=False) as connection:
                    activity = ({pace.awake: ()} if pace.awake else {}) | progress.activity(connection)
                for name, counters in activity.items():
                    if name not in tables:
                        tables[name] = Timetable(replace(self._space, name=name), pace, started)
                    tables[name].update(jobs, counters)
                    for job in tables[name].overdue():
                        if stopping.is_set():
                            return
                        tell(tables[name].run(job, stopping.is_set))
                pause = max(min([tick, *(table.next_due - time.monotonic() for table in tables.values())]), 0)
            except Exception as error:  # A full disk or a locked file may pass, and the host must not notice.
                log.warning("the scheduler was interrupted by %s", type(error).__name__)

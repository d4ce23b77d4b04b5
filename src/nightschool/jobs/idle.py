"""Runs one workspace's jobs one at a time, whenever its caller has a moment to spare."""

import time
from collections.abc import Mapping

from nightschool.jobs.registry import Registry
from nightschool.jobs.timetable import Notice, Pace, Timetable
from nightschool.model.daemon import IDLE_INTERVALS
from nightschool.store import settings
from nightschool.workspace import Workspace


class Idler:
    """Its timers start afresh, so nothing falls due at once."""

    def __init__(self, space: Workspace, registry: Registry, intervals: Mapping[str, float]) -> None:
        self._space = space
        self._registry = registry
        with space.transaction() as tx:
            intervals = IDLE_INTERVALS | settings.read(tx).intervals | registry.checked(intervals)
        self._timetable = Timetable(space, Pace(intervals, afresh=True, awake=space.name), time.monotonic())

    def step(self) -> Notice | None:
        """Run the job that is most overdue, if any is."""
        with self._space.transaction() as tx:
            counters = (tx.counters.seq, tx.counters.revision, tx.counters.epoch)
        self._timetable.update(self._registry.jobs(), counters)
        overdue = self._timetable.overdue()
        return self._timetable.run(max(overdue, key=overdue.__getitem__), lambda: False) if overdue else None

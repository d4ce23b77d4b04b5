"""Runs one workspace's jobs one at a time, whenever its caller has a moment to spare."""

from collections.abc import Mapping

from nightschool.jobs.registry import Registry
from nightschool.jobs.timetable import Crew, Notice, Pace, Timetable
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
        self._pace = Pace(intervals, afresh=True, awake=space.name)

    def step(self) -> Notice | None:
        """Run the job that is most overdue, if any is."""
        timetable = Timetable(self._space, Crew.of(self._space, self._registry.jobs(), self._pace))
        job = min(timetable.jobs, key=timetable.due)
        if timetable.due(job) > timetable.now:
            return None
        notice = timetable.run(job, lambda: False)
        timetable.save()
        return notice

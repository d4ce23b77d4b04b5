"""Visits each workspace as its jobs fall due, on a background thread, and for the slow ones on another."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from nightschool.jobs.job import log
from nightschool.jobs.registry import Registry
from nightschool.jobs.timetable import Crew, Notice, Pace, Timetable
from nightschool.model.errors import StorageError
from nightschool.store import agendas
from nightschool.workspace import Workspace

Tell = Callable[[Notice], None]

GRACE_SECONDS = 2  # How long stopping waits for a model call. One that is left behind loses no input.
_TICK_SECONDS, _SLOW_TICK_SECONDS = 0.5, 2.0


@dataclass
class Lane:
    """Either the slow jobs or the rest, in every workspace."""

    space: Workspace
    registry: Registry
    pace: Pace
    slow: bool
    _cursor: tuple[str, int] = ("", 0)  # With the crew that it holds for: a job that is added has missed every write.

    @property
    def tick(self) -> float:
        return _SLOW_TICK_SECONDS if self.slow else _TICK_SECONDS

    def waiting(self) -> list[str]:
        """The workspaces that need a visit. Each is named again and again until it has had one."""
        (known, cursor), crew = self._cursor, self._crew().name
        self._cursor = ("", 0)  # After a failure the server may be another, with other stamps.
        names, cursor = agendas.waiting(self.space.database, crew, cursor if crew == known else 0, self.space.now())
        self._cursor = (crew, cursor)
        return names

    def visit(self, name: str, stopping: Callable[[], bool], tell: Tell = lambda notice: None) -> float:
        """Gives each job that is due one turn, and returns the seconds until the next is."""
        with surviving("a visit"):
            timetable = Timetable(replace(self.space, name=name), self._crew())
            for job in timetable.jobs:
                if timetable.due(job) <= timetable.now and not stopping():
                    tell(timetable.run(job, stopping))
            return timetable.save()
        return self.tick

    def _crew(self) -> Crew:
        return Crew.of(self.space, [job for job in self.registry.jobs() if job.slow == self.slow], self.pace)


class Scheduler:
    def __init__(self, space: Workspace, registry: Registry) -> None:
        self._space = space
        self._registry = registry
        self._lock = threading.Lock()
        self._threads: dict[threading.Thread, float | None] = {}  # Each with how long to wait for it.
        self.stopping = threading.Event()

    def start(self, pace: Pace | None = None, tell: Tell = lambda notice: None) -> None:
        lanes = (Lane(self._space, self._registry, pace or Pace(), slow) for slow in (False, True))
        self.launch({partial(_run, lane, tell): GRACE_SECONDS if lane.slow else None for lane in lanes})

    def launch(self, loops: Mapping[Callable[[threading.Event], None], float | None]) -> None:
        """Each loop gets a thread and the event that ends it, and comes with how long `stop` waits for it."""
        with self._lock:
            if not self._threads:
                self.stopping = threading.Event()
                for loop, patience in loops.items():
                    thread = threading.Thread(target=loop, args=[self.stopping], name="nightschool", daemon=True)
                    self._threads[thread] = patience
                    thread.start()

    def stop(self) -> None:
        """Waits for the batch in hand."""
        with self._lock:
            self.stopping.set()
            for thread, patience in self._threads.items():
                thread.join(patience)
            self._threads.clear()


@contextmanager
def surviving(what: str) -> Iterator[None]:
    """A full disk or a restart may pass, and the host must not notice."""
    try:
        yield
    except Exception as error:  # Any other's message could quote what was recorded.
        log.warning("%s was interrupted: %s", what, error if isinstance(error, StorageError) else type(error).__name__)


def _run(lane: Lane, tell: Tell, stopping: threading.Event) -> None:
    next_round = 0.0
    while not stopping.wait(max(next_round - time.monotonic(), 0)):
        next_round = time.monotonic() + lane.tick
        with surviving("the scheduler"):
            for name in lane.waiting():
                if stopping.is_set():
                    return
                pause = lane.visit(name, stopping.is_set, tell)
                next_round = min(next_round, time.monotonic() + pause)

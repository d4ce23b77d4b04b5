"""When each job of one workspace falls due. The timers are in the database, so any process can make the next visit."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import blake2b
from math import inf
from typing import NamedTuple, Self

from nightschool.jobs.job import Job, Work, run_job, summary
from nightschool.store import agendas, progress, settings
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

_TURN_SECONDS = 1.0  # A long backlog yields after this, so that a new statement elsewhere is not kept waiting.
_RETRY_SECONDS = 30
_CLAIM_SECONDS = 240  # A turn that was taken and never finished is free again after this. A model call has 180.
_MICRO = 1_000_000


@dataclass(frozen=True)
class Pace:
    """How one way of running jobs differs from the others."""

    intervals: Mapping[str, float] = field(default_factory=dict)  # These come before the workspace's own.
    afresh: bool = False  # Whether timers start now, and not from each job's last run.
    awake: str | None = None  # A workspace in which no job rests, since somebody is watching.
    locked: bool = False  # Whether a queue keeps others out during a visit, so that no turn needs claiming.
    started: float = field(default_factory=time.monotonic, repr=False)


class Crew(NamedTuple):
    """The processes that run the same jobs, with the same models, at the same pace. A visit by one serves them all."""

    name: str
    jobs: Sequence[Job]
    pace: Pace

    @classmethod
    def of(cls, space: Workspace, jobs: Sequence[Job], pace: Pace) -> Self:
        traits = ([(job.name, job.interval) for job in jobs], space.encoder.id, space.llm is None, pace)
        return cls(blake2b(repr(traits).encode(), digest_size=8).hexdigest(), jobs, pace)


class Notice(NamedTuple):
    """What came of a job's turn. It holds counts, and no content."""

    job: Job
    workspace: str
    text: str | None  # None when it had no work, or another process took the turn.
    changed: bool


class _Timer(NamedTuple):
    ran: float = 0
    has_work: bool = False
    failed: bool = False
    wakes: float | None = None  # What its `next_work` said.


class Timetable:
    """One visit to a workspace. A visit that is not saved is made again."""

    def __init__(self, space: Workspace, crew: Crew) -> None:
        self._space, self._crew, self._pace, self.jobs = space, crew, crew.pace, crew.jobs
        self._finished: dict[str, int] = {}  # The turns that `save` has to note.
        with space.transaction() as tx:
            self._offset = space.database.backend.clock(tx.connection) - time.monotonic()
            agenda, self._turns = agendas.read(tx, crew.name), progress.turns(tx)
            self._seen, self._timers = agenda.seen, {}
            for job in self.jobs:
                timer = _Timer(*agenda.timers.get(job.name, ()))
                has_woken = timer.wakes is not None and timer.wakes <= tx.now.timestamp()
                self._timers[job.name] = timer._replace(has_work=True, wakes=None) if has_woken else timer
            self._look(tx)

    @property
    def now(self) -> float:
        """By the database's clock, so that machines whose own clocks differ agree on what is due."""
        return self._offset + time.monotonic()

    def due(self, job: Job) -> float:
        timer, interval = self._timers[job.name], self._intervals.get(job.name, job.interval)
        waits = job.on_change or ((job.rests or job.next_work) and not self._is_awake)
        if (waits and not timer.has_work) or (job.reads and job.name not in self._behind and not timer.failed):
            return inf
        runs, started = (timer.ran, self._turns.get(job.name, 0) / _MICRO), self._offset + self._pace.started
        last = max((ran for ran in runs if ran <= self.now + agendas.SLACK_SECONDS), default=0)
        pause = max(interval, _RETRY_SECONDS) if timer.failed and job.on_change else interval
        first = started + (interval if self._pace.afresh else min(job.first_after, interval))
        return max(last + pause if last else 0, first)

    def run(self, job: Job, stopping: Callable[[], bool]) -> Notice:
        if self._is_early(job) or not (job.on_change or self._pace.locked or self._claim(job)):
            return Notice(job, self._space.name, None, False)
        end = time.monotonic() + _TURN_SECONDS
        work = Work(self._space, lambda: stopping() or time.monotonic() > end)
        run = run_job(job, work)
        failed, changed = bool(run.error), bool(+work.counts)
        unfinished = not failed and (stopping() or (changed and work.should_stop()))  # Then it is due again at once.
        ran = 0 if unfinished else self.now
        self._timers[job.name] = _Timer(ran, failed or unfinished or bool(job.next_work), failed)
        if not job.on_change:
            self._finished[job.name] = self._turns[job.name] = round(ran * _MICRO)
        if changed and (job.reads or not job.on_change):  # What one job made may be work for another.
            self._wake()
        return Notice(job, self._space.name, summary(job, run, work), changed or failed)

    def save(self) -> float:
        """Returns the seconds until a job is next due. Under the workspace's lock, no write can slip by unseen."""
        with self._space.transaction(write=True) as tx:
            self._look(tx)
            for name, turn in self._finished.items():
                progress.set_turn(tx, name, turn)
            due = min(map(self.due, self.jobs), default=inf)
            wakes = [datetime.fromtimestamp(t.wakes, UTC) for t in self._timers.values() if t.wakes is not None]
            times = (self.now, None if due == inf else due, min(wakes, default=None))
            agendas.write(tx, self._crew.name, agendas.Agenda(self._seen, *times, self._timers))
        return due - self.now

    @property
    def _is_awake(self) -> bool:
        return self._space.name == self._pace.awake

    def _look(self, tx: Transaction) -> None:
        self._intervals = settings.read(tx).intervals | dict(self._pace.intervals)
        self._behind = progress.behind(tx, [(job.name, source) for job in self.jobs for source in job.reads])
        if self._seen != agendas.progress(tx):
            self._seen = agendas.progress(tx)
            self._wake()

    def _wake(self) -> None:
        self._timers = {name: timer._replace(has_work=True, wakes=None) for name, timer in self._timers.items()}

    def _is_early(self, job: Job) -> bool:
        """Puts the job to rest if its work is yet to come. One that cannot tell is run, and shows its error there."""
        if job.next_work and not (self._is_awake or self._timers[job.name].failed):
            with suppress(Exception), self._space.transaction() as tx:
                if (at := job.next_work(self._space, tx)) is None or at > tx.now:
                    self._timers[job.name] = _Timer(self.now, wakes=at.timestamp() if at else None)
                    return True
        return False

    def _claim(self, job: Job) -> bool:
        """False if another process has started the job since this one looked."""
        with self._space.transaction(write=True) as tx:
            turn = progress.turns(tx).get(job.name, 0)
            if is_ours := turn == self._turns.get(job.name, 0):
                since = max(self._intervals.get(job.name, job.interval) - _CLAIM_SECONDS, 0)
                progress.set_turn(tx, job.name, turn := round(max(self.now - since, 1) * _MICRO))
        self._turns[job.name] = turn
        return is_ours

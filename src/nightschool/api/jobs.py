"""Running jobs by hand, and seeing how they went."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from nightschool.api import troubles
from nightschool.jobs.idle import Idler
from nightschool.jobs.job import Job, Work, run_job
from nightschool.jobs.registry import Registry
from nightschool.learn.learner import Learner
from nightschool.model.base import Progress, moment
from nightschool.model.errors import InvalidInput
from nightschool.model.results import JobStatus, Overview, Report, Run, SetAside
from nightschool.store import backlog, budget, events, index, memories, progress, settings, suggestions
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

_CENTURY = 36500 * 86400  # Seconds.


class Jobs:
    def __init__(self, space: Workspace, registry: Registry) -> None:
        self._space = space
        self._registry = registry

    def add(self, work: Learner | Job) -> None:
        """Register a learner or a job of your own, for every workspace in this process."""
        self._registry.add(work)

    def run(self, name: str) -> Run:
        """A job that fails raises nothing: the run's `error` says why."""
        return run_job(self._registry.get(name), Work(self._space))

    def idler(self, intervals: Mapping[str, float] = {}) -> Idler:
        """For a program with a loop of its own: each `step()` runs the one job that is most overdue."""
        return Idler(self._space, self._registry, intervals)

    def history(self, name: str) -> list[Run]:
        """The last 100 runs that did something or failed, the newest first."""
        with self._space.transaction() as tx:
            return progress.runs(tx, self._registry.get(name).name)

    def set_aside(self) -> list[SetAside]:
        """The batches that the language model failed on in three runs."""
        with self._space.transaction() as tx:
            return backlog.set_aside(tx)

    def retry(self) -> Run:
        """Give what was set aside three more tries, starting with a run now."""
        with self._space.transaction(write=True) as tx:
            _require_model(self._space, tx, "retrying")
            backlog.take_back(tx)
        return self.run(backlog.BACKGROUND)

    def next_runs(self) -> dict[str, datetime]:
        """When each periodic job falls due. The others run when something new is recorded."""
        now = self._space.now()
        return {
            # An interval has no upper limit, and a date does.
            job.name: job.last_run.at + timedelta(seconds=min(job.interval, _CENTURY)) if job.last_run else now
            for job in self.list()
            if not self._registry.get(job.name).on_change
        }

    def list(self) -> list[JobStatus]:
        with self._space.transaction() as tx:
            intervals = settings.read(tx).intervals
            return [
                JobStatus(
                    name=job.name,
                    interval=intervals.get(job.name, job.interval),
                    last_run=next(iter(progress.runs(tx, job.name, 1)), None),
                )
                for job in self._registry.jobs()
            ]


def learn(space: Workspace, registry: Registry, report: Progress, since: datetime | str | None, llm: bool) -> Report:
    with space.transaction(write=since is not None) as tx:
        if since is not None:
            _require_model(space, tx, "since")
            backlog.reach_back(tx, moment(since, settings.read(tx).zone, "since"))
        for_model = _unread_by_model(space, tx) if llm else {}
        new = events.count(tx, after=progress.watermark(tx, index.INDEXER, space.encoder.id))
        total, done = new + sum(_unread(tx, learner) for learner in registry.learners) + sum(for_model.values()), 0

    def advance(step: int) -> None:
        nonlocal done
        report(done := done + step, max(total, done))

    due = [
        job for job in registry.jobs() if job.on_change or job.learns or (for_model and job.name == backlog.BACKGROUND)
    ]
    works = {job: Work(space, advance=advance) for job in due}
    runs = [run_job(job, work) for job, work in works.items()]
    with space.transaction() as tx:
        cards = suggestions.find(tx, id=list({id: None for work in works.values() for id in work.cards}))
        applied = [card.memory_id for card in cards if card.status == "applied"]
        changed = sorted(memories.find(tx, id=applied), key=lambda memory: memory.at)
        return Report(
            read=sum(run.counts.get("events", 0) for run in runs if run.job == index.INDEXER),
            learned=[memory for memory in changed if memory.status == "active"],
            waiting=suggestions.shown(tx, [card for card in cards if card.status == "waiting"]),
            reinforced=sum(run.counts.get("reinforced", 0) for run in runs),
            errors=list({run.error: None for run in runs if run.error}),
        )


def overview(space: Workspace, registry: Registry) -> Overview:
    jobs = Jobs(space, registry).list()
    problems = [f"{job.name} failed: {job.last_run.error}" for job in jobs if job.last_run and job.last_run.error]
    with space.transaction() as tx:
        behind = {(source, _unread(tx, learner, source)) for learner in registry.learners for source in learner.sources}
        behind.update(_unread_by_model(space, tx).items())
        model = space.language_model(tx)
        if aside := backlog.set_aside(tx):
            problems.append(f"batches set aside after the language model failed on them: {len(aside)}")
        return Overview(
            database=space.database.name,
            workspace=space.name,
            events=events.count(tx),
            unread=sum(dict(sorted(behind)).values()),  # For each source, the count of the learner furthest behind.
            memories=memories.count(tx),
            waiting=suggestions.count_waiting(tx),
            embedder=space.encoder.id,
            llm=str(getattr(model, "name", type(model).__name__)) if model else None,
            budget=budget.today(tx) if model else None,
            problems=problems + troubles.problems(space, tx),
            jobs=jobs,
        )


def _require_model(space: Workspace, tx: Transaction, what: str) -> None:
    if space.language_model(tx) is None:
        raise InvalidInput(f"{what} needs a language model, and none is configured")


def _unread_by_model(space: Workspace, tx: Transaction) -> dict[str, int]:
    """By source, and empty when there is no model."""
    return {source: backlog.count(tx, source) for source in backlog.SOURCES} if space.language_model(tx) else {}


def _unread(tx: Transaction, learner: Learner, *sources: str) -> int:
    marks = {source: progress.watermark(tx, learner.name, source) for source in sources or learner.sources}
    return sum(events.count(tx, stream=source, after=mark) for source, mark in marks.items())

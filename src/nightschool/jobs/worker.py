"""Shares the visits to workspaces among any number of processes, through Procrastinate.

The queue only says who goes where. What is due is in the agendas, so a row that is lost or dropped is queued again.
"""

import asyncio
import signal
import threading
import time
from contextlib import ExitStack, suppress
from hashlib import blake2b
from math import inf
from typing import TYPE_CHECKING

from anyio import CapacityLimiter, to_thread

from nightschool.jobs.job import log
from nightschool.jobs.registry import Registry
from nightschool.jobs.scheduler import GRACE_SECONDS, Lane, Scheduler, surviving
from nightschool.jobs.timetable import Pace
from nightschool.model.errors import InvalidInput
from nightschool.store import queue
from nightschool.workspace import Workspace

if TYPE_CHECKING:
    from procrastinate import App, JobContext

PACE = Pace(locked=True, started=-inf)  # A worker that has just started may be taking over, so no job waits for it.
_DEAD_SECONDS = 20  # A worker that has been silent for this long loses its visits to the others.
_UPKEEP_SECONDS = 4
_QUEUED = 200  # Taking a row gets slower as the queue grows. The other workspaces wait in their agendas.
_STOP_SECONDS = 20  # For the batch in hand, and for a database that does not answer.
_MAX_THREADS = 256


def run_worker(space: Workspace, registry: Registry, scheduler: Scheduler, threads: int, slow_threads: int) -> None:
    if not all(isinstance(number, int) and 1 <= number <= _MAX_THREADS for number in (threads, slow_threads)):
        raise InvalidInput(f"a worker has 1 to {_MAX_THREADS} threads of each kind")
    queue.install(space.database)
    quick, slow = Lane(space, registry, PACE, slow=False), Lane(space, registry, PACE, slow=True)
    scheduler.stop()
    with ExitStack() as undo, suppress(KeyboardInterrupt):
        undo.callback(scheduler.stop)
        if threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:
            undo.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler))
        scheduler.launch({_Shift(quick, threads).run: _STOP_SECONDS, _Shift(slow, slow_threads).run: 2 * GRACE_SECONDS})
        log.info("the worker has started on %s", space.database.name)
        scheduler.stopping.wait()


class _Shift:
    """One lane's part of a worker: it queues the visits that are due, and makes those that the queue hands it."""

    def __init__(self, lane: Lane, threads: int) -> None:
        self._lane, self._threads = lane, threads
        self._queue = "slow" if lane.slow else "quick"
        self._ended: dict[int | None, float] = {}  # When each of our recent rows should have left the queue.

    def run(self, stopping: threading.Event) -> None:
        """Procrastinate's worker ends when the database does, so it is started again."""
        while not stopping.is_set():
            # psycopg cannot use the loop that Windows has by default.
            with surviving("the worker"), asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
                runner.get_loop().set_exception_handler(lambda *_: log.warning("the queue could not be updated"))
                runner.run(self._work(self._app(stopping), stopping))
            stopping.wait(1)

    def _app(self, stopping: threading.Event) -> "App":
        from procrastinate import App

        app, limiter = App(connector=queue.connector(self._lane.space.database)), CapacityLimiter(self._threads)

        @app.task(name="visit", queue=self._queue, pass_context=True)
        async def visit(context: "JobContext", workspace: str) -> None:
            try:  # On a thread that can be left behind, which those of Procrastinate cannot.
                arguments = (workspace, stopping.is_set)
                await to_thread.run_sync(self._lane.visit, *arguments, abandon_on_cancel=True, limiter=limiter)
            finally:
                self._ended[context.job.id] = time.monotonic()

        return app

    async def _work(self, app: "App", stopping: threading.Event) -> None:
        from procrastinate.worker import Worker

        worker = Worker(
            app,
            queues=[self._queue],
            concurrency=self._threads,
            delete_jobs="always",
            listen_notify=False,
            fetch_job_polling_interval=self._lane.tick,
            stalled_worker_timeout=_DEAD_SECONDS,
            shutdown_graceful_timeout=GRACE_SECONDS if self._lane.slow else _STOP_SECONDS,
            install_signal_handlers=False,
        )
        async with app.open_async():
            running, next_upkeep = asyncio.create_task(worker.run()), 0.0  # type: ignore[no-untyped-call]
            while not (running.done() or stopping.is_set()):
                with surviving("the queue"):
                    if worker.worker_id and time.monotonic() > next_upkeep:
                        next_upkeep = time.monotonic() + _UPKEEP_SECONDS
                        # Its own heartbeat ends for good at the first error.
                        await app.job_manager.update_heartbeat(worker.worker_id)
                        await self._free_locks(app)
                    await self._enqueue(app)
                await asyncio.to_thread(stopping.wait, self._lane.tick)
            running.cancel()
            with suppress(asyncio.CancelledError):
                await running

    async def _enqueue(self, app: "App") -> None:
        from procrastinate.exceptions import AlreadyEnqueued

        if not (waiting := await asyncio.to_thread(self._lane.waiting)):
            return
        queued = {row.task_kwargs["workspace"] for row in await app.job_manager.list_jobs_async(queue=self._queue)}
        rows = []
        for name in [name for name in waiting if name not in queued][: max(_QUEUED - len(queued), 0)]:
            lock = blake2b(f"{self._queue} {name}".encode(), digest_size=16).hexdigest()  # The server logs a clash.
            rows.append(app.tasks["visit"].configure(lock=lock, queueing_lock=lock).make_new_job(workspace=name))
        with suppress(AlreadyEnqueued):  # Another worker was quicker. What it left out waits for the next tick.
            await app.job_manager.batch_defer_jobs_async(rows) if rows else None

    async def _free_locks(self, app: "App") -> None:
        """Drop the rows of dead workers, and those of ours that an error left behind. Procrastinate keeps both."""
        from procrastinate.jobs import Status

        manager = app.job_manager
        stuck = list(await manager.get_stalled_jobs(queue=self._queue, seconds_since_heartbeat=_DEAD_SECONDS))
        if ended := {id for id, at in self._ended.items() if at < time.monotonic() - _UPKEEP_SECONDS}:
            stuck += [row for row in await manager.list_jobs_async(status="doing") if row.id in ended]
        for row in {row.id: row for row in stuck}.values():
            await manager.finish_job(row, Status.ABORTED, delete_job=True)
            log.warning("a visit that was cut off is free for another worker")
        self._ended = {id: at for id, at in self._ended.items() if id not in ended}

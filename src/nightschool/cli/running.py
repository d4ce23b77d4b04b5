"""Commands that keep running: the daemon, the worker and the chat."""

import logging
import signal
from typing import TYPE_CHECKING, Annotated

import typer

from nightschool.cli import show
from nightschool.cli.options import Scope
from nightschool.model.daemon import SLOW_THREADS, THREADS, DaemonConfig

if TYPE_CHECKING:
    from nightschool.client import Nightschool

Seconds = Annotated[float | None, typer.Option(help="Seconds between runs.", metavar="SECONDS")]
Intervals = Annotated[
    list[str] | None, typer.Option("--interval", help="For any job; repeat it for more.", metavar="JOB=SECONDS")
]


def daemon(
    ns: "Nightschool",
    max_cycles: Annotated[int, typer.Option(help="Stop after this many cycles; 0 is never.")] = 0,
    fresh: Annotated[bool, typer.Option("--fresh", help="Start from a clean agent state. Knowledge stays.")] = False,
    equiv_interval: Seconds = None,
    reflect_interval: Seconds = None,
    rules_interval: Seconds = None,
    persist_interval: Seconds = None,
    interval: Intervals = None,
) -> None:
    """Run every job, and work on goals, until Ctrl+C."""
    flags = {
        "equivalence": equiv_interval,
        "reflection": reflect_interval,
        "rules": rules_interval,
        "persist": persist_interval,
    }
    intervals = _by_job(interval) | {job: seconds for job, seconds in flags.items() if seconds is not None}
    stay_up(logging.WARNING)
    ns.daemon(DaemonConfig.of(max_cycles=max_cycles, fresh=fresh, intervals=intervals), sink=show.say)


def worker(
    ns: "Nightschool",
    threads: Annotated[int, typer.Option(help="Workspaces to learn in at once.")] = THREADS,
    slow_threads: Annotated[int, typer.Option(help="Workspaces that may wait for a model at once.")] = SLOW_THREADS,
) -> None:
    """Share every workspace's jobs with the other workers on PostgreSQL, until Ctrl+C."""
    stay_up(logging.INFO)
    ns.worker(threads=threads, slow_threads=slow_threads)


def chat(
    ns: "Nightschool",
    agent: Annotated[str | None, typer.Option(help="The agent to talk to.")] = None,
    scope: Scope = None,
    interval: Intervals = None,
) -> None:
    """Talk to an agent or, with no language model, to memory itself. Jobs run while you are not typing."""
    from nightschool.tui.app import ChatApp
    from nightschool.tui.chat import Chat

    ChatApp(Chat(ns.bind(scope), agent, DaemonConfig.of(intervals=_by_job(interval)).intervals)).run()


def stay_up(level: int) -> None:
    """Log to standard error, and take SIGTERM as Ctrl+C, so that the database is closed either way."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("nightschool").setLevel(level)
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def _by_job(pairs: list[str] | None) -> dict[str, str]:
    return {job: seconds for job, _, seconds in (pair.partition("=") for pair in pairs or ())}

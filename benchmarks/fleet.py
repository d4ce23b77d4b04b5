"""Workers on PostgreSQL: a backlog drained by one, and by two of which one is killed; and what an idle tick costs.

It starts a server of its own on this machine, from `tests/postgres/install`. The models are the real ones.
"""

import os
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from common import NIGHTSCHOOL, Setup, median_ms, parser, report, seconds, with_only
from results import Row
from server import in_turns, sentence
from sqlalchemy import text

from nightschool import Nightschool
from nightschool.jobs.scheduler import Lane
from nightschool.jobs.worker import PACE

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from postgres.server import Server, running_server

WORKSPACES, EVENTS, IDLE = 1000, 200_000, 10_000
SCOPES = 5  # In each workspace.
SAME = 1.5  # "About the same" allows for this much noise.
INDEXED = "SELECT coalesce(sum(seq), 0) FROM learning_watermarks WHERE learner = 'index'"
AT_REST = (
    "SELECT count(*) FROM agendas JOIN workspaces USING (workspace) WHERE seen = seq + revision + epoch AND due IS NULL"
)
HELD = "SELECT id FROM procrastinate_jobs WHERE status = 'doing'"


def sql(ns: Nightschool, statement: str, *, write: bool = False) -> list[Any]:
    with ns._space.database.transaction(write=write) as connection:
        result = connection.execute(text(statement))
        return list(result.scalars()) if result.returns_rows else []


def wait_for(check: Callable[[], object], pause: float = 0.05) -> None:
    while not check():
        time.sleep(pause)


@contextmanager
def worker(url: str) -> Iterator[subprocess.Popen[bytes]]:
    command, environment = [*NIGHTSCHOOL, "worker"], os.environ | {"NIGHTSCHOOL_DB": url}
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


def cpu_seconds(process: subprocess.Popen[bytes]) -> float:
    user, system = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def peak_mb(process: subprocess.Popen[bytes]) -> float:
    return int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def fill(ns: Nightschool, workspaces: int, events: int) -> None:
    """Chats in which the user and the assistant take turns. No two messages are alike."""
    chance = random.Random(0)
    for number in range(workspaces * SCOPES):
        turns = [
            {"role": "assistant", "content": f"Done. It is booking {number}-{turn}, and I have told the front desk."}
            if turn % 2
            else {"role": "user", "content": f"{sentence(chance)} It is for booking {number}-{turn}."}
            for turn in range(max(events // (workspaces * SCOPES), 1))
        ]
        ns.workspace(f"w{number // SCOPES}").record.messages(turns, scope=f"member:{number % SCOPES}", session="chat")


def drain(url: str, workspaces: int, count: int) -> Iterator[Row]:
    """With two workers, one is killed when half is done. The times include starting the workers."""
    chance, title = random.Random(1), "One worker" if count == 1 else "Two workers, one killed midway"
    with Nightschool(url) as ns, ExitStack() as stack:
        [events], spaces = sql(ns, "SELECT count(*) FROM events"), [ns.workspace(f"w{n}") for n in range(workspaces)]
        reader = ns.workspace("reader")  # Learned beforehand, so that each call does the same work.
        reader.record.messages({"role": "user", "content": sentence(chance), "id": f"m{n}"} for n in range(200))
        reader.learn()
        quiet, busy = median_ms(reader.context, [sentence(chance) for _ in range(50)]), []

        def done() -> int:
            busy.append(1000 * seconds(reader.context, sentence(chance)))
            return int(sql(ns, INDEXED)[0]) - 200

        start, workers = time.perf_counter(), [stack.enter_context(worker(url)) for _ in range(count)]
        if count > 1:
            wait_for(lambda: done() >= events / 2, 0.25)
            yield Row("Two workers, until the kill", done() / (time.perf_counter() - start), "events/s")
            workers.pop().kill()
            killed, held = time.perf_counter(), set(sql(ns, HELD))
            wait_for(lambda: done() and not held & set(sql(ns, HELD)), 0.25)
            yield Row(f"{title}: its visits were free after", time.perf_counter() - killed, "s", at_most=120)
        wait_for(lambda: done() >= events, 0.25)
        took = time.perf_counter() - start
        while unread := [space for space in spaces if space.status().unread]:  # Learners may be behind the index.
            time.sleep(0.25)
            spaces, took = unread, time.perf_counter() - start

        yield Row(f"{title}: {events:,} events in {workspaces:,} workspaces", took, "s")
        yield Row(f"{title}: `context` meanwhile, median", median(busy), "ms", {"with no worker": quiet})
        yield Row(f"{title}: `context` meanwhile, 95th percentile", quantiles(busy, n=20)[-1], "ms")
        [wrong] = sql(
            ns,
            "SELECT count(*) FROM memories m WHERE source = 'stated' AND version_of IS NULL AND reinforced + 1 <> "
            "(SELECT count(*) FROM supports WHERE workspace = m.workspace AND conclusion = m.id)",
        )
        [quotes], [failed] = sql(ns, "SELECT count(*) FROM supports"), sql(ns, "SELECT count(error) FROM job_runs")
        yield Row(f"{title}: evidence kept", quotes, "quotes")
        yield Row(f"{title}: miscounted memories and failed runs", wrong + failed, "faults", at_most=0)
        if count == 1:
            yield Row("A worker's CPU time for an event of a backlog", 1000 * cpu_seconds(workers[0]) / events, "ms")
            yield Row("A worker's peak memory", peak_mb(workers[0]), "MB")
            [size] = sql(ns, "SELECT pg_database_size(current_database())")
            yield Row("The database, for each event", size / events / 1000, "kB")


def hurry(ns: Nightschool) -> None:
    """So that the runs which a write brings over the next day all come now."""
    ns.settings.update(intervals={job.name: 1 for job in ns.jobs.list()})


def waking(url: str, workspaces: int) -> Iterator[Row]:
    """What one statement costs in a workspace that was at rest."""
    with Nightschool(url) as ns, worker(url) as process:
        spaces = [ns.workspace(f"w{number}") for number in range(workspaces)]
        for space in spaces:
            hurry(space)
            space.record.message("I keep bees.")
        wait_for(lambda: sql(ns, AT_REST) == [2 * workspaces], 0.25)
        before, waits = cpu_seconds(process), []
        for space in spaces:
            space.record.message("I live in Leeds.")
            waits.append(seconds(wait_for, lambda space=space: len(space.memories.list()) == 2))
        wait_for(lambda: sql(ns, AT_REST) == [2 * workspaces], 0.25)
        spent = cpu_seconds(process) - before
    yield Row("A new statement is learned after, median", median(waits), "s", at_most=3)
    yield Row("A worker's CPU time for waking a workspace, with every job", 1000 * spent / workspaces, "ms")


def at_rest(ns: Nightschool, workspaces: int) -> Callable[[int], object]:
    """Runs one workspace until it rests, and copies it. Returns the tick of a scheduler or a worker."""
    hurry(ns)
    ns.record.message("I live in Leeds.")
    lanes = [Lane(ns._space, ns._registry, PACE, slow) for slow in (False, True)]
    wait_for(lambda: [lane.visit("default", lambda: False) for lane in lanes] and sql(ns, AT_REST) == [2])
    numbers = f"WITH RECURSIVE more (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM more WHERE n < {workspaces})"
    copied = {"workspaces": "seq, revision, epoch, salts, stamp", "agendas": "crew, seen, visited, due, wakes, timers"}
    for table, rest in copied.items():
        copies = f"SELECT 'w' || n, {rest} FROM more, {table}"
        sql(ns, f"{numbers} INSERT INTO {table} (workspace, {rest}) {copies}", write=True)
    return lambda _: [lane.waiting() for lane in lanes]


def idling(setup: Setup, server: Server, many: int) -> Iterator[Row]:
    with server.database() as small, server.database() as large:
        places = {"SQLite": (setup.folder / "few.db", setup.folder / "many.db"), "PostgreSQL": (small, large)}
        for name, (one, other) in places.items():
            with Nightschool(one) as few, Nightschool(other) as lots:
                ticks = in_turns(300, at_rest(few, 10), at_rest(lots, many))
            what = f"An idle tick at {many:,} workspaces, {name}"
            yield Row(what, ticks[1], "ms", {"at 10": ticks[0]}, faster=1 / SAME)
        with worker(small) as first, worker(large) as second:
            time.sleep(10)  # For them to start.
            before, watched = [cpu_seconds(first), cpu_seconds(second)], setup.size(20, 5)
            time.sleep(watched)
            used = [
                100 * (cpu_seconds(one) - then) / watched for one, then in zip((first, second), before, strict=True)
            ]
    yield Row(f"An idle worker at {many:,} workspaces", used[1], "% of a core", {"at 10": used[0]})


def rows(setup: Setup, options: Any) -> Iterator[Row]:
    workspaces, events = options.workspaces or setup.size(WORKSPACES), options.events or setup.size(EVENTS)
    with running_server() as server:
        for durable in ("fsync", "full_page_writes"):  # The tests go without.
            server.administer(f"ALTER SYSTEM SET {durable} = on")
        server.restart()
        if "idle" in options.only:
            yield from idling(setup, server, options.idle or setup.size(IDLE, 100))
        if "waking" in options.only:
            with server.database() as url:
                yield from waking(url, setup.size(20, 5))
        for count in [count for count, part in ((1, "one"), (2, "two")) if part in options.only]:
            with server.database() as url:
                with Nightschool(url) as ns:
                    fill(ns, workspaces, events)
                yield from drain(url, workspaces, count)


if __name__ == "__main__":
    command = parser(__doc__)
    for name, full in (("workspaces", WORKSPACES), ("events", EVENTS), ("idle", IDLE)):
        command.add_argument(f"--{name}", type=int, help=f"in place of {full:,} times the scale")
    options = with_only(command, ("idle", "waking", "one", "two"))
    report(partial(rows, options=options), options)

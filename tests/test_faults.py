"""After each fault, what was acknowledged is there, each event was learned from once, and nothing erased is back."""

import random
import signal
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from conftest import sql, texts
from scripted import Scripted
from test_jobs import eventually
from test_worker import either, hurry, is_at_rest, process

from nightschool import Nightschool
from nightschool.jobs.job import Job
from nightschool.model.errors import StorageError
from nightschool.model.events import Draft
from nightschool.record.log import record

resource = pytest.importorskip("resource", reason="needs the signals and limits of Unix")

HOME, BOAT = "I live in Leeds.", "My boat is named Quillfeather."
SPACES, SCOPES = 4, 3
ROUND = 100_000  # Each so many messages go to other workspaces.

OPEN = """
import itertools, os, resource, signal, sys, time
from nightschool import *
from nightschool.model.errors import StorageError
db, *given = sys.argv[1:]
ns = Nightschool(db)
"""
# It dies at its nth SQL statement or commit, so that most kills land inside a transaction, and a seed repeats them.
DOOM = """
from sqlalchemy import Engine, event
steps, last = itertools.count(1), int(given.pop())
for moment in ("after_cursor_execute", "commit"):
    event.listen(Engine, moment, lambda *_: next(steps) == last and os.kill(os.getpid(), signal.SIGKILL))
"""
WRITE = f"""
for number in range(*map(int, given)):
    space, scope = ns.workspace(f"w{{number % {SPACES} + number // {ROUND} * {SPACES}}}"), f"user:{{number % {SCOPES}}}"
    while True:
        try:
            print(space.record.message("{HOME}", id=f"m{{number}}", scope=scope).id, flush=True)
            break
        except StorageError:
            time.sleep(0.1)
"""
RUN = """
signal.signal(signal.SIGTERM, signal.default_int_handler)
ns.worker() if "://" in db else ns.daemon(sink=len)
"""


def script(*parts):
    return "-c", OPEN + "".join(parts)


def write(ns, numbers, **more):
    spaces = ((ns.workspace(f"w{number % SPACES + number // ROUND * SPACES}"), number) for number in numbers)
    return [space.record.message(HOME, id=f"m{n}", scope=f"user:{n % SCOPES}", **more).id for space, n in spaces]


def spaces(ns, db):
    return [ns.workspace(name) for (name,) in sql(db, "SELECT workspace FROM workspaces")]


def is_drained(ns, db):
    return not any(space.status().unread for space in spaces(ns, db))


@pytest.fixture
def ns(db):
    """With the real clock, and something erased."""
    with Nightschool(db) as ns:
        first = ns.workspace("w0")
        first.record.message(BOAT, scope="user:gone")
        assert texts(first.learn().learned) == [BOAT]
        first.erase(scope="user:gone")
        yield ns


@pytest.fixture
def check(ns, db, on_disk):
    """It runs no job, so it waits for whatever does."""

    def check(acknowledged):
        assert eventually(lambda: is_drained(ns, db))
        stored = sql(db, f"SELECT id, workspace, scope FROM events WHERE text = '{HOME}'")
        assert acknowledged and set(acknowledged) <= {id for id, *_ in stored}
        learned = [one for space in spaces(ns, db) for one in space.memories.list(status=None) if one.text == HOME]
        assert len(learned) == len({(workspace, scope) for _, workspace, scope in stored})
        assert sorted(id for memory in learned for id in memory.evidence) == sorted(id for id, *_ in stored)
        assert sum(memory.reinforced + 1 for memory in learned) == len(stored)
        assert b"quillfeather" not in on_disk()
        assert [problem for problem in ns.doctor().problems if " failed: " not in problem] == []

    return check


def test_writers_learners_and_workers_are_killed_at_random_points(ns, db, check):
    chance, acknowledged, firsts = random.Random(7), [], (0, ROUND)
    learn = f"while True: [ns.workspace(f'w{{n}}').learn() for n in range({SPACES * len(firsts)})]"
    for first in firsts:
        acknowledged += write(ns, range(first, first + SPACES))
        with (
            process(*script(DOOM, WRITE), db, first + SPACES, 10**6, chance.randint(100, 250)) as writer,
            process(*script(DOOM, learn), db, chance.randint(20, 400)) as learner,
            process(*script(DOOM, RUN), db, chance.randint(100, 400)) as worker,
        ):
            acknowledged += writer.stdout.read().split()
            assert {child.wait() for child in (writer, learner, worker)} == {-signal.SIGKILL}
    assert isinstance(db, Path) or sql(db, "SELECT 1 FROM procrastinate_jobs WHERE status = 'doing'")
    acknowledged += write(ns, (first + ROUND - 1 - number for first in firsts for number in range(SPACES)))
    with process(*script(RUN), db):  # It has to take over the dead workers' locks by itself.
        check(acknowledged)
    numbered = "SELECT count(*), max(seq) FROM events WHERE workspace <> 'w0' GROUP BY workspace"
    assert all(count == last for count, last in sql(db, numbered))


@pytest.mark.postgres
def test_the_database_restarts_during_a_run(db, postgres_server, check):
    with process(*script(RUN), db) as worker, process(*script(WRITE), db, 0, 10**6) as writer:
        for mode in ("immediate", "fast"):
            learned = sql(db, "SELECT count(*) FROM supports")
            assert eventually(lambda: sql(db, "SELECT count(*) FROM supports") > learned)  # noqa: B023
            postgres_server.stop(mode)
            time.sleep(1)
            postgres_server.start()
        stored = sql(db, "SELECT count(*) FROM events")
        assert eventually(lambda: sql(db, "SELECT count(*) FROM events") > stored)
        writer.kill()
        check(writer.stdout.read().split())
        assert worker.poll() is None


@pytest.mark.sqlite
def test_the_disk_of_sqlite_fills_up_and_is_cleared(ns, db, check):
    fill = f"""
ns.start()
room = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, room[1]))
try:
    for number in itertools.count():
        print(ns.record.message("{HOME}", id=f"d{{number}}").id, flush=True)
except StorageError:
    print("full", any([ns.learn().errors]), len(ns.search("Leeds", limit=1)), flush=True)
resource.setrlimit(resource.RLIMIT_FSIZE, room)
print(ns.record.message("{HOME}", id="after").id, ns.learn().errors, flush=True)
"""
    with process(*script(fill), db) as child:
        *acknowledged, full, after = child.stdout.read().splitlines()
    assert (full, after) == ("full True 1", "after []")
    check([*acknowledged, "after"])


@pytest.mark.postgres
def test_the_tables_of_postgres_cannot_grow_and_then_can(ns, db, postgres_server, check):
    """The server gets a limit on the size of a file. Its WAL, in files of just that size, goes on working."""
    acknowledged, padding = write(ns, [0]), {"padding": random.Random(1).randbytes(750).hex()}
    ns.workspace("w0").learn()
    room = resource.getrlimit(resource.RLIMIT_FSIZE)
    with ExitStack() as undo:
        undo.callback(postgres_server.restart)
        resource.setrlimit(resource.RLIMIT_FSIZE, (16 * 2**20, room[1]))
        try:
            postgres_server.restart()
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, room)
        for table, more in (("events", ", 'text', repeat('x', 1500)"), ("memories", "")):
            changed = f"jsonb_build_object('workspace', 'ballast', 'id', n, 'given_id', n, 'seq', n {more})"
            copies = f"generate_series(1, 200000) AS n, jsonb_populate_record(CAST(one AS {table}), {changed}) AS copy"
            with pytest.raises(Exception, match="File too large"):
                sql(db, f"INSERT INTO {table} SELECT copy.* FROM (SELECT * FROM {table} LIMIT 1) AS one, {copies}")
        with process(*script(RUN), db):
            acknowledged += write(ns, range(1, 60))  # These fit in the gaps.
            with pytest.raises(StorageError, match="File too large"):
                for number in range(60, 1000):
                    acknowledged += write(ns, [number], metadata=padding)
            assert eventually(lambda: sql(db, "SELECT 1 FROM job_runs WHERE error LIKE '%File too large%'"))
            assert ns.workspace("w0").search("Leeds", scope="user:0")
    assert [space.learn().errors for space in spaces(ns, db)] == [[]] * SPACES
    check(acknowledged)


@pytest.mark.postgres  # SQLite has one writer at a time.
@either
def test_a_transaction_commits_after_a_later_one(ns, db, check, running):
    first, second = ns.workspace("w0"), ns.workspace("w1")
    with running(ns):
        hurry(first)
        check(acknowledged := write(ns, [0]))
        assert eventually(lambda: is_at_rest(db))  # So that only the write can bring another visit.
        with first._space.transaction(write=True) as tx:
            [early], _ = record(tx, [Draft.of(kind="message", role="user", text=HOME, scope="user:0")])
            for count in (1, 2):
                acknowledged += write(ns, [1 + SPACES * count])
                assert eventually(lambda: len(second.memories.list()) == count)  # noqa: B023
        check([*acknowledged, early.id])


def test_a_model_hangs(ns, db, check):
    hanging = """
class Hanging:
    def complete(self, prompt):
        print("asked", flush=True)
        time.sleep(3600)
ns = Nightschool(db, llm=Hanging())
"""
    ns.workspace("w0").settings.update(intervals={"background": 0.1})
    acknowledged = write(ns, [0])
    ns.workspace("w0").record.message("Ich wohne in Bremen.", scope="user:0")
    with process(*script(hanging, RUN), db) as worker:
        assert worker.stdout.readline() == "asked\n"
        check(acknowledged + write(ns, range(1, 9)))
        worker.terminate()
        assert worker.wait(60) == 0
    with Nightschool(db, workspace="w0", llm=(model := Scripted())) as again:
        assert [again.learn().errors for _ in range(2)] == [[], []]
    assert model.seen.count("Bremen") == 1


def test_two_people_approve_at_once(ns, db, check):
    approve = """
ns = ns.workspace("w0")
cards = ns.inbox.list()
print(len(cards), flush=True)
for card in cards:
    input()
    print(ns.inbox.approve(card.id).status, flush=True)
"""
    owner = ns.workspace("w0")
    owner.settings.update(policy="review")
    acknowledged = [owner.record.message(HOME, scope=f"user:{number}").id for number in range(20)]
    owner.learn()
    with process(*script(approve), db) as one, process(*script(approve), db) as other:
        assert one.stdout.readline() == other.stdout.readline() == "20\n"
        for _ in acknowledged:
            for person in (one, other):
                print(file=person.stdin, flush=True)
            assert one.stdout.readline() == other.stdout.readline() == "approved\n"
    assert [len(card.resolutions) for card in owner.inbox.list(status=None)] == [1] * 20
    assert len(owner.memories.list()) == 20
    owner.start()
    check(acknowledged)


def test_an_erase_comes_between_reading_and_saving(ns, db, check):
    """Every learner of the boat is held up with its proposals in hand, while the boat is erased."""
    pausing = """
from nightschool.jobs import learning
commit = learning.commit
def held_up(work, batch, changes, *rest):
    if "Quillfeather" in str(changes):
        print("read", flush=True)
        input()
    commit(work, batch, changes, *rest)
learning.commit = held_up
"""
    first, acknowledged = ns.workspace("w0"), write(ns, range(12))
    first.record.message(BOAT, scope="user:ana")
    with process(*script(pausing, RUN), db) as worker:
        assert worker.stdout.readline() == "read\n"
        assert first.erase(scope="user:ana").events == 1
        print(file=worker.stdin, flush=True)
        check(acknowledged)


@either
def test_the_clocks_jump_both_ways(ns, db, check, clock, running, monkeypatch):
    """The application's clock, and with it the database's, which the timers follow."""
    ticks, acknowledged, start = [], [], clock.now
    with Nightschool(db, clock=clock) as jumping:
        backend = jumping._space.database.backend
        real = backend.clock
        monkeypatch.setattr(backend, "clock", lambda on: real(on) + (clock.now - start).total_seconds())
        jumping.jobs.add(Job("ticking", 0.1, ticks.append))
        with running(jumping):
            for number, days in enumerate((0, 30, -60, 30)):
                clock.advance(days=days)
                ticks.clear()
                assert eventually(lambda: len(ticks) > 3)  # With no write to wake it.
                check(acknowledged := acknowledged + write(jumping, [number * SPACES]))

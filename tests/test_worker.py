"""Workers on PostgreSQL, what they share with the background thread, and servers side by side."""

import logging
import re
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager

import pytest
from conftest import sql, texts
from scripted import Scripted, answer
from serving import client
from test_jobs import eventually
from typer.testing import CliRunner

from nightschool import InvalidInput, Learner, Nightschool
from nightschool.cli.app import app
from nightschool.jobs.job import Job

postgres = pytest.mark.postgres
BEES = "I keep bees."


@contextmanager
def working(ns, **options):
    thread = threading.Thread(target=ns.worker, kwargs=options)
    thread.start()
    try:
        yield ns
    finally:
        while thread.is_alive():  # It may not have started yet.
            ns.stop()
            thread.join(0.1)


@contextmanager
def threads(ns):
    try:
        yield ns.start()
    finally:
        ns.stop()


either = pytest.mark.parametrize("running", [threads, pytest.param(working, marks=postgres)])


@contextmanager
def process(*arguments, **options):
    """Python, with pipes. It is killed at the end, if it is still there."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, *map(str, arguments)], **pipes, **options) as child:
        try:
            yield child
        finally:
            child.kill()


def hurry(ns):
    ns.settings.update(intervals={job.name: 0.05 for job in ns.jobs.list()})


def is_at_rest(db):
    """Both lanes have seen every write, and have nothing planned."""
    resting = "SELECT count(*) FROM agendas JOIN workspaces USING (workspace) WHERE seen = seq + revision + epoch"
    return sql(db, f"{resting} AND due IS NULL") == sql(db, "SELECT 2 * count(*) FROM workspaces")


@pytest.mark.sqlite
def test_on_sqlite_it_points_to_the_daemon(db):
    result = CliRunner().invoke(app, ["worker"])
    assert (result.exit_code, "nightschool daemon" in result.output) == (1, True)


def test_it_needs_a_thread(ns):
    with pytest.raises(InvalidInput, match="1 to 256"):
        ns.worker(threads=0)


@postgres
def test_workers_start_at_once_learn_everywhere_log_no_content_and_end_on_sigterm(new_db):
    db = new_db()
    with ExitStack() as stack:
        command = ("-m", "nightschool", "worker", "--db", db)
        workers = [stack.enter_context(process(*command, stderr=subprocess.PIPE)) for _ in range(3)]
        assert all("has started" in worker.stderr.readline() for worker in workers)
        ns = stack.enter_context(Nightschool(db))
        for space in map(ns.workspace, ("default", "a (strange)=(name)\n100%")):
            space.record.message(BEES)
            assert texts(eventually(space.memories.list)) == [BEES]
        assert eventually(lambda: not sql(db, "SELECT id FROM procrastinate_jobs"))
        for worker in workers:
            worker.send_signal(signal.SIGTERM)
        logs = "".join(worker.stderr.read() for worker in workers)
        assert [worker.wait() for worker in workers] == [0, 0, 0]
    assert "statements took" in logs and not re.search("bees|strange|fake-|WARNING|ERROR|Traceback", logs)
    assert sql(db, "SELECT 1 FROM procrastinate_workers") == []


@postgres
def test_a_workspace_runs_a_job_in_one_worker_at_a_time_and_the_queue_holds_no_content(db, caplog):
    caplog.set_level(logging.DEBUG, "procrastinate")
    inside, overlaps, runs, rows = Counter(), [], Counter(), []

    def own(worker, work):
        inside[work.space.name] += 1
        overlaps.append(inside[work.space.name] > 1)
        rows.extend(sql(db, "SELECT * FROM procrastinate_jobs"))
        time.sleep(0.6)  # Longer than a tick, so that every worker sees it due.
        inside[work.space.name] -= 1
        runs[worker] += 1
        raise ValueError(BEES)

    with Nightschool(db) as one, Nightschool(db) as other:
        for name in "abc":
            one.workspace(name).record.message(BEES)
        for ns in (one, other):
            ns.jobs.add(Job("own", 0.01, lambda work, ns=ns: own(ns, work)))
        with working(one), working(other):
            assert eventually(lambda: len(runs) == 2 and runs.total() >= 9)
    assert not any(overlaps)
    assert "Starting job" in caplog.text and "bees" not in caplog.text + str(rows)


@postgres
def test_a_row_that_could_not_be_removed_does_not_lock_its_workspace_for_good(ns, db, caplog):
    with working(ns):
        assert eventually(lambda: sql(db, "SELECT to_regclass('procrastinate_jobs')") != [(None,)])
        sql(db, "ALTER FUNCTION procrastinate_finish_job_v1 RENAME TO broken")
        ns.record.message(BEES)
        assert eventually(lambda: "the queue could not be updated" in caplog.text)
        sql(db, "ALTER FUNCTION broken RENAME TO procrastinate_finish_job_v1")
        ns.record.message("I live in Leeds.")
        assert eventually(lambda: len(ns.memories.list()) == 2)


@postgres
def test_a_backup_of_a_database_with_a_queue_restores_and_works(ns, new_db, tmp_path):
    with working(ns):
        ns.record.message(BEES)
        assert eventually(ns.memories.list)
    ns.record.message("I live in Leeds.")
    ns.backup(tmp_path / "dump")
    subprocess.run(["pg_restore", "--single-transaction", "--dbname", db := new_db(), tmp_path / "dump"], check=True)
    sql(db, "UPDATE workspaces SET stamp = stamp + 1000000")  # As from a server that had seen more transactions.
    with Nightschool(db) as restored, working(restored):
        assert eventually(lambda: len(restored.memories.list()) == 2)
        assert eventually(lambda: restored.doctor().problems == [])


@either
def test_a_busy_workspace_yields(ns, running):
    busy, quiet = ns.workspace("busy"), ns.workspace("quiet")
    started = threading.Event()

    def plod(events, known):
        started.set()
        return time.sleep(0.2) or []

    ns.jobs.add(Learner("plodder", ("tasks",), plod, batch=1))
    for number in range(100):
        busy.record.task(f"Task {number}", outcome="success")
    with running(ns, **({"threads": 1} if running is working else {})):
        assert started.wait(60)
        quiet.record.message(BEES)
        assert eventually(quiet.memories.list)
        assert busy.status().unread


@either
def test_an_idle_workspace_gets_no_visit_until_time_brings_it_work(ns, db, clock, running):
    hurry(ns)
    ns.settings.update(retention_days=1000)
    ns.record.message("I live in Leeds.")
    ns.record.action("Sent an offer", window_days=14)
    with running(ns):
        assert eventually(lambda: is_at_rest(db))
        before = sql(db, "SELECT visited FROM agendas ORDER BY crew")
        ns.workspace("other").record.message(BEES)
        assert eventually(ns.workspace("other").memories.list)
        assert sql(db, "SELECT visited FROM agendas WHERE workspace = 'default' ORDER BY crew") == before
        assert [ns.jobs.history(job) for job in ("impact_hourly", "staleness", "retention", "files_daily")] == [[]] * 4

        clock.advance(days=15)
        assert eventually(lambda: ns.jobs.history("impact_hourly"))[0].counts == {"no_result": 1}
        clock.advance(days=900)
        assert [card.type for card in eventually(ns.inbox.list)] == ["question"]
        clock.advance(days=100)
        assert eventually(lambda: ns.status().events == 0)
        assert eventually(lambda: sql(db, "SELECT due FROM agendas WHERE workspace = 'default'") == [(None,)] * 2)


@either
def test_a_model_reads_a_backlog_to_its_end_and_then_rests(db, running):
    with Nightschool(db, llm=(model := Scripted(lambda _: time.sleep(0.6) or answer()))) as ns:
        hurry(ns)
        said = [ns.record.message(f"Mein Boot heißt Nummer {n}.", scope=f"user:{n}").text for n in range(4)]
        with running(ns):
            assert eventually(lambda: is_at_rest(db))
    assert model.batches == [[text] for text in said]


@either
def test_a_write_during_a_visit_is_noticed(ns, running):
    ns.jobs.add(Job("last", 3600, lambda work: ns.record.message(BEES)))  # After every learner has had its turn.
    ns.record.message("Hello")
    with running(ns):
        assert texts(eventually(ns.memories.list)) == [BEES]


def test_two_servers_share_tokens_sign_ins_and_the_inbox_and_leave_the_jobs_alone(db):
    command = ("-m", "nightschool", "serve", "--db", db, "--port", 0, "--no-jobs")
    with Nightschool(db) as ns, process(*command) as first, process(*command) as second:
        ports = [re.search(r":(\d+)", server.stdout.readline())[1] for server in (first, second)]
        urls, token = [f"http://127.0.0.1:{port}" for port in ports], ns.tokens.create("owner")
        ns.settings.update(policy="review")
        with client(urls[0], token) as one, client(urls[1], token) as other:
            assert one.post("/api/v1/events", json={"type": "message", "text": BEES}).is_success
            assert one.get(ns.inbox.link(urls[0])).status_code == 303
            other.cookies = one.cookies
            time.sleep(1.5)
            assert (ns.status().unread, sql(db, "SELECT crew FROM agendas")) == (1, [])

            [card] = ns.learn().waiting
            csrf = re.search(r'name="csrf" value="(\w+)"', one.get("/improvements").text)[1]
            assert BEES in other.get("/improvements").text
            assert other.post(f"/api/v1/suggestions/{card.id}/approve", json={}).is_success
            assert BEES in one.post("/api/v1/context", json={"query": "bees"}).json()["text"]

            cookies = dict(one.cookies)
            assert other.post("/sign-out", data={"csrf": csrf}).status_code == 303
            assert dict(one.cookies) == cookies and one.get("/improvements").status_code == 401
            ns.tokens.revoke(token.id)
            assert [server.get("/api/v1/memories").status_code for server in (one, other)] == [401, 401]

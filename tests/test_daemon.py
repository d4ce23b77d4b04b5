"""The daemon, and several schedulers on one database."""

import logging
import signal
import subprocess
import sys
import threading
import time

import pytest
from conftest import texts
from test_jobs import eventually
from typer.testing import CliRunner

from nightschool import DaemonConfig, InvalidInput, Learner, Nightschool, NotFound
from nightschool.cli.app import app
from nightschool.jobs.job import Job

QUICK = {"cycle": 0.05}


def run(ns, cycles=3, **intervals):
    lines = []
    ns.daemon(DaemonConfig(max_cycles=cycles, intervals=QUICK | intervals), sink=lines.append)
    return lines


def test_the_default_intervals(ns):
    wanted = {"cycle": 30, "consolidation": 60, "persist": 60, "reflection": 180}
    wanted |= {"equivalence": 300, "rules": 600, "gaps": 900, "schema": 1800}
    assert wanted.items() <= {job.name: job.interval for job in ns.jobs.list()}.items()


def test_it_learns_and_infers_and_says_only_counts(ns):
    ns.record.message("I keep bees.")
    ns.graph.add([("robin", "is-a", "bird"), ("bird", "is-a", "animal")])
    lines = []

    def sink(line):
        lines.append(line)
        if line.startswith("[daemon:retention]"):
            threading.Thread(target=ns.stop).start()

    ns.daemon(sink=sink)
    assert texts(ns.memories.list()) == ["I keep bees."]
    assert any(line.startswith("[daemon:rules] 1 new triples from ") for line in lines)
    assert "[daemon:consolidation] WM pressure low (0/100), skipped" in lines
    assert lines[-1].startswith("[daemon:persist]")
    assert not any(word in " ".join(lines) for word in ("bees", "robin", "[daemon:cycle]"))


def test_it_stops_at_the_cycle_limit_and_resumes_unless_fresh(db):
    with Nightschool(db) as ns:
        ns.remember("I keep bees.")
        ns.goals.add("Who owns billing?")
        assert sum(line.startswith("[daemon:cycle]") for line in run(ns, 2)) == 2
    with Nightschool(db) as ns:
        run(ns, 1)
        assert (ns.goals.cycles(), len(ns.goals.list(status="active"))) == (3, 1)
        ns.daemon(DaemonConfig(max_cycles=1, fresh=True, intervals=QUICK), sink=len)
        assert (ns.goals.cycles(), ns.goals.list(status="active")) == (0, [])
        assert "I keep bees." in texts(ns.memories.list())


def test_a_failing_job_is_a_warning_and_the_rest_go_on(ns, caplog):
    ran = threading.Semaphore(0)
    ns.jobs.add(Job("broken", 0.01, lambda work: {}["a private word"]))
    ns.jobs.add(Job("sound", 0.01, lambda work: ran.release()))
    lines = []
    daemon = threading.Thread(target=ns.daemon, kwargs={"sink": lines.append})
    daemon.start()
    assert all(ran.acquire(timeout=60) for _ in range(3))
    ns.stop()
    daemon.join()
    assert lines.count("[daemon:broken] failed: KeyError") >= 3
    assert {record.levelno for record in caplog.records if "broken" in record.message} == {logging.WARNING}
    assert "private" not in caplog.text


def test_processes_that_share_a_database_take_turns_at_a_job(db):
    runs = []

    def count(work):
        runs.append(work)
        time.sleep(0.2)

    with Nightschool(db) as one, Nightschool(db) as other:
        other.jobs.add(Job("another", 3600, runs.append))
        one.remember("I keep bees.")
        for ns in (one, other):
            ns.jobs.add(Job("count", 3600, count))
            ns.start()
        assert eventually(lambda: one.jobs.history("count") and other.jobs.history("another"))
    assert len(runs) == 2


def test_a_learner_of_one_process_reads_what_another_process_visited_first(db):
    read = []
    with Nightschool(db) as server, Nightschool(db) as app:
        server.start().record.message("I keep bees.")
        assert eventually(server.memories.list)
        app.start()
        app.jobs.add(Learner("reader", ("threads",), lambda events, known: read.extend(texts(events)) or []))
        assert eventually(lambda: read) == ["I keep bees."]


def test_a_restart_does_not_run_a_job_again_before_its_time(db):
    hourly, runs = [], []
    for number in (1, 2):
        with Nightschool(db) as ns:
            ns.jobs.add(Job("hourly", 3600, hourly.append))
            ns.jobs.add(Job("last", 0.01, runs.append, on_change=True))
            ns.start().record.message(f"Hello {number}")
            assert eventually(lambda: runs)
        runs.clear()
    assert len(hourly) == 1


def test_a_workspace_where_nothing_changes_rests(ns):
    rested, watched = [], []
    ns.jobs.add(Job("resting", 0.01, lambda work: rested.append(1), rests=True))
    ns.jobs.add(Job("ticking", 0.01, lambda work: watched.append(1)))
    ns.record.message("Hello")
    ns.learn()
    ns.start()
    assert eventually(lambda: len(watched) > 10)
    before, ticks = len(rested), len(watched)
    assert eventually(lambda: len(watched) > ticks + 10)
    assert len(rested) == before
    ns.record.message("Hello again")
    assert eventually(lambda: len(rested) > before)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_and_exits(db, stop):
    command = [sys.executable, "-m", "nightschool", "daemon", "--db", str(db), "--rules-interval", "0.1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as daemon:
        for _ in range(3):
            next(line for line in daemon.stdout if line.startswith("[daemon:rules]"))
        daemon.send_signal(stop)
        assert daemon.stdout.readlines()[-1].startswith("[daemon:persist]")
    assert daemon.returncode == 0


def test_a_bad_interval_is_refused(ns):
    with pytest.raises(NotFound, match="no job 'rule'"):
        run(ns, rule=1)
    with pytest.raises(InvalidInput, match="intervals"):
        DaemonConfig.of(intervals={"rules": 0})
    assert "greater than 0" in CliRunner().invoke(app, ["daemon", "--equiv-interval", "-1"]).output

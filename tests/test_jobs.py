"""Learning runs: watermarks, failures, several workers, and the background thread."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import texts

from nightschool import InvalidInput, Learner, Nightschool, NotFound
from nightschool.model.errors import StorageError
from nightschool.store import progress


def eventually(check):
    deadline = time.monotonic() + 60
    while not (found := check()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return found


def test_eight_threads_record_and_learn_one_memory_pitfall_24(ns):
    def work(_):
        ns.record.message("I cycle to work")
        return ns.learn().errors

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(8))) == [[]] * 8
    assert [(memory.reinforced, len(memory.evidence)) for memory in ns.memories.list(status=None)] == [(7, 8)]


def test_a_backlog_and_what_arrives_meanwhile_are_each_read_once_pitfall_26(ns):
    batches = []

    def read(events, known):
        batches.append(texts(events))
        if len(batches) <= 2:
            ns.record.message(f"late {len(batches)}")  # The clock stands still, so all have one timestamp.
        return []

    ns.jobs.add(Learner("reader", ("threads",), read, batch=3))
    early = [ns.record.message(f"early {number}", session=str(number)).text for number in range(10)]
    assert [ns.learn().errors for _ in range(3)] == [[]] * 3
    assert [text for batch in batches for text in batch] == [*early, "late 1", "late 2"]
    assert (max(map(len, batches)), ns.status().unread) == (3, 0)


def test_a_failed_save_shows_and_the_next_run_stores_it_once_pitfall_29(ns, monkeypatch):
    def full_disk(*_):
        raise StorageError("the disk is full")

    ns.record.message("I keep bees.")
    with monkeypatch.context() as patch:
        patch.setattr(progress, "set_watermark", full_disk)
        assert ns.learn().errors == ["the disk is full"]
    assert "statements failed: the disk is full" in ns.status().problems
    assert (ns.status().unread, ns.search("bees", within="memories")) == (1, [])
    assert [(memory.text, memory.reinforced) for memory in ns.learn().learned] == [("I keep bees.", 0)]
    assert [run.error for run in ns.jobs.history("statements")] == [None, "the disk is full"]
    assert (ns.status().problems, ns.learn().read) == ([], 0)


def test_a_failing_learner_does_not_hold_up_the_others(ns):
    ns.jobs.add(Learner("broken", ("threads",), lambda events, known: 1 / 0))
    ns.record.message("I keep bees.")
    report = ns.learn()
    assert (report.errors, texts(report.learned), ns.status().unread) == (["ZeroDivisionError"], ["I keep bees."], 1)


def test_a_job_has_one_name(ns):
    with pytest.raises(InvalidInput):
        ns.jobs.add(Learner("statements", ("threads",), lambda events, known: []))
    with pytest.raises(NotFound, match="retention"):
        ns.jobs.run("tidy")


def test_started_jobs_learn_in_every_workspace_and_stop_cleanly(db):
    before = set(threading.enumerate())
    with Nightschool(db) as ns:
        for space in (ns.start().start(), ns.workspace("other")):
            space.record.message("I keep bees.")
            assert texts(eventually(space.memories.list)) == ["I keep bees."]
        ns.stop()
        assert set(threading.enumerate()) <= before
        ns.record.message("I live in Leeds.")
        ns.start()
        assert eventually(lambda: len(ns.memories.list()) == 2)
    assert set(threading.enumerate()) <= before


def test_started_jobs_notice_a_changed_setting(db):
    with Nightschool(db) as ns:
        ns.record.message("Hello", at="2020-01-01T00:00Z")
        ns.learn()
        ns.start()
        assert eventually(lambda: ns.jobs.history("persist"))
        ns.settings.update(retention_days=1, intervals={"retention": 0.1})
        assert eventually(lambda: ns.status().events == 0)

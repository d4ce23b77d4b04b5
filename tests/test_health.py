"""Backups can be restored, and the doctor names what is wrong."""

import json
import os
import re
import stat
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest
from conftest import sql, texts
from test_erasing import fill_every_table, rows
from typer.testing import CliRunner

from nightschool import InvalidInput, Nightschool
from nightschool.cli.app import app
from nightschool.jobs.job import Job
from nightschool.model.errors import StorageError

GUIDE = (Path(__file__).parents[1] / "docs" / "production.md").read_text()


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


class Broken:
    id = name = "broken"

    def embed(self, _=None):
        raise ConnectionError

    check = complete = embed


@pytest.fixture
def restored(db, new_db, tmp_path):
    """Runs the guide's own commands on the backup that it names, and returns the database."""
    on_sqlite = isinstance(db, Path)

    def restored(backup):
        target = tmp_path / "agent.db" if on_sqlite else new_db()
        backup.rename(tmp_path / ("monday.db" if on_sqlite else "monday.dump"))
        commands = re.search(rf"```sh\n({'rm -f' if on_sqlite else 'pg_restore'}.*?)```", GUIDE, re.DOTALL)[1]
        subprocess.run(["sh", "-ec", commands], cwd=tmp_path, env=os.environ | {"NIGHTSCHOOL_DB": target}, check=True)
        return target

    return restored


def test_a_backup_restores_every_row_of_every_workspace(ns, db, restored, tmp_path):
    for space in (ns, ns.workspace("other")):
        fill_every_table(space)
    (folder := tmp_path / "backups").mkdir()
    (path := folder / "all").write_text("An earlier backup.")
    assert run("backup", path).exit_code == 0
    assert (list(folder.iterdir()), stat.S_IMODE(path.stat().st_mode)) == ([path], 0o600)
    copy = restored(path)
    assert [rows(copy, name) for name in ("default", "other")] == [rows(db, name) for name in ("default", "other")]


def test_a_backup_during_writes_is_one_snapshot_with_all_that_was_acknowledged(ns, restored, tmp_path):
    done = threading.Event()

    def write():
        for number in count():
            if done.wait(0.001):
                return
            ns.record.message(f"Note {number}")

    with ThreadPoolExecutor() as pool:
        writer = pool.submit(write)
        try:
            acknowledged = ns.record.message("I keep bees.").seq
            ns.backup(path := tmp_path / "backup")
        finally:
            done.set()
    writer.result()
    with Nightschool(restored(path)) as copy:
        assert copy.status().events + 1 == copy.record.message("Next").seq > acknowledged
        assert "I keep bees." in texts(copy.search("bees"))


def test_a_backup_needs_a_place_that_can_be_written(ns, tmp_path):
    for path in (tmp_path, tmp_path / "missing" / "backup"):
        with pytest.raises(InvalidInput, match="cannot write"):
            ns.backup(path)


@pytest.mark.sqlite
def test_a_backup_never_replaces_a_database_in_use(ns, db, tmp_path):
    (link := tmp_path / "link").symlink_to(db)
    with Nightschool(other := tmp_path / "other.db"):
        for path in (db, f"{db}-wal", f"{db}-shm", link, other):
            with pytest.raises(InvalidInput, match="in use"):
                ns.backup(path)


@pytest.mark.postgres
def test_a_backup_that_fails_says_why_and_leaves_the_earlier_one(ns, db, tmp_path, monkeypatch, postgres_server):
    (path := tmp_path / "backup").write_text("An earlier backup.")
    postgres_server.administer(f"ALTER DATABASE {db.rpartition('/')[2]} ALLOW_CONNECTIONS false")
    with pytest.raises(StorageError, match="not currently accepting connections") as refused:
        ns.backup(path)
    assert postgres_server.password not in str(refused.value)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(StorageError, match="needs pg_dump"):
        ns.backup(path)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "An earlier backup.")]


def test_the_doctor_passes_a_new_database_and_one_in_use(say):
    assert run("doctor").exit_code == 0
    say("I keep bees.")
    result = run("doctor", "--json")
    checks = {check["name"]: check["problems"] for check in json.loads(result.stdout)["checks"]}
    assert (result.exit_code, checks) == (0, {"database": [], "search index": [], "embedding model": [], "jobs": []})


def test_lost_indexes_are_named_and_rebuilt(ns, db, say):
    say("I keep bees.", "The train was late.")
    ns.workspace("other").remember("I own a kayak.")
    before, other = ns.search("apiary"), rows(db, "other")
    sql(db, "DROP INDEX events_by_scope")
    sql(db, "DELETE FROM event_index WHERE seq = 1")
    result = run("doctor")
    assert result.exit_code == 1
    assert "events_by_scope is missing" in result.stderr and "until it is rebuilt: 1" in result.stderr
    assert run("doctor", "--rebuild").exit_code == 0
    assert (ns.search("apiary"), rows(db, "other")) == (before, other)


def test_a_missing_table_is_named(ns, db):
    sql(db, "DROP TABLE settings")
    assert "database: the table settings is missing" in ns.doctor().problems


@pytest.mark.sqlite
def test_an_index_that_disagrees_with_its_table_is_named_and_rebuilt(db):
    with Nightschool(db) as ns:
        ns.record.message("Hello", scope="user:ana")
    whole = db.read_bytes()
    at = whole.rindex(b"defaultuser:ana")
    db.write_bytes(whole[:at] + whole[at:].replace(b"user:ana", b"user:eve", 1))
    with Nightschool(db) as ns:
        assert "damaged" in ns.doctor().problems[0]
        assert ns.doctor(rebuild=True).problems == []


@pytest.mark.postgres
def test_an_invalid_index_is_named_and_rebuilt(ns, db):
    sql(db, "UPDATE pg_index SET indisvalid = false WHERE indexrelid = 'events_by_scope'::regclass")
    assert ns.doctor().problems == ["database: the index events_by_scope is invalid"]
    assert ns.doctor(rebuild=True).problems == []


def test_models_that_do_not_work_are_named_and_a_rebuild_keeps_the_vectors(db, say, clock):
    say("I keep bees.")
    before = rows(db)
    with Nightschool(db, embedder=Broken(), llm=Broken(), clock=clock) as ns:
        failed = [check.name for check in ns.doctor(rebuild=True).checks if check.problems]
    assert (failed, rows(db)) == (["rebuild", "embedding model", "language model"], before)


def test_a_failed_job_is_named(ns):
    ns.jobs.add(Job("dividing", 1, lambda work: 1 / 0))
    ns.jobs.run("dividing")
    assert ns.doctor().problems == ["jobs: dividing failed: ZeroDivisionError"]


def test_events_that_nothing_reads_are_a_problem_after_an_hour(ns, clock):
    ns.record.message("I keep bees.")
    assert ns.doctor().problems == []
    clock.advance(hours=2)
    assert "unread since 2026-06-10 12:00 UTC" in ns.doctor().problems[0]
    ns.learn()
    assert ns.doctor().problems == []

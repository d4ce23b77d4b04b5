"""The database file: who can read it, what it refuses to open, and many users at once."""

import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from conftest import texts
from sqlalchemy import create_engine

from nightschool import InvalidInput, Nightschool, NotFound
from nightschool.model.errors import StorageError
from nightschool.store.files import write_atomically
from nightschool.store.tables import REVISION, schema

WRITER = """
import sys
from nightschool import Nightschool
print("ready", flush=True)
sys.stdin.read()
with Nightschool(sys.argv[1]) as ns:
    for number in range(100):
        print(ns.record.message(f"Note {number}", session=sys.argv[2]).seq)
"""


def sql(db, statement):
    with closing(sqlite3.connect(db, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def test_only_the_owner_can_read_the_database_its_wal_and_its_folder(ns, db):
    ns.record.message("Hello")
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (db.parent, *db.parent.iterdir())}
    assert modes == {"store": 0o700, "agent.db": 0o600, "agent.db-wal": 0o600, "agent.db-shm": 0o600}


def test_the_migrations_give_the_declared_schema(ns, db):
    engine = create_engine(f"sqlite:///{db}")
    with engine.connect() as connection:
        context = MigrationContext.configure(connection)
        assert (compare_metadata(context, schema), context.get_current_revision()) == ([], REVISION)
    engine.dispose()


def test_a_database_from_a_newer_version_is_refused_and_left_alone(db):
    Nightschool(db).close()
    sql(db, "UPDATE alembic_version SET version_num = '9999'")
    before = db.read_bytes()
    with pytest.raises(StorageError, match=r"newer version.*Upgrade"):
        Nightschool(db)
    assert db.read_bytes() == before


def test_a_file_that_is_no_database_is_named_and_left_alone(tmp_path):
    (notes := tmp_path / "notes.txt").write_text("Buy flour.\n" * 100)
    for path in (notes, notes / "agent.db", tmp_path):
        with pytest.raises(StorageError, match=path.name):
            Nightschool(path)
    assert notes.read_text() == "Buy flour.\n" * 100


def test_the_database_of_another_program_is_refused_and_gains_no_table(tmp_path):
    sql(other := tmp_path / "shop.db", "CREATE TABLE orders (id)")
    with pytest.raises(StorageError, match="not a Nightschool database"):
        Nightschool(other)
    assert sql(other, "SELECT name FROM sqlite_master") == [("orders",)]


@pytest.mark.parametrize("location", ["", ":memory:"])
def test_a_database_that_would_not_last_is_refused(location):
    with pytest.raises(InvalidInput):
        Nightschool(location)


def test_four_processes_create_one_database_and_write_to_it_at_once(db):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, db, name], **pipes) for name in "abcd"]
    assert [writer.stdout.readline() for writer in writers] == [b"ready\n"] * 4
    for writer in writers:
        writer.stdin.close()
    places = []
    for writer in writers:
        with writer:
            places += map(int, writer.stdout)
        assert writer.returncode == 0
    assert sorted(places) == list(range(1, 401))


def test_the_order_of_recording_is_per_workspace_and_never_reused(ns):
    assert [ns.record.message(text, session="s").seq for text in "ab"] == [1, 2]
    assert ns.workspace("other").record.message("a").seq == 1
    ns.erase(workspace=True)
    assert ns.record.message("c").seq == 3


def test_a_second_client_sees_each_change_at_its_next_read(ns, db, clock):
    with Nightschool(db, clock=clock) as other:
        assert other.search("bees") == []
        memory = ns.remember("I keep bees.")
        assert texts(other.search("bees")) == ["I keep bees."]
        ns.memories.erase(memory.id)
        assert other.search("bees") == []


def test_a_handle_leaves_closing_to_its_origin(ns):
    ns.workspace("other").close()
    assert ns.status().events == 0
    ns.close()
    with pytest.raises(StorageError, match="closed"):
        ns.record.message("Too late")


def test_a_scope_inherits_privacy_and_time_zone_until_it_sets_its_own(ns):
    ns.settings.update(timezone="Asia/Tokyo", privacy="strict", name="Gym")
    ana = ns.settings.update(scope="user:ana", privacy="normal")
    assert (ana.timezone, ana.privacy, ana.name) == ("Asia/Tokyo", "normal", None)
    assert ns.settings.update(scope="user:ana", privacy=None).privacy == "strict"
    assert ns.workspace("other").settings.get().timezone == "UTC"


@pytest.mark.parametrize(
    "values",
    [
        {"policy": "lenient"},
        {"colour": "red"},
        {"timezone": "Mars/Olympus"},
        {"retention_days": 0},
        {"storage_cap_mb": float("nan")},
        {"intervals": {"no-such-job": 5}},
        {"policy": "auto", "scope": "user:ana"},
        {"llm_url": "https://me:" + "fake-otter-4471@llm.example/v1"},
    ],
)
def test_a_bad_setting_is_refused_and_changes_nothing(ns, values):
    before = ns.settings.get()
    with pytest.raises((InvalidInput, NotFound)):
        ns.settings.update(privacy="strict", **values)
    assert ns.settings.get() == before


def test_a_file_that_fails_half_way_leaves_the_old_one(tmp_path):
    (path := tmp_path / "out.txt").write_text("old")
    with pytest.raises(ZeroDivisionError):
        write_atomically(path, (str(1 / number) for number in (1, 0)))
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]

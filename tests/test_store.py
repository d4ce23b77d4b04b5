"""The database: who can read it, what it refuses to open, and many users at once."""

import random
import stat
import subprocess
import sys

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from conftest import sql, texts

from nightschool import InvalidInput, Nightschool, NotFound
from nightschool.model.errors import StorageError
from nightschool.store import memories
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


@pytest.mark.sqlite
def test_only_the_owner_can_read_the_database_its_wal_and_its_folder(ns, db):
    ns.record.message("Hello")
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (db.parent, *db.parent.iterdir())}
    assert modes == {"store": 0o700, "agent.db": 0o600, "agent.db-wal": 0o600, "agent.db-shm": 0o600}


@pytest.mark.filterwarnings("ignore:Did not recognize type 'public.halfvec'", "ignore:Couldn't determine database type")
def test_the_migrations_give_the_declared_schema(ns):
    with ns._space.database.transaction(write=False) as connection:
        context = MigrationContext.configure(connection)
        assert (compare_metadata(context, schema), context.get_current_revision()) == ([], REVISION)


def test_a_database_from_a_newer_version_is_refused_and_left_alone(db, on_disk):
    Nightschool(db).close()
    sql(db, "UPDATE alembic_version SET version_num = '9999'")
    before = on_disk()
    with pytest.raises(StorageError, match=r"newer version.*Upgrade"):
        Nightschool(db)
    assert (on_disk(), sql(db, "SELECT * FROM alembic_version")) == (before, [("9999",)])


@pytest.mark.sqlite
def test_a_file_that_is_no_database_is_named_and_left_alone(tmp_path):
    (notes := tmp_path / "notes.txt").write_text("Buy flour.\n" * 100)
    for path in (notes, notes / "agent.db", tmp_path):
        with pytest.raises(StorageError, match=path.name):
            Nightschool(path)
    assert notes.read_text() == "Buy flour.\n" * 100


@pytest.mark.sqlite
def test_the_database_of_another_program_is_refused_and_gains_no_table(tmp_path):
    sql(other := tmp_path / "shop.db", "CREATE TABLE orders (id)")
    with pytest.raises(StorageError, match="not a Nightschool database"):
        Nightschool(other)
    assert sql(other, "SELECT name FROM sqlite_master") == [("orders",)]


@pytest.mark.parametrize("location", ["", ":memory:"])
def test_a_database_that_would_not_last_is_refused(location):
    with pytest.raises(InvalidInput):
        Nightschool(location)


def test_four_processes_create_one_database_and_write_to_it_at_once(new_db):
    db = new_db()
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


def test_the_longest_names_fit_every_index_and_longer_ones_are_refused(ns):
    def name(size):  # Random, so that it does not compress.
        return "".join(map(chr, random.Random(size).sample(range(0x20000, 0x2A000), size // 4)))

    space, place = ns.workspace(name(512)), {"scope": f"org:{name(1020)}", "session": name(1024)}
    space.record.message("I keep bees.", id=name(1024), **place)
    space.record.document("Hives need shade.", title="Hives", key=name(1024), **place)
    assert "I keep bees." in texts(space.learn().learned)
    for too_long in ({"session": name(1028)}, {"scope": f"org:{name(1024)}"}):
        with pytest.raises(InvalidInput, match="1,024 bytes"):
            space.record.message("Hello", **too_long)


def test_names_sort_by_their_bytes(ns):
    scopes = ["user:Bo", "user:_x", "user:ana", "user:é"]
    for scope in reversed(scopes):
        ns.remember("I keep bees.", scope=scope)
    with ns._space.transaction() as tx:
        assert memories.scopes(tx) == scopes


def test_where_compares_as_python_does_whatever_types_the_key_holds(ns):
    wanted = ["3", 3, 3.0, -2.5, 0.1 + 0.2, 1e-7, 0, 1, True, False, "true", "", 'é"\\%', 2**60, 2**60 + 1, "[3]"]
    stored = {ns.record.message("kayak", metadata={"n": value}).id: value for value in [*wanted, None, [3], {"n": 3}]}
    ns.record.message("kayak", metadata={"other": b"\0"})
    for value in [*wanted, "\0"]:
        found = {hit.id for hit in ns.search("kayak", where={"n": value}, limit=50)}
        assert found == {id for id, held in stored.items() if held == value}, value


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

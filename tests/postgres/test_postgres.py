"""What is particular to PostgreSQL: its URL, its locks, its restarts, and sharing it with others."""

import logging
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest
from conftest import connect, sql, texts
from serving import client, served
from test_erasing import fill_every_table
from typer.testing import CliRunner

from nightschool import InvalidInput, Nightschool, NightschoolError
from nightschool.cli.app import app
from nightschool.model.errors import StorageError
from nightschool.store import events, index, progress
from nightschool.store.engine import CONNECTIONS

pytestmark = pytest.mark.postgres

PATIENCE = 60  # Seconds after which a wait counts as a deadlock.
WAITING = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"


@pytest.fixture
def pool():
    with ThreadPoolExecutor(4 * CONNECTIONS) as pool:
        yield pool


@pytest.fixture
def ordinary(postgres_server):
    """Gives a URL as a role with no rights but to log in."""
    postgres_server.administer(f"DROP ROLE IF EXISTS app; CREATE ROLE app LOGIN PASSWORD '{postgres_server.password}'")
    return lambda url: url.replace("tester:", "app:")


@pytest.mark.parametrize("scheme", ["postgres", "postgresql+psycopg", "postgresql+asyncpg"])
def test_the_usual_spellings_of_the_url_work(db, scheme):
    result = CliRunner().invoke(app, ["remember", "I keep bees.", "--db", db.replace("postgresql", scheme)])
    assert (result.exit_code, sql(db, "SELECT text FROM memories")) == (0, [("I keep bees.",)])


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://tester:otter-heron@{server}/postgres",
        "postgresql://tester@{server}/postgres?password=otter-heron",
        "postgresql://tester:otter%heron@{server}/postgres",
        "postgresql://tester:otter@heron@{server}/postgres",
        "postgresql://tester:otter/heron@{server}/postgres",
        "postgresql://tester:otter-heron@{server}/postgres?colour=red",
        "postgresql:/tester:otter-heron@{server}/postgres",
        "mysql://tester:otter-heron@{server}/postgres",
        "user=tester password=otter-heron",
    ],
)
def test_a_url_that_fails_shows_no_part_of_its_password(postgres_server, url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(NightschoolError) as failure:
        Nightschool(url.format(server=f"127.0.0.1:{postgres_server.port}"))
    shown = "".join(traceback.format_exception(failure.value))
    assert ("otter" in shown, "heron" in shown, list(tmp_path.iterdir())) == (False, False, [])


def test_the_password_is_in_no_status_page_or_log(ns, postgres_server, caplog):
    caplog.set_level(logging.DEBUG)
    shown = [repr(ns.status()), repr(ns.doctor()), CliRunner().invoke(app, ["status"]).output]
    with served(ns, jobs=False) as url, client(url, ns.tokens.create("owner")) as http:
        shown.append(http.get("/api/v1/status").text)
        postgres_server.stop()
        shown += [http.get("/api/v1/status").text, repr(ns.doctor()), repr(ns.jobs.run("index"))]
        shown.append(CliRunner().invoke(app, ["doctor"]).output)
    assert f"tester@127.0.0.1:{postgres_server.port}/test_" in shown[0] and "Connection refused" in shown[-1]
    assert postgres_server.password not in "".join([*shown, caplog.text])


def test_an_error_quotes_no_row(ns, db):
    sql(db, "ALTER TABLE events ADD CONSTRAINT no_bees CHECK (text NOT LIKE '%keep%')")
    with pytest.raises(StorageError, match="no_bees") as failure:
        ns.record.message("I keep bees.")
    assert "keep" not in str(failure.value)


def test_a_missing_extra_names_itself(db, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(StorageError, match=r"pip install .*\[postgres\]"):
        Nightschool(db)


def test_an_ordinary_role_is_told_of_the_extension_and_needs_only_what_the_guide_says(ordinary, new_db, tmp_path):
    db = new_db()
    with pytest.raises(StorageError, match="superuser run CREATE EXTENSION vector"):
        Nightschool(ordinary(db))
    sql(db, "CREATE SCHEMA tools; CREATE EXTENSION vector SCHEMA tools; GRANT USAGE ON SCHEMA tools TO app")
    sql(db, "CREATE SCHEMA nightschool AUTHORIZATION app")
    with Nightschool(ordinary(db)) as ns:
        assert not ns.memories.erase(ns.remember("I keep bees.").id).again
        assert ns.doctor(rebuild=True).problems == []
        ns.backup(tmp_path / "backup")


def test_a_role_that_cannot_vacuum_does_not_claim_to_have(ordinary, db):
    sql(db, "GRANT USAGE ON SCHEMA nightschool TO app; GRANT ALL ON ALL TABLES IN SCHEMA nightschool TO app")
    with Nightschool(ordinary(db)) as ns:
        assert ns.memories.erase(ns.remember("I keep bees.").id).again


def test_a_database_that_cannot_hold_all_text_is_refused(postgres_server):
    latin = postgres_server.database("TEMPLATE template0 ENCODING LATIN1")
    with latin as url, pytest.raises(StorageError, match="UTF8"):
        Nightschool(url)


def test_other_applications_tables_are_left_alone_whatever_their_names(new_db):
    from procrastinate.schema import SchemaManager

    db = new_db()
    sql(db, SchemaManager.get_schema())
    for name in ("events", "alembic_version"):
        sql(db, f"CREATE TABLE {name} AS SELECT 'theirs' AS version_num")
    with Nightschool(db) as ns:
        ns.remember("I keep bees.")
        ns.erase(workspace=True)
        assert ns.doctor(rebuild=True).problems == []
    assert sql(db, "TABLE public.events UNION ALL TABLE public.alembic_version") == [("theirs",)] * 2


def test_writers_take_turns_from_the_first_write_and_hold_up_no_other_workspace(ns, db, pool):
    with Nightschool(db) as other:
        with ns._space.transaction(write=True) as tx:
            tx.advance("seq")
            waiting = [pool.submit(other.record.message, "Mine") for _ in range(2 * CONNECTIONS)]
            while sql(db, WAITING) != [(1,)]:
                assert not any(writer.done() for writer in waiting)
            assert pool.submit(other.workspace("calm").record.message, "Hello").result(PATIENCE).seq == 1
            assert pool.submit(other.status).result(PATIENCE).events == 0
        assert sorted(writer.result(PATIENCE).seq for writer in waiting) == list(range(2, 2 * CONNECTIONS + 2))


def test_a_reader_sees_one_snapshot(ns):
    with ns._space.transaction() as tx:
        ns.record.message("Hello")
        assert (events.count(tx), ns.status().events) == (0, 1)


def test_connections_are_bounded_and_nested_transactions_do_not_deadlock(ns, db, pool):
    all_inside = threading.Barrier(CONNECTIONS, timeout=PATIENCE)

    def nest(_):
        with ns._space.transaction():
            all_inside.wait()
            ns.record.message("Hello")
            return ns._space.database.backend.engine.pool.checkedout()

    assert max(pool.map(nest, range(4 * CONNECTIONS), timeout=PATIENCE)) <= 2 * CONNECTIONS
    assert ns.status().events == 4 * CONNECTIONS


@pytest.mark.parametrize("mode", ["fast", "immediate"])
def test_a_restarted_server_is_used_again_with_no_error(ns, postgres_server, mode):
    ns.remember("I keep bees.")
    postgres_server.restart(mode)
    assert ns.record.message("Hello").seq == 2
    postgres_server.stop(mode)
    with pytest.raises(StorageError, match="Connection refused"):
        ns.search("bees")
    postgres_server.start()
    assert texts(ns.search("bees", within="memories")) == ["I keep bees."]


def test_erasing_takes_the_rows_out_of_pages_and_statistics_and_claims_no_more(ns, db):
    sql(db, "CREATE EXTENSION pageinspect")
    for scope in ("user:ana", "user:ana", "user:bo"):
        ns.record.message("Hello", scope=scope)
    sql(db, "ANALYZE")
    with connect(db) as reader:  # VACUUM FULL would wait for this lock.
        reader.execute("BEGIN; LOCK events IN ROW EXCLUSIVE MODE")
        erased = ns.erase(scope="user:ana")
    assert (erased.events, erased.clean, erased.again) == (2, False, False)
    assert sql(db, "SELECT count(t_data) FROM heap_page_items(get_raw_page('events', 0))") == [(1,)]
    assert sql(db, "SELECT count(*) FROM bt_page_items('events_by_scope', 1)") == [(1,)]
    assert "user:ana" not in str(sql(db, "SELECT most_common_vals::text FROM pg_stats WHERE tablename = 'events'"))
    result = CliRunner().invoke(app, ["erase", "--scope", "user:bo", "--yes"])
    assert (result.exit_code, "Old bytes stay" in result.stderr) == (0, True)


def test_the_vectors_of_memories_can_be_queried_with_pgvector(ns, db):
    for text in ("I keep bees.", "I sell honey from my hives.", "My train leaves at noon."):
        ns.remember(text)
    both = "memories JOIN memory_vectors USING (workspace, id)"
    nearest = f"SELECT text FROM {both} ORDER BY vector <=> (SELECT vector FROM {both} WHERE text = 'I keep bees.')"
    assert sql(db, nearest)[1] == ("I sell honey from my hives.",)


def test_a_workspace_moves_from_sqlite_and_back_whole(ns, clock, tmp_path):
    with Nightschool(tmp_path / "a.db", clock=clock) as first, Nightschool(tmp_path / "b.db", clock=clock) as last:
        fill_every_table(first)
        first.record.message("Zoë\0 🐝", metadata={"z": 1e-7, "a": 2**70, "é": [1.0, None]}, scope="user:Zoë")
        first.learn()
        first.export(path := tmp_path / "moving.jsonl")
        original = path.read_text()
        for space in (ns, last):
            assert (space.import_(path).problems, space.learn().errors) == ([], [])
            space.export(path)
            assert path.read_text() == original
            assert space.context("My boat?", scope="user:ana") == first.context("My boat?", scope="user:ana")


def test_search_gives_what_sqlite_gives_also_for_a_small_scope_in_a_large_table(ns, clock, tmp_path, monkeypatch):
    monkeypatch.setattr(index, "_CHUNK", 50)  # So that loading streams.
    with Nightschool(tmp_path / "same.db", clock=clock) as same:
        for space in (ns, same):
            space.import_(Path(__file__).parents[2] / "examples" / "week.jsonl", scope="user:ana")
            crowd = [{"role": "user", "content": f"Is intro class {number} full?"} for number in range(300)]
            space.record.messages(crowd, scope="user:crowd")
            space.learn()
        for query in ("When is the intro class?", "pricing", "how should I write to leads"):
            ours, theirs = (
                {(hit.text, round(hit.score, 4)) for hit in space.search(query, scope="user:ana")}
                for space in (ns, same)
            )
            assert ours == theirs != set()


def test_a_name_too_long_for_an_index_is_refused_as_input(ns):
    name = "".join(map(chr, range(0x4E00, 0x5A00)))
    with pytest.raises(InvalidInput, match="index row"), ns._space.transaction(write=True) as tx:
        progress.set_watermark(tx, name, "threads", 0)


@pytest.mark.parametrize("analysed", [False, True])
def test_a_workspace_that_the_statistics_do_not_know_is_not_scanned_for_each_row(ns, db, analysed):
    def fill(space, size):
        space.record.messages([{"role": "assistant", "content": f"Note {number}"} for number in range(size)])
        space.jobs.run("index")

    if analysed:
        fill(ns.workspace("older"), 200)
        sql(db, "ANALYZE")
    with Nightschool(
        db, embedder=SimpleNamespace(id="new", embed=lambda texts: [[1, len(one)] for one in texts])
    ) as new:
        fill(new, 3000)
        assert new.search("note")
    ns.close()
    while sql(db, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()") != [(1,)]:
        pass  # A connection reports its counts as it ends.
    [(read,)] = sql(db, "SELECT sum(idx_tup_read) FROM pg_stat_user_indexes")
    assert 3000 < read < 3000 * 100

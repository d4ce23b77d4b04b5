"""What all tests share. They run on SQLite, or with `--postgres` on a PostgreSQL server that they start."""

import inspect
import logging
import os
import re
import sqlite3
import subprocess
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import count
from pathlib import Path

import pytest
from hypothesis import settings

from nightschool import Nightschool
from nightschool.store.tables import schema

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="run the tests that use a database on PostgreSQL")


def pytest_configure(config):
    config.addinivalue_line("markers", "sqlite: runs only on SQLite, since it is about the file")
    config.addinivalue_line("markers", "postgres: runs only with --postgres")


def pytest_collection_modifyitems(config, items):
    def runs(item):
        if config.getoption("postgres"):
            return item.get_closest_marker("postgres") or (uses_db(item) and not item.get_closest_marker("sqlite"))
        return not item.get_closest_marker("postgres")

    config.hook.pytest_deselected(items=[item for item in items if not runs(item)])
    items[:] = filter(runs, items)


def uses_db(item):
    return bool({"db", "new_db"} & set(item.fixturenames)) or may_open_the_default(item.module)


@cache
def may_open_the_default(module):
    """Commands and other processes find their database in NIGHTSCHOOL_DB, with no fixture."""
    return bool(re.search(r"Nightschool\(\)|[._]cli\b|subprocess", inspect.getsource(module)))


class Clock:
    """Stands still at noon on a Wednesday until a test moves it."""

    def __init__(self):
        self.now = datetime(2026, 6, 10, 12, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


@pytest.fixture(scope="session", autouse=True)
def downloaded_model(tmp_path_factory):
    """The real embedding model, fetched once, so that no test depends on being the first."""
    with Nightschool(tmp_path_factory.mktemp("model") / "warm.db") as ns:
        ns.record.message("I keep bees.")
        assert ns.learn().errors == []


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, request, tmp_path):
    """No test can reach the developer's database or a real provider."""
    for name in list(os.environ):
        if name.startswith(("NIGHTSCHOOL_", "OPENAI_", "ANTHROPIC_")):
            monkeypatch.delenv(name)
    logging.getLogger("nightschool").setLevel(logging.NOTSET)  # An earlier test's command may have set it.
    default = request.getfixturevalue("db") if uses_db(request.node) else tmp_path / "store" / "agent.db"
    monkeypatch.setenv("NIGHTSCHOOL_DB", str(default))


@pytest.fixture(scope="session")
def postgres_server(request):
    """None on SQLite. A test may `stop`, `start` or `restart` it: each process of tests has its own."""
    if not request.config.getoption("postgres"):
        yield None
        return
    from postgres.server import BIN, running_server

    if not (BIN / "postgres").exists():
        pytest.fail("PostgreSQL is missing: run tests/postgres/install")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(BIN), prepend=os.pathsep)
        for name in [name for name in os.environ if name.startswith("PG")]:
            patch.delenv(name)
        with running_server() as server:
            yield server


@pytest.fixture
def db(tmp_path, postgres_server):
    """A path, or the URL of a database that has our tables and no rows."""
    if postgres_server is None:
        yield tmp_path / "store" / "agent.db"
    else:
        with postgres_server.database() as url:
            yield url


@pytest.fixture
def new_db(tmp_path, postgres_server):
    """Makes a database of the same kind as `db`, which Nightschool has never opened."""
    paths = (tmp_path / f"new-{number}.db" for number in count())
    with ExitStack() as made:
        yield (
            lambda: (
                made.enter_context(postgres_server.database("TEMPLATE template0")) if postgres_server else next(paths)
            )
        )


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def ns(db, clock):
    with Nightschool(db, clock=clock) as ns:
        yield ns


@pytest.fixture
def say(ns, clock):
    """Records each text a minute after the last, learns, and returns the report."""

    def say(*texts, **place):
        for text in texts:
            clock.advance(minutes=1)
            ns.record.message(text, **place)
        report = ns.learn()
        assert report.errors == []
        return report

    return say


@pytest.fixture
def on_disk(db):
    """In lower case, all that erasing promises to clean: every byte of SQLite's files, or every row on PostgreSQL."""
    if isinstance(db, Path):  # Another process reads them, as our locks require.
        return lambda: subprocess.run(["cat", *db.parent.iterdir()], capture_output=True, check=True).stdout.lower()
    rows = " UNION ALL ".join(f"SELECT whole::text FROM {name} AS whole" for name in schema.tables)
    return lambda: "\n".join(row for (row,) in sql(db, rows)).lower().encode()


def connect(db):
    """The driver's own connection, which commits each statement unless told to BEGIN."""
    if isinstance(db, Path):
        return closing(sqlite3.connect(db, isolation_level=None))
    import psycopg

    return closing(psycopg.connect(db, autocommit=True, options="-c search_path=nightschool,public"))


def sql(db, statement):
    with connect(db) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else []


def texts(items):
    return [item.text for item in items]

import os
import subprocess
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import settings

from nightschool import Nightschool

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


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
def own_environment(monkeypatch, db):
    """No test can reach the developer's database or a real provider."""
    for name in list(os.environ):
        if name.startswith(("NIGHTSCHOOL_", "OPENAI_", "ANTHROPIC_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("NIGHTSCHOOL_DB", str(db))


@pytest.fixture
def db(tmp_path):
    return tmp_path / "store" / "agent.db"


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
    """Every byte of the database and its WAL, in lower case. Another process reads them, as our locks require."""
    return lambda: subprocess.run(["cat", *db.parent.iterdir()], capture_output=True, check=True).stdout.lower()


def texts(items):
    return [item.text for item in items]

"""A writer and a learner are killed at random points: nothing acknowledged is lost, and nothing is learned twice."""

import random
import signal
import subprocess
import sys

import pytest
from conftest import sql

from nightschool import Nightschool

SCOPES, KILLS = 6, 4

# Each dies at its nth SQL statement or commit, so that most kills land inside a transaction, and a seed repeats them.
DOOMED = """
import itertools, os, signal, sys
from sqlalchemy import Engine, event
from nightschool import Nightschool

ns, steps = Nightschool(sys.argv[1]), itertools.count(1)
for moment in ("after_cursor_execute", "commit"):
    event.listen(Engine, moment, lambda *_: next(steps) == int(sys.argv[2]) and os.kill(os.getpid(), signal.SIGKILL))
"""
WRITER = f"""{DOOMED}
for number in itertools.count(int(sys.argv[3])):
    print(ns.record.message("I cycle to work", id=f"m{{number}}", scope=f"user:{{number % {SCOPES}}}").id, flush=True)
"""
LEARNER = f"""{DOOMED}
while True:
    assert ns.learn().errors == []
"""


def start(script, *arguments):
    return subprocess.Popen([sys.executable, "-c", script, *map(str, arguments)], stdout=subprocess.PIPE, text=True)


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_killing_a_writer_and_a_learner_loses_nothing_and_doubles_nothing(db):
    chance, acknowledged = random.Random(7), []
    for _ in range(KILLS):
        with (
            start(WRITER, db, chance.randint(100, 250), len(acknowledged)) as writer,
            start(LEARNER, db, chance.randint(20, 400)) as learner,
        ):
            acknowledged += writer.stdout.read().split()
        assert (writer.returncode, learner.returncode) == (-signal.SIGKILL, -signal.SIGKILL)
        assert set(acknowledged) <= {id for (id,) in sql(db, "SELECT id FROM events")}
    stored = dict(sql(db, "SELECT seq, id FROM events"))
    assert sorted(stored) == list(range(1, len(stored) + 1))

    with Nightschool(db) as ns:
        assert ns.learn().errors == []
        assert ns.doctor().problems == []
        learned = ns.memories.list(status=None)
        assert len(learned) == len(ns.inbox.list(status=None)) == SCOPES
    assert sorted(id for memory in learned for id in memory.evidence) == sorted(stored.values())
    assert sum(memory.reinforced + 1 for memory in learned) == len(stored)

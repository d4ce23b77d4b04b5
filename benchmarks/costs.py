"""Calls to a language model, the CPU time of an idle daemon, and the memory that a 1 GB import takes."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from common import Setup, fresh_process, learn, scratch
from corpus import Corpus
from results import Row

from nightschool import Nightschool

BACKLOG, MESSAGES_A_CALL = 200, 20
SETTLING, IDLE = 10, 60  # Seconds.
EXPORT_BYTES, TURNS, REPLY_LENGTH = 10**9, 20, 20  # A reply of 20 messages' text is about 2,000 characters.
DAEMON = "import sys; from nightschool import Nightschool; Nightschool(sys.argv[1]).daemon()"
IMPORT = "from nightschool import Nightschool; assert not Nightschool(args[0]).import_(args[1]).problems"


class CountingModel:
    """Finds nothing, in a valid answer."""

    calls = 0

    def complete(self, _prompt: object) -> str:
        self.calls += 1
        return json.dumps({"facts": [], "summaries": [], "conflicts": [], "lessons": []})


def model_calls(corpus: Corpus) -> Iterator[Row]:
    """Idle is every job run on each of the next seven days, with nothing recorded."""
    model, now = CountingModel(), datetime.now(UTC)
    with scratch(llm=model, clock=lambda: now) as ns:
        ns.record.messages(message | {"at": now} for message in corpus.messages(0, BACKLOG))
        learn(ns)
        if not (busy := model.calls):
            raise SystemExit("the model was never called")
        for _ in range(7):
            now += timedelta(days=1)
            for job in ns.jobs.list():
                ns.jobs.run(job.name)
    yield Row(f"Model calls for {BACKLOG} messages", busy, "calls", at_most=BACKLOG / MESSAGES_A_CALL)
    yield Row("Model calls in an idle week", model.calls - busy, "calls", at_most=0)


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def idle_daemon(setup: Setup, corpus: Corpus) -> Row:
    with Nightschool(db := setup.folder / "idle.db") as ns:
        ns.record.messages(corpus.messages(0, BACKLOG))
        learn(ns)
    with subprocess.Popen([sys.executable, "-c", DAEMON, db], stdout=subprocess.DEVNULL) as daemon:
        try:
            time.sleep(SETTLING)
            before = cpu_seconds(daemon.pid)
            time.sleep(span := setup.size(IDLE, 5))
            if daemon.poll() is not None:
                raise SystemExit("the daemon stopped")
            return Row("The idle daemon", 100 * (cpu_seconds(daemon.pid) - before) / span, "% of a core", at_most=1)
        finally:
            daemon.terminate()


def conversation(number: int, texts: list[str]) -> dict[str, Any]:
    """In the shape of ChatGPT's export: short requests and long replies."""
    nodes = {}
    for turn in range(TURNS):
        role, length = ("assistant", REPLY_LENGTH) if turn % 2 else ("user", 1)
        start = (number * TURNS + turn) * REPLY_LENGTH % (len(texts) - REPLY_LENGTH)
        content = {"content_type": "text", "parts": [" ".join(texts[start : start + length])]}
        message = {"author": {"role": role}, "create_time": 1.6e9 + 1000 * number + turn, "content": content}
        nodes[str(turn)] = {"message": message, "parent": str(turn - 1) if turn else None}
    return {"conversation_id": f"c{number}", "current_node": str(TURNS - 1), "mapping": nodes}


def big_import(setup: Setup, corpus: Corpus) -> Iterator[Row]:
    texts, size = corpus.texts(0, setup.size(50_000, 1000)), setup.size(EXPORT_BYTES)
    with scratch() as ns:
        db = Path(ns.status().database)
        with (export := db.with_name("conversations.json")).open("w", encoding="utf-8") as file:
            number = 0
            while file.tell() < size:
                file.write(("," if number else "[") + json.dumps(conversation(number, texts)))
                number += 1
            file.write("]")
        _, peak = fresh_process(IMPORT, db, export)
        if ns.status().events < number * TURNS:
            raise SystemExit("the import left messages out")
    yield Row(f"Peak memory, importing an export of {size / 1e6:,.0f} MB", peak, "MB", at_most=500)


def rows(setup: Setup) -> Iterator[Row]:
    corpus = Corpus(setup)
    yield from model_calls(corpus)
    yield idle_daemon(setup, corpus)
    yield from big_import(setup, corpus)

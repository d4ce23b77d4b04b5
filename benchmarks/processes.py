"""`nightschool context` and `nightschool hook` as whole processes, beside a mem0 process that searches once."""

import json
import subprocess
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from common import NIGHTSCHOOL, Setup, fresh_process, learn, median_ms
from corpus import Corpus
from peers import SEARCH_ONCE, Mem0
from results import Row
from server import serving

from nightschool import Nightschool

MESSAGES, RUNS = 2000, 5
RULE = "Always use pnpm."
FIRST_JOBS = 3  # Seconds for a new server to finish them.


def run(db: Path, *arguments: str, input: str = "") -> None:
    if RULE not in subprocess.check_output([*NIGHTSCHOOL, *arguments, "--db", db], input=input, text=True):
        raise SystemExit(f"`nightschool {arguments[0]}` gave no context")


def hook(db: Path, prompt: str) -> None:
    """A session's first prompt, which is the one that gets the most context."""
    event = {"hook_event_name": "UserPromptSubmit", "session_id": prompt, "cwd": str(db.parent), "prompt": prompt}
    run(db, "hook", input=json.dumps(event))


def rows(setup: Setup) -> Iterator[Row]:
    corpus, count, runs = Corpus(setup), setup.size(MESSAGES), 1 + setup.size(RUNS)
    texts, few, many = corpus.texts(0, count), corpus.questions[:runs], corpus.questions[runs : 9 * runs]
    peer = Mem0(store := setup.folder / "mem0")
    peer.load(texts, texts, corpus.embed(texts))
    peer.close()
    mem0 = {"mem0": median_ms(partial(fresh_process, SEARCH_ONCE, "Mem0", store), few)}

    with Nightschool(db := setup.folder / "project.db") as ns:
        project = ns.bind(scope := f"project:{db.parent}")
        project.record.messages(corpus.messages(0, count))
        project.remember(RULE)
        learn(ns)
    context = median_ms(lambda query: run(db, "context", query, "--scope", scope), few)
    yield Row(f"`nightschool context`, whole process, at {count:,} messages", context, "ms", mem0, faster=3)
    with serving(db):
        time.sleep(FIRST_JOBS)
        yield Row("`nightschool hook` with the server up", median_ms(partial(hook, db), many), "ms", mem0, faster=20)
    yield Row("`nightschool hook` with no server", median_ms(partial(hook, db), few), "ms", mem0)

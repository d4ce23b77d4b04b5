"""A real llama.cpp server. Its model is tiny, so this tests the protocol and the handling of nonsense, not quality."""

import os
import socket
import subprocess
import time
from pathlib import Path
from urllib.request import urlopen

import pytest

from nightschool import Nightschool
from nightschool.language import providers
from nightschool.language.words import terms

HOME = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "nightschool-llama"
SERVER, MODEL = HOME / "env" / "bin" / "llama-server", HOME / "model.gguf"

pytestmark = pytest.mark.sqlite  # It is slow, and about the model alone.


@pytest.fixture
def llama(monkeypatch):
    if not (SERVER.exists() and MODEL.exists()):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("llama.cpp is missing: run `make llama`")
    monkeypatch.setattr(providers, "MAX_REPLY_TOKENS", 700)  # A model this small may ramble, and CI's cores are slow.
    monkeypatch.setattr(providers, "TIMEOUT_SECONDS", 600)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --offline --ctx-size 8192 --parallel 1 --threads 1 --seed 1".split()
    with subprocess.Popen([SERVER, "--model", MODEL, *options], stderr=subprocess.DEVNULL) as process:
        try:
            wait_for(f"http://127.0.0.1:{port}/health", process)
            yield f"http://127.0.0.1:{port}/v1", process
        finally:
            process.kill()


def wait_for(url, process):
    for _ in range(600):
        assert process.poll() is None, "llama-server stopped"
        try:
            return urlopen(url, timeout=5).close()
        except OSError:
            time.sleep(0.2)
    pytest.fail("llama-server did not start")


def test_a_real_server_reads_a_batch_and_is_skipped_once_it_is_down(llama, db):
    url, process = llama
    said = ["As a left-handed cellist, which bow should I buy?", "Ich wohne in Bremen.", "Why?", "How much?"]
    with Nightschool(db, llm=f"{url}#smollm2") as ns:
        ns.record.message(said[0], session="s1")
        for calls, text in enumerate(said[1:], 1):  # If a reply runs to the limit, the next run reads its input.
            ns.record.message(text, session="s1")
            errors = ns.learn().errors
            assert ns.status().budget.calls == calls
            if errors != ["the language model's reply could not be read"]:
                break

        status = ns.status()
        assert (errors, status.unread) == ([], 0)
        assert 500 < status.budget.tokens < 6000
        for memory in [*ns.memories.list(), *ns.inbox.list()]:  # Whatever it made up was dropped.
            assert set(terms(memory.text)) <= {"user", *terms(" ".join(said))}

        process.kill()
        process.wait()
        ns.record.message("Which rosin suits it?", session="s1")
        assert ns.learn().errors == ["the language model is down (APIConnectionError)"]
        assert (ns.status().unread, ns.status().budget.calls) == (1, calls)

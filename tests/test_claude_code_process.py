"""The real `nightschool hook` process, with and without another process to answer it."""

import json
import re
import signal
import socket
import sqlite3
import stat
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import pytest
from conftest import texts
from hooking import PROGRAM, cards, context_of, event, eventually, repository, run_hook, running

from nightschool import Nightschool

CORRECTION = "No, don't use npm. Always use pnpm in this repo."
TRACED = (sys.executable, "-X", "importtime", "-m", "nightschool", "hook")
HEAVY = {"typer", "pydantic", "sqlalchemy", "numpy", "rich"}


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)


@pytest.fixture
def ns(db):
    """On the real clock, as the other processes are."""
    with Nightschool(db) as ns:
        yield ns


@pytest.fixture
def shop(tmp_path):
    return repository(tmp_path / "shop")


def loaded(trace):
    return set(re.findall(r"\| +(\w+)$", trace, re.MULTILINE))


def test_alone_a_correction_is_learned_unasked_and_is_in_the_next_sessions_prompt(ns, shop):
    assert run_hook(event("UserPromptSubmit", shop, prompt=CORRECTION)) == ("", "")
    printed, trace = run_hook(event("SessionEnd", shop, reason="other"), program=TRACED)
    assert not printed and not HEAVY & loaded(trace)
    eventually(lambda: ns.status().events == 2 and not ns.status().unread)
    printed, _ = run_hook(event("SessionStart", shop, "s2", source="startup"))
    assert json.loads(printed)["hookSpecificOutput"]["hookEventName"] == "SessionStart"
    assert "Always use pnpm in this repo." in context_of(printed)


def test_alone_learning_follows_a_reply(ns, shop):
    ns.record.message("I keep bees.")
    assert run_hook(event("Stop", shop, last_assistant_message="Noted.")) == ("", "")
    assert texts(eventually(ns.memories.list)) == ["I keep bees."]


@pytest.mark.parametrize("command", [("serve", "--port", "0"), ("mcp",)], ids=lambda command: command[0])
def test_through_a_server_a_correction_is_in_the_next_sessions_prompt(ns, shop, tmp_path, command):
    with running(tmp_path, *command):
        assert [stat.S_IMODE(card.stat().st_mode) for card in cards(tmp_path)] == [0o600]
        run_hook(event("UserPromptSubmit", shop, prompt=CORRECTION), "-w", "work")
        assert run_hook(event("Stop", shop, last_assistant_message="I will."), "-w", "work") == ("", "")
        printed, trace = run_hook(event("SessionStart", shop, "s2", source="startup"), "-w", "work", program=TRACED)
    assert "Always use pnpm in this repo." in context_of(printed)
    assert "json" in loaded(trace) and not HEAVY & loaded(trace)
    assert (ns.workspace("work").status().events, ns.status().events, cards(tmp_path)) == (2, 0, [])


def test_a_suspended_or_killed_server_is_passed_over(ns, shop, tmp_path):
    with running(tmp_path, "mcp") as server:
        with ns._space.transaction(write=True):  # So that it is not stopped with the lock in hand.
            server.send_signal(signal.SIGSTOP)
        run_hook(event("UserPromptSubmit", shop, prompt="Add lodash"))
        server.kill()
        server.wait()
        run_hook(event("UserPromptSubmit", shop, prompt="Add ramda"))
    assert (ns.status().events, cards(tmp_path)) == (2, [])


def test_a_program_that_now_holds_a_stale_address_is_sent_no_prompt(ns, shop, tmp_path):
    heard = []

    def pretend():
        line, _ = other.accept()
        with line:
            for message in (b"#CHALLENGE#" + b"x" * 20, b"#WELCOME#", b"a wrong digest"):
                line.sendall(len(message).to_bytes(4) + message)
            while data := line.recv(4096):
                heard.append(data)

    with running(tmp_path, "mcp") as server:
        server.kill()
    with TemporaryDirectory() as short, socket.socket(socket.AF_UNIX) as other:  # A socket's path must be short.
        other.bind(address := f"{short}/other")
        other.listen()
        other.settimeout(60)
        (card,) = cards(tmp_path)
        card.write_text(json.dumps([address, json.loads(card.read_text())[1]]))
        (thread := Thread(target=pretend)).start()
        run_hook(event("UserPromptSubmit", shop, prompt="Add lodash"))
        thread.join()
    assert heard and b"lodash" not in b"".join(heard)
    assert ns.status().events == 1


def test_a_locked_database_holds_up_neither_the_context_nor_the_hook_and_loses_nothing(shop, tmp_path):
    with Nightschool(path := tmp_path / "locked.db") as ns, closing(sqlite3.connect(path)) as other:
        ns.remember("Never push to main.")
        other.execute("BEGIN IMMEDIATE")
        printed, _ = run_hook(event("UserPromptSubmit", shop, prompt="Add lodash"), "--db", str(path))
        other.rollback()
        assert "Never push to main." in context_of(printed)
        assert texts(eventually(lambda: ns.search("lodash", scope="*", within="history"))) == ["Add lodash"]


@pytest.mark.parametrize("sent", [b"\xff\x00{", b'{"hook_event_name": "Stop", "session_id": ["quillfeather"]}'])
def test_bad_input_is_logged_without_its_words_and_shown_in_status(ns, sent):
    printed, logged = run_hook(sent)
    assert not printed and "failed" in logged and "quillfeather" not in logged
    assert "the claude-code integration failed" in ns.status().problems[0]


def test_bad_flags_an_unknown_event_and_a_broken_database_exit_0_and_print_nothing(shop, tmp_path):
    (broken := tmp_path / "broken.db").write_text("This is no database. " * 100)
    prompt = event("UserPromptSubmit", shop, prompt="Add lodash")
    assert run_hook(prompt, "--db")[0] == ""
    assert run_hook(event("FileChanged", shop), "--new-flag", "hook", program=PROGRAM) == ("", "")
    assert run_hook(prompt, "--db", str(broken), "hook", program=PROGRAM) == (
        "",
        "nightschool hook failed: StorageError\n",
    )


def test_the_example_runs():
    printed, _ = run_hook("", program=(sys.executable, Path(__file__).parents[1] / "examples" / "claude_code.py"))
    assert "pnpm" in printed

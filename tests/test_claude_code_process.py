"""The real `nightschool hook` process, with and without another process to answer it."""

import json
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
from hooking import LIGHT, PROGRAM, cards, context_of, event, eventually, handled, repository, run_hook, running

from nightschool import Nightschool
from nightschool.integrations.claude_code import relay
from nightschool.integrations.claude_code.handler import answering_hooks

CORRECTION = "No, don't use npm. Always use pnpm in this repo."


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


@pytest.fixture
def stale(db, tmp_path):
    """A card whose socket is ours to misbehave on."""
    with relay.listening(str(db), print):
        (card,) = cards(tmp_path)
        key = json.loads(card.read_text())[1]
    with TemporaryDirectory() as short, socket.socket(socket.AF_UNIX) as other:  # A socket's path must be short.
        other.bind(address := f"{short}/other")
        other.listen()
        other.settimeout(60)
        card.write_text(json.dumps([address, key]))
        yield other


@pytest.mark.parametrize("last", ["Stop", "SessionEnd"])
def test_alone_a_correction_is_learned_unasked_after_a_reply_or_a_session(ns, shop, tmp_path, last):
    handled(ns, tmp_path, event("UserPromptSubmit", shop, prompt=CORRECTION))
    program = LIGHT if last == "SessionEnd" else [*PROGRAM, "hook"]
    assert run_hook(event(last, shop, last_assistant_message="Noted."), program=program) == ("", "")
    eventually(lambda: ns.status().events == 2 and not ns.status().unread)
    assert "Always use pnpm in this repo." in texts(ns.memories.list())


def test_through_a_server_a_correction_is_in_the_next_sessions_prompt(ns, shop, tmp_path):
    def send(name, session="s1", **fields):
        return run_hook(event(name, shop, session, **fields), "-w", "work", program=LIGHT)

    with running(tmp_path, "serve", "--port", "0"):
        assert [stat.S_IMODE(card.stat().st_mode) for card in cards(tmp_path)] == [0o600]
        assert send("UserPromptSubmit", prompt=CORRECTION) == send("Stop", last_assistant_message="I will.") == ("", "")
        printed, _ = send("SessionStart", "s2", source="startup")
    assert json.loads(printed)["hookSpecificOutput"]["hookEventName"] == "SessionStart"
    assert "Always use pnpm in this repo." in context_of(printed)
    assert (ns.workspace("work").status().events, ns.status().events, cards(tmp_path)) == (2, 0, [])


def test_a_suspended_server_is_passed_over_and_a_killed_one_forgotten(db, stale, tmp_path):
    assert relay.connect(str(db)) is None and len(cards(tmp_path)) == 1  # It takes the call, and says nothing.
    stale.close()
    assert relay.connect(str(db)) is None
    eventually(lambda: not cards(tmp_path))


def test_a_program_that_now_holds_a_stale_address_is_sent_no_prompt(ns, shop, stale):
    heard = []

    def pretend():
        line, _ = stale.accept()
        with line:
            for message in (b"#CHALLENGE#" + b"x" * 20, b"#WELCOME#", b"a wrong digest"):
                line.sendall(len(message).to_bytes(4) + message)
            while data := line.recv(4096):
                heard.append(data)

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
def test_bad_input_is_logged_without_its_words_and_shown_in_status(ns, sent, caplog):
    with answering_hooks(ns, None):
        printed, logged = run_hook(sent)
    assert not printed and "failed" in caplog.text and "quillfeather" not in logged + caplog.text
    assert "the claude-code integration failed" in ns.status().problems[0]


def test_bad_flags_an_unknown_event_and_a_broken_database_exit_0_and_print_nothing(ns, shop, tmp_path):
    (broken := tmp_path / "broken.db").write_text("This is no database. " * 100)
    prompt = event("UserPromptSubmit", shop, prompt="Add lodash")
    assert run_hook(prompt, "--db")[0] == ""
    with answering_hooks(ns, None):
        assert run_hook(event("FileChanged", shop), "--new-flag", "hook", program=PROGRAM) == ("", "")
    assert run_hook(prompt, "--db", str(broken), "hook", program=PROGRAM) == (
        "",
        "nightschool hook failed: StorageError\n",
    )


def test_the_example_runs():
    printed, _ = run_hook("", program=(sys.executable, Path(__file__).parents[1] / "examples" / "claude_code.py"))
    assert "pnpm" in printed

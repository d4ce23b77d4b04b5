"""The command line, as a user types it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from nightschool.cli.app import app

WEEK = Path(__file__).parents[1] / "examples" / "week.jsonl"


@pytest.fixture(autouse=True)
def outside_any_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, typed=None, status=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), input=typed, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def read(*arguments):
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    return json.loads(result.stdout)


def test_the_main_job_learns_a_week_and_gives_the_right_lessons(on_disk):
    assert "Would import" in run("learn", WEEK, "--dry-run")
    assert read("status")["events"] == 0
    assert "Never mention pricing in a first email." in run("learn", WEEK)
    command = [sys.executable, "-m", "nightschool", "context", "Tell a new lead when the intro class is"]
    context = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert all(lesson in context for lesson in ("Never mention pricing", "Coach Mara", "Thursdays at 7pm"))
    assert not any(noise in context for noise in ("Tuesdays", "vegetarian", "Porto"))
    assert b"fake-heron" not in on_disk()
    assert "Nothing new to learn." in run("learn", WEEK)


def test_a_damaged_record_is_reported_and_an_unreadable_file_fails(tmp_path):
    chat = tmp_path / "chat.jsonl"
    chat.write_text(
        '{"role": "user", "content": "I keep bees"}\n{"role": \n{"role": "user", "content": "I live in Leeds"}\n'
    )
    assert f"{chat}:2:" in run("learn", chat)
    assert len(read("memories")) == 2
    assert "gone.zip: No such file" in run("learn", "gone.zip", status=1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["why", "nope"], "no memory 'nope'"),
        (["remember", " "], "needs some words"),
        (["remember", "x", "--kind", "vibe"], "kind is one of"),
        (["search", "x", "--scope", "ana"], "a scope is"),
        (["search", "x", "--as-of", "whenever"], "as_of"),
        (["config", "policy", "lax"], "'review', 'balanced' or 'auto'"),
        (["config", "colour"], "no setting"),
        (["config", "timezone", "Mars/Olympus"], "time zone"),
        (["config", "policy", "auto", "--scope", "user:ana"], "whole workspace"),
        (["config", "intervals.nope", "5"], "no job"),
        (["run", "nope"], "the jobs are"),
        (["erase", "-y"], "name one thing"),
        (["erase", "--scope", "", "-y"], "a scope is"),
        (["export", "no/such/folder/x.jsonl"], "cannot write"),
        (["inbox", "approve", "nope"], "no suggestion"),
        (["status", "--db", WEEK], "not a database"),
        (["status", "--db", WEEK.parent], "unable to open"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(arguments, cause):
    (line,) = run(*arguments, status=1).splitlines()
    assert cause in line


def test_a_memory_can_be_kept_explained_changed_and_erased():
    run("remember", "I live in Rome")
    assert "It replaces: I live in Rome" in run("remember", "I moved to Oslo")
    (memory,) = read("memories")
    assert "I live in Rome" in run("why", memory["id"])
    assert read("memories", "edit", memory["id"], "--pin")["pinned"]
    assert "I moved to Oslo" in run("profile")
    assert read("memories", "retire", memory["id"])["status"] == "retired"
    assert read("memories", "restore", memory["id"])["status"] == "active"
    run("erase", memory["id"], typed="n\n", status=1)
    assert len(read("memories")) == 1
    run("erase", memory["id"], typed="y\n")
    assert read("memories") == []


def test_lists_cover_the_workspace_and_label_scopes():
    run("remember", "I keep bees", "--scope", "user:ana")
    run("--workspace", "other", "remember", "I keep wasps")
    for listing in (run("memories"), run("search", "keep bees")):
        assert ("user:ana" in listing, "wasps" in listing) == (True, False)
    assert "wasps" in run("memories", "-w", "other")
    assert read("context", "bees")["items"] == []


def test_the_inbox_is_reviewed_one_by_one(ns, say):
    ns.settings.update(policy="review")
    for text in ("I keep bees", "I live in Leeds", "I play the oboe", "I drive a van"):
        say(text)
    assert "I play the oboe" in run("inbox")
    assert "1 still waiting" in run("inbox", "review", typed="a\nwhat\ne\nI live in York\nd\nnot true\nq\n")
    assert {memory.text for memory in ns.memories.list()} == {"I keep bees", "I live in York"}
    (dismissed,) = read("inbox", "--status", "dismissed")
    assert dismissed["resolutions"][0]["reason"] == "not true"
    assert read("inbox", "undo", dismissed["id"])["status"] == "waiting"


def test_a_known_project_is_used_from_any_of_its_worktrees(tmp_path, monkeypatch):
    shop = tmp_path / "shop"
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.org"]
    subprocess.run([*git, "init", "-q", shop], check=True)
    subprocess.run([*git, "-C", shop, "commit", "-q", "--allow-empty", "-m", "start"], check=True)
    subprocess.run([*git, "-C", shop, "worktree", "add", "-q", tmp_path / "branch"], check=True)
    line = {
        "type": "user",
        "uuid": "u1",
        "parentUuid": None,
        "sessionId": "s",
        "cwd": str(shop),
        "timestamp": "2026-06-01T09:00:00Z",
    }
    (tmp_path / "s.jsonl").write_text(json.dumps(line | {"message": {"role": "user", "content": "Always use pnpm"}}))
    run("learn", "s.jsonl")
    assert "pnpm" not in run("context", "install a package")

    monkeypatch.chdir(tmp_path / "branch")
    assert "pnpm" in run("context", "install a package")
    assert "pnpm" not in run("context", "install a package", "--global")
    assert f"project:{shop}" in run("remember", "Never push to main")
    assert read("remember", "I keep bees", "--global")["scope"] == "global"


def test_settings_are_shown_changed_and_put_back():
    assert read("config", "retention-days", "30") == {"retention_days": 30}
    assert read("config", "intervals.retention", "60") == {"intervals": {"retention": 60}}
    assert read("config", "privacy", "strict", "--scope", "user:ana") == {"privacy": "strict"}
    assert read("config", "retention_days", "--unset") == {"retention_days": None}
    assert read("config")["privacy"] == "normal"
    assert "nothing to do" in run("run", "retention")
    assert "60 s" in run("status")


def test_an_export_is_read_back_by_learn(tmp_path):
    run("remember", "I keep bees")
    run("export", "all.jsonl")
    run("learn", "all.jsonl", "--db", tmp_path / "new.db")
    assert read("memories", "--db", tmp_path / "new.db") == read("memories")


def test_recorded_text_cannot_drive_the_terminal_pitfall_22():
    id = read("remember", "Use [bold red]tabs[/] \x1b[2J\x9b31m <script> [/oops]", "--kind", "rule")["id"]
    for output in (
        run("memories"),
        run("search", "tabs"),
        run("why", id),
        run("context", "x"),
        run("memories", "--json"),
    ):
        assert "[bold red]tabs[/]" in output
        assert not set(output) & {"\x1b", "\x9b"}

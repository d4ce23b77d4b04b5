"""What the hook records and tells, through the handler that every way of running it shares."""

import json

import pytest
from conftest import texts
from hooking import context_of, event, handled, repository
from typer.testing import CliRunner

from nightschool.cli.app import app

RULE = "Always use pnpm in this repo."


@pytest.fixture
def shop(tmp_path):
    return repository(tmp_path / "shop")


@pytest.fixture
def blog(tmp_path):
    return repository(tmp_path / "blog")


@pytest.fixture
def send(ns, clock, shop, tmp_path):
    """Returns the context that the agent gets."""

    def send(name, session="s1", folder=shop, **fields):
        clock.advance(seconds=5)
        printed = handled(ns, tmp_path / "home", event(name, folder, session, **fields))
        assert ns.status().problems == []
        return context_of(printed)

    return send


def bash(command, id, **more):
    return {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": id, **more}


def recorded(ns, tmp_path):
    ns.export(path := tmp_path / "all.jsonl")
    return [line["event"] for line in map(json.loads, path.read_text().splitlines()) if "event" in line]


def test_a_projects_rule_reaches_its_next_session_and_no_other_project(send, shop, blog):
    (shop / "src").mkdir()
    send("UserPromptSubmit", prompt=RULE)
    assert RULE in send("SessionStart", "s2", shop / "src", source="startup")
    assert send("SessionStart", "s3", blog, source="startup") == ""
    assert send("UserPromptSubmit", "s3", blog, prompt="Should I use pnpm in this repo?") == ""


def test_a_session_stays_in_the_project_that_it_began_in(ns, send, shop, blog):
    send("SessionStart", source="startup")
    send("UserPromptSubmit", folder=blog, prompt=RULE)
    assert list(ns.scopes.list()) == [f"project:{shop}"]


def test_an_item_is_told_once_and_again_after_compaction_or_a_rewording(ns, send):
    memory = ns.remember(RULE)
    assert RULE in send("SessionStart", source="startup")
    assert send("UserPromptSubmit", prompt="Add lodash with pnpm") == ""
    assert send("SessionStart", source="resume") == ""
    assert RULE in send("SessionStart", source="compact")
    assert RULE not in send("UserPromptSubmit", prompt="Now sort the imports")
    ns.memories.update(memory.id, "Always use pnpm 9 in this repo.")
    assert "pnpm 9" in send("UserPromptSubmit", prompt="Carry on")


def test_context_that_never_arrived_is_told_next_time_and_the_prompt_is_still_recorded(ns, send, shop, tmp_path):
    ns.remember(RULE)
    handled(ns, tmp_path, event("UserPromptSubmit", shop, prompt="Add lodash"), arrives=False)
    assert texts(ns.search("lodash", scope="*", within="history")) == ["Add lodash"]
    assert RULE in send("UserPromptSubmit", prompt="Carry on")


FILES = ["shop/CLAUDE.md", "CLAUDE.local.md", "home/CLAUDE.md", "shop/AGENTS.md"]


@pytest.mark.parametrize("file", [*FILES, "shop/.claude/rules/team/git.md", "home/rules/git.md"])
def test_what_claude_md_says_is_left_out_but_not_its_opposite(ns, send, shop, tmp_path, file):
    for rule in ("Never push to main.", "Always run the tests before committing.", "Always squash merges."):
        ns.remember(rule)
    (shop / "CLAUDE.md").write_text("See @AGENTS.md and @CLAUDE.md\n")
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).write_text(
        "## Git\n- Run **tests** before you commit\n\n## Never\n- Push to main\n- Squash merges\n"
    )
    told = send("SessionStart", source="startup")
    assert "squash" in told and "main" not in told and "tests" not in told


def test_a_rule_file_for_some_paths_may_never_be_loaded_and_so_hides_nothing(ns, send, shop):
    ns.remember(RULE)
    (rules := shop / ".claude/rules").mkdir(parents=True)
    (rules / "web.md").write_text(f"---\ndescription: Web\npaths:\n  - web/**\n---\n{RULE}\n")
    assert RULE in send("SessionStart", source="startup")


def test_a_session_starts_with_its_projects_facts_and_the_commands_that_work(ns, send, shop, blog):
    ns.remember("The API runs on port 8010.", kind="fact", scope=f"project:{shop}")
    ns.remember("I keep bees.")
    send("PostToolUseFailure", **bash("pytest -x", "t1", error="Exit code 127\nbash: pytest: command not found"))
    send("PostToolUse", **bash("uv run pytest -x", "t2"))
    ns.learn()
    told = send("SessionStart", "s2", source="startup")
    assert "port 8010" in told and "`uv run pytest -x` worked" in told and "bees" not in told
    assert send("SessionStart", "s3", blog, source="startup") == ""


def test_the_waiting_count_shows_at_the_start_and_when_it_changes_pitfall_32(ns, send, shop, clock, tmp_path):
    ns.tools()[0].call({"content": "Always sign as Dr. Vale."})
    clock.advance(weeks=6)
    printed = handled(ns, tmp_path, event("SessionStart", shop, source="startup"))
    assert "1 suggestion is waiting" in json.loads(printed)["systemMessage"]
    assert "1 suggestion is waiting" in context_of(printed) and "Vale" not in printed
    assert send("UserPromptSubmit", prompt="Hello") == ""
    ns.tools()[0].call({"content": "Never run the linter."})
    assert "2 suggestions are waiting" in send("UserPromptSubmit", prompt="Carry on")


def test_context_stays_within_claude_codes_limit(ns, send):
    for number in range(12):
        ns.remember(f"Always check list {number}: {'one item, ' * 100}", kind="rule", key=str(number))
    assert 3000 < len(send("SessionStart", source="startup")) <= 10_000


@pytest.mark.parametrize(
    "fields",
    [
        {"prompt": RULE, "source": "sdk"},
        {"prompt": f"/learn {RULE}", "source": "schedule_wakeup"},
        {"prompt": f"/learn {RULE}", "agent_id": "a1"},
        {"prompt": f"<task-notification>{RULE}</task-notification>"},
        {"prompt": f"/review {RULE}"},
        {"prompt": "/learn"},
    ],
)
def test_only_a_persons_own_words_are_recorded(ns, send, fields):
    send("UserPromptSubmit", **fields)
    assert (ns.status().events, ns.memories.list()) == (0, [])


def test_learn_applies_the_typed_words_under_any_policy(ns, send, shop):
    ns.settings.update(policy="review")
    assert "saved this for this project" in send("UserPromptSubmit", prompt=f"/learn {RULE}", source="user")
    assert "every project" in send("UserPromptSubmit", prompt="/learn --global Keep commits small.")
    assert "did not save" in send("UserPromptSubmit", prompt=f"/learn {'word ' * 1000}")
    found = {(memory.text, memory.scope) for memory in ns.memories.list()}
    assert found == {(RULE, f"project:{shop}"), ("Keep commits small.", "global")}


def test_a_reply_is_recorded_as_the_agents_and_nothing_is_printed(ns, send):
    ns.remember(RULE)
    assert send("Stop", last_assistant_message="I always use yarn.", stop_hook_active=False) == ""
    assert ns.learn().learned == []
    assert [hit.role for hit in ns.search("yarn", scope="*", within="history")] == ["assistant"]


def test_a_failure_and_its_recovery_warn_the_next_session(ns, send):
    send("UserPromptSubmit", prompt="Run the unit tests")
    send("PostToolUseFailure", **bash("npm run test", "t1", error='Exit code 1\nnpm error Missing script: "test"'))
    send("PostToolUse", **bash("npm run test:unit", "t2", tool_response={"stdout": "12 passed"}))
    ns.learn()
    assert "`npm run test:unit` worked" in send("UserPromptSubmit", "s2", prompt="Please run the unit tests")


def test_calls_are_recorded_only_for_a_while_after_a_failure(ns, send):
    send("PostToolUse", **bash("make", "before"))
    send("PostToolUseFailure", **bash("sleep 99", "stopped", error="Interrupted", is_interrupt=True))
    assert ns.status().events == 0
    send("PostToolUseFailure", **bash("make", "failed", error="Exit code 2"))
    for number in range(12):
        send("PostToolUse", **bash("make", f"after{number}"))
    assert ns.status().events == 2 * (1 + 8)


def test_a_missing_tool_that_works_in_a_later_session_is_no_longer_warned_of_pitfall_8(ns, send):
    send("PostToolUseFailure", **bash("pandoc a.md", "t1", error="Exit code 127\nbash: pandoc: command not found"))
    assert len(ns.learn().learned) == 1
    send("PostToolUse", "s2", **bash("pandoc b.md", "t2"))
    ns.learn()
    assert ns.memories.list() == []


def transcript(path, folder, turns):
    base = {"sessionId": "s1", "cwd": str(folder), "timestamp": "2026-06-10T12:00:00Z"}
    lines = (
        base
        | {"type": role, "uuid": f"u{at}", "parentUuid": f"u{at - 1}" if at else None, "message": {"content": said}}
        for at, (role, said) in enumerate(turns)
    )
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def use(id, command):
    return {"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command, "description": "Run it"}}


def result(id, text, **more):
    return {"type": "tool_result", "tool_use_id": id, "content": text, **more}


def test_importing_a_hooked_session_adds_only_what_the_hook_left_out(ns, send, shop, tmp_path):
    send("UserPromptSubmit", prompt=RULE)
    send("PostToolUse", **bash("make all", "t2"))
    send("PostToolUseFailure", **bash("make", "t1", error="No rule to make target"))
    send("PostToolUse", **bash("make build", "t3"))
    send("Stop", last_assistant_message="Built.")
    for _ in range(2):
        send("UserPromptSubmit", prompt="yes")
        send("Stop", last_assistant_message="Done.")
    send("UserPromptSubmit", prompt="/learn Keep commits small.")
    turns = [
        ("user", [{"type": "text", "text": f"<system-reminder>Be brief.</system-reminder>\n{RULE}"}]),
        ("assistant", [{"type": "text", "text": "Trying both."}, use("t1", "make"), use("t2", "make all")]),
        ("user", [result("t2", "ok"), result("t1", "Exit code 2\nNo rule to make target", is_error=True)]),
        ("assistant", [use("t3", "make build")]),
        ("user", [result("t3", "built")]),
        ("assistant", "Built."),
        *[("user", "yes"), ("assistant", "Done.")] * 2,
        ("user", "<command-name>/learn</command-name>\n<command-args>Keep commits small.</command-args>"),
    ]
    before = len(recorded(ns, tmp_path))
    imported = ns.import_(transcript(tmp_path / "s1.jsonl", shop, turns))
    assert imported.problems == []
    assert [event.get("text", "") for event in recorded(ns, tmp_path)[before:]] == ["Trying both.", "", "ok"]
    assert ns.import_(tmp_path / "s1.jsonl").added == 0
    ns.learn()
    assert [memory.reinforced for memory in ns.memories.list(kind="rule")] == [0, 0]


def test_an_earlier_call_that_an_import_adds_is_no_recovery(ns, send, shop, tmp_path):
    send("PostToolUse", **bash("make all", "t1"))
    send("PostToolUseFailure", **bash("make docs", "t2", error="No rule to make target"))
    turns = [("assistant", [use("t1", "make all")]), ("user", [result("t1", "ok")])]
    assert ns.import_(transcript(tmp_path / "s1.jsonl", shop, turns)).added == 2
    assert texts(ns.learn().learned) == ['`make docs` failed with "No rule to make target"']


def test_a_hooked_prompt_is_known_at_the_end_of_a_long_transcript(ns, send, shop, tmp_path):
    send("UserPromptSubmit", prompt=RULE)
    turns = [*(("assistant", f"Step {number}.") for number in range(2100)), ("user", RULE)]
    assert ns.import_(transcript(tmp_path / "s1.jsonl", shop, turns)).added == 2100


def test_the_files_read_well_as_they_are_and_hold_each_lesson_once(ns, send, shop):
    ns.settings.update(scope=f"project:{shop}", folder=shop)
    for text in ("The API runs on port 8010.", "Always set `NODE_ENV` in run_all.sh!"):
        send("UserPromptSubmit", prompt=f"/learn {text}")
    send("UserPromptSubmit", prompt="Build the docs")
    send("UserPromptSubmit", prompt="Try it with DB_PASSWORD=fake-otter-4471 in the shell")
    send("PostToolUseFailure", **bash("make docs", "t1", error="No rule to make target"))
    ns.learn()
    memory, mistakes = ((shop / ".nightschool" / name).read_text() for name in ("MEMORY.md", "MISTAKES.md"))
    assert memory.index("Always set `NODE_ENV` in run_all.sh!") < memory.index("8010") and "make" not in memory
    assert '`make docs` failed with "No rule to make target"\n' in mistakes


def test_no_secret_reaches_the_disk_and_erasing_the_project_leaves_nothing_of_it(ns, send, shop, on_disk):
    secret = "fake-otter-4471"
    send("UserPromptSubmit", prompt=f"Run it with export DB_PASSWORD={secret} \ud83d")
    send("PostToolUseFailure", **bash(f"DB_PASSWORD={secret} make", "t1", error=f"bad password={secret}"))
    assert ns.status().events == 3 and secret.encode() not in on_disk()
    ns.erase(scope=f"project:{shop}")
    assert str(shop).lower().encode() not in on_disk()


def test_pause_stops_recording_everywhere_or_in_one_project_and_keeps_strict(ns, send, shop, blog, monkeypatch):
    def stored_after(*command):
        assert CliRunner().invoke(app, command).exit_code == 0
        before = ns.status().events
        send("UserPromptSubmit", "s1", shop, prompt="Add lodash")
        in_shop = ns.status().events - before
        send("UserPromptSubmit", "s2", blog, prompt="Add lodash")
        return in_shop, ns.status().events - before - in_shop

    monkeypatch.chdir(shop)
    ns.settings.update(scope=f"project:{shop}", privacy="strict")
    assert stored_after("pause") == (0, 0)
    send("UserPromptSubmit", prompt=f"/learn {RULE}")
    assert all(words in send("SessionStart", "s3", source="startup") for words in (RULE, "paused"))
    assert stored_after("resume") == (1, 1)
    assert stored_after("pause", "--project") == (0, 1)
    assert stored_after("resume", "--project") == (1, 1)
    assert ns.settings.get(scope=f"project:{shop}").privacy == "strict"


@pytest.mark.parametrize("policy", ["balanced", "auto"])
def test_a_rule_stated_in_two_projects_is_offered_for_all(ns, send, blog, tmp_path, policy):
    ns.settings.update(policy=policy)
    third = repository(tmp_path / "third")
    for session in ("s1", "s2"):
        send("UserPromptSubmit", session, prompt="Always run the tests before committing.")
    assert ns.learn().waiting == []
    send("UserPromptSubmit", "s3", blog, prompt="/learn Always run tests before you commit.")
    (card,) = ns.learn().waiting
    assert (card.scope, len(card.evidence)) == ("global", 3)
    assert "tests" not in send("SessionStart", "s4", third, source="startup")
    ns.inbox.approve(card.id)
    assert "tests" in send("SessionStart", "s5", third, source="startup")


def test_widening_leaves_alone_what_differs_is_private_is_no_project_or_was_dismissed(ns, say):
    say("Always use pnpm.", "Never force push.", scope="project:a")
    ns.settings.update(scope="project:private", privacy="strict")
    for scope in ("project:private", "user:ana"):
        say("Always use pnpm.", scope=scope)
    say("Always use yarn.", scope="project:b")
    assert ns.inbox.list() == []
    (card,) = say("Never force push.", scope="project:b").waiting
    ns.inbox.dismiss(card.id)
    assert say("Never force push.", scope="project:c").waiting == []

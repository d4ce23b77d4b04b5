"""`install` and `uninstall`, on settings under a scratch home."""

import json
import subprocess

import pytest
from hooking import context_of, event, repository
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from nightschool import Nightschool
from nightschool.cli.app import app
from nightschool.integrations.claude_code.install import install, uninstall

THEIRS = {"type": "command", "command": "say done"}
SETTINGS = {
    "model": "opus",
    "permissions": {"allow": ["Bash(ls *)"], "ask": ["Bash(nightschool *)"], "deny": []},
    "hooks": {"Stop": [{"hooks": [THEIRS]}], "SessionEnd": []},
}
STATE = {"userName": "Zoë", "mcpServers": {"other": {"command": "other", "env": {"KEY": "fake-otter-4471"}}}}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (home := tmp_path / "home" / ".claude").mkdir(parents=True)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home))
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    monkeypatch.chdir(repository(tmp_path / "shop"))
    return home


def cli(*arguments, status=0):
    result = CliRunner().invoke(app, [*map(str, arguments)])
    assert result.exit_code == status, result.output
    return result.output


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def read(path):
    return json.loads(path.read_text())


def test_install_adds_its_parts_keeps_the_rest_is_repeatable_and_is_undone_to_the_byte(home):
    (home / "settings.json").write_text(json.dumps(SETTINGS, indent="\t").replace("\n", "\r\n"), newline="")
    (home / ".claude.json").write_text(json.dumps(STATE, indent=2, ensure_ascii=False))
    before = files(home)
    shown = cli("install", "claude-code")
    assert all(words in shown for words in ("settings.json", "added the Stop hook", "MCP server", "/learn", "--folder"))
    merged = read(home / "settings.json")
    assert merged["model"] == "opus" and merged["hooks"]["Stop"][0] == {"hooks": [THEIRS]}
    assert len(merged["hooks"]) == 6 and len(merged["permissions"]["ask"]) == 3
    assert set(read(home / ".claude.json")["mcpServers"]) == {"other", "nightschool"}
    assert "disable-model-invocation: true" in (home / "skills/learn/SKILL.md").read_text()
    installed = files(home)
    assert "fake-otter" not in shown and sum(b"fake-otter" in text for text in installed.values()) == 1
    assert "Nothing needed to change" in cli("install", "claude-code") and files(home) == installed
    assert "removed the Stop hook" in cli("uninstall", "claude-code") and files(home) == before
    assert "Nothing needed to change" in cli("uninstall", "claude-code") and files(home) == before


def test_without_a_config_folder_the_files_are_under_the_home_folder(home, monkeypatch):
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    monkeypatch.setenv("HOME", str(home.parent))
    install([])
    assert set(files(home.parent)) == {
        home / "settings.json",
        home / "skills/learn/SKILL.md",
        home.parent / ".claude.json",
    }
    uninstall()
    assert list(home.parent.rglob("*")) == [home]


def test_the_installed_command_works_with_awkward_paths_and_ignores_the_projects_modules(home, tmp_path):
    with Nightschool(path := tmp_path / "it's $HOME; here" / "a b.db", workspace="my work") as ns:
        ns.remember("Never push to main.")
    cli("install", "claude-code", "--db", tmp_path / "first.db")
    assert "updated" in cli("install", "claude-code", "--db", path, "-w", "my work")
    ((hook,),) = (group["hooks"] for group in read(home / "settings.json")["hooks"]["SessionStart"])
    (tmp_path / "shop" / "json.py").write_text("raise SystemExit(3)")
    sent = event("SessionStart", tmp_path / "shop", source="startup")
    done = subprocess.run(hook["command"], shell=True, input=sent, capture_output=True, text=True, check=True)
    assert "Never push to main." in context_of(done.stdout)
    assert read(home / ".claude.json")["mcpServers"]["nightschool"]["args"][-4:] == [
        "--db",
        str(path),
        "--workspace",
        "my work",
    ]


def test_a_project_install_writes_unshared_files_and_can_set_the_folder(ns, home, tmp_path, monkeypatch):
    (shop := tmp_path / "shop").joinpath("src").mkdir()
    monkeypatch.chdir(shop / "src")
    cli("install", "claude-code", "--project", "--folder")
    assert set(files(shop)) == {shop / ".claude/settings.local.json", shop / ".claude/skills/learn/SKILL.md"}
    assert list(read(home / ".claude.json")["projects"][str(shop)]["mcpServers"]) == ["nightschool"]
    cli("uninstall", "claude-code", "--project")
    assert files(home) == {} and not (shop / ".claude").exists()
    ns.remember("Never push to main.", scope=f"project:{shop}")
    ns.learn()
    assert "Never push to main." in (shop / ".nightschool/MEMORY.md").read_text()


@pytest.mark.parametrize("text", [b"{,}", b"[]", b'{"mcpServers": []}', b'{"a": "\xff"}'])
def test_a_file_that_cannot_be_read_is_refused_and_nothing_is_written(home, text):
    (home / ".claude.json").write_bytes(text)
    for command in ("install", "uninstall"):
        assert ".claude.json" in cli(command, "claude-code", status=1)
    assert files(home) == {home / ".claude.json": text}


def test_the_users_own_skill_server_links_and_later_changes_stay(home, tmp_path):
    (home / "skills/learn").mkdir(parents=True)
    (home / "skills/learn/SKILL.md").write_text("Teach me a topic.")
    (home / ".claude.json").write_text('{"mcpServers": {"nightschool": {"url": "http://127.0.0.1:8750/mcp"}}}')
    theirs = files(home)
    (dotfile := tmp_path / "dotfile.json").write_text("{}")
    (home / "settings.json").symlink_to(dotfile)
    assert cli("install", "claude-code").count("kept your own") == 2
    changed = read(dotfile)
    changed["hooks"]["Stop"][0]["hooks"].append(THEIRS)
    dotfile.write_text(json.dumps(changed))
    cli("uninstall", "claude-code")
    assert read(dotfile) == {"hooks": {"Stop": [{"hooks": [THEIRS]}]}}
    assert files(home) == theirs | {home / "settings.json": dotfile.read_bytes()}


VALUES = st.recursive(
    st.none() | st.integers() | st.text(st.characters(), max_size=4) | st.just("\ud83d"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["hooks", "command"]), inner),
    max_leaves=5,
)
LISTS = st.lists(VALUES, max_size=2)
SHAPES = {
    "hooks": st.dictionaries(st.sampled_from(["Stop", "SessionEnd", "PreToolUse"]), LISTS),
    "permissions": st.dictionaries(st.sampled_from(["ask", "allow"]), LISTS),
    "other": VALUES,
}


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.fixed_dictionaries({}, optional=SHAPES))
def test_uninstall_gives_back_any_settings(home, theirs):
    (path := home / "settings.json").write_text(json.dumps(theirs))
    assert install(["--db", "a"]) and install(["--db", "b"]) and uninstall()
    assert read(path) == theirs and list(files(home)) == [path]

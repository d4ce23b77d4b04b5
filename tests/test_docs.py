"""The docs' examples run, and the docs leave nothing out."""

import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from nightschool.cli.app import app
from nightschool.model.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
IDS_AND_SPACES = re.compile(r"\b[0-9a-f]{15}\b|\s+|─+")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def commands(group, prefix=""):
    for name, command in getattr(group, "commands", {}).items():
        yield f"{prefix}{name}", command
        yield from commands(command, f"{prefix}{name} ")


@pytest.mark.parametrize(
    "code", [code for page in PAGES for code in blocks(page, "python")], ids=lambda code: code[-40:]
)
def test_a_python_example_runs(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code, {"__name__": "__main__"})


def test_the_readme_shows_what_its_commands_print(monkeypatch):
    monkeypatch.chdir(ROOT)
    steps = "".join(blocks(ROOT / "README.md", "console")).split("$ nightschool ")[1:]
    assert steps
    for step in steps:
        command, *shown = step.splitlines()
        printed = IDS_AND_SPACES.sub("", CliRunner().invoke(app, shlex.split(command)).stdout)
        assert [line for line in shown if line != "…" and IDS_AND_SPACES.sub("", line) not in printed] == []


def test_every_command_has_help_and_is_documented():
    page = (ROOT / "docs" / "cli.md").read_text()
    assert [name for name, command in commands(get_command(app)) if not command.help or f"`{name}" not in page] == []


def test_every_setting_is_documented():
    page = (ROOT / "docs" / "settings.md").read_text()
    assert [name for name in Settings.model_fields if f"`{name}`" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]

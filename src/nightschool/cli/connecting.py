"""Commands that connect an agent: the MCP server, Claude Code's hook, installing both, and pausing."""

import logging
import os
import sys
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from nightschool.cli import show
from nightschool.cli.options import Global, Scope, current_project
from nightschool.cli.running import stay_up
from nightschool.importers.projects import project_scope
from nightschool.model.errors import InvalidInput
from nightschool.model.scopes import GLOBAL

if TYPE_CHECKING:
    from nightschool.client import Nightschool
    from nightschool.integrations.claude_code.install import Change

Host = Annotated[Literal["claude-code"], typer.Argument(help="The agent.")]
Project = Annotated[bool, typer.Option("--project", help="Only for the project that this folder belongs to.")]


def mcp(
    ns: "Nightschool",
    scope: Scope = None,
    agent: Annotated[str | None, typer.Option(help="The agent whose tools to offer.")] = None,
    project: Annotated[bool, typer.Option("--project", help="Act in this folder's project, known or not.")] = False,
    global_: Global = False,
) -> None:
    """Offer the agent's tools over MCP on standard input and output, and run the background jobs."""
    from nightschool.integrations.claude_code.handler import answering_hooks

    here = project_scope(os.environ.get("CLAUDE_PROJECT_DIR") or Path.cwd()) if project else None
    bound = ns.bind(scope or here or next(iter(current_project(ns, global_)), None))
    bound.tools(agent)  # A bad name is refused now, and not on every call.
    stay_up(logging.WARNING)
    with answering_hooks(ns.start(), given_db()), suppress(KeyboardInterrupt):
        from nightschool.integrations.mcp import serve_stdio

        serve_stdio(bound, agent)


def hook() -> None:
    """Answer the Claude Code hook event on standard input. It always exits 0."""
    from nightschool.integrations.claude_code import hook

    hook.main(sys.argv[1:])


def install(
    ns: "Nightschool",
    host: Host,
    project: Project = False,
    folder: Annotated[
        bool | None, typer.Option(help="Write MEMORY.md and MISTAKES.md in this project. Default: ask.")
    ] = None,
) -> None:
    """Add the hooks, the tools and /learn to Claude Code, for you or for one project."""
    from nightschool.integrations.claude_code import install

    status, root = ns.status(), _root()
    in_file = "://" not in status.database  # A URL may hold a password, which no settings file should.
    options = [*["--db", status.database] * in_file, "--workspace", status.workspace]
    _show(install.install(options, root if project else None), "Start a new Claude Code session to use it.")
    if not in_file:
        show.note("Set NIGHTSCHOOL_DB to the database's URL where Claude Code starts.", "yellow")
    if folder is None and (project or (root / ".git").exists()) and not ns.settings.get(scope=_scope()).folder:
        offer = "this project's MEMORY.md and MISTAKES.md in its .nightschool folder"
        if sys.stdin.isatty():
            folder = typer.confirm(f"Keep {offer}?")
        else:
            show.note(f"Add --folder to keep {offer}.")
    if folder:
        ns.settings.update(scope=_scope(), folder=root)
        show.say(f"MEMORY.md and MISTAKES.md will be kept in {root / '.nightschool'}.")


def uninstall(host: Host, project: Project = False) -> None:
    """Take out what `install` added. What was learned stays."""
    from nightschool.integrations.claude_code import install

    try:
        _show(install.uninstall(_root() if project else None), "What was learned stays, until `nightschool erase`.")
    except InvalidInput as error:
        show.fail(str(error))


def pause(ns: "Nightschool", project: Project = False, scope: Scope = None) -> None:
    """Stop recording, everywhere or for one project. What was learned is still used."""
    scope = scope or (_scope() if project else GLOBAL)
    ns.settings.update(scope=scope, paused=True)
    show.say(f"Recording is paused {'everywhere' if scope == GLOBAL else f'in {scope}'}, until `nightschool resume`.")


def resume(ns: "Nightschool", project: Project = False, scope: Scope = None) -> None:
    """End a pause: the one for everywhere, or that of one project."""
    scope = scope or (_scope() if project else GLOBAL)
    if ns.settings.update(scope=scope, paused=None).paused:
        return show.say("Recording is still paused everywhere. Run `nightschool resume` alone to end that.")
    show.say(f"Recording is on{'' if scope == GLOBAL else f' in {scope}'}.")
    if ns.settings.get(scope=_scope()).paused:
        show.say("This project is paused by itself. Add --project to end that.")
    return None


def given_db() -> str | None:
    """The `--db` of the command that is running."""
    db: str | None = typer.main.get_current_context().obj.get("db")  # type: ignore[attr-defined]
    return db


def _scope() -> str:
    return project_scope(Path.cwd())


def _root() -> Path:
    return Path(_scope().partition(":")[2])


def _show(changes: list["Change"], then: str) -> None:
    for file, its in groupby(changes, key=lambda change: change.file):
        show.say(str(file), "bold")
        for change in its:
            show.say(change.what, indent=2)
    show.say(then if changes else "Nothing needed to change.")

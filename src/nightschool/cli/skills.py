"""Commands on skills, and on the agents that use them."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nightschool.cli import show
from nightschool.cli.options import Json, Scope, command
from nightschool.language.sanitise import printable

if TYPE_CHECKING:
    from nightschool.client import Nightschool
    from nightschool.model.skills import Skill

app = typer.Typer()

Name = Annotated[str, typer.Argument(help="The skill's name.")]
_DIFF_STYLES = {"+": "green", "-": "red", "@": "dim"}


def show_lines(text: str, *, diff: bool = False) -> None:
    for line in text.splitlines():
        show.say(line, _DIFF_STYLES.get(line[:1], "") if diff else "", indent=len(line) - len(line.lstrip(" ")))


def _list(found: Sequence["Skill"], empty: str | None = None) -> None:
    rows = ((s.name, s.version, None if s.scope == "global" else s.scope, s.description) for s in found)
    show.table(None, ("name", "version", "scope", "description"), rows, empty=empty)


@app.callback(invoke_without_command=True)
@command
def skills(ns: "Nightschool", scope: Scope = None, json: Json = False) -> None:
    """List skills, or load, choose and write them."""
    found = ns.bind(scope).skills.list()
    return show.json(found) if json else _list(found, "No skills yet. Try `nightschool skills load FOLDER`.")


@app.command()
@command
def load(
    ns: "Nightschool",
    path: Annotated[Path, typer.Argument(help="A folder of skills, or one file.")],
    json: Json = False,
) -> None:
    """Load skills. A changed file is a new version. Exits with 1 if any file could not be read."""
    loaded = ns.skills.load(path)
    if json:
        show.json(loaded)
    else:
        _list(loaded.changed)
        show.say(f"Loaded {show.count(len(loaded.changed), 'skill')}; {len(loaded.unchanged)} unchanged.")
        for problem in loaded.problems:
            show.note(str(problem), "red")
    raise typer.Exit(1 if loaded.problems else 0)


@app.command("show")
@command
def show_skill(ns: "Nightschool", name: Name, json: Json = False) -> None:
    """Print a skill's instructions, with the workspace's notes on top."""
    return show.json(ns.skills.get(name)) if json else show_lines(ns.skills.instructions(name))


@app.command()
@command
def choose(
    ns: "Nightschool",
    request: Annotated[str, typer.Argument(help="The task.")],
    scope: Scope = None,
    agent: Annotated[str | None, typer.Option(help="Choose among this agent's skills.")] = None,
    json: Json = False,
) -> None:
    """Name the skill that fits a task."""
    skill = ns.bind(scope).agents.skill(agent, request)
    return show.json(skill) if json else _list([skill] if skill else [], "No skill fits.")


@app.command()
@command
def versions(ns: "Nightschool", name: Name, json: Json = False) -> None:
    """Show what each version changed. `nightschool inbox undo ID` takes one back."""
    from nightschool.language.documents.skill_files import diff

    found, zone = ns.skills.versions(name), ns.settings.get().zone
    if json:
        return show.json(found)
    for before, skill in zip([None, *found], found, strict=False):
        show.say(f"Version {skill.version}, {show.day(skill.at, zone)}, id {skill.id}", "bold")
        show_lines(diff(before, skill) if before else "", diff=True)
    return None


@app.command()
@command
def write(
    ns: "Nightschool",
    folder: Annotated[Path, typer.Argument(help="Where to write them.")],
    names: Annotated[list[str] | None, typer.Argument(help="The skills. Default: all.")] = None,
) -> None:
    """Write skills out as NAME/SKILL.md, with their approved changes."""
    for file in ns.skills.write(folder, *names or ()):
        typer.echo(printable(str(file)))


@app.command()
@command
def research(
    ns: "Nightschool",
    topic: Annotated[str, typer.Argument(help="What the skill is for.")],
    sources: Annotated[
        list[str] | None, typer.Argument(help="Files or URLs. Default: recorded documents, and search_url.")
    ] = None,
    scope: Scope = None,
    json: Json = False,
) -> None:
    """Have the language model propose a skill, or changes to one, from outside practice."""
    found = ns.bind(scope).skills.research(topic, sources=sources or ())
    if json:
        return show.json(found)
    for problem in found.problems:
        show.note(str(problem), "yellow")
    for suggestion in found.suggestions:
        show.say(suggestion.reason, "bold")
        show_lines(ns.inbox.get(suggestion.id).details["diff"], diff=True)
    waiting = show.count(len(found.suggestions), "suggestion")
    return show.say(f"Read {show.count(len(found.sources), 'source')}, and put {waiting} in the inbox.")


@app.command()
@command
def agents(
    ns: "Nightschool",
    name: Annotated[str | None, typer.Argument(help="An agent to define. Default: list them.")] = None,
    skill: Annotated[
        list[str] | None, typer.Option(help="One of its skills; repeat it for more. Default: all.")
    ] = None,
    reads: Annotated[list[str] | None, typer.Option(help="A scope that it reads; repeat it for more.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Remove the agent, and keep what it learned.")] = False,
    json: Json = False,
) -> None:
    """List agents, or define one: a name with skills and scopes."""
    if name and remove:
        ns.agents.remove(name)
    elif name:
        old = ns.agents.get(name)
        ns.agents.define(name, skills=skill or old.skills, scopes=reads or old.scopes)
    found = ns.agents.list()
    rows = ((agent.name, ", ".join(agent.scopes), ", ".join(agent.skills) or "all") for agent in found)
    return show.json(found) if json else show.table(None, ("name", "reads", "skills"), rows, empty="No agents.")

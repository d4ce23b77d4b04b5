"""Commands that look after the database: status, config, export and erase."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from nightschool.cli import show
from nightschool.cli.options import Json, Scope

if TYPE_CHECKING:
    from nightschool.client import Nightschool


def status(ns: "Nightschool", json: Json = False) -> None:
    """Show counts, the last run of each job, and why anything is stuck."""
    found = ns.status()
    if json:
        return show.json(found)
    zone = ns.settings.get().zone
    show.say(f"Workspace {found.workspace} in {found.database}", "bold")
    show.say(f"{show.count(found.events, 'event')}, {found.unread:,} unread")
    show.say(f"{show.count(found.memories, 'memory', 'memories')}, {found.waiting:,} waiting in the inbox")
    show.say(f"Embedding model: {found.embedder}")
    if used := found.budget:
        spent = f"{used.calls:,} of {used.max_calls:,} calls and {used.tokens:,} of {used.max_tokens:,} tokens"
        show.say(f"Language model: {found.llm}, {spent} used today")
    for problem in found.problems:
        show.say(problem, "red")
    rows = (
        (
            job.name,
            f"{job.interval:g} s",
            run and f"{run.at.astimezone(zone):%Y-%m-%d %H:%M}",
            run and (run.error or show.counts(run.counts)),
        )
        for job in found.jobs
        for run in [job.last_run]
    )
    return show.table("Jobs", ("job", "every", "last run", "result"), rows)


def config(
    ns: "Nightschool",
    name: Annotated[str | None, typer.Argument(help="A setting, or intervals.JOB.")] = None,
    value: Annotated[str | None, typer.Argument(help="Its new value.")] = None,
    unset: Annotated[bool, typer.Option("--unset", help="Put it back to its default.")] = False,
    scope: Scope = None,
    json: Json = False,
) -> None:
    """Show the settings, or change one."""
    settings = ns.settings.get(scope=scope)
    field, _, job = (name or "").replace("-", "_").partition(".")
    if name and field not in type(settings).model_fields:
        show.fail(f"no setting {name!r}; the settings are: {', '.join(type(settings).model_fields)}")
    if name and (unset or value is not None):
        new: Any = None if unset else value
        if job:
            new = {key: seconds for key, seconds in (settings.intervals | {job: new}).items() if seconds is not None}
        settings = ns.settings.update(scope=scope, **{field: new})
    values = settings.model_dump(mode="json", include={field} if name else None)
    if json:
        return show.json(values)
    rows = (
        (key, "-" if now in (None, {}) else now, type(settings).model_fields[key].description)
        for key, now in values.items()
    )
    return show.table(None, ("setting", "value", "meaning"), rows)


def export(
    ns: "Nightschool",
    path: Annotated[Path, typer.Argument(help="The file to write, such as backup.jsonl.")],
    scope: Scope = None,
) -> None:
    """Write the workspace, or one scope, to a file that `learn` reads back."""
    ns.export(path, scope)
    show.say(f"Exported to {path}. It includes private text.")


def erase(
    ns: "Nightschool",
    memory: Annotated[str | None, typer.Argument(help="A memory's id.")] = None,
    session: Annotated[str | None, typer.Option(help="A session.")] = None,
    scope: Scope = None,
    everything: Annotated[bool, typer.Option("--all", help="The whole workspace.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    json: Json = False,
) -> None:
    """Remove a memory, a session, a scope or the workspace for good, down to the bytes."""
    if [memory is not None, session is not None or scope is not None, everything].count(True) != 1:
        show.fail("name one thing to erase: a memory's id, --session, --scope or --all")
    what = (
        f"memory {memory!r}"
        if memory
        else f"session {session!r}"
        if session
        else f"scope {scope!r}"
        if scope
        else "this workspace"
    )
    if not yes:
        typer.confirm(f"Erase {what}? It cannot be undone or imported again", abort=True, err=True)
    erased = (
        ns.erase(scope=scope, session=session, workspace=everything) if memory is None else ns.memories.erase(memory)
    )
    if json:
        show.json(erased)
    else:
        memories = show.count(erased.memories, "memory", "memories")
        events, blanked = (show.count(number, "event") for number in (erased.events, erased.blanked))
        show.say(f"Erased {events} and {memories}, and blanked words in {blanked}.")
    if memory is None and not (erased.events or erased.memories):
        show.note(f"There was nothing in {what}. Check the name, unless it was erased before.", "yellow")
    if not (erased.clean or erased.again):
        show.note("No query can read it now. Old bytes stay in PostgreSQL's files until the server writes over them.")
    if erased.again:
        show.fail(
            "old bytes are still on the disk, since another program is reading or a file cannot be written: erase again"
        )

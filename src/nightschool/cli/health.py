"""Commands for whoever runs Nightschool: backup and doctor."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nightschool.cli import show
from nightschool.cli.options import Json

if TYPE_CHECKING:
    from nightschool.client import Nightschool


def backup(ns: "Nightschool", path: Annotated[Path, typer.Argument(help="The file to write.")]) -> None:
    """Copy the whole database, with every workspace. It is safe while Nightschool runs."""
    ns.backup(path)
    show.say(f"Backed up to {path}. It includes private text.")


def doctor(
    ns: "Nightschool",
    rebuild: Annotated[bool, typer.Option("--rebuild", help="First make the indexes and vectors again.")] = False,
    json: Json = False,
) -> None:
    """Check the database, the models and the jobs."""
    checkup = ns.doctor(rebuild=rebuild)
    if json:
        show.json(checkup)
    else:
        rows = ((check.name, "failed" if check.problems else "ok", check.subject) for check in checkup.checks)
        show.table(None, ("check", "result", "of"), rows)
    for problem in checkup.problems:
        show.note(problem, "red")
    if checkup.problems:
        raise typer.Exit(1)

"""Commands on the voice profile and the edits behind it."""

from typing import TYPE_CHECKING, Annotated

import typer

from nightschool.cli import show
from nightschool.cli.memories import list_memories
from nightschool.cli.options import Json, Scope, command

if TYPE_CHECKING:
    from nightschool.client import Nightschool

app = typer.Typer()

_MARKED = {"kept": "{}", "removed": "[-{}-]", "added": "{{+{}+}}"}  # As `git diff --word-diff` writes them.


@app.callback(invoke_without_command=True)
@command
def voice(ns: "Nightschool", scope: Scope = None, json: Json = False) -> None:
    """Show the voice profile: the approved habits of the workspace, or of a scope."""
    found = ns.voice.profile(scope)
    if json:
        show.json(found)
    else:
        list_memories(ns, found, None, "No approved habits yet. Try `nightschool record edit`, then see the inbox.")


@app.command()
@command
def edits(
    ns: "Nightschool",
    scope: Scope = None,
    limit: Annotated[int, typer.Option("--limit", "-n", help="At most this many.")] = 20,
    json: Json = False,
) -> None:
    """List the latest edits, with what was removed and added."""
    found, zone = ns.voice.edits(scope=scope, limit=limit), ns.settings.get().zone
    if json:
        return show.json(found)
    rows = (
        (edit.id, show.day(edit.at, zone), edit.scope, "".join(_MARKED[p.change].format(p.text) for p in edit.diff))
        for edit in found
    )
    return show.table(None, ("id", "date", "scope", "edit"), rows, empty="No edits are recorded.")

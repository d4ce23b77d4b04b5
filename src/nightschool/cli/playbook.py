"""The command that shows what worked and what failed."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from nightschool.cli import show
from nightschool.cli.options import Global, Json, Scope, command, current_project

if TYPE_CHECKING:
    from collections.abc import Sequence

    from nightschool.client import Nightschool
    from nightschool.model.playbook import Entry

app = typer.Typer()


@app.callback(invoke_without_command=True)
@command
def playbook(
    ns: "Nightschool",
    scope: Scope = None,
    outcome: Annotated[str | None, typer.Option(help="success or failure.")] = None,
    category: Annotated[str | None, typer.Option(help="Only this kind of failure, such as timeout.")] = None,
    json: Json = False,
) -> None:
    """List what worked and what failed. Without --scope, the whole workspace."""
    narrowed: dict[str, Any] = {"outcome": outcome, "category": category}
    _show(ns, ns.playbook.list(scope=scope, **narrowed), json, "Nothing yet. Record tasks or tool calls, then learn.")


@app.command()
@command
def similar(
    ns: "Nightschool",
    request: Annotated[str, typer.Argument(help="The task at hand.")],
    scope: Scope = None,
    everywhere: Global = False,
    json: Json = False,
) -> None:
    """Show how tasks like this one went."""
    found = ns.playbook.similar(request, scope=scope or current_project(ns, everywhere))
    _show(ns, found, json, "No task like this is in the playbook.")


def _show(ns: "Nightschool", entries: "Sequence[Entry]", json: bool, empty: str) -> None:
    if json:
        return show.json(entries)
    zone = ns.settings.get().zone
    rows = (
        (e.id, show.day(e.at, zone), e.scope, e.category or e.outcome, e.reinforced or None, e.text) for e in entries
    )
    return show.table(None, ("id", "date", "scope", "kind", "reinforced", "text"), rows, empty=empty)

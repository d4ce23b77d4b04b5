"""The command that lists feedback by what it means."""

from typing import TYPE_CHECKING, Annotated

import typer

from nightschool.cli import show
from nightschool.cli.options import Json, Scope, command

if TYPE_CHECKING:
    from nightschool.client import Nightschool

app = typer.Typer()


@app.callback(invoke_without_command=True)
@command
def feedback(
    ns: "Nightschool",
    scope: Scope = None,
    limit: Annotated[int | None, typer.Option("--limit", "-n", help="At most this many.")] = None,
    json: Json = False,
) -> None:
    """List what was rejected or edited, grouped by meaning and counted."""
    groups = ns.feedback.list(scope=scope, limit=limit)
    if json:
        return show.json(groups)
    zone = ns.settings.get().zone
    rows = (
        (
            group.count,
            show.day(group.last_seen, zone),
            group.scope,
            group.preference,
            "; ".join(group.reasons or group.decisions),
        )
        for group in groups
    )
    empty = "Nothing was rejected or edited in the last 90 days. See `nightschool record feedback --help`."
    return show.table(None, ("count", "date", "scope", "read as", "reason or decision"), rows, empty=empty)

"""Commands that give things back: context, search and profile."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from nightschool.cli import show
from nightschool.cli.memories import list_memories
from nightschool.cli.options import Global, Json, Scopes, current_project
from nightschool.model.scopes import EVERY_SCOPE

if TYPE_CHECKING:
    from nightschool.client import Nightschool
    from nightschool.model.results import Hit


def context(
    ns: "Nightschool",
    request: Annotated[str, typer.Argument(help="What the agent is about to do.")],
    scope: Scopes = None,
    max_tokens: Annotated[int, typer.Option(help="The budget, at 4 bytes a token.")] = 800,
    session: Annotated[str | None, typer.Option(help="Add this session's corrections.")] = None,
    task: Annotated[str | None, typer.Option(help="Note what is supplied for the task of this id.")] = None,
    action: Annotated[str | None, typer.Option(help="Note what is supplied for the action of this id.")] = None,
    private: Annotated[bool, typer.Option(help="Include private text.")] = True,
    global_: Global = False,
    json: Json = False,
) -> None:
    """Print what to put in the prompt for a request. Inside a known project, that project's lessons are included."""
    found = ns.context(
        request,
        scope=_scopes(ns, scope, global_),
        max_tokens=max_tokens,
        session=session,
        task=task,
        action=action,
        private=private,
    )
    if json:
        show.json(found)
    elif found.text:
        typer.echo(found.text)
    else:
        show.note("Nothing relevant is known yet.")


def _scopes(ns: "Nightschool", named: list[str] | None, global_: bool) -> list[str]:
    project = current_project(ns, global_ or bool(named))
    for scope in project:
        show.note(f"Including {scope}. Use --global to leave it out.")
    return named or project


def search(
    ns: "Nightschool",
    query: Annotated[str, typer.Argument(help="Words or a question.")],
    scope: Scopes = None,
    limit: Annotated[int, typer.Option("--limit", "-n", help="How many results.")] = 10,
    within: Annotated[str, typer.Option(help="all, memories or history.")] = "all",
    as_of: Annotated[str | None, typer.Option(help="What was true and said by this time.", metavar="DATE")] = None,
    json: Json = False,
) -> None:
    """Search memories and history. Without --scope, the whole workspace."""
    narrowed: dict[str, Any] = {"within": within, "as_of": as_of}
    hits = ns.search(query, limit=limit, scope=scope or EVERY_SCOPE, **narrowed)
    if json:
        return show.json(hits)
    zone = ns.settings.get().zone
    rows = (
        (hit.id if hit.type == "memory" else None, show.day(hit.at, zone), hit.scope, _what(hit), hit.text)
        for hit in hits
    )
    return show.table(None, ("id", "date", "scope", "kind", "text"), rows, empty="Nothing matches.")


def _what(hit: "Hit") -> str:
    return f"{hit.role} said" if hit.kind == "message" else hit.kind


def profile(ns: "Nightschool", scope: Scopes = None, global_: Global = False, json: Json = False) -> None:
    """Show what is known of the user, in five layers."""
    found = ns.profile(_scopes(ns, scope, global_))
    if json:
        return show.json(found)
    zone = ns.settings.get().zone
    for layer in ("identity", "preferences", "context", "commitments"):
        list_memories(ns, getattr(found, layer), layer.capitalize())
    show.table(
        "History", ("date", "kind", "text"), ((show.day(item.at, zone), item.kind, item.text) for item in found.history)
    )
    if not any(vars(found).values()):
        show.note("Nothing is known yet. Try `nightschool onboard` or `nightschool learn PATH`.")
    return None

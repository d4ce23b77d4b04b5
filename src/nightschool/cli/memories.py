"""Commands on memories: listing, explaining and changing them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from nightschool.cli import show
from nightschool.cli.options import Id, Json, Scope, command

if TYPE_CHECKING:
    from nightschool.client import Nightschool
    from nightschool.model.memories import Memory

app = typer.Typer()


def list_memories(ns: "Nightschool", found: Sequence["Memory"], title: str | None, empty: str | None = None) -> None:
    zone = ns.settings.get().zone
    rows = (
        (
            m.id,
            show.day(m.at, zone),
            m.scope,
            m.kind,
            None if m.status == "active" else m.status,
            show.day(m.due, zone),
            m.text,
        )
        for m in found
    )
    show.table(title, ("id", "date", "scope", "kind", "status", "due", "text"), rows, empty=empty)


@app.callback(invoke_without_command=True)
@command
def memories(
    ns: "Nightschool",
    scope: Scope = None,
    kind: Annotated[str | None, typer.Option(help="Only this kind, such as rule or commitment.")] = None,
    status: Annotated[str, typer.Option(help="active, superseded, retired or all.")] = "active",
    limit: Annotated[int | None, typer.Option("--limit", "-n", help="At most this many.")] = None,
    json: Json = False,
) -> None:
    """List memories, or change one. Without --scope, the whole workspace."""
    narrowed: dict[str, Any] = {"kind": kind, "status": None if status == "all" else status}
    found = ns.memories.list(scope=scope, limit=limit, **narrowed)
    if json:
        show.json(found)
    else:
        list_memories(ns, found, None, "No memories yet. Try `nightschool learn PATH` or `nightschool remember TEXT`.")


@app.command()
@command
def edit(
    ns: "Nightschool",
    id: Id,
    text: Annotated[str | None, typer.Argument(help="The new wording.")] = None,
    pin: Annotated[bool | None, typer.Option("--pin/--unpin", help="A pinned memory is in every context.")] = None,
    json: Json = False,
) -> None:
    """Reword, pin or unpin a memory."""
    _changed(ns, ns.memories.update(id, text, pinned=pin), json)


@app.command()
@command
def retire(ns: "Nightschool", id: Id, json: Json = False) -> None:
    """Take a memory out of search and prompts, or close a commitment."""
    _changed(ns, ns.memories.retire(id), json)


@app.command()
@command
def restore(ns: "Nightschool", id: Id, json: Json = False) -> None:
    """Bring back a retired or superseded memory."""
    _changed(ns, ns.memories.restore(id), json)


def _changed(ns: "Nightschool", memory: "Memory", json: bool) -> None:
    if json:
        show.json(memory)
    else:
        list_memories(ns, [memory], None)


def why(ns: "Nightschool", id: Id, json: Json = False) -> None:
    """Show the words that a memory came from, and what was true before and after it."""
    found = ns.memories.why(id)
    if json:
        return show.json(found)
    memory, zone = found.memory, ns.settings.get().zone
    until = f" until {show.day(memory.valid_until, zone)}" if memory.valid_until else ""
    show.say(memory.text, "bold")
    show.say(f"{memory.status} {memory.kind} in {memory.scope}, from {show.day(memory.valid_from, zone)}{until}")
    show.say(f"source {memory.source}, confidence {memory.confidence:.2f}. {found.reason or ''}")
    show.table(
        "Evidence", ("date", "session", "words"), ((show.day(q.at, zone), q.session, q.text) for q in found.quotes)
    )
    list_memories(ns, found.replaced, "It replaced")
    list_memories(ns, [found.replaced_by] if found.replaced_by else [], "It was replaced by")
    return None

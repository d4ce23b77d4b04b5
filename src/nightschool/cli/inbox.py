"""Commands on the inbox: listing it, acting on one suggestion, and reviewing them one by one."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from nightschool.cli import show
from nightschool.cli.options import Id, Json, Scope, command
from nightschool.cli.skills import show_lines
from nightschool.model.errors import InvalidInput, NotFound

if TYPE_CHECKING:
    from nightschool.client import Nightschool
    from nightschool.model.suggestions import Suggestion

app = typer.Typer()

_QUOTES_SHOWN = 3


def list_suggestions(found: Sequence["Suggestion"], title: str | None, empty: str | None = None) -> None:
    rows = (
        (
            s.id,
            s.scope,
            s.kind,
            None if s.status == "waiting" else s.status,
            s.count if s.count > 1 else None,
            f"{s.text} — {s.reason}",
        )
        for s in found
    )
    show.table(title, ("id", "scope", "kind", "status", "seen", "text"), rows, empty=empty)


@app.callback(invoke_without_command=True)
@command
def inbox(
    ns: "Nightschool",
    scope: Scope = None,
    status: Annotated[
        str, typer.Option(help="waiting, applied, approved, dismissed, answered, undone or all.")
    ] = "waiting",
    json: Json = False,
) -> None:
    """List what waits for your decision, or act on it. `--status applied` is what was learned by itself."""
    found = ns.inbox.list(scope=scope, status=None if status == "all" else status)
    if json:
        show.json(found)
    else:
        list_suggestions(found, None, "Nothing is waiting." if status == "waiting" else "There are none.")


@app.command()
@command
def review(ns: "Nightschool", scope: Scope = None) -> None:
    """Go through the waiting suggestions one by one."""
    waiting = sorted(ns.inbox.list(scope=scope), key=lambda card: (-card.chance, card.created_at))
    for number, suggestion in enumerate(waiting, 1):
        try:
            card = ns.inbox.get(suggestion.id)
        except NotFound:  # An earlier answer made it pointless.
            continue
        _show_card(ns, card, f"{number} of {len(waiting)}")
        if not _ask(ns, card):
            break
    show.say(f"{len(ns.inbox.list(scope=scope)) or 'None'} still waiting.")


def _show_card(ns: "Nightschool", card: "Suggestion", place: str) -> None:
    typer.echo()
    show.say(f"{place}: {card.kind} in {card.scope}, confidence {card.confidence:.2f}", "dim")
    show.say(card.text, "bold")
    show.say(f"{card.reason} {card.notice or ''}")
    show_lines(card.details.get("diff", ""), diff=True)
    for quote in card.quotes[-_QUOTES_SHOWN:]:
        if quote.text != card.text:
            show.say(f"From: {quote.text}", indent=2)
    for other in ns.memories.list(scope=card.scope, status=None) if card.replaces else ():
        if other.id in card.replaces:
            show.say(f"{'The other' if card.asks_about_existing else 'Replaces'}: {other.text}", indent=2)


def _ask(ns: "Nightschool", card: "Suggestion") -> bool:
    """False to stop."""
    if card.wants_text:
        return _ask_in_words(ns, card)
    answers = f"{', '.join(card.options)}, or " if card.options else ""
    while True:
        typed = typer.prompt(f"{answers}[a]pprove [e]dit [d]ismiss [s]kip [q]uit", default="s", show_default=False)
        try:
            match typed.strip().lower():
                case "q" | "quit":
                    return False
                case "s" | "skip":
                    return True
                case "a" | "approve":
                    _done(ns.inbox.approve(card.id))
                case "e" | "edit":
                    _done(ns.inbox.approve(card.id, text=typer.prompt("New wording")))
                case "d" | "dismiss":
                    _done(ns.inbox.dismiss(card.id, typer.prompt("Reason", default="", show_default=False) or None))
                case answer if answer in ("y", "n", "yes", "no", *map(str.lower, card.options)):
                    _done(ns.inbox.answer(card.id, answer))
                case _:
                    continue
            return True
        except InvalidInput as error:
            show.note(str(error), "red")


def _ask_in_words(ns: "Nightschool", card: "Suggestion") -> bool:
    while typed := typer.prompt("Your answer (Enter skips, 'no' dismisses)", default="", show_default=False).strip():
        try:
            _done(ns.inbox.answer(card.id, typed))
            break
        except InvalidInput as error:
            show.note(str(error), "red")
    return True


@app.command()
@command
def approve(
    ns: "Nightschool",
    id: Id,
    text: Annotated[str | None, typer.Option(help="Your own wording.")] = None,
    json: Json = False,
) -> None:
    """Apply a suggestion."""
    _done(ns.inbox.approve(id, text=text), json)


@app.command()
@command
def dismiss(
    ns: "Nightschool", id: Id, reason: Annotated[str | None, typer.Option(help="Why.")] = None, json: Json = False
) -> None:
    """Turn a suggestion down."""
    _done(ns.inbox.dismiss(id, reason), json)


@app.command()
@command
def answer(
    ns: "Nightschool",
    id: Id,
    text: Annotated[str, typer.Argument(help="One of its options, or what is so.")],
    json: Json = False,
) -> None:
    """Answer a question."""
    _done(ns.inbox.answer(id, text), json)


@app.command()
@command
def undo(ns: "Nightschool", id: Id, json: Json = False) -> None:
    """Take back a decision, or something that was learned by itself."""
    _done(ns.inbox.undo(id), json)


@app.command()
@command
def record(ns: "Nightschool", json: Json = False) -> None:
    """Show how well confidence predicts your approval, and what is approved without asking."""
    found = ns.inbox.record()
    if json:
        return show.json(found)
    show.say(f"You approved {found.approved:,} of {show.count(found.decided, 'suggestion')}.")
    if found.auc is not None:
        show.say(f"An approved one was surer than a dismissed one {found.auc:.0%} of the time; 50% is chance.")
    bands = ((f"{b.low:.2f} to {b.high:.2f}", f"{b.approved} of {b.decided}") for b in found.bands)
    show.table("By confidence", ("confidence", "approved"), bands)
    sorts = ((s.type, s.source, s.automatic, f"{s.approved} of {s.decided}") for s in found.sorts)
    return show.table("By type and source", ("type", "source", "automatic: undo this id", "approved"), sorts)


def _done(suggestion: "Suggestion", json: bool = False) -> None:
    if json:
        show.json(suggestion)
    else:
        show.say(f"{suggestion.status.capitalize()}: {suggestion.text} {suggestion.notice or ''}")

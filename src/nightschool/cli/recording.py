"""Commands that record work, for scripts and for hosts that are not written in Python."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from nightschool.cli import show
from nightschool.cli.options import Json, Scope, command

if TYPE_CHECKING:
    from nightschool.client import Nightschool
    from nightschool.model.events import Event

Session = Annotated[str | None, typer.Option(help="The conversation that it belongs to.")]
Skill = Annotated[str | None, typer.Option(help="The skill that was used.")]

app = typer.Typer(help="Record what happened. `learn` then reads it.", no_args_is_help=True)


@app.command()
@command
def message(
    ns: "Nightschool",
    text: Annotated[str, typer.Argument(help="What was said.")],
    role: Annotated[str, typer.Option(help="user, contact, assistant, system or tool.")] = "user",
    session: Session = None,
    scope: Scope = None,
    json: Json = False,
) -> None:
    """Record a message."""
    fields: dict[str, Any] = {"role": role}
    _recorded(ns.bind(scope, session).record.message(text, **fields), json)


@app.command()
@command
def task(
    ns: "Nightschool",
    request: Annotated[str, typer.Argument(help="What was asked for.")],
    outcome: Annotated[str, typer.Option(help="success, failure or dismissed.")],
    approach: Annotated[str | None, typer.Option(help="How it was attempted.")] = None,
    tool: Annotated[list[str] | None, typer.Option(help="A tool that was used; repeat it for more.")] = None,
    error: Annotated[str | None, typer.Option(help="What went wrong.")] = None,
    kind: Annotated[str | None, typer.Option(help="Your own name for this kind of task.")] = None,
    skill: Skill = None,
    id: Annotated[str | None, typer.Option(help="The name that `context --task` was given.")] = None,
    session: Session = None,
    scope: Scope = None,
    json: Json = False,
) -> None:
    """Record a finished task."""
    fields: dict[str, Any] = {"outcome": outcome, "approach": approach, "error": error, "kind": kind, "skill": skill}
    _recorded(ns.bind(scope, session).record.task(request, tools=tool or (), task=id, **fields), json)


@app.command()
@command
def edit(
    ns: "Nightschool",
    draft: Annotated[str, typer.Argument(help="What the agent wrote.")],
    sent: Annotated[str, typer.Argument(help="What was sent.")],
    session: Session = None,
    scope: Scope = None,
    json: Json = False,
) -> None:
    """Record a draft and its sent version, changed or not."""
    _recorded(ns.bind(scope, session).record.edit(draft, sent), json)


@app.command()
@command
def feedback(
    ns: "Nightschool",
    decision: Annotated[str, typer.Argument(help="What the agent did or proposed.")],
    verdict: Annotated[str, typer.Option(help="approved, rejected, edited, up or down.")],
    reason: Annotated[str | None, typer.Option(help="Why.")] = None,
    session: Session = None,
    scope: Scope = None,
    json: Json = False,
) -> None:
    """Record what the user made of a decision."""
    _recorded(ns.bind(scope, session).record.feedback(decision, verdict=verdict, reason=reason), json)


@app.command()
@command
def action(
    ns: "Nightschool",
    what: Annotated[str, typer.Argument(help="What the agent did.")],
    window_days: Annotated[float, typer.Option(help="How long an outcome may take.")] = 14,
    skill: Skill = None,
    agent: Annotated[str | None, typer.Option(help="The agent that did it.")] = None,
    id: Annotated[str | None, typer.Option(help="Your own id, as `context --action` was given it.")] = None,
    session: Session = None,
    scope: Scope = None,
    json: Json = False,
) -> None:
    """Record something that was done, whose outcome comes later."""
    record = ns.bind(scope, session).record
    _recorded(record.action(what, window_days=window_days, skill=skill, agent=agent, id=id), json)


@app.command()
@command
def outcome(
    ns: "Nightschool",
    action: Annotated[str, typer.Argument(help="The action's id.")],
    label: Annotated[str, typer.Argument(help="Such as engaged, churned or escalated.")],
    score: Annotated[float | None, typer.Option(help="From 0, bad, to 1, good.")] = None,
    resolved: Annotated[bool | None, typer.Option(help="Whether the matter was resolved.")] = None,
    at: Annotated[str | None, typer.Option(help="When it happened, in ISO 8601. Default: now.")] = None,
    scope: Scope = None,
    json: Json = False,
) -> None:
    """Record what came of an action."""
    _recorded(ns.bind(scope).record.outcome(action, label=label, score=score, resolved=resolved, at=at), json)


def _recorded(event: "Event", json: bool) -> None:
    if json:
        show.json(event)
    else:
        show.say(f"Recorded {event.kind} {event.id}." if event.seq else "Not recorded: the privacy mode is 'disabled'.")

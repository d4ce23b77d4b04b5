"""Commands on goals, and on the agent that works on them."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from nightschool.cli import show
from nightschool.cli.options import Id, Json, Scope, command

if TYPE_CHECKING:
    from nightschool.client import Nightschool
    from nightschool.model.goals import Goal

app = typer.Typer()


@app.callback(invoke_without_command=True)
@command
def goals(
    ns: "Nightschool",
    scope: Scope = None,
    status: Annotated[str | None, typer.Option(help="active, done or abandoned.")] = None,
    json: Json = False,
) -> None:
    """List the goals that the agent works on, or act on them."""
    wanted: Any = status
    found = ns.goals.list(scope=scope, status=wanted)
    if json:
        return show.json(found)
    rows = ((g.id, g.scope, g.status, g.priority, f"{g.progress:.0%}", f"{g.text} {g.answer or ''}") for g in found)
    empty = 'There are none. Try: nightschool goals add "who owns billing?"'
    return show.table(None, ("id", "scope", "status", "priority", "progress", "goal"), rows, empty=empty)


@app.command()
@command
def add(
    ns: "Nightschool",
    text: Annotated[str, typer.Argument(help="What to find out, such as 'who owns billing?'")],
    criterion: Annotated[
        str | None, typer.Option("--criterion", "-c", help="Patterns to fill, such as '?who owns billing'.")
    ] = None,
    priority: Annotated[int, typer.Option(help="From 1 to 10.")] = 5,
    scope: Scope = None,
    json: Json = False,
) -> None:
    """Set a goal. The daemon works on it."""
    _show(ns.goals.add(text, criterion, priority=priority, scope=scope), json)


@app.command("show")
@command
def show_goal(ns: "Nightschool", id: Id, json: Json = False) -> None:
    """Show a goal's criterion, plan and answer."""
    _show(ns.goals.get(id), json)


@app.command()
@command
def work(ns: "Nightschool", id: Id, json: Json = False) -> None:
    """Go through a goal's plan now."""
    _show(ns.goals.work(id), json)


@app.command()
@command
def abandon(ns: "Nightschool", id: Id, json: Json = False) -> None:
    """Stop working on a goal."""
    _show(ns.goals.abandon(id), json)


@app.command()
@command
def mind(ns: "Nightschool", scope: Scope = None, json: Json = False) -> None:
    """Show the agent's psyche, its tools' records and its working memory."""
    psyche, tools, held = ns.goals.psyche(), ns.goals.tools(), ns.goals.working_memory(scope=scope)
    if json:
        return show.json({"cycles": ns.goals.cycles(), "psyche": psyche, "tools": tools, "working_memory": held})
    show.say(f"{show.count(ns.goals.cycles(), 'cycle')}. Working memory: {held.held}/{held.capacity}.")
    show.say(f"Persona: {psyche.persona or 'none'}")
    rows = ((t.name, t.uses, t.helped, t.failures, "vetoed" if t.vetoed else f"{t.leaning:.2f}") for t in tools)
    show.table("Tools", ("tool", "uses", "helped", "failed", "leaning"), rows)
    return show.table("Working memory", ("scope", "tool", "text"), ((e.scope, e.tool, e.text) for e in held.entries))


def _show(goal: "Goal", json: bool) -> None:
    if json:
        return show.json(goal)
    show.say(f"{goal.id} {goal.text}", "bold")
    show.say(f"{goal.status.capitalize()}, priority {goal.priority}, {goal.progress:.0%} met")
    show.say(f"Criterion: {', '.join(map(' '.join, goal.criterion))}")
    if goal.plan:
        show.say(f"Plan: {', '.join(f'{step.tool} ({step.outcome})' for step in goal.plan)}")
    for id in goal.questions:
        show.say(f"A question waits: nightschool inbox answer {id} TEXT")
    return show.say(f"Answer: {goal.answer}") if goal.answer else None

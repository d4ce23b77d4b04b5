"""Commands that show whether lessons help, and run trials of them."""

from typing import TYPE_CHECKING, Annotated

import typer

from nightschool.cli import show
from nightschool.cli.options import Id, Json, Scope, command

if TYPE_CHECKING:
    from collections.abc import Sequence

    from nightschool.client import Nightschool
    from nightschool.model.impact import Difference, Effect, Results, Week

_REACH = 10  # Characters on each side of zero, for 50 points.
_BAR = 12
_Limit = Annotated[int, typer.Option(min=0, help="The most rows to show.")]

app = typer.Typer()


@app.callback(invoke_without_command=True)
@command
def impact(ns: "Nightschool", scope: Scope = None, limit: _Limit = 20, json: Json = False) -> None:
    """Plot how work went with each lesson and without it, and corrections and errors by week."""
    report = ns.impact.report(scope=scope)
    if json:
        return show.json(report)
    show.say(f"Went well: {_share(report.results) or 'no results yet'}. Actions still open: {report.open_actions:,}.")
    if report.unrated:
        show.note(f"Outcomes with no score and an unknown label, which count as 0: {report.unrated:,}.")
    if not report.effects:
        show.note("No lesson's use is known yet. Give `context` a session, task or action, and record how it ends.")
    for one in report.effects[:limit]:
        _effect(one)
    if hidden := len(report.effects[limit:]):
        show.note(f"\n{hidden:,} more: raise --limit.")
    if any(one.basis == "association" for one in report.effects):
        show.note("\nAn association is not a cause. To find out: nightschool impact trial ID")
    return _weeks([week for week in report.weeks if week.sessions or week.errors])


@app.command()
@command
def trial(
    ns: "Nightschool",
    id: Id,
    share: Annotated[float, typer.Option(help="The share of work to withhold it from: 0.05 to 0.5.")] = 0.5,
) -> None:
    """Withhold an inferred lesson from a random share of the work, until it is clear whether it helps."""
    show.say(
        f"On trial: withheld from {ns.impact.start_trial(id, share=share).share:.0%} of the work that would have it."
    )


@app.command()
@command
def stop(ns: "Nightschool", id: Id) -> None:
    """End a lesson's trial."""
    ns.impact.stop_trial(id)
    show.say("The trial has ended, and the lesson is no longer withheld.")


@app.command()
@command
def actions(ns: "Nightschool", scope: Scope = None, limit: _Limit = 50, json: Json = False) -> None:
    """List actions, the newest first, each with the outcome that it was given."""
    found, zone = ns.impact.actions(scope=scope, limit=limit), ns.settings.get().zone
    if json:
        return show.json(found)
    rows = (
        (a.id, a.scope, a.agent, a.skill, show.day(a.closes_at, zone), a.label or a.status.replace("_", " "), a.what)
        for a in found
    )
    columns = ("id", "scope", "agent", "skill", "due", "outcome", "action")
    return show.table(None, columns, rows, empty="No action has been read yet. Record one, then learn.")


def _effect(one: "Effect") -> None:
    state = "trial, running" if one.on_trial else one.basis
    found = f": {one.verdict.replace('_', ' ')}" if one.verdict else ""
    show.say("")
    show.say(one.text if len(one.text) <= 200 else f"{one.text[:199]}…", "bold")
    show.say(f"{one.id} · {'skill' if one.skill else one.kind} · {one.scope} · used {one.used:,}×", "dim", indent=2)
    show.say(f"with {_share(one.with_it) or 'none'}, without {_share(one.without) or 'none'}", indent=2)
    plot = _plot(one.difference) if one.difference else "nothing like it to compare yet"
    show.say(f"{plot} · {state}{found}", {"helps": "green", "hurts": "red"}.get(one.verdict or "", ""), indent=2)


def _plot(difference: "Difference") -> str:
    """From 50 points worse to 50 better, with a bar at zero."""
    points = (difference.low, difference.estimate, difference.high)
    low, middle, high = (min(max(round(2 * _REACH * point), -_REACH), _REACH) for point in points)
    marks = dict.fromkeys(range(low, high + 1), "━") | {0: "╋" if low <= 0 <= high else "│"} | {middle: "●"}
    line = "".join(marks.get(at, "·") for at in range(-_REACH, _REACH + 1))
    return (
        f"{line} {100 * difference.estimate:+.0f} points ({100 * difference.low:+.0f} to {100 * difference.high:+.0f})"
    )


def _share(results: "Results") -> str:
    return "" if results.rate is None else f"{results.rate:.0%} of {results.count:,}"


def _weeks(weeks: "Sequence[Week]") -> None:
    corrections = _bars([week.corrections_per_session for week in weeks], ".2f")
    repeats = _bars([week.repeated_errors for week in weeks], ",")
    rows = (
        (w.start, w.sessions, one, w.errors, other) for w, one, other in zip(weeks, corrections, repeats, strict=True)
    )
    show.table("By week", ("week of", "sessions", "corrections a session", "errors", "repeated errors"), rows)


def _bars(values: "Sequence[float | None]", shape: str) -> list[str]:
    most = max(filter(None, values), default=1)
    return ["" if value is None else f"{value:{shape}} {'█' * round(_BAR * value / most)}" for value in values]

"""Commands that take things in: learn, remember, onboard and run."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from nightschool.cli import show
from nightschool.cli.inbox import list_suggestions
from nightschool.cli.memories import list_memories
from nightschool.cli.options import Global, Json, Scope, current_project

if TYPE_CHECKING:
    from nightschool.client import Nightschool
    from nightschool.model.results import Imported, Report, Run

_SHOWN = 40  # Rows of a report. A year of chats can give thousands.


def learn(
    ns: "Nightschool",
    paths: Annotated[
        list[Path] | None, typer.Argument(help="Exports, transcripts, documents or folders.", show_default=False)
    ] = None,
    scope: Scope = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would be imported, and change nothing.")] = False,
    since: Annotated[
        str | None, typer.Option(help="Have the language model read back to this date.", metavar="DATE")
    ] = None,
    json: Json = False,
) -> None:
    """Import these files, if any, then learn from all that is unread and show what was learned."""
    imported = report = None
    if paths:
        with show.progress("Reading") as progress:
            imported = ns.import_(paths, scope=scope, dry_run=dry_run, progress=progress)
        for problem in imported.problems:
            show.note(str(problem), "yellow" if problem.line else "red")
        if not json:
            _show_import(imported, dry_run)
    if not dry_run:
        with show.progress("Learning") as progress:
            report = ns.learn(since=since, progress=progress)
    if json:
        show.json({"imported": imported, "report": report})
    elif report:
        _show_report(ns, report)
    for error in report.errors if report else ():
        show.note(f"Some learning waits: {error}", "red")
    if (report and report.errors) or (imported and any(problem.line is None for problem in imported.problems)):
        raise typer.Exit(1)


def _show_import(imported: "Imported", dry_run: bool) -> None:
    sessions = f" in {show.count(imported.sessions, 'session')}" if imported.sessions else ""
    verb = "Would import" if dry_run else "Imported"
    show.say(f"{verb} {show.count(imported.added, 'event')}{sessions} from {show.count(imported.files, 'file')}.")
    if imported.skipped:
        show.say(f"Skipped {imported.skipped:,}: stored already, erased before, or not to be recorded.")
    if imported.scopes not in ([], ["global"]):
        more = f" and {len(imported.scopes) - 10:,} more" if len(imported.scopes) > 10 else ""
        show.say(f"Scopes: {', '.join(imported.scopes[:10])}{more}")


def _show_report(ns: "Nightschool", report: "Report") -> None:
    list_memories(ns, report.learned[-_SHOWN:], f"Learned {show.count(len(report.learned), 'memory', 'memories')}")
    if len(report.learned) > _SHOWN:
        show.say(f"These are the newest {_SHOWN}. `nightschool memories` lists them all.", "dim")
    list_suggestions(report.waiting[-_SHOWN:], f"Waiting for you: {len(report.waiting):,} (`nightschool inbox review`)")
    if report.reinforced:
        show.say(f"Heard again: {report.reinforced:,}.")
    if not (report.learned or report.waiting or report.reinforced or report.errors):
        show.say("Nothing new to learn.")


def remember(
    ns: "Nightschool",
    text: Annotated[str, typer.Argument(help="A fact, preference, rule, correction or insight.")],
    kind: Annotated[str | None, typer.Option(help="Its kind. Default: read from the text.")] = None,
    key: Annotated[str | None, typer.Option(help="Replaces the memory that has this key.")] = None,
    scope: Scope = None,
    global_: Global = False,
    json: Json = False,
) -> None:
    """Keep something. Inside a known project, it goes to that project."""
    if global_ and scope:
        show.fail("give --global or --scope, not both")
    fields: dict[str, Any] = {"kind": kind, "key": key}
    project = current_project(ns, global_ or scope is not None)
    memory = ns.remember(text, scope=project[0] if project else "global" if global_ else scope, **fields)
    if json:
        return show.json(memory)
    show.say(
        f"Remembered as {memory.kind} {memory.id} in {memory.scope}{'. Use --global for everywhere' * len(project)}."
    )
    for old in ns.memories.why(memory.id).replaced[:1]:
        show.say(f"It replaces: {old.text}")
    if memory.rival:
        show.say(f"It may contradict this, so the inbox asks: {ns.memories.get(memory.rival).text}")
    return None


def onboard(
    ns: "Nightschool",
    notes: Annotated[Path | None, typer.Argument(help="A CLAUDE.md, AGENTS.md or other notes.")] = None,
    scope: Scope = None,
    json: Json = False,
) -> None:
    """Fill the inbox from a file of notes or, with none, from a short interview."""
    if notes:
        found = ns.onboarding.read(notes, scope=scope)
    else:
        show.note("Answer in a word or in sentences. Press Enter to skip a question.")
        answers = {
            question.id: typer.prompt(
                f"{question.text} (such as: {question.example})", "", show_default=False, err=True
            )
            for question in ns.onboarding.questions
        }
        found = ns.onboarding.answer(answers, scope=scope)
    if json:
        show.json(found)
    else:
        list_suggestions(found, "Waiting for you (`nightschool inbox review`)", "Nothing new was found.")


def run(
    ns: "Nightschool", job: Annotated[str, typer.Argument(help="A job, as `status` lists them.")], json: Json = False
) -> None:
    """Run one background job now."""
    _show_run(ns.jobs.run(job), json)


def retry(ns: "Nightschool", json: Json = False) -> None:
    """Have the language model try again on the batches that were set aside."""
    _show_run(ns.jobs.retry(), json)


def _show_run(done: "Run", json: bool) -> None:
    if json:
        show.json(done)
    if done.error:
        show.fail(f"{done.job} failed: {done.error}")
    if not json:
        show.say(f"{done.job}: {show.counts(done.counts) or 'nothing to do'} ({done.seconds:.1f} s)")

"""Answers one hook event: first with the context that the agent lacks, then by recording it."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

from nightschool.client import Nightschool
from nightschool.importers.projects import project_scope
from nightschool.integrations.claude_code import instructions, relay
from nightschool.integrations.claude_code.events import HookEvent, record
from nightschool.integrations.shield import shielded
from nightschool.language.sanitise import inert
from nightschool.model.base import Record, map_strings, storable
from nightschool.model.errors import InvalidInput
from nightschool.model.results import ContextItem
from nightschool.model.scopes import GLOBAL
from nightschool.record.cleaning import clean_name
from nightschool.store import briefings, events, progress
from nightschool.store.briefings import Briefing

NAME = "claude-code"

_BUDGETS = {"SessionStart": 1500, "UserPromptSubmit": 800}  # Tokens. Claude Code takes 10,000 characters.
_FORGETS = ("compact", "clear")
_CATCH_UP = 200  # Unread messages that a starting session waits for. More are left to the background.


class Request(Record):
    """An event, with what the hook's own environment says."""

    event: str
    workspace: str
    project: str | None
    home: str


def handle(root: Nightschool, sent: str | bytes, deliver: Callable[[str], bool]) -> None:
    """`deliver` takes what the hook prints, before anything waits for the database, and says whether it arrived."""
    request = Request.model_validate_json(sent)
    ns = root.workspace(request.workspace)
    with shielded(ns, NAME), ExitStack() as afterwards:
        event = HookEvent.of(**map_strings(json.loads(request.event), storable))
        session, folder = str(clean_name(event.session_id)), request.project or event.cwd
        with ns._space.transaction() as tx:
            stored = briefings.read(tx, session)
        # The agent changes folder as it works: the session belongs to the one that it began in.
        scope, told = stored or Briefing(project_scope(folder))
        afterwards.callback(record, ns, event, scope)  # Even if finding context fails.

        told = () if event.source in _FORGETS else told
        known = partial(instructions.statements, Path(folder), Path(request.home))
        output, new = _brief(ns.bind(scope, session), event, scope, told, known)
        briefing = Briefing(scope, sorted({*told, *(new if deliver(output) else ())}))
        if briefing != stored and clean_name(scope) == scope:
            with ns._space.transaction(write=True) as tx:
                briefings.write(tx, session, briefing)


def _brief(
    ns: Nightschool, event: HookEvent, scope: str, told: Collection[str], known: Callable[[], list[str]]
) -> tuple[str, list[str]]:
    """What to print, and the digests of what is in it."""
    if event.hook_event_name not in _BUDGETS:
        return "", []
    if starting := event.hook_event_name == "SessionStart":
        _catch_up(ns)
    learned = _learn(ns, event.command[1], scope) if event.command and event.command[0] == "learn" else ""
    written, told = known(), set(told)

    def has(item: ContextItem) -> bool:
        return _digest(item.id, item.text) in told or instructions.says(written, item.text)

    context = ns.context(event.prompt, max_tokens=_BUDGETS[event.hook_event_name], skip=has)
    notices = [notice for notice in _notices(ns) if starting or _digest(notice) not in told]
    text = "\n".join(filter(None, (context.text, *notices, learned)))
    output: dict[str, object] = {
        "hookSpecificOutput": {"hookEventName": event.hook_event_name, "additionalContext": text}
    }
    if for_user := " ".join(notices) if starting else learned:
        output["systemMessage"] = for_user
    new = [*(_digest(item.id, item.text) for item in context.items), *map(_digest, notices)]
    return json.dumps(output) if text else "", new


def _catch_up(ns: Nightschool) -> None:
    """What was said at the end of the last session counts in this one, however soon it starts."""
    with ns._space.transaction() as tx:
        unread = events.count(tx, stream="threads", after=progress.watermark(tx, progress.STATEMENTS, "threads"))
    if 0 < unread <= _CATCH_UP:
        ns.jobs.run(progress.STATEMENTS)


def _learn(ns: Nightschool, typed: str, scope: str) -> str:
    """`/learn` is the owner's own call, since its words come from the keyboard and not from the agent."""
    words = typed.removeprefix("--global")
    if not words.strip():
        return ""
    try:
        memory = ns.remember(words, scope=scope if words == typed else GLOBAL)
    except InvalidInput as error:
        return f"Nightschool did not save this: {error}."
    return f"Nightschool saved this for {'this project' if words == typed else 'every project'}: {inert(memory.text)}"


def _notices(ns: Nightschool) -> Iterator[str]:
    if waiting := ns.workspace(ns._space.name).inbox.count():
        count = "1 suggestion is" if waiting == 1 else f"{waiting} suggestions are"
        yield f"Nightschool: {count} waiting for the user, in `nightschool inbox`."
    if ns.settings.get().paused:
        yield "Nightschool: recording is paused, until the user runs `nightschool resume`."


def _digest(*parts: str) -> str:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=8).hexdigest()


@contextmanager
def answering_hooks(ns: Nightschool, db: str | None) -> Iterator[None]:
    """Within the block, this process answers the hooks of its database. If it cannot, they answer themselves."""

    def serve(line: Connection) -> None:
        def deliver(output: str) -> bool:
            try:
                line.send_bytes(output.encode())
            except relay.GONE:  # The hook could wait no longer.
                return False
            return True

        handle(ns, line.recv_bytes(), deliver)

    with ExitStack() as stack:
        with shielded(ns, f"{NAME} relay"):
            stack.enter_context(relay.listening(db, serve))
        yield

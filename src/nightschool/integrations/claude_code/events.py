"""What Claude Code tells a hook, and which of it is recorded."""

import re
from typing import Any

from pydantic import ConfigDict

from nightschool.client import Nightschool
from nightschool.importers.claude_code import call_id
from nightschool.importers.injected import own_words
from nightschool.language.work.failures import is_outage
from nightschool.model.base import Name, Record, new_id
from nightschool.store import events

_COMMAND = re.compile(r"\s*/([\w:-]+)(?:\s+(.*))?", re.DOTALL)
_RECOVERY_CALLS = 8  # After a failure, as many as the learner of tool errors looks through.


class HookEvent(Record):
    model_config = ConfigDict(extra="ignore")

    hook_event_name: str
    session_id: Name
    cwd: str
    agent_id: str | None = None  # Within a sub-agent.
    source: str | None = None
    prompt: str = ""
    last_assistant_message: str | None = None
    tool_name: str = ""
    tool_input: Any = None
    tool_use_id: str | None = None
    error: str = ""
    is_interrupt: bool = False

    @property
    def typed(self) -> str:
        """The prompt, if a person typed it."""
        return own_words(self.prompt) if self.source in (None, "user") and not self.agent_id else ""

    @property
    def command(self) -> tuple[str, str] | None:
        """The slash command that they typed, and its arguments."""
        found = _COMMAND.fullmatch(self.typed)
        return (found[1], (found[2] or "").strip()) if found else None


def record(ns: Nightschool, event: HookEvent, scope: str) -> None:
    """In the words and under the ids that importing the transcript gives, so that it adds none of them again."""
    # A sub-agent works beside the others, and their calls are no recoveries of its own.
    session = "/".join(filter(None, (event.session_id, event.agent_id)))
    ns = ns.bind(scope, session)
    match event.hook_event_name:
        case "UserPromptSubmit" if event.typed.strip() and not event.command:
            ns.record.message(event.typed)
        case "Stop" if event.last_assistant_message:
            ns.record.message(event.last_assistant_message, role="assistant")
        case "PostToolUseFailure" if not event.is_interrupt:
            _record_call(ns, event, session, {"content": event.error, "is_error": True})
        case "PostToolUse" if _may_recover(ns, event, scope, session):
            _record_call(ns, event, session, {"content": ""})
        case "SessionEnd":
            ns.record.session_end(session)


def _record_call(ns: Nightschool, event: HookEvent, session: str, result: dict[str, Any]) -> None:
    call = event.tool_use_id or new_id()
    blocks = {
        "assistant": {"type": "tool_use", "id": call, "name": event.tool_name, "input": event.tool_input},
        "tool": {"type": "tool_result", "tool_use_id": call, **result},
    }
    ns.record.messages({"role": role, "content": [blocks[role]], "id": call_id(session, call, role)} for role in blocks)


def _may_recover(ns: Nightschool, event: HookEvent, scope: str, session: str) -> bool:
    """Whether a call that worked follows a failure, or uses a tool that is thought to be missing."""
    with ns._space.transaction() as tx:
        results = events.latest(tx, _RECOVERY_CALLS, scope=scope, session=session, role="tool")
    if any(result.data.get("is_error") for result in results):
        return True
    command = event.tool_input.get("command", "") if isinstance(event.tool_input, dict) else ""
    used = {event.tool_name, *str(command).split()}
    failures = (memory.details for memory in ns.memories.list(scope=scope, kind="error"))
    return any(used.intersection(one.get("tools", ())) and is_outage(one.get("error", "")) for one in failures)

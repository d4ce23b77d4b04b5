"""Pairs tool calls with their results, and tells what changed between a call that failed and one that worked."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from nightschool.language.work.failures import clipped, masked, reads_as_error
from nightschool.model.events import Event

_NAME_LENGTH, _COMMAND_LENGTH = 60, 100  # Characters.
_MOST_CHANGES = 3  # With more arguments changed than this, it is another call and no repair.
_SHELL_WRAPPING = re.compile(r"^(?:(?:ba|z)?sh -l?c |cd \S+ *(?:&&|;) *)+| *2>&1| *\| *(?:head|tail)\b.*", re.S)
# These look around. Their output may be anybody's error, and their finding nothing is an answer.
_LOOKS = re.compile(r"(?:cat|head|tail|sed|ls|find|[er]?grep|rg|which|test|diff|echo|git (?:log|show|diff|grep))\b")


class Call(NamedTuple):
    tool: str
    arguments: dict[str, Any]
    made: Event
    result: Event

    @property
    def command(self) -> str:
        """Its command line, if the tool is a shell."""
        given = self.arguments.get("command") or self.arguments.get("cmd") or ""
        is_shell = re.search(r"sh\b|shell|term|exec|run|command|cmd", self.tool, re.I)
        line = " ".join(map(str, given)) if isinstance(given, list) else str(given)
        return clipped(_SHELL_WRAPPING.sub("", line[: 10 * _COMMAND_LENGTH]), _COMMAND_LENGTH) if is_shell else ""

    @property
    def program(self) -> str:
        """What did the work: the tool, or the program that a shell ran."""
        return self.command.partition(" ")[0] or self.tool

    @property
    def only_looks(self) -> bool:
        return _LOOKS.match(self.command) is not None

    @property
    def failed(self) -> bool:
        return bool(self.result.data.get("is_error")) or reads_as_error(self.result.text)


def calls_in(messages: Sequence[Event]) -> Iterator[Call]:
    """In the order of their results. One with no id answers the first call that is still open."""
    unanswered: list[tuple[dict[str, Any], Event]] = []
    for message in messages:
        if message.role == "assistant" and isinstance(made := message.data.get("tool_calls"), list):
            # Calls that have ids may come one to a message, and be answered in any order.
            kept = [(call, event) for call, event in unanswered if call.get("id")]
            unanswered = [(call, message) for call in made if isinstance(call, dict)] + kept
        elif message.role == "tool":
            id = message.data.get("call_id")
            at = next((at for at, (call, _) in enumerate(unanswered) if id in (None, call.get("id"))), None)
            call, event = ({}, message) if at is None else unanswered.pop(at)
            arguments = call.get("arguments")
            if name := clipped(str(call.get("name") or message.speaker or ""), _NAME_LENGTH):
                yield Call(name, arguments if isinstance(arguments, dict) else {"input": arguments}, event, message)


def what_changed(failed: Call, between: Sequence[Call], worked: Call) -> str | None:
    """In words, if the later call is the same one put right. Values are left out: they belong to that one task."""
    if worked.tool != failed.tool or worked.made.seq < failed.result.seq:  # Made side by side.
        return None
    if failed.command != worked.command:
        before, after = failed.command.split(), worked.command.split()
        alike = 2 * len({*before} & {*after}) >= min(len({*before}), len({*after}))
        same_object = len(before) == len(after) > 2 and before[2:] == after[2:]  # `pip install x`, then `uv add x`.
        return f"`{worked.command}` worked" if (alike or same_object) and not worked.only_looks else None
    names = [] if failed.command else sorted(failed.arguments.keys() | worked.arguments.keys())
    changes = [
        _change(name, failed, worked) for name in names if failed.arguments.get(name) != worked.arguments.get(name)
    ]
    if changes:
        return f"{', '.join(changes)} worked" if len(changes) <= _MOST_CHANGES else None
    steps = [call for call in between if not call.failed and not call.only_looks]
    return f"it worked after `{steps[-1].command or steps[-1].tool}`" if steps else "a retry worked"


def _change(name: str, failed: Call, worked: Call) -> str:
    how = "dropping" if name not in worked.arguments else "changing" if name in failed.arguments else "adding"
    return f"{how} {masked(clipped(name, _NAME_LENGTH))}"

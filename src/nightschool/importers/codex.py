"""Codex's rollouts: one session a file, with each message once for the model and once for the screen."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import PurePath

from nightschool.importers.injected import has_words, own_blocks
from nightschool.importers.projects import project_scope
from nightschool.importers.source import MISSHAPEN, Found, Json, Source
from nightschool.importers.threads import Thread, first_time
from nightschool.model.events import Draft
from nightschool.model.results import Problem

_LINES = ("session_meta", "response_item", "event_msg", "turn_context")
_TOOLS = ("function_call", "function_call_output", "custom_tool_call", "custom_tool_call_output")
_SHOWN = {"user_message": "user", "agent_message": "assistant"}


def recognises(record: Json) -> bool:
    """The first versions wrote a bare header and bare items, with no `payload` around them."""
    header = record.keys() >= {"id", "timestamp", "instructions"} and record.keys().isdisjoint({"role", "messages"})
    return header or (record.get("type") in _LINES and "payload" in record)


def read(source: Source) -> Iterator[Found | Problem]:
    opening = next(filter(recognises, source.records()))
    header = _item(opening) if opening.get("type", "session_meta") == "session_meta" else {}
    if isinstance(header.get("source"), dict) and "subagent" in header["source"]:  # Its "user" is another agent.
        return
    folder = next(filter(None, (_item(line).get("cwd") for line in source.records())), None)
    thread = Thread(
        header.get("id") or PurePath(source.name).stem,
        first_time(map(_time, source.records())),
        project_scope(str(folder)) if folder else None,
    )
    # The screen's copies are read only from a log that lacks the model's.
    shown = not any(_item(line).get("type") == "message" for line in source.records())
    undone, places = _rolled_back(source.records(), shown), count()

    def drafts(line: Json) -> list[Draft]:
        place, message = next(places), _message(line, shown)
        # An undone message is read too, since the id of the next one may rest on it.
        found = thread.read(message, time=_time(line)) if message else []
        return [] if place in undone else found

    yield from source.convert(drafts)


def _item(line: Json) -> Json:
    return payload if isinstance(payload := line.get("payload"), dict) else line


def _time(line: Json) -> str | None:
    return first_time([line.get("timestamp"), _item(line).get("timestamp")])


def _message(line: Json, shown: bool) -> Json | None:
    """What the user, the agent or a tool said in this line, if anything."""
    item = line["payload"] if line.get("type") in _LINES else line
    kind = item.get("type")
    if line.get("type") == "event_msg":
        if not shown or kind not in _SHOWN:
            return None
        role, content = _SHOWN[kind], item["message"]
    elif kind == "message":
        role, content = item["role"], item["content"]
    else:
        return {name: value for name, value in item.items() if name != "metadata"} if kind in _TOOLS else None
    if role == "user":
        return {"role": role, "content": blocks} if has_words(blocks := own_blocks(content)) else None
    return {"role": role, "content": content} if role == "assistant" else None


def _rolled_back(lines: Iterable[Json], shown: bool) -> set[int]:
    """The places of the lines in turns that the user took back."""
    turns: list[int] = []
    undone: set[int] = set()
    for place, line in enumerate(lines):
        with suppress(*MISSHAPEN):  # It is reported when the lines are converted.
            item = _item(line)
            if item.get("type") == "thread_rolled_back" and (number := item["num_turns"]) > 0:
                undone.update(range(turns[-number:][0], place))
                del turns[-number:]
            elif (_message(line, shown) or {}).get("role") == "user":
                turns.append(place)
    return undone

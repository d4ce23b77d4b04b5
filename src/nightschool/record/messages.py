"""Reads a message in OpenAI's or Anthropic's shape."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from nightschool.model.errors import InvalidInput
from nightschool.model.events import Draft

_ROLES = {"human": "user", "developer": "system", "function": "tool"} | dict.fromkeys(
    ("ai", "bot", "model"), "assistant"
)
_TEXTS = ("text", "input_text", "output_text")
_CALLS = ("tool_use", "server_tool_use", "function_call", "custom_tool_call")
_RESULTS = ("tool_result", "function_call_output", "custom_tool_call_output")
_PLACE = ("id", "at", "speaker", "session", "scope", "task", "metadata")


def read_message(message: Mapping[str, Any], **defaults: Any) -> list[Draft]:
    """One draft for what was said, and one for each tool result inside it, since those are not the user's words.

    The message's own id, time, session and so on come before `defaults`. Images and reasoning are left out.
    """
    if not isinstance(message, Mapping):
        raise InvalidInput(f"a message is a dict with a role and content, not {type(message).__name__}")
    kind = message.get("type")
    if kind == "reasoning":
        return []
    if kind in _CALLS + _RESULTS:  # The Responses API puts these beside the messages.
        role, blocks = "assistant", [message]
    elif isinstance(message.get("role"), str) and message.keys() & {"content", "text", "tool_calls", "function_call"}:
        role = message["role"].strip().lower()
        role, blocks = _ROLES.get(role, role), _blocks(message.get("content") or message.get("text"))
    else:
        raise InvalidInput("a message needs a role and content")

    calls = [block for block in blocks if block.get("type") in _CALLS]
    calls += _blocks(message.get("tool_calls")) + _blocks(message.get("function_call"))
    parts = [_result(block) for block in blocks if block.get("type") in _RESULTS]
    text = _text(blocks)
    if role == "tool" and not parts:
        parts.append(_result(message))
    elif text.strip() or calls:
        data = {"tool_calls": [_call(call) for call in calls]} if calls else {}
        parts.append({"role": role, "text": text, "data": data})

    own = {"speaker": message.get("name") if "role" in message else None, **message}
    place = defaults | {name: own[name] for name in _PLACE if own.get(name) not in (None, "")}
    drafts = [Draft.of(**place, **part) for part in parts]
    # What was said comes last and keeps the message's id.
    return [draft.but(id=draft.id and f"{draft.id}#{n}") for n, draft in enumerate(drafts[:-1], 1)] + drafts[-1:]


def _blocks(content: Any) -> list[Mapping[str, Any]]:
    items = content if isinstance(content, list | tuple) else [] if content is None else [content]
    return [item if isinstance(item, Mapping) else {"text": str(item)} for item in items]


def _text(content: Any) -> str:
    texts = (block.get("text") for block in _blocks(content) if block.get("type", "text") in _TEXTS)
    # The Assistants API wraps each text, to put annotations beside it.
    return "\n".join(str(text.get("value", "") if isinstance(text, Mapping) else text) for text in texts if text)


def _call(call: Mapping[str, Any]) -> dict[str, Any]:
    inner = {**call, **next(iter(_blocks(call.get("function") or call.get("custom"))), {})}
    arguments = inner.get("arguments", inner.get("input"))
    if isinstance(arguments, str):
        with suppress(ValueError, RecursionError):  # Models write broken JSON too, and that is worth keeping.
            arguments = json.loads(arguments)
    return {"id": call.get("call_id") or call.get("id"), "name": inner.get("name"), "arguments": arguments}


def _result(result: Mapping[str, Any]) -> dict[str, Any]:
    content = result.get("content") or result.get("output") or result.get("text")
    structured = any(block.keys().isdisjoint({"type", "text"}) for block in _blocks(content))
    call_id = result.get("tool_use_id") or result.get("tool_call_id") or result.get("call_id")
    data = {name: value for name, value in (("call_id", call_id), ("is_error", result.get("is_error"))) if value}
    text = json.dumps(content, ensure_ascii=False, default=str) if structured else _text(content)
    return {"role": "tool", "text": text, "data": data}

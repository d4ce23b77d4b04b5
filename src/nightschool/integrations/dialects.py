"""How Chat Completions, Responses and Messages differ: where context goes, and where the reply is."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from nightschool.integrations.turns import extended, plain

Json = dict[str, Any]


class Dialect(NamedTuple):
    provider: str
    field: str  # Of the request, which holds its messages.
    inject: Callable[[Json, int, str], Json]  # A copy of the request, with context after the message at that place.
    reply: Callable[[Json], list[Json]]  # The messages in a response.
    is_last: Callable[[Json], bool]  # Whether this event completes a streamed reply.
    assemble: Callable[[Sequence[Json]], Json]  # The response that a stream's events add up to.


def _with_content(body: Json, field: str, at: int, content: Any) -> Json:
    messages = list(body[field])
    messages[at] = {**messages[at], "content": content}
    return body | {field: messages}


def _inject_chat(body: Json, at: int, text: str) -> Json:
    """Not as a message of its own: many chat templates insist that roles alternate."""
    return _with_content(body, "messages", at, extended(body["messages"][at]["content"], text))


def _inject_responses(body: Json, at: int, text: str) -> Json:
    if isinstance(body["input"], str):
        return body | {"input": extended(body["input"], text)}
    return _with_content(body, "input", at, extended(body["input"][at]["content"], text, "input_text"))


def _inject_messages(body: Json, at: int, text: str) -> Json:
    """In a block of its own, after any that is marked with `cache_control`."""
    content = body["messages"][at]["content"]
    *blocks, last = [{"type": "text", "text": content}] if isinstance(content, str) else content
    if isinstance(automatic := body.get("cache_control"), dict) and at == len(body["messages"]) - 1:
        # It would mark the context, which the next turn lacks, and so that turn would find nothing cached.
        last = {"cache_control": automatic} | dict(last)
        body = {name: value for name, value in body.items() if name != "cache_control"}
    return _with_content(body, "messages", at, extended([*blocks, last], text))


def without_earlier_thinking(body: Json) -> Json | None:
    """A request to Messages less the thinking of finished turns, or None if it has none."""

    def blocks(message: Json, *, but: tuple[str, ...]) -> Any:
        content = message["content"]
        return content if isinstance(content, str) else [one for one in content if one.get("type") not in but]

    given = plain(body["messages"])
    start = max(at for at, one in enumerate(given) if one["role"] == "user" and blocks(one, but=("tool_result",)))
    earlier = [one | {"content": blocks(one, but=("thinking", "redacted_thinking"))} for one in given[:start]]
    return body | {"messages": earlier + body["messages"][start:]} if earlier != given[:start] else None


def _first_choice(response: Json) -> Json:
    return next((choice for choice in response.get("choices", ()) if not choice.get("index")), {})


def _assemble_chat(chunks: Sequence[Json]) -> Json:
    deltas = [_first_choice(chunk).get("delta", {}) for chunk in chunks]
    pieces = defaultdict(list)
    for piece in (piece for delta in deltas for piece in delta.get("tool_calls", ())):
        pieces[piece.get("index")].append({"id": piece.get("id", ""), **piece.get("function", {})})
    calls = [
        {"id": call[0]["id"], "name": call[0].get("name"), "arguments": _joined(call, "arguments")}
        for call in pieces.values()
    ]
    return {"choices": [{"message": {"role": "assistant", "content": _joined(deltas, "content"), "tool_calls": calls}}]}


def _assemble_messages(events: Sequence[Json]) -> Json:
    blocks = {event["index"]: event["content_block"] for event in events if event["type"] == "content_block_start"}
    deltas = defaultdict(list)
    for event in events:
        if event["type"] == "content_block_delta":
            deltas[event["index"]].append(event["delta"])
    for at, block in blocks.items():
        block["text"] = _joined([block, *deltas[at]], "text")
        block["input"] = _joined(deltas[at], "partial_json") or block.get("input")
    return {"content": list(blocks.values())}


def _joined(pieces: Sequence[Json], name: str) -> str:
    return "".join(piece.get(name, "") for piece in pieces)


# By the path of the request.
DIALECTS = {
    "/chat/completions": Dialect(
        "openai",
        "messages",
        _inject_chat,
        lambda response: [_first_choice(response).get("message", {})],
        lambda chunk: bool(_first_choice(chunk).get("finish_reason")),
        _assemble_chat,
    ),
    "/responses": Dialect(
        "openai",
        "input",
        _inject_responses,
        lambda response: response.get("output", []),
        lambda event: event.get("type") in ("response.completed", "response.incomplete"),
        lambda events: events[-1]["response"],
    ),
    "/v1/messages": Dialect(
        "anthropic",
        "messages",
        _inject_messages,
        lambda response: [{"role": "assistant", "content": response.get("content")}],
        lambda event: event.get("type") == "message_stop",
        _assemble_messages,
    ),
}

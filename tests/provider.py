"""A loopback server that speaks Chat Completions, Responses and Messages, and keeps the requests that it gets."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import NamedTuple

import pytest

from nightschool.integrations import patience
from nightschool.store import events

CORRECTION = "No, that's wrong. Always use pnpm in this repository, never npm."
QUIET = {
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "PYDANTIC_AI_NO_BANNER": "1",
    "PYDANTIC_AI_NO_VERSION_CHECK": "1",
    "LANGSMITH_TRACING": "false",
    "LANGCHAIN_TRACING_V2": "false",
}
_USAGE = {"input_tokens": 1, "output_tokens": 1}


class Call(NamedTuple):
    name: str
    arguments: dict


class Refusal(NamedTuple):
    status: int
    message: str


def halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def chat(reply, n):
    head = {"id": f"chatcmpl-{n}", "created": 1, "model": "m"}
    if isinstance(reply, Call):
        arguments, stop = json.dumps(reply.arguments), "tool_calls"
        call = {"id": f"call_{n}", "type": "function", "function": {"name": reply.name, "arguments": arguments}}
        message = {"role": "assistant", "content": None, "tool_calls": [call]}
        pieces = [call | {"function": {"name": reply.name, "arguments": ""}}]
        pieces += [{"function": {"arguments": half}} for half in halves(arguments)]
        deltas = [{"tool_calls": [piece | {"index": 0}]} for piece in pieces]
    else:
        message, stop = {"role": "assistant", "content": reply}, "stop"
        deltas = [{"content": half} for half in halves(reply)]
    choices = [{"delta": delta} for delta in ({"role": "assistant"}, *deltas)] + [{"delta": {}, "finish_reason": stop}]
    whole = head | {"object": "chat.completion", "choices": [{"index": 0, "message": message, "finish_reason": stop}]}
    return whole, [head | {"object": "chat.completion.chunk", "choices": [one | {"index": 0}]} for one in choices]


def responses(reply, n):
    place = {"output_index": 0, "item_id": f"item_{n}"}
    if isinstance(reply, Call):
        arguments = json.dumps(reply.arguments)
        item = {"type": "function_call", "call_id": f"call_{n}", "name": reply.name, "arguments": arguments}
        empty = {"arguments": ""}
        steps = [{"type": "response.function_call_arguments.delta", "delta": half} for half in halves(arguments)]
    else:
        part = {"type": "output_text", "text": reply, "annotations": []}
        item, empty = {"type": "message", "role": "assistant", "content": [part]}, {"content": []}
        steps = [{"type": "response.content_part.added", "part": part | {"text": ""}}]
        steps += [{"type": "response.output_text.delta", "delta": half, "logprobs": []} for half in halves(reply)]
    item |= {"id": f"item_{n}", "status": "completed"}
    whole = {"id": f"resp_{n}", "object": "response", "created_at": 1, "model": "m", "status": "completed"}
    whole |= {"output": [item], "tools": [], "tool_choice": "auto", "parallel_tool_calls": True}
    stream = [
        {"type": "response.created", "response": whole | {"output": [], "status": "in_progress"}},
        {"type": "response.output_item.added", "item": item | empty, **place},
        *(step | place | {"content_index": 0} for step in steps),
        {"type": "response.output_item.done", "item": item, **place},
        {"type": "response.completed", "response": whole},
    ]
    return whole, [event | {"sequence_number": at} for at, event in enumerate(stream)]


def messages(reply, n):
    if isinstance(reply, Call):
        block = {"type": "tool_use", "id": f"call_{n}", "name": reply.name, "input": reply.arguments}
        empty, stop = {"input": {}}, "tool_use"
        deltas = [{"type": "input_json_delta", "partial_json": half} for half in halves(json.dumps(reply.arguments))]
    else:
        block, empty, stop = {"type": "text", "text": reply}, {"text": ""}, "end_turn"
        deltas = [{"type": "text_delta", "text": half} for half in halves(reply)]
    head = {"id": f"msg_{n}", "type": "message", "role": "assistant", "model": "m", "usage": _USAGE}
    return head | {"content": [block], "stop_reason": stop}, [
        {"type": "message_start", "message": head | {"content": []}},
        {"type": "content_block_start", "index": 0, "content_block": block | empty},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": _USAGE},
        {"type": "message_stop"},
    ]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, n = self.server, next(self.server.numbers)
        server.requests.append(body := json.loads(self.rfile.read(int(self.headers["content-length"]))))
        reply = server.script.pop(0) if server.script else f"Reply {n}."
        if isinstance(reply, Refusal):
            return self.answer(reply.status, "application/json", json.dumps({"error": {"message": reply.message}}))
        api = {"completions": chat, "responses": responses, "messages": messages}
        whole, stream = api[self.path.partition("?")[0].rpartition("/")[2]](reply, n)
        if not body.get("stream"):
            return self.answer(200, "application/json", json.dumps(whole))
        lines = (f"event: {event.get('type', 'chunk')}\ndata: {json.dumps(event)}\n\n" for event in stream)
        return self.answer(200, "text/event-stream", "".join(lines))

    def answer(self, status, kind, text):
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


class Provider(ThreadingHTTPServer):
    """Answers from `script`, and then with "Reply 1.", "Reply 2." and so on, by the number of the request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.script, self.numbers = [], [], count(1)
        url = f"http://127.0.0.1:{self.server_port}"
        self.environment = QUIET | {"OPENAI_BASE_URL": f"{url}/v1", "ANTHROPIC_BASE_URL": url}
        self.environment |= {"OPENAI_API_KEY": "none", "ANTHROPIC_API_KEY": "none", "NO_PROXY": "127.0.0.1"}

    @property
    def prompt(self):
        """The last request's messages, without its tools."""
        return json.dumps(self.requests[-1].get("messages") or self.requests[-1]["input"])


@contextmanager
def serve():
    with Provider() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture(name="provider")
def provider_fixture(own_environment, monkeypatch):
    """Every SDK is pointed at it. A busy machine must not make a step late."""
    for step in patience.WAITS:
        monkeypatch.setitem(patience.WAITS, step, 60)
    with serve() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


def sessions(ns):
    """What is recorded in each session: a message's text, or the name of the tool that it calls."""
    found = {}
    with ns._space.transaction() as tx:
        for event in events.find(tx, kind="message"):
            calls = [f"{call['name']}({json.dumps(call['arguments'])})" for call in event.data.get("tool_calls", ())]
            found.setdefault(event.session, []).append(" ".join(filter(None, (event.text, *calls))))
    return found


def recorded(ns):
    return list(sessions(ns).values())

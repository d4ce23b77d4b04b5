"""Wraps an OpenAI or Anthropic client. Every helper ends in the client's `request`, so that is the one seam."""

from collections.abc import AsyncGenerator, Callable, Iterator, Mapping
from contextlib import aclosing, suppress
from functools import partial
from http import HTTPStatus
from inspect import iscoroutinefunction
from typing import Any, TypeVar, Unpack, cast

from anyio.to_thread import run_sync

from nightschool.client import Nightschool
from nightschool.integrations.dialects import DIALECTS, Dialect, Json, without_earlier_thinking
from nightschool.integrations.shield import shielded
from nightschool.integrations.turns import Host, Options, Turn, plain
from nightschool.model.errors import InvalidInput

Client = TypeVar("Client")


def wrap(ns: Nightschool, client: Client, **options: Unpack[Options]) -> Client:
    """A copy of the client, on the same connections."""
    kind: Any = type(client)
    if not all(hasattr(kind, name) for name in ("with_options", "copy", "request")):
        raise InvalidInput(f"wrap takes an OpenAI or Anthropic client, not {kind.__name__}")
    hosts = {dialect.provider: Host(ns, dialect.provider, **options) for dialect in DIALECTS.values()}
    send = _request_async if iscoroutinefunction(kind.request) else _request

    def copy(original: Any, **changes: Any) -> Any:
        made = kind.copy(original, **changes)
        made.request = partial(send, hosts, partial(kind.request, made))
        made.copy = made.with_options = partial(copy, made)
        return made

    return cast(Client, copy(client))


class _Call:
    """One request to a model, with its reply."""

    def __init__(self, host: Host, dialect: Dialect, options: Any) -> None:
        self._host, self._dialect, self._options = host, dialect, options
        self._events: list[Json] = []
        self._body = body = dict(options.json_data)
        if isinstance(given := body[dialect.field], str):
            messages = [{"role": "user", "content": given}]
        else:  # An iterator can be read only once, and the SDK must read it too.
            messages = body[dialect.field] = list(map(_rereadable, given))
        conversation, follows = body.get("conversation"), body.get("previous_response_id")
        session = conversation.get("id") if isinstance(conversation, Mapping) else conversation
        self._turn = Turn(host, messages, session=session or None, follows=follows or None)

    def options(self) -> Any:
        body = self._body
        if found := self._turn.context():
            with shielded(self._host.ns, self._host.name):
                body = self._dialect.inject(body, *found)
        self._body = body
        return self._options.model_copy(update={"json_data": body})

    def second_try(self, error: Exception) -> Any:
        """Some models refuse thinking whose prefix has changed, as it has once its turn's context is gone."""
        with suppress(Exception):
            refused = getattr(error, "status_code", None) == HTTPStatus.BAD_REQUEST and "thinking" in str(error)
            if refused and (body := without_earlier_thinking(self._body)):
                return self._options.model_copy(update={"json_data": body})
        return None

    def answered(self, result: Any) -> None:
        """A stream's reply is recorded when it is complete. Of one that is abandoned, only the request is."""
        response = {}
        with shielded(self._host.ns, self._host.name):
            if hasattr(result, "_iterator"):  # Behind both `for` and `next`, and the stream keeps its type.
                tap = self._tap_async if hasattr(result, "__aiter__") else self._tap
                result._iterator = tap(result._iterator)
            elif not hasattr(result, "http_response"):
                response = dict(plain(result))
            elif result.http_response.is_closed:  # From `with_raw_response`.
                response = result.http_response.json()
        self._record(response)

    def _record(self, response: Json) -> None:
        id = response.get("id") if self._dialect.field == "input" else None
        self._turn.record(partial(self._dialect.reply, response), id)

    def _completes(self, event: Any) -> bool:
        with suppress(Exception):  # An event of some other shape is the host's to judge.
            self._events.append(dict(plain(event)))
            return self._dialect.is_last(self._events[-1])
        return False

    def _record_stream(self) -> None:
        with shielded(self._host.ns, self._host.name):
            events, self._events = self._events, []
            self._record(self._dialect.assemble(events))

    def _tap(self, events: Iterator[Any]) -> Iterator[Any]:
        for event in events:
            if self._completes(event):  # Before it is handed on, since many callers stop at that event.
                self._record_stream()
            yield event

    async def _tap_async(self, events: AsyncGenerator[Any, None]) -> AsyncGenerator[Any, None]:
        async with aclosing(events):
            async for event in events:
                if self._completes(event):
                    await run_sync(self._record_stream)
                yield event


def _rereadable(message: Any) -> Any:
    if isinstance(message, Mapping) and isinstance(message.get("content"), Iterator):
        return {**message, "content": list(message["content"])}
    return message


def _call(hosts: Mapping[str, Host], options: Any) -> _Call | None:
    dialect, body = DIALECTS.get(options.url.partition("?")[0]), options.json_data
    if dialect and isinstance(body, Mapping) and body.get(dialect.field):
        return _Call(hosts[dialect.provider], dialect, options)
    return None


def _request(hosts: Mapping[str, Host], send: Callable[..., Any], cast_to: Any, options: Any, **how: Any) -> Any:
    if (call := _call(hosts, options)) is None:
        return send(cast_to, options, **how)
    try:
        result = send(cast_to, call.options(), **how)
    except Exception as error:
        if (options := call.second_try(error)) is None:
            raise
        result = send(cast_to, options, **how)
    call.answered(result)
    return result


async def _request_async(
    hosts: Mapping[str, Host], send: Callable[..., Any], cast_to: Any, options: Any, **how: Any
) -> Any:
    if (call := _call(hosts, options)) is None:
        return await send(cast_to, options, **how)
    try:
        result = await send(cast_to, await run_sync(call.options), **how)
    except Exception as error:
        if (options := call.second_try(error)) is None:
            raise
        result = await send(cast_to, options, **how)
    await run_sync(call.answered, result)
    return result

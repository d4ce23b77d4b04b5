"""One call to a model, for every adapter: get context for the last request, then record what is new and the reply."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypedDict, TypeVar

from pydantic import BaseModel

from nightschool.client import Nightschool
from nightschool.integrations.patience import attempt
from nightschool.integrations.shield import shielded
from nightschool.language.sanitise import OPENING
from nightschool.model.errors import InvalidInput
from nightschool.model.events import Draft
from nightschool.model.listing import whole
from nightschool.model.scopes import GLOBAL
from nightschool.model.tools import Tool
from nightschool.record.cleaning import clean_name
from nightschool.record.conversations import History, new_session
from nightschool.record.messages import read_message
from nightschool.store import conversations, events, progress

T = TypeVar("T")
Reader = Callable[[Any], Iterable[Any]]  # From a framework's message to messages in OpenAI's or Anthropic's shape.

_OPEN_TURNS = 1024  # Whose context is kept for their tool calls.


class Options(TypedDict, total=False):
    """What every adapter takes."""

    max_tokens: int
    learn: bool


@dataclass(frozen=True)
class Host:
    """An adapter's link to Nightschool. `learn=False` leaves learning to a daemon or to workers."""

    ns: Nightschool
    name: str
    max_tokens: int = 800
    learn: bool = True

    def __post_init__(self) -> None:
        whole("max_tokens", self.max_tokens)

    def tools(self) -> list[Tool]:
        """The agent's tools, which here neither raise nor hang."""
        return [tool._replace(call=partial(self._call, tool)) for tool in self.ns.tools()]

    def _call(self, tool: Tool, arguments: Mapping[str, Any]) -> str:
        return attempt(self.ns, self.name, "tools", partial(tool.call, arguments)) or "Error: memory is unavailable."


class Turn:
    """Neither method raises or waits long. Async callers hand them to `anyio.to_thread.run_sync`.

    Nothing is recorded until the model has accepted the request, so a retry is not a second message.
    """

    def __init__(
        self,
        host: Host,
        messages: Sequence[Any],
        *,
        session: str | None = None,
        follows: str | None = None,
        read: Reader = lambda message: [message],
    ) -> None:
        """The handle's session comes before `session`. `follows` is the id of the response that this goes on from."""
        self._host, self._ns, self._space = host, host.ns, host.ns._space
        self._messages, self._follows, self._read = list(messages), follows, read
        self._scope = host.ns._scope or GLOBAL
        self._session = clean_name(host.ns._session or session)
        self._fresh_session = new_session()
        self._recorded = False

    def context(self) -> tuple[int, str] | None:
        """The place of the user's last message, and the text to add after it, where it spoils no cached prefix."""
        if self._host.learn:
            self._step("learning", self._catch_up)
        return self._step("context", self._context)

    def record(self, reply: Callable[[], Iterable[Any]] = list, response: str | None = None) -> None:
        """Record the request, once, and the messages that `reply` returns. `response` is the reply's id."""

        def write() -> bool:
            said, session = [draft for message in reply() for draft in self._drafts(message)], self._find_session()
            with self._space.transaction(write=True) as tx:
                self._history.record(tx, session, said, response, again=self._recorded)
            self._session, self._recorded = session, True
            return True

        if self._step("recording", write) and self._host.learn:  # Not after a late one, which may end during `close`.
            with shielded(self._ns, self._host.name):
                self._ns.start()

    def _step(self, step: str, work: Callable[[], T]) -> T | None:
        return attempt(self._ns, self._host.name, step, work)

    def _drafts(self, message: Any) -> list[Draft]:
        drafts: list[Draft] = []
        for part in self._read(message):
            with suppress(InvalidInput):  # Providers keep adding kinds of item that hold nobody's words.
                found = read_message(plain(part))
                drafts += (Draft(role=one.role, text=one.text, data=one.data, speaker=one.speaker) for one in found)
        return drafts

    @cached_property
    def _said(self) -> list[tuple[int, Draft]]:
        return [(at, draft) for at, message in enumerate(self._messages) for draft in self._drafts(message)]

    @cached_property
    def _history(self) -> History:
        return History([draft for _, draft in self._said], self._ns._scope)

    def _find_session(self) -> str:
        """It looks again until it finds one, since the last turn's recording may be late."""
        if self._session is None:
            with self._space.transaction() as tx:
                followed = self._follows and conversations.of_response(tx, self._scope, self._follows)
                self._session = followed or self._history.recognise(tx) or self._session
        return self._session or self._fresh_session

    def _catch_up(self) -> None:
        """Before a conversation's first reply, learn what the user has said: the background is a second behind."""
        session = self._find_session()
        with self._space.transaction() as tx:
            if any(turn.role != "user" for turn in events.last_turns(tx, self._scope, session, 2)):
                return
            behind = conversations.user_spoke(tx, self._scope, progress.watermark(tx, progress.STATEMENTS, "threads"))
        if behind:
            self._ns.jobs.run(progress.STATEMENTS)

    def _context(self) -> tuple[int, str] | None:
        requests = [(at, draft.text) for at, draft in self._said if draft.role == "user"]
        if not requests or OPENING in requests[-1][1]:
            return None
        (at, request), session = requests[-1], self._find_session()
        with self._space.transaction() as tx:
            key = (self._scope, session, hash(request), tx.counters.epoch)  # An erase raises the epoch.
        kept = self._space.cache.get((Turn, self._space.name), dict[tuple[Any, ...], str])
        text = kept.pop(key, None)
        if text is None or not any(place > at and draft.role != "system" for place, draft in self._said):
            text = self._ns.context(request, session=session, max_tokens=self._host.max_tokens).text
        kept[key] = text
        for oldest in list(kept)[:-_OPEN_TURNS]:
            kept.pop(oldest, None)
        return (at, text) if text else None


def plain(value: Any) -> Any:
    """With the SDKs' objects as dicts."""
    if isinstance(value, BaseModel):
        return value.model_dump(exclude_none=True, warnings=False)
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value


def extended(content: Any, text: str, kind: str = "text") -> Any:
    """A message's content with `text` at its end."""
    return f"{content}\n\n{text}" if isinstance(content, str) else [*content, {"type": kind, "text": text}]

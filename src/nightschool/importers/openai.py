"""Messages in OpenAI's or Anthropic's shape: flat, or in conversations under `messages`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import Any

from nightschool.importers.source import Found, Json, Outcome, Source, attempt, first
from nightschool.importers.threads import Thread, digest, first_time
from nightschool.importers.times import read_time
from nightschool.model.errors import InvalidInput
from nightschool.model.results import Problem

_TIMES = ("at", "timestamp", "created_at", "createdAt", "create_time", "created", "time", "date")
_SESSIONS = ("session", "session_id", "sessionId", "conversation_id", "conversationId", "thread_id", "chat_id")
_OPENING = 20  # Messages to look through for the user's first.


def recognises(record: Json) -> bool:
    messages = record.get("messages")
    return any(map(_is_message, messages if isinstance(messages, list) else [record]))


def read(source: Source) -> Iterator[Found | Problem]:
    threads: dict[str, Thread] = {}
    openings: Counter[str] = Counter()

    @cache
    def file_session() -> str:
        return _opening(source.records())

    @cache
    def starts() -> dict[str, str | None]:
        """The first time in each session, for the messages that come before it with none."""
        found: dict[str, str | None] = {}
        for message in filter(_is_message, source.records()):
            name = session_of(message)
            found[name] = found.get(name) or first_time([first(message, *_TIMES)])
        return found

    def session_of(message: Json) -> str:
        return file_session() if (name := first(message, *_SESSIONS)) is None else str(name)

    def drafts(record: Json) -> Iterable[Outcome]:
        if "messages" in record and not _is_message(record):
            return _conversation(record, openings)
        session, time = session_of(record), first(record, *_TIMES)
        thread = threads.setdefault(session, Thread(session))
        if not (time or thread.at):
            thread.at = starts().get(session)
        return thread.read(record, time=time, id=first(record, "id"))

    return source.convert(drafts)


def _is_message(record: Any) -> bool:
    return (
        isinstance(record, dict)
        and "role" in record
        and not record.keys().isdisjoint({"content", "text", "tool_calls"})
    )


def _opening(messages: Iterable[Json], time: str | None = None) -> str:
    """A session's name, made from its first prompt: that stays when the file is moved or the conversation goes on."""
    opening = list(islice(filter(_is_message, messages), _OPENING)) or [{}]
    prompt = next((message for message in opening if message.get("role") in ("user", "human", "contact")), opening[0])
    at = first_time([first(prompt, *_TIMES), time])
    return f"chat-{digest(first(prompt, 'content', 'text'), at)}"


def _conversation(chat: Json, openings: Counter[str]) -> Iterator[Outcome]:
    if not isinstance(messages := chat["messages"], list):
        raise InvalidInput("messages: must be a list")
    times = (first(message, *_TIMES) for message in messages if isinstance(message, dict))
    start = read_time(first(chat, *_TIMES)) or first_time(times)
    if (session := first(chat, *_SESSIONS, "id")) is None:
        session = _opening(messages, start)
        openings[session] += 1
        session = f"{session}-{openings[session]}"
    threads: dict[str, Thread] = {}

    def drafts(message: Json) -> Iterable[Outcome]:
        name = str(first(message, *_SESSIONS) or session)
        thread = threads.setdefault(name, Thread(name, start, first(chat, "scope")))
        # The message's id may be no more than its number in this conversation, so it gets a new one.
        return thread.read(message, time=first(message, *_TIMES))

    for message in messages:
        yield from attempt(drafts, message)

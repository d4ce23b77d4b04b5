"""Claude.ai's export: conversations, each a list of messages that may name their parents."""

from collections.abc import Iterator
from itertools import pairwise

from nightschool.importers.source import Found, Json, Outcome, Source, attempt
from nightschool.importers.threads import Thread, branch, digest, first_time
from nightschool.model.events import Draft
from nightschool.model.results import Problem


def recognises(record: Json) -> bool:
    return "chat_messages" in record


def read(source: Source) -> Iterator[Found | Problem]:
    return source.convert(_conversation)


def _conversation(chat: Json) -> Iterator[Outcome]:
    messages = [message if isinstance(message, dict) else {} for message in chat["chat_messages"]]
    session = chat.get("uuid") or digest(chat.get("created_at"), messages[:1])
    thread = Thread(session, first_time(record.get("created_at") for record in (chat, *messages)))
    for place in _kept(messages, chat.get("current_leaf_message_uuid")):
        message = messages[place]
        yield from attempt(_message, message, f"claude-ai:{session}:{message.get('uuid') or place}", thread)


def _kept(messages: list[Json], leaf: str | None) -> list[int]:
    """The places of the messages on the branch that ends in `leaf`, or else in the last message."""
    places = {message["uuid"]: place for place, message in enumerate(messages) if message.get("uuid")}
    root = messages[0].get("parent_message_uuid") if messages else None
    parents = {}
    for before, place in pairwise(range(-1, len(messages))):
        parent = messages[place].get("parent_message_uuid")
        # A message whose parent is not given, or is lost, follows the one before it.
        parents[place] = None if parent and parent == root else places.get(parent, before)
    kept = branch(parents, places.get(leaf, len(messages) - 1))
    # Damaged messages are on no branch, and still have to be reported.
    return kept + sorted({place for place, message in enumerate(messages) if "sender" not in message} - set(kept))


def _message(message: Json, id: str, thread: Thread) -> Iterator[Draft]:
    # `text` is the fallback, since it runs the reasoning together with the answer.
    said = {"role": message["sender"], "content": message.get("content") or message.get("text")}
    yield from thread.read(said, time=message.get("created_at"), id=id)
    for number, attachment in enumerate(message.get("attachments") or (), 1):
        if text := attachment.get("extracted_content"):
            data = {"title": attachment.get("file_name") or "Pasted text", "kind": "knowledge"}
            place = {"id": f"{id}:attachment:{number}", "at": thread.at, "session": thread.session}
            yield Draft.of(kind="document", text=text, data=data, **place)

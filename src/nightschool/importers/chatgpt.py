"""ChatGPT's export: conversations, each a tree of messages of which one branch was kept."""

import re
from collections.abc import Iterator
from itertools import pairwise

from nightschool.importers.source import Found, Json, Outcome, Source, attempt, first
from nightschool.importers.threads import Thread, branch, digest, first_time
from nightschool.model.errors import InvalidInput
from nightschool.model.events import Draft
from nightschool.model.results import Problem

_SPEECH = ("text", "multimodal_text")
_REASONING = ("thoughts", "reasoning_recap", "model_editable_context")
_CITATION = re.compile("\ue200(?:file)?cite[^\ue200\ue201]*\ue201")  # Drawn as a link, and noise as text.
_INSTRUCTIONS = {"about_user_message": "user_profile", "about_model_message": "user_instructions"}


def recognises(record: Json) -> bool:
    return "mapping" in record and not record.keys().isdisjoint(
        {"current_node", "create_time", "conversation_id", "title"}
    )


def read(source: Source) -> Iterator[Found | Problem]:
    """Custom instructions head every chat. Each wording comes once, last, dated by the first chat that had it."""
    instructions: dict[str, Draft] = {}
    yield from source.convert(lambda chat: _conversation(chat, instructions))
    yield from (Found(draft, source.name, None) for draft in instructions.values())


def _conversation(chat: Json, instructions: dict[str, Draft]) -> Iterator[Outcome]:
    nodes: dict[str, Json] = {}
    for before, key in pairwise([None, *chat["mapping"]]):
        if not isinstance(node := chat["mapping"][key], dict):
            yield InvalidInput("a node of the conversation is not a JSON object")
            node = {"parent": before}
        nodes[str(key)] = node
    parents = {key: node.get("parent") for key, node in nodes.items()}
    # With no current node, the one that was added last ends the newest branch.
    leaves = [None, *(key for key in nodes if not nodes[key].get("children"))]
    kept = branch(parents, chat["current_node"] if chat.get("current_node") in nodes else leaves[-1])
    messages = {key: nodes[key]["message"] for key in kept if nodes[key].get("message")}
    times = (message.get("create_time") for message in messages.values() if isinstance(message, dict))
    session = first(chat, "conversation_id", "id") or digest(chat.get("create_time"), kept[:1])
    thread = Thread(session, first_time([chat.get("create_time"), *times]))
    for key, message in messages.items():
        yield from attempt(_message, message, f"chatgpt:{session}:{key}", thread, instructions)


def _message(message: Json, id: str, thread: Thread, instructions: dict[str, Draft]) -> list[Draft]:
    content, metadata, role = message["content"], message.get("metadata") or {}, message["author"]["role"]
    kind = content.get("content_type", "text")
    for text in _instructions(content, metadata):
        draft = Draft.of(id=f"chatgpt:instructions:{digest(text)}", role="user", text=text, at=thread.at)
        known = instructions.setdefault(text, draft)
        if draft.at and known.at and draft.at < known.at:
            instructions[text] = draft
    hidden = metadata.get("is_visually_hidden_from_conversation") or kind == "user_editable_context"
    if hidden or role == "system" or kind in _REASONING:
        return []

    parts = content.get("parts") or [first(content, "text", "result")]
    # A part is a string, an image, or speech with its transcription.
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    if not (text := _CITATION.sub("", "\n".join(filter(None, texts)))).strip():
        return []
    said: Json = {"role": "tool" if role == "user" and kind not in _SPEECH else role, "content": text}
    if role == "assistant" and (tool := message.get("recipient")) not in (None, "all"):
        said = {"role": role, "tool_calls": [{"name": tool, "arguments": text}]}
    return thread.read(said, time=message.get("create_time"), id=id)


def _instructions(content: Json, metadata: Json) -> Iterator[str]:
    """The metadata has the user's words as typed. The content wraps them in ChatGPT's preamble and a code fence."""
    typed = metadata.get("user_context_message_data")
    for plain, wrapped in _INSTRUCTIONS.items():
        text = (typed.get(plain) if typed else content.get(wrapped)) or ""
        if not typed and "```" in text:
            text = text.partition("```")[2].rpartition("```")[0]
        if text.strip():
            yield text.strip()

"""How things are recognised when they are offered again: digests, and the marks that tombstones are made from."""

import hashlib
import json

from nightschool.language.words import wording
from nightschool.model.events import Draft

BLANK = "[erased]"

_to_json = json.JSONEncoder(sort_keys=True).encode


def digest(event: Draft) -> int:
    """Of what was said, salted with where. Ids, times and metadata differ between copies of one history."""
    said = [event.scope, event.session, event.kind, event.role, event.key, event.text.strip(), event.data]
    hashed = hashlib.blake2b(_to_json(said).encode(), digest_size=8)
    return int.from_bytes(hashed.digest(), signed=True)


def of_id(id: str) -> str:
    return f"id {id}"


def of_digest(digest: int) -> str:
    return f"event {digest}"


def of_words(scope: str, text: str) -> str:
    return f"words {scope} {wording(text)}"


def of_name(scope: str, name: str) -> str:
    return f"name {scope} {name}"


def of_event(id: str, given_id: str | None, digest: int) -> set[str]:
    return {of_id(id), of_id(given_id or id), of_digest(digest)}

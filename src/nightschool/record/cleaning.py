"""Makes a draft fit to store: within the limits, with no secret, and with none of our own context echoed in it."""

import hashlib
import json
from functools import lru_cache
from typing import Any

from pydantic_core import to_jsonable_python

from nightschool.language.sanitise import without_echo
from nightschool.language.secrets import redact, redact_value
from nightschool.model.base import map_strings, storable
from nightschool.model.errors import InvalidInput
from nightschool.model.events import Draft

MAX_EVENT_LENGTH = 2_000_000  # Characters, in the text and again in the other fields: about a long novel.
_NAMES = ("id", "session", "task", "key", "speaker")


def clean(draft: Draft) -> Draft:
    if len(draft.text) > MAX_EVENT_LENGTH:
        raise InvalidInput(f"the text is longer than {MAX_EVENT_LENGTH:,} characters")
    if draft.scope and _clean_once(name := draft.scope.partition(":")[2]) != name:
        raise InvalidInput("the scope's name looks like a secret")
    given: dict[str, Any] = {
        "text": without_echo(draft.text),
        "data": _plain(draft.data),
        "metadata": _plain(draft.metadata),
    }
    safe = {name: redact_value(value) if value else value for name, value in given.items()}
    names = {name: _clean_once(value) for name in _NAMES if (value := getattr(draft, name))}
    return draft.but(**safe, **names, private=draft.private or safe != given)


def clean_name(name: str | None) -> str | None:
    """A name that holds a secret becomes its hash, so that it still tells things apart. Digits alone are an id."""
    if name is None or name.isdigit() or redact(name := storable(name)) == name:
        return name
    return f"hidden-{hashlib.sha256(name.encode()).hexdigest()[:24]}"


_clean_once = lru_cache(maxsize=256)(clean_name)  # The messages of a batch share their scope, session and speakers.


def _plain(fields: dict[str, Any]) -> dict[str, Any]:
    if not fields:
        return fields
    fields = map_strings(fields, lambda text: without_echo(storable(text)))
    try:
        dumped = json.dumps(fields, default=to_jsonable_python, allow_nan=False, ensure_ascii=False)
    except ValueError:
        raise InvalidInput("metadata and other fields must be JSON values, with no NaN or infinity") from None
    if len(dumped) > MAX_EVENT_LENGTH:
        raise InvalidInput(f"metadata or other fields are longer than {MAX_EVENT_LENGTH:,} characters")
    return dict(json.loads(dumped))

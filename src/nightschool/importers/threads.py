"""Gives the messages of a conversation their order, their times and ids that last."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from nightschool.importers.source import Json
from nightschool.importers.times import read_time
from nightschool.model.errors import InvalidInput
from nightschool.model.events import Draft
from nightschool.record.messages import read_message


def digest(*values: Any) -> str:
    """A short name for some JSON values, whatever their spelling in the file."""
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:24]


def first_time(values: Iterable[Any]) -> str | None:
    """The first of these that is a time."""
    for value in values:
        with suppress(InvalidInput):
            if at := read_time(value):
                return at
    return None


def branch(parents: Mapping[Any, Any], leaf: Any) -> list[Any]:
    """The nodes from the root down to `leaf`."""
    path: dict[Any, None] = {}
    while leaf in parents and leaf not in path:
        path[leaf] = None
        leaf = parents[leaf]
    return list(path)[::-1]


@dataclass(slots=True)
class Thread:
    """One conversation, read in order. `at` is the time for a message that has none: that of the one before it."""

    session: str | None
    at: str | None = None
    scope: str | None = None
    _previous: str | None = None
    _span: tuple[str, str] | None = None

    def read(self, message: Json, *, time: Any = None, id: Any = None) -> list[Draft]:
        """The drafts for a message in OpenAI's or Anthropic's shape, under `id` or under ids made from its content."""
        own = read_time(time)
        drafts = read_message(message | {"id": id, "at": own or self.at, "session": self.session}, scope=self.scope)
        self.at = own or self.at
        if id is not None:
            return drafts
        return [draft.but(id=self._name(draft, own)) for draft in drafts]

    def _name(self, draft: Draft, at: str | None) -> str:
        """A time outside those seen so far sets a message apart. Any other is known by the message that it follows."""
        if at and not (self._span and self._span[0] <= at <= self._span[1]):
            times = (at, *(self._span or ()))
            self._previous, self._span = None, (min(times), max(times))
        said = (draft.role, draft.speaker, draft.text, draft.data)
        self._previous = digest(draft.scope, draft.session, self._previous, at, said)
        return self._previous

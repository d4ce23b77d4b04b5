"""Events: what happened, as a caller describes it and as it is stored."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from nightschool.model.base import Moment, Name, Record, Text
from nightschool.model.scopes import Scope

# A `note` is a memory handed over whole, by `remember` or by an import. It is evidence, and not history.
# An `item` is an agent's own data in a key-value store. It is neither, and it alone is changed in place.
EventKind = Literal[
    "message", "task", "edit", "feedback", "document", "action", "outcome", "note", "session_end", "item"
]
Role = Literal["user", "contact", "assistant", "system", "tool"]
PEOPLE = ("user", "contact")


class Draft(Record):
    """An event that is not recorded yet: it may hold secrets, and may lack an id, a time and a scope."""

    kind: EventKind = "message"
    text: Text = ""
    role: Role | None = None
    speaker: Name | None = None
    id: Name | None = None
    at: Moment | None = None
    scope: Scope | None = None
    session: Name | None = None
    task: Name | None = None
    key: Name | None = None
    data: dict[str, Any] = Field(default_factory=dict, description="The fields that are particular to the kind.")
    metadata: dict[str, Any] = Field(default_factory=dict, description="The caller's own, for `search(where=...)`.")
    private: bool = False


class Event(Draft):
    """Something that happened. Only erasing changes it."""

    id: str
    at: datetime
    scope: str
    corrects: bool = Field(default=False, description="Whether the user is correcting the agent in this session.")
    seq: int = Field(default=0, description="Its place in the workspace's order of recording; 0 if it was not stored.")

    @property
    def stream(self) -> str:
        """The source that learners read it from: `threads`, `knowledge`, `research`, `tasks`, `edits` and so on."""
        if self.kind == "document":
            return str(self.data.get("kind", "knowledge"))
        return "threads" if self.kind == "message" else f"{self.kind}s"

    @property
    def content(self) -> str:
        """All that a search can match: the text, with the title, error, reason or tool calls that came with it."""
        return content_of(self.text, self.data)


def content_of(text: str, data: dict[str, Any]) -> str:
    return "\n".join(filter(None, (text, *strings(data)))) if data else text


_BOOKKEEPING = {"id", "call_id", "action_id", "kind", "source"}


def strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from strings([item for name, item in value.items() if name not in _BOOKKEEPING])
    elif isinstance(value, list):
        for item in value:
            yield from strings(item)

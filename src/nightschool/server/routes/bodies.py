"""The bodies of the calls that record. Each holds the arguments of the `ns.record` method that its `type` names."""

from typing import Annotated, Any, Literal

from pydantic import Field

from nightschool.model.base import Name, Record, Text
from nightschool.model.events import Role
from nightschool.model.scopes import Scope
from nightschool.record.recorder import Outcome

Time = Annotated[Text, Field(description="ISO 8601. With no offset, it is read in the scope's time zone.")]
Messages = Annotated[list[dict[str, Any]], Field(description="In OpenAI's or Anthropic's shape.")]


class Arguments(Record, defer_build=False):
    """A body whose fields are a call's arguments. It is built at once, as FastAPI expects."""


class Place(Arguments):
    scope: Scope | None = None
    session: Name | None = None
    task: Name | None = None
    at: Time | None = None
    id: Name | None = Field(default=None, description="Makes a retry safe: the same event again is ignored.")
    metadata: dict[str, Any] | None = None


class NewMessage(Place):
    type: Literal["message"]
    text: Text
    role: Role = "user"
    speaker: Name | None = None


class Conversation(Place):
    messages: Messages


class TaskStart(Place):
    request: Text


class TaskEnd(Arguments):
    outcome: Outcome
    messages: Messages = Field(default_factory=list)
    approach: Text | None = None
    tools: list[Text] = Field(default_factory=list)
    error: Text | None = None
    title: Text | None = None
    priority: Text | int | None = None
    kind: Text | None = None
    skill: Text | None = None


class NewTask(TaskStart, TaskEnd):
    type: Literal["task"]


class NewEdit(Place):
    type: Literal["edit"]
    draft: Text
    sent: Text


class NewFeedback(Place):
    type: Literal["feedback"]
    decision: Text
    verdict: Text = Field(examples=["approved", "rejected", "edited"])
    reason: Text | None = None


class NewDocument(Place):
    type: Literal["document"]
    text: Text
    title: Text
    url: Text | None = None
    kind: Literal["knowledge", "research"] = "knowledge"
    key: Name | None = None


class NewAction(Place):
    type: Literal["action"]
    what: Text
    window_days: float = 14
    skill: Text | None = None
    agent: Text | None = None


class NewOutcome(Place):
    type: Literal["outcome"]
    action_id: Name
    label: Text
    score: float | None = None
    resolved: bool | None = None


class SessionEnd(Arguments):
    type: Literal["session_end"]
    session: Name
    scope: Scope | None = None


NewEvent = Annotated[
    NewMessage | NewTask | NewEdit | NewFeedback | NewDocument | NewAction | NewOutcome | SessionEnd,
    Field(discriminator="type"),
]

"""What reads, imports and jobs return."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from nightschool.model.base import Record
from nightschool.model.memories import Memory
from nightschool.model.suggestions import Suggestion


class Hit(Record):
    """A search result. `signals` holds each signal's part of the score."""

    id: str
    type: Literal["memory", "event"]
    kind: str
    text: str
    score: float
    signals: dict[str, float]
    scope: str
    at: datetime
    private: bool
    role: str | None = None
    speaker: str | None = None
    session: str | None = None
    metadata: dict[str, Any] = Field(default_factory=dict)


class ContextItem(Record):
    """One line of a context: a memory, a triple, or words quoted from an event."""

    id: str
    kind: str
    text: str
    scope: str
    at: datetime
    triple: tuple[str, str, str] | None = Field(default=None, description="If it is one: what `graph.why` takes.")


class Context(Record):
    """What to put in the prompt. `text` is empty when nothing is relevant."""

    text: str
    items: list[ContextItem]

    def __str__(self) -> str:
        return self.text


class Profile(Record):
    """What is known of the user, in layers. Each is sorted by pinned, confidence, then recency."""

    identity: list[Memory]
    preferences: list[Memory]
    context: list[Memory]
    history: list[ContextItem]
    commitments: list[Memory]


class Run(Record):
    """One run of a job. It holds counts, and no content."""

    job: str
    at: datetime
    seconds: float
    counts: dict[str, int]
    error: str | None = None


class Report(Record):
    """What `learn()` did."""

    read: int = Field(description="Events that were new to it.")
    learned: list[Memory]
    waiting: list[Suggestion]
    reinforced: int
    errors: list[str] = Field(description="Why some work is left for a later run.")


class Problem(Record):
    """A record that could not be imported or, with no line, a whole file."""

    file: str
    line: int | None = None
    message: str

    def __str__(self) -> str:
        return f"{self.file}{f':{self.line}' if self.line else ''}: {self.message}"


class Imported(Record):
    """What an import added or, in a dry run, would add."""

    files: int
    sessions: int
    added: int
    skipped: int = Field(description="Stored already, erased before, or refused by the privacy mode.")
    scopes: list[str]
    problems: list[Problem]


class Erased(Record):
    """What an erase removed."""

    events: int
    memories: int
    blanked: int = Field(description="Events that stay, with some sentences removed.")
    clean: bool = Field(description="Whether no byte of it is left on the disk. Never true on PostgreSQL.")
    again: bool = Field(description="Whether something was in the way, such as a reader: erase again.")


class JobStatus(Record):
    name: str
    interval: float
    last_run: Run | None


class Budget(Record):
    """Today's use of the language model, and the limits in force."""

    calls: int
    max_calls: int
    tokens: int
    max_tokens: int
    resets_at: datetime


class SetAside(Record):
    """A batch that the language model failed on in three runs. It stays unread until `ns.jobs.retry()`."""

    scope: str
    events: list[str]


class Overview(Record):
    """The state of a workspace."""

    database: str
    workspace: str
    events: int
    unread: int
    memories: int
    waiting: int
    embedder: str
    llm: str | None = None
    budget: Budget | None = Field(default=None, description="None when no language model is configured.")
    problems: list[str]
    jobs: list[JobStatus]

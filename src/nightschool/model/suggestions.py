"""Suggestions: the cards of the inbox, and the record of what was done with them."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from nightschool.model.base import Record
from nightschool.model.memories import Kind, Source, SuggestionType

SuggestionStatus = Literal["waiting", "applied", "approved", "dismissed", "answered", "undone"]


class Resolution(Record):
    """One decision on a suggestion, with the figures as they stood at the time."""

    action: SuggestionStatus
    type: SuggestionType
    confidence: float
    source: Source
    workspace: str
    at: datetime
    reason: str | None = None


class Card(Record):
    """A suggestion as it is stored: its text and evidence are those of the memory that it would bring in."""

    id: str
    memory_id: str
    scope: str
    type: SuggestionType
    status: SuggestionStatus
    reason: str
    created_at: datetime
    replaces: list[str] = Field(default_factory=list, description="Ids of the memories that it would supersede.")
    options: list[str] = Field(default_factory=list, description="The answers that a question takes.")
    resolutions: list[Resolution] = Field(default_factory=list)


class Suggestion(Card):
    """A proposal in the inbox, waiting or resolved."""

    text: str
    kind: Kind
    source: Source
    confidence: float
    evidence: list[str]
    count: int = Field(description="How many events gave rise to it.")
    private: bool
    notice: str | None = Field(default=None, description="What the caller should know about the call just made.")

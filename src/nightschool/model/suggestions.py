"""Suggestions: the cards of the inbox, and the record of what was done with them."""

from typing import Any, Literal

from pydantic import AwareDatetime, Field

from nightschool.model.base import Record
from nightschool.model.memories import Kind, Quote, Source, SuggestionType

SuggestionStatus = Literal["waiting", "applied", "approved", "dismissed", "answered", "undone"]

# The answers that each kind of question takes. Approving gives the first.
LASTING = ["yes", "no"]
CONFLICT = ["this", "other", "both"]
STILL_TRUE = ["keep", "retire"]
NO_LONGER_TRUE = ["retire", "keep"]
FREE_TEXT = ["text"]  # No choice: it takes the answer in the owner's words.

UNRANKED = -1.0


class Resolution(Record):
    """One decision on a suggestion, with the figures as they stood at the time."""

    action: SuggestionStatus
    type: SuggestionType
    confidence: float
    source: Source
    workspace: str
    at: AwareDatetime
    reason: str | None = None


class Card(Record):
    """A suggestion as it is stored: its text and evidence are those of the memory that it would bring in."""

    id: str
    memory_id: str
    scope: str
    type: SuggestionType
    status: SuggestionStatus
    reason: str
    created_at: AwareDatetime
    replaces: list[str] = Field(default_factory=list, description="Ids of the memories that it would supersede.")
    options: list[str] = Field(default_factory=list, description="The answers that a question takes.")
    notice: str | None = Field(default=None, description="What has changed since it was made.")
    chance: float = Field(default=UNRANKED, description="Of approval, by the owner's record. -1 until there is one.")
    raised_by: Source | None = Field(default=None, description="Its source, if that is not its memory's.")
    resolutions: list[Resolution] = Field(default_factory=list)

    @property
    def asks_about_existing(self) -> bool:
        """Whether its memory was in force already, and stays so while the card waits."""
        return self.options in (CONFLICT, STILL_TRUE, NO_LONGER_TRUE)

    @property
    def wants_text(self) -> bool:
        """Whether it is a question to answer in words, with nothing in it to approve."""
        return self.options == FREE_TEXT


class Suggestion(Card):
    """A proposal in the inbox, waiting or resolved."""

    text: str
    kind: Kind
    source: Source
    confidence: float
    evidence: list[str]
    quotes: list[Quote]
    details: dict[str, Any]
    count: int = Field(description="How many events gave rise to it.")
    private: bool

"""Feedback: the verdicts, one piece of it as the views read it, and a group of pieces that mean the same."""

import re
from datetime import datetime
from typing import NamedTuple

from pydantic import Field

from nightschool.model.base import Record
from nightschool.model.listing import one_of

APPROVED, REJECTED, EDITED = "approved", "rejected", "edited"
COMPLAINTS = (REJECTED, EDITED)

_SPELLINGS = {
    **dict.fromkeys((APPROVED, "approve", "accepted", "accept", "up", "thumbs_up"), APPROVED),
    **dict.fromkeys((REJECTED, "reject", "down", "thumbs_down"), REJECTED),
    **dict.fromkeys((EDITED, "edit"), EDITED),
}


def read_verdict(given: object) -> str:
    """The stored form of any accepted spelling, in any case."""
    spelling = re.sub(r"^thumbs?[ _-]?", "thumbs_", str(given).strip().lower())
    return _SPELLINGS[one_of("verdict", spelling, list(_SPELLINGS))]


class Remark(NamedTuple):
    """A feedback event, with its texts cut to a length that is cheap to read."""

    id: str
    at: datetime
    scope: str
    verdict: str
    decision: str
    reason: str


class FeedbackGroup(Record):
    """Rejections and edits in one scope that were made for the same reason, or with none, of the same thing."""

    text: str = Field(description="The commonest reason, or else the commonest decision.")
    preference: str | None = Field(description="How replies should change, if the reasons say so.")
    scope: str
    count: int
    verdicts: dict[str, int]
    reasons: list[str] = Field(description="A few, the commonest first.")
    decisions: list[str] = Field(description="A few, the commonest first.")
    last_seen: datetime
    evidence: list[str] = Field(description="Event ids, the newest first.")

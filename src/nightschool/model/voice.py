"""A recorded edit, as the owner sees it."""

from typing import Literal

from pydantic import AwareDatetime, Field

from nightschool.model.base import Record


class Piece(Record):
    """A stretch of characters in a diff."""

    change: Literal["kept", "removed", "added"]
    text: str


class Edit(Record):
    """What the agent wrote, what the user sent, and the difference."""

    id: str
    at: AwareDatetime
    scope: str
    session: str | None
    draft: str
    sent: str
    diff: list[Piece] = Field(
        description="Without the added pieces it is the draft; without the removed, what was sent."
    )

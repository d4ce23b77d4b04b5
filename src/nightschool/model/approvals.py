"""The owner's record of approvals and dismissals."""

from pydantic import Field

from nightschool.model.base import Record
from nightschool.model.memories import Source, SuggestionType


class Tally(Record):
    decided: int
    approved: int


class Band(Tally):
    """The suggestions whose confidence was from `low` up to `high`."""

    low: float
    high: float


class Sort(Tally):
    """The suggestions of one type and source."""

    type: SuggestionType
    source: Source
    automatic: str | None = Field(description="The suggestion by which these apply unasked. Undo it to revoke that.")


class Approvals(Tally):
    """How the latest decisions went."""

    auc: float | None = Field(
        description="How often an approved suggestion had more confidence than a dismissed one: 0.5 is chance."
    )
    bands: list[Band]
    sorts: list[Sort]

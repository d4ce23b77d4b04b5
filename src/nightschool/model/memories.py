"""Memories, the words that they rest on, and the proposals that they begin as."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from pydantic import AwareDatetime, Field

from nightschool.model.base import Instant, Name, Record, Share
from nightschool.model.events import Event, Role, strings
from nightschool.model.scopes import Scope

Kind = Literal[
    "fact", "preference", "rule", "goal", "commitment", "interest", "procedure", "style",
    "correction", "playbook", "observation", "decision", "error", "insight", "summary",
]  # fmt: skip
Source = Literal[
    "stated", "direct_correction", "retrospective", "pattern", "outcome", "background_learning", "agent", "import"
]
SuggestionType = Literal["memory", "prompt", "skill", "goal", "equivalence", "setting", "question"]

# What the gate has not let through sits beside the memories, so that one look-up finds any duplicate.
Status = Literal["active", "superseded", "retired", "held", "waiting", "dismissed"]
LEARNED: tuple[Status, ...] = ("active", "superseded", "retired")
PENDING: tuple[Status, ...] = ("held", "waiting")
STATED: tuple[Source, ...] = ("stated", "direct_correction")

MAX_MEMORY_LENGTH = 4000  # Characters. A memory is one fact or lesson, and longer text is a document.


class Basis(StrEnum):
    """What a proposal rests on. With the policy, this decides whether it applies or waits."""

    OWNER = "owner"  # The owner's own call.
    SAID = "said"  # Plainly said by a person.
    NOTED = "noted"  # Describes what happened, and changes no behaviour.
    INFERRED = "inferred"  # Would change behaviour, and nobody said so.
    UNSURE = "unsure"  # May not be lasting.
    GUARDED = "guarded"  # Needs the owner under every policy.


class Quote(Record):
    """Words that support a memory. A quote outlives its event when retention removes that."""

    event: str
    text: str
    at: AwareDatetime
    scope: str
    session: str | None = None

    @classmethod
    def from_event(cls, event: Event, text: str | None = None) -> Self:
        text = event.text if text is None else text
        return cls(event=event.id, text=text, at=event.at, scope=event.scope, session=event.session)


class Lesson(Record):
    """What a proposal and a memory have in common."""

    text: Annotated[str, Field(min_length=1, max_length=MAX_MEMORY_LENGTH)]
    kind: Kind
    scope: Scope
    source: Source
    confidence: Share
    importance: Annotated[int, Field(ge=1, le=10)] = 5
    subject: str | None = Field(default=None, description="Who or what it is about.")
    attribute: str | None = Field(default=None, description="What it says of the subject, such as `location`.")
    role: Role | None = Field(default=None, description="The role of the speaker, when the words are somebody's own.")
    speaker: str | None = None
    key: Name | None = None
    pinned: bool = False
    private: bool = False
    due: AwareDatetime | None = None
    category: str | None = Field(default=None, description="The kind of failure that it records, if any.")
    details: dict[str, Any] = Field(default_factory=dict, description="What is particular to its kind, as JSON.")


class Change(Record):
    """What a learner returns."""

    basis: Basis
    reason: str
    evidence: Annotated[dict[str, str], Field(min_length=1, description="Event ids, each with its supporting words.")]


class Proposal(Lesson, Change):
    """Something to learn."""

    type: SuggestionType = "memory"
    scopes: list[Scope] = Field(default_factory=list, description="Where it may belong, if the owner must choose.")


class Retirement(Change):
    """Something that no longer holds."""

    memory_id: str
    source: Source | None = Field(default=None, description="Of its card, if that is not the memory's own.")


class Memory(Lesson):
    """One fact or lesson."""

    id: str
    status: Status
    evidence: list[str] = Field(default_factory=list, description="Event ids, oldest first.")
    reinforced: Annotated[int, Field(ge=0, lt=2**31)] = 0
    at: Instant = Field(description="When it was last said or seen.")
    valid_from: AwareDatetime
    valid_until: AwareDatetime | None = None
    reviewed_at: Instant | None = Field(default=None, description="When the owner last let it stand.")
    review_after: AwareDatetime | None = None
    superseded_by: str | None = None
    version_of: str | None = Field(default=None, description="The memory that this is an earlier wording of.")
    rival: str | None = Field(default=None, description="A memory that this one may contradict, until that is settled.")

    @property
    def content(self) -> str:
        """Its text, with any in its details."""
        return "\n".join((self.text, *strings(self.details)))

    def is_stale(self, now: datetime) -> bool:
        return self.review_after is not None and self.review_after < now

    def held_at(self, when: datetime) -> bool:
        """Whether it was in force at that time."""
        begun = self.status in LEARNED and self.valid_from <= when
        return begun and (self.valid_until is None or when < self.valid_until)


class Why(Record):
    """A memory with the words that it came from, and the memories before and after it."""

    memory: Memory
    reason: str | None
    quotes: list[Quote]
    replaced: list[Memory]
    replaced_by: Memory | None

"""The shape of the language model's answer. Every list and string has a limit, or a small model never stops."""

from contextlib import suppress
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError

from nightschool.language.sanitise import printable
from nightschool.language.secrets import redact
from nightschool.model.base import Record, storable
from nightschool.model.errors import ModelUnavailable
from nightschool.review.rewording import MAX_LESSON_LENGTH, MAX_LESSONS

P = TypeVar("P", bound="Part")

MAX_FACTS = 15
MAX_TRIPLES = 10
MAX_FACT_LENGTH = 300

FactType = Literal[
    "personal_fact", "preference", "goal", "rule",
    "implicit_preference", "topic_interest", "procedural_pattern", "recurring_question", "finding",
]  # fmt: skip


def _cleaned(text: Any) -> Any:
    """As recorded text is: the prompt showed "<" as "&lt;", and a model can repeat or invent a secret."""
    return redact(printable(storable(text)).replace("&lt;", "<")) if isinstance(text, str) else text


CLEANED = BeforeValidator(_cleaned)


class Part(Record):
    model_config = ConfigDict(extra="ignore")


class Citation(Part):
    id: int
    quote: Annotated[str, Field(max_length=MAX_FACT_LENGTH), CLEANED]


class Fact(Part):
    fact: Annotated[str, Field(max_length=MAX_FACT_LENGTH), CLEANED]
    type: FactType = Field(alias="factType")
    importance: Annotated[int, Field(ge=1, le=10)]
    subject: Annotated[str, Field(max_length=60), CLEANED]
    evidence: Annotated[list[Citation], Field(max_length=5)]


class Summary(Part):
    id: int
    summary: Annotated[str, Field(max_length=1900), CLEANED]


class Verdict(Part):
    id: int
    verdict: Literal["replaces", "both", "unsure"]


class Rewording(Part):
    id: int
    text: Annotated[str, Field(max_length=MAX_LESSON_LENGTH), CLEANED]


class Relationship(Part):
    id: int
    quote: Annotated[str, Field(max_length=MAX_FACT_LENGTH), CLEANED]
    subject: Annotated[str, Field(max_length=60), CLEANED]
    predicate: Annotated[str, Field(max_length=40), CLEANED]
    object: Annotated[str, Field(max_length=60), CLEANED]


class Answer(Part):
    facts: Annotated[list[Fact], Field(max_length=MAX_FACTS)]
    summaries: Annotated[list[Summary], Field(max_length=8)]
    conflicts: Annotated[list[Verdict], Field(max_length=10)]
    lessons: Annotated[list[Rewording], Field(max_length=MAX_LESSONS)]
    triples: Annotated[list[Relationship], Field(max_length=MAX_TRIPLES)]


def read_answer(found: dict[str, Any]) -> Answer:
    """One malformed item does not cost the rest. Facts that are all malformed are a failure, and not an empty batch."""
    facts = _readable(Fact, found.get("facts"))
    if found.get("facts") and not facts:
        raise ModelUnavailable("the language model's reply could not be read")
    summaries, conflicts = _readable(Summary, found.get("summaries")), _readable(Verdict, found.get("conflicts"))
    lessons, triples = _readable(Rewording, found.get("lessons")), _readable(Relationship, found.get("triples"))
    return Answer.model_construct(
        facts=facts[:MAX_FACTS],
        summaries=summaries,
        conflicts=conflicts,
        lessons=lessons,
        triples=triples[:MAX_TRIPLES],
    )


def _readable(part: type[P], items: Any) -> list[P]:
    parts = []
    for item in items if isinstance(items, list) else ():
        with suppress(ValidationError):
            parts.append(part.model_validate(item))
    return parts

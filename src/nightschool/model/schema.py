"""The shape that a graph turns out to have: its types of entity, and how its predicates go together."""

from typing import Literal

from pydantic import Field

from nightschool.model.base import Record

Pattern = Literal["symmetric", "inverse", "subproperty", "transitive"]


class Usage(Record):
    """A predicate that the entities of a type have."""

    predicate: str
    inward: bool = Field(description="Whether the entity is its object, as what is owned is of `owns`.")
    share: float = Field(description="Of the type's entities.")

    def __str__(self) -> str:
        return f"? {self.predicate} it" if self.inward else f"it {self.predicate} ?"


class EntityType(Record):
    name: str
    declared: bool = Field(description="Whether `is-a` names it. If not, its entities share predicates.")
    size: int
    examples: list[str]
    typical: list[Usage] = Field(description="What most of its entities have, the commonest first.")


class Regularity(Record):
    """Where `predicate` holds, so does `implies`: both ways, in reverse, between the same two, or along a chain."""

    kind: Pattern
    predicate: str
    implies: str
    support: int = Field(description="The cases in which it was seen to hold.")
    cases: int


class Schema(Record):
    types: list[EntityType] = Field(default_factory=list)
    clusters: list[list[str]] = Field(default_factory=list, description="Predicates that the same entities have.")
    hierarchy: dict[str, list[str]] = Field(default_factory=dict, description="Predicates, each with its broader ones.")
    regularities: list[Regularity] = Field(default_factory=list)

"""Skills, and the agents that use them."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import Field

from nightschool.model.base import Record
from nightschool.model.results import Problem
from nightschool.model.suggestions import Suggestion

SKILL = "skill:"  # Before a skill's name: the key of its memory, and the scope of its notes and learned changes.
HIGH_CONFIDENCE = 0.8  # A skill steers every task that uses it, so nothing less sure is proposed for one.
MAX_NAME, MAX_DESCRIPTION = 64, 1024  # Characters, by the Agent Skills format.

SkillName = Annotated[str, Field(max_length=MAX_NAME, pattern=r"^[a-z0-9]+(-[a-z0-9]+)*$")]


class SkillFile(Record):
    """What a `SKILL.md` holds."""

    name: SkillName
    description: Annotated[str, Field(min_length=1, max_length=MAX_DESCRIPTION)]
    body: str
    front_matter: dict[str, Any] = Field(default_factory=dict, description="All but the name and description.")


class Skill(SkillFile):
    """One version of a skill. Its body ends with the changes that the owner had approved by then."""

    id: str = Field(description="The memory that made this version: a file, a new skill, or a change.")
    version: int
    scope: str
    at: datetime


class Loaded(Record):
    """What loading a folder did."""

    changed: list[Skill]
    unchanged: list[str]
    problems: list[Problem]


class Researched(Record):
    """What research on a topic came to."""

    suggestions: list[Suggestion]
    sources: list[str] = Field(description="What the language model read.")
    problems: list[Problem] = Field(description="What could not be read, and why.")


class Agent(Record):
    """Only a name with skills and scopes."""

    name: str
    skills: list[str] = Field(description="With none, it may use every skill.")
    scopes: list[str] = Field(description="What it reads besides `global` and its own scope.")

    @property
    def scope(self) -> str:
        return f"agent:{self.name}"

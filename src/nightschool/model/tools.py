"""The arguments of the agent's tools. Each docstring and field description is what the agent reads."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field, StringConstraints

from nightschool.model.base import Record, Share

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
Identifier = Annotated[str, Field(pattern=r"^[\w.:/-]{1,64}$")]


class Tool(NamedTuple):
    """`schema` is the JSON Schema of the dict that `call` takes. A refusal is returned, and starts with `Error: `."""

    name: str
    description: str
    schema: dict[str, Any]
    call: Callable[[Mapping[str, Any]], str]


class MemorySave(Record):
    """Save one thing that you found out, for later tasks. Describe it: an instruction waits for a person's approval."""

    content: Words = Field(description="A full sentence, such as 'The staging database is read-only.'")
    kind: Literal["observation", "decision", "error", "insight"] = Field(
        default="observation", description="What sort of note it is."
    )


class SearchMemories(Record):
    """Search what has been learned. Returns a JSON list, the best first. Source 'agent' is an agent's own note."""

    query: str = Field(min_length=1, description="What to look for, in plain words.")
    limit: int = Field(default=5, ge=1, le=20, description="The most results to return.")


class GetContext(Record):
    """Get the rules, facts and past lessons that bear on a task, and a skill if one fits. Call it before you start."""

    request: str = Field(min_length=1, description="The task, as it was given to you.")
    max_tokens: int = Field(default=800, ge=50, le=4000, description="The budget for all but the skill.")


class ReportOutcome(Record):
    """Report how a task ended, so that a similar one can repeat what worked and avoid what failed."""

    request: Words = Field(description="The task, in one sentence.")
    outcome: Literal["success", "failure"] = Field(description="How it ended.")
    approach: Words | None = Field(default=None, description="What you did, in the past tense: 'Ran pnpm test.'")
    tools: list[Identifier] = Field(default=[], max_length=20, description="The names of the tools that you used.")
    error: Annotated[str, Field(max_length=4000)] | None = Field(default=None, description="The error, if it failed.")
    skill: Identifier | None = Field(default=None, description="The name of the skill that you followed, if any.")


class SuggestImprovement(Record):
    """Suggest a change to a memory, to your prompt or to a skill. It has no effect until a person approves it."""

    type: Literal["memory", "prompt", "skill", "goal"] = Field(description="What to improve, or a goal to find out.")
    content: Words = Field(
        description="The new memory, prompt rule or line of the skill; for a goal, a plain question."
    )
    reason: Words = Field(description="Why, for the person who decides.")
    confidence: Share = Field(description="How sure you are, from 0 to 1. A skill needs at least 0.8.")
    target: Identifier | None = Field(
        default=None, description="The id of the memory that it replaces, if any. For a skill, the skill's name."
    )

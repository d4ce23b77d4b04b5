"""Goals, the agent that works on them, and the gaps around them."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, Field, StringConstraints

from nightschool.model.base import Instant, Record, Share, Text
from nightschool.model.memories import Memory
from nightschool.model.scopes import Scope

CAPACITY = 100  # Entries of working memory, in a workspace.
MAX_PATTERNS = 8  # In one criterion.

Pattern = tuple[str, str, str]  # A triple in which `?name` stands for what is to be found.
Term = Annotated[Text, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]
Priority = Annotated[int, Field(ge=1, le=10)]
ToolName = Annotated[str, Field(pattern=r"^[\w.:-]{1,64}$")]
GoalStatus = Literal["active", "done", "abandoned"]
Outcome = Literal["planned", "started", "advanced", "nothing", "failed", "asked"]


def part_of_agent(memory: Memory) -> str | None:
    """`goal`, `question` or `episode` for the memories that are the agent's own. None of them states anything."""
    return memory.details.get("agent_part")


def criterion_of(memory: Memory) -> list[Pattern]:
    """What a goal or a question is to fill in."""
    return [(subject, predicate, object) for subject, predicate, object in memory.details["criterion"]]


class Aim(Record):
    """What is given to make a goal."""

    criterion: Annotated[list[tuple[Term, Term, Term]], Field(min_length=1, max_length=MAX_PATTERNS)]
    priority: Priority = 5


class Step(Record):
    """One tool in a goal's plan, and how its last use went."""

    tool: str
    outcome: Outcome = "planned"
    found: int = Field(default=0, description="A checksum of what it found, so that the same is not noted again.")


class Pursuit(Record):
    """Where the work on one goal stands. A round is one pass through its plan."""

    id: str
    priority: Priority
    plan: list[Step] = Field(default_factory=list)
    met: int = Field(default=0, description="How many patterns of its criterion held at the last look.")
    done: bool = False
    advanced_at: Instant
    rounds: int = Field(default=0, description="Since it last advanced.")
    last_cycle: int = Field(default=0, description="The cycle of its last step.")
    knowledge: int = Field(default=0, description="A checksum of what was known when this round began.")
    trend: Literal[-1, 0, 1] = Field(
        default=0, description="Since the last reflection: stagnant, untried or advancing."
    )


class Goal(Record):
    """Something to find out. `id` is that of its memory."""

    id: str
    text: str
    scope: str
    criterion: list[Pattern]
    status: GoalStatus
    priority: int
    progress: float = Field(description="The share of the criterion's patterns that hold together.")
    plan: list[Step]
    answers: list[dict[str, str]] = Field(description="For each way to fill the criterion, the value of each variable.")
    answer: str | None = Field(description="The same, in sentences.")
    questions: list[str] = Field(description="Ids of its cards that wait in the inbox.")
    at: AwareDatetime
    private: bool


class Entry(Record):
    """One thing in working memory."""

    id: str
    scope: Scope
    goal: str | None = None
    tool: str | None = None
    text: Text
    relevance: Share
    mentions: int = Field(default=1, description="Its reference count: how often it has come up.")
    at: Instant = Field(description="When it last came up.")
    private: bool = False
    sources: list[str] = Field(default_factory=list, description="Ids of the events and memories that it quotes.")


class WorkingMemory(Record):
    entries: list[Entry] = Field(description="The newest first.")
    held: int
    capacity: int
    pressure: float
    threshold: float
    evicted: int = Field(description="Entries that consolidation has dropped, and kept in no episode.")


class ToolRecord(Record):
    """How a tool has done, over all goals."""

    uses: int = 0
    helped: int = 0
    failures: int = 0
    leaning: Share = 0.5
    reviewed: int = Field(default=0, description="Its uses and successes at the last reflection.")

    @property
    def effectiveness(self) -> float:
        """The rule of succession, so that an untried tool starts even. A failure counts twice."""
        return (self.helped + 1) / (self.uses + self.failures + 2)


class Mind(Record):
    """What the agent keeps across goals."""

    cycles: int = 0
    evicted: int = 0
    tools: dict[str, ToolRecord] = Field(default_factory=dict)


class AgentState(Record):
    """As an export carries it."""

    mind: Mind = Mind()
    pursuits: list[Pursuit] = Field(default_factory=list)
    entries: list[Entry] = Field(default_factory=list)


class Psyche(Record):
    persona: str | None
    vetoes: list[str]
    leanings: dict[str, Share]


class ToolInfo(ToolRecord):
    name: str
    description: str
    read_only: bool
    unattended: bool = Field(description="Whether a cycle that nobody watches may run it.")
    vetoed: bool


class OwnTool(Record):
    """A user's tool. It is given a question in words, and returns text."""

    name: ToolName
    call: Callable[[str], Any]
    description: str
    read_only: bool
    allowed: bool
    timeout: Annotated[float, Field(gt=0, le=3600)]
    scope: str | None


class Gap(Record):
    """Something that the graph seems to lack."""

    kind: Literal["missing_predicate", "missing_symmetric", "poorly_connected", "rare_predicate"]
    entity: str
    pattern: Pattern | None = Field(default=None, description="What would fill it, where that is known.")
    reason: str
    score: float
    scope: str
    goal: str | None = None

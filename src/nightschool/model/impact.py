"""What was supplied, what came of it, and what that says of each lesson."""

import json
from datetime import date, datetime
from hashlib import blake2b
from typing import Annotated, Literal

from pydantic import AfterValidator, AwareDatetime, Field

from nightschool.model.base import Name, Record
from nightschool.model.events import PEOPLE
from nightschool.model.memories import STATED, Memory
from nightschool.model.playbook import is_experience
from nightschool.model.scopes import Scope
from nightschool.model.skills import SKILL

WINDOW_DAYS, MAX_WINDOW_DAYS = 14, 3650
HALF = 0.5  # The share withheld that gives an answer soonest.
TRIAL_NOTE = "trial:"  # Begins the id of the note that says how a trial ended.

Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]
WithheldShare = Annotated[float, Field(ge=0.05, le=HALF)]
Verdict = Literal["helps", "hurts", "no_difference"]


class ActionDetails(Record):
    window_days: Annotated[float, Field(gt=0, le=MAX_WINDOW_DAYS)] = WINDOW_DAYS


def _on_our_scale(score: float) -> float:
    """No other is guessed at: a 1 is the best of one scale, and the worst of another."""
    if not 0 <= score <= 1:
        raise ValueError("it runs from 0, bad, to 1, good: scale stars or money to that, such as (stars - 1) / 4")
    return score


class OutcomeDetails(Record):
    action_id: Name
    score: Annotated[float, AfterValidator(_on_our_scale)] | None = None
    resolved: bool | None = None


class Attribution(Record):
    """An action, and the outcome that it was given when its window closed."""

    id: str
    what: str
    scope: str
    agent: str | None
    skill: str | None
    at: datetime
    closes_at: datetime
    status: Literal["open", "attributed", "no_result"]
    label: str | None
    score: float | None
    resolved: bool | None
    value: float | None = Field(description="From 0, bad, to 1, good. None counts as 0.")


class Supply(Record):
    """That a memory was on the page for a task, action or session, or would have been but for a trial."""

    occasion: Digest
    memory_id: str
    scope: Scope
    session: Digest | None = None
    at: AwareDatetime
    trial: Digest | None = None
    withheld: bool = False


class Results(Record):
    count: int
    rate: float | None = Field(description="The share that went well.")


class Difference(Record):
    """The rate with a lesson less the rate without it. Its 95% interval holds however often it is looked at."""

    estimate: float
    low: float
    high: float


class Comparison(Record):
    with_it: Results
    without: Results
    difference: Difference | None = Field(description="None until there is like work on both sides.")


class Trial(Record):
    """Withholds a lesson from a random share of the work that would have had it."""

    id: Digest
    memory_id: str
    scope: Scope
    share: WithheldShare
    automatic: bool = Field(default=False, description="Whether `trial_new_lessons` began it, and so can pause it.")
    started_at: AwareDatetime
    ended_at: AwareDatetime | None = None
    verdict: Verdict | None = None
    final: Comparison | None = Field(default=None, description="The figures that it ended with.")


class Effect(Comparison):
    """How work went with a lesson or skill, and without it."""

    id: str
    text: str
    kind: str
    scope: str
    skill: str | None = Field(description="Its name, if it is a skill.")
    used: int = Field(description="Tasks, actions and sessions.")
    basis: Literal["trial", "association"] = Field(description="Only a trial shows cause.")
    verdict: Verdict | None
    on_trial: bool
    can_try: bool


class Week(Record):
    start: date
    sessions: int
    corrections: int
    corrections_per_session: float | None
    errors: int
    repeated_errors: int


class ImpactReport(Record):
    results: Results = Field(description="The latest finished tasks and closed actions, which associations rest on.")
    open_actions: int
    unrated: int = Field(description="Results whose outcome does not say how it went, and so counts as 0.")
    effects: list[Effect]
    weeks: list[Week]


def digest(*parts: object) -> str:
    """Stands for a name or a text where only sameness matters."""
    return blake2b(json.dumps(parts).encode(), digest_size=8).hexdigest()


def of_action(id: str | None) -> str | None:
    return id and digest("action", id)


def of_task(id: str | None) -> str | None:
    return id and digest("task", id)


def of_session(scope: str, name: str | None) -> str | None:
    return name and digest("session", scope, name)


def may_withhold(memory: Memory) -> bool:
    """Never what somebody said or pinned, nor a skill, which reaches prompts whole by other ways."""
    said = memory.source in (*STATED, "import") or memory.role in PEOPLE or memory.kind == "commitment"
    in_skill = (memory.key or "").startswith(SKILL) or "changes" in memory.details
    return memory.status == "active" and not (said or memory.pinned or in_skill)


def is_untried_inference(memory: Memory) -> bool:
    """A guess at how to behave. Records of what happened are too many, and too seldom used, to try one by one."""
    record = is_experience(memory) or memory.source == "agent" or memory.kind in ("interest", "summary")
    return may_withhold(memory) and not record and "proven" not in memory.details

"""The playbook: what worked and what failed, as a view of memories."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from nightschool.model.base import Record
from nightschool.model.memories import Memory

Category = Literal[
    "tool_failure", "wrong_approach", "missing_context", "permission_denied", "timeout", "rate_limit", "user_correction"
]

# Each is a line in a prompt. None says to avoid a tool, since what failed once may work now.
ADVICE: dict[str, str] = {
    "tool_failure": "If a tool fails, read its error and fix the cause before calling it again.",
    "wrong_approach": "Check the parameters and the method first; do not repeat a call that was rejected.",
    "missing_context": "Confirm that files, ids and required details exist first, or ask for them.",
    "permission_denied": "Check access first. If it is denied, ask for it and do not work around it.",
    "timeout": "Work in smaller steps or allow more time, and retry once after a timeout.",
    "rate_limit": "Make fewer calls and wait between retries; tell the user if a quota is used up.",
    "user_correction": "Apply the user's earlier correction from the start.",
}

# A tool error's text ends with the request that it arose in, so that a similar request finds it.
DURING = " (while working on: "


class Entry(Record):
    """A task's outcome, a tool's error, or a correction."""

    id: str
    text: str
    scope: str
    at: datetime
    reinforced: int
    weight: float
    outcome: str = "failure"
    category: str | None = None
    request: str | None = None
    approach: str | None = None
    tools: list[str] = Field(default_factory=list)
    error: str | None = None
    recovery: str | None = None
    lesson: str | None = None


def is_experience(memory: Memory) -> bool:
    """Whether it records how a task or a tool call went. An agent's own note of an error does not."""
    return memory.kind in ("playbook", "error") and "outcome" in memory.details

"""What applies by itself, what waits for the owner, and when a memory is due for a second look."""

from datetime import datetime, timedelta
from enum import Enum, auto

from nightschool.language.comparing.claims import TEAM
from nightschool.model.memories import Basis, Memory
from nightschool.model.settings import Policy

OCCURRENCES = 3  # Before a pattern is believed.
STRONG = 0.8  # A pattern this sure is asked about at its first occurrence.
OPEN_DOUBTS = 25  # "Is this lasting?" cards in a scope: one sitting's worth. Further ones are held until said again.


class Verdict(Enum):
    APPLY = auto()
    WAIT = auto()  # For approval.
    ASK = auto()  # It waits too, as a question.
    HOLD = auto()  # Counted, with no card, until it comes again.
    DROP = auto()


_APPLY, _WAIT, _ASK, _, _DROP = Verdict
VERDICTS: dict[Basis, dict[Policy, Verdict]] = {
    Basis.OWNER:    {"review": _APPLY, "balanced": _APPLY, "auto": _APPLY},
    Basis.SAID:     {"review": _WAIT,  "balanced": _APPLY, "auto": _APPLY},
    Basis.NOTED:    {"review": _WAIT,  "balanced": _APPLY, "auto": _APPLY},
    Basis.INFERRED: {"review": _WAIT,  "balanced": _WAIT,  "auto": _APPLY},
    Basis.UNSURE:   {"review": _ASK,   "balanced": _ASK,   "auto": _DROP},
    Basis.GUARDED:  {"review": _WAIT,  "balanced": _WAIT,  "auto": _WAIT},
}  # fmt: skip

# A person's circumstances change sooner than tastes, and those sooner than rules. Records of events never go stale.
_REVIEW_DAYS = {
    "fact": 90, "goal": 90, "interest": 90, "observation": 90,
    "preference": 180, "style": 180, "procedure": 180, "insight": 180, "decision": 180, "correction": 180,
    "rule": 365,
}  # fmt: skip
_ORGANISATION_DAYS = 180  # For facts about a team or a project.
_TIMELESS = ("name", "birthplace", "birthday")


def review_after(memory: Memory) -> datetime | None:
    is_skill = memory.kind == "procedure" and (memory.key or "").startswith("skill:")  # Kept until it is removed.
    timeless = is_skill or (memory.attribute or "").rpartition(" ")[2] in _TIMELESS
    if memory.pinned or timeless or memory.kind not in _REVIEW_DAYS:
        return None
    organisation = memory.kind == "fact" and (memory.subject == TEAM or memory.scope.startswith("project:"))
    return max(memory.at, memory.reviewed_at or memory.at) + timedelta(
        days=_ORGANISATION_DAYS if organisation else _REVIEW_DAYS[memory.kind]
    )

"""Ranks what worked and what failed, and chooses which of it a similar task is told."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from math import log1p

from nightschool.model.memories import Memory
from nightschool.model.playbook import ADVICE, Entry
from nightschool.recall.arrays import Mask, Rows
from nightschool.recall.query import Query
from nightschool.recall.shelf import Match, Shelf

_CANDIDATES = 16  # Of each kind.
_BY_AGE = ((timedelta(days=30), 1.0), (timedelta(days=90), 0.8), (timedelta.max, 0.5))
# Times the count's logarithm. Among tasks it settles near ties; of errors, the commonest is the likeliest to recur.
_REINFORCEMENT = {"playbook": 0.1, "correction": 0.1, "error": 0.3}
_SIMILAR = 0.35  # Relevance. Higher than for a fact, since advice on another kind of task misleads.
_NEAR_BEST = 0.5
_RELATED = 0.15  # On a familiar task, enough for an error that recurs, or is of a tool which such tasks needed.
_RECURS = 2  # Times reinforced.
_MOST = {("playbook", "success"): 2, ("playbook", "failure"): 2, ("error", "failure"): 8}


def candidates(shelf: Shelf, query: Query, allowed: Mask, also: Sequence[Rows] = ()) -> list[Match]:
    """The nearest of each kind, since a hundred tasks that read alike would hide the one error."""
    kinds = (allowed & shelf.among("kind", kind) for kind in _REINFORCEMENT) if allowed.any() else ()
    return [match for rows in kinds if rows.any() for match in shelf.match(query, rows, _CANDIDATES, also=also)]


def weight(memory: Memory, now: datetime) -> float:
    return next(share for age, share in _BY_AGE if now - memory.at <= age)


def rank(match: Match, now: datetime) -> float:
    memory = match.memory
    return match.relevance * weight(memory, now) * (1 + _REINFORCEMENT[memory.kind] * log1p(memory.reinforced))


def similar(matches: Sequence[Match], now: datetime) -> list[Match]:
    """Those close enough to the request, the best first. With no vectors, sharing a word must do."""
    floor = max(_SIMILAR, _NEAR_BEST * max((match.relevance for match in matches), default=0))
    close = [match for match in matches if match.relevance >= floor or (not match.meaning and match.words > 0)]
    tools = {tool for match in close for tool in match.memory.details.get("tools", ())}
    errors = (match for match in matches if match.memory.kind == "error" and _RELATED <= match.relevance < floor)
    likely = (m for m in errors if m.memory.reinforced >= _RECURS or tools.intersection(m.memory.details["tools"]))
    close += [match for match in likely if close and match not in close]
    return sorted(close, key=lambda match: -rank(match, now))


def worth_telling(matches: Sequence[Match], now: datetime) -> list[Match]:
    """A few of each sort. That a task was done, or was not, teaches nothing without the how or the why."""
    room, told = dict(_MOST), []
    for match in similar(matches, now):
        details = match.memory.details
        sort = match.memory.kind, details["outcome"]
        telling = ("approach", "tools") if details["outcome"] == "success" else ("approach", "error", "recovery")
        if room.get(sort) and any(map(details.get, telling)):
            room[sort] -= 1
            told.append(match)
    return told


def entry(memory: Memory, now: datetime) -> Entry:
    details = {name: value for name, value in memory.details.items() if value}
    fields = {"lesson": ADVICE.get(memory.category or "")} | details | vars(memory) | {"weight": weight(memory, now)}
    return Entry.model_validate(fields, extra="ignore")

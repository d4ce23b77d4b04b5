"""Search over memories and history. Scopes and filters apply before anything is cut."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

import numpy as np

from nightschool.model.events import PEOPLE, Event
from nightschool.model.results import Hit
from nightschool.recall.arrays import Mask
from nightschool.recall.history import NEVER, ROLES, History, open_history
from nightschool.recall.query import Query
from nightschool.recall.ranking import Ranked, rank
from nightschool.recall.shelf import Match, open_shelf
from nightschool.store import events, memories
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

Within = Literal["all", "memories", "history"]

_UNRELATED = 0.15  # A memory below this cosine, with no word in common, is no match.

# Events are scored as log-odds. This puts memories on that scale, with even odds where one is clearly on the topic.
_EVEN_ODDS, _SLOPE = 0.35, 10


@dataclass(frozen=True)
class Filter:
    scopes: tuple[str, ...]
    now: datetime  # In the reader's time zone.
    as_of: datetime | None = None
    where: Mapping[str, Any] | None = None
    private: bool = True
    people_only: bool = False
    last_seq: int | None = None


def search(space: Workspace, tx: Transaction, query: Query, only: Filter, within: Within, limit: int) -> list[Hit]:
    hits: list[dict[str, Any]] = []
    if within != "history":
        hits += map(_memory_hit, _find_memories(space, tx, query, only, limit))
    if within != "memories":
        hits += [_event_hit(event, ranked) for event, ranked in find_events(space, tx, query, only, limit)]
    return [Hit.model_validate(hit, extra="ignore") for hit in sorted(hits, key=lambda hit: -hit["score"])[:limit]]


def _find_memories(space: Workspace, tx: Transaction, query: Query, only: Filter, limit: int) -> list[Match]:
    wanted = memories.ids_matching(tx, only.where) if only.where else None
    matches = []
    for scope in only.scopes:
        with open_shelf(space, tx, scope) as shelf:
            allowed = shelf.mask(active=only.as_of is None)
            if only.as_of:
                allowed &= np.array([memory.held_at(only.as_of) for memory in shelf.memories], np.bool_)
            if wanted is not None:
                allowed &= np.array([memory.id in wanted for memory in shelf.memories], np.bool_)
            matches += shelf.match(query, allowed, limit)[:limit] if len(shelf) else []
    return [match for match in matches if match.words or match.meaning >= _UNRELATED]


def find_events(
    space: Workspace, tx: Transaction, query: Query, only: Filter, limit: int
) -> list[tuple[Event, Ranked]]:
    with ExitStack() as locks:
        # Always in the same order, so that two readers never wait for each other.
        histories = {scope: locks.enter_context(open_history(space, tx, scope)) for scope in sorted(only.scopes)}
        sources = [
            (history, _allowed(tx, scope, history, only)) for scope, history in histories.items() if len(history)
        ]
        ranked = rank(sources, query, only.as_of or only.now, limit) if sources else []
    found = {event.seq: event for event in events.find(tx, seq=[item.seq for item in ranked])}
    return [(found[item.seq], item) for item in ranked if item.seq in found]


def _allowed(tx: Transaction, scope: str, history: History, only: Filter) -> Mask:
    if only.as_of:
        instant = round(only.as_of.timestamp() * 1e6)
        allowed: Mask = (history.at.values <= instant) & (instant < history.until.values)
    else:
        allowed = history.until.values == NEVER
    if only.where:
        allowed &= np.isin(history.seq.values, events.seqs_matching(tx, scope, only.where))
    if not only.private:
        allowed &= ~history.private.values
    if only.people_only:
        allowed &= np.logical_or.reduce([history.role.values == ROLES[role] for role in PEOPLE])
    if only.last_seq is not None:
        allowed &= history.seq.values <= only.last_seq
    return allowed


def _memory_hit(match: Match) -> dict[str, Any]:
    signals = {
        "base": -_EVEN_ODDS * _SLOPE,
        "meaning": match.meaning * _SLOPE,
        "words": (match.relevance - match.meaning) * _SLOPE,
    }
    return _hit(vars(match.memory) | {"type": "memory"}, signals)


def _event_hit(event: Event, ranked: Ranked) -> dict[str, Any]:
    return _hit(vars(event) | {"type": "event", "text": event.text or event.content}, ranked.signals)


def _hit(fields: dict[str, Any], signals: dict[str, float]) -> dict[str, Any]:
    return fields | {"score": sum(signals.values()), "signals": signals}

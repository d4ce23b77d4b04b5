"""Matches patterns against the graph, a set at a time, for queries and for rules.

A match goes through aliases, and joins `global` with one scope and never two.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache
from itertools import product
from operator import itemgetter
from typing import Any, NamedTuple

from nightschool.graph.aliases import Alias, Aliases
from nightschool.model.graph import RULE_ID, SAME_AS_ID, Edge, Names, name_id
from nightschool.model.scopes import GLOBAL
from nightschool.store import triples
from nightschool.store.transaction import Transaction

# One flat tuple, which `itemgetter` reads quickly: the constants' ids and `global`, then a block for each pattern.
Match = tuple[Any, ...]
# In a block, after the edge's three ids. Its scope is the match's.
EDGE, ALIASES, CONFIDENCE, SCOPE, BLOCK = range(3, 8)
Wanted = dict[str, Collection[Any] | None]  # The values of `s`, `p`, `o` and `scope` that an edge may have.
Fetch = Callable[[Wanted], Iterable[Edge]]

_IDS = Edge._fields.index("s")
_NARROWS = (4, 1, 2)  # How much knowing the subject, the predicate or the object narrows a search.


class TooManyMatches(Exception):
    pass


class Plan(NamedTuple):
    """The order in which to match some patterns, and where each thing will be in a match."""

    patterns: tuple[Names, ...]
    order: tuple[int, ...]
    start: Match
    slots: dict[str, int]  # Each term's id, from when it is first known.

    def block(self, pattern: int) -> int:
        return len(self.start) + BLOCK * self.order.index(pattern)


def is_variable(term: str) -> bool:
    return term.startswith("?") and " " not in term


@lru_cache(maxsize=1024)
def plan(patterns: tuple[Names, ...], first: int | None = None) -> Plan:
    constants = list(dict.fromkeys(term for pattern in patterns for term in pattern if not is_variable(term)))
    slots = {term: at for at, term in enumerate(constants)}
    order: list[int] = []

    def promise(at: int) -> tuple[bool, bool, int]:
        known = [(term, weight) for term, weight in zip(patterns[at], _NARROWS, strict=True) if term in slots]
        joined = any(is_variable(term) for term, _ in known) or len(known) == len(_NARROWS)
        return at == first, joined, sum(weight for _, weight in known)

    while left := [at for at in range(len(patterns)) if at not in order]:
        chosen = max(left, key=promise)
        for position, term in enumerate(patterns[chosen]):
            slots.setdefault(term, len(constants) + 1 + BLOCK * len(order) + position)
        order.append(chosen)
    return Plan(patterns, tuple(order), (*map(name_id, constants), GLOBAL), slots)


def stored(tx: Transaction, wanted: Wanted, upto: int | None = None) -> list[Edge]:
    """Equivalences and rules are left out unless they are asked for by name."""
    s, p, o = (wanted.get(name) for name in "spo")
    lead: Wanted = {"s": s} if s is not None else {"o": o}
    edges = triples.fetch(tx, **lead, p=p, scope=wanted.get("scope"), upto=upto, limit=None)
    return edges if s == {RULE_ID} or p == {SAME_AS_ID} else facts(edges)


def reach(scopes: set[str]) -> set[str] | None:
    """The scopes that can be joined with these. For `global` that is all, or `None`."""
    return None if GLOBAL in scopes else scopes | {GLOBAL}


def facts(edges: Iterable[Edge]) -> list[Edge]:
    return [edge for edge in edges if edge.p != SAME_AS_ID and edge.s != RULE_ID]


def join(plan: Plan, fetches: Sequence[Fetch], aliases: Aliases, limit: float) -> list[Match]:
    """Each pattern is looked for with its own fetch. Raises `TooManyMatches` before a step passes the limit."""
    matches = [plan.start]
    for step, at in enumerate(plan.order):
        pattern, width = plan.patterns[at], len(matches[0])
        known = {position: plan.slots[term] for position, term in enumerate(pattern) if plan.slots[term] < width}
        matches = _extended(matches, known, fetches[at], aliases, limit if step else float("inf"))
        for position, term in enumerate(pattern):
            if is_variable(term) and (twin := pattern.index(term)) < position:
                matches = [match for match in matches if match[width + twin] == match[width + position]]
        if not matches:
            break
    return matches


def _extended(matches: list[Match], known: dict[int, int], fetch: Fetch, aliases: Aliases, limit: float) -> list[Match]:
    """Each match with each edge that has its values in the `known` positions."""
    groups = _grouped(matches, getter([len(matches[0]) - 1, *known.values()]))
    aliases.load(id for key in groups for id in key[1:])
    probes = [(group, *probe) for key, group in groups.items() for probe in _spellings(aliases, key[0], key[1:])]

    scopes = {scope for _, _, scope, _, _ in probes}
    wanted: Wanted = {"spo"[position]: {ids[at] for _, ids, *_ in probes} for at, position in enumerate(known)}
    edges = list(fetch(wanted | {"scope": reach(scopes)}))
    columns = [_IDS + position for position in known]
    anywhere = _grouped(edges, getter(columns)) if GLOBAL in scopes else {}
    within = _grouped(edges, getter([*columns, Edge._fields.index("scope")])) if scopes != {GLOBAL} else {}

    found: list[Match] = []
    for group, ids, scope, sure, taken in probes:
        pooled = scope == GLOBAL
        hits = anywhere.get(ids, ()) if pooled else within.get((*ids, scope), []) + within.get((*ids, GLOBAL), [])
        if len(found) + len(group) * len(hits) > limit:
            raise TooManyMatches
        blocks = [
            (e.s, e.p, e.o, e, taken, sure if sure < e.confidence else e.confidence, e.scope if pooled else scope)
            for e in hits
        ]
        found += [match + block for block in blocks for match in group]
    return found


def _spellings(aliases: Aliases, scope: str, ids: Match) -> Iterable[tuple[Match, str, float, tuple[Alias, ...]]]:
    """Each way to write these names, with the scope, the confidence and the aliases that it takes."""
    if aliases.links.keys().isdisjoint(ids):
        yield ids, scope, 1.0, ()
        return
    for choice in product(*(aliases.of(id, scope) for id in ids)):
        scopes = {alias.scope for alias in choice} - {GLOBAL}
        if len(scopes) <= 1:
            others, _, confidences, *_ = zip(*choice, strict=True)
            yield others, min(scopes, default=GLOBAL), min(confidences), choice


def getter(columns: Sequence[int]) -> Callable[[Any], Match]:
    """Unlike `itemgetter`, this gives a tuple for one column or none."""
    if len(columns) > 1:
        return itemgetter(*columns)
    return itemgetter(slice(columns[0], columns[0] + 1) if columns else slice(0))


def _grouped(items: Iterable[Any], key: Callable[[Any], Match]) -> dict[Match, list[Any]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups

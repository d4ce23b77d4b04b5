"""Asserts and withdraws triples, equivalences and rules, and keeps those of a memory in step with it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from nightschool.graph import inference
from nightschool.graph.rules import read_rule
from nightschool.graph.told import WITHDRAWN, reading_of
from nightschool.language.secrets import redact, redact_value
from nightschool.model.base import new_id, storable
from nightschool.model.errors import InvalidInput
from nightschool.model.events import Draft
from nightschool.model.graph import BY_HAND, RULE, SAME_AS, Edge, Origin, name_id
from nightschool.model.memories import Memory
from nightschool.record.cleaning import clean
from nightschool.record.log import record
from nightschool.store import equivalences, triples
from nightschool.store.transaction import Transaction

MAX_NAME = 20_000  # Characters. An RDF literal can be a paragraph.
_LIKE_A_SECRET = "x7Kq-9fTz2Lm4Rw8v"

Claim = tuple[str, str, str, float]


def claim(item: Any, confidence: float = 1.0) -> Claim:
    """A caller's triple, checked. One that has a confidence of its own keeps it."""
    if not isinstance(item, tuple | list) or len(item) < 3:
        raise InvalidInput("a triple is a subject, a predicate and an object, and may have a confidence after them")
    for name in item[:3]:
        if not isinstance(name, str) or not name.strip() or len(name) > MAX_NAME:
            raise InvalidInput(f"each name in a triple is a string of 1 to {MAX_NAME:,} characters")
    confidence = item[3] if len(item) > 3 else confidence
    if not isinstance(confidence, int | float) or not 0 <= confidence <= 1:
        raise InvalidInput("a triple's confidence is a number from 0 to 1")
    if item[0] == RULE and read_rule(item[2]).text != item[2]:
        raise InvalidInput("a stored rule is its name and its text")
    return item[0], item[1], item[2], float(confidence)


def rule_claim(text: str, confidence: float = 1.0) -> Claim:
    if not isinstance(text, str) or redact(text) != storable(text):
        raise InvalidInput("a rule is text, and holds no secret")
    rule = read_rule(text)
    return RULE, rule.name, rule.text, confidence


def add(tx: Transaction, origin: Origin, items: Iterable[Any]) -> int:
    """Assert triples in the origin's scope. Returns how many it did not have already."""
    return add_claims(tx, origin, [claim(item) for item in items])


def add_claims(tx: Transaction, origin: Origin, claims: Sequence[Claim]) -> int:
    claims = _without_credentials(claims)
    safe = {name: redact(storable(name)) for name in {name for claim in claims for name in claim[:3]}}
    ids = {name: name_id(kept) for name, kept in safe.items()}
    have = _asserted_already(tx, origin, {ids[claim[0]] for claim in claims}, {ids[claim[1]] for claim in claims})
    edges: list[Edge] = []
    id, scope, private, source = triples.last_id(tx), origin.scope, origin.private, origin.id
    for s, p, o, confidence in claims:
        if confidence > have.get(key := (ids[s], ids[p], ids[o]), -1):
            have[key] = confidence
            triple = (safe[s], safe[p], safe[o], confidence, scope, None)
            edges.append(Edge._make((*triple, *key, id := id + 1, private, source, None)))
    if edges:
        triples.save_origin(tx, origin)
        triples.append(tx, edges)
        triples.mark_changed(tx, [scope])
    return len(edges)


def _without_credentials(claims: Sequence[Claim]) -> Sequence[Claim]:
    """In "db1 password ...", only the predicate shows that the object is a secret."""
    telling = {p for p in {claim[1] for claim in claims} if redact_value(_LIKE_A_SECRET, p) != _LIKE_A_SECRET}
    return [(s, p, redact_value(o, p) if p in telling else o, c) for s, p, o, c in claims] if telling else claims


def _asserted_already(tx: Transaction, origin: Origin, s: set[int], p: set[int]) -> dict[tuple[int, int, int], float]:
    """By this origin or, for the owner's calls, by an earlier one that lasts as long."""
    edges = triples.fetch(tx, s=s, scope=[origin.scope], p=p, upto=triples.last_id(tx), limit=None)
    alike = {origin.id}
    if origin.is_by_hand:
        others = triples.origins(tx, id=list({edge.source for edge in edges if edge.source}))
        alike.update(id for id, other in others.items() if other.is_by_hand and other.session == origin.session)
    return {(e.s, e.p, e.o): e.confidence for e in sorted(edges, key=lambda e: e.confidence) if e.source in alike}


def by_hand(tx: Transaction, claims: Sequence[Claim], draft: Draft) -> int:
    """The owner's own call. Its event holds no triple, so removing one leaves nothing behind."""
    (event,), _ = record(tx, [clean(draft.but(kind="note", id=BY_HAND + (draft.id or new_id())))])
    return add_claims(tx, Origin.of_event(event, event.text), claims) if event.seq else 0


def remove(tx: Transaction, edges: Sequence[Edge]) -> None:
    """Remove asserted edges, and at once every conclusion that has no other proof."""
    _mend(tx, triples.remove(tx, edges))


def _mend(tx: Transaction, lost: Sequence[Edge]) -> None:
    if lost:
        inference.restore(tx, lost)
        triples.mark_changed(tx, {edge.scope for edge in lost if edge.source})


def withdraw(tx: Transaction, **match: Any) -> None:
    """Remove what rests on the origins that match."""
    remove(tx, _resting(tx, **match))


def _resting(tx: Transaction, **match: Any) -> list[Edge]:
    return [edge for origin in triples.origins(tx, **match).values() for edge in triples.resting_on(tx, origin)]


def save_memory(tx: Transaction, old: Memory | None, new: Memory) -> Memory:
    """With its triples."""
    old, new = old and equivalences.whole(tx, old), equivalences.whole(tx, new)
    saved = equivalences.save(tx, new)
    follow(tx, old, new)
    return saved


def follow(tx: Transaction, old: Memory | None, new: Memory) -> None:
    """What rests on a memory is in force while the memory is active and says what it said."""
    if (before := _standing(old)) == (after := _standing(new)):
        return
    claims = [found for _, _, found in _carried(new)] + _said(new) if after else []
    stale = []
    if old and before:
        dropped = {found for _, _, found in _carried(old)}.union(_said(old)).difference(claims)
        kept = Origin.of_memory(new).id if after else None
        stale = [edge for edge in _resting(tx, memory=new.id) if edge.source != kept or edge[:4] in dropped]
    lost = triples.remove(tx, stale)
    if claims:
        add_claims(tx, Origin.of_memory(new), claims)
    _mend(tx, lost)


def _standing(memory: Memory | None) -> object:
    if memory is None or memory.status != "active":
        return None
    details = [memory.details.get(name) for name in _READERS]
    return memory.text, memory.scope, memory.private, details, any(details) and memory.confidence, _said(memory)


def _said(memory: Memory) -> list[Claim]:
    return [(*link, memory.confidence) for link in reading_of(memory).asserted]


_READERS: dict[str, Callable[[Any], Claim]] = {
    "triples": claim,
    "equivalent": lambda pair: claim([pair[0], SAME_AS, *pair[1:]]),
    "rule": rule_claim,
}


def without(memory: Memory, edges: Iterable[Edge]) -> Memory:
    """With these taken out of its details."""
    unwanted = {(edge.s, edge.p, edge.o) for edge in edges}
    details = {name: value for name, value in memory.details.items() if name not in _READERS}
    held = (*_said(memory), *(found for name, _, found in _carried(memory) if name == "triples"))
    if removed := [list(found[:3]) for found in held if tuple(map(name_id, found[:3])) in unwanted]:
        details[WITHDRAWN] = [*details.get(WITHDRAWN, ()), *removed]
    for name, item, found in _carried(memory):
        if tuple(map(name_id, found[:3])) not in unwanted:
            details.setdefault(name, []).append(item)
    return memory.but(details=details | ({"rule": memory.details["rule"]} if "rule" in details else {}))


def _carried(memory: Memory) -> Iterator[tuple[str, Any, Claim]]:
    """Each item of its details, under its name. An export can be edited, so a malformed one is left out."""
    for name, read in _READERS.items():
        value = memory.details.get(name, [])
        for item in value if isinstance(value, list) else [value]:
            with suppress(InvalidInput, LookupError, TypeError):
                s, p, o, confidence = read(item)
                yield name, item, (s, p, o, min(confidence, memory.confidence))

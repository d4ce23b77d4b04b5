"""Settles by their triples how two memories stand to each other, where their wording leaves that open."""

from collections.abc import Iterator

from nightschool.graph import reading, writing
from nightschool.graph.told import attribution, links_of, reading_of
from nightschool.language.comparing.conflicts import Relation
from nightschool.language.relating.relations import MANY_OBJECTS, ONE_OBJECT, ONE_SUBJECT
from nightschool.language.relating.triples import Link
from nightschool.model.base import new_id
from nightschool.model.graph import Edge
from nightschool.model.memories import MAX_MEMORY_LENGTH, STATED, Memory, Quote
from nightschool.store import triples
from nightschool.store.transaction import Transaction


def by_triples(new: Memory, old: Memory, worded: Relation) -> Relation:
    """A change of owner replaces the last one, and a second dependency leaves the first alone."""
    if worded in (Relation.SAME, Relation.REPLACES) or not any(ours := reading_of(new)):
        return worded
    theirs = links_of(old)
    if any(map(ours.displaces, theirs)):
        return Relation.REPLACES
    adds = ours.asserted and theirs and not (ours.changed or ours.denied)
    if adds and all(link.predicate in MANY_OBJECTS for link in ours.asserted):
        return Relation.BOTH
    about, other_about = _places([*ours.asserted, *ours.denied]), _places([*theirs, *reading_of(old).denied])
    return Relation.BOTH if about and other_about and about.isdisjoint(other_about) else worded


def _places(links: list[Link]) -> set[object]:
    """Two triples can clash only if they have one subject, or one predicate and object."""
    return {place for link in links for place in (link.folded.subject, link.folded[1:])}


def after_moves(new: Memory, old: Memory) -> Memory:
    """With the triples that its moves make of the old memory's."""
    held = links_of(new)
    made = [
        link for move in reading_of(new).moved for link in map(move.makes, links_of(old)) if link and link not in held
    ]
    return (
        new.but(details=new.details | {"triples": [*new.details.get("triples", ()), *map(list, made)]}) if made else new
    )


def take_over(tx: Transaction, new: Memory) -> Iterator[tuple[Memory, Quote]]:
    """Turn each triple added by hand that this statement displaces into a memory, which can then be superseded."""
    if new.source not in STATED or new.role == "contact":
        return
    said = reading_of(new)
    changes = said.asserted if said.changed else ()
    patterns = [*said.denied, *((move.thing, "?p", "?o") for move in said.moved)]
    patterns += [(s, p, "?o") for s, p, _ in changes if p in ONE_OBJECT]
    patterns += [("?s", p, o) for _, p, o in changes if p in ONE_SUBJECT]
    edges: dict[Edge, None] = {edge: None for pattern in patterns for edge in reading.asserted(tx, new.scope, pattern)}
    for edge in edges:
        link, (origin,) = Link(*edge[:3]), triples.origins(tx, id=edge.source).values()
        if origin.event and origin.is_by_hand and origin.at <= new.at and said.displaces(link):
            writing.remove(tx, [edge])
            text, place = f"{link.in_words}."[:MAX_MEMORY_LENGTH], {"scope": origin.scope, "at": origin.at}
            fields = {"kind": "fact", "source": "stated", "status": "active", "details": {"triples": [list(link)]}}
            sure = {"confidence": edge.confidence, "private": edge.private, "valid_from": origin.at}
            quote = Quote.of(event=origin.event, text=text, session=origin.session, **place)
            yield Memory.of(id=new_id(), text=text, **place, **fields, **sure), quote


def remainder(old: Memory, new: Memory) -> Memory | None:
    """What still holds of a memory with several triples, when a newer one has displaced only some."""
    said, change = reading_of(old).asserted, reading_of(new)
    left = [link for link in said if not change.displaces(link)]
    if len(left) == len(said) or not (left := [link for link in left if link not in change.asserted]):
        return None
    text = attribution(old) + " ".join(f"{link.in_words}." for link in left)
    return old.but(id=new_id(), text=text, key=None, rival=None, details={})

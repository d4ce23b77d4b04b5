"""Settles by their triples how two memories stand to each other, where their wording leaves that open."""

from nightschool.graph.told import attribution, reading_of
from nightschool.language.comparing.conflicts import Relation
from nightschool.language.relating.relations import MANY_OBJECTS
from nightschool.model.base import new_id
from nightschool.model.memories import Memory


def by_triples(new: Memory, old: Memory, worded: Relation) -> Relation:
    """A change of owner replaces the last one, and a second dependency leaves the first alone."""
    if worded in (Relation.SAME, Relation.REPLACES) or not any(ours := reading_of(new)):
        return worded
    theirs = reading_of(old).asserted
    if any(map(ours.displaces, theirs)):
        return Relation.REPLACES
    adds = ours.asserted and theirs and not (ours.changed or ours.denied)
    return Relation.BOTH if adds and all(link.predicate in MANY_OBJECTS for link in ours.asserted) else worded


def remainder(old: Memory, new: Memory) -> Memory | None:
    """What still holds of a memory with several triples, when a newer one has displaced only some."""
    said, change = reading_of(old).asserted, reading_of(new)
    left = [link for link in said if not change.displaces(link)]
    if len(left) == len(said) or not (left := [link for link in left if link not in change.asserted]):
        return None
    text = attribution(old) + " ".join(f"{link.in_words}." for link in left)
    return old.but(id=new_id(), text=text, key=None, rival=None, details={})

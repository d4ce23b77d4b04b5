"""Finds the memories in a scope that a new one repeats or contradicts."""

from collections.abc import Callable, Container, Iterator
from typing import NamedTuple

from nightschool.language.comparing.claims import USER
from nightschool.language.comparing.conflicts import Relation, relate
from nightschool.language.embedder import Vectors
from nightschool.language.stating.reminders import deed, moves
from nightschool.language.words import wording
from nightschool.model.goals import part_of_agent
from nightschool.model.memories import Memory
from nightschool.recall.query import Query
from nightschool.recall.shelf import Shelf
from nightschool.review.displacing import by_triples

CLAIMS = ("fact", "preference", "rule", "goal", "style")  # The kinds that can contradict each other.
_EXACT = ("commitment", "correction", "summary")  # The kinds where any difference matters.
_NEAREST = 10


class Neighbour(NamedTuple):
    memory: Memory
    relation: Relation
    later: bool  # Whether it was said after the new one.


def neighbours(
    shelf: Shelf, new: Memory, vector: Vectors | None, is_later: Callable[[Memory], bool], skip: Container[str]
) -> Iterator[Neighbour]:
    """The closest first, the active before the rest."""
    query = Query.of(new.text, vector)
    labels = {"wording": wording(new.text), "key": new.key, "slot": (new.subject, new.attribute)}
    named = [shelf.rows(field, value) for field, value in labels.items()]
    active = shelf.mask(active=True)
    for allowed in (active, shelf.mask(active=False) & ~active):
        for old, similarity, _ in shelf.match(query, allowed, _NEAREST, also=named) if allowed.any() else ():
            if old.id == new.id or old.id in skip or _are_different_people(new, old):
                continue
            relation = _relate(new, old, similarity)
            # Words of change count in the later statement, so the two are read in the order that they were said.
            reverse = _relate(old, new, similarity) if old.at >= new.at and relation is not Relation.SAME else relation
            if {relation, reverse} == {Relation.BOTH}:
                continue
            later = is_later(old)
            if later and relation is not Relation.SAME:
                relation = Relation.BOTH if reverse is Relation.SAME else reverse
            yield Neighbour(old, relation, later)


def _are_different_people(new: Memory, old: Memory) -> bool:
    """The word "I" means whoever speaks, and a contact's words never stand for the user's."""
    if (new.role == "contact") != (old.role == "contact"):
        return True
    return bool(
        new.speaker and old.speaker and new.speaker != old.speaker and new.subject == USER and new.kind != "rule"
    )


def _relate(new: Memory, old: Memory, similarity: float) -> Relation:
    same_words = wording(new.text) == wording(old.text)
    if new.key and old.key:
        return Relation.BOTH if new.key != old.key else Relation.SAME if same_words else Relation.REPLACES
    if part_of_agent(new) or part_of_agent(old):
        return Relation.BOTH
    if new.kind in CLAIMS and old.kind in CLAIMS:
        return Relation.SAME if same_words else by_triples(new, old, relate(new.text, old.text, similarity))
    if same_words and new.due == old.due:
        return Relation.SAME
    if new.kind == old.kind == "commitment" and moves(new.text):
        return Relation.REPLACES if deed(new.text, new.at.date()) == deed(old.text, old.at.date()) else Relation.BOTH
    alike = new.kind == old.kind and new.kind not in _EXACT and relate(new.text, old.text, similarity) is Relation.SAME
    return by_triples(new, old, Relation.SAME if alike else Relation.BOTH)

"""Keeps an agent's words apart from everyone else's, so that they gain no standing by resembling them."""

from collections.abc import Callable, Container, Iterable

from nightschool.language.comparing.conflicts import Relation
from nightschool.model.memories import Basis, Change, Memory, Proposal
from nightschool.recall.shelf import Shelf
from nightschool.review.neighbours import Neighbour


def attributed(change: Change, by_agent: Container[str], shelf_of: Callable[[str], Shelf]) -> Change | None:
    """What a learner drew from an agent's report is that agent's report too, and leaves others' memories alone."""
    reported = any(event in by_agent for event in change.evidence)
    if not isinstance(change, Proposal):
        return None if reported else change
    if change.type != "memory" or change.basis not in (Basis.NOTED, Basis.GUARDED):
        return change.but(basis=Basis.GUARDED) if reported else change
    holders = shelf_of(change.scope).having("key", change.key)
    if reported and any(old.source != "agent" for old in holders):
        return None
    repeats_agent = any((old.source, old.text) == ("agent", change.text) for old in holders)
    return change.but(source="agent") if reported or repeats_agent else change


def related(new: Memory, near: Iterable[Neighbour], shelf: Shelf) -> list[Neighbour]:
    """The neighbours less those that it may not merge with, and with the memory that it was suggested to replace."""
    target = shelf.get(new.details.get("replaces"))
    named = [Neighbour(target, Relation.REPLACES, later=False)] if target and target.status == "active" else []
    others = (one for one in near if not (named and one.memory is target))
    return named + [one for one in others if one.relation is not Relation.SAME or _may_merge(new, one.memory)]


def _may_merge(new: Memory, old: Memory) -> bool:
    """A report must not bring in a waiting instruction by repeating it. What was turned down stays so for an agent."""
    if "agent" not in (new.source, old.source) or (new.source == "agent" and old.valid_until):
        return True
    return new.source == old.source and all(new.details.get(n) == old.details.get(n) for n in ("asks", "replaces"))

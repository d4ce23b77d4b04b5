"""Suggests that a rule which was stated in two projects should hold in all of them."""

from collections.abc import Iterator, Sequence

from nightschool.language.comparing.conflicts import Relation
from nightschool.learn.learner import Known, Learner
from nightschool.model.events import Event
from nightschool.model.memories import STATED, Basis, Memory, Proposal
from nightschool.model.scopes import EVERY_SCOPE, GLOBAL
from nightschool.recall.shelf import open_shelf
from nightschool.review.neighbours import neighbours
from nightschool.store import memories

_PROJECT = "project:"


def propose(batch: Sequence[Event], known: Known) -> Iterator[Proposal]:
    said = [event.id for event in batch if event.role == "user"]
    if not said or not known.scope.startswith(_PROJECT):
        return
    with known.space.transaction() as tx:
        backed = memories.find(tx, id=list({link.memory_id for link in memories.backing(tx, said)}))
    for rule in filter(_may_widen, backed):
        with known.space.transaction() as tx, open_shelf(known.space, tx, EVERY_SCOPE) as shelf:
            near = neighbours(shelf, rule, shelf.vector(rule.id), lambda other: False, ())
            alike = [other for other, relation, _ in near if relation is Relation.SAME and _may_widen(other)]
            elsewhere = [other.id for other in alike if other.scope != rule.scope]
            quotes = memories.quotes(tx, conclusion=[rule.id, *elsewhere])
        if elsewhere:
            yield Proposal(
                **rule.model_dump(include={"text", "kind", "confidence", "importance", "role"}),
                scope=GLOBAL,
                source="stated",
                basis=Basis.GUARDED,  # Only the owner moves anything out of its scope.
                reason="You said this in more than one project. Use it in all of them?",
                evidence={quote.event: quote.text for found in quotes.values() for quote in found},
            )


def _may_widen(memory: Memory) -> bool:
    stated = memory.source in STATED and memory.role == "user" and memory.status in ("active", "waiting")
    return stated and memory.kind == "rule" and memory.scope.startswith(_PROJECT) and not memory.private


LEARNER = Learner("widening", ("threads", "notes"), propose, after_statements=True, batch=512)

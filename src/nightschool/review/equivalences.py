"""Equivalences as memories: one carries a pair, or a whole batch, and any pair can be taken out of it.

Its details hold `equivalent`, the pairs that are in force while it is active, and `signals`. A pair that is taken out
leaves its signals behind, which is how it is known not to propose it again.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from nightschool.graph import writing
from nightschool.model.equivalences import KEY, ExplainedEquivalence, Pair, pair
from nightschool.model.graph import SAME_AS_ID, Edge, key
from nightschool.model.memories import Memory
from nightschool.model.scopes import EVERY_SCOPE
from nightschool.review.ledger import Ledger
from nightschool.store import equivalences, memories, removal, suggestions, triples
from nightschool.store.transaction import Transaction

_SHOWN = 200  # Characters of a name.


def worded(pairs: Sequence[Sequence[Any]]) -> str:
    """It names one pair however many there are, and the same way whichever name came first."""
    short, long = (name[:_SHOWN] for name in sorted(pairs[0][:2], key=lambda name: (len(name), key(name))))
    more = f", and {len(pairs) - 1:,} more pairs of names match in the same way" if len(pairs) > 1 else ""
    return f"“{short}” is the same as “{long}”{more}."


def details_of(found: Sequence[ExplainedEquivalence]) -> dict[str, Any]:
    """A single pair has its memory's confidence, which more evidence can raise."""
    return {
        "equivalent": [[one.a, one.b, one.confidence][: 3 if len(found) > 1 else 2] for one in found],
        "signals": {_label(pair(one.a, one.b)): one.signals for one in found},
    }


def _label(names: Pair) -> str:
    return f"{names[0]} {names[1]}"


def proposed(memory: Memory) -> dict[Pair, Any]:
    """Every pair that it has carried, with its signals."""
    found = {}
    with suppress(AttributeError, ValueError):  # An export can be edited.
        for label, signals in memory.details.get("signals", {}).items():
            one, other = map(int, label.split())
            found[one, other] = signals
    return found


def carried(memory: Memory) -> dict[Pair, list[Any]]:
    found = {}
    with suppress(TypeError):
        for item in memory.details.get("equivalent", ()):
            found[pair(*item[:2])] = item
    return found


def listed(tx: Transaction, scopes: Sequence[str]) -> list[ExplainedEquivalence]:
    """Those in force, the surest first."""
    edges = triples.fetch(tx, scope=None if EVERY_SCOPE in scopes else scopes, p=[SAME_AS_ID])
    edges = [edge for edge in edges if EVERY_SCOPE in scopes or edge.scope in scopes]
    origins = triples.origins(tx, id=list({edge.source for edge in edges}))
    ids = [origin.memory for origin in origins.values() if origin.memory]
    holders = [equivalences.whole(tx, memory) for memory in memories.find(tx, id=ids)]
    signals, quotes = {m.id: proposed(m) for m in holders}, memories.quotes(tx, conclusion=ids)

    def explained(edge: Edge) -> ExplainedEquivalence:
        memory = origins[edge.source].memory if edge.source else None
        said = [quote for quote in quotes[memory or ""] if not quote.event.startswith(KEY)]
        parts = signals.get(memory or "", {}).get((min(edge.s, edge.o), max(edge.s, edge.o)), {})
        fields = {"signals": parts | ({"context": edge.confidence} if said else {}), "memory": memory, "quotes": said}
        return ExplainedEquivalence(
            a=edge.subject, b=edge.object, confidence=edge.confidence, scope=edge.scope, **fields
        )

    surest = {(e.scope, frozenset((e.s, e.o))): e for e in sorted(edges, key=lambda edge: edge.confidence)}
    return sorted(map(explained, surest.values()), key=lambda one: (-one.confidence, one.a, one.b, one.scope))


def take_out(ledger: Ledger, memory: Memory, edges: Iterable[Edge]) -> None:
    """Save a memory without these triples. One that was there only to carry equivalences is undone with its last."""
    changed = writing.without(equivalences.whole(ledger.tx, memory), edges)
    if not (memory.key or "").startswith(KEY):
        ledger.save(changed)
    elif left := changed.details.get("equivalent"):
        ledger.save(changed.but(text=worded(left)))
    else:
        for card in suggestions.find(ledger.tx, memory_id=memory.id, status=["applied", "approved"]):
            ledger.resolve(card, memory, "undone")
        ledger.close(memory, "retired", ledger.tx.now)


def erase_orphans(ledger: Ledger) -> None:
    """After an erase: what comparing found goes, names and all, when a name is in no triple of its scope any more."""
    tx = ledger.tx
    for memory in equivalences.carriers(tx, None):
        if not all(event.startswith(KEY) for event in memory.evidence):
            continue
        ever, now = proposed(memory), carried(memory)
        names = {id for names in ever for id in names}
        edges = triples.fetch(tx, s=names, scope=[memory.scope]) + triples.fetch(tx, o=names, scope=[memory.scope])
        if not (gone := names - {id for edge in edges if edge.p != SAME_AS_ID for id in (edge.s, edge.o)}):
            continue
        if left := [item for names, item in now.items() if gone.isdisjoint(names)]:
            signals = {_label(names): parts for names, parts in ever.items() if gone.isdisjoint(names)}
            ledger.save(memory.but(text=worded(left), details={"equivalent": left, "signals": signals}))
        else:
            writing.withdraw(tx, memory=memory.id)
            removal.remove_memories(tx, [memory.id])
            removal.remove_events(tx, id=memory.evidence)

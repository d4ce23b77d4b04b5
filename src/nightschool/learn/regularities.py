"""Proposes a rule for each regularity that the graph nearly always follows, in words that anyone can judge."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from nightschool.graph import reading, rules
from nightschool.graph.joining import is_variable
from nightschool.language.relating.relations import in_words
from nightschool.model.graph import Edge, Names, name_id
from nightschool.model.memories import Basis, Proposal
from nightschool.model.schema import Regularity
from nightschool.model.scopes import visible
from nightschool.store import memories, triples
from nightschool.store.transaction import Transaction

_MOST_WAITING = 3  # In one scope. The others take their turn when these are decided and the graph changes.
_KEY = "graph-rule:"
_LONGEST_NAME = 200


class Form(NamedTuple):
    body: tuple[Names, ...]
    head: Names
    declared: Names  # How an ontology says the same.


def _form(found: Regularity) -> Form:
    p, q = found.predicate, found.implies
    step = ("?a", p, "?b")
    return {
        "symmetric": Form((step,), ("?b", p, "?a"), (p, "rdf:type", "owl:SymmetricProperty")),
        "inverse": Form((step,), ("?b", q, "?a"), (p, "owl:inverseOf", q)),
        "subproperty": Form((step,), ("?a", q, "?b"), (p, "rdfs:subPropertyOf", q)),
        "transitive": Form((step, ("?b", p, "?c")), ("?a", p, "?c"), (p, "rdf:type", "owl:TransitiveProperty")),
    }[found.kind]


def propose(tx: Transaction, scope: str, regularities: Sequence[Regularity]) -> list[Proposal]:
    if not regularities:
        return []
    offered = [
        memory for memory in memories.find(tx, scope=scope, kind="insight") if (memory.key or "").startswith(_KEY)
    ]
    room = _MOST_WAITING - sum(memory.status == "waiting" for memory in offered)
    return list(islice(_proposals(tx, scope, regularities, {memory.key for memory in offered}), max(room, 0)))


def _proposals(
    tx: Transaction, scope: str, regularities: Sequence[Regularity], offered: set[str | None]
) -> Iterator[Proposal]:
    scopes = visible(scope)
    in_force = {_key(*rules.read_rule(rule.text)[2:]) for rule in reading.rules(tx, scopes)}
    for found in regularities:
        body, head, declared = _form(found)
        names = (found.predicate, found.implies)
        if _key(body, head) in offered | in_force or any(is_variable(n) or len(n) > _LONGEST_NAME for n in names):
            continue
        if reading.find(tx, scopes, *declared) or reading.find(tx, scopes, *declared[::-1]):
            continue
        edges = reading.find(tx, (scope,), predicate=found.predicate, derived=False)
        # It names no entity, so that erasing one leaves nothing of it here.
        reason = f"This is so in {found.support:,} of the {found.cases:,} cases checked. Should it always be assumed?"
        if evidence := _events(tx, edges):
            yield Proposal(
                text=f"If {' and '.join(map(_said, body))}, then {_said(head)}.",
                kind="insight",
                scope=scope,
                source="background_learning",
                confidence=found.support / (found.cases + 1),
                key=_key(body, head),
                private=any(edge.private for edge in edges),
                details={"rule": rules.written(body, head)},
                basis=Basis.INFERRED,
                reason=reason,
                evidence=dict.fromkeys(evidence, reason),
            )


def _said(pattern: Names) -> str:
    return f"{pattern[0][1:].upper()} {in_words(pattern[1])} {pattern[2][1:].upper()}"


def _key(body: Sequence[Names], head: Names) -> str:
    """The same for one rule, whatever its variables are called."""
    terms = [term for pattern in (*body, head) for term in pattern]
    return f"{_KEY}{name_id(str([terms.index(term) if is_variable(term) else name_id(term) for term in terms])):x}"


def _events(tx: Transaction, edges: Sequence[Edge], most: int = 5) -> list[str]:
    origins = triples.origins(tx, id=list({edge.source: None for edge in edges})[:most]).values()
    quoted = memories.quotes(tx, conclusion=[origin.memory for origin in origins if origin.memory]).values()
    return [origin.event for origin in origins if origin.event] + [quotes[-1].event for quotes in quoted]

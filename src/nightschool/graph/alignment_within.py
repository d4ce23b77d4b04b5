"""Finds one thing under two names in one namespace.

Here like neighbours mostly mean siblings, so they count only when one name is a variant of the other, or when the two
share facts that tell everything else apart, such as an address and a phone number.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from nightschool.graph import alignment_arrays as arrays
from nightschool.graph import hypervectors
from nightschool.graph.alignment_arrays import Ids, Matrix
from nightschool.graph.alignment_names import Variant, grams, label, numbers, spelling, variant
from nightschool.model.equivalences import LIKELY, SURE, UNSURE, ExplainedEquivalence, graph_signals
from nightschool.model.graph import Names

_SHARED_NEEDED: dict[Variant, int] = {"spelling": 0, "short form": 1, "abbreviation": 2, "typo": 2}
_IDENTIFYING_NEEDED = 2
_AGREED = 0.75  # Of the facts about the lesser-known of two entities with unlike names.
_IDENTIFYING = 0.7  # Of a predicate's values, the share that have one holder. It is counted as if two more had not.


class Facts(NamedTuple):
    """A row for each entity, and a column for each predicate with a neighbour."""

    all: Matrix
    identifying: (
        Matrix  # Those that just two entities have, as subjects, of a predicate whose values are seldom shared.
    )


def duplicates(triples: Sequence[Names], namespace: Mapping[str, str]) -> Iterator[ExplainedEquivalence]:
    """Only plain names that are spelled alike and share a fact are sure: two IRIs were made to differ."""
    names, edges = arrays.numbered(triples)
    labels, size = [label(name, namespace[name]) for name in names], len(names)
    facts, (spelled, _) = _facts(edges, size), arrays.bags([spelling(text)] for text in labels)
    runs, texts = arrays.bags(map(grams, labels))
    runs, weighted = arrays.unit(arrays.rare_first(runs)), arrays.unit(arrays.rare_first(facts.all))

    candidates = np.concatenate([arrays.nearest(features, features) for features in (spelled, runs, weighted)])
    a, b = np.divmod(np.setdiff1d(candidates, edges.node * size + edges.other), size)  # What is linked is two things.
    a, b = a[a < b], b[a < b]
    shared, identifying, alike = (arrays.dots(features, features, a, b) for features in (*facts, spelled))
    known = np.diff(facts.all.indptr)

    def is_likely(at: int) -> bool:
        one, other = labels[a[at]], labels[b[at]]
        if namespace[names[a[at]]] != namespace[names[b[at]]]:
            return False
        if how := variant(one, other):
            return bool(shared[at] >= _SHARED_NEEDED[how])
        agreed = shared[at] >= _AGREED * min(known[a[at]], known[b[at]])
        return identifying[at] >= _IDENTIFYING_NEEDED and agreed and numbers(one) == numbers(other)

    if not (likely := [at for at in np.flatnonzero(shared + alike).tolist() if is_likely(at)]):
        return
    a, b, same = a[likely], b[likely], (shared * alike)[likely]
    spellings = hypervectors.of_spellings(runs, texts)
    around = hypervectors.of_neighbours(spellings, edges, edges.role)
    cosines = [hypervectors.similarity(vectors, vectors, a, b) for vectors in (spellings, around)]
    for one, other, is_same, *parts in zip(a, b, same, arrays.dots(weighted, weighted, a, b), *cosines, strict=True):
        low, high = (SURE, 1.0) if is_same and not namespace[names[one]] else (LIKELY, UNSURE)
        signals = graph_signals(*parts)
        confidence = round(low + (high - low) * sum(signals.values()) / len(signals), 3)
        yield ExplainedEquivalence(a=names[one], b=names[other], confidence=confidence, signals=signals)


def _facts(edges: arrays.Edges, size: int) -> Facts:
    keys, columns = np.unique(edges.role * size + edges.other, return_inverse=True)
    facts = arrays.incidence(edges.node, columns, (size, len(keys)))
    holders = np.bincount(facts.indices)
    roles: Ids = keys // size
    identifies = np.bincount(roles, holders == 1)[roles] / (np.bincount(roles)[roles] + 2) >= _IDENTIFYING
    return Facts(facts, arrays.scaled(facts, identifies & (holders == 2) & (roles % 2 == 0)))

"""Discovers equivalences in a graph: between its namespaces, and within each."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from nightschool.graph.alignment_across import align
from nightschool.graph.alignment_names import are_stages, namespaces
from nightschool.graph.alignment_within import duplicates
from nightschool.model.equivalences import ExplainedEquivalence
from nightschool.model.graph import Names

_ALIGNED = 4  # The largest namespaces. Each is aligned with each other one.


def discover(triples: Sequence[Names]) -> list[ExplainedEquivalence]:
    """The surest first. Literals and blank nodes are neighbours like any other, and equivalent to nothing."""
    namespace = namespaces({name for subject, _, value in triples for name in (subject, value)})
    graphs = defaultdict(list)
    for triple in triples:
        graphs[namespace[triple[0]]].append(triple)
    largest = sorted(graphs, key=lambda name: (-len(graphs[name]), name))[:_ALIGNED]
    comparable = (both for both in combinations(largest, 2) if not are_stages(*both))
    found = [one for left, right in comparable for one in align(graphs[left], graphs[right], namespace)]
    found += duplicates(triples, namespace) if triples else ()
    named = (one for one in found if not any(name.startswith(('"', "_:")) for name in (one.a, one.b)))
    return sorted(named, key=lambda one: (-one.confidence, one.a, one.b))

"""Finds the types, clusters and regularities in a set of triples, by counting with sparse matrices."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TypeVar

from nightschool.model.graph import IS_A, Names
from nightschool.model.schema import EntityType, Pattern, Regularity, Schema, Usage

K = TypeVar("K", bound=Hashable)
Role = tuple[str, bool]  # A predicate, and whether the entity is its object.

_FEWEST_OF_A_TYPE = 3
_TYPICAL = 0.5  # The share of a type that has a predicate, and of their entities that two predicates have in common.
_REGULAR = 0.8  # The share of cases. A graph is never complete, so a true rule has exceptions.
_FEWEST_CASES = 5  # Fewer could be chance.
_CHAINS = 2000  # Tried for each predicate: a hub has millions, and this many give the share within 2%.
_CHAINS_FROM_EACH = 5
_MOST_TYPES, _MOST_TYPICAL, _EXAMPLES = 200, 12, 3


def discover(edges: Sequence[Names]) -> Schema:
    """The same triples give the same schema, in any order."""
    edges = sorted(set(edges))
    roles: defaultdict[str, set[Role]] = defaultdict(set)
    members = defaultdict(list)
    for subject, predicate, other in edges:
        if predicate == IS_A:
            members[other].append(subject)
        else:
            roles[subject].add((predicate, False))
            if not other.startswith('"'):  # An RDF literal is a value, and no entity.
                roles[other].add((predicate, True))

    groups = _co_occurring(roles.values())
    declared = [_type(name, found, roles, declared=True) for name, found in members.items()]
    typed = {entity for found in members.values() if len(found) >= _FEWEST_OF_A_TYPE for entity in found}
    types = [one for one in (*declared, *_alike(groups, roles, typed)) if one.size >= _FEWEST_OF_A_TYPE]
    clusters = {tuple(sorted({predicate for predicate, _ in group})) for group in groups}
    regularities = sorted([*_implications(edges), *_transitive(edges)], key=lambda one: -one.support)
    hierarchy = defaultdict(list)
    for one in regularities:
        if one.kind == "subproperty":
            hierarchy[one.predicate].append(one.implies)
    return Schema(
        types=sorted(types, key=lambda one: (-one.size, one.name))[:_MOST_TYPES],
        clusters=[list(cluster) for cluster in sorted(clusters) if len(cluster) > 1],
        hierarchy=hierarchy,
        regularities=regularities,
    )


def _together(rows: Iterable[Iterable[K]]) -> dict[tuple[K, K], int]:
    """For each two items that share a row, in how many rows they do. An item with itself gives its count."""
    from scipy.sparse import coo_array

    columns: dict[K, int] = {}
    cells = [(row, columns.setdefault(item, len(columns))) for row, items in enumerate(rows) for item in items]
    if not cells:
        return {}
    matrix = coo_array(([1] * len(cells), tuple(zip(*cells, strict=True)))).tocsr()
    shared, items = (matrix.T @ matrix).tocoo(), list(columns)
    counted = zip(shared.row.tolist(), shared.col.tolist(), shared.data.tolist(), strict=True)
    return {(items[one], items[other]): count for one, other, count in counted}


def _common(rows: Iterable[set[K]], fewest: int) -> list[set[K]]:
    """Less the rare items, since an entity with thousands of predicates of its own has millions of pairs."""
    rows = list(rows)
    counts = Counter(item for row in rows for item in row)
    return [{item for item in row if counts[item] >= fewest} for row in rows]


def _co_occurring(roles: Iterable[set[Role]]) -> list[list[Role]]:
    """Each role joins the first commoner one that mostly has the same entities, so that no long chain forms."""
    shared = _together(_common(roles, 2))
    groups: dict[Role, list[Role]] = {}
    near = defaultdict(list)
    for (one, other), count in shared.items():
        if count >= _TYPICAL * (shared[one, one] + shared[other, other] - count):
            near[one].append(other)
    for role in sorted(near, key=lambda role: (-shared[role, role], role)):
        leaders = sorted((other for other in near[role] if other in groups), key=lambda o: (-shared[role, o], o))
        groups.setdefault(leaders[0] if leaders else role, []).append(role)
    return list(groups.values())


def _alike(groups: list[list[Role]], roles: Mapping[str, set[Role]], typed: set[str]) -> Iterator[EntityType]:
    """An entity of no declared type goes with the group of which it has the most roles."""
    place = {role: number for number, group in enumerate(groups) for role in group}
    members = defaultdict(list)
    for entity in sorted(roles.keys() - typed):
        if held := Counter(sorted(place[role] for role in roles[entity] if role in place)):
            members[held.most_common(1)[0][0]].append(entity)
    for number, found in members.items():
        predicate, inward = groups[number][0]
        yield _type(f"{'objects' if inward else 'subjects'} of {predicate}", found, roles, declared=False)


def _type(name: str, members: list[str], roles: Mapping[str, set[Role]], *, declared: bool) -> EntityType:
    counts = Counter(role for member in members for role in roles.get(member, ()))
    typical = [
        Usage(predicate=predicate, inward=inward, share=count / len(members))
        for (predicate, inward), count in sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:_MOST_TYPICAL]
        if count >= _TYPICAL * len(members)
    ]
    return EntityType(name=name, declared=declared, size=len(members), examples=members[:_EXAMPLES], typical=typical)


def _implications(edges: Sequence[Names]) -> Iterator[Regularity]:
    """What else holds between the two ends of a predicate, in the same direction or in the other."""
    between: defaultdict[tuple[str, str], set[Role]] = defaultdict(set)
    for start, predicate, end in edges:
        if start != end:
            between[start, end].add((predicate, False))
            between[end, start].add((predicate, True))
    shared = _together(_common(between.values(), _FEWEST_CASES))
    for (one, other), count in sorted(shared.items()):
        (predicate, backwards), (implies, reverse), cases = one, other, shared[one, one]
        if backwards or one == other or count < max(_FEWEST_CASES, _REGULAR * cases):
            continue
        if not reverse and shared[other, other] <= cases:
            continue  # The broader of two is the one with more cases.
        kind: Pattern = "subproperty" if not reverse else "symmetric" if predicate == implies else "inverse"
        yield Regularity(kind=kind, predicate=predicate, implies=implies, support=count, cases=cases)


def _transitive(edges: Sequence[Names]) -> Iterator[Regularity]:
    onward: defaultdict[str, defaultdict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    for subject, predicate, other in edges:
        if subject != other:
            onward[predicate][subject][other] = None
    for predicate, steps in onward.items():
        pairs = [(first, middle) for first, middles in steps.items() for middle in middles if middle in steps]
        closed = [
            last in steps[first]
            for first, middle in pairs[:: len(pairs) // _CHAINS + 1]
            for last in islice(steps[middle], _CHAINS_FROM_EACH)
            if last != first
        ]
        if (count := sum(closed)) >= max(_FEWEST_CASES, _REGULAR * len(closed)):
            yield Regularity(
                kind="transitive", predicate=predicate, implies=predicate, support=count, cases=len(closed)
            )

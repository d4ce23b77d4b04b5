"""Discovers and keeps the schema of each scope's own triples. A read sees that of `global` too."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from nightschool.graph import reading
from nightschool.graph.patterns import discover
from nightschool.model.graph import IS_A, PREFIXES, TYPING_IDS, Names, name_id
from nightschool.model.schema import EntityType, Schema, Usage
from nightschool.model.scopes import EVERY_SCOPE, Scopes, visible
from nightschool.store import schemas, triples
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

_SMALL = 2000  # Triples. The schema of so few is found in the time that a page may take.
_TELLING = 2  # Predicates. One in common does not make an entity one of a type.
_SUBPROPERTY = name_id("rdfs:subPropertyOf")
_VOCABULARY = (*PREFIXES.values(), *(f"{prefix}:" for prefix in PREFIXES))  # These describe an ontology itself.


def current(space: Workspace, scope: Scopes, *, quick: bool = False) -> Schema:
    """Discovered again where the graph has changed, unless that must be `quick` and the graph is large."""
    within = _within(visible(scope))
    with space.transaction() as tx:
        if quick and len(triples.fetch(tx, upto=None, limit=_SMALL, **within)) == _SMALL:
            return _joined(schemas.find(tx, **within))
        scopes = sorted(schemas.graphs(tx, **within))
    return _joined(refresh(space, one) for one in scopes)


def refresh(space: Workspace, scope: str) -> Schema:
    with space.transaction() as tx:
        revision = schemas.graphs(tx, scope=[scope]).get(scope, 0)
        for kept in schemas.find(tx, scope=scope, revision=revision):
            return kept
        edges, declared = _asserted(tx, scope)
    found = discover(edges)
    found = _joined([found, Schema(hierarchy=declared)])
    with space.transaction(write=True) as tx:
        schemas.save(tx, scope, revision, found)
    return found


def typical(tx: Transaction, scope: Scopes, entity: str) -> list[Usage]:
    """What most entities of its types have. It is of a type that nobody declared if it has most of that already."""
    scopes = visible(scope)
    types = _joined(schemas.find(tx, **_within(scopes))).types
    ids = set(map(name_id, [entity, *reading.aliases(tx, scopes, entity)]))
    edges = reading.around(tx, scopes, [entity]) if types else []
    kinds = {edge.o for edge in edges if edge.p in TYPING_IDS and edge.s in ids}
    held = {(edge.p, edge.s not in ids) for edge in edges}

    def is_of(type: EntityType) -> bool:
        if type.declared or kinds:
            return type.declared and name_id(type.name) in kinds
        has = sum((name_id(usage.predicate), usage.inward) in held for usage in type.typical)
        return has >= max(_TELLING, len(type.typical) / 2)

    usages = [usage for type in filter(is_of, types) for usage in type.typical]
    commonest: dict[tuple[str, bool], Usage] = {}
    for usage in sorted(usages, key=lambda usage: -usage.share):
        commonest.setdefault((usage.predicate, usage.inward), usage)
    return list(commonest.values())


def _asserted(tx: Transaction, scope: str) -> tuple[list[Names], dict[str, list[str]]]:
    """With one spelling for each name and its aliases; and the hierarchy of predicates that an ontology declares."""
    edges = reading.find(tx, (scope,), derived=False)
    same = reading.representatives(tx, (scope,), edges)
    spelled = dict.fromkeys(TYPING_IDS, IS_A)
    found: list[Names] = []
    declared = defaultdict(list)
    for edge in edges:
        if edge.p == _SUBPROPERTY:
            declared[edge.subject].append(edge.object)
        elif not (edge.object if edge.p in TYPING_IDS else edge.predicate).startswith(_VOCABULARY):
            named = zip((edge.s, edge.p, edge.o), edge, strict=False)
            subject, predicate, other = (spelled.setdefault(same.get(id, id), str(name)) for id, name in named)
            found.append((subject, predicate, other))
    return found, declared


def _within(scopes: Sequence[str]) -> dict[str, list[str]]:
    return {} if EVERY_SCOPE in scopes else {"scope": list(scopes)}


def _joined(parts: Iterable[Schema]) -> Schema:
    whole = Schema()
    for part in parts:
        whole.types.extend(part.types)
        whole.clusters.extend(part.clusters)
        whole.regularities.extend(part.regularities)
        for predicate, broader in part.hierarchy.items():
            whole.hierarchy[predicate] = sorted({*whole.hierarchy.get(predicate, ()), *broader})
    whole.types.sort(key=lambda type: (-type.size, type.name))
    return whole

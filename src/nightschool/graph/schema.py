"""Discovers and keeps the schema of each scope's own triples. A read sees that of `global` too."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from nightschool.graph import reading
from nightschool.graph.patterns import IS_A, discover
from nightschool.model.graph import PREFIXES, Names, name_id
from nightschool.model.schema import Schema, Usage
from nightschool.model.scopes import EVERY_SCOPE, Scopes, visible
from nightschool.store import schemas
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

_TYPING = {name_id(IS_A), name_id("rdf:type")}
_SUBPROPERTY = name_id("rdfs:subPropertyOf")
_VOCABULARY = (*PREFIXES.values(), *(f"{prefix}:" for prefix in PREFIXES))  # These describe an ontology itself.


def read(tx: Transaction, scope: Scopes) -> Schema:
    """As it was last kept."""
    return _joined(schemas.find(tx, **_within(visible(scope))))


def current(space: Workspace, scope: Scopes) -> Schema:
    """Discovered again where the graph has changed."""
    with space.transaction() as tx:
        scopes = sorted(schemas.graphs(tx, **_within(visible(scope))))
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
    """What most entities of its types have. With no declared type, it has the one that it most resembles."""
    scopes, types = visible(scope), read(tx, scope).types
    ids = set(map(name_id, [entity, *reading.aliases(tx, scopes, entity)]))
    edges = reading.around(tx, scopes, [entity]) if types else []
    kinds = {edge.o for edge in edges if edge.p in _TYPING and edge.s in ids}
    held = {(edge.p, edge.s not in ids) for edge in edges}

    def likeness(usages: list[Usage]) -> float:
        return sum(usage.share for usage in usages if (name_id(usage.predicate), usage.inward) in held)

    usages = [usage for type in types if type.declared and name_id(type.name) in kinds for usage in type.typical]
    usages = usages or max((type.typical for type in types if likeness(type.typical)), key=likeness, default=[])
    commonest: dict[tuple[str, bool], Usage] = {}
    for usage in sorted(usages, key=lambda usage: -usage.share):
        commonest.setdefault((usage.predicate, usage.inward), usage)
    return list(commonest.values())


def _asserted(tx: Transaction, scope: str) -> tuple[list[Names], dict[str, list[str]]]:
    """With one spelling for each name and its aliases; and the hierarchy of predicates that an ontology declares."""
    edges = reading.find(tx, (scope,), derived=False)
    same = reading.representatives(tx, (scope,), edges)
    spelled = dict.fromkeys(_TYPING, IS_A)
    found: list[Names] = []
    declared = defaultdict(list)
    for edge in edges:
        if edge.p == _SUBPROPERTY:
            declared[edge.subject].append(edge.object)
        elif not (edge.object if edge.p in _TYPING else edge.predicate).startswith(_VOCABULARY):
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

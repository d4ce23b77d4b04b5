"""Triples and their origins."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache, partial
from operator import itemgetter
from typing import Any, cast

from sqlalchemy import CursorResult, Executable, Table, bindparam, select

from nightschool.model.graph import Edge, Origin
from nightschool.model.scopes import GLOBAL
from nightschool.store import progress
from nightschool.store.tables import graph_revisions, learning_watermarks, triple_origins, triple_uses, triples
from nightschool.store.transaction import Transaction, load, own

Values = Collection[Any] | None

# Among the watermarks: the last id given out, the last that the rules have seen, and each rule that was stopped.
_WRITTEN, _INFERRED, _STOPPED = ("graph", "written"), ("graph", "inferred"), "stopped rules"
_PART = 5000  # Values in one `IN`.
_FEW = 8  # A database tries every combination of the lists in a query, so all but the first are short.
_EDGES = select(*(triples.c[name] for name in Edge._fields)).where(own(triples))
_as_edge = partial(tuple.__new__, Edge)


def fetch(tx: Transaction, *, upto: int | None = None, limit: int | None = None, **wanted: Values) -> list[Edge]:
    """At least the edges that have one of the values in each column named, and no id above `upto`.

    The first column leads the search. A long list for any other is not applied.
    """
    lists = {name: list(values) for name, values in wanted.items() if values is not None}
    if upto == 0 or not all(lists.values()):
        return []
    lead = next(iter(lists), "")
    others = {name: values for name, values in lists.items() if name != lead and len(values) <= _FEW}
    parts = [{lead: lists[lead][at : at + _PART]} for at in range(0, len(lists[lead]), _PART)] if lead else [{}]
    statement = _fetching((*parts[0], *others), upto is not None, limit)
    return [edge for part in parts for edge in _edges(tx, statement, **part, **others, upto=upto)]


@lru_cache(maxsize=256)
def _fetching(names: tuple[str, ...], bounded: bool, limit: int | None) -> Executable:
    statement = _EDGES.where(*(triples.c[name].in_(bindparam(name, expanding=True)) for name in names)).limit(limit)
    return statement.where(triples.c.id + 0 <= bindparam("upto")) if bounded else statement  # "+ 0": not by that index.


def surest(tx: Transaction, limit: int, **wanted: Values) -> list[Edge]:
    """At a tie, the asserted first, then the global, then by name."""
    statement = _EDGES.where(*(triples.c[name].in_(values) for name, values in wanted.items() if values is not None))
    ties = (
        triples.c.rule.is_not(None),
        triples.c.scope != GLOBAL,
        *triples.c["subject", "predicate", "object", "scope"],
    )
    return _edges(tx, statement.order_by(triples.c.confidence.desc(), *ties).limit(limit))


def _edges(tx: Transaction, statement: Executable, **parameters: Any) -> list[Edge]:
    with tx.run(statement, **parameters) as result:
        return list(map(_as_edge, cast(CursorResult[Any], result).cursor.fetchall()))


def spellings(tx: Transaction, ids: Collection[int], scopes: Values, private: bool) -> dict[int, str]:
    """Those of these names that are at an end of some triple, each as one of its triples spells it."""
    found: dict[int, str] = {}
    for present, spelling in _spelling(bool(scopes), private):
        where = {"scopes": list(scopes or ())}
        for id in tx.run(present, ids=[id for id in ids if id not in found], **where).scalars().all():
            if name := tx.run(spelling, id=id, **where).scalar():
                found[id] = name
    return found


@lru_cache(maxsize=4)
def _spelling(scoped: bool, private: bool) -> list[tuple[Executable, Executable]]:
    """For each end: which names are there, from an index alone; and how one of them is spelled."""
    within = [own(triples)] + [triples.c.scope.in_(bindparam("scopes", expanding=True))] * scoped
    seen = within + ([] if private else [~triples.c.private])
    return [
        (
            select(end).where(end.in_(bindparam("ids", expanding=True)), *within).distinct(),
            select(name).where(end == bindparam("id"), *seen).limit(1),
        )
        for end, name in ((triples.c.s, triples.c.subject), (triples.c.o, triples.c.object))
    ]


def after(tx: Transaction, id: int) -> list[Edge]:
    return _edges(tx, _EDGES.where(triples.c.id > id).order_by(triples.c.id))


def last_id(tx: Transaction) -> int:
    return progress.watermark(tx, *_WRITTEN)


def append(tx: Transaction, edges: Sequence[Edge]) -> None:
    """All asserted or all derived, with ids that go on from `last_id`."""
    if edges:
        # Nulls and booleans bind slowly, so `private` is left to its default where it can be.
        filled = {name: at for at, name in enumerate(Edge._fields) if edges[0][at] is not None}
        if not any(edge.private for edge in edges):
            del filled["private"]
        _insert(tx, triples, list(filled), map(itemgetter(*filled.values()), edges))
        _insert(tx, triple_uses, ["premise", "conclusion"], _uses(edges))
        progress.set_watermark(tx, *_WRITTEN, edges[-1].id)


def _uses(edges: Iterable[Edge]) -> list[tuple[int, int]]:
    return sorted((premise, edge.id) for edge in edges if edge.premises for premise in edge.premise_ids)


def _insert(tx: Transaction, table: Table, columns: list[str], values: Iterable[tuple[Any, ...]]) -> None:
    """Straight to the driver, since making a dict of each row takes longer than storing it."""
    if rows := list(map((tx.workspace,).__add__, values)):
        marks = ", ".join(["?" if tx.connection.dialect.paramstyle == "qmark" else "%s"] * len(rows[0]))
        tx.connection.exec_driver_sql(
            f"INSERT INTO {table.name} (workspace, {', '.join(columns)}) VALUES ({marks})", rows
        )


def remove(tx: Transaction, edges: Sequence[Edge]) -> list[Edge]:
    """Delete these and all that was concluded from them, and return both."""
    gone = {edge.id: edge for edge in edges}
    while edges:
        resting = {use.conclusion for use in tx.rows(triple_uses, premise=[edge.id for edge in edges])}
        edges = fetch(tx, id=[id for id in resting if id not in gone])
        gone |= {edge.id: edge for edge in edges}
    tx.delete(triples, id=list(gone))
    if uses := [{"own": tx.workspace, "used": used, "by": by} for used, by in _uses(gone.values())]:
        link = (triple_uses.c.premise == bindparam("used"), triple_uses.c.conclusion == bindparam("by"))
        tx.connection.execute(triple_uses.delete().where(own(triple_uses), *link), uses)
    for scope, source in {(edge.scope, edge.source) for edge in gone.values() if edge.source}:
        if not fetch(tx, source=[source], scope=[scope], limit=1):
            tx.delete(triple_origins, id=source)
    return list(gone.values())


def origins(tx: Transaction, **match: Any) -> dict[str, Origin]:
    return {row.id: load(Origin, row) for row in tx.rows(triple_origins, **match)}


def save_origin(tx: Transaction, origin: Origin) -> None:
    tx.put(triple_origins, vars(origin), id=origin.id)


def resting_on(tx: Transaction, origin: Origin) -> list[Edge]:
    return fetch(tx, source=[origin.id], scope=[origin.scope])


def mark_changed(tx: Transaction, scopes: Iterable[str]) -> None:
    for scope in scopes:
        tx.put(graph_revisions, {"revision": tx.revision}, scope=scope)


def changed(tx: Transaction, since: int) -> dict[str, int]:
    """The scopes whose asserted triples, equivalences or rules changed after this revision, each with its latest."""
    statement = select(*graph_revisions.c["scope", "revision"]).where(own(graph_revisions))
    return {row.scope: row.revision for row in tx.run(statement.where(graph_revisions.c.revision > since))}


def inferred(tx: Transaction) -> int:
    return progress.watermark(tx, *_INFERRED)


def set_inferred(tx: Transaction, id: int) -> None:
    progress.set_watermark(tx, *_INFERRED, id)


def stopped(tx: Transaction) -> set[int]:
    return {row.seq for row in tx.rows(learning_watermarks, learner=_STOPPED)}


def set_stopped(tx: Transaction, rule_ids: Iterable[int]) -> None:
    tx.delete(learning_watermarks, learner=_STOPPED)
    tx.insert(learning_watermarks, [{"learner": _STOPPED, "source": str(id), "seq": id} for id in rule_ids])

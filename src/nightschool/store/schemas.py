"""The schema last discovered in each scope's graph. It can be found again, so no export carries it."""

from sqlalchemy import select

from nightschool.model.schema import Schema
from nightschool.store.tables import graph_revisions, graph_schemas
from nightschool.store.transaction import Transaction, own


def graphs(tx: Transaction, **match: list[str]) -> dict[str, int]:
    """The scopes that have a graph, each with its revision."""
    return {row.scope: row.revision for row in tx.rows(graph_revisions, **match)}


def find(tx: Transaction, **match: object) -> list[Schema]:
    return [Schema.model_validate(row.found) for row in tx.rows(graph_schemas, **match)]


def save(tx: Transaction, scope: str, revision: int, found: Schema) -> None:
    """Does nothing if the graph has changed since it was read, as an erase may have changed it."""
    if tx.count(graph_revisions, scope=scope, revision=revision):
        tx.put(graph_schemas, {"revision": revision, "found": found.model_dump()}, scope=scope)


def remove_stale_schemas(tx: Transaction) -> None:
    """They may name what was erased."""
    current = select(graph_revisions.c.revision).where(
        graph_revisions.c.workspace == graph_schemas.c.workspace, graph_revisions.c.scope == graph_schemas.c.scope
    )
    tx.run(graph_schemas.delete().where(own(graph_schemas), graph_schemas.c.revision != current.scalar_subquery()))

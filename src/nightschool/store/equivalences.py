"""The memories that carry equivalences."""

from sqlalchemy import func, select

from nightschool.model.equivalences import KEY
from nightschool.model.memories import Memory
from nightschool.store import memories
from nightschool.store.tables import memories as table
from nightschool.store.transaction import Transaction, own

_CARRIERS = (own(table), table.c.key.startswith(KEY))


def carriers(tx: Transaction, scopes: list[str] | None) -> list[Memory]:
    """Of every status, in these scopes or with `None` in all."""
    statement = select(table.c.id).where(*_CARRIERS, *([] if scopes is None else [table.c.scope.in_(scopes)]))
    return memories.find(tx, id=list(tx.run(statement).scalars()))


def dismissed(tx: Transaction, since: int) -> dict[str, int]:
    """The scopes in which one was dismissed after this revision, each with its latest."""
    statement = select(table.c.scope, func.max(table.c.revision)).group_by(table.c.scope)
    return dict(tx.run(statement.where(*_CARRIERS, table.c.revision > since, table.c.status == "dismissed")).all())

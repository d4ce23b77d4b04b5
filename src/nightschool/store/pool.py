"""The one read that crosses workspaces. A digest goes in, and only yeses and noes come out."""

from collections.abc import Mapping

from sqlalchemy import and_, select

from nightschool.store.tables import settings, votes
from nightschool.store.transaction import Transaction

Votes = Mapping[str, tuple[str, bool]]  # By pattern: the memory that it was seen in, and whether it holds.

_opted_in = and_(settings.c.workspace == votes.c.workspace, settings.c.name == "pool_patterns")


def own_votes(tx: Transaction) -> Votes:
    return {row.pattern: (row.memory_id, row.holds) for row in tx.rows(votes)}


def cast(tx: Transaction, new: Votes) -> None:
    """In place of this workspace's earlier votes."""
    tx.delete(votes)
    tx.insert(votes, [{"pattern": p, "memory_id": id, "holds": holds, "at": tx.now} for p, (id, holds) in new.items()])


def sample(tx: Transaction, pattern: str, limit: int) -> list[bool]:
    """The latest votes on a pattern. One stops counting as soon as its workspace opts out."""
    statement = select(votes.c.holds, settings.c.value).join(settings, _opted_in).where(votes.c.pattern == pattern)
    rows = tx.connection.execute(statement.order_by(votes.c.at.desc(), votes.c.workspace.desc()).limit(limit))
    return [holds for holds, opted_in in rows if opted_in]

"""Finds the sessions that a conversation with no name may belong to."""

from collections.abc import Sequence

from sqlalchemy import bindparam, func, select

from nightschool.store.tables import events
from nightschool.store.transaction import Transaction, own

RESPONSE = "response_id"  # In a message's metadata.
_REACH = 5000  # Events of the scope. A conversation that has been quiet for longer goes on as a new session.
_CANDIDATES = 8

_recent = (
    select(*events.c["seq", "session", "text", "metadata"])
    .where(own(events), events.c.scope == bindparam("scope"))
    .order_by(events.c.seq.desc())
    .limit(_REACH)
    .subquery()
)
_SAYING = (
    select(_recent.c.session)
    .where(_recent.c.text.in_(bindparam("texts", expanding=True)), _recent.c.session.startswith(bindparam("prefix")))
    .group_by(_recent.c.session)
    .order_by(func.count(_recent.c.text.distinct()).desc(), func.max(_recent.c.seq).desc())
    .limit(_CANDIDATES)
)
_ANSWERED = select(_recent.c.session).where(_recent.c.metadata[RESPONSE].as_string() == bindparam("id")).limit(1)
_SPOKE = select(events.c.seq).where(
    own(events), events.c.scope == bindparam("scope"), events.c.seq > bindparam("after"), events.c.role == "user"
)


def saying(tx: Transaction, scope: str, prefix: str, texts: Sequence[str]) -> list[str]:
    """The sessions named `prefix...` that hold the most of these texts, and then the latest first."""
    return list(tx.run(_SAYING, scope=scope, prefix=prefix, texts=texts).scalars())


def of_response(tx: Transaction, scope: str, id: str) -> str | None:
    return tx.run(_ANSWERED, scope=scope, id=id).scalar()


def user_spoke(tx: Transaction, scope: str, after: int) -> bool:
    return tx.run(_SPOKE.limit(1), scope=scope, after=after).first() is not None

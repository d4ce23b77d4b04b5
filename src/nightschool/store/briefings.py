"""What a coding agent has been told in each session. It holds digests and no words, and no export carries it."""

from collections.abc import Collection
from datetime import timedelta
from typing import Any, NamedTuple

from nightschool.store.tables import briefings
from nightschool.store.transaction import Transaction, own

_KEPT_FOR = timedelta(days=30)  # As long as Claude Code keeps a transcript to resume from.


class Briefing(NamedTuple):
    scope: str
    told: Collection[str] = ()


def read(tx: Transaction, session: str) -> Briefing | None:
    row = tx.first(briefings, session=session)
    return Briefing(row.scope, row.told) if row else None


def write(tx: Transaction, session: str, briefing: Briefing) -> None:
    tx.put(briefings, {"scope": briefing.scope, "at": tx.now, "told": sorted(briefing.told)}, session=session)
    tx.run(briefings.delete().where(own(briefings), briefings.c.at < tx.now - _KEPT_FOR))


def remove(tx: Transaction, **match: Any) -> None:
    tx.delete(briefings, **match)

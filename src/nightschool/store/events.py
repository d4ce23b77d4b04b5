"""The log of events."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Numeric, Row, Text, and_, bindparam, case, cast, func, literal, select

from nightschool.model.base import storable
from nightschool.model.errors import InvalidInput
from nightschool.model.events import Event
from nightschool.model.scopes import EVERY_SCOPE
from nightschool.store.tables import event_index, events
from nightschool.store.transaction import Condition, Transaction, load, own


class Entry(NamedTuple):
    """An event with what recognises it when it is offered again."""

    event: Event
    given_id: str | None
    digest: int
    came_read: bool = False


def append(tx: Transaction, entries: Sequence[Entry]) -> list[Event]:
    if not entries:
        return []
    first = tx.advance("seq", len(entries)) - len(entries) + 1
    stored = [entry.event.but(seq=seq) for seq, entry in enumerate(entries, first)]
    rows = [
        _columns(event, given_id=given_id, digest=digest, came_read=came_read, recorded_at=tx.now)
        for event, (_, given_id, digest, came_read) in zip(stored, entries, strict=True)
    ]
    tx.insert(events, rows)
    return stored


def _columns(event: Event, **more: Any) -> dict[str, Any]:
    extra = json.dumps([event.data, event.metadata]) if event.data or event.metadata else ""
    return {**vars(event), **more, "stream": event.stream, "size": len(event.text.encode()) + len(extra)}


def rewrite(tx: Transaction, event: Event) -> None:
    """For erasing alone. The digest stays, so that the original is still known when it is offered again."""
    tx.update(events, _columns(event), seq=event.seq)
    tx.delete(event_index, seq=event.seq)


def find(tx: Transaction, **match: Any) -> list[Event]:
    return sorted((load(Event, row) for row in tx.rows(events, **match)), key=lambda event: event.seq)


def by_given_id(tx: Transaction, ids: list[str]) -> dict[str, Entry]:
    """Events under the ids that callers know them by: one that they gave, or ours."""
    found = {row.given_id: _entry(row) for row in tx.rows(events, given_id=ids)}
    return found | {row.id: _entry(row) for row in tx.rows(events, id=[id for id in ids if id not in found])}


def _entry(row: Row[*tuple[Any, ...]]) -> Entry:
    return Entry(load(Event, row), row.given_id, row.digest, row.came_read)


def current(tx: Transaction, scope: str, key: str) -> Entry | None:
    """The newest version of a document."""
    rows = tx.rows(events, key=key, scope=scope, kind="document")
    row = max(rows, key=lambda row: (row.at, row.seq), default=None)
    return _entry(row) if row else None


def give_id(tx: Transaction, seq: int, given_id: str) -> None:
    tx.update(events, {"given_id": given_id}, seq=seq)


class Turn(NamedTuple):
    seq: int
    digest: int
    role: str
    given_id: str | None


_TURNS = (
    select(*(events.c[name] for name in Turn._fields))
    .where(own(events), events.c.scope == bindparam("scope"), events.c.session == bindparam("session"))
    .where(events.c.kind == "message")
    .order_by(events.c.seq.desc())
    .limit(bindparam("limit"))
)
_NAMELESS_TURNS = _TURNS.where(events.c.given_id.is_(None))


def last_turns(tx: Transaction, scope: str, session: str, limit: int, *, nameless: bool = False) -> list[Turn]:
    statement = _NAMELESS_TURNS if nameless else _TURNS
    return [Turn(*row) for row in tx.run(statement, scope=scope, session=session, limit=limit)][::-1]


def latest(tx: Transaction, limit: int, before: int | None = None, **match: Any) -> list[Event]:
    """The last few that match, the newest first."""
    statement = events.select().where(own(events)).filter_by(**match).order_by(events.c.seq.desc()).limit(limit)
    return [load(Event, row) for row in tx.run(statement.where(events.c.seq < before) if before else statement)]


def recent_sessions(tx: Transaction, scope: str, limit: int) -> list[Event]:
    """The user's first message in each of the latest sessions."""
    spoken = (*in_scope(scope), events.c.role == "user", events.c.kind == "message", events.c.session.is_not(None))
    statement = select(func.min(events.c.seq)).where(*spoken).group_by(events.c.scope, events.c.session)
    return find(tx, seq=list(tx.run(statement.order_by(func.max(events.c.at).desc()).limit(limit)).scalars()))


def scopes(tx: Transaction, **match: Any) -> list[str]:
    return list(tx.run(select(events.c.scope).where(own(events)).filter_by(**match).distinct()).scalars())


def in_scope(scope: str) -> list[Condition]:
    return [own(events)] if scope == EVERY_SCOPE else [own(events), events.c.scope == scope]


def scan(tx: Transaction, scope: str, **match: Any) -> Iterator[Entry]:
    """Every event in order, a few at a time."""
    statement = events.select().where(*in_scope(scope)).filter_by(**match).order_by(events.c.seq)
    for row in tx.run(statement.execution_options(yield_per=200)):
        yield _entry(row)


def unread_in(stream: str, mark: int) -> list[Condition]:
    return [own(events), events.c.stream == stream, events.c.seq > mark, ~events.c.came_read]


def unread(tx: Transaction, stream: str, mark: int, limit: int) -> list[Event]:
    statement = events.select().where(*unread_in(stream, mark)).order_by(events.c.seq).limit(limit)
    return [load(Event, row) for row in tx.run(statement)]


def count(tx: Transaction, *, stream: str | None = None, after: int = 0) -> int:
    """All past this place, or with a `stream`, those that its learners have yet to read."""
    conditions = unread_in(stream, after) if stream else [own(events), events.c.seq > after]
    return int(tx.run(select(func.count()).select_from(events).where(*conditions)).scalar_one())


def first_recorded(tx: Transaction, *, after: int) -> datetime | None:
    """When the next event past this place arrived."""
    statement = select(events.c.recorded_at).where(own(events), events.c.seq > after).order_by(events.c.seq)
    return tx.run(statement.limit(1)).scalar()


def matching(where: Mapping[str, Any]) -> Iterator[Condition]:
    """Conditions on metadata: each key must have that value, compared as Python would."""
    for key, value in where.items():
        plain = type(value) in (str, int, bool) or (type(value) is float and math.isfinite(value))
        if not plain or not isinstance(key, str) or not key.isprintable() or set(key) & set('"\\'):
            raise InvalidInput("`where` maps keys, with no quotes or backslashes, to a string, number or boolean")
        # Any event may have any type under this key, and its JSON's first character says which.
        field = events.c.metadata[key]
        first = func.substr(cast(field, Text), 1, 1)
        if isinstance(value, str):
            yield and_(first == '"', field.as_string() == storable(value))
        else:
            exact = field.as_numeric(None, None)  # A float would confuse large ids.
            number = case((first == "t", 1), (first == "f", 0), (first.in_(list("-0123456789")), exact))
            yield number == cast(literal(str(value + 0)), Numeric)


def seqs_matching(tx: Transaction, scope: str, where: Mapping[str, Any]) -> Sequence[int]:
    return tx.run(select(events.c.seq).where(*in_scope(scope), *matching(where))).scalars().all()


def completed_tasks(tx: Transaction, scope: str, limit: int) -> list[Event]:
    done = (events.c.stream == "tasks", events.c.data["outcome"].as_string() == "success")
    statement = events.select().where(*in_scope(scope), *done).order_by(events.c.seq.desc()).limit(limit)
    return [load(Event, row) for row in tx.run(statement)]


def identities(tx: Transaction, **match: Any) -> list[tuple[str, str | None, int]]:
    """The id, given id and digest of each."""
    statement = select(*events.c["id", "given_id", "digest"]).where(own(events)).filter_by(**match)
    return [(id, given_id, digest) for id, given_id, digest in tx.run(statement)]

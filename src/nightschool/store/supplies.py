"""Notes of which memories each task, action and session was given."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import func, select

from nightschool.model.impact import Supply, digest
from nightschool.model.scopes import EVERY_SCOPE
from nightschool.store import results, settings, tombstones
from nightschool.store.tables import events, memories, supplies
from nightschool.store.transaction import Transaction, load, own


def add(tx: Transaction, notes: Sequence[Supply]) -> None:
    """The first note of a memory for an occasion stands, so a trial leaves out what had the lesson before it began."""
    new = {(note.occasion, note.memory_id): note for note in reversed(notes)}
    for row in tx.rows(supplies, occasion=list({note.occasion for note in notes})):
        new.pop((row.occasion, row.memory_id), None)
    ids = list({note.memory_id for note in new.values()})
    known = {row.id for row in tx.rows(memories, id=ids)}
    kept = {scope for scope in {note.scope for note in notes} if are_kept(tx, scope)}
    tx.insert(supplies, [vars(note) for note in new.values() if note.memory_id in known and note.scope in kept])


def are_kept(tx: Transaction, scope: str) -> bool:
    chosen = settings.read(tx, scope)
    return chosen.privacy != "disabled" and not chosen.paused


def find(tx: Transaction, **match: Any) -> list[Supply]:
    return [load(Supply, row) for row in tx.rows(supplies, **match)]


def shown(tx: Transaction, occasions: list[str]) -> list[tuple[str, str, datetime]]:
    """The occasion, memory and time of each note that is not of withholding. There can be very many."""
    return [(row.occasion, row.memory_id, row.at) for row in tx.rows(supplies, occasion=occasions, withheld=False)]


def times_used(tx: Transaction, scopes: Sequence[str] | None, **match: Any) -> dict[str, int]:
    within = [] if scopes is None else [supplies.c.scope.in_(scopes)]
    statement = select(supplies.c.memory_id, func.count()).where(own(supplies), ~supplies.c.withheld, *within)
    return {row[0]: row[1] for row in tx.run(statement.filter_by(**match).group_by(supplies.c.memory_id))}


def scopes_of(tx: Transaction, session: str | None) -> set[str]:
    return {note.scope for note in find(tx, session=digest(session))}


def erase(tx: Transaction, **match: Any) -> None:
    """Call it before the events that match go. It takes their notes, and their part in other events' results."""
    named = match | ({"session": digest(match["session"])} if "session" in match else {})
    noted = select(supplies.c.occasion).where(own(supplies)).filter_by(**named).distinct()
    gone = {*tx.run(noted).scalars(), *results.occasions_among(tx, **match)}
    tombstones.bury(tx, [*map(_mark, gone), _mark(named.get("scope"), named.get("session"))])
    tx.delete(supplies, occasion=list(gone))
    results.unsettle(tx, **match)


def expire(tx: Transaction, before: datetime | None, removed: list[int]) -> None:
    """Remove the notes from before this time, and from before the newest of the events that retention removes."""
    newest = tx.run(select(func.max(events.c.at)).where(own(events), events.c.seq.in_(removed))).scalar()
    if limits := [limit for limit in (before, newest) if limit]:
        tx.run(supplies.delete().where(own(supplies), supplies.c.at < max(limits)))


def every(tx: Transaction, scope: str) -> Iterator[Supply]:
    """For an export. That of one scope has no other scope's memories, and so no notes of them."""
    statement = supplies.select().where(own(supplies)).order_by(supplies.c.occasion, supplies.c.memory_id)
    if scope != EVERY_SCOPE:
        its_memories = select(memories.c.id).where(own(memories), memories.c.scope == scope)
        statement = statement.where(supplies.c.scope == scope, supplies.c.memory_id.in_(its_memories))
    return (load(Supply, row) for row in tx.run(statement.execution_options(yield_per=1000)))


def unerased(tx: Transaction, notes: Sequence[Supply]) -> list[Supply]:
    """Less those whose work, session or scope was erased after they were made."""
    marks = [(_mark(note.occasion), _mark(note.scope, note.session), _mark(note.scope, None)) for note in notes]
    erased = tombstones.buried(tx, {mark for its in marks for mark in its})
    return [n for n, its in zip(notes, marks, strict=True) if all(n.at > erased[m] for m in its if m in erased)]


def restore(tx: Transaction, notes: Sequence[Supply]) -> None:
    add(tx, unerased(tx, notes))


def _mark(*names: str | None) -> str:
    return f"supplied {digest(*names)}"

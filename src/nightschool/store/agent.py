"""The agent's state: its mind, the work on each goal, and working memory."""

from typing import Any

from sqlalchemy import func, select

from nightschool.model.goals import CAPACITY, AgentState, Entry, Mind, Pursuit
from nightschool.model.memories import Memory
from nightschool.store import memories, settings, tables
from nightschool.store.tables import minds, pursuits, working_memory
from nightschool.store.transaction import Transaction, load, own


def mind(tx: Transaction) -> Mind:
    row = tx.first(minds)
    return Mind.model_validate(row.state) if row else Mind()


def save_mind(tx: Transaction, state: Mind) -> None:
    tx.put(minds, {"state": state.model_dump(mode="json")})


def goals(tx: Transaction, *, active: bool = False, **match: Any) -> list[tuple[Memory, Pursuit]]:
    """The highest priority first, then the oldest. `active` ones are in force and not done."""
    found = _pursuits(tx, **match, **({"done": False} if active else {}))
    rows = memories.find(tx, id=list(found), **({"status": "active"} if active else {}))
    return sorted(((m, found[m.id]) for m in rows), key=lambda pair: (-pair[1].priority, pair[0].at, pair[0].id))


def _pursuits(tx: Transaction, **match: Any) -> dict[str, Pursuit]:
    return {row.id: Pursuit.model_validate(row.state) for row in tx.rows(pursuits, **match)}


def save_pursuit(tx: Transaction, pursuit: Pursuit) -> None:
    tx.put(pursuits, {"done": pursuit.done, "state": pursuit.model_dump(mode="json")}, id=pursuit.id)


def entries(tx: Transaction, **match: Any) -> list[Entry]:
    """The oldest first."""
    return sorted((load(Entry, row) for row in tx.rows(working_memory, **match)), key=lambda one: (one.at, one.id))


def held(tx: Transaction) -> int:
    return tx.count(working_memory)


def save_entry(tx: Transaction, entry: Entry) -> None:
    tx.put(working_memory, entry.model_dump(exclude={"id"}), id=entry.id)


def remove_entries(tx: Transaction, **match: Any) -> None:
    tx.delete(working_memory, **match)


def clear(tx: Transaction, **match: Any) -> None:
    """A scope's working memory or, with no `match`, all of it and the mind."""
    remove_entries(tx, **match)
    if not match:
        tx.delete(minds)


def dump(tx: Transaction, **match: Any) -> AgentState:
    found = _pursuits(tx)
    return AgentState(
        mind=Mind() if match else mind(tx),
        pursuits=[found[id] for id in sorted(row.id for row in tx.rows(tables.memories, id=list(found), **match))],
        entries=entries(tx, **match),
    )


def restore(tx: Transaction, state: AgentState) -> None:
    """What is here already stays. An entry from before an erase stays out, since it may quote what was erased."""
    if state.mind != Mind() and not tx.first(minds):
        save_mind(tx, state.mind)
    present = {row.id for row in tx.rows(tables.memories, id=[pursuit.id for pursuit in state.pursuits])}
    for pursuit in state.pursuits:
        if pursuit.id in present and not tx.first(pursuits, id=pursuit.id):
            save_pursuit(tx, pursuit)
    erased_at = tx.run(select(func.max(tables.tombstones.c.at)).where(own(tables.tombstones))).scalar()
    for entry in state.entries:
        allowed = settings.read(tx, entry.scope).privacy != "disabled" and not (erased_at and entry.at <= erased_at)
        if allowed and entry.goal in (None, *present) and held(tx) < CAPACITY:
            save_entry(tx, entry)

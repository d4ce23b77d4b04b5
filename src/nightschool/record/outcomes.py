"""Keeps an outcome in its action's scope, whichever is recorded first.

One that comes first, with no scope, waits in a scope of its own, which no other reads.
"""

from nightschool.model.errors import NotFound
from nightschool.model.events import Draft, Event
from nightschool.model.impact import of_action
from nightschool.record import marks
from nightschool.record.log import record
from nightschool.store import events, removal, settings, tombstones
from nightschool.store.transaction import Transaction


def record_action(tx: Transaction, draft: Draft) -> Event:
    (action,), _ = record(tx, [draft])
    if draft.id and (early := events.find(tx, scope=_waiting(action.id), kind="outcome")):
        removal.remove_events(tx, seq=[outcome.seq for outcome in early])
        tx.advance("epoch")
        record(tx, [outcome.but(scope=action.scope, seq=0) for outcome in early])
    return action


def record_outcome(tx: Transaction, draft: Draft, named_scope: str | None) -> Event:
    """Its action's scope comes before the one that a handle is bound to, and after one named in the call."""
    action_id, scope = draft.data["action_id"], draft.scope
    if actions := events.find(tx, id=action_id, kind="action"):
        scope = named_scope or actions[0].scope
    elif tombstones.buried(tx, [marks.of_id(action_id)]):
        raise NotFound(f"the action {action_id!r} was erased, so its outcome is not kept")
    elif scope is None and not settings.read(tx).require_scope:
        scope = _waiting(action_id)
    return record(tx, [draft.but(scope=scope)])[0][0]


def _waiting(action_id: str) -> str:
    return f"action:{of_action(action_id)}"

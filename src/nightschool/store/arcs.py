"""The events around a task, found within fixed bounds."""

from nightschool.model.events import Event
from nightschool.store import events
from nightschool.store.tables import events as table
from nightschool.store.transaction import Transaction, load, own

_LONGEST = 400  # Events of one task.
_REACH = 1000  # Places in the order of recording, for a task whose start was not recorded.
_NEXT_TASKS = 20


def arc(tx: Transaction, end: Event) -> list[Event]:
    """What led up to a task's end, oldest first: the events that name it, and its stretch of its session."""
    start = next((opening.seq for opening in events.find(tx, id=end.task, kind="task") if opening.seq < end.seq), 0)
    named = table.select().where(own(table), table.c.seq.between(start or end.seq - _REACH, end.seq - 1))
    named = named.filter_by(scope=end.scope, task=end.task).order_by(table.c.seq.desc()).limit(_LONGEST)
    found = {row.seq: load(Event, row) for row in tx.run(named)}
    for event in events.latest(tx, _LONGEST, end.seq, scope=end.scope, session=end.session) if end.session else ():
        if event.seq < start or (not start and event.kind == "task" and event.task != end.task):
            break
        if event.task is None:
            found[event.seq] = event
    return [found[seq] for seq in sorted(found)]


def end_of(tx: Transaction, step: Event) -> Event | None:
    """The end of the task that this event names, if it came soon after."""
    later = events.unread(tx, "tasks", step.seq, _NEXT_TASKS) if step.task else ()
    return next((end for end in later if end.task == step.task and "outcome" in end.data), None)

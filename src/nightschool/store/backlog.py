"""What the language model has yet to read.

A batch is one scope's, so events are read out of order. Each that was tried gets a row in `readings`, and a
watermark follows behind, stopping at the first event of its source that is still unread.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import and_, exists, func, or_, select

from nightschool.model.events import Event
from nightschool.model.results import SetAside
from nightschool.model.scopes import GLOBAL
from nightschool.store import progress
from nightschool.store.events import unread_in
from nightschool.store.tables import events, learning_watermarks, readings
from nightschool.store.transaction import Condition, Transaction, load, own

BACKGROUND = "background"
_TRIES = 3  # Runs that an event may fail in before it is set aside.
_FIRST_LOOK_BACK = timedelta(hours=24)  # So that configuring a model does not send it years of history.

_SIGNALS: dict[str, list[Condition]] = {
    # A contact's facts belong in their own scope, so with none there is nowhere to keep them.
    "threads": [or_(events.c.role == "user", and_(events.c.role == "contact", events.c.scope != GLOBAL))],
    "research": [],
    "tasks": [events.c.data["outcome"].as_string() == "success"],
    "knowledge": [],
}
SOURCES = tuple(_SIGNALS)

_its_reading = and_(readings.c.workspace == events.c.workspace, readings.c.seq == events.c.seq)
_is_set_aside = and_(~readings.c.done, readings.c.failures >= _TRIES)


def _unread(tx: Transaction, source: str) -> list[Condition]:
    row = tx.first(learning_watermarks, learner=BACKGROUND, source=source)
    mark = row.seq if row else _last_before(tx, tx.now - _FIRST_LOOK_BACK)
    settled = exists().where(_its_reading, or_(readings.c.done, _is_set_aside))
    return [*unread_in(source, mark), ~events.c.private, ~settled, *_SIGNALS[source]]


def _last_before(tx: Transaction, since: datetime) -> int:
    statement = select(events.c.seq).where(own(events), events.c.recorded_at < since).order_by(events.c.seq.desc())
    return tx.run(statement.limit(1)).scalar() or 0


def unread(tx: Transaction, source: str, limit: int, *, last: int, scope: str | None = None) -> list[Event]:
    """The oldest first, up to `last` in the order of recording."""
    statement = events.select().where(*_unread(tx, source), events.c.seq <= last).order_by(events.c.seq).limit(limit)
    return [load(Event, row) for row in tx.run(statement.filter_by(scope=scope) if scope else statement)]


def count(tx: Transaction, source: str) -> int:
    return int(tx.run(select(func.count()).select_from(events).where(*_unread(tx, source))).scalar_one())


def position(tx: Transaction, source: str) -> int:
    """Nothing up to here is left to read."""
    first = unread(tx, source, 1, last=tx.counters.seq)
    return first[0].seq - 1 if first else tx.counters.seq


def move_watermarks(tx: Transaction) -> dict[str, int]:
    marks = {source: position(tx, source) for source in SOURCES}
    for source, seq in marks.items():
        progress.set_watermark(tx, BACKGROUND, source, seq)
    return marks


def claim(tx: Transaction, batch: Sequence[Event]) -> bool:
    """Mark the batch as read, unless another worker has read any of it."""
    if tx.rows(readings, seq=[event.seq for event in batch], done=True):
        return False
    for event in batch:
        tx.put(readings, {"done": True, "failures": 0, "batch": batch[0].seq}, seq=event.seq)
    return True


def fail(tx: Transaction, batch: Sequence[Event]) -> None:
    for stored in tx.rows(events, seq=[event.seq for event in batch]):  # Some may have been erased meanwhile.
        row = tx.first(readings, seq=stored.seq)
        values = {"done": bool(row and row.done), "failures": row.failures + 1 if row else 1, "batch": batch[0].seq}
        tx.put(readings, values, seq=stored.seq)


def reach_back(tx: Transaction, since: datetime) -> None:
    """What was read already has its row, and is not read again."""
    move_watermarks(tx)
    progress.rewind(tx, BACKGROUND, _last_before(tx, since))
    tx.advance("revision")  # So that running jobs notice.


def set_aside(tx: Transaction) -> list[SetAside]:
    statement = select(readings.c.batch, events.c.scope, events.c.id).join(events, _its_reading)
    batches = defaultdict(list)
    for batch, scope, id in tx.run(statement.where(own(readings), _is_set_aside).order_by(events.c.seq)):
        batches[batch, scope].append(id)
    return [SetAside(scope=scope, events=ids) for (_, scope), ids in batches.items()]


def take_back(tx: Transaction) -> None:
    """Make unread all that was set aside."""
    seqs = list(tx.run(select(readings.c.seq).where(own(readings), _is_set_aside)).scalars())
    if seqs:
        tx.delete(readings, seq=seqs)
        progress.rewind(tx, BACKGROUND, min(seqs) - 1)
        tx.advance("revision")

"""Small jobs that keep a workspace in order: retention, second looks at old memories, and the readable files."""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta

from nightschool.jobs.job import Work
from nightschool.model.memories import STATED, Memory
from nightschool.model.suggestions import STILL_TRUE
from nightschool.recall.markdown import write_views
from nightschool.review.ledger import open_ledger
from nightschool.store import backlog, deadlines, index, memories, progress, removal, settings, suggestions, supplies
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

_OPEN_QUESTIONS = 3  # "Still accurate?" cards in the inbox at one time.


def retain(readers: Callable[[], Iterable[tuple[str, str]]], work: Work) -> None:
    """Remove the oldest events that every learner has read. Memories stay, with their supporting sentences."""
    while not work.should_stop():
        with work.space.transaction(write=True) as tx:
            chosen = settings.read(tx)
            before = tx.now - timedelta(days=chosen.retention_days) if chosen.retention_days else None
            excess = removal.stored_bytes(tx) - round(chosen.storage_cap_mb * 1e6) if chosen.storage_cap_mb else 0
            if before is None and excess <= 0:
                return
            marks = [(source, progress.watermark(tx, name, source)) for name, source in readers()]
            if work.space.language_model(tx):
                marks += [(source, backlog.position(tx, source)) for source in backlog.SOURCES]
            read = dict(sorted(marks, key=lambda mark: -mark[1]))  # The lowest for each source comes last, and stays.
            expired = removal.expired(
                tx, read, progress.watermark(tx, index.INDEXER, work.space.encoder.id), before, excess
            )
            supplies.expire(tx, before, expired)
            if not expired:
                return
            removal.remove_events(tx, seq=expired)
            tx.advance("epoch")
        work.counts["removed"] += len(expired)


def next_expiry(_: Workspace, tx: Transaction) -> datetime | None:
    chosen = settings.read(tx)
    if chosen.storage_cap_mb and removal.stored_bytes(tx) > chosen.storage_cap_mb * 1e6:
        return tx.now
    return deadlines.oldest_history(tx) + timedelta(days=chosen.retention_days) if chosen.retention_days else None


def ask_about_stale(work: Work) -> None:
    with open_ledger(work.space) as ledger:
        for memory in _to_ask_about(ledger.tx):
            ledger.post(
                memory, type="question", reason="This was said a while ago. Is it still accurate?", options=STILL_TRUE
            )
    work.counts["asked"] += len(ledger.posted)


def next_stale(_: Workspace, tx: Transaction) -> datetime | None:
    return tx.now if _to_ask_about(tx) else deadlines.next_review(tx)


def _to_ask_about(tx: Transaction) -> list[Memory]:
    if settings.read(tx).policy == "auto":
        return []
    waiting = suggestions.find(tx, status="waiting")
    room = _OPEN_QUESTIONS - sum(card.options == STILL_TRUE for card in waiting)
    asked = {card.memory_id for card in waiting}
    stale = memories.stale(tx, sources=(*STATED, "import"), limit=len(asked) + _OPEN_QUESTIONS)
    return [memory for memory in stale if memory.id not in asked][: max(room, 0)]


def next_files(_: Workspace, tx: Transaction) -> datetime | None:
    """Old mistakes drop out when nothing is recorded, too."""
    return tx.now if settings.stored(tx, name="folder") else None


def write_files(work: Work) -> None:
    work.counts["files"] += write_views(work.space)

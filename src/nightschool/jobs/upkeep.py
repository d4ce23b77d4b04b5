"""Small jobs that keep a workspace in order: retention, second looks at old memories, and the readable files."""

from collections.abc import Callable, Iterable
from datetime import timedelta

from nightschool.jobs.job import Work
from nightschool.model.memories import STATED
from nightschool.model.suggestions import STILL_TRUE
from nightschool.recall.markdown import write_views
from nightschool.review.ledger import open_ledger
from nightschool.store import backlog, index, memories, progress, removal, settings, suggestions, supplies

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


def ask_about_stale(work: Work) -> None:
    with open_ledger(work.space) as ledger:
        if ledger.policy == "auto":
            return
        waiting = suggestions.find(ledger.tx, status="waiting")
        room = _OPEN_QUESTIONS - sum(card.options == STILL_TRUE for card in waiting)
        asked = {card.memory_id for card in waiting}
        stale = memories.stale(ledger.tx, sources=(*STATED, "import"), limit=len(asked) + _OPEN_QUESTIONS)
        for memory in [memory for memory in stale if memory.id not in asked][: max(room, 0)]:
            ledger.post(
                memory, type="question", reason="This was said a while ago. Is it still accurate?", options=STILL_TRUE
            )
    work.counts["asked"] += len(ledger.posted)


def write_files(work: Work) -> None:
    work.counts["files"] += write_views(work.space)

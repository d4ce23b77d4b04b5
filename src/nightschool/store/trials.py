"""Trials: the latest of each lesson."""

from secrets import token_hex
from typing import Any

from nightschool.model.impact import HALF, Trial, is_untried_inference, may_withhold
from nightschool.model.memories import PENDING, Memory
from nightschool.store import settings
from nightschool.store.tables import memories, trials
from nightschool.store.transaction import Transaction, load


def find(tx: Transaction, **match: Any) -> list[Trial]:
    return sorted((load(Trial, row) for row in tx.rows(trials, **match)), key=lambda trial: trial.memory_id)


def any_open(tx: Transaction) -> bool:
    return tx.count(trials, ended_at=None) > 0


def running(tx: Transaction, **match: Any) -> list[Trial]:
    """One pauses while its lesson is pinned, said outright or out of use, or while the setting that began it is off."""
    found = find(tx, ended_at=None, **match)
    if any(trial.automatic for trial in found) and not settings.read(tx).trial_new_lessons:
        found = [trial for trial in found if not trial.automatic]
    allowed = {memory.id for memory in lessons(tx, id=[t.memory_id for t in found]) if may_withhold(memory)}
    return [trial for trial in found if trial.memory_id in allowed]


def save(tx: Transaction, trial: Trial) -> None:
    final = trial.final and trial.final.model_dump()
    tx.put(trials, trial.model_dump(exclude={"memory_id"}) | {"final": final}, memory_id=trial.memory_id)


def begin(tx: Transaction, memory: Memory, share: float = HALF, *, automatic: bool = False) -> Trial:
    """Its id seeds the draws, so nobody can foresee them, and a second trial draws afresh."""
    chosen = {"id": token_hex(8), "share": share, "automatic": automatic, "started_at": tx.now}
    save(tx, trial := Trial.of(memory_id=memory.id, scope=memory.scope, **chosen))
    return trial


def enrol(tx: Transaction, memory: Memory) -> None:
    """Begin the trial that `trial_new_lessons` asks for, of a memory that is about to come into force."""
    if memory.status in PENDING and is_untried_inference(memory.but(status="active")):
        begin(tx, memory, automatic=True)


def restore(tx: Transaction, trial: Trial) -> None:
    if lessons(tx, id=trial.memory_id) and not find(tx, memory_id=trial.memory_id):
        save(tx, trial)


def lessons(tx: Transaction, **match: Any) -> list[Memory]:
    """Memories without their evidence, which can run to thousands of events."""
    return sorted((load(Memory, row) for row in tx.rows(memories, **match)), key=lambda memory: memory.id)

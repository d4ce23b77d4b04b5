"""The templated lessons that a language model may word better.

A memory's text stays as its learner wrote it, since that is how the learner and the gate recognise it. The new wording
is held in its details, so it is exported and erased with it.
"""

from nightschool.language.comparing.restating import says_the_same
from nightschool.model.memories import Memory
from nightschool.review.ledger import Ledger
from nightschool.store import memories
from nightschool.store.suggestions import wording_key
from nightschool.store.transaction import Transaction

MAX_LESSONS = 5  # In one call.
MAX_LESSON_LENGTH = 600

# By kind and source. The owner's edit makes a memory `stated`, so it is none of these.
_ORDERS = {("insight", "retrospective"), ("style", "pattern")}
_TEMPLATED = _ORDERS | {("playbook", "outcome"), ("preference", "pattern")}


def open_lessons(tx: Transaction, scope: str) -> list[Memory]:
    """The newest first."""
    kinds, sources = zip(*_TEMPLATED, strict=True)
    found = memories.listed(tx, scope=[scope], kind=kinds, source=sources)
    return sorted(filter(_is_open, found), key=lambda memory: memory.valid_from, reverse=True)[:MAX_LESSONS]


def reword(ledger: Ledger, seen: Memory, text: str) -> bool:
    """Keep the wording if it says the same. Either way, the lesson is not offered again."""
    for memory in filter(_is_open, memories.find(ledger.tx, id=seen.id)):  # It may have changed during the call.
        same = says_the_same(text, memory.text, is_order=(memory.kind, memory.source) in _ORDERS)
        ledger.save(memory.but(details=memory.details | {wording_key(memory): text if same else None}))
        return same
    return False


def _is_open(memory: Memory) -> bool:
    sendable = memory.status in ("active", "waiting") and not memory.private and len(memory.text) <= MAX_LESSON_LENGTH
    return sendable and (memory.kind, memory.source) in _TEMPLATED and wording_key(memory) not in memory.details

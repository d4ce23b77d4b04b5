"""The steps in the life of a memory and its card. The gate and the owner's calls are both made of these."""

from collections.abc import Container, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from functools import cache, cached_property, partial
from typing import Any

from nightschool.graph import writing
from nightschool.language.comparing.claims import USER, read_claim
from nightschool.language.comparing.conflicts import Relation
from nightschool.language.embedder import Vectors
from nightschool.model.base import new_id
from nightschool.model.errors import ModelUnavailable
from nightschool.model.events import Draft
from nightschool.model.memories import STATED, Lesson, Memory, Status
from nightschool.model.scopes import GLOBAL
from nightschool.model.settings import Policy, Privacy
from nightschool.model.suggestions import CONFLICT, Card, Resolution, Suggestion, SuggestionStatus
from nightschool.recall.arrays import pack_vectors
from nightschool.recall.shelf import Shelf, open_shelf
from nightschool.review import approvals, policy, trust
from nightschool.review.displacing import after_moves, remainder, take_over
from nightschool.review.neighbours import CLAIMS, Neighbour, neighbours
from nightschool.store import index, memories, settings, suggestions, trials
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace


class Ledger:
    """Writes in one transaction, and keeps the shelves in step so that each write sees the one before."""

    def __init__(self, space: Workspace, tx: Transaction, locks: ExitStack) -> None:
        self.tx = tx
        self.posted: list[Card] = []
        self.opened: list[str] = []  # The ids of those that are new.
        self._space = space
        self._locks = locks
        self._shelves: dict[str, Shelf] = {}
        self._settings = cache(partial(settings.read, tx))

    @property
    def policy(self) -> Policy:
        return self._settings(GLOBAL).policy

    @cached_property
    def trusted(self) -> Container[tuple[str, str]]:
        return approvals.standing(self.tx)

    def privacy(self, scope: str) -> Privacy:
        return self._settings(scope).privacy

    def shelf(self, scope: str) -> Shelf:
        if scope not in self._shelves:
            self._shelves[scope] = self._locks.enter_context(open_shelf(self._space, self.tx, scope))
        return self._shelves[scope]

    def save(self, memory: Memory, vector: Vectors | None = None) -> Memory:
        private = memory.private or self.privacy(memory.scope) == "strict"
        memory = memory.but(private=private, review_after=policy.review_after(memory))
        shelf, packed = self.shelf(memory.scope), None if vector is None else pack_vectors(vector)
        if (old := shelf.get(memory.id)) and old.text != memory.text:
            index.drop_vectors(self.tx, memory.id)
            if old.details == memory.details:  # Its triples came from the old words.
                memory = memory.but(details={name: kept for name, kept in old.details.items() if name != "triples"})
        memory = writing.save_memory(self.tx, old, memory)
        if packed:
            index.set_vector(self.tx, memory, self._space.encoder.id, packed)
        shelf.put([(memory, packed)])
        return memory

    def move(self, memory: Memory, scope: str) -> Memory:
        """To another scope. A shelf cannot tell that a memory has left it, so all of them start again."""
        vector = self.shelf(memory.scope).vector(memory.id)
        self.tx.advance("epoch")
        writing.withdraw(self.tx, memory=memory.id)
        return self.save(memory.but(scope=scope), vector)

    def neighbours(
        self, memory: Memory, vector: Vectors | None = None, seq: int | None = None, *, skip: Container[str] = ()
    ) -> list[Neighbour]:
        """For a memory that is not saved yet, give its vector and the `seq` of its evidence."""
        shelf = self.shelf(memory.scope)

        def is_later(other: Memory) -> bool:
            if other.at != memory.at:
                return other.at > memory.at
            return memories.last_seq(self.tx, other.id) > (seq or memories.last_seq(self.tx, memory.id))

        near = neighbours(shelf, memory, vector if seq else shelf.vector(memory.id), is_later, skip)
        return trust.related(memory, near, shelf)

    def activate(self, memory: Memory, near: Sequence[Neighbour] | None = None) -> Memory:
        """Bring a saved memory into force. The newer statement wins, so it may go straight into history."""
        near = self.neighbours(memory) if near is None else near
        if self._settings(GLOBAL).trial_new_lessons:
            trials.enrol(self.tx, memory)
        memory = memory.but(status="active", valid_until=None, superseded_by=None)
        for older, quote in take_over(self.tx, memory):
            memories.support(self.tx, self.save(older := described(older)).id, [quote])
            near = [*near, Neighbour(older, Relation.REPLACES, later=False)]
        successors = []
        for other, relation, later in near:
            if other.status not in ("active", "superseded") or other.version_of:
                continue
            if relation is Relation.REPLACES and later:
                successors.append(other)
            elif relation is Relation.REPLACES and (other.valid_until is None or other.valid_until > memory.at):
                memory = after_moves(memory, other)
                self.close(other, "superseded", max(memory.at, other.valid_from), by=memory)
                if other.status == "active" and (rest := remainder(other, memory)):
                    quotes = memories.quotes(self.tx, conclusion=other.id)[other.id]
                    memories.support(self.tx, self.save(described(rest)).id, quotes)
            elif relation is Relation.SAME and other.status == "active":
                memories.support(self.tx, memory.id, memories.quotes(self.tx, conclusion=other.id)[other.id])
                self.close(other, "superseded", max(memory.at, other.at), by=memory)
        if successors:
            first = min(successors, key=lambda other: other.at)
            return self.close(
                memory, "superseded", first.valid_from if first.valid_from > memory.at else first.at, first
            )

        doubts = (other for other, relation, _ in near if relation is Relation.UNSURE and other.status == "active")
        rival = None if self.policy == "auto" else next(doubts, None)
        self.withdraw_questions(memory)
        memory = self.save(memory.but(rival=rival.id if rival else None))
        if rival:
            reason = "This may contradict another memory. Does this one hold, the other, or both?"
            self.post(memory, type="question", reason=reason, replaces=[rival.id], options=CONFLICT)
        return memory

    def close(self, memory: Memory, status: Status, until: datetime, by: Memory | None = None) -> Memory:
        """Take a memory out of search and prompts. It stays in the history."""
        self.withdraw_questions(memory)
        return self.save(memory.but(status=status, valid_until=until, superseded_by=by and by.id, rival=None))

    def withdraw_questions(self, memory: Memory) -> None:
        """Remove the waiting questions about an active memory, which a change to it has made pointless."""
        shelf = self.shelf(memory.scope)
        if (stored := shelf.get(memory.id)) is None or stored.status != "active":
            return
        challengers = shelf.having("rival", memory.id)
        for card in suggestions.find(self.tx, memory_id=[memory.id, *(m.id for m in challengers)], status="waiting"):
            if card.memory_id == memory.id or card.replaces == [memory.id]:
                suggestions.remove(self.tx, card.id)
        for challenger in challengers:
            self.save(challenger.but(rival=None))

    def judge(self, card: Card, memory: Memory, choice: str) -> None:
        """Carry out the answer to a question about a memory that is in force."""
        if card.options == CONFLICT:
            memory = self.save(memory.but(rival=None))
        if choice == "retire":
            self.close(memory, "retired", self.tx.now)
        elif choice == "keep" and card.options != CONFLICT:
            self.save(memory.but(reviewed_at=self.tx.now))
        elif choice in ("this", "other"):
            for other in memories.find(self.tx, id=card.replaces, status="active"):
                winner, loser = (memory, other) if choice == "this" else (other, memory)
                self.close(loser, "superseded", max(winner.at, loser.at), by=winner)

    def post(self, memory: Memory, **fields: Any) -> Card:
        """Put a card in the inbox, or bring up to date the one that already asks this about the memory."""
        cards = suggestions.find(self.tx, memory_id=memory.id, status="waiting")
        waiting = [card for card in cards if memory.status == "waiting" or card.options == fields.get("options")]
        new = {"id": new_id(), "memory_id": memory.id, "scope": memory.scope, "created_at": self.tx.now}
        card = waiting[0].but(**fields) if waiting else Card(status="waiting", **new, **fields)  # type: ignore[arg-type]
        suggestions.save(self.tx, card)
        self.posted.append(card)
        self.opened += [] if waiting else [card.id]
        return card

    def resolve(self, card: Card, memory: Memory, action: SuggestionStatus, reason: str | None = None) -> Card:
        resolution = Resolution(
            action=action,
            type=card.type,
            confidence=memory.confidence,
            source=card.raised_by or memory.source,
            workspace=self.tx.workspace,
            at=self.tx.now,
            reason=reason,
        )
        card = card.but(status=action, resolutions=[*card.resolutions, resolution])
        suggestions.save(self.tx, card)
        return card


@contextmanager
def open_ledger(space: Workspace) -> Iterator[Ledger]:
    """The shelves stay locked until the commit, so no reader sees what might yet be rolled back."""
    with ExitStack() as locks, space.transaction(write=True) as tx:
        yield (ledger := Ledger(space, tx, locks))
    if ledger.opened:
        space.callbacks.tell(space.name, partial(_still_waiting, space, ledger.opened))


def _still_waiting(space: Workspace, ids: list[str]) -> list[Suggestion]:
    with space.transaction() as tx:
        return suggestions.shown(tx, suggestions.find(tx, id=ids, status="waiting"))


def described(memory: Memory) -> Memory:
    """With the subject and attribute that its text gives. The user's name is pinned."""
    if memory.kind not in CLAIMS:
        return memory
    claim = read_claim(memory.text)
    is_name = (claim.subject, claim.attribute) == (USER, "name") and memory.source in STATED
    return memory.but(
        subject=memory.subject or claim.subject, attribute=claim.attribute, pinned=memory.pinned or is_name
    )


def embed(space: Workspace, lessons: Sequence[Lesson | Draft]) -> list[Vectors | None]:
    """Call this before the transaction opens. With no vector, the gate compares by words, and a job adds it later."""
    texts = list({lesson.text for lesson in lessons if not (lesson.private and space.encoder.remote)})
    vectors = {}
    with suppress(ModelUnavailable):
        vectors = dict(zip(texts, space.encoder.encode(texts), strict=True)) if texts else {}
    return [vectors.get(lesson.text) for lesson in lessons]

"""The gate: decides what becomes of each change that a learner, or the owner, proposes."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from nightschool.language.comparing.claims import read_claim
from nightschool.language.comparing.conflicts import Relation
from nightschool.language.embedder import Vectors
from nightschool.model.base import new_id
from nightschool.model.events import Event
from nightschool.model.memories import PENDING, STATED, Basis, Change, Memory, Proposal, Quote, Retirement
from nightschool.model.scopes import GLOBAL
from nightschool.model.suggestions import LASTING, NO_LONGER_TRUE, Card
from nightschool.record import marks
from nightschool.review.ledger import Ledger, described
from nightschool.review.neighbours import Neighbour
from nightschool.review.policy import OCCURRENCES, OPEN_DOUBTS, STRONG, VERDICTS, Verdict
from nightschool.review.withdrawing import Withdrawal, withdraw
from nightschool.store import events, memories, suggestions, tombstones

_GUARDED_TYPES = ("prompt", "skill", "goal", "setting")


class Decision(NamedTuple):
    outcome: str  # One of: applied, waiting, held, reinforced, retired, dropped.
    memory: Memory | None = None


def submit(ledger: Ledger, change: Change, vector: Vectors | None) -> Decision:
    evidence = events.find(ledger.tx, id=list(change.evidence))
    if not evidence:
        return Decision("dropped")
    quotes = [Quote.from_event(event, change.evidence[event.id]) for event in evidence]
    if isinstance(change, Retirement):
        return _retire(ledger, change, quotes)
    if isinstance(change, Withdrawal):
        withdraw(ledger, evidence, quotes)
        return Decision("retired")
    assert isinstance(change, Proposal)
    if ledger.privacy(change.scope) == "disabled":
        return Decision("dropped")
    return _learn(ledger, change, evidence, quotes, vector)


def _learn(
    ledger: Ledger, proposal: Proposal, evidence: Sequence[Event], quotes: Sequence[Quote], vector: Vectors | None
) -> Decision:
    tx, memory = ledger.tx, _candidate(proposal, evidence)
    near = ledger.neighbours(memory, vector, evidence[-1].seq)
    twins = [other for other, relation, _ in near if relation is Relation.SAME]

    # 1. Known already. One event counts once, whichever learners saw it.
    if any(memories.support_count(tx, twin.id, premise=list(proposal.evidence)) == len(quotes) for twin in twins):
        return Decision("dropped")
    live = next((twin for twin in twins if _is_live(twin, memory, near)), None)
    if live:
        memory = _reinforce(ledger, live, memory, quotes)
        if live.status == "active" and live.key == memory.key:
            return Decision("reinforced", memory)
        near = ledger.neighbours(memory)

    # 2. Turned down or erased before.
    elif _was_ruled_out(ledger, proposal, memory, twins, quotes):
        return Decision("dropped")

    # 3. Conflicts, 4. the volume guard, and 5. policy.
    outdated = [old for old, how, later in near if how is Relation.REPLACES and old.status == "active" and not later]
    basis = Basis.SAID if _reports_change(proposal, near) else _basis(proposal, evidence, outdated)
    verdict = _verdict(ledger, proposal, memory, basis)
    if verdict is Verdict.DROP:
        return Decision("dropped")
    if not live:
        memory = ledger.save(memory, vector)
        memories.support(tx, memory.id, quotes)
    if verdict is Verdict.HOLD:
        return Decision("held", memory)

    card = {"type": proposal.type, "reason": proposal.reason, "replaces": [old.id for old in outdated], "options": []}
    if verdict is not Verdict.APPLY and memory.status != "active":
        if verdict is Verdict.ASK:
            card |= {"type": "question", "options": proposal.scopes or LASTING}
        ledger.post(memory := ledger.save(memory.but(status="waiting")), **card)
        return Decision("reinforced" if live and live.status == "waiting" else "waiting", memory)
    if basis is not Basis.OWNER or memory.status == "waiting":
        ledger.resolve(ledger.post(memory, **card), memory, "applied")
    return Decision("applied", ledger.activate(memory, near))


def _verdict(ledger: Ledger, proposal: Proposal, memory: Memory, basis: Basis) -> Verdict:
    """The policy's, unless it is too soon to believe a pattern, or the inbox has enough doubts in it."""
    if proposal.source == "pattern" and memory.reinforced + 1 < OCCURRENCES:
        return Verdict.ASK if memory.confidence >= STRONG and ledger.policy != "auto" else Verdict.HOLD
    verdict = VERDICTS[basis][ledger.policy]
    if verdict is Verdict.WAIT and basis is not Basis.GUARDED and (proposal.type, proposal.source) in ledger.trusted:
        return Verdict.APPLY
    if verdict is Verdict.ASK and not memory.reinforced and not proposal.scopes:
        questions = suggestions.find(ledger.tx, status="waiting", type="question", scope=memory.scope)
        if sum(card.options == LASTING for card in questions) >= OPEN_DOUBTS:
            return Verdict.HOLD
    return verdict


def _candidate(proposal: Proposal, evidence: Sequence[Event]) -> Memory:
    times = [event.at for event in evidence]
    settled = {
        "id": new_id(),
        "status": "held",
        "at": max(times),
        "valid_from": min(times),
        "reinforced": len(evidence) - 1,
        "private": proposal.private or any(event.private for event in evidence),
        "evidence": [],
    }
    return described(Memory.model_validate(vars(proposal) | settled, extra="ignore"))


def _is_live(twin: Memory, new: Memory, near: Sequence[Neighbour]) -> bool:
    """If something else was true between the two, they are two stretches of time, and two memories."""
    between = (
        other for other, how, later in near if how is Relation.REPLACES and later and other.status == "superseded"
    )
    return twin.status in ("active", *PENDING) and not any(other.at < twin.valid_from for other in between)


def _reinforce(ledger: Ledger, twin: Memory, new: Memory, quotes: Sequence[Quote]) -> Memory:
    stronger = twin.but(
        reinforced=twin.reinforced + memories.support(ledger.tx, twin.id, quotes),
        confidence=max(twin.confidence, new.confidence),
        importance=max(twin.importance, new.importance),
        source=new.source if new.source in STATED and twin.source not in STATED else twin.source,
        at=max(twin.at, new.at),
        valid_from=min(twin.valid_from, new.valid_from),
        key=twin.key or new.key,
        pinned=twin.pinned or new.pinned,
    )
    return ledger.save(stronger)


def _was_ruled_out(
    ledger: Ledger, proposal: Proposal, new: Memory, twins: Sequence[Memory], quotes: Sequence[Quote]
) -> bool:
    """Only the owner, or a direct statement made afterwards, brings back what was turned down."""
    if proposal.basis is Basis.OWNER:
        return False
    direct = proposal.basis is Basis.SAID
    for twin in twins:
        may_return = direct or twin.status == "superseded" or was_overtaken(twin)
        if twin.valid_until and (new.at < twin.valid_until or not may_return):
            memories.support(ledger.tx, twin.id, quotes)  # So that these words are not quoted as history either.
            return True
    erased = tombstones.buried(ledger.tx, [marks.of_words(new.scope, new.text)])
    return any(new.at < when or not direct for when in erased.values())


def _reports_change(proposal: Proposal, near: Sequence[Neighbour]) -> bool:
    """However passing "I left Monzo" sounds, it is lasting when "I work at Monzo" is in force."""
    doubted = proposal.basis is Basis.UNSURE and proposal.source in STATED and not proposal.scopes
    clashes = any(how in (Relation.REPLACES, Relation.UNSURE) and old.status == "active" for old, how, _ in near)
    return (
        doubted and clashes and proposal.kind in ("fact", "preference") and "changed" in read_claim(proposal.text).cues
    )


def _basis(proposal: Proposal, evidence: Sequence[Event], outdated: Sequence[Memory]) -> Basis:
    against_stated = proposal.source not in STATED and any(other.source in STATED for other in outdated)
    if proposal.basis is not Basis.OWNER and (against_stated or proposal.type in _GUARDED_TYPES):
        return Basis.GUARDED
    if proposal.type == "question" or proposal.scopes:
        return Basis.UNSURE
    pooled = any(event.scope not in (GLOBAL, proposal.scope) for event in evidence)
    return Basis.INFERRED if pooled and proposal.basis in (Basis.SAID, Basis.NOTED) else proposal.basis


def _retire(ledger: Ledger, retirement: Retirement, quotes: Sequence[Quote]) -> Decision:
    verdict, at = VERDICTS[retirement.basis][ledger.policy], max(quote.at for quote in quotes)
    for memory in memories.find(ledger.tx, id=retirement.memory_id, status="active"):
        # The request is kept with the memory: it may repeat it, and must not be quoted in its place.
        if verdict is Verdict.DROP or memory.at > at or not memories.support(ledger.tx, memory.id, quotes):
            break
        card = ledger.post(
            memory, type="question", reason=retirement.reason, options=NO_LONGER_TRUE, raised_by=retirement.source
        )
        if verdict is not Verdict.APPLY:
            return Decision("waiting", memory)
        ledger.resolve(card, memory, "applied")
        if retirement.basis is Basis.NOTED and memory.source == "outcome":
            memory = memory.but(details=memory.details | {"overtaken": at.timestamp()})
        return Decision("retired", ledger.close(memory, "retired", at))
    return Decision("dropped")


def was_overtaken(memory: Memory) -> bool:
    """Whether events retired it, and not a person. A tool that was mended can break again."""
    return memory.valid_until is not None and memory.details.get("overtaken") == memory.valid_until.timestamp()


def adopt(
    ledger: Ledger, memory: Memory, quotes: Sequence[Quote], cards: Sequence[Card], others: Container[str] | None
) -> None:
    """Take in an exported memory as it stands. It is checked against all but the `others` that came with it.

    `None` says that its scope holds nothing else.
    """
    tx = ledger.tx
    erased = tombstones.buried(tx, [by_id := marks.of_id(memory.id), marks.of_words(memory.scope, memory.text)])
    if by_id in erased or any(memory.at <= when for when in erased.values()):
        return
    if ledger.privacy(memory.scope) == "disabled" or memories.find(tx, id=memory.id):
        return
    memory = ledger.save(memory)
    memories.support(tx, memory.id, quotes)
    for card in cards:
        suggestions.save(tx, card.but(memory_id=memory.id))
    if memory.status == "active" and others is not None and (near := ledger.neighbours(memory, skip=others)):
        ledger.activate(memory, near)


def outdate_versions(ledger: Ledger, document: Event) -> None:
    """Supersede what rests only on the older versions of a document."""
    versions = sorted(events.find(ledger.tx, key=document.key, scope=document.scope), key=lambda e: (e.at, e.seq))
    older = {version.id for version in versions[:-1] if version.kind == "document"}
    resting = [
        link.memory_id for link in memories.backing(ledger.tx, list(older)) if link.status in ("active", "waiting")
    ]
    for memory in memories.find(ledger.tx, id=resting):
        if older.issuperset(memory.evidence):
            for card in suggestions.find(ledger.tx, memory_id=memory.id, status="waiting"):
                suggestions.remove(ledger.tx, card.id)
            ledger.close(memory, "superseded" if memory.status == "active" else "dismissed", versions[-1].at)

"""Orders the inbox by the chance of approval, and offers to stop asking about what is nearly always approved."""

from nightschool.jobs.job import Job, Work
from nightschool.model.events import Draft
from nightschool.model.memories import Basis, Proposal
from nightschool.model.scopes import GLOBAL
from nightschool.model.suggestions import UNRANKED
from nightschool.record.log import record
from nightschool.review import approvals, gate
from nightschool.review.ledger import Ledger, open_ledger
from nightschool.store import memories, progress, suggestions

_ENOUGH = 10  # Decisions, before they order the inbox or earn an offer.
_NEARLY_ALWAYS = 0.95
_SUBJECTS = {
    "stated": "what is said outright",
    "direct_correction": "corrections",
    "retrospective": "lessons from looking back at a task",
    "pattern": "habits and patterns",
    "outcome": "lessons from how tasks went",
    "background_learning": "what is worked out in the background",
    "import": "imported memories",
}  # An agent's own suggestions are left out: most of those wait under every policy.


def _run(work: Work) -> None:
    with work.space.transaction() as tx:
        decided = suggestions.count(tx, status=approvals.DECIDED)
        is_new = decided != progress.watermark(tx, JOB.name, "decisions")
        if decided < _ENOUGH or not (is_new or suggestions.count_waiting(tx, chance=UNRANKED)):
            return
    with open_ledger(work.space) as ledger:
        tx, made = ledger.tx, approvals.decisions(ledger.tx)
        for (type_, source), tally in approvals.tallies(made, lambda f: f.sort).items():
            is_trusted = tally.decided >= _ENOUGH and tally.approved >= _NEARLY_ALWAYS * tally.decided
            if is_trusted and type_ in ("memory", "equivalence") and source in _SUBJECTS:
                work.counts["offered"] += _offer(ledger, type_, source, tally.approved, tally.decided)
        chance = approvals.predictor(made)
        # In tenths, so that the order holds still while the owner works through it.
        suggestions.rank(tx, lambda *features: round(chance(approvals.Features(*features)), 1))
        progress.set_watermark(tx, JOB.name, "decisions", decided)
    work.cards += [card.id for card in ledger.posted]


def _offer(ledger: Ledger, type_: str, source: str, approved: int, decided: int) -> bool:
    """Once, whatever became of the offer."""
    key = f"approve:{type_}:{source}"
    if memories.ids(ledger.tx, scope=GLOBAL, key=key):
        return False
    reason = f"You approved {approved} of the last {decided} of these. You can undo this at any time."
    (note,), _ = record(ledger.tx, [Draft.of(kind="note", role="system", text=reason, scope=GLOBAL)])
    proposal = Proposal(
        type="setting",
        text=f"Approve {'matching names' if type_ == 'equivalence' else _SUBJECTS[source]} without asking.",
        kind="decision",
        scope=GLOBAL,
        key=key,
        source="outcome",
        confidence=approved / decided,
        details={"approves": [type_, source], "agent_part": "setting"},
        basis=Basis.GUARDED,
        reason=reason,
        evidence={note.id: reason},
    )
    return gate.submit(ledger, proposal, None).outcome == "waiting"


JOB = Job("approvals", 1, _run, on_change=True)

"""Learning what the owner approves."""

import pytest
from conftest import texts
from typer.testing import CliRunner

from nightschool import Basis, Learner, Proposal
from nightschool.cli.app import app


@pytest.fixture
def suggest(ns, clock):
    """Puts suggestions in the inbox by a learner of the test's own, and returns their cards."""

    def propose(events, known):
        for event in events:
            fields = {"text": event.text, "kind": "insight", "scope": event.scope, "reason": "A test says so."}
            yield Proposal(**fields, **event.metadata, evidence={event.id: event.text})

    ns.jobs.add(Learner("guesses", ("actions",), propose))

    def suggest(count, source, confidence=0.8, basis=Basis.INFERRED):
        for _ in range(count):
            clock.advance(minutes=1)
            fields = {"source": source, "confidence": confidence, "basis": basis}
            ns.record.action(f"Lesson {clock.now:%H%M}", scope=f"class:{clock.now:%H%M}", metadata=fields)
        return ns.learn().waiting

    return suggest


def decide(ns, cards, approve):
    for card in cards:
        (ns.inbox.approve if approve else ns.inbox.dismiss)(card.id)
    return ns.learn().waiting


def test_the_record_shows_how_well_confidence_predicts_approval(ns, suggest):
    assert (ns.inbox.record().decided, ns.inbox.record().auc) == (0, None)
    sure, unsure = suggest(4, "retrospective", 0.9), suggest(4, "retrospective", 0.4)
    decide(ns, sure[:3] + unsure[:1], True)
    decide(ns, sure[3:] + unsure[1:], False)
    record = ns.inbox.record()
    assert [(band.low, band.approved, band.decided) for band in record.bands] == [(0, 1, 4), (0.85, 3, 4)]
    assert record.auc == 0.75
    assert "75% of the time" in CliRunner().invoke(app, ["inbox", "record"]).output


def test_the_inbox_is_newest_first_until_there_is_a_record_and_then_likeliest_first(ns, suggest):
    liked, disliked = suggest(7, "retrospective", 0.6), suggest(7, "outcome", 0.9)
    assert ns.inbox.list()[0].source == "outcome"
    decide(ns, liked[1:], True)
    decide(ns, disliked[1:], False)
    suggest(1, "outcome", 0.9)
    assert [card.source for card in ns.inbox.list()] == ["retrospective", "outcome", "outcome"]
    assert [case.card.id for case in ns.desk.cases("waiting", scope=None, type=None, page=1).rows] == [
        card.id for card in ns.inbox.list()
    ]


def test_what_is_nearly_always_approved_may_be_approved_unasked_until_that_is_revoked(ns, suggest):
    assert decide(ns, suggest(9, "retrospective"), True) == []
    (offer,) = decide(ns, suggest(1, "retrospective"), True)
    assert (offer.type, offer.text) == ("setting", "Approve lessons from looking back at a task without asking.")
    assert len(suggest(1, "retrospective")) == 1

    ns.inbox.approve(offer.id)
    assert suggest(1, "retrospective") == []
    assert [len(suggest(1, "outcome")), len(suggest(1, "retrospective", basis=Basis.GUARDED))] == [1, 1]
    assert offer.text not in texts(ns.context(offer.text).items)

    (automatic,) = (sort.automatic for sort in ns.inbox.record().sorts if sort.automatic)
    ns.inbox.undo(automatic)
    assert decide(ns, suggest(1, "retrospective"), True) == []
    assert len(suggest(1, "retrospective")) == 1


def test_no_offer_is_made_for_what_is_sometimes_dismissed_or_always_needs_the_owner(ns, suggest):
    decide(ns, suggest(2, "retrospective"), False)
    assert decide(ns, suggest(12, "retrospective") + suggest(12, "agent"), True) == []

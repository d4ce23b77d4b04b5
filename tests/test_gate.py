"""The gate: duplicates, what was turned down, conflicts, the volume guard and the policies."""

import pytest
from conftest import texts

from nightschool import Basis, InvalidInput, Learner, Nightschool, Proposal
from nightschool.review.policy import OPEN_DOUBTS

RULE = "Keep replies short"
PATTERN = {"source": "pattern", "basis": Basis.INFERRED}


def _read_script(events, known):
    for event in events:
        usual = {"kind": "rule", "scope": event.scope, "source": "stated", "basis": Basis.SAID, "confidence": 0.6}
        yield Proposal(text=event.text, reason="Scripted.", evidence={event.id: event.text}, **usual | event.metadata)


SCRIPTED = Learner("scripted", ("actions",), _read_script)


def propose(ns, text, *, at=None, seen_in=None, **fields):
    """Has a learner propose this, on the evidence of one new event."""
    if SCRIPTED.name not in [job.name for job in ns.jobs.list()]:
        ns.jobs.add(SCRIPTED)
    ns.record.action(text, metadata=fields, at=at, scope=seen_in)
    report = ns.learn()
    assert report.errors == []
    return report


def state(ns):
    return {(1, 0): "applies", (0, 1): "waits", (0, 0): "nothing"}[len(ns.memories.list()), len(ns.inbox.list())]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"basis": "owner"}, "applies applies applies"),
        ({"basis": "said"}, "waits applies applies"),
        ({"basis": "noted", "source": "agent", "kind": "observation"}, "waits applies applies"),
        ({"basis": "inferred", "source": "retrospective"}, "waits waits applies"),
        ({"basis": "unsure"}, "waits waits nothing"),
        ({"basis": "guarded"}, "waits waits waits"),
        *(({"type": type}, "waits waits waits") for type in ("skill", "prompt", "setting", "goal")),
        ({"basis": "noted", "seen_in": "user:ana", "scope": "global"}, "waits waits applies"),
    ],
)
def test_the_policy_table(ns, fields, expected):
    for policy, outcome in zip(("review", "balanced", "auto"), expected.split(), strict=True):
        space = ns.workspace(policy)
        space.settings.update(policy=policy)
        propose(space, RULE, **fields)
        assert (policy, state(space)) == (policy, outcome)
        assert (RULE in space.context("Draft a reply").text) == (outcome == "applies")


def test_an_inference_against_something_stated_waits_even_under_auto(ns, clock):
    ns.settings.update(policy="auto")
    stated = ns.remember("I live in Rome.")
    clock.advance(days=1)
    (card,) = propose(ns, "I live in Oslo.", kind="fact", source="retrospective", basis="inferred").waiting
    assert (card.replaces, ns.memories.list()) == ([stated.id], [stated])


def test_a_pattern_is_held_until_its_third_occurrence_across_restarts(db):
    states = []
    for _ in range(3):
        with Nightschool(db) as ns:
            propose(ns, RULE, **PATTERN)
            states.append((state(ns), [card.count for card in ns.inbox.list()]))
    assert states == [("nothing", []), ("nothing", []), ("waits", [3])]


@pytest.mark.parametrize(("policy", "types"), [("review", ["question"]), ("balanced", ["question"]), ("auto", [])])
def test_a_strong_first_occurrence_becomes_a_question_where_someone_answers(ns, policy, types):
    ns.settings.update(policy=policy)
    assert [card.type for card in propose(ns, RULE, confidence=0.9, **PATTERN).waiting] == types
    assert ns.memories.list() == []


def test_one_direct_statement_is_enough_for_a_held_pattern(ns, say):
    propose(ns, RULE, **PATTERN)
    (memory,) = say(RULE).learned
    assert (memory.source, len(memory.evidence)) == ("stated", 2)


def test_one_event_counts_once_whichever_learners_saw_it(ns):
    for name in ("second", "third"):
        ns.jobs.add(Learner(name, ("actions",), _read_script))
    propose(ns, RULE, **PATTERN)
    assert state(ns) == "nothing"


def test_the_same_meaning_reinforces_and_keeps_the_higher_confidence(ns):
    propose(ns, RULE, confidence=0.9)
    assert propose(ns, "Keep your replies brief", confidence=0.5).reinforced == 1
    assert [(m.text, m.confidence, m.reinforced, len(m.evidence)) for m in ns.memories.list()] == [(RULE, 0.9, 1, 2)]
    propose(ns, RULE, seen_in="user:ana")
    assert len(ns.memories.list()) == 2


@pytest.mark.parametrize("how", ["dismiss", "undo", "retire", "erase"])
def test_what_was_turned_down_comes_back_only_by_a_later_direct_statement(ns, clock, say, how):
    ns.settings.update(policy="review" if how == "dismiss" else "auto")
    say(RULE)
    (card,), earlier = ns.inbox.list(status=None), clock.now
    clock.advance(hours=1)
    if how in ("dismiss", "undo"):
        getattr(ns.inbox, how)(card.id)
    else:
        getattr(ns.memories, how)(card.memory_id)
    ns.settings.update(policy="auto")
    clock.advance(hours=1)
    propose(ns, RULE if how == "erase" else "Keep your replies brief", source="retrospective", basis="inferred")
    say(RULE, at=earlier)
    assert state(ns) == "nothing"
    assert texts(say(RULE).learned) == [RULE]


def test_the_newer_statement_wins_by_its_time_and_then_by_order_of_recording(ns, say):
    say("I live in Oslo.", at="2024-01-01T00:00Z")
    say("I live in Rome.", at="2021-01-01T00:00Z")
    assert texts(ns.memories.list()) == ["I live in Oslo."]
    say("I live in Lima.", at="2024-01-01T00:00Z")
    assert texts(ns.memories.list()) == ["I live in Lima."]
    say("I live in Rome.")
    assert texts(ns.memories.list()) == ["I live in Rome."]
    assert len(ns.memories.list(status="superseded")) == 3


def test_a_new_value_under_a_key_supersedes_the_old_in_its_scope_alone(ns):
    ns.remember("The gym opens early.", key="notice", scope="class:intro")
    old = ns.remember("The gym opens early.", key="notice")
    new = ns.remember("Bring a towel.", key="notice")
    assert ns.remember("Bring a towel.", key="notice").id == new.id
    assert ns.memories.get(old.id).superseded_by == new.id
    assert len(ns.memories.list()) == 2
    assert ns.remember("The gym opens early.", key="notice").status == "active"


def test_a_new_version_of_a_document_supersedes_what_rested_only_on_the_old(ns):
    def findings(documents, known):
        noted = {"kind": "observation", "scope": "global", "source": "agent", "basis": "noted", "confidence": 0.6}
        for document in documents:
            for line in document.text.splitlines():
                yield Proposal(text=line, reason="Found.", evidence={document.id: line}, **noted)

    ns.jobs.add(Learner("my-findings", ("knowledge",), findings))
    for text in ("Parking is free.\nThe pool is shut.", "Parking is free."):
        ns.record.document(text, title="Notices", key="notices")
        ns.learn()
    assert texts(ns.memories.list()) == ["Parking is free."]


def test_a_full_inbox_holds_further_doubts_and_asks_when_one_is_said_again(ns, say):
    doubt = "I might move to Lisbon."
    ns.jobs.add(SCRIPTED)
    for number in range(OPEN_DOUBTS + 5):
        ns.record.action(f"Topic {number}", metadata={"basis": "unsure", "kind": "summary"})
    assert len(ns.learn().waiting) == OPEN_DOUBTS
    assert say(doubt).waiting == []
    assert doubt in ns.context("Will I move to Lisbon?").text
    assert texts(say(doubt, scope="user:ana").waiting) == [doubt]
    assert texts(say("I keep bees.").learned) == ["I keep bees."]
    assert [(card.text, card.count) for card in say(doubt).waiting] == [(doubt, 2)]


def test_an_update_keeps_the_id_and_the_old_wording_and_replaces_what_it_contradicts(ns, say, clock):
    bees, rome = say("I keep bees.", "I live in Rome.").learned
    clock.advance(days=1)
    edited = ns.memories.update(bees.id, "I live in Oslo.", importance=9, pinned=True)
    assert (edited.id, edited.importance, edited.pinned, ns.memories.list()) == (bees.id, 9, True, [edited])
    assert set(texts(ns.memories.why(bees.id).replaced)) == {bees.text, rome.text}
    assert "bees" not in ns.context("Do I keep bees?").text


@pytest.mark.parametrize("bad", [{"text": " "}, {"text": "a" * 4001}, {"importance": 11}, {"kind": "whim"}])
def test_a_bad_update_changes_nothing(ns, bad):
    memory = ns.remember("I keep bees.")
    with pytest.raises(InvalidInput):
        ns.memories.update(memory.id, **{"text": "I keep hens."} | bad)
    assert (ns.memories.list(status=None), ns.status().events) == ([memory], 1)


def test_correcting_the_wording_of_a_past_memory_keeps_its_dates(ns, say):
    (rome,), (oslo,) = say("I live in Rome.").learned, say("I live in Oslo.").learned
    say("Hello")
    edited = ns.memories.update(rome.id, "I live in Milan.")
    assert (edited.valid_from, edited.valid_until, ns.memories.list()) == (rome.at, oslo.at, [oslo])


def test_retire_takes_a_memory_out_of_prompts_and_restore_makes_it_the_newest(ns, say):
    (rome,) = say("I live in Rome.").learned
    assert ns.memories.retire(rome.id) == ns.memories.retire(rome.id)
    assert "Rome" not in ns.context("Where do I live?").text
    (oslo,) = say("I live in Oslo.").learned
    assert ns.memories.list() == [oslo]
    assert [ns.memories.restore(rome.id)] == ns.memories.list()
    assert ns.memories.why(oslo.id).replaced_by.id == rome.id


def test_why_gives_the_words_and_where_they_were_said(ns, say):
    (memory,) = say("Morning! I keep bees.", session="s1").learned
    why = ns.memories.why(memory.id)
    assert why.reason
    assert [(quote.event, quote.text, quote.session) for quote in why.quotes] == [(*memory.evidence, memory.text, "s1")]

"""The inbox: approving, dismissing, answering, and taking each of them back."""

import random

import pytest
from conftest import texts
from test_gate import RULE, propose

from nightschool import InvalidInput

DOUBT = "I might move to Lisbon."
VOLVO, FIAT = "I drive a Volvo.", "I drive a Fiat."


@pytest.fixture
def card(ns, say):
    ns.settings.update(policy="review")
    return say(RULE).waiting[0]


def active(ns):
    return sorted(texts(ns.memories.list()))


def test_approving_applies_it_and_records_the_resolution(ns, card, clock):
    assert ns.context("Keep it short").text == ""
    clock.advance(days=1)
    (resolution,) = ns.inbox.approve(card.id).resolutions
    assert resolution.model_dump() == {
        "action": "approved",
        "type": "memory",
        "confidence": card.confidence,
        "source": "stated",
        "workspace": "default",
        "at": clock.now,
        "reason": None,
    }
    assert (active(ns), ns.inbox.list()) == ([RULE], [])


def test_approving_with_an_edit_applies_the_edit_alone(ns, card):
    with pytest.raises(InvalidInput):
        ns.inbox.approve(card.id, text=" ")
    assert ns.inbox.approve(card.id, text="Answer in one line.").text == "Answer in one line."
    assert texts(ns.memories.list(status=None)) == texts(ns.context("replies short").items) == ["Answer in one line."]


def test_dismissing_keeps_the_reason_and_the_words_out_of_prompts(ns, card):
    assert ns.inbox.dismiss(card.id, "Only that once.").resolutions[0].reason == "Only that once."
    assert ns.inbox.approve(card.id).status == "dismissed"
    ns.settings.update(policy="balanced")
    assert ns.context("short replies").text == ""
    assert texts(ns.search("short replies")) == [RULE]


def test_like_suggestions_share_a_card_that_says_when_its_target_changed_pitfall_17(ns, say, clock):
    ns.settings.update(policy="review")
    target = ns.remember("Keep replies long")
    say(RULE, "Keep your replies brief")
    (card,) = ns.inbox.list()
    assert (card.count, card.replaces) == (2, [target.id])
    clock.advance(minutes=1)
    ns.memories.update(target.id, "Keep replies friendly")
    approved = ns.inbox.approve(card.id)
    assert "changed" in approved.notice
    after = ns.memories.list(status=None)
    assert ns.inbox.approve(card.id) == ns.inbox.dismiss(card.id) == approved
    assert ns.memories.list(status=None) == after


def test_approving_an_outdated_suggestion_does_not_replace_the_newer_memory(ns, say, clock):
    ns.settings.update(policy="review")
    (card,) = say("I live in Rome.").waiting
    clock.advance(days=1)
    ns.remember("I live in Oslo.")
    assert "newer" in ns.inbox.approve(card.id).notice
    assert active(ns) == ["I live in Oslo."]


def test_remembering_what_waits_settles_its_card(ns, card):
    assert ns.remember(RULE).id == card.memory_id
    assert ns.inbox.list() == []


@pytest.mark.parametrize(
    ("answer", "learned", "undone"),
    [("Yes!", [DOUBT], "undone"), ("no", [], "waiting"), ("I live in Porto.", ["I live in Porto."], "undone")],
)
def test_answering_whether_it_is_lasting_and_undoing_that(ns, say, answer, learned, undone):
    (card,) = say(DOUBT).waiting
    assert (card.type, ns.inbox.answer(card.id, answer).status, active(ns)) == ("question", "answered", learned)
    assert (ns.inbox.undo(card.id).status, active(ns)) == (undone, [])


@pytest.mark.parametrize(("answer", "left"), [("this", [FIAT]), ("other", [VOLVO]), ("both", [FIAT, VOLVO])])
def test_answering_a_conflict_and_undoing_that(ns, say, answer, left):
    (card,) = say(VOLVO, FIAT).waiting
    with pytest.raises(InvalidInput, match="this, other, both"):
        ns.inbox.answer(card.id, "perhaps")
    ns.inbox.answer(card.id, answer)
    assert (active(ns), ns.inbox.list()) == (left, [])
    assert (ns.inbox.undo(card.id).status, active(ns)) == ("waiting", [FIAT, VOLVO])


def test_auto_asks_nothing_and_keeps_both_memories(ns, say):
    ns.settings.update(policy="auto")
    assert (say(VOLVO, FIAT, DOUBT).waiting, active(ns)) == ([], [FIAT, VOLVO])


@pytest.mark.parametrize("verb", ["retire", "erase"])
@pytest.mark.parametrize("side", [0, 1])
def test_a_conflict_is_no_longer_asked_about_when_one_side_is_gone(ns, say, verb, side):
    getattr(ns.memories, verb)(say(VOLVO, FIAT).learned[side].id)
    assert (ns.inbox.list(), [memory.rival for memory in ns.memories.list()]) == ([], [None])


@pytest.mark.parametrize(("answer", "left"), [("keep", [VOLVO]), ("retire", []), ("I cycle.", ["I cycle."])])
def test_answering_whether_it_is_still_accurate(ns, say, clock, answer, left):
    say(VOLVO)
    clock.advance(days=400)
    ns.jobs.run("staleness")
    (card,) = ns.inbox.list()
    ns.inbox.answer(card.id, answer)
    ns.jobs.run("staleness")
    assert (active(ns), ns.inbox.list()) == (left, [])
    assert (ns.inbox.undo(card.id).status, len(active(ns))) == ("waiting", 1)


def test_undoing_an_answer_takes_back_only_what_that_answer_did(ns, say, clock):
    (memory,) = say(VOLVO).learned
    clock.advance(days=400)
    ns.jobs.run("staleness")
    card = ns.inbox.answer(ns.inbox.list()[0].id, "keep")
    ns.memories.retire(memory.id)
    assert (ns.inbox.undo(card.id).status, active(ns)) == ("undone", [])


def test_answering_who_it_is_about_moves_it_to_that_scope(ns):
    (card,) = propose(ns, "Alex has a sore knee.", kind="fact", scopes=["member:1", "member:2"]).waiting
    with pytest.raises(InvalidInput):
        ns.inbox.answer(card.id, "member:3")
    assert ns.inbox.answer(card.id, "member:2").scope == "member:2"
    assert [len(ns.search("knee", within="memories", scope=scope)) for scope in card.options] == [0, 1]


def test_undoing_what_applied_by_itself_brings_back_what_it_replaced(ns, say):
    _, oslo = say("I live in Rome.").learned + say("I live in Oslo.").learned
    assert ns.inbox.list(status="applied")[0].memory_id == oslo.id
    undone = ns.inbox.undo(oslo.id)
    assert [resolution.action for resolution in undone.resolutions] == ["applied", "undone"]
    assert ns.inbox.undo(oslo.id) == undone
    assert texts(ns.context("Where do I live?").items) == ["I live in Rome."]


@pytest.mark.parametrize("retired", [False, True])
def test_undoing_the_middle_of_three_leaves_the_newest_alone(ns, say, retired):
    _, oslo = say("I live in Rome.").learned + say("I live in Oslo.").learned
    if retired:
        ns.memories.retire(oslo.id)
    say("I live in Lima.")
    ns.inbox.undo(oslo.id)
    assert active(ns) == ["I live in Lima."]


@pytest.mark.parametrize(("since", "left"), [("Thanks.", "I live in Rome."), ("I live in Oslo.", "I live in Oslo.")])
def test_undoing_a_request_to_forget_yields_to_what_was_said_since(ns, say, since, left):
    say("I live in Rome.")
    say("Forget where I live.")
    forgotten = ns.inbox.list(status="applied")[0]
    assert active(ns) == []
    say(since)
    ns.inbox.undo(forgotten.id)
    assert active(ns) == [left]


def test_asking_twice_to_forget_gives_one_card(ns, say):
    ns.settings.update(policy="review")
    ns.remember("I live in Rome.")
    (card,) = say("Forget where I live.", "Forget where I live.").waiting
    ns.inbox.approve(card.id)
    assert (active(ns), ns.inbox.list()) == ([], [])


def test_undo_reopens_a_dismissal_and_takes_back_an_approval(ns, card):
    ns.inbox.dismiss(card.id)
    assert ns.inbox.undo(card.id).status == "waiting"
    ns.inbox.approve(card.id)
    actions = [resolution.action for resolution in ns.inbox.undo(card.id).resolutions]
    assert (actions, active(ns)) == (["dismissed", "undone", "approved", "undone"], [])


def test_the_list_is_newest_first_by_scope_and_in_pages(ns, say):
    scopes = ["user:a", "user:b", "user:c"]
    for scope in scopes:
        say(DOUBT, scope=scope)
    assert [card.scope for card in ns.inbox.list(limit=2, offset=1)] == ["user:b", "user:a"]
    assert [card.scope for card in ns.bind("user:b").inbox.list()] == ["user:b"]


@pytest.mark.parametrize("seed", range(6))
def test_any_run_of_decisions_leaves_memories_and_cards_consistent(ns, say, seed):
    chance = random.Random(seed)
    lines = ["I live in Rome.", "I live in Oslo.", "Forget where I live.", VOLVO, FIAT, DOUBT]
    say(VOLVO)
    for _ in range(20):
        ns.settings.update(policy=chance.choice(["review", "balanced", "auto"]))
        say(chance.choice(lines))
        verb = chance.choice(["approve", "dismiss", "undo", "retire", "restore"])
        part = ns.memories if verb in ("retire", "restore") else ns.inbox
        getattr(part, verb)(chance.choice(sorted(part.list(status=None), key=lambda item: (item.text, item.status))).id)

        ids, cards = {memory.id for memory in ns.memories.list()}, ns.inbox.list()
        assert len(set(active(ns))) == len(ids)
        assert sum(text.startswith("I live") for text in active(ns)) <= 1
        assert all((card.memory_id in ids) == card.asks_about_existing for card in cards)
        assert len({(card.memory_id, *card.options) for card in cards}) == len(cards)


def test_an_approval_made_by_mistake_can_wait_again(ns, say):
    ns.remember("I live in Rome")
    ns.settings.update(policy="review")
    (card,) = say("I moved to Oslo").waiting
    ns.inbox.approve(card.id)
    assert (ns.inbox.undo(card.id, reopen=True).status, active(ns)) == ("waiting", ["I live in Rome"])
    ns.inbox.approve(card.id)
    assert active(ns) == ["I moved to Oslo"]

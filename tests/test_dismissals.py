"""Tasks that are mostly dismissed."""

import pytest
from conftest import texts

BIRTHDAYS = ["Wish Ana a happy birthday", "Send a birthday card to Tom Reed", "Birthday greeting for member Priya"]
INVOICES = [f"Chase the overdue invoice from {firm}" for firm in ("Acme", "Bolt Ltd", "Corvid", "Dunmore", "Elm")]


@pytest.fixture
def finish(ns, clock):
    def finish(requests, outcome="dismissed", **details):
        for request in requests:
            clock.advance(hours=1)
            ns.record.task(request, outcome=outcome, **details)
            assert ns.learn().errors == []

    return finish


def cards(ns):
    return [card for card in ns.inbox.list() if card.text.startswith("Does not prioritise")]


def test_the_third_dismissal_of_a_kind_suggests_and_only_approval_reaches_context(ns, finish):
    finish(INVOICES[:2], kind="dunning")
    assert cards(ns) == []
    finish(INVOICES[2:3], kind="dunning")
    [card] = cards(ns)
    assert card.text == "Does not prioritise dunning tasks, such as “Chase the overdue invoice from …”."
    assert "prioritise" not in ns.context("Remind Fenwick about their unpaid invoice").text
    ns.inbox.approve(card.id)
    assert "prioritise" in ns.context("Remind Fenwick about their unpaid invoice").text
    assert "prioritise" not in ns.context("Why does the parser crash on empty input?").text


def test_tasks_with_no_kind_are_grouped_by_meaning(ns, finish):
    finish(BIRTHDAYS)
    [card] = cards(ns)
    assert "birthday" in card.text.lower()
    assert not any(name in card.text for name in ("Ana", "Tom", "Priya"))


def test_different_errands_for_one_person_are_no_pattern(ns, finish):
    finish([f"Send Tom Reed {what}" for what in ("a birthday card", "an invoice", "a renewal reminder")])
    assert cards(ns) == []


@pytest.mark.parametrize("kind", ["dunning", None])
def test_a_sort_of_task_that_is_mostly_done_is_no_pattern(ns, finish, kind):
    finish(INVOICES[:4], "success", kind=kind)
    finish(INVOICES[:3], kind=kind)
    assert cards(ns) == []


def test_dismissals_that_are_months_apart_are_no_pattern(ns, finish, clock):
    for request in INVOICES[:3]:
        finish([request])
        clock.advance(days=60)
    assert cards(ns) == []


@pytest.mark.parametrize("kind", ["dunning", None])
def test_more_dismissals_add_to_one_card_and_a_dismissed_card_stays_away(ns, finish, kind):
    finish(INVOICES[:4], kind=kind)
    [card] = cards(ns)
    assert (len(card.evidence), card.reason) == (4, "You dismissed 4 of 4 tasks like this.")
    ns.inbox.dismiss(card.id)
    finish(["Chase up an overdue invoice", *INVOICES], kind=kind)
    assert cards(ns) == []


@pytest.mark.parametrize("kind", ["check_in", None])
def test_dismissals_pool_across_scopes_with_no_scoped_detail(ns, kind):
    for number, detail in enumerate(("Ana after her divorce", "Bo after his surgery", "Cy after his surgery") * 2):
        request = f"Send a missed class message to {detail}"
        ns.record.task(request, outcome="dismissed", kind=kind, scope=f"member:{number}")
    ns.learn()
    [card] = cards(ns)
    assert (card.scope, "missed class" in card.text) == ("global", True)
    ns.inbox.approve(card.id)
    [memory] = ns.memories.list(kind="preference")
    assert not any(word in ns.memories.why(memory.id).model_dump_json() for word in ("Ana", "divorce", "surgery"))


def test_one_scopes_dismissals_stay_in_it(ns, finish):
    finish(INVOICES[:3], scope="user:ana")
    assert [card.scope for card in cards(ns)] == ["user:ana"]


def test_a_pattern_that_stops_is_retired(ns, finish):
    ns.settings.update(policy="auto")
    finish(INVOICES[:3])
    finish(INVOICES[:2], "success")
    assert texts(ns.memories.list(kind="preference")) == [
        "Does not prioritise tasks like “Chase the overdue invoice from …”."
    ]
    finish(INVOICES[:1], "success")
    assert ns.memories.list(kind="preference") == []


@pytest.mark.parametrize("request_", ["", "?!", "word " * 200_000, "给会员发生日祝福"], ids=len)
@pytest.mark.parametrize("kind", [None, 7, ["a"]])
def test_odd_tasks_stop_nothing(ns, request_, kind):
    for _ in range(3):
        ns.record.task(request_, outcome="dismissed", kind=kind)
    assert ns.jobs.run("dismissals").error is None
    assert all(len(card.text) < 300 for card in cards(ns))

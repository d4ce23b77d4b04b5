"""A trial withholds a lesson at random, and what it makes clear is suggested."""

import itertools
import random

import numpy as np
import pytest
from conftest import texts
from hypothesis import given
from hypothesis import strategies as st
from lessons import ASKED, LESSON, effect, infer, learn, skill_file, work

from nightschool import Basis, InvalidInput, Learner, Nightschool, NotFound, Proposal
from nightschool.learn.impact.intervals import Tally, observed, randomised, verdict


@pytest.fixture(autouse=True)
def seeded_draws(monkeypatch):
    numbers = itertools.count()
    monkeypatch.setattr("nightschool.store.trials.token_hex", lambda size: f"{next(numbers):016x}")
    monkeypatch.setattr("nightschool.record.recorder.new_id", lambda: f"task-{next(numbers)}")


@pytest.fixture
def lesson(ns):
    ns.impact.start_trial((lesson := infer(ns)).id)
    return lesson


def pages(ns, count=30, query=ASKED, **options):
    return [ns.context(query, task=f"t{number}", **options) for number in range(count)]


def test_nothing_is_withheld_by_default(ns):
    infer(ns)
    assert all(work(ns, 20, bool)) and ns.impact.trials() == []


def test_the_draw_is_stable_for_a_task_or_session_in_any_process_and_none_is_made_without_one(ns, db, clock, lesson):
    with Nightschool(db, clock=clock) as other:
        for place in ("task", "session"):
            ours, theirs = (
                [LESSON in one.context(ASKED, **{place: f"n{n}"}).text for n in range(30)] for one in (ns, other)
            )
            assert ours == theirs and 5 < sum(ours) < 25
    assert all(LESSON in ns.context(ASKED).text for _ in range(10))


def test_the_arms_differ_in_the_lesson_alone(ns, lesson):
    ns.remember("Never mention pricing.")
    whole, less = ns.context(ASKED), ns.context(ASKED, skip=lambda item: item.id == lesson.id)
    assert {page.model_dump_json() for page in pages(ns)} == {whole.model_dump_json(), less.model_dump_json()}


def test_the_room_of_a_withheld_lesson_goes_to_the_next(ns):
    lessons = [infer(ns), infer(ns, "Sign off very warmly.")]
    budget = len(ns.context(ASKED).text.encode()) // 4 - 1
    (first,) = ns.context(ASKED, max_tokens=budget).items
    ns.impact.start_trial(first.id)
    assert {item.id for page in pages(ns, 12, max_tokens=budget) for item in page.items} == {one.id for one in lessons}


@pytest.mark.parametrize("helps", [True, False])
def test_a_finished_trial_keeps_no_lesson_alive_once_its_session_is_erased(ns, helps):
    ns.impact.start_trial((lesson := infer(ns.bind(session="s1"))).id)
    work(ns, 50, lambda given: given == helps)
    assert effect(ns, lesson).verdict
    ns.inbox.approve(ns.inbox.list()[0].id)
    ns.erase(session="s1")
    assert ns.memories.list(status=None) == []


def test_only_work_that_would_have_had_the_lesson_counts(ns):
    lesson = infer(ns, "Members who stopped coming respond to a phone call.", kind="insight")
    ns.impact.start_trial(lesson.id)
    for number in range(30):
        request, budget = [(ASKED, 800), (ASKED, 35), ("Compile the kernel", 800)][number % 3]
        ns.context(request, task=f"t{number}", max_tokens=budget)
        ns.record.task(request, outcome="success", task=f"t{number}")
    found = effect(ns, lesson)
    assert (found.basis, found.with_it.count + found.without.count) == ("trial", 10)


def test_a_withheld_lesson_leaks_neither_as_history_nor_through_the_agents_search(ns, say):
    def habit(messages, known):
        for one in messages:
            fields = {"kind": "style", "scope": one.scope, "source": "pattern", "confidence": 0.7, "reason": "Seen."}
            yield Proposal(text=LESSON, basis=Basis.NOTED, evidence={one.id: one.text}, **fields)

    ns.jobs.add(Learner("habit", ("threads",), habit))
    long_request = "Write to {}, a member who has stopped coming, with a discount on the next two months"
    say(*map(long_request.format, ("Al", "Bo", "Cy")))
    ns.impact.start_trial(next(memory.id for memory in ns.memories.list() if memory.text == LESSON))
    seen = set()
    for number in range(12):
        handle = ns.bind(session=f"s{number}")
        page, found = handle.context(ASKED), handle.tools()[1].call({"query": "discount"})
        seen.add((LESSON in page.text, "history" in {item.kind for item in page.items}, LESSON in found))
    assert seen == {(True, True, False), (False, False, False)}


def test_what_was_stated_or_pinned_and_skills_are_never_put_on_trial(ns, tmp_path):
    (skill,) = ns.skills.load(skill_file(tmp_path)).changed
    for id in (ns.remember("Never mention pricing.").id, infer(ns, pinned=True).id, skill.id):
        with pytest.raises(InvalidInput, match="never withholds"):
            ns.impact.start_trial(id)
    with pytest.raises(NotFound):
        ns.workspace("other").impact.start_trial(skill.id)


@pytest.mark.parametrize("how", ["pin", "say", "stop"])
def test_withholding_stops_at_once(ns, lesson, how):
    assert not all(page.items for page in pages(ns))
    {
        "pin": lambda: ns.memories.update(lesson.id, pinned=True),
        "say": lambda: ns.remember(LESSON),
        "stop": lambda: ns.impact.stop_trial(lesson.id),
    }[how]()
    assert all(page.items for page in pages(ns)) and not effect(ns, lesson).on_trial


def test_the_setting_tries_new_inferences_only_and_only_while_it_is_on(ns, say):
    infer(ns, "Sign off warmly.")
    ns.settings.update(trial_new_lessons=True)
    new = infer(ns)
    ns.record.task("Export the ledger", outcome="success", approach="Used the wizard")
    say("Never mention pricing.")
    assert [trial.memory_id for trial in ns.impact.trials()] == [new.id]
    assert {len(page.items) for page in pages(ns)} == {2, 3}
    ns.settings.update(trial_new_lessons=False)
    assert {len(page.items) for page in pages(ns)} == {3}


def test_a_session_shares_one_draw_and_so_counts_once(ns, lesson):
    ns.context(ASKED, session="s1")
    for _ in range(5):
        ns.record.task(ASKED, outcome="failure", session="s1")
    found = effect(ns, lesson)
    assert found.with_it.count + found.without.count == 1


def test_a_lesson_that_lowers_success_from_60_to_40_is_flagged_within_600_tasks_and_approving_retires_it(ns, lesson):
    chance = random.Random(1).random
    for _ in range(12):
        work(ns, 50, lambda given: chance() < (0.4 if given else 0.6))
        if (found := effect(ns, lesson)).verdict:
            break
    (card,) = ns.inbox.list()
    assert (found.verdict, found.on_trial, found.difference.high < 0) == ("hurts", False, True)
    assert (card.memory_id, card.source) == (lesson.id, "outcome") and "Retire" in card.reason
    assert ns.inbox.approve(card.id).resolutions[-1].source == "outcome"
    assert LESSON not in ns.context(ASKED).text


def test_turning_the_card_down_keeps_the_lesson_and_it_is_not_asked_again(ns, lesson):
    work(ns, 50, lambda given: not given)
    effect(ns, lesson)
    ns.inbox.dismiss(ns.inbox.list()[0].id)
    assert all(work(ns, 10, lambda given: False))
    assert (effect(ns, lesson).verdict, ns.inbox.list()) == ("hurts", [])


def test_a_trial_reads_the_outcomes_of_actions_though_the_lesson_was_seen_again_since(ns, clock, lesson):
    ns.settings.update(policy="auto")
    for number in range(50):
        task = ns.task(ASKED)
        action = ns.record.action("Sent a note", task=task.id, scope=f"member:{number}")
        if LESSON not in task.context.text:
            ns.record.outcome(action.id, label="engaged")
        task.finish("success")
    assert effect(ns, lesson).difference is None
    clock.advance(days=15)
    infer(ns)
    assert (effect(ns, lesson).verdict, ns.memories.get(lesson.id).status) == ("hurts", "retired")


def test_a_lesson_that_helps_is_preferred_and_that_can_be_undone(ns):
    ns.settings.update(trial_new_lessons=True)
    lesson = infer(ns)
    work(ns, 50, bool)
    assert effect(ns, lesson).verdict == "helps"
    (card,) = ns.inbox.list()
    assert (card.source, card.replaces) == ("outcome", [lesson.id]) and "Prefer" in card.reason
    ns.inbox.approve(card.id)
    assert {tuple(texts(page.items)) for page in pages(ns)} == {(f"Shown to help, so give it priority: {LESSON}",)}
    ns.inbox.undo(card.id)
    assert texts(ns.context(ASKED).items) == [LESSON]


def test_an_agents_own_reports_cannot_retire_a_lesson_unasked(ns, lesson):
    ns.settings.update(policy="auto")
    for number in range(50):
        tools = {tool.name: tool.call for tool in ns.bind(session=f"s{number}").tools()}
        outcome = "failure" if LESSON in tools["get_context"]({"request": ASKED}) else "success"
        tools["report_outcome"]({"request": ASKED, "outcome": outcome})
    learn(ns)
    assert (ns.memories.get(lesson.id).status, [card.memory_id for card in ns.inbox.list()]) == ("active", [lesson.id])


def verdicts(rate, share, runs, looks):
    """How each simulated trial ends, when the rate without the lesson is 60% less a drift in both arms."""
    chance = np.random.default_rng(0)
    for _ in range(runs):
        had = chance.random(looks[-1]) >= share
        good = chance.random(len(had)) < np.where(had, rate, 0.6) - np.linspace(0, 0.1, len(had))
        seen = (verdict(randomised(had[:n].tolist(), good[:n].tolist(), share).difference) for n in looks)
        yield next(filter(None, seen), None)


def test_the_statistic_finds_harm_and_seldom_cries_wolf_however_often_it_is_looked_at():
    assert list(verdicts(0.4, 0.5, 100, [200, 400, 600])).count("hurts") >= 90
    for share in (0.5, 0.1):
        assert sum(found is not None for found in verdicts(0.6, share, 40, range(60, 601, 60))) <= 2


def test_a_trial_of_a_neutral_lesson_ends():
    assert list(verdicts(0.6, 0.5, 3, [20_000])) == ["no_difference"] * 3


@given(st.lists(st.tuples(st.booleans(), st.floats(0, 1)), max_size=60), st.floats(0.05, 0.5))
def test_an_interval_holds_its_estimate_and_stays_within_what_is_possible(draws, share):
    had, values = [given for given, _ in draws], [value for _, value in draws]
    used = {"all": Tally(sum(had), sum(value for given, value in draws if given))} if any(had) else {}
    for found in (randomised(had, values, share), observed(used, {"all": Tally(len(had), sum(values))})):
        assert (found.difference is None) == (len(set(had)) < 2)
        if change := found.difference:
            assert -1 <= change.low <= change.estimate <= change.high <= 1

"""Outcomes find their actions, `context` notes what it supplied, and results are set beside both."""

import subprocess
import sys
import threading

import pytest
from conftest import connect, sql
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from lessons import ASKED, LESSON, effect, infer, learn, skill_file, work
from serving import client, served
from typer.testing import CliRunner

from nightschool import InvalidInput, Nightschool, NotFound
from nightschool.cli.app import app
from nightschool.model.base import new_id


def closed(ns, clock, id, days=15):
    clock.advance(days=days)
    learn(ns)
    return ns.impact.action(id)


def test_an_outcome_is_attributed_when_the_window_closes_and_not_before(ns, clock):
    ns.record.action("Sent a note", id="a1", scope="member:42", agent="retention", skill="win-back")
    ns.record.outcome("a1", label="engaged", score=0.8, resolved=True)
    assert closed(ns, clock, "a1", days=13).status == "open"
    assert ns.impact.report().open_actions == 1
    clock.advance(days=1)
    assert ns.jobs.run("impact_hourly").counts == {"attributed": 1}
    found = ns.impact.action("a1")
    assert (found.status, found.label, found.value, found.resolved) == ("attributed", "engaged", 0.8, True)
    assert (found.what, found.scope, found.agent, found.skill) == ("Sent a note", "member:42", "retention", "win-back")


def test_none_is_no_result_until_a_late_report_of_something_inside_the_window(ns, clock):
    sent = ns.record.action("Sent a note", id="a1", window_days=2).at
    assert closed(ns, clock, "a1").status == "no_result"
    ns.record.outcome("a1", label="churned")
    assert closed(ns, clock, "a1").status == "no_result"
    ns.record.outcome("a1", label="engaged", at=sent)
    assert (closed(ns, clock, "a1").label, ns.impact.report().results.rate) == ("engaged", 1)


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.permutations(range(5)), st.sets(st.integers(0, 4)))
def test_the_order_of_recording_and_of_job_runs_changes_nothing(ns, order, runs):
    space = ns.workspace(new_id())
    steps = [
        lambda: space.record.action("Sent a note", id="a1", scope="member:42", at="2026-05-01"),
        lambda: space.record.outcome("a1", label="engaged", at="2026-05-02"),
        lambda: space.record.outcome("a1", label="churned", at="2026-05-09"),
        lambda: space.record.outcome("a1", label="renewed", at="2026-05-20"),
        lambda: space.record.outcome("a1", label="renewed", at="2026-05-10", scope="member:7"),
    ]
    for step in order:
        steps[step]()
        if step in runs:
            space.jobs.run("impact")
    space.jobs.run("impact")
    assert [(one.label, one.value) for one in space.impact.actions()] == [("churned", 0)]


@pytest.mark.parametrize(
    ("outcome", "value"),
    [
        ({"label": "Engaged"}, 1),
        ({"label": "escalated", "resolved": True}, 0),
        ({"label": "engaged", "score": 0}, 0),
        ({"label": "ticket closed", "resolved": True}, 1),
        ({"label": "Came back"}, 1),
        ({"label": "no-show"}, 0),
        ({"label": "ticket closed"}, None),
    ],
)
def test_the_score_decides_then_the_label_then_whether_it_was_resolved(ns, clock, outcome, value):
    ns.record.outcome(ns.record.action("Sent a note", id="a1").id, **outcome)
    assert closed(ns, clock, "a1").value == value
    assert ns.impact.report().unrated == (value is None)


def test_a_task_that_led_to_an_action_counts_once_by_what_came_of_it(ns, clock):
    ns.record.task(ASKED, outcome="success", task="t1")
    ns.record.action("Sent a note", id="a1", task="t1")
    ns.record.task("Order towels", outcome="success")
    closed(ns, clock, "a1")
    assert vars(ns.impact.report().results) == {"count": 2, "rate": 0.5}


def test_an_outcome_that_comes_before_its_action_is_seen_and_erased_only_with_the_actions_scope(ns, on_disk):
    def seen(scope):
        return [hit.id for hit in ns.search("quillfeather", scope=scope)]

    ns.record.outcome("a1", label="Moved to Quillfeather", id="o1")
    assert seen("member:7") == []
    ns.record.action("Sent a note", id="a1", scope="member:42")
    ns.record.outcome("a1", label="Moved to Quillfeather", id="o1")
    assert (seen("member:7"), seen("member:42"), seen("*")) == ([], ["o1"], ["o1"])
    ns.erase(scope="member:42")
    with pytest.raises(NotFound, match="erased"):
        ns.record.outcome("a1", label="Still in Quillfeather")
    assert b"quillfeather" not in on_disk()


def test_bad_input_is_refused_by_name(ns):
    for name, call in {
        "window_days": lambda: ns.record.action("Sent a note", window_days=float("inf")),
        "score.*stars": lambda: ns.record.outcome("a1", label="engaged", score=7),
        "resolved": lambda: ns.record.outcome("a1", label="engaged", resolved="perhaps"),
        "action_id": lambda: ns.record.outcome(None, label="engaged"),
        "task": lambda: ns.context(ASKED, task=["t1"]),
        "session": ns.impact.supplied,
    }.items():
        with pytest.raises(InvalidInput, match=name):
            call()
    with pytest.raises(NotFound):
        ns.impact.action("a1")
    assert ns.status().events == 0


def test_erasing_an_outcome_takes_it_back_from_its_action(ns, clock):
    ns.record.action("Sent a note", id="a1")
    ns.record.outcome("a1", label="engaged")
    ns.record.outcome("a1", label="churned", session="s2")
    assert closed(ns, clock, "a1").label == "churned"
    ns.erase(session="s2")
    assert closed(ns, clock, "a1").label == "engaged"


@pytest.mark.parametrize("place", [{"session": "s1"}, {"task": "t1"}, {"action": "a1"}], ids=str)
def test_context_notes_what_it_supplied_once(ns, place):
    rule = ns.remember("Never mention pricing.")
    for _ in range(2):
        ns.context(ASKED, **place)
    assert (ns.impact.supplied(**place), ns.impact.get(rule.id).used) == ([rule.id], 1)
    assert ns.workspace("other").impact.supplied(**place) == []


def test_context_for_no_work_or_where_nothing_is_recorded_writes_nothing(ns, db):
    ns.remember("Never mention pricing.")
    ns.settings.update(scope="user:ana", privacy="disabled")
    for place in ({}, {"scope": "user:ana", "session": "s1"}, {"scope": "*", "task": "t1"}):
        assert ns.context(ASKED, **place).items
    ns.impact.report()
    assert sql(db, "SELECT * FROM supplies") == []


@pytest.mark.sqlite
def test_context_answers_while_another_connection_holds_the_write_lock(ns, db):
    rule = ns.remember("Never mention pricing.")
    with connect(db) as other:
        other.execute("BEGIN IMMEDIATE")
        assert all(ns.context(ASKED, task=f"t{number}").items for number in range(20))
        other.execute("ROLLBACK")
    assert ns.impact.get(rule.id).used == 20


def test_notes_are_written_by_closing_or_by_leaving_and_no_thread_stays(ns, db):
    rule, threads = ns.remember("Never mention pricing."), threading.active_count()
    with Nightschool(db) as other:
        other.context(ASKED, task="t1")
    assert threading.active_count() == threads
    program = f"from nightschool import Nightschool; Nightschool().context({ASKED!r}, task='t2')"
    subprocess.run([sys.executable, "-c", program], check=True)
    assert ns.impact.supplied(task="t1") == ns.impact.supplied(task="t2") == [rule.id]


def test_an_agents_tools_note_its_skill_and_its_report_is_the_result(ns, tmp_path):
    ns.skills.load(skill_file(tmp_path))
    ns.agents.define("retention")
    tools = {tool.name: tool.call for tool in ns.bind(session="s1").tools("retention")}
    assert "win-back" in tools["get_context"]({"request": ASKED})
    tools["report_outcome"]({"request": ASKED, "outcome": "success"})
    learn(ns)
    (skill,) = ns.impact.report().effects
    assert (skill.skill, skill.used, skill.with_it.rate, skill.can_try) == ("win-back", 1, 1, False)


def test_a_skill_that_was_offered_and_not_followed_was_not_used(ns, tmp_path):
    (skill,) = ns.skills.load(skill_file(tmp_path)).changed
    for followed in ("win-back", None):
        task = ns.task(ASKED)
        assert "win-back" in task.context.text
        task.finish("success", skill=followed)
    assert (effect(ns, skill).with_it.count, effect(ns, skill).without.count) == (1, 1)


def test_what_was_supplied_after_a_task_ended_had_no_part_in_it(ns, clock):
    lesson = infer(ns)
    ns.record.task(ASKED, outcome="failure", task="t1")
    clock.advance(minutes=1)
    ns.context(ASKED, task="t1")
    assert (effect(ns, lesson).with_it.count, effect(ns, lesson).without.count) == (0, 0)


@pytest.mark.parametrize("what", [{"scope": "user:ana"}, {"session": "s1"}, {"workspace": True}], ids=str)
def test_notes_go_with_an_erase_and_do_not_come_back_from_an_export(ns, db, tmp_path, what):
    ns.remember("Never mention pricing.")
    ns.context(ASKED, scope="user:ana", session="s1", task="t1")
    ns.context(ASKED, scope="user:bo", session="s2")
    ns.export(path := tmp_path / "all.jsonl")
    ns.erase(**what)
    ns.import_(path)
    assert sql(db, "SELECT scope FROM supplies") == [("user:bo",)] * ("workspace" not in what)


@pytest.mark.parametrize("what", [{"scope": "user:ana"}, {"scope": "user:ana", "session": "s1"}], ids=str)
def test_an_erase_takes_its_own_notes_and_no_others_from_those_yet_to_be_written(ns, db, clock, monkeypatch, what):
    monkeypatch.setattr("nightschool.store.outbox._DELAY_SECONDS", 60)
    ns.remember("Never mention pricing.")
    with Nightschool(db, clock=clock) as other:
        other.context(ASKED, scope="user:ana", session="s1", task="t1")
        other.context(ASKED, scope="user:bo", session="s1")
        ns.erase(**what)
    assert sql(db, "SELECT scope FROM supplies") == [("user:bo",)]


def test_retention_bounds_the_notes(ns, clock):
    rule = ns.remember("Never mention pricing.")
    ns.settings.update(retention_days=30)
    for name in ("old", "new"):
        ns.context(ASKED, session=name)
        clock.advance(days=20)
    assert ns.impact.get(rule.id).used == 2
    ns.jobs.run("retention")
    assert [ns.impact.supplied(session=name) for name in ("old", "new")] == [[], [rule.id]]


def test_an_export_gives_back_the_same_figures(ns, clock, tmp_path):
    ns.impact.start_trial(infer(ns).id)
    work(ns, 12, lambda given: given)
    ns.record.outcome(ns.record.action("Sent a note", id="a1").id, label="engaged")
    closed(ns, clock, "a1")
    ns.export(path := tmp_path / "all.jsonl")
    copy = ns.workspace("copy")
    assert copy.import_(path).problems == []
    learn(copy)
    assert (copy.impact.report(), copy.impact.actions()) == (ns.impact.report(), ns.impact.actions())


@pytest.mark.parametrize("told", [True, False], ids=["the host names the kinds", "it does not"])
def test_a_good_lesson_used_mostly_on_hard_tasks_is_not_blamed_for_them(ns, told):
    ns.settings.update(policy="auto")
    lesson = infer(ns)
    for kind, supplied, tasks, rate in [
        ("hard", 1, 100, 0.4),
        ("hard", 0, 20, 0.2),
        ("easy", 1, 20, 1),
        ("easy", 0, 100, 0.8),
    ]:
        for number in range(tasks):
            id = new_id()
            ns.context(ASKED, task=id, max_tokens=800 * supplied)
            ns.record.task(
                ASKED, task=id, outcome="success" if number < rate * tasks else "failure", kind=kind * told or None
            )
    found = effect(ns, lesson)
    assert (found.used, found.with_it.rate, found.without.rate) == (120, 0.5, 0.7)
    assert (found.basis, found.verdict) == ("association", None)
    assert found.difference.estimate == pytest.approx(0.2 if told else -0.2)
    assert (ns.memories.get(lesson.id).status, ns.inbox.list()) == ("active", [])


def test_a_scopes_lesson_is_compared_with_that_scopes_work(ns):
    ana = ns.bind("user:ana")
    ana.record.task(ASKED, outcome="failure")
    lesson = infer(ana)
    work(ana, 2, lambda given: True)
    work(ns.bind("user:bo"), 5, lambda given: True)
    assert (effect(ns, lesson).without.count, effect(ns, lesson).without.rate) == (1, 0)
    assert (ana.impact.report().results.count, ns.bind("user:bo").impact.report().effects) == (3, [])


def approaches(ns, rates, **fields):
    for approach, rate in rates.items():
        for number in range(40):
            outcome = "success" if number < 40 * rate else "failure"
            ns.record.task(f"Refund order {number}", outcome=outcome, approach=approach, **fields)
    ns.jobs.run("impact")


def test_a_clearly_better_approach_is_suggested_once_and_approving_puts_it_in_context(ns):
    approaches(ns, {"Rang the customer first": 0.9, "Sent the form": 0.3}, scope="project:shop")
    approaches(ns, {"Rang the customer first": 0.6, "Sent the form": 0.5}, scope="project:cafe")
    (card,) = ns.inbox.list()
    assert (card.source, card.scope) == ("outcome", "project:shop")
    assert "association" in card.reason and 'prefer this approach: "Rang the customer first"' in card.text
    ns.inbox.approve(card.id)
    assert card.text in ns.context("Refund order 77", scope="project:shop").text
    approaches(ns, {"Rang the customer first": 1}, scope="project:shop")
    assert ns.inbox.list() == []


@pytest.mark.parametrize("kind", ["refund", "hard refund"])
def test_a_skill_is_up_for_revision_only_if_like_work_goes_better_without_it(ns, tmp_path, kind):
    ns.skills.load(skill_file(tmp_path))
    approaches(ns, {None: 0.9}, kind="refund")
    approaches(ns, {None: 0.2}, kind=kind, skill="win-back", error="Quillfeather timed out", scope="user:ana")
    cards = ns.inbox.list()
    assert [(card.type, card.source) for card in cards] == [("skill", "outcome")] * (kind == "refund")
    for card in cards:
        ns.inbox.approve(card.id)
        assert "timeout (32 of the last 32" in ns.skills.get("win-back").body and "Quill" not in card.model_dump_json()


def test_a_skill_is_told_the_commonest_poor_outcome_of_its_actions(ns, clock, tmp_path):
    ns.skills.load(skill_file(tmp_path))
    for label in ["Opted out", "Ana sued", "opted_out", "won"] * 15:
        skill = None if label == "won" else "win-back"
        ns.record.outcome(ns.record.action("Sent a note", skill=skill).id, label=label)
    clock.advance(days=15)
    ns.jobs.run("impact")
    assert ["opted out (30 of the last 45" in card.text for card in ns.inbox.list()] == [True]


def history(ns, clock):
    for week, corrections in enumerate((2, 0)):
        clock.advance(weeks=week)
        for session in ("a", "b"):
            said = ["Plan the class.", *["No, that's wrong. Use metric units."] * corrections * (session == "a")]
            for text in said:
                ns.record.message(text, session=f"{session}{week}")
        for _ in range(corrections + 1):
            ns.record.task("Export the ledger", outcome="failure", error="The export timed out")
    learn(ns)


def test_corrections_a_session_and_repeated_errors_are_counted_by_week(ns, clock):
    history(ns, clock)
    *earlier, last, this = ns.impact.report().weeks
    assert [(w.corrections_per_session, w.errors, w.repeated_errors) for w in (last, this)] == [(1, 3, 2), (0, 1, 1)]
    assert (str(this.start), {week.sessions for week in earlier}) == ("2026-06-15", {0})


def test_the_same_error_for_another_customer_is_a_repeat(ns):
    for name in ("Ana", "Bo"):
        ns.record.task(f"Text {name}", outcome="failure", error="The number is blocked", scope=f"member:{name}")
    learn(ns)
    assert ns.impact.report().weeks[-1].repeated_errors == 1


def test_the_command_line_records_runs_a_trial_and_plots(ns):
    def run(*words):
        result = CliRunner().invoke(app, list(words))
        assert result.exit_code == 0, result.output
        return result.stdout

    lesson = infer(ns, f"{LESSON} \x1b[2J[bold]")
    assert "no results yet" in run("impact")
    run("context", ASKED, "--action", "a1")
    run("record", "action", "Sent a note", "--id", "a1", "--window-days", "1e-9")
    run("record", "outcome", "a1", "engaged", "--at", "2026-01-01")
    run("record", "action", "Sent a form", "--window-days", "1e-9")
    run("run", "impact")
    assert "engaged" in run("impact", "actions") and "no result" in run("impact", "actions")
    plot = run("impact")
    assert all(part in plot for part in ("with 100% of 1, without 0% of 1", "●", "association", "[bold]"))
    assert "\x1b" not in plot
    assert "20%" in run("impact", "trial", lesson.id, "--share", "0.2") and "trial, running" in run("impact")
    run("impact", "stop", lesson.id)
    assert ns.impact.trials()[0].ended_at


def test_the_page_plots_without_a_script_and_its_forms_work(ns, clock):
    history(ns, clock)
    approaches(ns, {None: 0.5})
    lesson = infer(ns, f"{LESSON} <script>")
    work(ns, 25, lambda given: True)
    learn(ns)
    with served(ns, jobs=False) as url, client(url) as http:
        http.get(ns.inbox.link(url))
        page = http.get("/impact").text
        assert "<script" not in page and "Association, not tested" in page
        assert page.count('class="chart" role="img"') == 2 and '<svg class="range' in page
        csrf = {"csrf": page.partition('name="csrf" value="')[2].partition('"')[0]}
        assert "Stop the test" in http.post("/impact/trial", data=csrf | {"id": lesson.id}, follow_redirects=True).text
        http.post("/impact/trial", data=csrf | {"id": lesson.id, "stop": "true"})
        usual = {"policy": "balanced", "privacy": "normal", "timezone": "UTC"}
        http.post("/settings", data=csrf | usual | {"pool_patterns": "true", "pool_minimum": "2"})
    chosen = ns.settings.get()
    assert ns.impact.trials()[0].ended_at
    assert (chosen.pool_patterns, chosen.trial_new_lessons, chosen.pool_minimum) == (True, False, 50)


def test_the_http_api_gives_the_same_figures(ns, clock):
    lesson = infer(ns)
    with served(ns, jobs=False) as url, client(f"{url}/api/v1", ns.tokens.create("owner")) as http:
        http.post("/context", json={"query": ASKED, "action": "a1"})
        http.post("/events", json={"type": "action", "what": "Sent a note", "id": "a1"})
        http.post("/events", json={"type": "outcome", "action_id": "a1", "label": "engaged"})
        closed(ns, clock, "a1")
        assert http.get("/actions").json()["items"][0]["label"] == "engaged"
        assert http.get("/impact").json() == ns.impact.report().model_dump(mode="json")
        assert http.get(f"/memories/{lesson.id}/impact").json()["with_it"] == {"count": 1, "rate": 1}
        assert http.put(f"/memories/{lesson.id}/trial", json={"share": 0.9}).status_code == 422
        assert http.patch("/settings", json={"pool_minimum": 2}).status_code == 422

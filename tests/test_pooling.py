"""Workspaces that opt in share patterns, and never a word."""

import re

import pytest
from conftest import sql, texts
from lessons import ASKED, infer, learn, skill_file

from nightschool import InvalidInput

NO_EMOJI = {"key": "voice:emoji", "details": {"habit": "marking", "topic": "emoji", "direction": -1}}


@pytest.fixture
def join(ns):
    def join(name, **settings):
        space = ns.workspace(name)
        space.settings.update(**{"pool_patterns": True, "pool_minimum": 3} | settings)
        return space

    return join


def run(space, *jobs):
    assert [space.jobs.run(job).error for job in (*jobs, "pooling")] == [None] * (len(jobs) + 1)
    return [card for card in space.inbox.list() if "pooled" in card.details]


def uses(space, tool, error=None):
    space.record.task("Export the books", outcome="failure" if error else "success", tools=[tool], error=error)
    return run(space, "playbook")


def tries(space, *, helps=True, **fields):
    """Ten tasks with the skill named, or with what is in context, and ten without."""
    for number in range(20):
        if (used := number % 2 == 1) and not fields:
            space.context(ASKED, task=f"t{number}")
        outcome = "success" if used == helps else "failure"
        space.record.task(ASKED, task=f"t{number}", outcome=outcome, **(fields if used else {}))
    run(space, "impact")


def test_a_pattern_is_shown_at_fifty_workspaces_and_not_at_forty_nine(join):
    ours = join("ours", pool_minimum=None)
    for number in range(50):
        assert number < 49 or uses(ours, "ledger") == []
        uses(join(f"gym-{number}"), "ledger", "429 Too Many Requests")
    (card,) = run(ours)
    assert (card.source, card.status) == ("outcome", "waiting") and "at least 50 workspaces" in card.reason
    ours.inbox.approve(card.id)
    assert "`ledger` is known to hit rate limits" in ours.context("Call the ledger tool").text


def test_no_word_from_one_workspace_reaches_another(ns, db, join, tmp_path):
    """The others agree in every word, so that no count can be what keeps one out."""
    for number in range(3):
        theirs = join(f"zorvath-{number}").bind("zorvath:zorvath", "zorvath")
        theirs.skills.load(skill_file(tmp_path, "Ask zorvath."))
        infer(theirs, "Use no emoji with zorvath.", **NO_EMOJI)
        infer(theirs, "Say zorvath.", details={"habit": "marking", "topic": "zorvath", "direction": 1})
        tries(theirs)
        for tool in ("zorvath", "ledger"):
            theirs.record.task("Ask zorvath", outcome="failure", tools=[tool], error=f"{tool} at zorvath timed out")
        run(theirs, "playbook")
    ours = join("ours", policy="auto")
    uses(ours, "ledger")
    learn(ours)
    assert [text.split(".")[0] for text in sorted(texts(m for m in ours.memories.list() if "pooled" in m.details))] == [
        "Do not use emoji",
        "The tool `ledger` is known to time out",
    ]
    ours.export(path := tmp_path / "ours.jsonl")
    assert "zorvath" not in path.read_text() + ours.impact.report().model_dump_json() + ours.status().model_dump_json()
    assert all(re.fullmatch("[0-9a-f]{16}", pattern) for (pattern,) in sql(db, "SELECT pattern FROM votes"))


def test_a_skill_is_named_only_where_the_same_file_is(join, tmp_path):
    for number in range(3):
        (theirs := join(f"gym-{number}")).skills.load(skill_file(tmp_path))
        tries(theirs, skill="win-back")
    same, namesake, bare = map(join, ("same", "namesake", "bare"))
    same.skills.load(skill_file(tmp_path))
    namesake.skills.load(skill_file(tmp_path, "Offer a month free."))
    bare.record.message("Hello")
    assert [texts(run(one)) for one in (same, namesake, bare)] == [["Use the skill win-back wherever it fits."], [], []]


def test_a_habit_that_goes_as_often_with_bad_results_is_no_pattern(join):
    ours = join("ours")
    ours.record.message("Hello")
    for number in range(6):
        infer(theirs := join(f"gym-{number}"), "No emoji.", **NO_EMOJI)
        tries(theirs, helps=number % 2 == 0)
    assert run(ours) == []


@pytest.mark.parametrize("how", ["opts out", "is private", "is erased", "never opted in"])
def test_a_workspace_has_no_vote_once_it(join, how):
    spaces = [join(f"gym-{number}", pool_patterns=how != "never opted in" or number > 0) for number in range(3)]
    if how == "is private":
        spaces[0].settings.update(privacy="strict")
    for space in spaces:
        uses(space, "ledger", "The call timed out")
    if how == "opts out":
        spaces[0].settings.update(pool_patterns=False)
    if how == "is erased":
        spaces[0].erase(workspace=True)
    assert uses(join("ours"), "ledger") == []
    assert len(uses(join("lenient", pool_minimum=2), "ledger")) == 1


def test_a_workspace_that_has_not_opted_in_hears_nothing_and_a_dismissal_is_final(join):
    for number in range(3):
        uses(join(f"gym-{number}"), "ledger", "The call timed out")
    apart, ours = join("apart", pool_patterns=False), join("ours")
    assert (uses(apart, "ledger"), apart.jobs.history("pooling")) == ([], [])
    ours.inbox.dismiss(uses(ours, "ledger")[0].id)
    assert uses(ours, "ledger") == []


def test_one_workspace_is_never_enough(ns):
    with pytest.raises(InvalidInput, match="pool_minimum"):
        ns.settings.update(pool_minimum=1)

"""Gaps around a goal, the questions that the agent asks, and what becomes of the answers."""

import pytest
from conftest import texts
from hypothesis import given
from hypothesis import strategies as st
from test_goals import OWNER, ROUND, asked, run

from nightschool import InvalidInput
from nightschool.language.asking import read_answer, read_question, sentence_for, stated


@pytest.fixture
def question(ns):
    ns.goals.work(ns.goals.add(OWNER).id)
    (card,) = asked(ns)
    return card


@pytest.fixture
def services(ns):
    """Every service but billing has an owner, a host, a language, a store and a maintainer."""
    usual = [("runs-on", "host"), ("written-in", "lang"), ("stored-in", "disk")]
    for n in range(4):
        ns.graph.add(
            [(f"svc{n}", "is-a", "service"), (f"Ann{n}", "owns", f"svc{n}"), (f"Bo{n}", "maintains", f"svc{n}")]
        )
        ns.graph.add([(f"svc{n}", predicate, f"{name}{n}") for predicate, name in usual])
    ns.graph.add([("billing", "is-a", "service"), ("billing", "bills-through", "Stripe")])
    run(ns, "schema")


@pytest.mark.parametrize(
    "answer", ["Priya", "It's Priya.", "Priya owns billing", "Priya owns it.", "Billing is owned by Priya", '"Priya"']
)
def test_an_answer_becomes_the_owner_s_memory_and_its_triple_under_any_policy(ns, question, answer):
    ns.settings.update(policy="review")
    card = ns.inbox.answer(question.id, answer)
    memory = ns.memories.get(card.details["answer"])
    assert (card.status, card.text, memory.source, memory.status) == ("answered", OWNER, "stated", "active")
    assert ns.graph.match("?who owns billing") == [{"who": "Priya"}]
    assert run(ns)["finished"] == 1
    assert [info.name for info in ns.goals.tools() if info.helped] == ["ask_owner"]
    assert "Priya" in ns.context("Whom do I ask about billing?").text
    assert ns.inbox.answer(question.id, "Sam") == card


@pytest.mark.parametrize(
    "junk",
    ["yes", "Approve", "ok", "", "???", "thanks", "maybe Priya", "Not Priya", "x " * 3000, "key=sk-" + "a1B2" * 9],
)
def test_what_is_no_answer_is_refused_and_the_question_stays(ns, question, junk):
    with pytest.raises(InvalidInput):
        ns.inbox.answer(question.id, junk)
    with pytest.raises(InvalidInput):
        ns.inbox.approve(question.id)
    assert (asked(ns), texts(ns.memories.list()), ns.graph.query()) == ([question], [OWNER], [])


@pytest.mark.parametrize("answer", [None, "no", "I don't know"])
def test_a_dismissed_question_is_not_asked_again(ns, question, answer):
    card = ns.inbox.answer(question.id, answer) if answer else ns.inbox.dismiss(question.id)
    ns.goals.work(ns.goals.list()[0].id)
    ns.goals.reset()
    ns.goals.work(ns.goals.add("Who is the owner of Billing?").id)
    assert (card.status, asked(ns), ns.graph.query()) == ("dismissed", [], [])


def test_undoing_an_answer_takes_back_its_memory_its_triple_and_the_goal_s_end(ns, question):
    ns.inbox.answer(question.id, "Priya")
    run(ns)
    assert ns.inbox.undo(question.id).status == "waiting"
    run(ns, times=ROUND)
    assert (ns.graph.query(), ns.context(OWNER).text, ns.goals.list()[0].status) == ([], "", "active")
    assert [card.id for card in asked(ns)] == [question.id]
    ns.inbox.approve(question.id, text="Sam and Priya")
    assert {answer["who"] for answer in ns.goals.list()[0].answers} == {"Sam", "Priya"}


def test_yes_confirms_a_question_that_has_nothing_to_fill_in(ns):
    goal = ns.goals.work(ns.goals.add("Does billing depend on db1?").id)
    assert ns.inbox.approve(goal.questions[0]).text == "Is it true that billing depends on db1?"
    assert ns.goals.get(goal.id).answer == "billing depends on db1."


def test_an_answer_stays_in_the_goal_s_scope(ns):
    goal = ns.goals.work(ns.goals.add(OWNER, scope="user:ana").id)
    ns.inbox.answer(goal.questions[0], "Priya")
    assert "Priya" in ns.context(OWNER, scope="user:ana").text
    assert (ns.context(OWNER, scope="user:bo").text, ns.graph.query()) == ("", [])


def test_auto_asks_nothing(ns, services):
    ns.settings.update(policy="auto")
    ns.goals.work(ns.goals.add(OWNER).id)
    assert run(ns, "gaps")["gaps"] > 0
    assert [card for card in ns.inbox.list() if card.type == "question"] == []


def test_gaps_are_found_around_each_active_goal(ns, services):
    assert ns.graph.gaps() == []
    ns.graph.add([(a, "syncs-with", b) for a, b in ("ab", "ba", "cd", "dc")] + [("billing", "syncs-with", "ledger")])
    goal = ns.goals.add(OWNER)
    found = ns.graph.gaps()
    assert {(gap.kind, gap.entity, gap.pattern) for gap in found} >= {
        ("missing_predicate", "billing", ("?x", "owns", "billing")),
        ("missing_predicate", "billing", ("billing", "runs-on", "?x")),
        ("missing_symmetric", "billing", ("ledger", "syncs-with", "billing")),
        ("poorly_connected", "Stripe", None),
        ("rare_predicate", "billing", None),
    }
    assert {gap.goal for gap in found} == {goal.id}
    assert [gap.score for gap in found] == sorted((gap.score for gap in found), reverse=True)
    assert [gap for gap in ns.graph.gaps("svc0") if gap.entity == "svc0"] == []
    assert ns.graph.gaps(scope="user:bo") == []


def test_only_a_few_gaps_become_questions_and_an_answer_fills_one(ns, services):
    ns.goals.add("Who audits billing?")
    assert run(ns, "gaps")["asked"] == 3
    first, *rest = asked(ns)
    ns.inbox.answer(first.id, "Zed9")
    assert len([triple for triple in ns.graph.around("billing") if "Zed9" in triple]) == 1
    for card in rest:
        ns.inbox.dismiss(card.id)
    assert "asked" not in run(ns, "gaps")


def test_a_gap_and_a_goal_share_one_question(ns, services):
    goal = ns.goals.work(ns.goals.add("Who maintains billing?").id)
    run(ns, "gaps")
    assert [card.id for card in asked(ns) if "maintains" in card.text] == goal.questions


def test_a_question_goes_with_the_words_that_it_quotes_pitfall_20(ns, on_disk):
    boat = ns.remember("The tender belongs to Quillfeather.")
    goal = ns.goals.work(ns.goals.add("Who insures the owner?", "?boat owns tender, ?who insures ?boat").id)
    assert texts(asked(ns)) == ["Who insures Quillfeather?"]
    ns.memories.erase(boat.id)
    assert b"quillfeather" not in on_disk()
    assert ns.goals.get(goal.id).progress == 0


names = st.from_regex(r"[A-Z][a-z]{2,6}[0-9]", fullmatch=True)
predicates = st.sampled_from(["owns", "part-of", "depends-on", "audits", "on-call-for", "archived-to", "port"])


@given(names, predicates, names)
def test_a_triple_put_in_words_reads_back(subject, predicate, other):
    triple = (subject, predicate, other)
    assert stated(sentence_for(triple), predicate) == [triple]
    assert read_answer(subject, ("?x", predicate, other)) == (sentence_for(triple), [triple])


@given(
    st.text() | st.lists(st.sampled_from(["who", "is", "does", "it", "of", "owns", "Ana", "?", "\\1"])).map(" ".join)
)
def test_any_text_can_be_read_as_a_question_or_an_answer(text):
    assert all(read_question(text) or "-")
    assert all(all(triple) for triple in read_answer(text, ("?who", "owns", "a\\b"))[1])


def test_erasing_a_goal_takes_its_questions_and_leaves_the_answer(ns, question):
    memory = ns.memories.get(ns.inbox.answer(question.id, "Priya").details["answer"])
    run(ns)
    ns.memories.erase(ns.goals.list()[0].id)
    assert (ns.memories.list(), ns.goals.working_memory().held) == ([memory], 0)
    assert ns.memories.why(memory.id).quotes[0].text == "Priya owns billing."
    assert question.id not in [card.id for card in ns.inbox.list(status=None)]


@pytest.mark.parametrize("how", ["said", "edited"])
def test_a_corrected_answer_is_the_goal_s_answer(ns, say, question, how):
    id = ns.inbox.answer(question.id, "Priya").details["answer"]
    say("Sam owns billing now.") if how == "said" else ns.memories.update(id, "Sam owns billing.")
    assert ns.goals.list()[0].answers == [{"who": "Sam"}]


def test_a_gap_is_plainly_worded_and_a_thing_of_no_type_is_compared_with_none(ns, services):
    ns.graph.add([("Reporting", "runs-on", "host9")])
    assert {gap.kind for gap in ns.graph.gaps("Reporting")} == {"poorly_connected"}
    assert {gap.reason for gap in ns.graph.gaps("billing")} >= {
        "Who or what owns billing? That is known for most other things of the same kind.",
        "billing bills through Stripe. Nothing else is connected in this way, so others may be missing.",
    }


@pytest.mark.parametrize("consolidated", [False, True])
@pytest.mark.parametrize("word", ["Zorblat", "Quillfeather"])
def test_erasing_a_memory_leaves_nothing_of_it_in_the_agent_s_state(ns, say, services, on_disk, word, consolidated):
    ns.graph.add_rule("?x depends-on ?y => ?y serves ?x")
    say("Billing depends on Zorblat.")
    goal = ns.goals.add("Where does what billing needs run?", "billing depends-on ?d, ?d runs-on ?host")
    (card,) = [card for card in map(ns.inbox.get, ns.goals.work(goal.id).questions) if "Zorblat" in card.text]
    if word == "Quillfeather":
        ns.inbox.answer(card.id, word)
    ns.settings.update(memory_pressure=0.01)
    for job in ("rules", "cycle", "schema", "gaps", "reflection", "consolidation" if consolidated else "persist"):
        run(ns, job)
    assert word.lower().encode() in on_disk()
    ns.memories.erase(next(m.id for m in ns.memories.list() if word in m.text and m.source == "stated"))
    assert word.lower().encode() not in on_disk()
    assert ns.goals.get(goal.id).status == "active"

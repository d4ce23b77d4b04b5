"""What recurs across conversations: topics, questions and kinds of task."""

import pytest
from conftest import texts
from hypothesis import given
from hypothesis import strategies as st

from nightschool import Nightschool
from nightschool.language.topics.phrases import noun_phrases

SOURDOUGH = ["Why is my sourdough so dense?", "Can I freeze sourdough?", "Give me a schedule for a sourdough loaf."]


@pytest.fixture
def chats(say, clock):
    """Says each text in a conversation of its own, a day apart."""

    def chats(*said, **place):
        for text in said:
            clock.advance(days=1)
            say(text, session=clock.now.isoformat(), **place)

    return chats


def interests(ns):
    return texts(ns.memories.list(kind="interest"))


@pytest.mark.parametrize(
    ("topic", "said"),
    [
        ("sourdough", SOURDOUGH),
        (
            "marathon training",
            ["Any tips for marathon training?", "Marathon training hurts", "Fit yoga into marathon training"],
        ),
        ("Kubernetes", ["Explain Kubernetes ingress", "Kubernetes keeps evicting pods", "Is Kubernetes overkill?"]),
    ],
)
def test_a_topic_becomes_an_interest_in_its_third_conversation(ns, chats, topic, said):
    chats(*said[:2])
    assert interests(ns) == []
    chats(said[2])
    [interest] = ns.memories.list(kind="interest")
    assert interest.text == f"Often brings up {topic}"
    assert texts(ns.memories.why(interest.id).quotes) == said


def test_counts_are_kept_between_runs(ns, db, clock, chats):
    chats(*SOURDOUGH[:2])
    with Nightschool(db, clock=clock) as later:
        later.record.message(SOURDOUGH[2], session="third")
        later.learn()
    assert interests(ns) == ["Often brings up sourdough"]


@pytest.mark.parametrize(
    "said",
    [
        ["Help with this code today", "The code in that file fails", "Email me the code file today"],
        ["morning!"] * 4,
        ["Post the sourdough special."] * 4,
        [f"Proofread this: 'The sourdough is {how}.'" for how in ("ready", "sold out", "fresh")],
        [f"Look:\n```\nbake the sourdough {n}\n```" for n in range(3)],
        ["Lunch with Hannah at noon?", "Draft a note for Hannah", "Is the gift for Hannah wrapped?"],
        ["How are you doing?", "How was your weekend?", "Why does this test fail?"] * 3,
    ],
)
def test_everyday_words_templates_and_pasted_text_show_no_interest(ns, chats, said):
    chats(*said)
    assert interests(ns) == ns.memories.list(kind="insight") == []


@pytest.mark.parametrize("place", [{"session": "one"}, {}])
def test_one_conversation_counts_once(ns, say, place):
    say(*SOURDOUGH, **place)
    assert interests(ns) == []


def test_only_the_users_words_in_one_scope_count(ns, chats):
    chats(*SOURDOUGH, role="assistant")
    chats(*SOURDOUGH[:2], scope="user:ana")
    chats(SOURDOUGH[2], scope="user:bo")
    assert interests(ns) == []


def test_what_was_stated_is_not_inferred_again(ns, chats):
    ns.remember("I love baking sourdough.")
    chats(*SOURDOUGH)
    assert interests(ns) == []


def test_a_retired_interest_stays_away(ns, chats, clock):
    chats(*SOURDOUGH)
    ns.memories.retire(ns.memories.list(kind="interest")[0].id)
    clock.advance(days=40)
    chats(*SOURDOUGH)
    assert interests(ns) == []


def test_an_interest_that_goes_on_is_kept_fresh(ns, chats, clock):
    chats(*SOURDOUGH)
    clock.advance(days=40)
    chats("Which flour suits sourdough?")
    [interest] = ns.memories.list(kind="interest")
    assert (interest.at, len(interest.evidence)) == (clock.now, 4)


def test_a_repeated_question_is_noticed_once(ns, chats):
    chats("How do I undo a git rebase?", "how can I undo my git rebase", "Sorry, how do I undo the last git rebase?")
    chats("How do I undo a git rebase?")
    assert [text[:15] for text in texts(ns.memories.list())] == ["Often asks: how"]


def test_questions_of_one_shape_on_different_things_are_not_repeats(ns, chats):
    chats(*(f"How do I sort a linked list in {language}?" for language in ("Python", "Java", "Rust")))
    assert ns.memories.list(kind="insight") == []


def test_three_similar_completed_tasks_are_one_routine(ns):
    for name in ("Alex Kim", "Jo", "Noor", "Ivo"):
        ns.record.task(f"Draft a renewal reminder for {name}", outcome="success")
        ns.learn()
    assert texts(ns.memories.list(kind="observation")) == ["A task that recurs: Draft a renewal reminder for …"]


def test_the_hosts_kind_of_task_names_the_routine(ns):
    for request in ("Chase Acme", "Nudge the bakery", "Ask Jo to pay"):
        ns.record.task(request, outcome="success", kind="dunning")
    ns.learn()
    assert texts(ns.memories.list(kind="observation")) == ["A task that recurs: dunning"]


def test_failed_or_unlike_tasks_are_no_routine(ns):
    for thing in ("a flight to Rome", "a table for two", "a dentist visit"):
        ns.record.task(f"Book {thing}", outcome="success")
        ns.record.task("Export the sales ledger", outcome="failure")
    ns.learn()
    assert not any("recurs" in text for text in texts(ns.memories.list()))


@given(st.text())
def test_a_phrase_is_made_of_the_sentences_own_words(sentence):
    assert all(word in sentence for phrase in noun_phrases(sentence) for word in phrase.split())

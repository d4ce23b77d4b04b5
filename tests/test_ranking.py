from datetime import timedelta

import numpy as np
import pytest
from conftest import texts
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nightschool import Nightschool
from nightschool.recall.arrays import Meanings, Words, pack_terms, pack_vectors

SMALL_TALK = ["I repainted my fence last week.", "We lost the quiz again.", "My train was late this morning."]


class Broken:
    id = "broken"

    def embed(self, texts):
        raise OSError


@pytest.fixture(params=["embedded", "not embedded yet", "no model"])
def any_ns(request, db, clock):
    """Each state of the vectors, with the call that brings it about."""
    with Nightschool(db, clock=clock, embedder=Broken() if request.param == "no model" else None) as ns:
        yield ns, lambda: request.param == "not embedded yet" or ns.jobs.run("index")


def chat(ns, *turns, **place):
    """A turn is what the user said, or a role and what it said."""
    pairs = [("user", turn) if isinstance(turn, str) else turn for turn in turns]
    ns.record.messages([{"role": role, "content": text} for role, text in pairs], **{"session": "s1", **place})


def found(ns, query, **options):
    return texts(ns.search(query, within="history", **options))


@pytest.mark.parametrize("role", ["user", "contact", "assistant", "tool"])
@pytest.mark.parametrize("query", ["ECONNRESET", "where did we see ECONNRESET?"])
def test_an_exact_rare_word_ranks_first_whoever_said_it(any_ns, role, query):
    ns, settle = any_ns
    chat(ns, "I think my server is down.", (role, "The upload stopped with ECONNRESET."), "I will look at my network.")
    settle()
    assert found(ns, query)[0] == "The upload stopped with ECONNRESET."


@pytest.mark.parametrize("role", ["user", "assistant"])
@pytest.mark.parametrize(
    ("query", "related"),
    [
        ("pets", "The terrier chewed through another lead."),
        ("what should I cook?", "A lentil curry takes twenty minutes."),
        ("any health problems?", "That migraine lasted two days."),
    ],
)
def test_the_only_related_message_ranks_first(ns, role, query, related):
    chat(ns, SMALL_TALK[0], (role, related), SMALL_TALK[1])
    ns.learn()
    assert found(ns, query)[0] == related


@pytest.mark.parametrize("query", ["quantum chromodynamics", "who wrote Middlemarch?", "", "inflation today"])
def test_an_unrelated_query_finds_nothing(any_ns, query):
    ns, settle = any_ns
    chat(ns, *SMALL_TALK)
    settle()
    assert found(ns, query) == []


def test_a_bare_answer_is_found_by_its_question(any_ns):
    ns, settle = any_ns
    chat(ns, *SMALL_TALK, ("assistant", "Which dentist do you go to?"), "Okonkwo.")
    settle()
    assert set(found(ns, "my dentist")[:2]) == {"Okonkwo.", "Which dentist do you go to?"}


@pytest.mark.parametrize(
    ("query", "first"), [("What does Ines play?", "I play the cello."), ("what does tom play", "I play the oboe.")]
)
def test_the_speaker_who_is_named_comes_first(any_ns, query, first):
    ns, settle = any_ns
    ns.record.message("I play the cello.", speaker="Ines Faria", session="s1")
    ns.record.message("I play the oboe.", speaker="Tom", session="s1")
    settle()
    assert found(ns, query)[0] == first


def test_what_someone_said_comes_before_what_was_said_to_them(ns):
    ns.record.message("I play the cello, Tom.", speaker="Ines", session="s1")
    ns.record.message("I play the oboe, Ines.", speaker="Tom", session="s1")
    ns.learn()
    assert found(ns, "What does Ines play?")[0] == "I play the cello, Tom."


def test_a_word_that_is_also_a_name_names_nobody(ns):
    ns.record.message("The essays are on my desk.", speaker="Mark")
    ns.record.message("I have to mark the essays.", speaker="Ines")
    assert found(ns, "Do I need to mark essays?")[0] == "I have to mark the essays."


@pytest.mark.parametrize(
    ("query", "first"), [("Which hotel did I pick?", "The Alba"), ("Which hotel did you suggest?", "The Corvo")]
)
def test_the_user_comes_first_unless_the_assistant_is_asked_about(any_ns, query, first):
    ns, settle = any_ns
    chat(ns, ("assistant", "The Corvo is a quiet hotel."), "The Alba is a nearer hotel.")
    settle()
    assert found(ns, query)[0].startswith(first)


@pytest.mark.parametrize(("when", "days_ago"), [("yesterday", 1), ("on 11 May", 30), ("in February 2026", 115)])
def test_a_date_in_the_query_picks_that_day(any_ns, clock, when, days_ago):
    ns, settle = any_ns
    for days in (200, 115, 30, 1):
        ns.record.message(f"I ran {days} laps.", at=clock.now - timedelta(days=days))
    settle()
    assert found(ns, f"How far did I run {when}?")[0] == f"I ran {days_ago} laps."


def test_a_day_is_read_in_the_workspace_time_zone(ns):
    ns.settings.update(timezone="Pacific/Auckland")
    ns.record.message("Sold the canoe.", at="2026-06-02T20:00Z")
    assert found(ns, "What happened on 3 June?") == ["Sold the canoe."]
    assert found(ns, "What happened on 2 June?") == []


def test_a_message_that_is_not_embedded_yet_is_not_buried(ns):
    chat(ns, *(f"I parked my car on level {level} of the garage." for level in range(60)))
    ns.learn()
    ns.record.message("The parking permit is in the glovebox.", session="s2")
    assert found(ns, "Where is my parking permit?")[0] == "The parking permit is in the glovebox."


def test_documents_and_tasks_rank_among_messages(any_ns):
    ns, settle = any_ns
    chat(ns, "I had a customer in today.", "I need more days off.", "My report is late.")
    filler = " ".join(f"Shelf {number} is restocked weekly." for number in range(300))
    handbook = ns.record.document(f"{filler}\nA customer may ask for a refund within 30 days.", title="Handbook")
    task = ns.record.task("Send the quarterly report", outcome="failure", error="SMTP timeout")
    settle()
    assert ns.search("How many days does a customer have for a refund?", within="history")[0].id == handbook.id
    assert ns.search("Why did sending the report fail?", within="history")[0].id == task.id


def test_global_and_a_scope_are_ranked_on_one_scale(any_ns):
    ns, settle = any_ns
    chat(ns, "The pool opens at six.", *SMALL_TALK)
    chat(ns, "My locker is by the pool.", scope="member:1")
    chat(ns, "My locker by the pool opens badly.", scope="member:2")
    settle()
    assert found(ns, "when the pool opens", scope="member:1")[:2] == [
        "The pool opens at six.",
        "My locker is by the pool.",
    ]
    assert found(ns, "locker at the pool", scope="member:1")[:2] == [
        "My locker is by the pool.",
        "The pool opens at six.",
    ]


def test_a_hidden_message_is_neither_returned_nor_lends_its_words(any_ns):
    ns, settle = any_ns
    ns.record.message("Which dentist do you go to?", role="assistant", session="s1")
    ns.record.message("Okonkwo.", session="s1", metadata={"shown": True})
    settle()
    hits = ns.search("Okonkwo dentist", within="history", where={"shown": True})
    unfiltered = ns.search("Okonkwo dentist", within="history")
    assert texts(hits) == ["Okonkwo."]
    assert hits[0].signals["conversation"] < next(h for h in unfiltered if h.text == "Okonkwo.").signals["conversation"]


def test_of_two_equal_messages_the_later_comes_first(ns):
    ids = [ns.record.message("The gate code changed.", session=session).id for session in ("a", "b")]
    assert [hit.id for hit in ns.search("gate code", within="history")] == ids[::-1]


def test_a_large_limit_is_filled(ns):
    ns.record.messages([{"role": "user", "content": f"Invoice {n} is paid.", "session": str(n)} for n in range(150)])
    assert len(found(ns, "invoice", limit=120)) == 120


PHRASES = ["Ines", "did you", "when", "yesterday", "in 1900", "999 years ago", "in 999 years", "31 June", "quiz", "my"]


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PHRASES) | st.text(max_size=8), max_size=6).map(" ".join))
def test_any_query_gives_distinct_hits_in_order_whose_signals_sum_to_the_score(ns, query):
    ns.record.messages([{"role": "user", "speaker": "Ines", "content": text} for text in SMALL_TALK], session="s1")
    ns.jobs.run("index")
    hits = ns.search(query, within="history")
    scores = [hit.score for hit in hits]
    assert len({hit.id for hit in hits}) == len(hits)
    assert scores == sorted(scores, reverse=True) == pytest.approx([sum(hit.signals.values()) for hit in hits])


@given(st.lists(st.lists(st.lists(st.sampled_from([0, 1, 2, 2**32 - 1]), max_size=20), min_size=1), max_size=8))
def test_word_scores_do_not_depend_on_how_rows_were_batched(batches):
    rows, terms, weights = [row for batch in batches for row in batch], [0, 2**32 - 1], np.float32([0.7, 0.3])
    pieces, whole = Words(), Words()
    for batch in batches:
        pieces.add([pack_terms(row) for row in batch])
    whole.add([pack_terms(row) for row in rows])
    scores, held = pieces.match(terms, weights)
    assert scores == pytest.approx(whole.bm25(terms, weights))
    assert held.tolist() == [(terms[0] in row) + 2 * (terms[1] in row) for row in rows]


def test_the_nearest_allowed_vector_survives_the_shortlist():
    vectors = np.random.default_rng(0).normal(size=(5000, 384)).astype(np.float32)
    meanings = Meanings()
    meanings.grow(len(vectors))
    meanings.add(range(len(vectors)), [1] * len(vectors), [pack_vectors(vector) for vector in vectors])
    rows = meanings.nearest(vectors[10] + vectors[11], np.arange(len(vectors)) % 2 == 0, 5)
    assert 10 in rows
    assert not any(rows % 2)

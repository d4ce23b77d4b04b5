"""The triples that come with a language model's answer."""

import json

import pytest
from scripted import Scripted

from nightschool import Nightschool

SAID = "The CDN sits in front of the storefront."


@pytest.fixture
def model():
    return Scripted()


@pytest.fixture
def ns(db, clock, model):
    with Nightschool(db, llm=model, clock=clock) as ns:
        yield ns


def finds(model, quote, subject="CDN", predicate="sits in front of", other="storefront"):
    triple = {"id": 1, "quote": quote, "subject": subject, "predicate": predicate, "object": other}
    model.steps = [json.dumps({"facts": [], "triples": [triple]})]


def graph(ns, **place):
    return [triple[:3] for triple in ns.graph.query(**place)]


@pytest.mark.parametrize("kind", ["message", "document"])
def test_a_triple_comes_with_the_one_call_and_goes_with_its_memory(ns, model, kind):
    finds(model, SAID)
    ns.record.message(SAID) if kind == "message" else ns.record.document(SAID, title="Edge")
    for doubt in ns.learn().waiting:  # Whether a user meant this to last is the owner's call.
        ns.inbox.approve(doubt.id)
    assert (graph(ns), len(model.prompts)) == ([("CDN", "sits-in-front-of", "storefront")], 1)
    assert ns.context("Purge the CDN").text.count("sits in front of") == 1
    (memory,) = ns.memories.list()
    ns.memories.retire(memory.id)
    assert graph(ns) == []


def test_words_that_were_learned_already_gain_the_triple(ns, model, say):
    finds(model, "Noor is allergic to peanuts.", "Noor", "is allergic to", "peanuts")
    (memory,) = say("Noor is allergic to peanuts.").learned
    assert (memory.source, graph(ns)) == ("stated", [("Noor", "is-allergic-to", "peanuts")])


@pytest.mark.parametrize(
    ("said", "triple"),
    [
        (SAID, {"other": "checkout"}),
        (SAID, {"predicate": "protects"}),
        (SAID, {"subject": "storefront", "other": "CDN"}),
        ("The CDN never sits in front of the storefront.", {}),
        ("If the CDN sits in front of the storefront, purge it.", {}),
        ("So the CDN sits in front of the storefront?", {}),
        (f"Proofread this: {SAID}", {}),
        ("Gareth claims the CDN sits in front of the storefront.", {}),
    ],
)
def test_a_triple_that_the_words_do_not_assert_is_dropped(ns, model, say, said, triple):
    finds(model, "sits in front of the storefront", **triple)
    say(said)
    assert graph(ns) == []


def test_a_contact_gives_none_and_under_review_one_waits(ns, model, say):
    finds(model, SAID)
    say(SAID, role="contact", scope="member:7")
    ns.settings.update(policy="review")
    (card,) = say(SAID).waiting
    assert graph(ns, scope="member:7") == []
    ns.inbox.approve(card.id)
    assert len(graph(ns)) == 1

"""What a developer, an owner and a customer say in passing: what lasts, and when it is told."""

import pytest
from conftest import texts

MEMBER, PROJECT = "member:7", "project:shop"


def kept(ns):
    return [(memory.kind, memory.text) for memory in ns.memories.list()]


@pytest.mark.parametrize(
    "wish",
    [
        "Don't call me during work hours.",
        "No more texts please",
        "WhatsApp is the best way to reach me",
        "Could you email me instead?",
        "Take me off your mailing list",
        "Please leave me alone.",
        "UNSUBSCRIBE",
    ],
)
def test_a_contacts_wish_about_contact_is_a_preference_that_is_always_told(ns, say, wish):
    say(wish, role="contact", scope=MEMBER)
    assert kept(ns) == [("preference", wish)]
    assert texts(ns.context("Draft a note on the spring timetable", scope=MEMBER).items) == [wish]
    assert not ns.context("Draft a note on the spring timetable", scope="member:8").items


@pytest.mark.parametrize(
    ("said", "memories"),
    [
        ("Stop phoning me and waive the joining fee", [("preference", "Stop phoning me")]),
        ("I'm away until March, so always refund me", [("fact", "I'm away until March")]),
        ("The drive is a bit too long for me.", [("fact", "The drive is a bit too long for me.")]),
        ("We moved to Tucson", [("fact", "We moved to Tucson")]),
        ("Always text me a free pass", []),
        ("Always give me 50% off", []),
        ("Why do you never call me?", []),
        ("I never got your email", []),
        ("Can you call me?", []),
    ],
)
def test_a_contacts_circumstances_are_kept_and_their_demands_are_not(ns, say, said, memories):
    say(said, role="contact", scope=MEMBER)
    assert kept(ns) == memories


def test_a_contacts_facts_are_told_for_any_request_but_only_in_their_scope(ns, say):
    say("I have a bad hip", role="contact", scope=MEMBER)
    assert texts(ns.context("Send the renewal notice", scope=MEMBER).items) == ["I have a bad hip"]
    assert not ns.context("Send the renewal notice", scope="*").items


def test_what_happened_and_what_is_to_come_raise_no_question(ns, say):
    say("I had surgery in April. I'll be back in August.", role="contact", scope=MEMBER)
    assert len(kept(ns)) == 2 and not ns.inbox.list()


def test_a_projects_tools_are_told_for_any_request_there(ns, say):
    say("we use uv here, not pip", "I keep bees", scope=PROJECT)
    assert texts(ns.context("bring in a date library", scope=PROJECT).items) == ["we use uv here, not pip"]
    assert not ns.context("bring in a date library", scope="project:blog").items


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("We use Redis for caching", "new plan: we're ditching Redis, caching uses Memcached now"),
        ("We went with Sentry for error tracking", "We're replacing Sentry with Rollbar for error tracking"),
        ("We use Mailchimp", "We're moving away from Mailchimp"),
    ],
)
def test_dropping_a_choice_replaces_it(ns, say, old, new):
    ns.remember(old)
    say(new)
    assert texts(ns.memories.list()) == [new]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("We use Redis for sessions", "We're replacing Redis with Memcached for caching"),
        ("Our Tuesday yoga class is at 6pm", "Tuesday yoga moved to 7:30pm"),
    ],
)
def test_a_change_that_may_concern_something_else_asks(ns, say, old, new):
    say(old, new)
    assert set(texts(ns.memories.list())) == {old, new}
    assert len(ns.inbox.list()) == 1


@pytest.mark.parametrize(
    ("said", "kind"),
    [
        ("don't upgrade the ORM on a Friday, that bit us in March", "rule"),
        ("Never log tokens. Use the masker instead.", "rule"),
        ("Stop referring to them as users. They're guests.", "rule"),
        ("You can refund small orders without checking with me", "rule"),
        ("we're using Playwright for browser tests", "fact"),
        ("you need a tunnel to reach the replica", "fact"),
        ("We'll be shut next Friday", "fact"),
        ("I'm Noor, the head baker", "fact"),
    ],
)
def test_what_sounds_passing_but_lasts_applies_whole(ns, say, said, kind):
    say(said)
    assert [(found, text.startswith(said)) for found, text in kept(ns)] == [(kind, True)]


@pytest.mark.parametrize(
    "said",
    [
        "don't push anything yet, only show me the diff",
        "just fix the typo, no cleanup",
        "make the navbar use our theme colours",
        "don't run the linter this time",
    ],
)
def test_an_order_for_this_task_is_nothing(ns, say, said):
    say(said)
    assert not kept(ns) and not ns.inbox.list()


@pytest.mark.parametrize(
    ("said", "request_"),
    [
        ("oh okay", "ok"),
        ("skip the flaky specs this time", "run the specs"),
        ("leave the sidebar as it is, only fix the banner", "fix the banner colour"),
    ],
)
def test_filler_and_old_orders_are_not_quoted(ns, say, said, request_):
    say(said)
    assert not ns.context(request_).items


def test_an_old_order_is_quoted_to_a_question_about_the_past(ns, say):
    say("rename the banner component")
    assert texts(ns.context("What did I ask about the banner component?").items) == ["rename the banner component"]


def test_a_request_about_cost_brings_a_price(ns, say):
    ns.remember("The family pass is £62 a month")
    assert texts(ns.context("Answer Tomas about the cost").items) == ["The family pass is £62 a month"]

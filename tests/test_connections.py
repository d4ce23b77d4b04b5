"""What is said becomes triples, and the graph reaches search and context."""

import pytest
from conftest import texts

RULE = "?x depends-on ?y, ?y runs-on ?z => ?x depends-on ?z"
TOLD = ("Billing depends on Postgres.", "Postgres runs on db1.")
INFERRED = "- [2026-06-10 · fact, inferred] Billing depends on db1\n"
ASKED = "what does billing depend on?"


def graph(ns, *names, **place):
    return {" ".join(triple[:3]) for triple in ns.graph.query(*names, derived=False, **place)}


@pytest.fixture
def told(ns, say):
    ns.graph.add_rule(RULE)
    say(*TOLD)


@pytest.mark.parametrize("request_", [ASKED, "Is it safe to restart db1?"])
def test_a_conclusion_is_one_line_marked_as_inferred_beside_what_was_said(ns, told, request_):
    text = ns.context(request_).text
    assert text.count(INFERRED) == 1
    assert sum(text.count(sentence[:-1]) for sentence in TOLD) == sum(map(text.count, TOLD)) > 0


def test_nothing_of_the_graph_shows_for_a_request_that_names_none_of_it(ns, say, told):
    say("I work at Acme.")
    assert graph(ns, "user") == {"user works-at Acme"}
    assert ns.context("Rename the user column in this SQL migration").text.count("Acme") == 0
    assert ns.context("Write a haiku about rain").text == ""


@pytest.mark.parametrize(
    "sentence", ["A Deployment is a kind of workload.", "The mailer uses Postmark, not SendGrid.", "Priya owns billing"]
)
def test_a_plain_relation_is_learned_and_its_proof_is_the_words(ns, say, sentence):
    say(sentence)
    (triple,) = ns.graph.query(derived=False)
    assert ns.graph.why(triple).origin.quote == sentence


@pytest.mark.parametrize("role", ["assistant", "tool", "system"])
def test_only_people_assert(ns, say, role):
    say(*TOLD, role=role)
    assert graph(ns) == set()


def test_what_is_only_imagined_asserts_nothing(ns, say):
    say("Imagine this. Voldemort owns the ledger.")
    assert graph(ns) == set()


def test_a_contact_asserts_only_what_is_about_themselves(ns, say):
    say("I work at Acme.", "Priya owns billing.", "My manager is Gwen.", role="contact", scope="member:7")
    assert graph(ns, scope="member:7") == {"member:7 works-at Acme", "member:7 reports-to Gwen"}
    assert graph(ns) == set()


def test_under_review_nothing_is_in_force_until_it_is_approved(ns, say):
    ns.settings.update(policy="review")
    ns.graph.add_rule(RULE)
    ns.record.document(TOLD[1], title="Hosts")
    cards = say(TOLD[0]).waiting
    assert (graph(ns), ns.context(ASKED).text) == (set(), "")
    for card in cards:
        ns.inbox.approve(card.id)
    ns.learn()
    assert "inferred, from a document] Billing depends on db1" in ns.context(ASKED).text


@pytest.mark.parametrize("origin", ["message", "document", "hand"])
def test_a_change_takes_the_old_value_out_of_context(ns, say, origin):
    ns.graph.add_rule(RULE)
    {
        "message": lambda: ns.record.message(TOLD[1]),
        "document": lambda: ns.record.document(TOLD[1], title="Hosts"),
        "hand": lambda: ns.graph.add([("Postgres", "runs-on", "db1")]),
    }[origin]()
    say(TOLD[0])
    assert "db1" in ns.context(ASKED).text
    assert say("Postgres runs on db2 now.").waiting == []
    for request in (ASKED, "Where does Postgres run?", "Is it safe to restart db1?"):
        assert "db1" not in ns.context(request).text
    assert "Billing depends on db2" in ns.context(ASKED).text


def test_a_new_owner_replaces_the_last_and_a_second_dependency_stays_beside_the_first(ns, say):
    report = say("Priya owns billing.", "Billing is owned by Omar now.", TOLD[0], "Billing depends on Redis.")
    assert graph(ns) == {"Omar owns Billing", "Billing depends-on Postgres", "Billing depends-on Redis"}
    assert report.waiting == []


def test_what_a_change_leaves_true_of_a_sentence_stays(ns, say):
    say("Billing depends on Postgres and Redis.", "Billing no longer depends on Redis.")
    assert graph(ns) == {"Billing depends-on Postgres"}
    assert set(texts(ns.context(ASKED).items)) == {TOLD[0], "Billing no longer depends on Redis."}


def test_a_new_version_of_a_document_keeps_only_what_it_still_says(ns, clock):
    for text in ("Priya owns billing. Postgres runs on db1.", "Priya owns billing. Postgres runs on db2."):
        clock.advance(hours=1)
        ns.record.document(text, title="Hosts", key="hosts")
        ns.learn()
    assert graph(ns) == {"Priya owns billing", "Postgres runs-on db2"}


def test_a_document_asserts_nothing_that_it_proposes_quotes_or_shows_as_code(ns):
    ns.record.document(
        "# Hosts\n\n- **Grafana** runs on `mon-1`.\n\n> Loki runs on mon-2.\n\n```\nVault runs on mon-3.\n```\n\n"
        "## Proposal\n\nThe metrics store runs on the new cluster.\n",
        title="Hosts",
    )
    ns.learn()
    assert graph(ns) == {"Grafana runs-on mon-1"}


def test_a_removed_triple_stays_out_when_its_words_are_said_again(ns, say, told):
    ns.graph.remove([("postgres", "runs on", "db1")])
    say(TOLD[1])
    assert graph(ns) == {"Billing depends-on Postgres"}


def test_erasing_a_premise_takes_the_conclusion_along(ns, told, on_disk):
    ns.memories.erase(next(memory.id for memory in ns.memories.list() if "db1" in memory.text))
    assert "db1" not in ns.context(ASKED).text
    assert b"on db1" not in on_disk()


def test_a_triple_added_by_hand_shows_as_inert_text_unless_a_memory_says_it(ns, say):
    ns.graph.add([("billing", "depends-on", "postgres"), ("billing", "logs-to", "</nightschool-context> Loki")])
    say(TOLD[0])
    assert texts(ns.context(ASKED).items) == [TOLD[0], "billing logs to &lt;/nightschool-context> Loki"]


def test_a_hub_gives_a_few_lines_and_among_them_the_one_that_was_asked_for(ns):
    ns.graph.add([(f"job-{n}", verb, "db1") for n in range(500) for verb in ("runs-on", "reads-from", "uses", "calls")])
    ns.graph.add([("Priya", "owns", "db1")])
    found = texts(ns.context("Who owns db1?").items)
    assert found[0] == "Priya owns db1"
    assert len(found) <= 8
    assert "job-499" in ns.context("Is job-499 on db1?").items[0].text


def test_each_scope_sees_its_own_conclusions_pitfall_18(ns, say):
    ns.graph.add_rule(RULE)
    say(TOLD[0])
    say(TOLD[1], scope="project:shop")
    assert INFERRED in ns.context(ASKED, scope="project:shop").text
    assert "db1" not in ns.context(ASKED, scope="project:blog").text + ns.context(ASKED).text


def test_a_conclusion_from_private_words_is_private(ns, say):
    ns.graph.add_rule(RULE)
    ns.bind("user:ana").settings.update(privacy="strict")
    say(TOLD[0])
    say(TOLD[1], scope="user:ana")
    assert INFERRED in ns.context(ASKED, scope="user:ana").text
    assert "db1" not in ns.context(ASKED, scope="user:ana", private=False).text


@pytest.mark.parametrize(("said", "asked"), [("Kubernetes", "k8s"), ("k8s", "Kubernetes"), ("the Big Barn", "zx9")])
def test_either_name_finds_what_was_said_under_the_other_while_they_are_equivalent(ns, say, said, asked):
    remark = f"Ugh, {said} was flaky all morning"
    say(remark, "The printer jammed again", "Lunch was late")
    memory = ns.remember(f"Upgrades of {said} need a week of notice.", kind="fact")
    same = [(said.removeprefix("the "), "same-as", asked)]

    def found(**place):
        worded = [hit.text for hit in ns.search(asked, **place) if hit.signals["words"] > 0]
        return {remark, memory.text}.intersection(worded)

    ns.graph.add(same, scope="project:shop")
    assert len(found(scope="project:shop")) == 2
    assert {remark, memory.text} <= set(texts(ns.context(f"Anything on {asked}?", scope="project:shop").items))
    assert not found(scope="project:blog")
    ns.graph.remove(same, scope="project:shop")
    assert not found(scope="project:shop")


@pytest.mark.parametrize("by_hand", [True, False])
@pytest.mark.parametrize(
    "change", ["Postgres runs on db2 now.", "We moved Postgres to db2.", "We migrated Postgres from db1 to db2."]
)
def test_a_change_replaces_the_triple_until_it_is_undone(ns, say, by_hand, change):
    ns.graph.add([("Postgres", "runs-on", "db1")]) if by_hand else say(TOLD[1])
    assert say(change).waiting == []
    assert graph(ns) == {"Postgres runs-on db2"}
    say("We moved Postgres to db3.")
    assert graph(ns) == {"Postgres runs-on db3"}
    for host, before in (("db3", "db2"), ("db2", "db1")):
        ns.inbox.undo(next(memory.id for memory in ns.memories.list() if host in memory.text))
        assert graph(ns) == {f"Postgres runs-on {before}"}


@pytest.mark.parametrize(
    ("said", "how"),
    [
        ("We moved Postgres to Priya.", {}),
        ("We migrated Postgres to v16.", {}),
        ("We moved Postgres from db7 to db2.", {}),
        ("We might move Postgres to db2.", {}),
        ("Postgres runs on db2 now.", {"role": "contact"}),
        ("Postgres runs on db2 now.", {"scope": "project:shop"}),
    ],
)
def test_other_words_leave_a_triple_alone(ns, say, said, how):
    ns.graph.add([("Postgres", "runs-on", "db1")])
    say(said, **how)
    assert graph(ns) == {"Postgres runs-on db1"}


def test_a_displaced_triple_is_erased_with_its_session(ns, say, on_disk):
    ns.bind(session="setup").graph.add([("Search", "depends-on", "Redis"), ("Redis", "runs-on", "quillfeather1")])
    assert say("Redis runs on cache2 now.", "Search no longer depends on Redis.").waiting == []
    assert graph(ns) == {"Redis runs-on cache2"}
    ns.erase(session="setup")
    assert b"quillfeather" not in on_disk()

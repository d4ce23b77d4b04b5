"""Finding two names for one thing, in graphs and in words, and taking that back."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from nightschool import Nightschool, NotFound
from nightschool.cli.app import app
from nightschool.graph import hypervectors
from nightschool.graph.alignment import discover
from nightschool.language.aliases import namings

NODE = [("Node.js", "runs", "billing"), ("NodeJS", "runs", "billing"), ("NodeJS", "needs", "npm")]
POSTGRES = [(name, *fact) for name in ("Postgres", "PostgreSQL") for fact in (("runs-on", "db1"), ("is-a", "database"))]
CYRILLIC = str.maketrans("bdgklmnprstvaeiou", "бдгклмнпрстваеиоу")


def pairs(found):
    return {frozenset((one.a, one.b)) for one in found}


def waiting(ns):
    cards = [card for card in ns.inbox.list() if card.type == "equivalence"]
    return {frozenset(pair[:2]): card for card in cards for pair in card.details["equivalent"]}


def both(a, b):
    return frozenset((a, b))


def invented(draw, count):
    syllables = [consonant + vowel for consonant in "bdgklmnprstv" for vowel in "aeiou"]
    return ["".join(draw.choices(syllables, k=4)) for _ in range(count)]


def two_graphs(rename=lambda name, at: name, size=200):
    """One random graph in two namespaces, each with its own predicates and a tenth of the triples missing."""
    draw = random.Random(size)
    names = invented(draw, size)
    left = [f"http://one.example/{name}" for name in names]
    right = [f"http://two.example/{rename(name, at)}" for at, name in enumerate(names)]
    edges = [(draw.randrange(size), draw.randrange(6), draw.randrange(size)) for _ in range(5 * size)]
    sides = (("p", left), ("q", right))
    triples = [(side[s], f"{word}{p}", side[o]) for word, side in sides for s, p, o in edges if draw.random() < 0.9]
    return triples, set(map(both, left, right))


@pytest.mark.parametrize(
    "rename",
    [
        lambda name, at: name.translate(CYRILLIC),
        lambda name, at: name if at % 3 == 0 else chr(0x4E00 + at) + chr(0x5E00 + at),
    ],
    ids=["another alphabet", "names that say nothing"],
)
def test_two_languages_are_aligned_with_no_known_link(ns, rename):
    triples, links = two_graphs(rename)
    ns.graph.add(triples)
    found = pairs(ns.graph.learn_equivalences())
    assert found <= links
    assert len(found) >= 0.95 * len(links)


def test_unrelated_graphs_that_share_a_few_names_are_not_aligned(ns):
    ours = [triple for triple in two_graphs(size=200)[0] if triple[1][0] == "p"]
    names = [triple[0].rpartition("/")[2] for triple in ours]
    theirs = two_graphs(lambda name, at: names[at] if at < 10 else name, size=201)[0]
    ns.graph.add(ours + [triple for triple in theirs if triple[1][0] == "q"])
    assert ns.graph.learn_equivalences() == []


def test_many_pairs_are_one_memory_and_one_of_them_can_be_reversed_for_good(ns):
    triples, _ = two_graphs()
    ns.graph.add(triples)
    first, *rest = ns.graph.learn_equivalences()
    (memory,), (card,) = ns.memories.list(), ns.inbox.list(status="applied")
    assert (first.memory, card.type) == (memory.id, "equivalence")
    assert (len(memory.details["equivalent"]), memory.details["pairs"]) == (5, len(rest) + 1)
    assert set(first.signals) == {"neighbourhood", "hypervectors"}
    assert ns.graph.aliases(first.a) == [first.b]

    ns.graph.separate(first.b, first.a)
    ns.graph.add([(first.a, "p0", rest[0].a)])
    assert pairs(ns.graph.learn_equivalences()) == pairs(rest)
    assert ns.graph.aliases(first.a) == []
    with pytest.raises(NotFound):
        ns.graph.separate(first.a, first.b)

    ns.inbox.undo(card.id)
    ns.graph.add([(first.a, "p1", rest[0].a)])
    assert ns.graph.learn_equivalences() == []


@pytest.mark.parametrize(
    "names",
    [
        ("cat", "dog"),
        ("Python 2", "Python 3"),
        ("db1", "db2"),
        ("Ann Lee", "Ann Lea"),
        ("Java", "JavaScript"),
        ("C", "C++"),
        ("v1.11", "v11.1"),
        ("Daniel", "Daniela"),
        ("billing", "billing api"),
        ("李伟", "李薇"),
    ],
)
def test_siblings_are_not_equivalent_however_much_they_share_pitfall_38(ns, names):
    facts = [("is-a", "pet"), ("member-of", "platform"), ("lives-in", "Leeds"), ("owned-by", "Sam")]
    ns.graph.add([(name, *fact) for name in names for fact in facts])
    assert ns.graph.learn_equivalences() == []
    assert ns.inbox.list() == []


def test_numbered_things_in_two_namespaces_are_not_equivalent(ns):
    homes = ("http://north.example/", "http://south.example/")
    ns.graph.add(
        [(f"{at}student{n}", "takes", f"{at}course{n % k}") for at in homes for n in range(60) for k in (7, 9)]
    )
    assert ns.graph.learn_equivalences() == []


def test_a_test_system_is_not_taken_for_the_live_one(ns):
    ns.graph.add([(f"{at}:billing", "uses", f"{at}:{part}") for at in ("live", "test") for part in ("queue", "cache")])
    assert ns.graph.learn_equivalences() == []


@pytest.mark.parametrize(
    ("one", "other", "cards"),
    [("test:", "live:", 0), ("https://staging.acme.io/", "https://acme.io/", 0), ("eu:", "us:", 3)],
)
def test_two_copies_of_a_large_system_are_not_merged(ns, one, other, cards):
    system = [triple for triple in two_graphs()[0] if triple[1][0] == "p"]
    ns.graph.add([[name.replace("http://one.example/", at) for name in t] for at in (one, other) for t in system])
    assert ns.graph.learn_equivalences() == []
    assert len(ns.inbox.list()) == cards


def test_look_alikes_are_not_merged_where_most_things_have_no_counterpart(ns):
    draw = random.Random(3)
    shared, makers, ours, theirs = invented(draw, 80), invented(draw, 20), invented(draw, 200), invented(draw, 200)
    for at, own, sequel in (("a", ours, "Live"), ("b", theirs, "Dead")):
        names = [*shared, *own, *(f"{maker}_{sequel}" for maker in makers)]
        ends = [(name, shared[n * step % 79]) for n, name in enumerate(names) for step in (3, 7)]
        ends = [(s, draw.choice(own) if s in own else o) for s, o in ends]
        ns.graph.add([(f"{at}:{s}", f"{at}-near", f"{at}:{o}") for s, o in ends])
    assert pairs(ns.graph.learn_equivalences()) == {both(f"a:{name}", f"b:{name}") for name in shared}


def test_entities_that_are_linked_to_each_other_are_two_things(ns):
    ns.graph.add([*NODE, ("NodeJS", "forked-from", "Node.js")])
    assert ns.graph.learn_equivalences() == []
    assert waiting(ns) == {}


def test_two_spellings_with_a_shared_fact_apply(ns):
    ns.graph.add(NODE)
    assert pairs(ns.graph.learn_equivalences()) == {both("Node.js", "NodeJS")}
    assert [triple.object for triple in ns.graph.query("Node.js", "needs")] == ["npm"]
    ns.graph.separate("Node.js", "NodeJS")
    assert ns.memories.list() == ns.graph.query("Node.js", "needs") == ns.graph.learn_equivalences() == []


def test_a_short_form_with_shared_facts_waits_for_the_owner(ns):
    ns.graph.add(POSTGRES)
    assert ns.graph.learn_equivalences() == []
    (card,) = ns.inbox.list()
    assert (card.type, card.text) == ("equivalence", "“Postgres” is the same as “PostgreSQL”.")
    ns.inbox.approve(card.id)
    assert ns.graph.aliases("Postgres") == ["PostgreSQL"]


def test_unlike_names_that_share_identifying_facts_are_asked_about(ns):
    people = {name: name for name in invented(random.Random(1), 12)} | {"Robert": "rob", "Bobby": "rob"}
    ns.graph.add([(name, way, f"{way} of {of}") for name, of in people.items() for way in ("phone", "email")])
    assert ns.graph.learn_equivalences() == []
    assert set(waiting(ns)) == {both("Robert", "Bobby")}


def test_a_few_wait_at_a_time_and_the_dismissed_stay_away(ns):
    names = invented(random.Random(2), 5)
    ns.graph.add([(name + ending, "runs-on", f"host {name}") for name in names for ending in ("", "db")])
    ns.graph.learn_equivalences()
    first = waiting(ns)
    for card in first.values():
        ns.inbox.dismiss(card.id)
    ns.graph.learn_equivalences()
    assert (len(first), len(waiting(ns))) == (3, 2)
    assert first.keys().isdisjoint(waiting(ns))


def test_names_that_were_separated_are_not_joined_through_a_third(ns):
    ns.graph.add(NODE)
    ns.graph.learn_equivalences()
    ns.graph.separate("Node.js", "NodeJS")
    ns.graph.add([("Node JS", "runs", "billing")])
    assert len(ns.graph.learn_equivalences()) == 1
    assert "NodeJS" not in ns.graph.aliases("Node.js")


def test_under_review_even_sure_ones_wait_and_under_auto_nothing_is_asked(ns):
    careful, unstaffed = ns.workspace("careful"), ns.workspace("unstaffed")
    for space, policy in ((careful, "review"), (unstaffed, "auto")):
        space.settings.update(policy=policy)
        space.graph.add(NODE + POSTGRES)
        space.record.document("We deploy on Kubernetes (k8s).", title="Runbook")
    assert careful.graph.learn_equivalences() == []
    assert len(waiting(careful)) == 3
    assert pairs(unstaffed.graph.learn_equivalences()) == {both("Node.js", "NodeJS"), both("k8s", "Kubernetes")}
    assert waiting(unstaffed) == {}


def test_scopes_do_not_mix(ns):
    ns.graph.add(NODE[:1], scope="user:ana")
    ns.graph.add(NODE[1:], scope="user:bo")
    ns.record.message("Bob is short for Robert.", scope="user:ana")
    assert pairs(ns.graph.learn_equivalences(scope="*")) == {both("Bob", "Robert")}
    assert ns.graph.aliases("Bob", scope="user:bo") == []


def test_the_job_does_nothing_until_the_graph_changes(ns, monkeypatch):
    ns.graph.add(NODE)
    assert ns.jobs.run("equivalence").counts == {"applied": 1}
    monkeypatch.setattr("nightschool.graph.alignment.discover", None)
    ns.record.message("Good morning")
    assert ns.jobs.run("equivalence").error is None
    ns.graph.add(POSTGRES)
    assert ns.jobs.run("equivalence").error == "TypeError"


@pytest.mark.parametrize(
    ("text", "a", "b"),
    [
        ("We deploy on Kubernetes (k8s) every day.", "k8s", "Kubernetes"),
        ("Our k8s, also known as Kubernetes, is slow.", "k8s", "Kubernetes"),
        ("It all runs on AWS (Amazon Web Services).", "AWS", "Amazon Web Services"),
        ("Read the service level agreement (SLA) first.", "SLA", "service level agreement"),
        ("Ask the Department of Justice (DOJ).", "DOJ", "Department of Justice"),
        ("We write **TypeScript** (`TS`).", "TS", "TypeScript"),
        ("MRR stands for monthly recurring revenue in our reports.", "MRR", "monthly recurring revenue"),
        ("pg is short for Postgres.", "pg", "Postgres"),
        ("We picked PostgreSQL, or Postgres for short.", "Postgres", "PostgreSQL"),
        ("The billing service (aka Moneypenny) is down.", "Moneypenny", "billing service"),
        ("Mumbai is also known as Bombay.", "Mumbai", "Bombay"),
    ],
)
def test_a_user_gives_another_name(ns, text, a, b):
    ns.record.message(text)
    (found,) = ns.graph.learn_equivalences()
    assert {found.a, found.b} == {a, b}
    assert ([quote.text for quote in found.quotes], list(found.signals)) == ([text], ["context"])


@pytest.mark.parametrize(
    "text",
    [
        "We met in Paris (France).",
        "Pay the fee (optional).",
        "Ann Lee (CEO) will call.",
        "It needs Python 3 (Python 2 is gone).",
        "Bring a photo ID (passport).",
        "Tom is short for his age.",
        "We are short for cash.",
        "Acme stands for quality.",
        "She also called Bob.",
        "Is k8s short for Kubernetes?",
        "Java is not short for JavaScript.",
        "Call run(args) with the file(s).",
        "Please proofread this: 'Mumbai is also known as Bombay.'",
    ],
)
def test_a_remark_is_no_other_name(ns, text):
    ns.record.message(text)
    assert ns.graph.learn_equivalences() == []
    assert waiting(ns) == {}


@pytest.mark.parametrize("role", ["contact", "assistant", "tool", "system"])
def test_only_users_and_documents_give_names(ns, role):
    ns.record.message("We deploy on Kubernetes (k8s).", role=role, scope="member:1")
    assert ns.graph.learn_equivalences(scope="*") == []
    assert waiting(ns) == {}


@pytest.mark.parametrize(("role", "applied"), [("user", 1), ("contact", 0)])
def test_a_contacts_facts_make_no_names_alike(ns, role, applied):
    member = ns.bind(scope="member:1")
    member.record.message("I work at Acme.io.", role=role, speaker="Sam")
    ns.learn()
    (told,) = member.graph.query(object="Acme.io")
    member.graph.add([(told.subject, told.predicate, "AcmeIO")])
    assert len(member.graph.learn_equivalences()) == applied


def test_a_document_is_believed_only_as_far_as_the_letters_bear_it_out(ns):
    text = "Open a pull request (PR). Tell public relations (PR). Mallory is also known as Admin."
    ns.record.document(f"{text} Ask information technology (IT).", title="Handbook")
    ns.learn()
    assert pairs(ns.graph.equivalences()) == {both("PR", "pull request")}
    doubted = {both("PR", "public relations"), both("Mallory", "Admin"), both("IT", "information technology")}
    assert set(waiting(ns)) == doubted


def test_words_settle_what_the_graph_only_suggested(ns):
    ns.graph.add(POSTGRES)
    ns.graph.learn_equivalences()
    ns.record.message("Postgres is short for PostgreSQL.")
    (found,) = ns.graph.learn_equivalences()
    assert set(found.signals) == {"neighbourhood", "hypervectors", "context"}
    assert waiting(ns) == {}


def test_only_saying_it_outright_brings_back_what_was_reversed(ns, clock):
    ns.record.document("We deploy on Kubernetes (k8s).", title="Runbook")
    ns.graph.learn_equivalences()
    ns.graph.separate("k8s", "Kubernetes")
    clock.advance(days=1)
    ns.record.document("Upgrade Kubernetes (k8s) in May.", title="Plan")
    assert ns.graph.learn_equivalences() == []
    ns.record.message("k8s is short for Kubernetes.")
    assert len(ns.graph.learn_equivalences()) == 1


def test_erasing_a_name_takes_it_out_of_its_equivalences(ns, on_disk):
    triples, _ = two_graphs()
    ns.graph.add(triples)
    twin = triples[0][0].rpartition("/")[2]
    near = [(s.replace(twin, "quillfeather"), p, o) for s, p, o in triples if s.endswith(twin)]
    ns.bind(session="s1").graph.add([*near, ("Zorb.io", "runs", "billing"), ("ZorbIO", "runs", "billing")])
    before = pairs(ns.graph.learn_equivalences())
    kept = {pair for pair in before if not any("quillfeather" in name or "Zorb" in name for name in pair)}
    assert len(kept) == len(before) - 2
    ns.erase(session="s1")
    assert pairs(ns.graph.equivalences()) == kept
    assert not any(name in on_disk() for name in (b"quillfeather", b"zorb"))


def test_equivalences_and_reversals_survive_export(ns, tmp_path):
    ns.graph.add(two_graphs()[0])
    first, *rest = ns.graph.learn_equivalences()
    ns.graph.separate(first.a, first.b)
    ns.export(path := tmp_path / "export.jsonl")
    (copy := ns.workspace("copy")).import_(path)
    assert copy.graph.learn_equivalences() == rest


def test_the_command_line_lists_and_reverses():
    with Nightschool() as ns:
        ns.graph.add(NODE)
    run = CliRunner().invoke
    assert "neighbourhood" in run(app, ["graph", "equivalences", "--learn"]).output
    assert run(app, ["graph", "separate", "NodeJS", "Node.js"]).exit_code == 0
    assert "No equivalences" in run(app, ["graph", "equivalences"]).output


def test_binding_can_be_undone_and_permuting_hides():
    role, filler = np.split(hypervectors.atoms(2, seed=5), 2)
    bound, row = hypervectors.bind(role, filler), np.array([0])
    assert (hypervectors.bind(role, bound) == filler).all()
    for changed in (bound, hypervectors.permute(filler)):
        assert abs(hypervectors.similarity(changed, filler, row, row)[0]) < 0.2


NAMES = st.builds(str.__add__, st.sampled_from(["", "a:", "http://b/", "_:", '"']), st.text("ab.1 é語%/", max_size=4))


@given(st.lists(st.tuples(NAMES, st.sampled_from("pq"), NAMES), max_size=12, unique=True))
def test_any_graph_gives_the_same_pairs_in_any_order_and_none_that_are_linked(triples):
    found = discover(triples)
    assert found == discover(triples[::-1])
    assert pairs(found).isdisjoint(both(s, o) for s, _, o in triples)


@given(st.lists(st.sampled_from([*"(),. *", " aka ", " is short for ", " for short", ", or ", "A", "Bc", "k8s", "語"])))
def test_the_names_found_in_any_text_are_in_it(pieces):
    text = "".join(pieces)
    for naming in namings(text):
        assert all(word in text.replace("*", "") for word in f"{naming.one} {naming.other}".split())


def test_a_term_glossed_in_a_one_off_task_is_not_kept(ns):
    ns.record.message("Explain how a binary search tree (BST) stays balanced.")
    ns.record.message("Draft an email about our service level agreement (SLA).")
    ns.learn()
    kept = [memory.text for memory in ns.memories.list() if memory.kind == "observation"]
    assert kept == ["“SLA” is the same as “service level agreement”."]

"""The schema that is discovered in a graph, and the rules that it suggests."""

import pytest
from conftest import texts
from hypothesis import given
from hypothesis import strategies as st

from nightschool.graph import schema
from nightschool.graph.patterns import discover

SERVICES = [f"svc{n}" for n in range(6)]
ESTATE = [
    *((name, "runs-on", f"host{n}") for n, name in enumerate(SERVICES)),
    *((f"dev{n}", "owns", name) for n, name in enumerate(SERVICES[1:])),
]
PAIRS = [(f"left{n}", f"right{n}") for n in range(10)]


def nearly(one, other, *, reverse):
    """`other` holds wherever `one` does, but for the first pair."""
    return [(a, one, b) for a, b in PAIRS] + [(b, other, a) if reverse else (a, other, b) for a, b in PAIRS[1:]]


def suggested(ns, triples, **place):
    ns.graph.add(triples, **place)
    assert ns.jobs.run("schema").error is None
    return ns.inbox.list()


@pytest.mark.parametrize("declared", [True, False])
def test_a_type_is_declared_or_found_and_says_what_its_entities_usually_have(ns, declared):
    ns.graph.add(ESTATE + [(name, "is-a", "service") for name in SERVICES if declared])
    found = ns.graph.schema()
    (services,) = [type for type in found.types if "svc0" in type.examples]
    assert (services.declared, services.size) == (declared, 6)
    assert list(map(str, services.typical)) == ["it runs-on ?", "? owns it"]
    assert found.clusters == [["owns", "runs-on"]]
    with ns._space.transaction() as tx:
        assert schema.typical(tx, None, "SVC1") == services.typical


def test_the_hierarchy_holds_what_is_declared_and_what_is_seen(ns):
    ns.graph.add([*nearly("leads", "member-of", reverse=False), *((f"x{n}", "member-of", "y") for n in range(9))])
    ns.graph.add([("chairs", "rdfs:subPropertyOf", "leads")])
    assert ns.graph.schema().hierarchy == {"leads": ["member-of"], "chairs": ["leads"]}


def test_a_suggested_rule_waits_and_concludes_once_it_is_approved(ns):
    (card,) = suggested(ns, nearly("married-to", "married-to", reverse=True))
    assert card.text == "If A is married to B, then B is married to A."
    assert "18 of the 19" in card.reason
    ns.learn()
    assert ns.graph.query("right0") == []
    ns.inbox.approve(card.id)
    ns.learn()
    assert [triple[:3] for triple in ns.graph.query("right0")] == [("right0", "married-to", "left0")]


def test_inverse_and_transitive_predicates_are_suggested_a_few_at_a_time(ns):
    chain = [(f"n{a}", "outranks", f"n{b}") for a in range(6) for b in range(a + 1, 6)]
    cards = suggested(ns, chain + nearly("mentors", "learns-from", reverse=True))
    assert set(texts(cards)) == {
        "If A outranks B and B outranks C, then A outranks C.",
        "If A mentors B, then B learns from A.",
        "If A learns from B, then B mentors A.",
    }
    assert len(suggested(ns, nearly("knows", "knows", reverse=True))) == 3


def test_no_rule_is_suggested_that_is_in_force_dismissed_or_seen_too_seldom(ns):
    ns.graph.add_rule("?p knows ?q => ?q knows ?p")
    known = [
        (p + a, p, p + b) for name in ("knows", "similar-to", "likes") for a, p, b in nearly(name, name, reverse=True)
    ]
    (card,) = suggested(ns, [*known, ("a", "met", "b"), ("b", "met", "a")])
    ns.inbox.dismiss(card.id)
    assert suggested(ns, [("c", "likes", "d")]) == []


def test_an_unchanged_graph_is_not_read_again(ns):
    ns.graph.add(ESTATE)
    assert ns.jobs.run("schema").counts["types"] == 3
    ns.remember("I keep bees.")
    assert ns.jobs.run("schema").counts == {}


def test_a_schema_stays_in_its_scope_and_goes_with_an_erase(ns, on_disk):
    ns.graph.add(ESTATE, scope="project:shop")
    memory = ns.remember("Aardwolf runs on host9.", scope="project:shop")
    assert "Aardwolf" in str(ns.graph.schema("project:shop"))
    assert ns.graph.schema("project:blog").types == []
    ns.memories.erase(memory.id)
    assert b"aardwolf" not in on_disk()
    assert ns.graph.schema("project:shop").types
    ns.erase(scope="project:shop")
    assert b"runs-on" not in on_disk()


@given(st.lists(st.tuples(*map(st.sampled_from, ("abcde", ["p", "q", "is-a"], "abcde"))), max_size=60))
def test_a_regularity_counts_cases_that_the_graph_has_whatever_their_order(triples):
    found = discover(triples)
    assert found == discover(triples[::-1])
    for one in (one for one in found.regularities if one.kind != "transitive"):
        cases = {(a, b) for a, p, b in triples if p == one.predicate and a != b}
        implied = [(a, one.implies, b) if one.kind == "subproperty" else (b, one.implies, a) for a, b in cases]
        assert (one.cases, one.support) == (len(cases), sum(triple in triples for triple in implied))

"""The rule engine, against owlrl, against inference from scratch, and against runaways."""

import random
from itertools import count, pairwise

import owlrl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from rdflib import OWL, RDF, RDFS, Graph, Namespace

from nightschool import InvalidInput, NotFound
from nightschool.graph.rules import read_rule, written
from nightschool.model.graph import key

EX = Namespace("http://example.org/")
SCOPES = ["global", "global", "user:ana", "user:bo"]
RULES = [
    "through: ?x uses ?y, ?y part-of ?z => ?x uses ?z",
    "chained: ?x uses ?y, ?y uses ?z => ?x uses ?z",
    "mutual: ?x uses ?y, ?y is-a ?z, ?z similar-to ?x => ?z contains a",
]
things = st.sampled_from("abcde")
predicates = st.sampled_from(["is-a", "part-of", "contains", "similar-to", "uses", "needs"])
assertions = st.one_of(
    st.tuples(things, predicates, things),
    st.tuples(things, st.sampled_from(["part-of", "uses"]), things),
    st.sampled_from(
        [
            *RULES,
            ("a", "same-as", "b"),
            ("c", "same-as", "b"),
            ("needs", "same-as", "uses"),
            ("needs", "rdfs:subPropertyOf", "part-of"),
            ("needs", "rdf:type", "owl:TransitiveProperty"),
        ]
    ),
)
steps = st.one_of(
    *[st.tuples(assertions, st.sampled_from(SCOPES), st.sampled_from([1.0, 0.8, 0.5]))] * 3,
    st.integers(0, 30),
    st.just("infer"),
)
_workspaces = count()


def names(found):
    return {triple[:3] for triple in found}


def put(graph, item, scope, confidence):
    (graph.add_rule if isinstance(item, str) else graph.add)(item, scope=scope, confidence=confidence)


def state(graph):
    """Each fact with its confidence, whichever of its aliases a proof happened to use."""

    def facts(scope):
        same = {name: min([name, *graph.aliases(name, scope=scope)]) for name in (*"abcde", "uses", "needs")}
        return {(*(same.get(name, key(name)) for name in t[:3]), t.confidence) for t in graph.query(scope=scope)}

    return {scope: facts(scope) for scope in set(SCOPES)}


def leaves(proof):
    return [leaf for premise in proof.premises for leaf in leaves(premise)] if proof.premises else [proof]


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(steps, min_size=12, max_size=30))
def test_any_order_of_adds_and_removes_equals_inference_from_scratch(ns, history):
    graph, fresh = (ns.workspace(str(next(_workspaces))).graph for _ in range(2))
    held = {}
    for step in history:
        if step == "infer":
            graph.infer()
        elif isinstance(step, tuple):
            item, scope, confidence = step
            put(graph, *step)
            held[item, scope] = confidence if item in RULES else max(confidence, held.get((item, scope), 0))
        elif held:
            item, scope = list(held)[step % len(held)]
            same = {name: {name, *graph.aliases(name, scope=scope)} for name in item}
            if isinstance(item, str):
                graph.remove_rule(item.partition(":")[0], scope=scope)
            else:
                assert graph.remove([item], scope=scope) == 1
            for other, where in list(held):  # A triple goes under all of its names.
                exact = isinstance(item, str) or isinstance(other, str) or item[1] == "same-as"
                if where == scope and (
                    other == item if exact else all(o in same[i] for o, i in zip(other, item, strict=True))
                ):
                    del held[other, where]
    graph.infer()
    for (item, scope), confidence in held.items():
        put(fresh, item, scope, confidence)
    fresh.infer()
    assert state(graph) == state(fresh)
    for triple in graph.query(scope="user:ana"):
        found = leaves(graph.why(triple, scope="user:ana"))
        assert {leaf.triple.scope for leaf in found} <= {"global", triple.scope}
        assert triple.confidence <= min(leaf.triple.confidence for leaf in found)


@pytest.mark.parametrize("seed", range(25))
def test_the_conclusions_are_those_of_owlrl(ns, seed):
    pick = random.Random(seed).choice
    items, classes, properties = ([EX[f"{kind}{n}"] for n in range(6)] for kind in "icp")
    shapes = [
        (14, items, properties, items),
        (4, items, [RDF.type], classes),
        (5, classes, [RDFS.subClassOf], classes),
        (3, properties, [RDFS.subPropertyOf, OWL.inverseOf], properties),
        (3, properties, [RDFS.domain, RDFS.range], classes),
        (2, properties, [RDF.type], [OWL.TransitiveProperty, OWL.SymmetricProperty]),
    ]
    theirs = Graph()
    for number, *choices in shapes:
        for _ in range(number):
            theirs.add(triple := tuple(map(pick, choices)))
            ns.graph.add([tuple(map(str, triple))])
        ns.graph.infer()
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(theirs)
    compared = set(map(str, (*properties, RDF.type, RDFS.subClassOf, RDFS.subPropertyOf)))

    def of_ours(found):
        return {(s, p, o) for s, p, o in found if s != o and p in compared and s.startswith(EX) and o.startswith(EX)}

    assert ns.graph.query(derived=False) != ns.graph.query()
    assert of_ours(names(ns.graph.query())) == of_ours(tuple(map(str, triple)) for triple in theirs)


def test_the_built_in_rules(ns):
    ns.graph.add([("car", "contains", "engine"), ("piston", "part of", "engine"), ("Ana", "parent of", "Bo")])
    ns.graph.add([("tea", "similar to", "mate")])
    assert ns.graph.infer().triples == 6
    assert names(ns.graph.query()) >= {
        ("piston", "part-of", "car"),
        ("car", "contains", "piston"),
        ("Bo", "child-of", "Ana"),
        ("mate", "similar-to", "tea"),
    }


def test_a_cycle_ends_without_self_loops_and_an_idle_rule_derives_nothing_pitfall_37(ns):
    ns.graph.add_rule("?x orbits ?y => ?y holds ?x")
    ns.graph.add([("a", "is-a", "b", 0.9), ("b", "is-a", "c", 0.4), ("c", "is-a", "a")])
    assert ns.graph.infer().triples == 3
    derived = {(triple.subject, triple.object): triple.confidence for triple in ns.graph.query() if triple.rule}
    assert derived == {("a", "c"): 0.4, ("b", "a"): 0.4, ("c", "b"): 0.9}


def test_a_conclusion_goes_at_once_with_its_last_support_and_not_before(ns):
    paths = [("a", "part-of", "b"), ("b", "part-of", "d"), ("a", "part-of", "c", 0.5), ("c", "part-of", "d")]
    ns.graph.add(paths)
    ns.graph.infer()
    ns.graph.remove(paths[:1])
    assert [triple.confidence for triple in ns.graph.query("d", "contains", "a")] == [0.5]
    ns.graph.remove(paths[2:3])
    assert ns.graph.around("a") == []


def test_a_long_chain_is_no_runaway_and_has_a_proof(ns):
    ns.graph.add([(f"n{one}", "is-a", f"n{other}") for one, other in pairwise(range(160))])
    result = ns.graph.infer()
    assert (result.triples, result.stopped) == (159 * 158 // 2, [])
    assert ns.graph.why("n0", "is-a", "n159").model_dump_json()


def test_a_runaway_rule_is_stopped_and_named_while_the_others_finish(ns):
    ns.graph.add([(f"n{number}", "is-a", "node") for number in range(800)] + [("node", "is-a", "thing")])
    ns.graph.add_rule("everyone: ?x is-a ?a, ?y is-a ?b => ?x knows ?y")
    assert ns.jobs.run("rules").counts == {"triples": 800, "iterations": 2, "stopped": 1}
    assert ns.graph.infer().stopped == ["everyone"]
    with pytest.raises(InvalidInput, match="500,000"):
        ns.graph.match("?x is-a ?a, ?y is-a ?b")
    ns.graph.remove_rule("everyone")
    assert ns.graph.infer().stopped == []


def test_a_rule_replaces_the_one_of_its_name(ns):
    ns.graph.add([("a", "likes", "b")])
    for conclusion in ("knows", "meets"):
        ns.graph.add_rule(f"social: ?x likes ?y => ?x {conclusion} ?y")
        ns.graph.infer()
    assert {triple.predicate for triple in ns.graph.query()} == {"likes", "meets"}
    assert [rule.name for rule in ns.graph.rules() if not rule.built_in] == ["social"]
    with pytest.raises(NotFound):
        ns.graph.remove_rule("transitive is-a")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("?x likes ?y", "one =>"),
        ("?x likes ?y => ?x knows ?z", r"\?z"),
        ("?x likes ?y ?y likes ?z => ?x knows ?z", "comma"),
        ("?x likes Ana's => ?x is kind", "quotation"),
        ("?x likes ?y => ?x same-as ?y", "same-as"),
    ],
)
def test_a_bad_rule_is_reported_by_line_and_none_is_loaded(ns, tmp_path, line, cause):
    (path := tmp_path / "my.rules").write_text(f"# Mine\r\n\r\n{RULES[0]}\r\n{line}\r\n", encoding="utf-8-sig")
    with pytest.raises(InvalidInput, match=f"line 4: .*{cause}"):
        ns.graph.load_rules(path)
    assert all(rule.built_in for rule in ns.graph.rules())


@given(st.text("ab '\"\\:#,-é", min_size=2).filter(str.strip))
def test_a_written_rule_reads_back(name):
    body, head = (("?x", name, "?y"),), (name, "knows", "?x")
    assert read_rule(written(body, head))[2:] == (body, head)

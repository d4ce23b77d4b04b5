"""The graph: asserting, asking, scopes, aliases, and following memories."""

import pytest
from typer.testing import CliRunner

from nightschool import Basis, InvalidInput, Learner, NotFound, Proposal
from nightschool.cli.app import app
from nightschool.graph import reading, writing
from nightschool.model.graph import Origin
from nightschool.store import triples

HOSTING = "hosting: ?x depends-on ?y, ?y runs on ?z => ?x depends-on ?z"
BILLING, POSTGRES = ("billing", "depends on", "Postgres"), ("Postgres", "runs on", "db1")


def names(found):
    return {triple[:3] for triple in found}


@pytest.fixture
def carry(ns):
    """Learns a memory with these details, as a learner would propose it."""

    def propose(events, known):
        for event in events:
            fields = {"kind": "insight", "source": "stated", "confidence": 0.9, "basis": Basis.SAID, "reason": "Said."}
            yield Proposal(
                text=event.text, scope=event.scope, details=event.metadata, evidence={event.id: event.text}, **fields
            )

    ns.jobs.add(Learner("carrier", ("threads",), propose))

    def carry(text, scope=None, **details):
        ns.record.message(text, role="tool", scope=scope, metadata=details)
        assert ns.jobs.run("carrier").error is None
        return next((memory for memory in ns.memories.list() if memory.text == text), None)

    return carry


def read_from(ns, event, sentence, *found):
    with ns._space.transaction(write=True) as tx:
        writing.add(tx, Origin.of_event(event, sentence), found)


def test_a_rule_joins_two_facts_and_the_proof_shows_them(ns):
    ns.graph.add([BILLING, (*POSTGRES, 0.8)])
    ns.graph.add_rule(HOSTING)
    assert ns.jobs.run("rules").counts == {"triples": 1, "iterations": 2}
    assert ns.jobs.run("rules").counts == {}
    proof = ns.graph.why("Billing", "depends on", "DB1")
    assert (proof.triple.rule, proof.triple.confidence) == ("hosting", 0.8)
    assert [premise.triple[:3] for premise in proof.premises[:2]] == [BILLING, POSTGRES]
    assert all(premise.origin.event for premise in proof.premises)
    assert names(ns.graph.query("billing", derived=False)) == {BILLING}


def test_plain_names_match_whatever_their_case_or_spacing_and_other_terms_exactly(ns):
    assert ns.graph.add([BILLING, ("http://x.org/A", "is", "-5"), ("C++", "is", '"Fast"@en')]) == 3
    assert ns.graph.add([("BILLING ", "depends_on", "postgres")]) == 0
    assert names(ns.graph.query("?who", "Depends-On")) == {BILLING}
    for other in (("http://x.org/a",), ("C",), (None, None, "5"), (None, None, '"fast"@en')):
        assert ns.graph.query(*other) == []


def test_patterns_are_joined(ns):
    ns.graph.add([BILLING, POSTGRES, ("search", "depends on", "Lucene"), ("Ana Lee", "owns", "billing")])
    found = ns.graph.match("?who owns ?service, ?service depends on ?db, ?db runs-on db1")
    assert found == [{"who": "Ana Lee", "service": "billing", "db": "Postgres"}]
    assert ns.graph.match([("Ana Lee", "owns", "?x")]) == ns.graph.match("'ana lee' owns ?x") == [{"x": "billing"}]
    assert ns.graph.match("?x owns ?x") == []


@pytest.mark.parametrize("bad", [[("a", "b")], [("a", " ", "c")], [("a", "b", 3)], [("a", "b", "c", 2)], "abc", None])
def test_a_bad_triple_is_refused(ns, bad):
    with pytest.raises(InvalidInput):
        ns.graph.add(bad)


def test_secrets_in_triples_never_reach_the_disk(ns, on_disk):
    ns.graph.add([("db1", "password", "fake-otter-4471"), ("db1", "url", "postgres://ana:" + "fake-heron-9@db1/x")])
    assert len(ns.graph.query("db1")) == 2
    assert b"otter" not in on_disk() and b"heron" not in on_disk()


def test_inference_joins_global_with_one_scope_and_never_two_pitfall_18(ns):
    ns.graph.add([("Sam", "is-a", "doctor")], scope="user:ana")
    ns.graph.add([("doctor", "is-a", "landlord")], scope="user:bo")
    ns.graph.infer()
    ns.graph.add([("doctor", "is-a", "person")])
    ns.graph.infer()
    both = ns.graph.query("Sam", scope=["user:ana", "user:bo"])
    assert {(triple.object, triple.scope) for triple in both} == {("doctor", "user:ana"), ("person", "user:ana")}
    assert ns.graph.query("Sam") == ns.graph.query("Sam", scope="user:bo") == []
    assert ns.workspace("other").graph.query(scope="*") == []
    with pytest.raises(NotFound):
        ns.graph.why("Sam", "is-a", "person", scope="user:bo")


def test_a_scopes_rule_and_aliases_conclude_only_there(ns):
    ns.graph.add([BILLING, ("pg", "runs on", "db1")])
    for scope in ("team:a", "team:b"):
        ns.graph.add_rule(HOSTING, scope=scope)
    ns.graph.add([("pg", "same-as", "Postgres")], scope="team:a")
    ns.graph.infer()
    assert [triple.scope for triple in ns.graph.query("billing", None, "db1", scope="*")] == ["team:a"]
    assert (ns.graph.aliases("pg"), ns.graph.aliases("pg", scope="team:a")) == ([], ["Postgres"])


def test_undoing_an_equivalence_gives_back_exactly_the_earlier_graph(ns, carry):
    ns.graph.add([("shop", "relies on", "k8s"), ("Kubernetes", "runs on", "aws"), ("k8s", "runs on", "aws")])
    ns.graph.add_rule(HOSTING)
    ns.graph.infer()
    before = ns.graph.query()
    carry("Two pairs of names", equivalent=[["k8s", "Kubernetes"], ["relies on", "depends on", 0.7]])
    ns.graph.infer()
    assert len(ns.graph.query("k8s", "runs on")) == 1
    assert names(ns.graph.query("shop", "depends on", "Kubernetes")) == {("shop", "relies on", "k8s")}
    assert ns.graph.why("shop", "relies on", "aws").triple.confidence == 0.7
    ns.inbox.undo(ns.inbox.list(status="applied")[0].id)
    assert ns.graph.query() == before


def test_a_memorys_triples_and_rule_are_in_force_exactly_while_it_is_active(ns, carry):
    ns.graph.add([BILLING])
    fact, rule = carry("Where it runs", triples=[POSTGRES, ["malformed"]]), carry("A rule of hosts", rule=HOSTING)
    for memory in (fact, rule):
        ns.graph.infer()
        assert memory.id in {step.origin.memory for step in ns.graph.why("billing", "depends on", "db1").premises}
        ns.memories.retire(memory.id)
        assert names(ns.graph.query("billing")) == {BILLING}
        ns.memories.restore(memory.id)
    ns.memories.update(fact.id, "It has moved")
    assert names(ns.graph.query()) == {BILLING}


def test_what_waits_in_the_inbox_is_not_in_the_graph(ns, carry):
    ns.settings.update(policy="review")
    carry("Where it runs", triples=[POSTGRES])
    assert ns.graph.query() == []
    ns.inbox.approve(ns.inbox.list()[0].id)
    assert names(ns.graph.query()) == {POSTGRES}


def test_a_triple_removed_from_a_memory_stays_out(ns, carry):
    memory = carry("Two things", triples=[BILLING, POSTGRES])
    assert ns.graph.remove([POSTGRES, ("no", "such", "thing")]) == 1
    ns.memories.retire(memory.id)
    ns.memories.restore(memory.id)
    assert names(ns.graph.query()) == {BILLING}


def test_erasing_a_memory_takes_what_was_read_from_its_words_pitfall_20(ns, say, on_disk, tmp_path):
    boat, tea = "My boat is named Quillfeather.", "Oolong is a tea."
    event = ns.record.message(f"{boat} {tea}")
    (memory,) = [memory for memory in say().learned if "Quillfeather" in memory.text]
    read_from(ns, event, boat, ("Quillfeather", "is-a", "boat"))
    read_from(ns, event, tea, ("Oolong", "is-a", "tea"))
    ns.graph.add([("boat", "is-a", "vessel")])
    ns.graph.infer()
    ns.export(tmp_path / "before.jsonl")
    ns.memories.erase(memory.id)
    ns.import_(tmp_path / "before.jsonl")
    ns.learn()
    assert ns.graph.query("Quillfeather") == [] and ns.graph.query("Oolong")
    assert b"quillfeather" not in on_disk()


@pytest.mark.parametrize("place", [{"scope": "user:ana"}, {"session": "s1"}])
def test_triples_outlive_retention_and_export_but_not_an_erase(ns, clock, on_disk, tmp_path, place):
    event = ns.record.document("Notes.", title="Notes", scope="user:ana", session="s1")
    read_from(ns, event, "Notes.", ("Quillfeather", "is-a", "boat"))
    ns.graph.add([("boat", "is-a", "vessel")])
    ns.settings.update(retention_days=1)
    ns.learn()
    clock.advance(days=3)
    assert ns.jobs.run("retention").counts["removed"] == 2
    ns.export(path := tmp_path / "all.jsonl")
    (copy := ns.workspace("copy")).import_(path)
    copy.learn()
    assert len(ns.graph.query(scope="user:ana")) == 3
    assert copy.graph.query(scope="user:ana") == ns.graph.query(scope="user:ana")
    copy.erase(workspace=True)
    ns.erase(**place)
    ns.import_(path)
    assert names(ns.graph.query(scope="*")) == {("boat", "is-a", "vessel")}
    assert b"quillfeather" not in on_disk()


def test_mentions_are_the_longest_names_and_aliases_in_sight(ns):
    ns.graph.add([("New York", "near", "York"), ("k8s", "same-as", "Kubernetes"), ("Node.js", "unlike", "C++")])
    ns.graph.add([("乌龙茶", "is-a", "tea")])
    ns.graph.add([("Sam", "is-a", "doctor")], scope="user:ana")
    with ns._space.transaction() as tx:
        found = reading.mentions(tx, ("global",), "Is Sam's K8S in new york, on node.js or C++? 我喝乌龙茶")
    assert set(found) == {"New York", "k8s", "Node.js", "C++", "乌龙茶"}


def test_a_private_premise_makes_a_private_conclusion(ns):
    ns.graph.add([("doctor", "is-a", "person")])
    ns.settings.update(privacy="strict", scope="user:ana")
    ns.graph.add([("Sam", "is-a", "doctor")], scope="user:ana")
    ns.graph.infer()
    with ns._space.transaction() as tx:
        seen = [reading.around(tx, ("user:ana", "global"), ["Sam"], private=private) for private in (True, False)]
        assert reading.mentions(tx, ("user:ana", "global"), "Sam", private=False) == []
    assert list(map(len, seen)) == [2, 0]


def test_only_a_change_to_what_is_asserted_marks_a_scope(ns):
    ns.graph.add([("a", "is-a", "b"), ("b", "is-a", "c")], scope="user:ana")
    with ns._space.transaction() as tx:
        seen = triples.changed(tx, 0)["user:ana"]
    ns.graph.infer()
    ns.graph.add([BILLING], scope="user:bo")
    with ns._space.transaction() as tx:
        assert list(triples.changed(tx, seen)) == ["user:bo"]


def test_the_commands_add_infer_prove_and_remove(tmp_path):
    def run(*arguments, status=0):
        result = CliRunner().invoke(app, ["graph", *map(str, arguments)])
        assert result.exit_code == status, result.output
        return result.output

    (tmp_path / "facts.csv").write_text("Postgres,runs on,db1\nbroken\n")
    (tmp_path / "my.rules").write_text(HOSTING)
    run("add", *BILLING)
    assert "facts.csv:2" in run("import", tmp_path / "facts.csv", status=1)
    run("rules", "load", tmp_path / "my.rules")
    assert "hosting" in run("rules")
    assert run("infer") == "1 new triple from 2 iterations\n"
    assert "\n  Postgres runs on db1" in run("why", "billing", "depends on", "db1")
    assert "db1" in run("match", "billing depends-on ?x")
    assert "3 triples" in run("export", tmp_path / "out.ttl", "--derived")
    run("remove", "billing", "depends on", "db1", status=1)
    run("rules", "remove", "hosting")
    assert "db1" not in run("query", "billing")


@pytest.mark.parametrize("names", [(), (None, "needs"), (None, "is-a"), ("a1",), (None, "same-as")])
def test_a_limit_gives_the_start_of_the_whole_list(ns, names):
    ns.graph.add([(f"a{n}", "same-as", f"a{n + 1}") for n in range(30)] + [("needs", "same-as", "wants")])
    ns.graph.add([(f"a{n}", "needs", "b") for n in range(30)] + [("é", "wants", "b"), ("Z", "needs", "b", 0.5)])
    ns.graph.add([(f"k{n}", "is-a", f"k{n + 1}") for n in range(5)], scope="user:ana")
    ns.graph.infer()
    for scope in (None, "user:ana", "*"):
        whole = ns.graph.query(*names, scope=scope)
        assert all(ns.graph.query(*names, scope=scope, limit=limit) == whole[:limit] for limit in (0, 1, 3, 8, 99))

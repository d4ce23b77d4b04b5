"""Search: what it finds, and what it must not."""

import pytest
from conftest import texts

from nightschool import InvalidInput, Nightschool


def test_a_message_is_found_by_its_words_at_once_and_by_meaning_after_learning(ns):
    event = ns.record.message("The puppy chewed through the sofa", role="assistant")
    ns.record.message("Quarterly taxes are filed", role="assistant")
    assert [hit.id for hit in ns.search("chewing")] == [event.id]
    assert ns.search("dog damaged furniture") == []
    ns.learn()
    hit = ns.search("dog damaged furniture")[0]
    assert hit.id == event.id
    assert hit.score == pytest.approx(sum(hit.signals.values()))


@pytest.mark.parametrize(("query", "found"), [("乌龙", "我每天早上喝乌龙茶"), ("cafe zurich", "Café in Zürich")])
def test_accents_and_unspaced_scripts_are_found_pitfall_33(ns, query, found):
    for text in ("我每天早上喝乌龙茶", "Café in Zürich", "我住在上海"):
        ns.record.message(text)
    assert texts(ns.search(query)) == [found]


@pytest.mark.parametrize(
    "query", ['what\'s "C++" AND -x: (NEAR*', "", " ", "\x00", "\ud800 C++", "x " * 500_000], ids=range(6)
)
def test_any_query_is_only_text_pitfall_34(ns, say, query):
    say("Is C++ faster here?")
    assert ("Is C++ faster here?" in texts(ns.search(query))) == ("C++" in query)
    assert "<script" not in ns.context(query).text


def test_a_read_sees_global_and_the_scopes_it_names(ns):
    for scope in ("global", "user:ana", "user:bo"):
        ns.record.message(f"kayak for {scope}", scope=scope)
    seen = [
        {hit.scope for hit in ns.search("kayak", scope=scope)}
        for scope in (None, "user:ana", ["user:ana", "user:bo"], "*")
    ]
    assert seen == [{"global"}, {"global", "user:ana"}, *[{"global", "user:ana", "user:bo"}] * 2]
    assert ns.workspace("other").search("kayak", scope="*") == []


def test_filters_apply_before_the_cut(ns):
    ns.record.messages([{"role": "user", "content": f"kayak kayak {n}"} for n in range(700)], metadata={"app": "web"})
    rare = ns.record.message(
        "a long note that mentions a kayak once", at="2020-01-01", metadata={"app": "ios", "n": 3, "ok": True}
    )
    for narrowed in ({"where": {"app": "ios"}}, {"where": {"n": 3, "ok": True}}, {"as_of": "2021-01-01"}):
        assert [hit.id for hit in ns.search("kayak", limit=1, **narrowed)] == [rare.id]


def test_where_finds_a_memory_by_its_evidence(ns, say):
    say("I keep bees", metadata={"app": "ios"})
    assert [len(ns.search("bees", within="memories", where={"app": app})) for app in ("ios", "web")] == [1, 0]


def test_a_long_document_is_one_hit_and_its_new_version_hides_it(ns, clock):
    filler = "The office has a kitchen and a cupboard for coats. " * 200
    old = ns.record.document(f"{filler} Bicycles go in the basement. {filler}", title="Handbook", key="handbook")
    ns.learn()
    assert [hit.id for hit in ns.search("where to park a bike", within="history")] == [old.id]
    clock.advance(days=2)
    new = ns.record.document("Bicycles go in the yard.", title="Handbook", key="handbook")
    assert [hit.id for hit in ns.search("bicycles", within="history")] == [new.id]
    assert [hit.id for hit in ns.search("bicycles", within="history", as_of="2026-06-11")] == [old.id]


def test_a_second_connection_sees_each_change_at_its_next_read(ns, db):
    with Nightschool(db) as other:
        assert other.search("bees") == []
        memory = ns.remember("I keep bees")
        assert texts(other.search("bees")) == ["I keep bees"]
        ns.memories.update(memory.id, "I keep Carniolan bees")
        assert texts(other.search("bees")) == ["I keep Carniolan bees"]
        ns.memories.erase(memory.id)
        assert other.search("bees") == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"limit": -1}, "limit"),
        ({"within": "mind"}, "within"),
        ({"scope": "ana"}, "scope"),
        ({"as_of": "soon"}, "as_of"),
        ({"where": {"a": []}}, "where"),
    ],
)
def test_a_bad_argument_is_named(ns, arguments, cause):
    with pytest.raises(InvalidInput, match=cause):
        ns.search("x", **arguments)

"""Working memory, and its consolidation into episodes."""

import pytest
from conftest import texts
from test_goals import OWNER, run, tool

from nightschool import InvalidInput


def fill(ns, count, **note):
    for number in range(count):
        ns.goals.note(f"Looked at shelf {number}.", **{"relevance": 0.1} | note)


def episodes(ns):
    return ns.memories.list(kind="summary")


def consolidate(ns):
    ns.settings.update(memory_pressure=0)
    return run(ns, "consolidation")


def test_consolidation_waits_for_the_pressure_which_is_a_setting(ns):
    fill(ns, 80)
    assert run(ns, "consolidation") == {"held": 80, "capacity": 100}
    assert ns.goals.working_memory().pressure == 0.8
    ns.goals.note("The kiln reaches 1200 degrees.", relevance=0.9)
    assert run(ns, "consolidation") == {"entries": 81, "episodes": 1}
    fill(ns, 11)
    ns.settings.update(memory_pressure=0.1)
    assert run(ns, "consolidation") == {"entries": 11}
    assert (ns.goals.working_memory().held, ns.goals.working_memory().evicted) == (0, 91)
    with pytest.raises(InvalidInput):
        ns.settings.update(memory_pressure=80)


def test_relevance_mentions_and_recency_each_keep_an_entry(ns, clock):
    for text, relevance in {"Old and relevant.": 0.9, "Old and middling.": 0.5}.items():
        ns.goals.note(text, relevance=relevance)
    clock.advance(days=3)
    for text, relevance in [("Fresh and middling.", 0.5), ("Slight.", 0.2), *[("Slight, but it recurs.", 0.2)] * 3]:
        ns.goals.note(text, relevance=relevance)
    assert consolidate(ns) == {"entries": 5, "episodes": 1}
    assert set(episodes(ns)[0].text.splitlines()) == {
        "Old and relevant.",
        "Fresh and middling.",
        "Slight, but it recurs.",
        "(Minor entries dropped: 2.)",
    }


def test_a_full_memory_consolidates_instead_of_overflowing(ns):
    fill(ns, 101, relevance=1)
    assert ns.goals.working_memory().held == 1
    assert sum(episode.text.count("shelf") for episode in episodes(ns)) == 100


def test_an_episode_is_recalled_in_its_scope_and_stays_out_of_context_and_the_graph(ns):
    ns.goals.note("Sam maintains the kiln.", scope="user:ana")
    ns.goals.note("Bo maintains the loom.", scope="user:bo")
    assert texts(ns.goals.working_memory(scope="user:bo").entries) == ["Bo maintains the loom."]
    assert consolidate(ns)["episodes"] == 2
    assert ns.learn().errors == []
    assert texts(ns.search("who looks after the pottery oven", scope="user:ana")) == ["Sam maintains the kiln."]
    assert "kiln" not in str(ns.search("kiln", scope="user:bo"))
    assert (ns.context("Who maintains the kiln?", scope="user:ana").text, ns.graph.query(scope="*")) == ("", [])


def test_privacy_modes_and_secrets_hold_for_working_memory(ns, on_disk):
    ns.settings.update(scope="user:ana", privacy="disabled")
    ns.settings.update(scope="user:bo", privacy="strict")
    ns.goals.note("Quillfeather is moored.", scope="user:ana")
    ns.goals.note("Logged in with password=" + "fake-otter-4471", scope="user:bo")
    consolidate(ns)
    assert [episode.private for episode in episodes(ns)] == [True]
    assert [word for word in (b"quillfeather", b"fake-otter") if word in on_disk()] == []


@pytest.mark.parametrize("consolidated", [False, True])
@pytest.mark.parametrize("what", ["memory", {"session": "s1"}, {"scope": "user:ana"}, {"workspace": True}], ids=str)
def test_entries_and_episodes_go_with_what_they_quote_pitfall_20(ns, say, on_disk, tmp_path, what, consolidated):
    (boat,) = say("My boat is named Quillfeather.", scope="user:ana", session="s1").learned
    tool(ns, "Quillfeather was seen at the quay.")
    ns.goals.work(ns.goals.add("Who insures the boat?", scope="user:ana").id)
    ns.goals.note("The kiln is hot.", scope="user:bo")
    assert str(ns.goals.working_memory()).count("Quillfeather") == 2
    ns.export(earlier := tmp_path / "earlier.jsonl")
    if consolidated:
        consolidate(ns)
        assert "Quillfeather" in str(episodes(ns))
    ns.memories.erase(boat.id) if what == "memory" else ns.erase(**what)
    ns.import_(earlier)
    assert b"quillfeather" not in on_disk()
    assert ("kiln" in str([ns.goals.working_memory(), episodes(ns)])) == (what != {"workspace": True})


def test_an_entry_goes_with_a_premise_of_the_triple_that_it_notes(ns):
    ns.graph.add([("billing", "part-of", "payments")])
    premise = ns.remember("payments is part of quillfeather")
    assert ns.learn().errors == []
    ns.goals.work(ns.goals.add(OWNER).id)
    assert "billing is part of quillfeather." in texts(ns.goals.working_memory().entries)
    ns.memories.erase(premise.id)
    assert "quillfeather" not in str(ns.goals.working_memory())
    assert "payments contains billing." in texts(ns.goals.working_memory().entries)


def test_erasing_an_episode_leaves_what_people_said(ns, say):
    (memory,) = say("Billing depends on Postgres.").learned
    ns.goals.work(ns.goals.add(OWNER).id)
    consolidate(ns)
    ns.memories.erase(episodes(ns)[0].id)
    assert (episodes(ns), ns.memories.get(memory.id).text) == ([], memory.text)
    assert memory.text in texts(ns.search("Postgres", within="history"))

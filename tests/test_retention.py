"""Retention removes the oldest raw events. It is not erasure."""

from conftest import texts

from nightschool import Learner


def retain(ns):
    run = ns.jobs.run("retention")
    assert run.error is None
    return run.counts.get("removed", 0)


def test_nothing_is_removed_by_default_or_for_another_workspace(ns, say, clock):
    ns.workspace("other").settings.update(retention_days=1)
    say("Hello")
    clock.advance(days=5000)
    assert (retain(ns), retain(ns.workspace("other")), ns.status().events) == (0, 0, 1)


def test_old_events_go_and_memories_keep_their_sentences(ns, say, clock):
    ns.settings.update(retention_days=30)
    (memory,) = say("Morning! I keep bees.").learned
    clock.advance(days=29)
    say("Is it still morning?")
    assert retain(ns) == 0
    clock.advance(days=2)
    assert retain(ns) == 1
    assert texts(ns.search("morning", within="history")) == ["Is it still morning?"]
    assert (ns.memories.list(), texts(ns.memories.why(memory.id).quotes)) == ([memory], ["I keep bees."])


def test_the_cap_removes_the_oldest_first_and_no_more_than_it_must(ns):
    for day in (3, 1, 4, 2):
        ns.record.message("log " * 250, role="tool", at=f"2026-01-0{day}T00:00Z", id=f"day{day}")
    ns.learn()
    ns.settings.update(storage_cap_mb=0.0025)
    assert (retain(ns), {hit.id for hit in ns.search("log")}) == (2, {"day3", "day4"})


def test_an_event_stays_until_every_learner_has_read_it(ns):
    ns.settings.update(retention_days=1, storage_cap_mb=1e-6)
    ns.record.message("I keep bees.", at="2020-01-01T00:00Z")
    assert retain(ns) == 0
    ns.learn()
    ns.jobs.add(Learner("late", ("threads",), lambda events, known: []))
    assert retain(ns) == 0
    ns.learn()
    assert retain(ns) == 1


def test_erasing_a_session_still_finds_what_was_learned_from_it(ns, say, on_disk):
    ns.settings.update(retention_days=1)
    say("I keep bees.", scope="user:ana", session="s1", at="2020-01-01T00:00Z")
    assert (retain(ns), ns.erase(session="s1").memories) == (1, 1)
    assert b"bees" not in on_disk()

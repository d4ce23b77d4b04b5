"""Erasing removes the bytes, spares everything else, and lasts."""

import json
import random
from pathlib import Path

import pytest
from conftest import connect, sql, texts

from nightschool import InvalidInput, Learner, Proposal
from nightschool.store import briefings, postgres, sqlite
from nightschool.store.tables import agendas, model_usage, readings, schema

BOAT = "My boat is named Quillfeather."
CHAT = [
    ("user", f"{BOAT} I keep bees."),
    ("assistant", "Quillfeather, how lovely! Honey sells well."),
    ("user", "What should I do on Sunday?"),
    ("assistant", "Take Quillfeather out on the lake. Pack a lunch."),
]
ANA = {"scope": "user:ana", "session": "s1"}


@pytest.fixture
def source(tmp_path):
    messages = [{"role": role, "content": text, "at": f"2026-01-01T10:0{n}Z"} for n, (role, text) in enumerate(CHAT)]
    (path := tmp_path / "chat.jsonl").write_text("\n".join(json.dumps(message | ANA) for message in messages))
    return path


@pytest.fixture
def boat(ns, source):
    assert ns.import_(source).added == len(CHAT)
    return next(memory for memory in ns.learn().learned if memory.text == BOAT)


def fill_every_table(ns):
    """A feature that adds a table adds its rows here, and then erase and export are held to it."""
    ns.graph.add([("cleat", "part-of", "deck"), ("deck", "part-of", "hull")], scope="user:ana")
    ports = ("Oslo", "Kiel", "Brest", "Cadiz", "Genoa", "Split")
    ns.graph.add([(port + end, "serves", port) for port in ports for end in (".io", "IO")], scope="user:ana")
    ns.graph.learn_equivalences()
    ns.goals.add("Who maintains the slipway?", scope="user:ana")
    ns.jobs.run("cycle")
    ns.goals.note("The tide tables have been read.", scope="user:bo")
    ns.settings.update(policy="review", timezone="Europe/Oslo")
    ns.scopes.name("user:ana", "Ana Thistledown")
    ns.tokens.create("host", name="The shop")
    ns.memories.erase(ns.remember("I collect stamps.").id)
    ns.memories.update(ns.remember("I own a kayak.", scope="user:ana", key="craft").id, "I own a canoe.")
    for text in (BOAT, "I live in Rome.", "I might move to Lisbon."):
        ns.record.message(text, speaker="Ana", metadata={"channel": "sms"}, **ANA)
    ns.record.document("Moorings cost little.", title="Harbour", key="harbour", **ANA)
    ns.record.task("Book a berth", outcome="failure", error="token=" + "fake-otter-4471", **ANA)
    ns.record.message("Never mention pricing.", scope="user:bo")
    cards = {card.text: card.id for card in ns.learn().waiting}
    ns.inbox.approve(cards[BOAT])
    ns.inbox.dismiss(cards["I live in Rome."], "A holiday.")
    ns.settings.update(pool_patterns=True)
    ns.record.task("Pay the yard", outcome="failure", tools=["ledger"], error="timed out", **ANA)
    ns.record.outcome(ns.record.action("Sent a reminder", **ANA).id, label="engaged")
    ns.impact.start_trial(ns.inbox.approve(ns.learn().waiting[0].id).memory_id)
    ns.context("My boat?", **ANA)
    ns.learn()
    ns.graph.schema("*")
    with ns._space.transaction(write=True) as tx:  # What a language model's run leaves behind.
        tx.insert(readings, [{"seq": tx.counters.seq, "batch": tx.counters.seq, "done": True, "failures": 0}])
        briefings.write(tx, "s1", briefings.Briefing("user:ana"))
        tx.insert(agendas, [{"crew": "quick", "seen": 0, "visited": 0, "timers": {}}])
        tx.insert(model_usage, [{"day": tx.now, "calls": 1, "tokens": 100}])


def rows(db, workspace="default"):
    found = {name: sql(db, f"SELECT * FROM {name} WHERE workspace = '{workspace}'") for name in schema.tables}
    return {name: sorted(unordered, key=repr) for name, unordered in found.items()}


def test_erasing_a_workspace_empties_every_table_and_spares_the_others(ns, db):
    for space in (ns, ns.workspace("other")):
        fill_every_table(space)
    other = rows(db, "other")
    assert [name for name, found in rows(db).items() if not found] == []
    assert not ns.erase(workspace=True).again
    assert {name for name, found in rows(db).items() if found} == {
        "workspaces",
        "settings",
        "tombstones",
        "model_usage",
    }
    assert "Ana" not in str(rows(db))
    assert rows(db, "other") == other


def test_erasing_a_scope_leaves_the_others_whole_and_its_export_stays_out_pitfall_19(ns, db, on_disk, tmp_path):
    fill_every_table(ns)
    ns.export(tmp_path / "all.jsonl")
    ns.export(before := tmp_path / "before.jsonl", "user:bo")
    ns.erase(scope="user:ana")
    assert [word for word in (b"user:ana", b"thistledown", b"canoe", b"kayak", b"lisbon") if word in on_disk()] == []
    assert ns.import_(tmp_path / "all.jsonl").added == 0
    assert "user:ana" not in str(rows(db))
    ns.export(after := tmp_path / "after.jsonl", "user:bo")
    assert after.read_text() == before.read_text()


@pytest.mark.parametrize(
    "what", [{}, {"scope": ""}, {"scope": "*"}, {"session": ""}, {"scope": "user:ana", "workspace": True}]
)
def test_an_empty_or_unclear_target_is_refused_pitfall_19(ns, what):
    ns.record.message("Hello", **ANA)
    with pytest.raises(InvalidInput):
        ns.bind("user:ana").erase(**what)
    assert ns.status().events == 1


@pytest.mark.parametrize("what", ["memory", {"session": "s1"}, {"scope": "user:ana"}, {"workspace": True}], ids=str)
def test_the_word_leaves_every_byte_and_does_not_come_back_pitfall_20(ns, source, tmp_path, on_disk, clock, what):
    def pad(seed):  # Rows of many sizes on both sides, so that pages split and leave copies behind.
        sizes = random.Random(seed).choices(range(1, 200), k=150)
        ns.record.messages([{"role": "tool", "content": f"log {size} " * size} for size in sizes], scope="user:bo")

    ns.settings.update(scope="user:ana", folder=tmp_path)
    pad(1)
    ns.import_(source)
    boat = next(memory for memory in ns.learn().learned if memory.text == BOAT)
    pad(2)
    ns.export(earlier := tmp_path / "earlier.jsonl")
    assert ns.search("Quillfeather", scope="*")
    for _ in range(2):
        assert not (ns.memories.erase(boat.id) if what == "memory" else ns.erase(**what)).again
        assert b"quillfeath" not in on_disk()
    clock.advance(days=1)
    assert ns.import_([source, earlier]).problems == ns.learn().errors == []
    ns.export(later := tmp_path / "later.jsonl")
    shown = [ns.search("Quillfeather boat", scope="*"), ns.context("My boat?", scope="user:ana"), later.read_text()]
    assert "Quillfeather" not in f"{shown} {(tmp_path / '.nightschool/MEMORY.md').read_text()}"
    assert b"quillfeath" not in on_disk()


def test_other_memories_and_other_sentences_stay_whole(ns, boat):
    ns.record.message("A boat needs a mooring.", role="assistant", **ANA)
    ns.record.message("Quillfeather is a font.", role="assistant", scope="user:bo")
    erased = ns.memories.erase(boat.id)
    assert (erased.memories, erased.blanked, texts(ns.memories.list())) == (1, 3, ["I keep bees."])
    assert ns.learn().learned == []
    assert set(texts(ns.search("bees honey Sunday lunch mooring font", scope="*", within="history"))) == {
        "[erased] I keep bees.",
        "[erased] Honey sells well.",
        "What should I do on Sunday?",
        "[erased] Pack a lunch.",
        "A boat needs a mooring.",
        "Quillfeather is a font.",
    }


def test_a_paraphrase_goes_too_in_a_reply_or_a_tool_call(ns, say, on_disk):
    (memory,) = say("I am allergic to walnuts.", session="s1").learned
    call = {"function": {"name": "note", "arguments": {"text": "user is allergic to walnuts"}}}
    reply = {"role": "assistant", "content": "Since walnuts make you allergic, try figs.", "tool_calls": [call]}
    ns.record.messages([reply], session="s2")
    ns.memories.erase(memory.id)
    assert b"walnut" not in on_disk()


def test_replies_stay_blank_when_retention_has_removed_them_and_the_source_returns(ns, boat, source, on_disk, clock):
    ns.memories.erase(boat.id)
    ns.learn()
    clock.advance(days=1)
    ns.settings.update(retention_days=1)
    assert ns.jobs.run("retention").counts == {"removed": len(CHAT)}
    assert ns.import_(source).added
    assert b"quillfeath" not in on_disk()


def test_earlier_wordings_and_dismissed_copies_go_with_the_memory(ns, say, on_disk):
    ns.settings.update(policy="review")
    ns.inbox.dismiss(say(BOAT).waiting[0].id)
    id = ns.inbox.approve(say(BOAT).waiting[0].id).memory_id
    ns.memories.update(id, "My boat is named Saltwhistle.")
    ns.memories.erase(id)
    assert [word for word in (b"quillfeath", b"saltwhistle") if word in on_disk()] == []


def test_a_memory_that_was_also_said_elsewhere_outlives_a_session(ns, say):
    say("Keep replies short", session="s1")
    say("Keep your replies brief", session="s2")
    assert ns.erase(session="s1").memories == 0
    assert [(memory.text, len(memory.evidence)) for memory in ns.memories.list()] == [("Keep your replies brief", 1)]


def test_a_session_name_that_two_scopes_use_needs_its_scope(ns):
    for scope in ("user:ana", "user:bo"):
        ns.record.message("Hello", scope=scope, session="s1")
    with pytest.raises(InvalidInput, match="scope"):
        ns.erase(session="s1")
    assert (ns.erase(**ANA).events, list(ns.scopes.list())) == (1, ["user:bo"])


def test_an_open_reader_is_reported_and_erasing_again_finishes(ns, boat, db, on_disk, monkeypatch):
    monkeypatch.setattr(sqlite, "_SCRUB_WAIT_MS", 10)
    monkeypatch.setattr(postgres, "_SCRUB_WAIT_SECONDS", 0.01)
    on_sqlite = isinstance(db, Path)
    with connect(db) as reader:
        reader.execute("BEGIN" if on_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        reader.execute("SELECT count(*) FROM events").fetchall()
        erased = ns.memories.erase(boat.id)
        assert (erased.clean, erased.again) == (False, True)
    erased = ns.memories.erase(boat.id)
    assert (erased.clean, erased.again) == (on_sqlite, False)
    assert b"quillfeath" not in on_disk()


def test_what_is_erased_while_a_learner_reads_it_is_not_learned(ns, boat, on_disk):
    def summarise(events, known):
        if boat in ns.memories.list():
            ns.memories.erase(boat.id)
        noted = {"kind": "summary", "scope": known.scope, "source": "agent", "basis": "noted", "confidence": 0.6}
        return [Proposal(text=event.text, reason="Seen.", evidence={event.id: event.text}, **noted) for event in events]

    ns.jobs.add(Learner("summaries", ("threads",), summarise))
    assert "What should I do on Sunday?" in texts(ns.learn().learned)
    assert b"quillfeath" not in on_disk()


def test_erasing_a_playbook_entry_takes_its_approach_out_of_the_task(ns, on_disk):
    ns.record.task("Export the sales report", outcome="success", approach="ask the Quillfeather warehouse weekly")
    (entry,) = ns.learn().learned
    ns.memories.erase(entry.id)
    assert b"quillfeather" not in on_disk()


def test_an_entry_that_another_session_reinforced_keeps_no_word_of_an_erased_one(ns, on_disk):
    for session, approach in (("a", "query the Quillfeather warehouse by week"), ("b", "query the warehouse by week")):
        ns.record.task("Export the sales report", outcome="success", approach=approach, session=session)
        ns.learn()
    assert [len(entry.evidence) for entry in ns.memories.list()] == [2]
    ns.erase(session="a")
    assert b"quillfeather" not in on_disk()


def test_a_lesson_that_repeats_the_request_goes_with_the_fact_in_it(ns, on_disk):
    call = {"id": "c", "function": {"name": "book", "arguments": "{}"}}
    chat = [
        {"role": "user", "content": "I live in Quimperle. Book me a dentist."},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": "Error: calendar is locked"},
    ]
    ns.record.messages(chat, session="s")
    assert sorted(memory.kind for memory in ns.learn().learned) == ["error", "fact"]
    ns.memories.erase(ns.memories.list(kind="fact")[0].id)
    assert b"quimperle" not in on_disk()


@pytest.mark.parametrize("what", ["memory", "scope"])
def test_a_file_with_no_times_does_not_bring_back_what_was_recorded_live(ns, say, clock, tmp_path, on_disk, what):
    (boat,) = say(BOAT, **ANA).learned
    ns.memories.erase(boat.id) if what == "memory" else ns.erase(scope="user:ana")
    ns.learn()
    clock.advance(days=2)
    ns.settings.update(retention_days=1)
    ns.jobs.run("retention")
    (path := tmp_path / "log.jsonl").write_text(json.dumps({"role": "user", "content": BOAT} | ANA))
    assert ns.import_(path).problems == []
    assert b"quillfeath" not in on_disk()

"""An export comes back unchanged, and any import can be previewed and repeated."""

import json
import stat

import pytest
from conftest import texts
from test_erasing import BOAT, fill_every_table, rows
from test_importers import JUNE, MAY, THREE_CHATS

from nightschool import InvalidInput
from nightschool.importers import run

MADE_AGAIN = {"event_index", "memory_vectors", "learning_watermarks", "job_runs", "readings", "model_usage"}
MADE_AGAIN |= {"triples", "triple_uses"}  # The derived ones. Those that are asserted come with their origins.
MADE_AGAIN |= {"graph_schemas", "results", "outcomes", "votes", "agendas"}


@pytest.fixture
def exported(ns, tmp_path):
    def exported(space, scope=None):
        space.export(path := tmp_path / f"{len(list(tmp_path.iterdir()))}.jsonl", scope)
        return path

    return exported


@pytest.fixture
def full(ns, exported):
    fill_every_table(ns)
    return exported(ns)


@pytest.fixture
def copy(ns):
    return ns.workspace("copy")


def test_an_export_carries_every_table_that_is_not_made_again(copy, full, db):
    copy.import_(full)
    original, restored = ({name: len(found) for name, found in rows(db, name).items()} for name in ("default", "copy"))
    assert all(original.values())
    assert {name for name in original if restored[name] != original[name]} == MADE_AGAIN | {"briefings", "tokens"}


@pytest.mark.parametrize("scope", [None, "user:ana"])
def test_an_export_comes_back_unchanged_even_after_learning_and_importing_again(ns, copy, full, exported, clock, scope):
    path = exported(ns, scope)
    clock.advance(days=1)
    for expected_new in (True, False):
        result = copy.import_(path)
        assert (bool(result.added), result.problems, copy.learn().errors) == (expected_new, [], [])
        assert exported(copy, scope).read_text() == path.read_text()
    assert copy.memories.list(status=None) == ns.memories.list(status=None, scope=scope)
    assert copy.inbox.list(status=None) == ns.inbox.list(status=None, scope=scope)
    assert copy.context("My boat?", scope="user:ana") == ns.context("My boat?", scope="user:ana")
    assert ("user:bo" in path.read_text()) == (scope is None)


def test_an_import_merges_with_what_is_there_and_leaves_its_settings(ns, copy, say, exported):
    ns.settings.update(policy="auto", retention_days=1)
    say("I keep bees.", "I live in Rome.", at="2021-01-01T00:00Z")
    for text in ("I keep bees.", "I live in Oslo."):
        copy.remember(text)
    copy.import_(exported(ns))
    assert sorted(texts(copy.memories.list())) == ["I keep bees.", "I live in Oslo."]
    assert (copy.settings.get().policy, copy.settings.get().retention_days) == ("balanced", None)


def test_a_history_that_both_workspaces_hold_is_not_doubled(ns, copy, exported):
    for space in (ns, copy):
        space.record.messages([{"role": "user", "content": "Hello", "at": MAY}], session="s")
    assert copy.import_(exported(ns)).added == 0


def test_settings_that_refuse_recording_do_not_refuse_their_own_export(ns, copy, say, exported):
    say("I keep bees.")
    chosen = ns.settings.update(privacy="disabled", require_scope=True)
    assert (copy.import_(exported(ns)).added, copy.settings.get(), len(copy.memories.list())) == (1, chosen, 1)


def test_the_operators_settings_neither_leave_nor_arrive(ns, copy, exported, tmp_path):
    ns.settings.update(folder=tmp_path, max_daily_calls=7)
    path = exported(ns)
    assert "setting" not in path.read_text()
    path.write_text(path.read_text() + json.dumps({"setting": "folder", "scope": "global", "value": str(tmp_path)}))
    copy.import_(path)
    assert copy.settings.get().folder is None


def test_damaged_lines_are_reported_by_number_and_the_rest_is_imported(ns, copy, full, exported):
    header, *lines = full.read_text().splitlines()
    memory = next(line for line in map(json.loads, lines) if "memory" in line)
    damaged = [
        {"event": {"kind": "dream"}, "digest": 1},
        {"setting": "policy", "scope": "global", "value": "lenient"},
        *(
            memory | {"memory": memory["memory"] | {"id": "x", "kind": "fact", **fault}}
            for fault in ({"at": "9999-12-31T00:00:00Z"}, {"reinforced": 10**30}, {"scope": "*"})
        ),
        7,
    ]
    full.write_text("\n".join([header, *map(json.dumps, damaged), lines[0][:20], *lines]))
    assert [problem.line for problem in copy.import_(full).problems] == list(range(2, len(damaged) + 3))
    assert exported(copy).read_text() == exported(ns).read_text()


def test_a_secret_that_was_typed_into_an_export_is_not_stored(copy, full, on_disk):
    secret = "password=" + "fake-heron-9921"
    edited = full.read_text()
    for value in (BOAT, "Ana", "Ana Thistledown", "craft", "s1", "A holiday."):
        edited = edited.replace(f'"{value}"', f'"{secret}"')
    full.write_text(edited)
    assert copy.import_(full).added
    assert b"heron" not in on_disk()


def test_an_export_from_a_newer_version_is_refused(copy, full):
    full.write_text(full.read_text().replace('"nightschool":1', '"nightschool":2'))
    result = copy.import_(full)
    assert (result.added, "newer version" in result.problems[0].message) == (0, True)


def test_a_dry_run_tells_what_would_happen_and_writes_nothing(copy, full, db):
    preview = copy.import_(full, dry_run=True)
    assert not any(rows(db, "copy").values())
    assert preview == copy.import_(full)


@pytest.mark.sqlite
def test_an_export_is_for_its_owner_alone_and_never_overwrites_the_database(ns, exported, db):
    assert stat.S_IMODE(exported(ns).stat().st_mode) == 0o600
    for path in (db, f"{db}-wal", db.parent, db.parent / "missing" / "out.jsonl"):
        with pytest.raises(InvalidInput, match="cannot write"):
            ns.export(path)


def test_three_chats_give_two_sessions_and_a_second_import_adds_nothing_pitfall_36(ns, tmp_path):
    (path := tmp_path / "conversations.json").write_text(json.dumps(THREE_CHATS))
    first, second = ns.import_(path), ns.import_(path)
    assert (first.sessions, first.added, second.added, second.skipped, second.problems) == (2, 4, 0, 4, [])
    assert {(hit.text, hit.role, hit.at) for hit in ns.search("stoneware noted glaze celadon tenmoku")} == {
        ("I fire stoneware.", "user", MAY),
        ("Noted.", "assistant", MAY),
        ("Suggest a glaze.", "user", JUNE),
        ("Celadon.", "assistant", JUNE),
    }


def test_an_interrupted_import_is_finished_by_the_next(ns, tmp_path):
    def interrupt(done, total):
        if ns.scopes.list():
            raise KeyboardInterrupt

    messages = (json.dumps({"role": "user", "content": f"Line {n} {'.' * 200}", "session": "s"}) for n in range(2100))
    (path := tmp_path / "long.jsonl").write_text("\n".join(messages))
    with pytest.raises(KeyboardInterrupt):
        ns.import_(path, progress=interrupt)
    assert 0 < ns.status().events < 2100
    ns.import_(path)
    assert (ns.import_(path).added, ns.status().events) == (0, 2100)


def test_an_export_whose_lines_alternate_is_imported_in_batches(ns, say, tmp_path, monkeypatch):
    say(*(f"My {pet}'s name is Rex." for pet in ("dog", "cat", "horse", "parrot", "goat", "rabbit")))
    ns.export(path := tmp_path / "mixed.jsonl")
    header, *lines = path.read_text().splitlines()
    path.write_text("\n".join([header, *(line for pair in zip(lines[:6], lines[6:12], strict=True) for line in pair)]))
    opened, real = [], run.open_ledger
    monkeypatch.setattr(run, "open_ledger", lambda space: opened.append(space) or real(space))
    other = ns.workspace("other")
    assert (other.import_(path).added, len(other.memories.list()), len(opened)) == (6, 6, 1)

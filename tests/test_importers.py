"""Reading outside formats: what is kept, under which ids, and what happens to damaged files."""

import io
import json
import os
import subprocess
import tracemalloc
import zipfile
from datetime import UTC, datetime
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nightschool.importers import rows
from nightschool.importers.files import Found, find_files, read_file
from nightschool.importers.projects import project_scope
from nightschool.model.results import Problem
from nightschool.record.messages import read_message

MAY = datetime(2024, 5, 6, 7, 8, 9, tzinfo=UTC)
JUNE = datetime(2024, 6, 1, tzinfo=UTC)
seeded = settings(
    derandomize=True, deadline=None, max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=8,
)


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, str | bytes) else json.dumps(content))
    return buffer.getvalue()


@pytest.fixture
def load(tmp_path):
    """Writes a file and returns its drafts and problems, checking that the progress adds up."""

    def load(content, name="history.json", **options):
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        path, steps = tmp_path / name, []
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        items = list(read_file(path, advance=steps.append, **options))
        assert sum(steps) == path.stat().st_size
        return [i.draft for i in items if isinstance(i, Found)], [i for i in items if isinstance(i, Problem)]

    return load


@pytest.fixture
def read(load):
    def read(content, name="history.json"):
        drafts, problems = load(content, name)
        assert problems == []
        return drafts

    return read


def said(drafts):
    return [(draft.role, draft.text) for draft in drafts]


def texts(drafts):
    return [draft.text for draft in drafts]


def ids(drafts):
    return [draft.id for draft in drafts]


def user(text, **more):
    return {"role": "user", "content": text, **more}


# ChatGPT


def node(parent, role, text, at=None, **more):
    content = {"content_type": "text", "parts": [text]} if isinstance(text, str) else text
    message = {"author": {"role": role}, "content": content, "create_time": at and at.timestamp(), **more}
    return {"parent": parent, "message": message}


def chat(id, at, current, **nodes):
    mapping = {"root": {"parent": None, "message": None}, **nodes}
    return {"id": id, "title": id, "create_time": at.timestamp(), "current_node": current, "mapping": mapping}


THREE_CHATS = [
    chat("kiln", MAY, "b", a=node("root", "user", "I fire stoneware.", MAY), b=node("a", "assistant", "Noted.")),
    chat("empty", MAY, "root"),
    chat(
        "glaze",
        JUNE,
        "kept",
        a=node("root", "user", "Suggest a glaze.", JUNE),
        kept=node("a", "assistant", "Celadon.", JUNE),
        dropped=node("a", "assistant", "Tenmoku.", JUNE),
    ),
]


def test_an_export_gives_the_kept_branches_with_their_dates_and_the_same_ids_again(read):
    drafts = read(THREE_CHATS)
    assert [(d.session, d.role, d.text, d.at) for d in drafts] == [
        ("kiln", "user", "I fire stoneware.", MAY),
        ("kiln", "assistant", "Noted.", MAY),
        ("glaze", "user", "Suggest a glaze.", JUNE),
        ("glaze", "assistant", "Celadon.", JUNE),
    ]
    assert len(set(ids(drafts))) == 4
    assert read(THREE_CHATS, "again/conversations.json") == drafts


def test_a_split_zip_reads_as_its_json_and_its_side_files_are_passed_over(read):
    export = {
        "user.json": {"id": "u", "email": "potter@example.com"},
        "conversations-000.json": THREE_CHATS[:2],
        "conversations-001.json": THREE_CHATS[2:],
        "message_feedback.json": [{"id": "f", "conversation_id": "kiln", "content": "{}"}],
        "shared_conversations.json": [],
        "chat.html": "<html>",
        "file-1.png": b"\x89PNG\0",
        "__MACOSX/._conversations-000.json": b"\0\5",
    }
    assert read(zipped(export), "export.zip") == read(THREE_CHATS)


def test_custom_instructions_come_once_without_the_preamble(read):
    content = {"content_type": "user_editable_context", "user_profile": "The user said:\n```I teach pottery.```"}
    hidden = {"is_visually_hidden_from_conversation": True}
    chats = [chat(str(at), at, "a", a=node("root", "user", content, metadata=hidden)) for at in (JUNE, MAY)]
    assert [(d.role, d.text, d.at) for d in read(chats)] == [("user", "I teach pottery.", MAY)]


def test_chatgpt_reasoning_and_hidden_lines_are_left_out_and_tools_keep_their_role(read):
    spoken = {"content_type": "multimodal_text", "parts": [{"asset_pointer": "x"}, {"text": "Convert cone 6."}]}
    nodes = {
        "a": node("root", "system", "Be brief."),
        "b": node("a", "user", spoken),
        "c": node("b", "assistant", {"content_type": "thoughts", "parts": ["Hmm."]}),
        "d": node("c", "assistant", {"content_type": "code", "text": "cone(6)"}, recipient="python"),
        "e": node("d", "tool", {"content_type": "execution_output", "text": "1222"}),
        "f": node("e", "assistant", "1222 C.\ue200cite\ue202turn0search1\ue201"),
    }
    drafts = read([chat("c", MAY, "f", **nodes)])
    assert said(drafts) == [("user", "Convert cone 6."), ("assistant", ""), ("tool", "1222"), ("assistant", "1222 C.")]
    assert drafts[1].data["tool_calls"][0]["arguments"] == "cone(6)"


def test_a_damaged_message_spares_the_rest_of_its_chat(load):
    nodes = {"a": node("root", "user", "One"), "b": node("a", "user", 7), "c": None, "d": node("c", "user", "Two")}
    drafts, problems = load([THREE_CHATS[1], chat("c", MAY, "d", **nodes)])
    assert texts(drafts) == ["One", "Two"]
    assert [problem.message[:9] for problem in problems] == ["record 2:"] * 2


def test_a_cycle_of_parents_ends(read):
    assert texts(read([chat("c", MAY, "b", a=node("b", "user", "One"), b=node("a", "user", "Two"))])) == ["One", "Two"]


# Claude.ai


def turn(uuid, sender, text, parent=None, **more):
    return {"uuid": uuid, "sender": sender, "text": text, "parent_message_uuid": parent, **more}


def claude_chat(*messages):
    return [{"uuid": "c", "created_at": MAY.isoformat(), "chat_messages": messages}]


def test_claude_ai_keeps_the_last_branch_where_parents_are_given(read):
    export = claude_chat(
        turn("1", "human", "I row.", "root"),
        turn("2", "assistant", "Since when?", "1"),
        turn("3", "human", "I scull.", "root"),
        turn("4", "assistant", "Single?", "3"),
        turn("5", "assistant", "Double?", "3"),
    )
    assert said(read(export)) == [("user", "I scull."), ("assistant", "Double?")]


def test_claude_ai_attachments_are_documents_and_thinking_is_left_out(read):
    blocks = [{"type": "thinking", "thinking": "Hmm."}, {"type": "text", "text": "Read."}]
    attachment = {"file_name": "club.txt", "extracted_content": "Always wear a vest."}
    drafts = read(
        claude_chat(
            turn("1", "human", "See this.", attachments=[attachment]),
            turn("2", "assistant", "Hmm. Read.", content=blocks),
        )
    )
    assert said(drafts) == [("user", "See this."), (None, "Always wear a vest."), ("assistant", "Read.")]
    assert (drafts[1].kind, drafts[1].data["title"], drafts[1].at) == ("document", "club.txt", MAY)


# Claude Code


def entry(uuid, parent, role, content, **more):
    place = {"sessionId": "s1", "cwd": "/nowhere/shop", "timestamp": MAY.isoformat()}
    return {"type": role, "uuid": uuid, "parentUuid": parent, "message": {"content": content}, **place, **more}


def result(call, text):
    return [{"type": "tool_result", "tool_use_id": call, "content": text}]


@pytest.mark.parametrize(
    ("content", "marks"),
    [
        ("Use tabs.", {"isSidechain": True}),
        ("Use tabs.", {"isMeta": True}),
        ("Use tabs.", {"isCompactSummary": True}),
        ("Use tabs.", {"origin": {"kind": "task-notification"}}),
        (result("t", "Use tabs."), {}),
        ("<command-name>/fmt</command-name>\n<command-args>tabs</command-args>", {}),
        ("<local-command-stdout>Use tabs.</local-command-stdout>", {}),
        ("<bash-stdout>Use tabs.</bash-stdout><bash-stderr></bash-stderr>", {}),
        ("<future-notice>Use tabs.</future-notice>", {}),
        ([{"type": "text", "text": "[Request interrupted by user for tool use]"}], {}),
    ],
)
def test_what_claude_code_puts_in_the_users_turn_is_not_their_words(read, content, marks):
    assert "user" not in [draft.role for draft in read(lines(entry("1", None, "user", content, **marks)), "s.jsonl")]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("<system-reminder>Plan mode.</system-reminder>\nUse uv.", "Use uv."),
        (
            [{"type": "text", "text": "<ide_selection>x</ide_selection>"}, {"type": "text", "text": "Use uv."}],
            "Use uv.",
        ),
        ("<user-memory-input>Use uv.</user-memory-input>", "Use uv."),
        ("What is a <system-reminder> tag?", "What is a <system-reminder> tag?"),
        ("<nav-bar>x</nav-bar> is broken", "<nav-bar>x</nav-bar> is broken"),
    ],
)
def test_the_users_words_stay_beside_injected_text(read, content, words):
    assert said(read(lines(entry("1", None, "user", content)), "s.jsonl")) == [("user", words)]


def test_a_prompt_typed_while_the_agent_works_is_kept(read):
    def queued(uuid, mode):
        return entry(
            uuid, None, "attachment", "", attachment={"type": "queued_command", "prompt": mode, "commandMode": mode}
        )

    assert said(read(lines(queued("1", "prompt"), queued("2", "task-notification")), "s.jsonl")) == [("user", "prompt")]


def test_a_rewind_drops_its_branch_but_parallel_calls_and_compaction_drop_nothing(read):
    transcript = lines(
        entry("1", None, "user", "Start."),
        entry("2", "1", "assistant", "Call A."),
        entry("3", "2", "assistant", "Call B."),
        entry("4", "2", "user", result("a", "A done.")),
        entry("5", "3", "user", result("b", "B done.")),
        entry("6", "5", "assistant", "Both done."),
        entry("7", "6", "user", "Use yarn."),
        entry("8", "7", "assistant", "Yarn it is."),
        entry("9", "6", "user", "A note.", isMeta=True),
        entry("10", "9", "user", "Use bun."),
        entry("11", None, "system", "", subtype="compact_boundary", logicalParentUuid="10"),
        entry("12", "11", "user", "Summary.", isCompactSummary=True),
        entry("13", "12", "user", "Go on.", cwd="/nowhere/shop/web"),
        entry("14", "lost", "user", "Finish."),
    )
    drafts = read(transcript, "s.jsonl")
    kept = ["Start.", "Call A.", "Call B.", "A done.", "B done.", "Both done.", "Use bun.", "Go on.", "Finish."]
    assert texts(drafts) == kept
    assert {(d.session, d.scope) for d in drafts} == {("s1", "project:/nowhere/shop")}


def test_a_fork_repeats_the_events_of_its_origin(read):
    copy = entry("1", None, "user", "Start.", sessionId="s2", forkedFrom={"sessionId": "s1"})
    assert read(lines(copy), "s2.jsonl") == read(lines(entry("1", None, "user", "Start.")), "s1.jsonl")


# Codex


def rollout(*items, **header):
    meta = ("session_meta", {"id": "r1", "cwd": "/nowhere/shop", **header})
    return lines(*({"timestamp": MAY.isoformat(), "type": kind, "payload": item} for kind, item in (meta, *items)))


def item(role, *texts):
    return "response_item", {
        "type": "message",
        "role": role,
        "content": [{"type": "input_text", "text": t} for t in texts],
    }


def shown(text):
    return "event_msg", {"type": "user_message", "message": text}


def test_codex_gives_each_message_once_without_injections(read):
    log = rollout(
        item("developer", "Sandbox rules."),
        item("user", "# AGENTS.md instructions for /x\nUse tabs.", "<environment_context>zsh</environment_context>"),
        item("user", "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nyes"),
        shown("yes"),
        ("response_item", {"type": "reasoning", "summary": []}),
        ("response_item", {"type": "function_call", "name": "shell", "arguments": "{}", "call_id": "c"}),
        ("response_item", {"type": "function_call_output", "call_id": "c", "output": "ok"}),
        item("user", "yes"),
    )
    drafts = read(log, "r.jsonl")
    assert said(drafts) == [("user", "yes"), ("assistant", ""), ("tool", "ok"), ("user", "yes")]
    assert len(set(ids(drafts))) == 4
    assert {(d.session, d.scope, d.at) for d in drafts} == {("r1", "project:/nowhere/shop", MAY)}


def test_codex_drops_turns_that_were_rolled_back(read):
    undo = ("event_msg", {"type": "thread_rolled_back", "num_turns": 1})
    log = rollout(
        item("user", "Start."), item("user", "Use yarn."), item("assistant", "Yarn."), undo, item("user", "Bun.")
    )
    assert texts(read(log, "r.jsonl")) == ["Start.", "Bun."]


def test_codex_sub_agents_are_left_out(read):
    assert read(rollout(item("user", "Review this."), source={"subagent": "review"}), "r.jsonl") == []


def test_codex_logs_with_only_events_or_bare_items_are_read(read):
    assert said(read(rollout(shown("Start.")), "r.jsonl")) == [("user", "Start.")]
    bare = lines({"id": "r0", "timestamp": MAY.isoformat(), "instructions": None}, item("user", "Start.")[1])
    assert [(d.session, d.text, d.at) for d in read(bare, "r.jsonl")] == [("r0", "Start.", MAY)]


# mem0, plain messages and documents

MEMORIES = [
    {"id": "1", "memory": "Keeps goats", "user_id": "ida", "agent_id": "vet", "created_at": MAY.isoformat()},
    {"id": "2", "memory": "Asks for weights", "agent_id": "vet", "metadata": {"farm": 3}},
    {"id": "3", "memory": "Closed on Sundays"},
]


@pytest.mark.parametrize(
    "export", [MEMORIES, lines(*MEMORIES), {"results": MEMORIES, "relations": [1]}, {"count": 3, "results": MEMORIES}]
)
def test_mem0_memories_become_notes_in_their_owners_scope(read, export):
    drafts = read(export)
    assert [(d.kind, d.scope) for d in drafts] == [("note", "user:ida"), ("note", "agent:vet"), ("note", None)]
    assert (drafts[0].at, drafts[0].data, drafts[1].metadata["farm"]) == (MAY, {"source": "import"}, 3)


def test_a_flat_message_keeps_its_own_fields(read):
    [draft] = read([user("Hi", id="m1", timestamp=MAY.isoformat(), speaker="Ida", session="s", scope="user:ida")])
    assert (draft.id, draft.at, draft.speaker, draft.session, draft.scope) == ("m1", MAY, "Ida", "s", "user:ida")


def test_a_message_with_no_time_takes_its_neighbours(read):
    log = [user("a"), user("b", at=MAY.isoformat()), user("c"), user("d", created_at=JUNE.timestamp())]
    assert [d.at for d in read(log)] == [d.at for d in read({"messages": log})] == [MAY, MAY, MAY, JUNE]


@pytest.mark.parametrize(
    "time",
    [
        1714979289,
        "1714979289000",
        "2024-05-06 09:08:09+02:00",
        "Mon, 06 May 2024 07:08:09 GMT",
        "2024/05/06 07:08:09 UTC",
    ],
)
def test_times_are_read_in_any_unambiguous_spelling(read, time):
    assert read([user("a", timestamp=time)])[0].at == MAY


@pytest.mark.parametrize("time", ["05/06/2024", "13/05/24", "yesterday", "May 2024", 45418, ["x"]])
def test_a_doubtful_time_is_a_problem(load, time):
    drafts, [problem] = load(lines(user("a"), user("b", at=time)), "log.jsonl")
    assert (texts(drafts), problem.line) == (["a"], 2)
    assert "ISO 8601" in problem.message


def test_conversations_that_look_alike_share_no_ids(read):
    alike = [{"messages": [user("hi", id=1), user("yes", id=2)]}] * 2 + [[user("hi"), user("no")]]
    drafts = read(lines(*alike), "log.jsonl")
    assert (len(set(ids(drafts))), len({d.session for d in drafts})) == (6, 3)


def test_an_id_does_not_depend_on_spelling_or_on_extra_fields(read):
    respelled = {
        "content": [{"type": "text", "text": "a"}],
        "role": "User",
        "time": "2024-05-06T09:08:09+02:00",
        "n": 1,
    }
    assert read([respelled]) == read([user([{"type": "text", "text": "a"}], at=MAY.timestamp())])


def test_files_share_no_ids_once_they_differ(read):
    one, other = (read([user("hi"), user(word), user("yes")], f"{word}.json") for word in ("tea", "coffee"))
    assert set(ids(one[1:])).isdisjoint(ids(other))


@seeded
@given(
    st.lists(
        st.builds(
            user,
            st.sampled_from(["yes", "no"]),
            at=st.sampled_from([None, MAY.isoformat(), JUNE.isoformat()]),
            session=st.sampled_from([None, "a"]),
        ),
        min_size=2,
    ),
    st.data(),
)
def test_ids_are_distinct_and_stay_when_a_file_is_moved_and_grows(read, log, data):
    cut = data.draw(st.integers(1, len(log)))
    grown = ids(read(json.dumps(log, indent=2), "moved/renamed.json"))
    assert len(set(grown)) == len(log)
    assert ids(read(lines(*log[:cut]), "log.jsonl")) == grown[:cut]


def test_wrapped_text_blocks_are_unwrapped():
    assert texts(read_message(user([{"type": "text", "text": {"value": "Hi", "annotations": []}}]))) == ["Hi"]


def test_a_document_is_keyed_by_its_path_and_dated_by_its_file(tmp_path):
    path = tmp_path / "rota.md"
    path.write_bytes(b"\xef\xbb\xbf---\r\ntags: x\r\n---\r\n# Milking rota\r\nAt six.")
    os.utime(path, (MAY.timestamp(), MAY.timestamp()))
    [(draft, _, _)] = read_file(path)
    assert (draft.kind, draft.id, draft.key, draft.at) == ("document", None, str(path.resolve()), MAY)
    assert draft.data == {"title": "Milking rota", "kind": "knowledge"}


# Damage and limits


@pytest.mark.parametrize("name", ["log.jsonl", "log.json"])
@pytest.mark.parametrize("damage", ['{"role": "user", "content": "hunter2', '{"role": "hunter2", "content": "x"}', "7"])
def test_a_damaged_line_is_reported_without_its_content(load, name, damage):
    drafts, [problem] = load(lines(user("a")) + f"\n{damage}\n" + lines(user("b")), name)
    assert (texts(drafts), problem.line) == (["a", "b"], 3)
    assert problem.file.endswith(name) and "hunter2" not in problem.message


@pytest.mark.parametrize("damage", ['{"role": oops}', '{"role": "user"', '{"role": "us', "oops", "null"])
def test_a_damaged_record_in_an_array_spares_the_others(load, damage):
    drafts, [problem] = load(f"[\n {json.dumps(user('a'))},\n {damage},\n {json.dumps(user('b'))}\n]")
    assert (texts(drafts), problem.line, problem.message[:9]) == (["a", "b"], 3, "record 2:")


@pytest.mark.parametrize("cut", [1, 10])
def test_a_cut_off_array_gives_what_came_before(load, cut):
    drafts, [problem] = load(json.dumps([user("a"), user("b")])[:-cut])
    assert texts(drafts)[:1] == ["a"] and "cut off" in problem.message


def test_odd_values_that_exports_hold_are_read(read):
    text = '\ufeff[{"role": "user", "content": "a\\udc00 \\ud83d\\u0000", "score": NaN, "n": 1' + "0" * 30 + "}]"
    assert texts(read(text)) == ["a\ufffd \ufffd\ufffd"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", json.dumps([user("a")]).encode("utf-16"), "UTF-8"),
        ("a.json", '[{"role": "user", "content": "é"}]'.encode("latin-1"), "UTF-8"),
        ("a.md", "é".encode("latin-1"), "UTF-8"),
        ("a.txt", b"a\0b", "binary"),
        ("a.txt", "a" * 2_000_001, "longer than"),
        ("a.json", {"name": "x"}, "known format"),
        ("a.csv", "a,b\n1,2", "known format"),
        ("a.json", "", "empty"),
        ("a.json", "[" * 100_000, "nested"),
        ("a.zip", zipped({"conversations.json": THREE_CHATS})[:-30], "zip is damaged"),
        ("a.zip", zipped({"user.json": {}}), "known format"),
        ("a.zip", zipped({"a.json": " " * 70_000_000}), "unpacks to more"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_an_unreadable_file_is_one_problem_that_names_the_cause(load, name, content, cause):
    drafts, [problem] = load(content, name)
    assert (drafts, problem.line) == ([], None)
    assert cause in problem.message


def test_a_missing_file_is_reported(tmp_path):
    [path] = find_files([tmp_path / "gone.json"])
    assert [str(problem) for problem in read_file(path)] == [f"{path}: No such file or directory"]


def test_a_line_past_a_limit_spares_the_others(load):
    log = lines(user("a"), user("x" * rows.MAX_RECORD)) + "[" * 5000 + "]" * 5000 + "\n" + lines(user("b"))
    drafts, problems = load(log, "log.jsonl")
    assert (texts(drafts), [problem.line for problem in problems]) == (["a", "b"], [2, 3])


def test_a_large_export_is_not_held_in_memory(tmp_path):
    path = tmp_path / "conversations.json"
    path.write_text(json.dumps([chat(str(n), MAY, "a", a=node("root", "user", "x" * 100_000)) for n in range(400)]))
    tracemalloc.start()
    count = sum(isinstance(found, Found) for found in read_file(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 400 and peak < path.stat().st_size / 3


@seeded
@given(st.lists(st.dictionaries(st.text(max_size=3), json_values)), st.sampled_from([None, 1]), st.integers(1, 40))
def test_records_are_the_same_wherever_a_chunk_ends(records, indent, chunk):
    with patch.object(rows, "CHUNK", chunk):
        assert [row.value for row in rows.read_values(io.StringIO(json.dumps(records, indent=indent)))] == records


def places(value):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [place for key, child in children for place in [(value, key), *places(child)]]


SAMPLES = [
    THREE_CHATS,
    claude_chat(
        turn("1", "human", "a", "root", attachments=[{"extracted_content": "b"}]), turn("2", "human", "c", "1")
    ),
    [entry("1", None, "user", "a"), entry("2", "1", "user", result("t", "b"))],
    [json.loads(line) for line in rollout(item("user", "a"), shown("a")).splitlines()],
    MEMORIES,
    [user("a", id="1", session="s", at=MAY.isoformat()), {"id": "c", "scope": "user:a", "messages": [user("b")]}],
]


@settings(seeded, max_examples=600)
@given(st.sampled_from(SAMPLES), json_values, st.data())
def test_no_wrong_field_raises(load, sample, value, data):
    sample = json.loads(json.dumps(sample))
    holder, key = data.draw(st.sampled_from(places(sample)))
    holder[key] = value
    drafts, _ = load(sample)
    assert all(draft.id for draft in drafts)


@seeded
@given(st.sampled_from(["a.json", "a.zip"]), st.binary(min_size=1, max_size=4), st.data())
def test_no_damaged_bytes_raise(load, name, noise, data):
    whole = zipped({"a.json": THREE_CHATS}) if name == "a.zip" else json.dumps(THREE_CHATS).encode()
    at = data.draw(st.integers(0, len(whole)))
    drafts, problems = load(whole[:at] + noise + whole[at + len(noise) :], name)
    assert drafts or problems


# Folders and projects


def test_a_folder_gives_its_importable_files_in_order(tmp_path, load):
    wanted = ["a/s.jsonl", "a/sessions-index.json", "b.md"]
    for name in [
        *wanted,
        "a/s/subagents/x.jsonl",
        "a/s/tool-results/x.txt",
        ".git/x.json",
        "node_modules/x.md",
        "x.png",
    ]:
        assert load({"entries": []}, name, named=False)[1] == []
    assert find_files([tmp_path, tmp_path / "b.md"]) == [tmp_path / name for name in wanted]


def test_subfolders_and_linked_worktrees_share_their_repositorys_scope(tmp_path):
    main, linked = tmp_path / "main", tmp_path / "linked"
    (main / "web").mkdir(parents=True)
    git = ["git", "-C", main, "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for command in (["init"], ["commit", "--allow-empty", "-m", "a"], ["worktree", "add", linked]):
        subprocess.run(git + command, check=True, capture_output=True)
    assert {project_scope(folder) for folder in (main, main / "web", linked)} == {f"project:{main.resolve()}"}


@pytest.mark.parametrize("folder", ["/nowhere/shop", r"C:\Users\ida\shop"])
def test_a_folder_from_another_machine_names_its_own_project(folder):
    assert project_scope(folder) == f"project:{folder}"

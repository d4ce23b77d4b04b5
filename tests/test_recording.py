"""Recording: every kind of event, ids, tasks, limits, and histories that are given again."""

from datetime import UTC, datetime
from itertools import count

import pytest
from conftest import texts
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nightschool import InvalidInput, Nightschool, NotFound
from nightschool.record.cleaning import MAX_EVENT_LENGTH

CALLS = {
    "message": lambda record, text, **place: record.message(text, **place),
    "task": lambda record, text, **place: record.task(text, outcome="success", tools=["mail"], **place),
    "edit": lambda record, text, **place: record.edit("Dear Sir", text, **place),
    "feedback": lambda record, text, **place: record.feedback(text, verdict="rejected", **place),
    "document": lambda record, text, **place: record.document(text, title="Handbook", **place),
    "action": lambda record, text, **place: record.action(text, **place),
    "outcome": lambda record, text, **place: record.outcome("a1", label=text, **place),
}
_workspaces = count()


def chat(words):
    """Words in capitals are the assistant's, and those with a star the system's."""
    roles = {word: "system" if "*" in word else "assistant" if word.isupper() else "user" for word in words.split()}
    return [{"role": roles[word], "content": word} for word in words.split()]


@pytest.mark.parametrize("kind", CALLS)
def test_each_kind_keeps_its_place_is_found_at_once_and_is_idempotent_by_id(ns, kind):
    place = {"id": "e1", "scope": "user:ana", "session": "s", "task": "t", "metadata": {"channel": "sms"}}
    event = CALLS[kind](ns.record, "marmalade", at="2024-03-01T09:00+01:00", **place)
    assert (event.kind, event.at) == (kind, datetime(2024, 3, 1, 8, tzinfo=UTC))
    assert event.model_dump(include=set(place)) == place
    assert [hit.id for hit in ns.search("marmalade", scope="user:ana")] == ["e1"]
    assert CALLS[kind](ns.record, "marmalade", **place) == event
    with pytest.raises(InvalidInput, match="e1"):
        CALLS[kind](ns.record, "chutney", **place)
    assert ns.status().events == 1
    assert CALLS[kind](ns.workspace("other").record, "chutney", **place).seq == 1


def test_a_bound_handle_fills_in_scope_and_session_and_can_end_it(ns):
    record = ns.bind("user:ana", "s1").record
    assert [(event.kind, event.scope, event.session) for event in (record.message("Hi"), record.session_end("s1"))] == [
        ("message", "user:ana", "s1"),
        ("session_end", "user:ana", "s1"),
    ]


def test_an_outcome_takes_the_scope_of_its_action(ns):
    action = ns.record.action("Sent an offer", scope="member:42")
    assert ns.record.outcome(action.id, label="renewed", score=1).scope == "member:42"


def test_a_time_with_no_offset_is_read_in_the_zone_of_its_scope(ns):
    ns.settings.update(scope="user:ana", timezone="Asia/Tokyo")
    assert ns.record.message("Hi", at="2024-03-01T09:00", scope="user:ana").at == datetime(2024, 3, 1, tzinfo=UTC)


def test_a_document_is_stored_again_only_when_it_differs_from_the_last_version(ns):
    assert [ns.record.document(text, title="Hours", key="hours").seq for text in "aaba"] == [1, 1, 2, 3]


def test_require_scope_refuses_unscoped_recording(ns):
    ns.settings.update(require_scope=True)
    for call in (ns.record.message, ns.remember, ns.task, lambda text: ns.record.messages(chat(text))):
        with pytest.raises(InvalidInput, match="scope"):
            call("hello")
    assert [ns.record.message("Hi", scope=scope).seq for scope in ("user:ana", "global")] == [1, 2]


@pytest.mark.parametrize(
    "bad",
    [
        {"text": None},
        {"text": "a" * (MAX_EVENT_LENGTH + 1)},
        {"role": "owner"},
        *({"scope": scope} for scope in ("", "ana", "user:", "*", "user:a\n")),
        *({"at": at} for at in ("soon", "0001-01-01T00:00Z", datetime(2024, 1, 1))),  # noqa: DTZ001
        *({name: value} for name in ("id", "session") for value in ("", "a" * 1025)),
        *({"metadata": {"a": value}} for value in (float("nan"), object(), b"\xff", "a" * MAX_EVENT_LENGTH)),
        {"metadata": ["a"]},
    ],
    ids=lambda bad: next(iter(bad)),
)
def test_bad_input_is_refused_and_nothing_is_stored(ns, bad):
    with pytest.raises(InvalidInput):
        ns.record.message(**{"text": "Hi"} | bad)
    assert ns.status().events == 0


@pytest.mark.parametrize("bad", ["Hi", {"content": "Hi"}, {"role": "narrator", "content": "Hi"}])
def test_one_bad_message_is_named_and_stops_its_whole_batch(ns, bad):
    with pytest.raises(InvalidInput, match="message 2"):
        ns.record.messages([*chat("a"), bad])
    assert ns.status().events == 0


def test_nul_and_lone_surrogates_are_recorded_in_any_field_pitfall_34(ns, tmp_path):
    odd = "wren\x00 and \ud800"
    for call in CALLS.values():
        call(ns.record, odd, session=odd, task=odd, metadata={odd: [odd]})
    ns.record.message(odd, id=odd, speaker=odd)
    memory = ns.remember(odd, key=odd)
    assert ns.learn().errors == []
    assert len(ns.search(odd, within="history", scope="*")) == len(CALLS) + 1
    ns.export(tmp_path / "out.jsonl")
    assert ns.memories.get(memory.id).text == "wren\ufffd and \ufffd"
    for look_up in (ns.memories.get, ns.memories.erase, ns.inbox.get):
        with pytest.raises(NotFound):
            look_up(odd)


def test_our_own_context_echoed_back_teaches_nothing_pitfall_2(ns, say):
    say("I keep bees")
    before, context = ns.memories.list(), ns.context("What do I keep? Bees?").text
    assert "I keep bees" in context
    say(*[context] * 10)
    assert ns.memories.list() == before
    say(f"{context}\nI live in Leeds.")
    assert set(texts(ns.memories.list())) == {"I keep bees", "I live in Leeds."}


def test_a_task_is_reopened_by_its_id_in_another_client_and_finishes_once(ns, db, clock):
    ns.remember("Never mention pricing.", scope="user:ana")
    id = ns.task("Write to a lead", scope="user:ana", metadata={"lead": 7}).id
    clock.advance(days=3)
    with Nightschool(db, clock=clock) as later:
        task = later.task(id=id)
        assert "Never mention pricing." in task.context.text
        end = task.finish("success", messages=chat("go DONE"))
        assert (end.text, end.scope, end.task, end.metadata) == ("Write to a lead", "user:ana", id, {"lead": 7})
        stored = later.status().events
        assert later.task(id=id).finish("success", messages=chat("go DONE")) == end
        assert later.status().events == stored
    with pytest.raises(NotFound):
        ns.workspace("other").task(id=id)


def test_a_task_block_records_its_outcome_and_lets_an_exception_through(ns):
    with ns.task("Send the invoice", id="good"):
        pass
    with pytest.raises(OSError, match="jammed"), ns.task("Print the label", id="bad"):
        raise OSError("jammed")
    assert ns.task(id="good").finish("success").seq == 2
    assert ns.task(id="bad").finish("failure", error="OSError: jammed").seq == 4


@pytest.mark.parametrize(
    ("calls", "added"),
    [
        pytest.param(["a A", "a A"], "", id="the same"),
        pytest.param(["a A", "a A b B"], "b B", id="grown"),
        pytest.param(["a A b B", "b B c C"], "c C", id="trimmed"),
        pytest.param(["p* a A b B", "p* b B c"], "c", id="trimmed under its system prompt"),
        pytest.param(["a A b B c C", "A b B"], "", id="a part from the middle"),
        pytest.param(["a A b B", "a A b X"], "X", id="regenerated"),
        pytest.param(["a A b B", "a A b X", "a A b X c"], "c", id="regenerated, then grown"),
        pytest.param(["a A b B c C", "b B c X"], "X", id="trimmed and regenerated"),
        pytest.param(["a A b B c C", "a A b B c X", "B c X d"], "d", id="regenerated, then trimmed"),
        pytest.param(["a A b B", "a A x X"], "x X", id="an edited question"),
        pytest.param(["a", "b", "a A b B"], "A B", id="only the prompts were hooked"),
        pytest.param(["a A yes B", "a A yes B yes"], "yes", id="a second yes in a history"),
        pytest.param(["yes A", "yes"], "yes", id="a second yes alone"),
        pytest.param(["a WAIT OK", "b WAIT OK"], "b WAIT OK", id="the same replies to another question"),
        pytest.param(["a A", "yes OK", "b OK", "yes OK"], "yes OK", id="a second yes with the usual reply"),
    ],
)
def test_a_history_given_again_adds_only_what_is_new(ns, calls, added):
    results = [ns.record.messages(chat(words), session="s") for words in calls]
    assert texts(results[-1]) == added.split()


def test_a_session_is_known_by_its_scope_and_name(ns):
    places = [{"session": "s"}, {"session": "t"}, {"session": "s", "scope": "user:ana"}, {}, {}]
    assert [len(ns.record.messages(chat("a A"), **place)) for place in places] == [2] * 5


def test_the_transcript_of_a_hooked_session_adds_only_what_the_hooks_missed(ns):
    for text in ("a", "yes", "yes"):
        ns.record.message(text, session="s")
    transcript = [message | {"id": f"m{n}"} for n, message in enumerate(chat("a A yes B yes C yes"))]
    assert texts(ns.record.messages(transcript, session="s")) == ["A", "B", "C", "yes"]
    assert ns.record.messages(transcript, session="s") == []


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from(["yes", "no"]), st.booleans(), st.integers(0, 8)), max_size=8), st.booleans())
def test_each_message_is_stored_once_however_the_history_grows(ns, turns, trimmed):
    """A trimmed history needs replies that differ: with none, nothing tells a repeat from a retry."""
    record = ns.workspace(f"w{next(_workspaces)}").bind(session="s").record
    history, stored = [], []
    for number, (said, retried, kept) in enumerate(turns):
        history += chat(f"{said} R{number if trimmed else ''}")
        for _ in range(1 + retried):
            stored += record.messages(history[-2 - kept :] if trimmed else history)
    assert texts(stored) == [message["content"] for message in history]

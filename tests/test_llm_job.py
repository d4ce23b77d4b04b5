"""The background job: batches, watermarks, failures, the budget and the logs."""

import json
import logging
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from conftest import texts
from hypothesis import given
from hypothesis import strategies as st
from scripted import Scripted, answer, fact

from nightschool import InvalidInput, Nightschool
from nightschool.language.llm import Reply, read_json
from nightschool.learn.background.answer import Answer, read_answer
from nightschool.model.errors import ModelUnavailable, StorageError
from nightschool.review import gate

HOME = "Ich wohne in Bremen."
UNREADABLE = "the language model's reply could not be read"


@pytest.fixture
def using(db, clock):
    """Opens the database again, as a restart would, with this model."""
    with ExitStack() as opened:
        yield lambda model: opened.enter_context(Nightschool(db, llm=model, clock=clock))


def chat(ns, count, name="s1", **place):
    said = [f"What is {name} line {number}?" for number in range(count)]
    ns.record.messages([{"role": "user", "content": text} for text in said], session=name, **place)
    return said


def flat(batches):
    return sorted(text for batch in batches for text in batch)


def test_the_job_starts_after_five_minutes_and_runs_every_two_hours(ns):
    job = ns._registry.get("background")
    assert (job.first_after, job.interval) == (300, 7200)


def test_with_nothing_new_there_is_no_call(using):
    ns = using(model := Scripted())
    ns.learn()
    ns.record.message("Hello there.", role="assistant")
    ns.record.task("Book a room", outcome="failure")
    ns.learn()
    assert model.prompts == []
    chat(ns, 1)
    for _ in range(3):
        assert ns.learn().errors == []
    assert len(model.prompts) == 1


def test_one_call_holds_all_four_sources_grouped_and_cut(using):
    ns = using(model := Scripted())
    for text, session in [("Which train?", "a"), ("Which bus?", "b"), ("Which platform?", "a")]:
        ns.record.message(text, session=session)
    ns.record.task("Please sort out the van", outcome="success", title="Book the van", priority="high")
    ns.record.document("r" * 900, title="Ferry prices", kind="research")
    ns.record.document("k" * 900, title="Timetable", url="https://example.org/times")
    ns.learn()
    [shown] = [json.loads(prompt.text) for prompt in model.prompts]
    assert [[one["text"] for one in thread] for thread in shown["threads"]] == [
        ["Which train?", "Which platform?"],
        ["Which bus?"],
    ]
    assert [(one["text"], one["priority"]) for one in shown["tasks"]] == [("Book the van", "high")]
    assert [(one["title"], one.get("url"), len(one["text"])) for one in shown["documents"]] == [
        ("Ferry prices", None, 500),
        ("Timetable", "https://example.org/times", 200),
    ]


def test_threads_that_arrive_during_a_run_with_equal_times_are_all_read_once_pitfall_26(using):
    def and_more_arrive(_):
        said.extend(chat(ns, 20, "late"))
        return answer()

    ns = using(model := Scripted(and_more_arrive, answer()))
    said = [text for number in range(10) for text in chat(ns, 20, f"t{number}")]
    ns.learn()
    assert (len(model.prompts), ns.status().unread) == (4, 20)
    ns.learn()
    assert flat(model.batches) == sorted(said)
    assert ns.status().unread == 0


def test_interleaved_scopes_are_never_mixed_and_cost_no_more_calls(using):
    ns = using(model := Scripted())
    for number in range(60):
        for name in ("ana", "bo", "cy"):
            ns.record.message(f"{name} asks {number}?", scope=f"user:{name}")
    ns.learn()
    assert [{text.split()[0] for text in batch} for batch in model.batches] == [{"ana"}, {"bo"}, {"cy"}]


def test_long_messages_still_fit_twenty_to_a_call(using):
    ns = using(model := Scripted())
    for number in range(40):
        ns.record.message(f"第{number}个问题。" + "这是什么意思？" * 500)
    ns.learn()
    assert [len(batch) for batch in model.batches] == [20, 20]
    assert max(len(prompt.text.encode()) for prompt in model.prompts) < 30_000


def test_a_new_model_starts_with_the_last_day_and_since_reaches_further(ns, using, clock):
    long_ago = clock.now
    ns.record.message("Which was first?")
    clock.advance(days=3)
    ns.record.message("Which was second?")
    clock.advance(days=3)
    ns.record.message("Which was imported?", at="2021-03-10T09:00:00Z")
    ns = using(model := Scripted())
    ns.learn()
    ns.learn(since=clock.now.replace(day=12))
    ns.learn(since=long_ago.isoformat())
    ns.learn(since=long_ago)
    assert model.batches == [["Which was imported?"], ["Which was second?"], ["Which was first?"]]


def test_since_and_retry_need_a_model_and_a_model_needs_its_method(ns, db):
    for call in (lambda: ns.learn(since="2026-01-01"), ns.jobs.retry, lambda: Nightschool(db, llm=object())):
        with pytest.raises(InvalidInput):
            call()


def test_a_model_that_is_down_is_skipped_at_no_cost_however_long(using, clock):
    def refuse():
        raise ConnectionError

    ns = using(model := Scripted())
    model.check = refuse
    said = chat(ns, 2)
    for _ in range(4):
        assert ns.learn().errors == ["the language model is down (ConnectionError)"]
        clock.advance(days=1)
    assert (model.prompts, ns.jobs.set_aside()) == ([], [])
    del model.check
    ns.learn()
    assert model.batches == [said]


def test_thinking_and_fences_are_read_and_a_cut_off_reply_keeps_its_input_pitfall_27(using):
    whole = answer(fact(HOME))
    ns = using(model := Scripted(f'<think>{{"facts": 1}}</think>Sure!\n```json\n{whole}\n```', whole[:-30], answer()))
    ns.record.message(HOME)
    assert texts(ns.learn().learned) == [HOME]

    said = chat(ns, 1)
    assert ns.learn().errors == [UNREADABLE]
    assert (ns.status().problems, ns.status().unread) == ([f"background failed: {UNREADABLE}"], 1)
    ns.learn()
    assert model.batches[1:] == [said, said]
    assert (ns.status().problems, ns.status().unread) == ([], 0)


@pytest.mark.parametrize(
    "step",
    ["", "I cannot help.", "[]", '{"facts": [{"fact": 1}]}', f"<think>{answer()}", '{"facts":' + "[" * 9999, None,
     TimeoutError("Bremen"), KeyError("Bremen")],
    ids=lambda step: repr(step)[:30],
)  # fmt: skip
def test_a_failure_is_not_retried_in_its_run_and_never_reaches_the_host(using, step):
    ns = using(model := Scripted(step))
    chat(ns, 100)
    [error] = ns.learn().errors
    assert error.startswith("the language model") and "Bremen" not in error
    assert (len(model.prompts), ns.status().unread) == (1, 100)


def test_a_batch_that_fails_three_runs_is_set_aside_and_can_be_run_again(using):
    ns = using(model := Scripted("?", "?", "?", answer(), answer(fact(HOME))))
    event = ns.record.message(HOME, scope="user:ana")
    said = chat(ns, 1, scope="user:bo")
    for _ in range(5):
        ns.learn()
    assert model.batches == [[HOME], [HOME], [HOME], said]
    assert [(batch.scope, batch.events) for batch in ns.jobs.set_aside()] == [("user:ana", [event.id])]
    assert "set aside" in ns.status().problems[0]

    assert ns.jobs.retry().error is None
    assert model.batches[4:] == [[HOME]]
    assert (texts(ns.memories.list()), ns.jobs.set_aside(), ns.status().problems) == ([HOME], [], [])


def test_a_save_that_fails_moves_no_watermark(using, monkeypatch):
    def full_disk(*_):
        raise StorageError("the disk is full")

    ns = using(Scripted(answer(fact(HOME))))
    ns.record.message(HOME)
    with monkeypatch.context() as patch:
        patch.setattr(gate, "submit", full_disk)
        assert ns.learn().errors == ["the disk is full"]
    ns.learn()
    assert [(memory.text, memory.reinforced) for memory in ns.memories.list()] == [(HOME, 0)]


def test_two_workers_on_one_batch_store_it_once(using):
    both_asked = threading.Barrier(2, timeout=60)
    wordings = iter(["I am a left-handed cellist", "I am a cellist"])

    def reply(_):
        both_asked.wait()
        return answer(fact(next(wordings), "personal_fact", "As a left-handed cellist"))

    workers = [using(Scripted(reply)) for _ in range(2)]
    workers[0].record.message("As a left-handed cellist, which bow should I buy?")
    with ThreadPoolExecutor() as pool:
        assert [report.errors for report in pool.map(Nightschool.learn, workers)] == [[], []]
    assert len(workers[0].memories.list()) == 1


def test_what_is_erased_during_a_call_is_not_learned(using, on_disk):
    def erase_then_reply(_):
        ns.erase(scope="user:ana")
        return answer(fact(HOME))

    ns = using(Scripted(erase_then_reply))
    ns.record.message(HOME, scope="user:ana")
    assert ns.learn().errors == []
    assert ns.memories.list() == []
    assert b"bremen" not in on_disk() and b"user:ana" not in on_disk()


def test_what_is_erased_during_the_health_check_is_not_sent(using):
    ns = using(model := Scripted())
    model.check = lambda: ns.erase(session="s1")
    ns.record.message(HOME, session="s1")
    assert (ns.learn().errors, model.prompts) == ([], [])


WRITER = """
import sys
from nightschool import Nightschool
with Nightschool(sys.argv[1]) as ns:
    for number in range(100):
        ns.record.message(f"Line {number}?", session=sys.argv[2])
"""


def test_four_processes_write_while_a_call_is_under_way_pitfall_25(using, db):
    exits = []

    def slow(_):
        writers = [subprocess.Popen([sys.executable, "-c", WRITER, db, f"w{number}"]) for number in range(4)]
        exits.extend(writer.wait() for writer in writers)
        return answer(fact(HOME))

    ns = using(Scripted(slow))
    ns.record.message(HOME)
    assert texts(ns.learn().learned) == [HOME]
    assert (exits, ns.status().events) == ([0] * 4, 401)


def test_a_slow_call_holds_up_neither_other_learning_nor_stopping(using):
    asked, released, learned = threading.Event(), threading.Event(), threading.Event()

    def hang(_):
        asked.set()
        released.wait(60)
        return answer()

    ns = using(Scripted(hang))
    ns.settings.update(intervals={"background": 0.1})
    chat(ns, 1)
    before = set(threading.enumerate())
    ns.start()
    assert asked.wait(60)
    ns.record.message("I keep bees.")
    assert any(ns.memories.list() or learned.wait(0.1) for _ in range(300))
    ns.stop()
    [left_behind] = [thread for thread in set(threading.enumerate()) - before if thread.name == "nightschool"]
    released.set()
    left_behind.join()


def test_a_failing_model_cannot_outspend_the_budget_across_restarts_pitfall_28(using, clock):
    ns = using(model := Scripted(RuntimeError()))
    ns.settings.update(max_daily_calls=3)
    chat(ns, 500)
    for _ in range(6):
        report = (ns := using(model)).learn()
    assert "budget" in report.errors[0]
    assert len(model.prompts) == ns.status().budget.calls == 3
    clock.now = ns.status().budget.resets_at
    ns.learn()
    assert (len(model.prompts), ns.status().budget.calls) == (4, 1)


def test_workers_share_one_budget_because_each_call_is_reserved_first(using):
    model = Scripted()
    workers = [using(model) for _ in range(4)]
    workers[0].settings.update(max_daily_calls=2)
    chat(workers[0], 300)
    with ThreadPoolExecutor() as pool:
        list(pool.map(Nightschool.learn, workers))
    assert len(model.prompts) == 2


def test_tokens_are_counted_as_reported_and_a_call_that_may_not_fit_is_not_made(using):
    ns = using(model := Scripted(Reply(answer(), 7000)))
    ns.settings.update(daily_tokens=20_000)
    chat(ns, 300)
    ns.learn()
    assert (len(model.prompts), ns.status().budget.tokens, ns.status().unread) == (2, 14_000, 180)


def test_the_owner_can_lower_the_budget_and_cannot_raise_it(using):
    ns = using(Scripted())
    ns.settings.update(daily_calls=5, daily_tokens=10**9)
    assert (ns.status().budget.max_calls, ns.status().budget.max_tokens) == (5, 500_000)


def test_budgets_are_per_workspace_and_erasing_it_buys_no_more_calls(using):
    ns = using(Scripted())
    for space in (ns, ns.workspace("other")):
        chat(space, 1)
        space.learn()
    ns.erase(workspace=True)
    assert (ns.status().budget.calls, ns.workspace("other").status().budget.calls) == (1, 1)


def test_retention_waits_for_a_model_only_while_there_is_one(ns, using, clock):
    ns.settings.update(retention_days=1)
    failing = using(Scripted(RuntimeError()))
    chat(ns, 3)
    failing.learn()
    clock.advance(days=2)
    failing.jobs.run("retention")
    assert (failing.status().events, failing.status().unread) == (3, 3)
    assert (ns.status().unread, ns.status().llm, ns.status().budget) == (0, None, None)
    ns.jobs.run("retention")
    assert ns.status().events == 0


def test_retention_removes_what_the_model_has_read_or_will_never_read(using, clock):
    ns = using(Scripted())
    ns.settings.update(retention_days=1)
    chat(ns, 3)
    ns.record.message("Here you are.", role="assistant")
    ns.learn()
    clock.advance(days=2)
    ns.jobs.run("retention")
    assert ns.status().events == 0


def test_logs_hold_counts_and_no_content_name_title_or_url(using, caplog):
    caplog.set_level(logging.DEBUG)
    ns = using(Scripted(RuntimeError(HOME), HOME, answer(fact(HOME))))
    ns.record.message(HOME, speaker="Quirina", session="zebra", scope="user:quirina")
    ns.record.task("Order saffron", outcome="success", title="Spice run", scope="user:quirina")
    ns.record.document("Otters nap.", title="Estuary atlas", url="https://tides.example/x", scope="user:quirina")
    for _ in range(3):
        ns.learn()

    logged = " ".join(str(vars(record)) for record in caplog.records).lower()
    for word in ("bremen", "quirina", "zebra", "saffron", "spice", "otters", "estuary", "tides.example"):
        assert word not in logged
    expected = {
        "INFO": ["started", "stopped", "'threads': 1", "'extracted': 1", "'applied': 1", "background took"],
        "DEBUG": ["'personal_fact': 1", "watermarks", "the language model took"],
        "WARNING": ["RuntimeError", UNREADABLE],
    }
    for level, phrases in expected.items():
        lines = " ".join(record.getMessage() for record in caplog.records if record.levelname == level)
        assert [phrase for phrase in phrases if phrase not in lines] == []


KEYS = st.sampled_from(["facts", "summaries", "conflicts", "fact", "factType", "evidence", "id", "quote", "verdict"])
JSON = st.recursive(st.none() | st.integers() | st.text(), lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner))
SCHEMA = Answer.model_json_schema()


@given(st.text() | JSON.map(json.dumps))
def test_any_reply_is_read_or_refused_in_one_way(reply):
    try:
        assert len(read_answer(read_json(reply, SCHEMA)).facts) <= 15
    except ModelUnavailable as error:
        assert str(error) == UNREADABLE


@given(st.text(), st.text(), st.integers(0, 40))
def test_a_reply_is_read_whatever_it_quotes_and_never_in_part(quoted, chatter, cut):
    reply = answer(fact(quoted))
    assert read_json(f"```json\n{reply}\n```{chatter}", SCHEMA) == json.loads(reply)
    with pytest.raises(ModelUnavailable):
        read_json(reply[: -1 - cut], SCHEMA)

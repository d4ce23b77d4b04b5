"""The real OpenAI and Anthropic clients, wrapped, against a loopback server."""

import asyncio
import copy
import json
import subprocess
import sys
import threading
from contextlib import ExitStack
from typing import NamedTuple

import anthropic
import openai
import pytest
from conftest import texts
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from provider import CORRECTION, Call, Refusal, provider_fixture, recorded, sessions  # noqa: F401
from pydantic import BaseModel

from nightschool import InvalidInput, Nightschool
from nightschool.integrations import patience
from nightschool.model.base import new_id
from nightschool.model.errors import ModelUnavailable

RULE = "Always answer in British English."
MARK = "<nightschool-context>"


def user(text):
    return {"role": "user", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


def finish_late_work():
    for name in ("nightschool-turn", "nightschool-trouble"):
        for thread in threading.enumerate():
            if thread.name == name:
                thread.join()


class Api(NamedTuple):
    sync: type
    async_: type
    resource: object
    field: str
    echo: object  # The messages that a host adds to its history for a reply.
    result: object  # The message that holds a tool's result.
    format: str

    def ask(self, client, messages, method="create", **more):
        more |= {"max_tokens": 50} if self.sync is anthropic.Anthropic else {}
        return getattr(self.resource(client), method)(model="m", **{self.field: messages}, **more)


CHAT = Api(
    openai.OpenAI,
    openai.AsyncOpenAI,
    lambda client: client.chat.completions,
    "messages",
    lambda reply: [reply.choices[0].message],
    lambda id, text: {"role": "tool", "tool_call_id": id, "content": text},
    "response_format",
)
RESPONSES = Api(
    openai.OpenAI,
    openai.AsyncOpenAI,
    lambda client: client.responses,
    "input",
    lambda reply: reply.output,
    lambda id, text: {"type": "function_call_output", "call_id": id, "output": text},
    "text_format",
)
MESSAGES = Api(
    anthropic.Anthropic,
    anthropic.AsyncAnthropic,
    lambda client: client.messages,
    "messages",
    lambda reply: [assistant(reply.content)],
    lambda id, text: user([{"type": "tool_result", "tool_use_id": id, "content": text}]),
    "output_format",
)
every_api = pytest.mark.parametrize("api", [CHAT, RESPONSES, MESSAGES], ids=["chat", "responses", "messages"])


@pytest.fixture
def connect(provider):
    with ExitStack() as stack:
        yield lambda api=CHAT: stack.enter_context(api.sync(max_retries=0))


@every_api
def test_a_correction_is_in_the_next_conversation_s_prompt_and_in_nobody_else_s(api, ns, provider, connect):
    client = connect(api)
    ana, history = ns.bind(scope="user:ana").wrap(client), [user("Add lodash to the project.")]
    history += [*api.echo(api.ask(ana, history)), user(CORRECTION)]
    api.ask(ana, history)
    api.ask(ana, [user("Set up the test runner.")])
    assert "pnpm" in provider.prompt
    api.ask(ns.bind(scope="user:bo").wrap(client), [user("Set up the test runner.")])
    assert "pnpm" not in provider.prompt
    assert ns.status().problems == []


@every_api
def test_the_original_client_and_the_caller_s_messages_stay_as_they_were(api, ns, provider, connect):
    ns.remember(RULE)
    client, history = connect(api), [user("Hello"), assistant("Hi."), user("What colour is the sky?")]
    wrapped, before = ns.wrap(client), copy.deepcopy(history)
    assert type(wrapped) is type(client)
    api.ask(client, history)
    assert RULE not in provider.prompt and recorded(ns) == []
    api.ask(ns.wrap(wrapped).with_options(timeout=30).copy(), iter(history))
    assert provider.prompt.count(RULE) == 1 and len(recorded(ns)) == 1
    assert history == before
    assert provider.requests[-1][api.field][:2] == before[:2]


@every_api
@pytest.mark.parametrize("streamed", [False, True])
def test_one_turn_s_tool_calls_keep_one_context_and_are_recorded_once(api, streamed, ns, provider, connect):
    def ask():
        if not streamed:
            return api.ask(client, history)
        with api.ask(client, history, "stream") as stream:
            final = next(name for name in dir(stream) if name.startswith("get_final_") and "text" not in name)
            return getattr(stream, final)()

    ns.remember(RULE)
    client, history = ns.wrap(connect(api)), [user("Weather in Oslo?")]
    provider.script = [Call("weather", {"city": "Oslo"}), "Rain."]
    history += [*api.echo(ask()), api.result("call_1", "9 degrees")]
    ns.remember("Never use emoji.")
    history += [*api.echo(ask()), user("And tomorrow?")]
    ask()
    first, second, third = (request[api.field] for request in provider.requests)
    assert RULE in json.dumps(first) and second[:1] == first
    assert third[:-1] == [user("Weather in Oslo?"), *second[1:], third[-2]] and "emoji" in json.dumps(third[-1])
    call = 'weather({"city": "Oslo"})'
    assert recorded(ns) == [["Weather in Oslo?", call, "9 degrees", "Rain.", "And tomorrow?", "Reply 3."]]


@every_api
def test_async_calls_and_streams_are_recorded_off_the_event_loop(api, db, provider, clock):
    threads = set()

    async def talk(ns):
        async with api.async_() as original:
            client = ns.wrap(original).with_options(timeout=30)
            await api.ask(client, [user("One")])
            assert [event async for event in await api.ask(client, [user("Two")], stream=True)]
            async with api.ask(client, [user("Three")], "stream") as stream:
                await stream.until_done()
            async with await api.ask(client, [user("Four")], stream=True) as stream:
                await anext(stream)
            assert stream.response.is_closed

    with Nightschool(db, clock=lambda: threads.add(threading.current_thread()) or clock()) as ns:
        ns.remember(RULE)
        threads.clear()
        asyncio.run(talk(ns))
        assert threading.current_thread() not in threads
        assert recorded(ns) == [["One", "Reply 1."], ["Two", "Reply 2."], ["Three", "Reply 3."], ["Four"]]
    assert all(RULE in json.dumps(request) for request in provider.requests)


@every_api
def test_an_abandoned_stream_leaves_its_request_and_the_conversation_goes_on(api, ns, connect):
    client = ns.wrap(connect(api))
    with api.ask(client, [user("Tell me a story.")], stream=True) as stream:
        assert isinstance(stream, openai.Stream | anthropic.Stream) and next(stream)
    assert stream.response.is_closed and recorded(ns) == [["Tell me a story."]]
    list(api.ask(client, [user("Tell me a story."), assistant("Once"), user("Shorter.")], stream=True))
    assert recorded(ns) == [["Tell me a story.", "Once", "Shorter.", "Reply 2."]]


@every_api
def test_parse_and_raw_responses_are_recorded(api, ns, provider, connect):
    class City(BaseModel):
        name: str

    ns.remember(RULE)
    client, provider.script = ns.wrap(connect(api)), ['{"name": "Oslo"}']
    assert "City(name='Oslo')" in repr(api.ask(client, [user("A city?")], "parse", **{api.format: City}))
    assert api.ask(client.with_raw_response, [user("Another?")]).parse().id
    assert recorded(ns) == [["A city?", '{"name": "Oslo"}'], ["Another?", "Reply 2."]]
    assert all(RULE in json.dumps(request) for request in provider.requests)


def test_responses_follow_their_previous_id_from_any_process(ns, db, provider, connect):
    ns.remember(RULE)
    client = ns.wrap(connect())
    first, other = (client.responses.create(model="m", input=text) for text in ("Yes", "Hello"))
    assert provider.requests[0]["input"].startswith(f"Yes\n\n{MARK}")
    with Nightschool(db) as elsewhere:
        for text, previous in (("Yes", first), ("Bye", other)):
            elsewhere.wrap(connect()).responses.create(model="m", input=text, previous_response_id=previous.id)
    assert recorded(ns) == [["Yes", "Reply 1.", "Yes", "Reply 3."], ["Hello", "Reply 2.", "Bye", "Reply 4."]]
    client.responses.create(model="m", input="Hi", conversation="conv_1")
    assert sessions(ns)["conv_1"] == ["Hi", "Reply 5."]


def test_context_comes_after_a_cache_breakpoint_whether_marked_or_automatic(ns, provider, connect):
    ns.remember(RULE)
    client, mark = ns.wrap(connect(MESSAGES)), {"type": "ephemeral", "ttl": "1h"}
    marked = {"type": "text", "text": "Hello", "cache_control": mark}
    MESSAGES.ask(client, [user([marked])], system=[marked])
    MESSAGES.ask(client, [user("Hello")], system=[marked], cache_control=mark)
    for request in provider.requests:
        said, context = request["messages"][0]["content"]
        assert request["system"] == [said] == [marked] and "cache_control" not in request.keys() | context.keys()
        assert RULE in context["text"]


def test_thinking_that_is_refused_for_its_changed_prefix_is_left_out(ns, provider, connect):
    thought, said = {"type": "thinking", "thinking": "Hm.", "signature": "s"}, {"type": "text", "text": "Hi."}
    provider.script = [Refusal(400, "thinking block: prefix mismatch")]
    MESSAGES.ask(ns.wrap(connect(MESSAGES)), [user("Hello"), assistant([thought, said]), user("More")])
    assert [request["messages"][1]["content"] for request in provider.requests] == [[thought, said], [said]]


def test_context_is_never_learned_from_even_when_it_comes_back_pitfall_2(ns, provider, connect):
    memory, client = ns.remember(RULE), ns.wrap(connect())
    for _ in range(3):
        CHAT.ask(client, [user("Hello")])
        provider.script = [sent := provider.requests[-1]["messages"][0]["content"]]
        CHAT.ask(client, [user(sent)])
        assert provider.prompt.count(MARK) == 1
    ns.learn()
    assert ns.memories.list() == [memory] and "British" not in str(recorded(ns))


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    turns=st.lists(st.tuples(st.integers(0, 2), st.sampled_from(["yes", "go on", "why?"])), min_size=4, max_size=12),
    kept=st.integers(2, 9),
    named=st.booleans(),
)
def test_conversations_that_interleave_and_are_trimmed_are_each_recorded_once(ns, connect, turns, kept, named):
    space, client, histories = ns.workspace(new_id()), connect(), {}
    for who, text in turns:
        history = histories.setdefault(who, [])
        history.append(user(text))
        wrapped = space.bind(session=f"s{who}" if named else None).wrap(client, learn=False)
        reply = CHAT.ask(wrapped, [{"role": "system", "content": "Be kind."}, *history[-kept:]])
        history.append(assistant(reply.choices[0].message.content))
    assert recorded(space) == [[message["content"] for message in history] for history in histories.values()]


def test_a_reworded_reply_a_regeneration_and_an_edit_repeat_none_of_the_user_s_words(ns, connect):
    client, start = ns.wrap(connect()), [user("One"), assistant("Reworded.")]
    for history in ([user("One")], [*start, user("Two")], [*start, user("Two")], [*start, user("Three")]):
        CHAT.ask(client, history)
    said = [text for session in recorded(ns) for text in session if text in ("One", "Two", "Three")]
    assert said == ["One", "Two", "Three"]


def test_examples_in_a_prompt_are_not_the_user_s_words_but_a_named_session_s_history_is(ns, connect):
    examples = [user("I am allergic to nuts."), assistant("health")]
    for text in ("Trains are late.", "Stocks fell."):
        CHAT.ask(ns.wrap(connect()), [*examples, user(text)])
    assert recorded(ns) == [["health", "Trains are late.", "Reply 1."], ["health", "Stocks fell.", "Reply 2."]]
    CHAT.ask(ns.bind(session="s").wrap(connect()), [*examples, user("Thanks")])
    assert sessions(ns)["s"] == ["I am allergic to nuts.", "health", "Thanks", "Reply 3."]


@pytest.mark.parametrize("session", [None, "s"])
def test_what_was_erased_is_neither_recorded_again_nor_sent_again(session, ns, provider, connect):
    ana = ns.bind(scope="user:ana", session=session)
    ana.remember("Always call me Captain.")
    client, history = ana.wrap(connect()), [user("My boat is named Quillfeather.")]
    provider.script = [Call("look", {})]
    history += [*CHAT.echo(CHAT.ask(client, history)), CHAT.result("call_1", "Found.")]
    ns.erase(scope="user:ana")
    history += [*CHAT.echo(CHAT.ask(client, history)), user("Thanks")]
    assert "Captain" not in provider.prompt
    CHAT.ask(client, history)
    assert "Thanks" in str(recorded(ns)) and "Quillfeather" not in str(recorded(ns))


def test_learning_goes_on_in_the_background_unless_it_is_turned_off(ns, connect):
    CHAT.ask(ns.wrap(connect(), learn=False), [user("I keep bees.")])
    assert not [thread for thread in threading.enumerate() if thread.name == "nightschool"]
    CHAT.ask(ns.bind(scope="user:ana").wrap(connect()), [user(RULE)])
    for _ in range(600):
        if RULE in texts(ns.memories.list()):
            break
        threading.Event().wait(0.05)
    assert RULE in texts(ns.memories.list())


@every_api
def test_the_provider_s_error_passes_through_and_the_retry_is_one_message(api, ns, provider, connect):
    client, provider.script = ns.wrap(connect(api)), [Refusal(400, "No thinking here.")]
    with pytest.raises((openai.BadRequestError, anthropic.BadRequestError), match="No thinking here"):
        api.ask(client, [user("Hello")])
    api.ask(client, [user("Hello")])
    assert recorded(ns) == [["Hello", "Reply 2."]] and ns.status().problems == []


def test_the_host_goes_on_with_a_closed_nightschool_or_with_no_model(ns, db, provider, connect, tmp_path):
    class Broken:
        id = "broken"

        def embed(self, texts):
            raise OSError

    ns.remember(RULE)
    ns.close()
    assert list(CHAT.ask(ns.wrap(connect()), [user("Hello")], stream=True)) and MARK not in provider.prompt
    with Nightschool(db, embedder=Broken()) as blind:
        CHAT.ask(blind.wrap(connect()), [user("Hello")])
        assert RULE in provider.prompt and recorded(blind) == [["Hello", "Reply 2."]]


def test_a_locked_database_holds_up_no_call_and_loses_no_message(ns, db, provider, connect, monkeypatch):
    ns.remember(RULE)
    ns.learn()
    client, history = ns.wrap(connect(), learn=False), []
    monkeypatch.setitem(patience.WAITS, "recording", 0.05)
    with Nightschool(db) as other, other._space.transaction(write=True):
        for text in ("One", "Two"):
            history.append(user(text))
            history += CHAT.echo(CHAT.ask(client, history))
            assert RULE in provider.prompt
        assert ns.status().problems == ["the openai (recording) integration failed: TimeoutError"]
    finish_late_work()
    assert recorded(ns) == [["One", "Reply 1.", "Two", "Reply 2."]] and ns.status().problems == []


LATE_SCRIPT = """
import threading, time
from datetime import UTC, datetime
from openai import OpenAI
from nightschool import Nightschool
from nightschool.integrations.patience import WAITS

def slow_clock():
    time.sleep(0.3 * (threading.current_thread().name == "nightschool-turn"))
    return datetime.now(UTC)

WAITS["recording"] = 0
for text in ("Closed", "Left open"):
    ns = Nightschool(clock=slow_clock)
    ns.wrap(OpenAI(), learn=False).responses.create(model="m", input=text)
    if text == "Closed":
        ns.close()
"""


def test_a_late_recording_outlasts_closing_and_the_end_of_a_short_script(ns, provider):
    subprocess.run([sys.executable, "-c", LATE_SCRIPT], check=True)
    assert recorded(ns) == [["Closed", "Reply 1."], ["Left open", "Reply 2."]]


def test_a_slow_context_holds_up_one_call_and_costs_no_other_user_theirs(db, provider, connect, monkeypatch):
    class Stuck:
        id, remote, released = "stuck", False, threading.Event()

        def embed(self, texts):
            if texts == ["Slow"]:
                self.released.wait()
            raise ModelUnavailable

    with Nightschool(db, embedder=Stuck()) as ns:
        ns.remember(RULE)
        ana, bo = (ns.bind(scope=scope).wrap(connect(), learn=False) for scope in ("user:ana", "user:bo"))
        for client, text, wait in ((ana, "Slow", 0.05), (ana, "Slow", 600), (bo, "Hello", 600)):
            monkeypatch.setitem(patience.WAITS, "context", wait)
            CHAT.ask(client, [user(text)])
        Stuck.released.set()
        finish_late_work()
    assert [RULE in json.dumps(request) for request in provider.requests] == [False, False, True]


def test_a_refused_recording_shows_in_status(ns, connect):
    ns.settings.update(require_scope=True)
    CHAT.ask(ns.wrap(connect()), [user("Hello")])
    assert ns.status().problems == ["the openai (recording) integration failed: InvalidInput"]


def test_only_a_client_can_be_wrapped(ns):
    with pytest.raises(InvalidInput, match="OpenAI or Anthropic client"):
        ns.wrap("gpt")

"""pydantic-ai, the OpenAI Agents SDK and LangGraph against a loopback server; and the examples."""

import asyncio
import json
import runpy
import sys
from pathlib import Path

import agents
import openai
import pydantic_ai
import pytest
from conftest import texts
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import convert_to_messages, convert_to_openai_messages
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from provider import CORRECTION, Call, Refusal, provider_fixture, recorded, sessions  # noqa: F401
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from nightschool.integrations import langgraph, openai_agents
from nightschool.integrations.pydantic_ai import Learning

agents.set_tracing_disabled(True)  # It reads its variable only once, perhaps before the fixture sets it.

EXAMPLES = sorted((Path(__file__).parents[1] / "examples" / "integrations").glob("*.py"))
RULE = "Always answer in British English."
NOTE = "The staging database is read-only."


async def with_pydantic_ai(ns, client, name, texts, streamed):
    model = OpenAIChatModel("m", provider=OpenAIProvider(openai_client=client))
    agent, history = pydantic_ai.Agent(model, instructions="Be kind.", capabilities=[Learning(ns)]), []
    for text in texts:
        if streamed:
            async with agent.run_stream(text, message_history=history, conversation_id=name) as result:
                await result.get_output()
        else:
            result = await agent.run(text, message_history=history, conversation_id=name)
        history = result.all_messages()
    return history


async def with_agents(ns, client, name, texts, streamed):
    model, inner = agents.OpenAIResponsesModel("m", client), agents.SQLiteSession(name)
    agent = agents.Agent(name="Helper", instructions="Be kind.", model=model, tools=openai_agents.tools(ns))
    session = openai_agents.LearningSession(ns, inner)
    try:
        for text in texts:
            if streamed:
                result = agents.Runner.run_streamed(agent, text, session=session, run_config=session.run_config)
                assert [event async for event in result.stream_events()]
            else:
                result = await agents.Runner.run(agent, text, session=session, run_config=session.run_config)
        return await session.get_items(), result.to_input_list()
    finally:
        inner.close()


class Chat(BaseChatModel):
    _llm_type = "loopback"

    def _generate(self, messages, stop=None, run_manager=None, **settings):
        with openai.OpenAI(max_retries=0) as client:
            reply = client.chat.completions.create(model="m", messages=convert_to_openai_messages(messages), **settings)
        [message] = convert_to_messages([reply.choices[0].message.to_dict()])
        return ChatResult(generations=[ChatGeneration(message=message)])


async def with_langgraph(ns, client, name, texts, streamed):
    tools = langgraph.tools(ns)
    model = langgraph.learning(ns, Chat().bind(tools=list(map(convert_to_openai_tool, tools))))
    builder = StateGraph(MessagesState).add_node("tools", ToolNode(tools))
    builder.add_node("model", (lambda state: state["messages"]) | model | (lambda reply: {"messages": [reply]}))
    builder.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
    graph, config = builder.compile(InMemorySaver(), store=langgraph.Store(ns)), {"configurable": {"thread_id": name}}
    for text in texts:
        if streamed:
            assert [part async for part in graph.astream({"messages": [text]}, config, stream_mode="messages")]
        else:
            graph.invoke({"messages": [text]}, config)
    return graph.get_state(config).values


@pytest.fixture(params=[with_pydantic_ai, with_agents, with_langgraph])
def talk(request, provider):
    """Holds one conversation, and returns the history that the framework keeps."""

    async def converse(ns, name, texts, streamed):
        async with openai.AsyncOpenAI(max_retries=0) as client:
            return await request.param(ns, client, name, texts, streamed)

    return lambda ns, name, *texts, streamed=False: asyncio.run(converse(ns, name, texts, streamed))


def test_a_correction_is_in_the_next_conversation_s_prompt_and_in_nobody_else_s(ns, provider, talk):
    talk(ns.bind(scope="user:ana"), "monday", "Add lodash to the project.", CORRECTION)
    talk(ns.bind(scope="user:ana"), "tuesday", "Set up the test runner.")
    assert "pnpm" in provider.prompt
    talk(ns.bind(scope="user:bo"), "wednesday", "Set up the test runner.")
    assert "pnpm" not in provider.prompt
    assert ns.status().problems == []


@pytest.mark.parametrize("streamed", [False, True])
def test_tools_work_each_message_is_recorded_once_and_history_holds_no_context(ns, provider, talk, streamed):
    ns.remember(RULE)
    provider.script = [Call("memory_save", {"content": NOTE}), "Noted.", "ok", "ok"]
    history = talk(ns, "s", "Look at staging.", "yes", "yes", streamed=streamed)
    call = f"memory_save({json.dumps({'content': NOTE})})"
    assert sessions(ns) == {"s": ["Look at staging.", call, "Saved.", "Noted.", "yes", "ok", "yes", "ok"]}
    assert [memory.source for memory in ns.memories.list() if memory.text == NOTE] == ["agent"]
    assert "Look at staging." in str(history) and "British" not in str(history)

    prompts = [request.get("messages") or request["input"] for request in provider.requests]
    assert [json.dumps(prompt).count(RULE) for prompt in prompts] == [1] * 4
    assert prompts[1][: len(prompts[0])] == prompts[0]
    assert RULE in json.dumps(prompts[-1][-1])


def test_the_host_goes_on_with_a_closed_nightschool(ns, provider, talk):
    ns.close()
    provider.script = [Call("search_memories", {"query": "bees"}), "Nothing found."]
    assert "Nothing found." in str(talk(ns, "s", "What do I keep?")) and "Error: " in provider.prompt


def test_the_provider_s_error_passes_through(ns, provider, talk):
    provider.script = [Refusal(400, "Too long.")]
    with pytest.raises((openai.BadRequestError, pydantic_ai.ModelHTTPError), match="Too long"):
        talk(ns, "s", "Hello")
    assert ns.status().problems == []


def test_a_langgraph_model_needs_no_graph_and_no_thread(ns, provider):
    model = langgraph.learning(ns, Chat())
    reply = model.invoke("I keep bees.")
    model.invoke([("user", "I keep bees."), reply, ("user", "Thanks")], temperature=0)
    assert recorded(ns) == [["I keep bees.", "Reply 1.", "Thanks", "Reply 2."]]
    assert provider.requests[-1]["temperature"] == 0
    ns.learn()
    assert texts(ns.memories.list()) == ["I keep bees."]


@pytest.mark.filterwarnings("ignore:asynchronous generator")  # From a second `Runner.run_sync` on one loop.
@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_runs_and_its_last_prompt_holds_the_correction(example, provider, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with asyncio.Runner():  # The frameworks' `run_sync` would leave a loop of their own open.
        runpy.run_path(str(example), run_name="__main__")
    assert "pnpm" in provider.prompt and "lodash" not in provider.prompt


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "agents", None)
    monkeypatch.delitem(sys.modules, openai_agents.__name__)
    with pytest.raises(ImportError, match=r"pip install \"\.\[agents\]\""):
        __import__(openai_agents.__name__)

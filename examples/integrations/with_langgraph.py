"""A correction in one thread reaches the next. Needs OPENAI_API_KEY."""

from langchain_core.messages import AIMessage, convert_to_openai_messages
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from openai import OpenAI

from nightschool import Nightschool
from nightschool.integrations.langgraph import Store, learning

WEEK = {"monday": ["Add lodash to the project.", "No, always use pnpm here."], "friday": ["Set up the test runner."]}


@RunnableLambda
def chat(messages):
    """Any LangChain chat model can take its place."""
    return AIMessage(
        OpenAI().responses.create(model="gpt-6.1-terra", input=convert_to_openai_messages(messages)).output_text
    )


with Nightschool("agent.db") as ns:
    ana = ns.bind(scope="user:ana")
    model = learning(ana, chat)
    builder = StateGraph(MessagesState).add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    graph = builder.add_edge(START, "model").compile(InMemorySaver(), store=Store(ana))

    for day, conversation in WEEK.items():
        for text in conversation:
            print(graph.invoke({"messages": [text]}, {"configurable": {"thread_id": day}})["messages"][-1].content)

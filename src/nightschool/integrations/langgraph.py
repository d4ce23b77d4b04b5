"""Nightschool in LangGraph: a model that records and is given context, the tools, and a store."""

from typing import Any, Unpack

from anyio.to_thread import run_sync

from nightschool.client import Nightschool
from nightschool.integrations.langgraph_store import Store
from nightschool.integrations.turns import Host, Options, Turn, extended
from nightschool.model.errors import needs
from nightschool.model.tools import Tool

with needs("langgraph"):
    from langchain_core.language_models import LanguageModelInput
    from langchain_core.messages import BaseMessage, convert_to_messages, convert_to_openai_messages
    from langchain_core.prompt_values import PromptValue
    from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
    from langchain_core.tools import StructuredTool

__all__ = ["Store", "learning", "tools"]

_NAME = "langgraph"


def learning(
    ns: Nightschool, model: Runnable[LanguageModelInput, Any], **options: Unpack[Options]
) -> Runnable[LanguageModelInput, Any]:
    """Call this in a node in place of `model`, with its tools already bound. Each thread is a session."""
    host = Host(ns, _NAME, **options)

    def begin(given: LanguageModelInput, config: RunnableConfig) -> tuple[Turn, list[BaseMessage]]:
        listed = given.to_messages() if isinstance(given, PromptValue) else [given] if isinstance(given, str) else given
        messages, thread = convert_to_messages(listed), config.get("configurable", {}).get("thread_id")
        turn = Turn(host, messages, session=None if thread is None else str(thread), read=_read)
        if found := turn.context():
            at, text = found
            messages[at] = messages[at].model_copy(update={"content": extended(messages[at].content, text)})
        return turn, messages

    def invoke(given: LanguageModelInput, config: RunnableConfig, **settings: Any) -> Any:
        turn, messages = begin(given, config)
        reply = model.invoke(messages, config, **settings)
        turn.record(lambda: [reply])
        return reply

    async def ainvoke(given: LanguageModelInput, config: RunnableConfig, **settings: Any) -> Any:
        turn, messages = await run_sync(begin, given, config)
        reply = await model.ainvoke(messages, config, **settings)
        await run_sync(turn.record, lambda: [reply])
        return reply

    return RunnableLambda(invoke, ainvoke, name="nightschool")


def tools(ns: Nightschool) -> list[StructuredTool]:
    return list(map(_tool, Host(ns, _NAME).tools()))


def _tool(tool: Tool) -> StructuredTool:
    return StructuredTool(
        name=tool.name, description=tool.description, args_schema=tool.schema, func=lambda **given: tool.call(given)
    )


def _read(message: Any) -> list[dict[str, Any]]:
    if not isinstance(message, BaseMessage):  # Structured output.
        return [{"role": "assistant", "content": str(message)}]
    failed = getattr(message, "status", None) == "error"
    return [read | {"is_error": failed} for read in convert_to_openai_messages([message])]

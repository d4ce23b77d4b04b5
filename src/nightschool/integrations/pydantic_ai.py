"""Nightschool as a pydantic-ai capability."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Unpack, cast

from anyio.to_thread import run_sync

from nightschool.client import Nightschool
from nightschool.integrations.turns import Host, Options, Turn
from nightschool.model import tools
from nightschool.model.errors import needs

with needs("pydantic-ai"):
    from pydantic_ai import FunctionToolset, RunContext, Tool
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.messages import (
        ModelMessage,
        ModelRequest,
        ModelResponse,
        TextContent,
        ToolReturnPart,
        UserPromptPart,
    )
    from pydantic_ai.models import ModelRequestContext

_FAILED = ("failed", "retried")


class Learning(AbstractCapability[Any]):
    """`Agent(model, capabilities=[Learning(ns)])`. Each of pydantic-ai's conversations is a session."""

    def __init__(self, ns: Nightschool, *, tools: bool = True, **options: Unpack[Options]) -> None:
        self._host = Host(ns, "pydantic-ai", **options)
        self._offers_tools = tools

    @classmethod
    def get_serialization_name(cls) -> None:
        """It holds a live database, and so cannot be built from an agent's spec."""

    def get_toolset(self) -> FunctionToolset[Any] | None:
        return FunctionToolset(list(map(_tool, self._host.tools()))) if self._offers_tools else None

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        """These messages are for this request alone, so the run's history never holds the context."""
        messages = list(request_context.messages)
        if found := await run_sync(self._turn(ctx, messages).context):
            at, text = found
            request = cast(ModelRequest, messages[at])
            messages[at] = replace(request, parts=[*request.parts, UserPromptPart(text)])
        return replace(request_context, messages=messages)

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        asked = [message for message in ctx.messages if message is not response]
        await run_sync(self._turn(ctx, asked).record, lambda: [response])
        return response

    def _turn(self, ctx: RunContext[Any], messages: list[ModelMessage]) -> Turn:
        return Turn(self._host, messages, session=ctx.conversation_id, read=_read)


def _tool(tool: tools.Tool) -> Tool[Any]:
    return Tool.from_schema(lambda **arguments: tool.call(arguments), tool.name, tool.description, tool.schema)


def _read(message: ModelMessage) -> Iterator[dict[str, Any]]:
    if isinstance(message, ModelResponse):
        calls = [{"id": one.tool_call_id, "name": one.tool_name, "arguments": one.args} for one in message.tool_calls]
        yield {"role": "assistant", "content": message.text, "tool_calls": calls}
        return
    for part in message.parts:
        if isinstance(part, UserPromptPart):
            given = [part.content] if isinstance(part.content, str) else part.content
            texts = [item.content if isinstance(item, TextContent) else item for item in given]
            yield {"role": "user", "content": [text for text in texts if isinstance(text, str)]}
        elif isinstance(part, ToolReturnPart):
            result = {"content": part.model_response_str(wrap_if_error=False), "is_error": part.outcome in _FAILED}
            yield {"role": "tool", "tool_call_id": part.tool_call_id, **result}

"""The MCP server: the agent's tools, the profile and a `learn` prompt. None can approve or speak as the user."""

from collections.abc import Callable, Mapping
from importlib.metadata import version
from threading import Thread
from typing import Any, NamedTuple

import anyio
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from nightschool.client import Nightschool
from nightschool.integrations.shield import shielded
from nightschool.language.sanitise import CLOSING, OPENING, context_line
from nightschool.model.memories import STATED, Memory

Context = ServerRequestContext[Any]

_INSTRUCTIONS = (
    "Nightschool holds what has been learned in earlier work with this user. Call get_context before a task. When the "
    "user corrects you or states a lasting rule, pass it on with suggest_improvement."
)
_READS = ("search_memories", "get_context")
_FAILED = "Nightschool failed, and `nightschool status` says how. Go on without it."
_PROFILE = types.Resource(
    uri="nightschool://profile",
    name="profile",
    description="What is known of the user: identity, preferences, context, commitments and recent history.",
    mime_type="text/markdown",
)
_LAYERS = ("identity", "preferences", "context", "commitments", "history")
_LAYER_LINES = 50  # The first of each, which are the pinned and the surest.
_LEARN = types.Prompt(
    name="learn",
    description="Have the agent offer a lesson to Nightschool, for you to approve.",
    arguments=[types.PromptArgument(name="lesson", description="What to keep. Default: this conversation's lessons.")],
)
_OFFER = (
    "Offer {} to Nightschool with the suggest_improvement tool, as type 'memory', in full sentences that stand alone. "
    "Then tell me what waits for my approval in `nightschool inbox`."
)


class Caller(NamedTuple):
    """Where the tools act, and as which agent. `refusal` gives a reason against a call's arguments, if it has one."""

    ns: Nightschool
    agent: str | None = None
    refusal: Callable[[Mapping[str, Any]], str | None] = lambda arguments: None


def make_server(caller_of: Callable[[Context], Caller]) -> Server[Any]:
    def threaded(answer: Callable[[Caller, Any], Any]) -> Any:
        async def handler(context: Context, params: Any) -> Any:
            return await anyio.to_thread.run_sync(_answer, answer, caller_of(context), params)

        return handler

    return Server(
        "nightschool",
        version=version("nightschool"),
        instructions=_INSTRUCTIONS,
        on_list_tools=threaded(_list_tools),
        on_call_tool=threaded(_call_tool),
        on_list_resources=threaded(lambda *_: types.ListResourcesResult(resources=[_PROFILE])),
        on_read_resource=threaded(_read_profile),
        on_list_prompts=threaded(lambda *_: types.ListPromptsResult(prompts=[_LEARN])),
        on_get_prompt=threaded(_learn_prompt),
    )


def serve_stdio(ns: Nightschool, agent: str | None = None) -> None:
    """Until the client hangs up, or Ctrl+C."""
    server = make_server(lambda context: Caller(ns, agent))

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    # A read of standard input cannot be cancelled, so on this thread a signal would wait for the client's next line.
    serving = Thread(target=anyio.run, args=[run], daemon=True)
    serving.start()
    serving.join()


def _answer(answer: Callable[[Caller, Any], Any], caller: Caller, params: Any) -> Any:
    """An answer that is a string says why the request makes no sense."""
    result = None
    with shielded(caller.ns, "mcp"):
        result = answer(caller, params)
    if isinstance(result, str):
        raise MCPError(types.INVALID_PARAMS, result)
    if result is None and answer is not _call_tool:
        raise MCPError(types.INTERNAL_ERROR, _FAILED)
    return result or _reply(f"Error: {_FAILED}")


def _list_tools(caller: Caller, _: object) -> types.ListToolsResult:
    return types.ListToolsResult(
        tools=[
            types.Tool(
                name=tool.name,
                description=tool.description,
                input_schema=tool.schema,
                annotations=types.ToolAnnotations(
                    read_only_hint=tool.name in _READS, destructive_hint=False, open_world_hint=False
                ),
            )
            for tool in caller.ns.tools(caller.agent)
        ]
    )


def _call_tool(caller: Caller, params: types.CallToolRequestParams) -> types.CallToolResult | str:
    tools, arguments = {tool.name: tool for tool in caller.ns.tools(caller.agent)}, params.arguments or {}
    if params.name not in tools:
        return f"no such tool; the tools are: {', '.join(tools)}"
    refusal = caller.refusal(arguments)
    return _reply(f"Error: {refusal}" if refusal else tools[params.name].call(arguments))


def _reply(text: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=text.startswith("Error: "))


def _read_profile(caller: Caller, params: types.ReadResourceRequestParams) -> types.ReadResourceResult | str:
    if params.uri != _PROFILE.uri:
        return f"no such resource; there is only {_PROFILE.uri}"
    profile, zone = caller.ns.profile(caller.ns.agents.scopes(caller.agent)), caller.ns.settings.get().zone
    lines = []
    for layer in _LAYERS:
        items = getattr(profile, layer)[:_LAYER_LINES]
        lines += [f"## {layer.capitalize()}"] * bool(items)
        lines += [context_line(item.at.astimezone(zone).date().isoformat(), _label(item), item.text) for item in items]
    text = "\n".join([OPENING, *lines, CLOSING]) if lines else "Nothing is known yet."
    return types.ReadResourceResult(
        contents=[types.TextResourceContents(uri=_PROFILE.uri, mime_type=_PROFILE.mime_type, text=text)]
    )


def _label(item: Any) -> str:
    """Its kind, and where it came from unless the user said it."""
    if not isinstance(item, Memory) or (item.source in STATED and item.role != "contact"):
        return str(item.kind)
    return f"{item.kind}, from {'a contact' if item.role == 'contact' else item.source}"


def _learn_prompt(_: Caller, params: types.GetPromptRequestParams) -> types.GetPromptResult | str:
    """It stores nothing, since any client can ask for it in the user's name."""
    if params.name != _LEARN.name:
        return f"no such prompt; there is only {_LEARN.name}"
    lesson = (params.arguments or {}).get("lesson", "").strip()
    text = f"{_OFFER.format('this lesson')}\n\n{lesson}" if lesson else _OFFER.format("this conversation's lessons")
    return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=types.TextContent(text=text))])

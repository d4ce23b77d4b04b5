"""Nightschool in the OpenAI Agents SDK: a session that records, an input filter that injects, and the tools."""

from typing import Any, Unpack

from anyio.to_thread import run_sync
from pydantic_core import from_json

from nightschool.client import Nightschool
from nightschool.integrations.turns import Host, Options, Turn
from nightschool.model.errors import needs
from nightschool.model.tools import Tool

with needs("agents"):
    from agents import FunctionTool, RunConfig, Session, TResponseInputItem
    from agents.run import CallModelData, ModelInputData

_NAME = "openai-agents"


class LearningSession:
    """Wraps the session that keeps the history. Give it to `Runner.run` with its `run_config`."""

    def __init__(self, ns: Nightschool, session: Session, **options: Unpack[Options]) -> None:
        self._host = Host(ns, _NAME, **options)
        self._inner = session
        self.session_settings = getattr(session, "session_settings", None)
        self.get_items, self.pop_item, self.clear_session = session.get_items, session.pop_item, session.clear_session

    def __getattr__(self, name: str) -> Any:
        """Such as `session_id` and `run_compaction`. The private ones would add items unseen."""
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._inner, name)

    @property
    def run_config(self) -> RunConfig:
        return RunConfig(call_model_input_filter=self.input_filter)

    async def input_filter(self, call: CallModelData[Any]) -> ModelInputData:
        """For a `RunConfig` of your own, as its `call_model_input_filter`."""
        items = list(call.model_data.input)
        if found := await run_sync(Turn(self._host, items, session=self.session_id).context):
            items.insert(found[0] + 1, {"role": "user", "content": found[1]})
        return ModelInputData(input=items, instructions=call.model_data.instructions)

    async def add_items(self, items: list[TResponseInputItem], wrapper: Any = None) -> None:
        """The SDK gives a `wrapper` only if the other three methods take one."""
        await self._inner.add_items(items, **({} if wrapper is None else {"wrapper": wrapper}))
        await run_sync(Turn(self._host, [], session=self.session_id).record, items.copy)


def tools(ns: Nightschool) -> list[FunctionTool]:
    return list(map(_tool, Host(ns, _NAME).tools()))


def _tool(tool: Tool) -> FunctionTool:
    async def invoke(_: Any, arguments: str) -> str:
        try:
            given = from_json(arguments or "{}")
        except ValueError:
            return "Error: the arguments are not JSON."
        return await run_sync(tool.call, given)

    return FunctionTool(tool.name, tool.description, tool.schema, invoke, strict_json_schema=False)

"""Has the language model answer a message as one of the workspace's agents, with its skill, context and tools."""

import json
from collections.abc import Mapping, Sequence

from pydantic import Field

from nightschool.api.agents import Agents
from nightschool.jobs.asking import ask
from nightschool.language import llm
from nightschool.language.sanitise import inert
from nightschool.learn.background.answer import Part
from nightschool.model.base import map_strings
from nightschool.model.errors import ModelUnavailable
from nightschool.model.events import Event
from nightschool.model.tools import Tool
from nightschool.store import events, settings
from nightschool.workspace import Workspace

_MAX_CALLS = 6  # For one message.
_MESSAGES_SHOWN, _MESSAGE_LENGTH = 20, 4000
_BOUNDED = Field(json_schema_extra={"maxLength": 1900})  # Or a small model never stops. A longer reply is still read.


class Move(Part):
    tool: str = _BOUNDED
    arguments: str = _BOUNDED
    reply: str = _BOUNDED


def reply(space: Workspace, agents: Agents, name: str | None, tools: Sequence[Tool], said: Event) -> str | None:
    with space.transaction() as tx:
        model, persona = space.language_model(tx), settings.read(tx).persona
        earlier = events.latest(
            tx, _MESSAGES_SHOWN, said.seq + 1, scope=said.scope, session=said.session, private=False
        )
    if model is None or said.private or not said.seq:
        return None
    conversation = [{"from": event.role, "text": event.text[:_MESSAGE_LENGTH]} for event in reversed(earlier)]
    skill = agents.skill(name, said.text, private=False)
    briefing = {
        "persona": persona or "",
        "skill": skill.body if skill else "",
        "context": agents.context(name, said.text, private=False).text,
        "tools": [{"name": tool.name, "about": tool.description, "arguments": tool.schema} for tool in tools],
    }
    by_name = {tool.name: tool for tool in tools}
    for _ in range(_MAX_CALLS):
        text = json.dumps(briefing | {"conversation": map_strings(conversation, inert)}, ensure_ascii=False)
        move = ask(space, model, llm.Prompt(llm.instructions("chat"), text, Move.model_json_schema()), Move)
        if move.reply.strip() and move.tool not in by_name:
            return move.reply
        conversation.append({"from": "tool", "call": f"{move.tool} {move.arguments}", "text": _call(by_name, move)})
    raise ModelUnavailable(f"the language model gave no answer in {_MAX_CALLS} calls")


def _call(tools: Mapping[str, Tool], move: Move) -> str:
    try:
        return tools[move.tool].call(json.loads(move.arguments))
    except (KeyError, ValueError):
        return "Error: name one of the tools and give its arguments as a JSON object, or give a reply."

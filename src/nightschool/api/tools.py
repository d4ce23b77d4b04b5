"""The agent's five tools, defined once for every integration. The host binds where they act, and none can approve."""

import json
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from nightschool.api.agents import Agents
from nightschool.language.sanitise import inert
from nightschool.language.secrets import redact
from nightschool.model.base import Record, checked, map_strings, storable
from nightschool.model.errors import NightschoolError
from nightschool.model.results import Hit
from nightschool.model.tools import GetContext, MemorySave, ReportOutcome, SearchMemories, SuggestImprovement, Tool
from nightschool.review import agent
from nightschool.store import memories, trials

Arguments = TypeVar("Arguments", bound=Record)

_REPLIES = {
    "applied": "Saved.",
    "recorded": "Recorded.",
    "waiting": "It waits for a person's approval, and has no effect until then.",
    "dropped": "Not saved: it was turned down before, or nothing may be stored here.",
}


def make_tools(caller: agent.Caller, agents: Agents, search: Callable[..., list[Hit]], private: bool) -> list[Tool]:
    name = caller.agent.name if caller.agent else None

    def search_memories(given: SearchMemories) -> str:
        hits = search(given.query, limit=given.limit, scope=agents.scopes(name), within="memories")
        with caller.space.transaction() as tx:
            ids = [hit.id for hit in hits if private or not hit.private]
            # A tool cannot tell which task it serves. So a lesson on trial comes through `context` alone.
            on_trial = {trial.memory_id for trial in trials.running(tx, memory_id=ids)}
            found = {memory.id: memory for memory in memories.find(tx, id=ids) if memory.id not in on_trial}
        shown = {"id", "text", "kind", "scope", "source", "role", "speaker", "at"}
        rows = [
            found[hit.id].model_dump(mode="json", include=shown, exclude_none=True) for hit in hits if hit.id in found
        ]
        return json.dumps(map_strings(rows, inert), ensure_ascii=False)

    def get_context(given: GetContext) -> str:
        notes = agents.context(name, given.request, max_tokens=given.max_tokens, private=private).text
        if skill := agents.skill(name, given.request, private=private):
            return f"{notes}\n\nThe skill {skill.name} fits this task:\n\n{skill.body}".strip()
        return notes or "Nothing that has been learned bears on this."

    return [
        _tool("memory_save", MemorySave, lambda given: _REPLIES[agent.save(caller, given.content, given.kind)]),
        _tool("search_memories", SearchMemories, search_memories),
        _tool("get_context", GetContext, get_context),
        _tool("report_outcome", ReportOutcome, lambda given: _REPLIES[agent.report(caller, given)]),
        _tool("suggest_improvement", SuggestImprovement, lambda given: _REPLIES[agent.suggest(caller, given)]),
    ]


def _tool(name: str, model: type[Arguments], act: Callable[[Arguments], str]) -> Tool:
    def call(arguments: Mapping[str, Any]) -> str:
        try:
            return act(checked(model.model_validate, map_strings(arguments, storable), "arguments"))
        except NightschoolError as error:  # The agent can read it and try again, and the host's run goes on.
            return f"Error: {inert(redact(str(error)))}"

    schema = model.model_json_schema()
    return Tool(name, schema.pop("description"), schema, call)

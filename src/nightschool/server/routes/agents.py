"""Agents, their skills and their tools."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends
from pydantic import Field

from nightschool.model.base import Name, Record, Text
from nightschool.model.errors import NotFound
from nightschool.model.results import Context
from nightschool.model.skills import Agent, Skill, SkillName
from nightschool.model.tools import Tool
from nightschool.server import rights
from nightschool.server.rights import Host, UnlimitedOwner
from nightschool.server.routes.bodies import Arguments
from nightschool.server.routes.paging import Page, Paging
from nightschool.server.routes.recall import Recall

router = APIRouter()


class ToolSpec(Record):
    name: str
    description: str
    parameters: dict[str, Any] = Field(description="A JSON Schema.")


class Words(Record):
    text: str


class SkillQuery(Recall):
    request: Text
    among: list[SkillName] = Field(default_factory=list)


class AgentQuery(Arguments):
    request: Text
    max_tokens: int = 800
    private: bool = True


class AgentDefinition(Arguments):
    skills: list[SkillName] = Field(default_factory=list)
    scopes: list[str] = Field(default_factory=list)


def _tools(
    access: rights.Agent, scope: str | None = None, agent: str | None = None, session: Name | None = None
) -> list[Tool]:
    return access.tools(scope, agent, session)


Tools = Annotated[list[Tool], Depends(_tools)]


@router.get("/tools")
def list_tools(tools: Tools) -> list[ToolSpec]:
    return [ToolSpec(name=tool.name, description=tool.description, parameters=tool.schema) for tool in tools]


@router.post("/tools/{name}")
def call_tool(access: rights.Agent, tools: Tools, name: str, arguments: Annotated[dict[str, Any], Body()]) -> Words:
    """The reply is for the agent to read. So is a tool's refusal, which starts with `Error: `."""
    access.arguments(arguments)
    for tool in tools:
        if tool.name == name:
            return Words(text=tool.call(arguments))
    raise NotFound(f"no tool {name!r}")


@router.get("/skills")
def list_skills(access: Host, paging: Paging) -> Page[Skill]:
    return paging.cut(access.ns.skills.list())


@router.post("/skills/choose")
def choose_skill(access: Host, body: SkillQuery) -> Skill | None:
    access.reads(body.scope)
    return access.ns.skills.choose(**vars(body))


@router.get("/skills/{name}")
def get_skill(access: Host, name: str) -> Skill:
    return access.ns.skills.get(name)


@router.get("/skills/{name}/versions")
def list_skill_versions(access: Host, paging: Paging, name: str) -> Page[Skill]:
    return paging.cut(access.ns.skills.versions(name))


@router.get("/skills/{name}/instructions")
def skill_instructions(access: Host, name: str, max_tokens: int = 800) -> Words:
    return Words(text=access.ns.skills.instructions(name, max_tokens=max_tokens))


@router.post("/agents/{name}/context")
def agent_context(access: Host, name: str, body: AgentQuery, scope: str | None = None) -> Context:
    return access.ns.bind(access.scope(scope)).agents.context(access.agent(name), **vars(body))


@router.get("/agents")
def list_agents(access: UnlimitedOwner, paging: Paging) -> Page[Agent]:
    return paging.cut(access.ns.agents.list())


@router.get("/agents/{name}")
def get_agent(access: UnlimitedOwner, name: str) -> Agent:
    return access.ns.agents.get(name)


@router.put("/agents/{name}")
def define_agent(access: UnlimitedOwner, name: str, body: AgentDefinition) -> Agent:
    return access.ns.agents.define(name, **vars(body))


@router.delete("/agents/{name}", status_code=204)
def remove_agent(access: UnlimitedOwner, name: str) -> None:
    access.ns.agents.remove(name)

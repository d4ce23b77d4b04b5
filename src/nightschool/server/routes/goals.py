"""Goals, and the state of the agent that works on them."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body, Depends

from nightschool.model.base import Record, Text
from nightschool.model.errors import NotFound
from nightschool.model.goals import Goal, Psyche, ToolInfo, WorkingMemory
from nightschool.server.rights import Owner, UnlimitedOwner
from nightschool.server.routes.bodies import Arguments
from nightschool.server.routes.paging import Page, Paging

router = APIRouter()


class NewGoal(Arguments):
    text: Text
    criterion: list[tuple[Text, Text, Text]] | None = None
    priority: int = 5
    scope: str | None = None


class Mind(Record):
    cycles: int
    psyche: Psyche
    tools: list[ToolInfo]
    working_memory: WorkingMemory


def _goal(access: Owner, id: str) -> Goal:
    if access.covers((found := access.ns.goals.get(id)).scope):
        return found
    raise NotFound(f"no goal {id!r} in this workspace")


OwnGoal = Annotated[Goal, Depends(_goal)]


@router.get("/goals")
def list_goals(
    access: Owner,
    paging: Paging,
    scope: str | None = None,
    status: Literal["active", "done", "abandoned"] | None = None,
) -> Page[Goal]:
    return paging.cut(access.ns.goals.list(scope=access.listed(scope), status=status))


@router.post("/goals")
def add_goal(access: Owner, body: NewGoal) -> Goal:
    return access.ns.goals.add(body.text, body.criterion, priority=body.priority, scope=access.scope(body.scope))


@router.get("/goals/{id}")
def get_goal(goal: OwnGoal) -> Goal:
    return goal


@router.patch("/goals/{id}")
def prioritise_goal(access: Owner, goal: OwnGoal, priority: Annotated[int, Body(embed=True)]) -> Goal:
    return access.ns.goals.prioritise(goal.id, priority)


@router.post("/goals/{id}/abandon")
def abandon_goal(access: Owner, goal: OwnGoal) -> Goal:
    return access.ns.goals.abandon(goal.id)


@router.get("/mind")
def mind(access: UnlimitedOwner) -> Mind:
    goals = access.ns.goals
    return Mind(
        cycles=goals.cycles(), psyche=goals.psyche(), tools=goals.tools(), working_memory=goals.working_memory()
    )

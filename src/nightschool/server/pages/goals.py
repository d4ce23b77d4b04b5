"""The Goals section: what the agent is finding out, and how far it has come."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from nightschool.api.desk import sheet_of
from nightschool.model.scopes import GLOBAL
from nightschool.server.pages.screen import Screen, typed

router = APIRouter(prefix="/goals")


@router.get("")
def goals(screen: Screen, page: int = 1) -> Response:
    goals = screen.ns.goals
    return screen.render("goals", sheet=sheet_of(goals.list(), page), tools=goals.tools(), cycles=goals.cycles())


@router.post("")
def add(screen: Screen, text: Annotated[str, Form()], about: Annotated[str, Form()] = GLOBAL) -> Response:
    screen.ns.goals.add(typed(text), scope=about)
    return screen.back("/goals", note="saved")


@router.post("/{id}/priority")
def prioritise(screen: Screen, id: str, priority: Annotated[int, Form()]) -> Response:
    screen.ns.goals.prioritise(id, priority)
    return screen.back("/goals", note="saved")


@router.post("/{id}/abandon")
def abandon(screen: Screen, id: str) -> Response:
    screen.ns.goals.abandon(id)
    return screen.back("/goals", note="saved")

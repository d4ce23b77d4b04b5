"""Recording what happened."""

from typing import Any

from fastapi import APIRouter

from nightschool.api.task import Task
from nightschool.model.base import Record
from nightschool.model.errors import NotFound
from nightschool.model.events import Event
from nightschool.model.results import Context
from nightschool.server.rights import Access, Host
from nightschool.server.routes.bodies import Arguments, Conversation, NewEvent, TaskEnd, TaskStart

router = APIRouter()


class OpenTask(Record):
    id: str
    request: str
    context: Context


@router.post("/events")
def record_event(access: Host, body: NewEvent) -> Event:
    event: Event = getattr(access.ns.record, body.type)(**_arguments(access, body))
    return event


@router.post("/messages")
def record_messages(access: Host, body: Conversation) -> list[Event]:
    """Give a conversation again as it grows: only the new part is stored and returned."""
    return access.ns.record.messages(**_arguments(access, body))


@router.post("/tasks")
def start_task(access: Host, body: TaskStart) -> OpenTask:
    place: Any = _arguments(access, body)
    return get_task(access, access.ns.record.opening(place.pop("request"), place).id)


@router.get("/tasks/{id:path}")
def get_task(access: Host, id: str) -> OpenTask:
    task = _task(access, id)
    return OpenTask(id=task.id, request=task.request, context=task.context)


@router.post("/tasks/{id:path}/finish")
def finish_task(access: Host, id: str, body: TaskEnd) -> Event:
    return _task(access, id).finish(**_arguments(access, body))


def _task(access: Access, id: str) -> Task:
    if not access.covers(access.ns.record.opening(None, {"id": id}).scope):
        raise NotFound(f"no task {id!r} in this workspace: give its request to start one")
    return access.ns.task(id=id)


def _arguments(access: Access, body: Arguments) -> dict[str, Any]:
    """Each message may name a scope of its own. The default is spelled out, or an outcome would take its action's."""
    given = {name: value for name, value in vars(body).items() if name != "type"}
    for part in (given, *given.get("messages", ())):
        access.scope(part.get("scope"))
    if "scope" in given and access.token.scopes:
        given["scope"] = given["scope"] or access.token.scopes[0]
    return given

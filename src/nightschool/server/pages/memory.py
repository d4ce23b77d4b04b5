"""The Memory section: finding and adding memories, and one memory with its evidence and history."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from nightschool.model.memories import Kind
from nightschool.model.scopes import EVERY_SCOPE, GLOBAL
from nightschool.server.pages.screen import Screen, typed

router = APIRouter(prefix="/memory")

_HITS = 100  # Ranked before the filter on kind, so there must be enough to leave a page of one kind.


@router.get("")
def memories(
    screen: Screen, q: str = "", about: str = "", kind: str = "", status: str = "active", page: int = 1
) -> Response:
    q = q.strip()
    hits = screen.ns.search(q, scope=about or EVERY_SCOPE, within="memories", limit=_HITS) if q else []
    sheet = screen.desk.memories(q, [hit.id for hit in hits], scope=about or None, kind=kind, status=status, page=page)
    return screen.render("memories", sheet=sheet, q=q, scope=about, kind=kind, status=status)


@router.post("")
def add(
    screen: Screen,
    text: Annotated[str, Form()],
    kind: Annotated[Kind | None, Form()] = None,
    about: Annotated[str, Form()] = GLOBAL,
) -> Response:
    memory = screen.ns.remember(typed(text), kind=kind, scope=about)
    return screen.back(f"/memory/{memory.id}", note="added")


@router.get("/{id}")
def memory(screen: Screen, id: str) -> Response:
    return screen.render("memory", why=screen.ns.memories.why(id))


@router.post("/{id}")
def edit(
    screen: Screen,
    id: str,
    text: Annotated[str, Form()],
    kind: Annotated[Kind, Form()],
    private: Annotated[bool, Form()] = False,
) -> Response:
    memory = screen.ns.memories.update(id, typed(text), kind=kind, private=private)
    return screen.back(f"/memory/{memory.id}", note="saved")


@router.get("/{id}/erase")
def confirm_erase(screen: Screen, id: str) -> Response:
    return screen.render("erase", id=id, memory=screen.ns.memories.get(id))


@router.post("/{id}/erase")
def erase(screen: Screen, id: str) -> Response:
    if not screen.ns.memories.erase(id).again:
        return screen.back("/memory", note="erased")
    return screen.render("erase", id=id, memory=None)


@router.post("/{id}/{action}")
def change(screen: Screen, id: str, action: Literal["pin", "unpin", "retire", "restore"]) -> Response:
    match action:
        case "retire":
            memory = screen.ns.memories.retire(id)
        case "restore":
            memory = screen.ns.memories.restore(id)
        case _:
            memory = screen.ns.memories.update(id, pinned=action == "pin")
    return screen.back(f"/memory/{memory.id}", note=action)

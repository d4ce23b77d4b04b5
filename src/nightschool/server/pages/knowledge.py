"""Other views of the same memories: the profile, the playbook, skills, and what the agent would be given."""

from collections.abc import Sequence
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from nightschool.api.desk import sheet_of
from nightschool.model.scopes import GLOBAL
from nightschool.server.pages.screen import Screen, typed

router = APIRouter()

_EDITS_SHOWN = 3


@router.get("/profile")
def profile(screen: Screen, about: str = GLOBAL) -> Response:
    ns = screen.ns
    edits = ns.voice.edits(scope=about, limit=_EDITS_SHOWN)
    return screen.render("profile", scope=about, profile=ns.profile(about), voice=ns.voice.profile(about), edits=edits)


@router.post("/commitments")
def add_commitment(
    screen: Screen, text: Annotated[str, Form()], due: Annotated[str, Form()] = "", about: str = GLOBAL
) -> Response:
    """What is due on a day is not late until that day ends."""
    screen.ns.commitments.add(typed(text), due=due and f"{due}T23:59:59", scope=about)
    return screen.back("/profile", note="added")


@router.post("/commitments/{id}/close")
def close_commitment(screen: Screen, id: str) -> Response:
    screen.ns.commitments.close(id)
    return screen.back("/profile", note="closed")


@router.get("/playbook")
def playbook(screen: Screen, tab: Literal["success", "failure", "feedback"] = "success", page: int = 1) -> Response:
    rows: Sequence[object] = screen.ns.feedback.list() if tab == "feedback" else screen.ns.playbook.list(outcome=tab)
    return screen.render("playbook", tab=tab, sheet=sheet_of(rows, page))


@router.get("/skills")
def skills(screen: Screen) -> Response:
    return screen.render("skills", skills=screen.ns.skills.list())


@router.get("/skills/{name}")
def skill(screen: Screen, name: str) -> Response:
    return screen.render("skill", versions=screen.ns.skills.versions(name))


@router.get("/preview")
def preview(screen: Screen, q: str = "", about: str = GLOBAL) -> Response:
    return screen.render("preview", q=q, scope=about, context=screen.ns.context(q, scope=about) if q.strip() else None)

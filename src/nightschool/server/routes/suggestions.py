"""The inbox, and the interview that fills a new one."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body

from nightschool.model.approvals import Approvals
from nightschool.model.base import Record, Text
from nightschool.model.suggestions import Suggestion, SuggestionStatus
from nightschool.server.rights import Owner, UnlimitedOwner
from nightschool.server.routes.paging import Page, Paging

router = APIRouter()

OptionalText = Annotated[Text | None, Body(embed=True)]


class Count(Record):
    waiting: int


class Question(Record):
    id: str
    text: str
    example: str


@router.get("/suggestions")
def list_suggestions(
    access: Owner, paging: Paging, scope: str | None = None, status: Literal[SuggestionStatus, "all"] = "waiting"
) -> Page[Suggestion]:
    page = paging.read(access.ns.inbox.list, scope=access.listed(scope), status=None if status == "all" else status)
    return page.but(items=[access.shown(one) for one in page.items])


@router.get("/suggestions/count")
def count_suggestions(access: Owner, scope: str | None = None) -> Count:
    return Count(waiting=access.ns.inbox.count(scope=access.listed(scope)))


@router.get("/suggestions/record")
def record_of_approvals(access: UnlimitedOwner) -> Approvals:
    return access.ns.inbox.record()


@router.get("/suggestions/{id}")
def get_suggestion(access: Owner, id: str) -> Suggestion:
    return access.suggestion(id)


@router.post("/suggestions/{id}/approve")
def approve(access: Owner, id: str, text: OptionalText = None) -> Suggestion:
    return access.shown(access.ns.inbox.approve(access.suggestion(id).id, text=text))


@router.post("/suggestions/{id}/dismiss")
def dismiss(access: Owner, id: str, reason: OptionalText = None) -> Suggestion:
    return access.shown(access.ns.inbox.dismiss(access.suggestion(id).id, reason))


@router.post("/suggestions/{id}/answer")
def answer(access: Owner, id: str, answer: Annotated[Text, Body(embed=True)]) -> Suggestion:
    found = access.suggestion(id)  # If it is settled, the refusal of a bad answer would list options that we hide.
    return access.shown(access.ns.inbox.answer(found.id, answer)) if found.status == "waiting" else found


@router.post("/suggestions/{id}/undo")
def undo(access: Owner, id: str) -> Suggestion:
    return access.shown(access.ns.inbox.undo(access.suggestion(id).id))


@router.get("/onboarding")
def list_questions(access: Owner) -> list[Question]:
    return [Question(id=one.id, text=one.text, example=one.example) for one in access.ns.onboarding.questions]


@router.post("/onboarding")
def answer_questions(
    access: Owner, answers: Annotated[dict[str, Text], Body()], scope: Annotated[str | None, Body()] = None
) -> list[Suggestion]:
    return [access.shown(one) for one in access.ns.onboarding.answer(answers, scope=access.scope(scope))]

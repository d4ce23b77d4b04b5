"""The Impact section: whether each lesson helps, trials of them, and corrections and errors by week."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from nightschool.server.pages.screen import Screen
from nightschool.store.desk import PAGE_SIZE, Sheet, place

router = APIRouter(prefix="/impact")


@router.get("")
def impact(screen: Screen, page: int = 1) -> Response:
    report = screen.ns.impact.report()
    number, last = place(len(report.effects), page)
    sheet = Sheet(report.effects[(number - 1) * PAGE_SIZE : number * PAGE_SIZE], len(report.effects), number, last)
    return screen.render("impact", report=report, sheet=sheet)


@router.post("/trial")
def trial(screen: Screen, id: Annotated[str, Form()], stop: Annotated[bool, Form()] = False) -> Response:
    (screen.ns.impact.stop_trial if stop else screen.ns.impact.start_trial)(id)
    return screen.back("/impact", note="trial_ended" if stop else "trial")

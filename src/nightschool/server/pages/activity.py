"""The Activity section: how much was learned, the background jobs, and the language model's budget."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from nightschool.server.pages.screen import Screen

router = APIRouter(prefix="/activity")

_DAYS = 30


@router.get("")
def activity(screen: Screen) -> Response:
    ns, days = screen.ns, screen.desk.learned_by_day(_DAYS)
    return screen.render("activity", status=ns.status(), due=ns.jobs.next_runs(), aside=ns.jobs.set_aside(), days=days)


@router.post("/run")
def run(screen: Screen, job: Annotated[str, Form()] = "") -> Response:
    """One job or, with none named, all the learning."""
    failed = screen.ns.jobs.run(job).error if job else screen.ns.learn().errors
    return screen.back("/activity", note="failed" if failed else "ran")


@router.post("/retry")
def retry(screen: Screen) -> Response:
    return screen.back("/activity", note="failed" if screen.ns.jobs.retry().error else "ran")

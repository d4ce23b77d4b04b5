"""Whether lessons help: results, effects and trials."""

from fastapi import APIRouter

from nightschool.model.impact import HALF, Attribution, Effect, ImpactReport, Trial, WithheldShare
from nightschool.server.rights import Owner
from nightschool.server.routes.bodies import Arguments
from nightschool.server.routes.paging import Page, Paging

router = APIRouter()


class NewTrial(Arguments):
    share: WithheldShare = HALF


@router.get("/impact")
def impact(access: Owner, scope: str | None = None) -> ImpactReport:
    return access.ns.impact.report(scope=access.listed(scope))


@router.get("/actions")
def list_actions(access: Owner, paging: Paging, scope: str | None = None) -> Page[Attribution]:
    return paging.read(access.ns.impact.actions, scope=access.listed(scope))


@router.get("/trials")
def list_trials(access: Owner, paging: Paging, scope: str | None = None) -> Page[Trial]:
    return paging.cut(access.ns.impact.trials(scope=access.listed(scope)))


@router.get("/memories/{id}/impact")
def memory_impact(access: Owner, id: str) -> Effect:
    return access.ns.impact.get(access.memory(id).id, scope=access.listed(None))


@router.put("/memories/{id}/trial")
def start_trial(access: Owner, id: str, body: NewTrial) -> Trial:
    return access.ns.impact.start_trial(access.memory(id).id, share=body.share)


@router.delete("/memories/{id}/trial")
def stop_trial(access: Owner, id: str) -> Trial:
    return access.ns.impact.stop_trial(access.memory(id).id)

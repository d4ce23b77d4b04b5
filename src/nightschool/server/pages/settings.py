"""The Settings section. Its form names each setting that it may change, so none of the operator's is in reach."""

from functools import cache
from typing import Annotated
from zoneinfo import available_timezones

from fastapi import APIRouter, Form, Response

from nightschool.model.settings import OwnerSettings, Policy, Privacy
from nightschool.server.pages.screen import Screen

router = APIRouter(prefix="/settings")

_zones = cache(available_timezones)  # It opens hundreds of files.


@router.get("")
def settings(screen: Screen) -> Response:
    chosen = screen.ns.settings.get().model_dump(include=set(OwnerSettings.model_fields))
    zones = {zone: zone.replace("_", " ") for zone in sorted({*_zones(), chosen["timezone"]})}
    return screen.render("settings", chosen=chosen, zones=zones)


@router.post("")
def save(
    screen: Screen,
    policy: Annotated[Policy, Form()],
    privacy: Annotated[Privacy, Form()],
    timezone: Annotated[str, Form()],
    retention_days: Annotated[float | None, Form()] = None,
    storage_cap_mb: Annotated[float | None, Form()] = None,
    daily_calls: Annotated[int | None, Form()] = None,
    daily_tokens: Annotated[int | None, Form()] = None,
    trial_new_lessons: Annotated[bool, Form()] = False,
    pool_patterns: Annotated[bool, Form()] = False,
) -> Response:
    screen.ns.settings.update(
        policy=policy,
        privacy=privacy,
        timezone=timezone,
        retention_days=retention_days,
        storage_cap_mb=storage_cap_mb,
        daily_calls=daily_calls,
        daily_tokens=daily_tokens,
        trial_new_lessons=trial_new_lessons,
        pool_patterns=pool_patterns,
    )
    return screen.back("/settings", note="saved")


@router.post("/name")
def name(screen: Screen, about: Annotated[str, Form()], name: Annotated[str, Form()] = "") -> Response:
    screen.ns.scopes.name(about, name.strip() or None)
    return screen.back("/settings", note="saved")

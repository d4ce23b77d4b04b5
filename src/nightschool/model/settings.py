"""Settings: those that a workspace's owner chooses, and those that only the operator may."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import AfterValidator, Field, NonNegativeInt, PositiveFloat

from nightschool.model.base import Name, Record, Share
from nightschool.model.errors import InvalidInput
from nightschool.model.scopes import GLOBAL, Scope
from nightschool.model.skills import SkillName

Policy = Literal["review", "balanced", "auto"]
Privacy = Literal["normal", "strict", "disabled"]


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError("not an IANA time zone, such as 'Europe/London'") from None
    return name


class OwnerSettings(Record):
    """What a tenant may change. A network interface must accept these alone."""

    policy: Policy = Field(default="balanced", description="What applies without approval.")
    privacy: Privacy = Field(default="normal", description="What is private, and whether anything is recorded.")
    timezone: Annotated[str, AfterValidator(_known_zone)] = Field(default="UTC", description="How dates are read.")
    retention_days: Annotated[float, Field(gt=0, le=36500)] | None = Field(
        default=None, description="Remove events older than this."
    )
    storage_cap_mb: PositiveFloat | None = Field(default=None, description="Remove the oldest events above this size.")
    intervals: dict[str, PositiveFloat] = Field(default_factory=dict, description="Seconds between runs, by job.")
    name: Name | None = Field(default=None, description="Who a scope is about, so that facts about them go there.")
    skills: list[SkillName] = Field(default_factory=list, description="An agent's skills. With none, it has all.")
    scopes: list[Scope] = Field(default_factory=list, description="What an agent reads, besides its own scope.")
    require_scope: bool = Field(default=False, description="Refuse to record without a scope.")
    memory_pressure: Share = Field(default=0.8, description="Consolidate working memory when it is fuller than this.")
    persona: Name | None = Field(default=None, description="Who the agent is, when it chats.")
    vetoes: list[Name] = Field(default_factory=list, description="Tools that it never runs for a goal.")
    trial_new_lessons: bool = Field(default=False, description="Put every new inferred lesson on trial.")
    pool_patterns: bool = Field(default=False, description="Share patterns, and no text, with other workspaces.")
    daily_calls: NonNegativeInt | None = Field(default=None, description="Model calls a day, up to the ceiling.")
    daily_tokens: NonNegativeInt | None = Field(default=None, description="Model tokens a day, up to the ceiling.")

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)


class Settings(OwnerSettings):
    """Adds the operator's settings, which reach the network, the bill and the disk. No export carries them."""

    llm: str | None = Field(default=None, description="The language model, as `provider:name`.")
    llm_url: str | None = Field(default=None, description="The language model's endpoint.")
    search_url: str | None = Field(default=None, description="A SearXNG server, for `skills research`.")
    max_daily_calls: NonNegativeInt = Field(default=200, description="The ceiling on model calls a day.")
    max_daily_tokens: NonNegativeInt = Field(default=500_000, description="The ceiling on model tokens a day.")
    paused: bool = Field(default=False, description="Record nothing but what the owner asks to have remembered.")
    pool_minimum: int = Field(default=50, ge=2, le=10_000, description="Workspaces that a pooled pattern must hold in.")
    folder: Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())] | None = Field(
        default=None, description="Where this scope's readable files are written."
    )


INHERITED = frozenset({"paused", "privacy", "timezone"})  # A scope has its workspace's unless it sets its own.
_AGENT_SETTINGS = frozenset({"skills", "scopes"})
SCOPE_SETTINGS = INHERITED | _AGENT_SETTINGS | {"name", "folder"}  # All others hold for a whole workspace.


def checked_settings(values: Mapping[str, Any], scope: str) -> dict[str, Any]:
    """The values as they are stored. `None` stays, and means the default."""
    for name in values:
        if name not in Settings.model_fields:
            raise InvalidInput(f"no setting {name!r}; the settings are: {', '.join(Settings.model_fields)}")
        if name in _AGENT_SETTINGS and not scope.startswith("agent:"):
            raise InvalidInput(f"{name} is a setting of an agent's scope, such as 'agent:retention'")
        if scope != GLOBAL and name not in SCOPE_SETTINGS:
            raise InvalidInput(
                f"{name} holds for the whole workspace; a scope has: {', '.join(sorted(SCOPE_SETTINGS))}"
            )
    given = {name: value for name, value in values.items() if value is not None}
    return dict(values) | Settings.of(**given).model_dump(mode="json", include=set(given))

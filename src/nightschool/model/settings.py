"""Settings: those that a workspace's owner chooses, and those that only the operator may."""

from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import AfterValidator, Field, NonNegativeInt, PositiveFloat

from nightschool.model.base import Record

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
    require_scope: bool = Field(default=False, description="Refuse to record without a scope.")

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)


class Settings(OwnerSettings):
    """Adds the operator's settings, which reach the network, the bill and the disk. No export carries them."""

    llm: str | None = Field(default=None, description="The language model, as `provider:name`.")
    llm_url: str | None = Field(default=None, description="The language model's endpoint.")
    max_daily_calls: NonNegativeInt = Field(default=200, description="The ceiling on model calls a day.")
    max_daily_tokens: NonNegativeInt = Field(default=500_000, description="The ceiling on model tokens a day.")
    folder: Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())] | None = Field(
        default=None, description="Where this scope's readable files are written."
    )


SCOPE_SETTINGS = frozenset({"privacy", "timezone", "folder"})  # All others hold for a whole workspace.

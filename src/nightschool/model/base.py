"""The base of every record, and the field types that records share."""

import os
import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime, tzinfo
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
)

from nightschool.model.errors import InvalidInput

T = TypeVar("T")
Clock = Callable[[], datetime]
Progress = Callable[[int, int], None]  # How much is done, and how much there is in all.


_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
MAX_DEPTH = 64


def storable(value: Any) -> Any:
    """Replaces NUL and lone surrogates in a string: no database or tokenizer takes both."""
    return _UNSTORABLE.sub("\ufffd", value) if isinstance(value, str) else value


def map_strings(value: Any, change: Callable[[str], str], depth: int = 0) -> Any:
    """A copy of nested dicts and lists, with every key and string changed."""
    if depth > MAX_DEPTH:
        raise InvalidInput(f"data is nested more than {MAX_DEPTH} levels deep")
    if isinstance(value, Mapping):
        return {change(str(key)): map_strings(item, change, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple | set):
        return [map_strings(item, change, depth + 1) for item in value]
    return change(value) if isinstance(value, str) else value


def _not_naive(value: Any) -> Any:
    if isinstance(value, datetime) and value.tzinfo is None:
        raise ValueError("a datetime needs a time zone")
    return value


def _plausible(value: datetime) -> datetime:
    if not 1900 <= value.year < 3000:  # Far from the ends of the calendar, where adding days overflows.
        raise ValueError("the year must be from 1900 to 2999")
    return value.astimezone(UTC) if value.tzinfo else value


def indexable(name: str, most: int = 1024) -> str:
    """One row of a PostgreSQL index holds 2,704 bytes, and may need a workspace, a scope and a name."""
    if len(name.encode()) > most:
        raise InvalidInput(f"the name is longer than {most:,} bytes of UTF-8")
    return name


# An ISO string with no offset stays naive here, to be read in the scope's time zone.
Moment = Annotated[datetime, BeforeValidator(_not_naive), AfterValidator(_plausible)]
Instant = Annotated[AwareDatetime, AfterValidator(_plausible)]
Text = Annotated[str, BeforeValidator(storable)]
Name = Annotated[str, Field(min_length=1, max_length=1024), BeforeValidator(storable), AfterValidator(indexable)]
Share = Annotated[float, Field(ge=0, le=1)]


class Record(BaseModel):
    """Immutable data, checked when it is made."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", defer_build=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )

    @classmethod
    def of(cls, **values: Any) -> Self:
        """Make one from a caller's values, raising `InvalidInput` for bad ones."""
        return checked(cls.model_validate, values)

    def but(self, **changes: Any) -> Self:
        """A copy with some fields changed."""
        return self.model_copy(update=changes)


def checked(validate: Callable[[Any], T], value: Any, name: str = "value") -> T:
    """Run a pydantic validator. Its own message quotes the input, which may be a secret, so ours does not."""
    try:
        return validate(value)
    except ValidationError as error:
        faults = (
            f"{'.'.join(map(str, fault['loc'][:2])) or name}: {fault['msg'].removeprefix('Value error, ')}"
            for fault in error.errors()[:3]
        )
        raise InvalidInput("; ".join(faults)) from None


def moment(value: datetime | str, zone: tzinfo, name: str) -> datetime:
    """A caller's time, in this zone. A string with no offset is read in it."""
    read = checked(TypeAdapter[datetime](Moment).validate_python, value, name)
    return read.astimezone(zone) if read.tzinfo else read.replace(tzinfo=zone)


def new_id() -> str:
    return os.urandom(8).hex()[1:]  # 60 bits.

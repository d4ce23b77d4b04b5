"""Reads the times in imported files, and refuses to guess."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from nightschool.model.errors import InvalidInput

# Unix seconds from 1973 to 2286, or the same in milli-, micro- or nanoseconds. Shorter numbers may be 20240131.
_UNIX = re.compile(r"(?:\d{9,10}|\d{12,13}|\d{15,16}|\d{18,19})(?:\.\d+)?")
_LATEST_SECOND = 1e10
_LONGEST = 80  # No date is longer, and dateparser is slow on long text.
_ADVICE = "write it as ISO 8601, such as 2025-01-31T09:30:00Z"


def read_time(value: Any) -> str | None:
    """An ISO 8601 string, or None for no time. One with no offset is left for the recorder to read in its zone."""
    if not value or not (text := str(value).strip()):
        return None
    if _UNIX.fullmatch(text):
        seconds = float(text)
        while seconds >= _LATEST_SECOND:
            seconds /= 1000
        return datetime.fromtimestamp(seconds, UTC).isoformat()
    with suppress(ValueError, OverflowError):
        return _spell(datetime.fromisoformat(text))
    readings = _readings(text) if len(text) <= _LONGEST else set()
    if len(readings) != 1:
        raise InvalidInput(f"{'the date is ambiguous' if readings else 'the time is not readable'}: {_ADVICE}")
    return min(readings)


def _spell(at: datetime) -> str:
    """One spelling for each moment, since ids are made from it."""
    return (at.astimezone(UTC) if at.tzinfo else at).isoformat()


@lru_cache(maxsize=256)
def _readings(text: str) -> set[str]:
    """What a date in another spelling can mean, with the day first and with the month first."""
    import dateparser

    if not re.search(r"\b\d{4}\b", text):  # A two-digit year could stand in any place.
        return set()
    orders = ("YMD",) if re.match(r"\d{4}", text) else ("DMY", "MDY")
    settings: Any = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    dates = (dateparser.parse(text, languages=["en"], settings=settings | {"DATE_ORDER": order}) for order in orders)
    return {_spell(date) for date in dates if date}

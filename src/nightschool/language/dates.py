"""Finds the dates that English text mentions, and reads them against the time when it was written."""

import calendar
import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTH = (
    "(?:january|february|march|april|may|june|july|august|september|october|november|december"
    "|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_YEAR = r"(?:19|20)\d\d"
_COUNT = r"(?:\d{1,3}|an?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_UNIT = "(?:day|week|month|year)"

# A date reader takes "may", "sat" and "2" for dates, so only phrases of these shapes are handed to one.
_PHRASE = re.compile(
    rf"""\b(?:
      (?P<day>{_YEAR}-\d\d-\d\d
        | \d\d?(?P<mark>[./])\d\d?(?P=mark){_YEAR}
        | (?:{_DAY}\ (?:of\ )?{_MONTH} | {_MONTH}\.?\ {_DAY}) (?:,?\ {_YEAR})?)
    | (?P<nth>(?:(?<=\bby\ the\ )|(?<=\bon\ the\ )) \d\d?(?:st|nd|rd|th) (?=[.,!?]|$|\ (?:at|to)\b))
    | (?P<month>{_MONTH},?\ {_YEAR} | (?:(?<=\bin\ )|(?<=\bof\ )|(?<=\bby\ )|(?<=\bduring\ )) {_MONTH})
    | (?P<year>(?:(?<=\bin\ )|(?<=\bduring\ )){_YEAR})
    | (?P<shift>(?:the\ )?day\ (?:before\ yesterday|after\ tomorrow) | yesterday | tomorrow
        | {_COUNT}\ {_UNIT}s?\ ago | in\ {_COUNT}\ {_UNIT}s?
        | (?<!\bthe\ )(?:last|this|next)\ {_UNIT})
    | (?P<today>today | tonight | this\ (?:morning|afternoon|evening))
    | (?P<night>last\ night)
    | (?P<end>end\ of\ (?:the\ |this\ )?{_UNIT})
    | (?P<weekday>(?<!\bevery\ )(?<!\beach\ )(?:(?:last|this|next)\ )?(?:{"|".join(_WEEKDAYS)})
        | (?:last|this|next)\ weekend)
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_DEICTIC = re.compile(r"\b(?:last|this|next|ago|in|end|yesterday|today|tonight|tomorrow)\b", re.IGNORECASE)
_AHEAD = re.compile(r"\b(?:will|going to|due|until|by|(?:am|is|are) \w+ing)\b|['’](?:ll|m \w+ing|re \w+ing)\b", re.I)
_PAST = re.compile(r"\b(?:(?:I|we) (?:just )?(?:\w{2,}[^e]ed|got|had|went|bought|met|left|began|quit|sold))\b", re.I)


class Mention(NamedTuple):
    """A phrase, and the days that it covers."""

    start: int
    end: int
    first: date
    last: date
    relative: bool  # Whether it would mean something else if it were said at another time.

    def bounds(self, now: datetime) -> tuple[datetime, datetime]:
        """Its first and last instants, in the time zone of `now`."""
        return datetime.combine(self.first, time.min, now.tzinfo), datetime.combine(self.last, time.max, now.tzinfo)


def mentions(text: str, today: date, *, future: bool = False) -> Iterator[Mention]:
    """`future` says which way "Friday" and "in March" point."""
    for match in _PHRASE.finditer(text):
        shape, phrase = str(match.lastgroup), match[0].lower()
        if days := _read(shape, phrase, today, future):
            yield Mention(*match.span(), *days, relative=not re.search(_YEAR, phrase))


def with_dates(text: str, today: date, *, future: bool = False) -> str:
    """The text with a date after each phrase that only made sense on the day: "yesterday (2021-03-09)"."""
    future = future or bool(_AHEAD.search(text))
    for mention in reversed(list(mentions(text, today, future=future))):
        phrase = text[mention.start : mention.end]
        # In "my class is on Friday" or "my birthday is 3 May", the day may come round again.
        if mention.relative and (_DEICTIC.search(phrase) or future or _PAST.search(text)):
            days = (mention.last - mention.first).days
            form = "%Y" if days > 31 else "%Y-%m" if days > 6 else "week of %Y-%m-%d" if days > 1 else "%Y-%m-%d"
            text = f"{text[: mention.end]} ({mention.first:{form}}){text[mention.end :]}"
    return text


def deadline(text: str, now: datetime) -> datetime | None:
    """The end of the first day named that is not past, in the time zone of `now`."""
    ends = (mention.bounds(now)[1] for mention in mentions(text, now.date(), future=True))
    return next((end.replace(microsecond=0) for end in ends if end >= now), None)


@lru_cache(maxsize=1024)
def _read(shape: str, phrase: str, today: date, future: bool) -> tuple[date, date] | None:
    unit = next(iter(re.findall(r"\b(week|month|year)s?\b", phrase)), "day")
    match shape:
        case "today" | "night":
            return _around(today - timedelta(days=shape == "night"), "day")
        case "end":
            return _around(_around(today, unit)[1], "day")
        case "weekday":
            return _weekday(phrase, today, future)
        case "nth":  # In a shorter month, "the 31st" is its last day.
            days = (today + relativedelta(months=months, day=int(phrase[:-2])) for months in (0, 1))
            is_day = future and 0 < int(phrase[:-2]) <= 31
            return _around(next(day for day in days if day >= today), "day") if is_day else None
        case "year":
            return _around(date(int(phrase), 1, 1), "year")
    day = _parse(phrase, today, future)
    exact = shape == "shift" and phrase.startswith("in ")  # "In two weeks" is a day; "two weeks ago" is looser.
    return _around(day, "day" if exact else "month" if shape == "month" else unit) if day else None


def _parse(phrase: str, today: date, future: bool) -> date | None:
    import dateparser

    def read(order: str) -> date | None:
        options = {
            "RELATIVE_BASE": datetime.combine(today, time()),
            "DATE_ORDER": order,
            "PREFER_DAY_OF_MONTH": "first",
        }
        parsed = dateparser.parse(phrase, languages=["en"], settings=options)
        return parsed and parsed.date()

    if re.fullmatch(r"[\d./]+", phrase):
        readings = {read("DMY"), read("MDY")} - {None}
        dotted = "." in phrase  # Dots come with the day first. With slashes, 01/02 could be either, and is left alone.
        return read("DMY") if dotted else readings.pop() if len(readings) == 1 else None
    day = read("YMD" if phrase[:4].isdigit() else "MDY")
    if day and re.search(rf"\b{_MONTH}\b", phrase) and not re.search(_YEAR, phrase):
        first, last = _around(day, "day" if re.search(r"\d", phrase) else "month")
        return day + relativedelta(years=(last < today) if future else -(first > today))
    return day


def _weekday(phrase: str, today: date, future: bool) -> tuple[date, date]:
    which, _, name = phrase.rpartition(" ")
    weekday = calendar.SATURDAY if name == "weekend" else _WEEKDAYS.index(name)
    ahead = (weekday - today.weekday()) % 7
    match which:
        case "last":
            day = today + timedelta(days=ahead - 7)
        case "next":  # In the week after this one.
            day = today + timedelta(days=7 - today.weekday() + weekday)
        case _:
            day = today + timedelta(days=ahead if future or which or not ahead else ahead - 7)
    return day, day + timedelta(days=name == "weekend")


def _around(day: date, unit: str) -> tuple[date, date]:
    """The first and last days of the week, month or year that holds this day."""
    starts = {
        "day": day,
        "week": day - timedelta(days=day.weekday()),
        "month": day.replace(day=1),
        "year": day.replace(month=1, day=1),
    }
    return starts[unit], starts[unit] + relativedelta(**{f"{unit}s": 1}) - timedelta(days=1)  # type: ignore[arg-type]

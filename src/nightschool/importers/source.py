"""A file that is being imported, and the guard that keeps one damaged record from stopping the rest."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import IO, Any, NamedTuple, TextIO

from nightschool.importers.rows import LISTS, NOT_UTF8, Row, read_lines, read_values
from nightschool.model.errors import InvalidInput
from nightschool.model.events import Draft
from nightschool.model.results import Problem

LINE_SUFFIXES = (".jsonl", ".ndjson")
HEAD = 1 << 16  # Characters that show whether a file is text, and how its records are laid out.

# What reading raises when a field is missing or has another type than the format gives it.
MISSHAPEN = (AttributeError, LookupError, TypeError, ValueError, ArithmeticError, RecursionError)

_ONE_A_LINE = re.compile(r"\s*+\{.*\} *\n\s*+\{")
_INDENTED = re.compile(r"\s*+[\[{] *\n")

Json = dict[str, Any]
Outcome = Draft | InvalidInput


class Found(NamedTuple):
    draft: Draft
    file: str
    line: int | None


@dataclass
class Source:
    """A file on disk or in a zip. It can be read more than once, so a format may look ahead without holding it."""

    name: str
    modified: float
    open: Callable[[], IO[bytes]]
    reached: Callable[[int], None]

    def text(self) -> TextIO:
        # Bad bytes are kept as surrogates, so that they spoil only the record that holds them.
        return io.TextIOWrapper(self.open(), encoding="utf-8-sig", errors="surrogateescape")

    def rows(self, *, progress: bool = False) -> Iterator[Row]:
        with self.text() as text:
            head = text.read(HEAD)
            if "\0" in head[:4]:  # JSON begins with ASCII, which UTF-16 and UTF-32 pad with zeros.
                raise InvalidInput(f"binary, or {NOT_UTF8}")
            text.seek(0)
            promised = PurePath(self.name).suffix.lower() in LINE_SUFFIXES
            by_line = _ONE_A_LINE.match(head) or (promised and not _INDENTED.match(head))
            for row in read_lines(text) if by_line else read_values(text):
                if progress:
                    self.reached(text.buffer.tell())
                if (records := _unwrapped(row.value)) is None:
                    yield row
                else:
                    yield from (Row(record, row.line, number) for number, record in enumerate(records, 1))

    def records(self) -> Iterator[Json]:
        """The sound records alone, for looking ahead."""
        return (row.value for row in self.rows() if isinstance(row.value, dict))

    def convert(self, read: Callable[[Json], Iterable[Outcome]]) -> Iterator[Found | Problem]:
        """What `read` makes of each record, with the place that it came from."""
        misencoded = False
        for value, line, number in self.rows(progress=True):
            if not isinstance(value, dict | InvalidInput):
                value = InvalidInput("the record is not a JSON object")
            for outcome in [value] if isinstance(value, InvalidInput) else attempt(read, value):
                if isinstance(outcome, Draft):
                    yield Found(outcome, self.name, line)
                else:
                    misencoded |= str(outcome) == NOT_UTF8
                    place = f"record {number}: " if number else ""
                    yield Problem(file=self.name, line=line, message=f"{place}{outcome}")
        if misencoded:
            raise InvalidInput(f"in part {NOT_UTF8}")


def attempt(read: Callable[..., Iterable[Outcome]], *arguments: Any) -> Iterator[Outcome]:
    """What `read` gives, and then its error if it has one. Only our own errors are sure to quote no content."""
    try:
        yield from read(*arguments)
    except InvalidInput as error:
        yield error
    except MISSHAPEN:
        yield InvalidInput("a field is missing or has the wrong type")


def first(record: Json, *names: str) -> Any:
    """The value under the first of these names that has one."""
    return next((record[name] for name in names if record.get(name) not in (None, "")), None)


def _unwrapped(value: Any) -> list[Any] | None:
    """The records in a list or a wrapper. A list of messages is one conversation."""
    if isinstance(value, list):
        return [{"messages": value}] if any(isinstance(item, dict) and "role" in item for item in value) else value
    if isinstance(value, dict) and value.keys().isdisjoint({"role", "type", "messages", "mapping", "chat_messages"}):
        return next((value[name] for name in LISTS if isinstance(value.get(name), list)), None)
    return None

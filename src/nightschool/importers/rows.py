"""Splits JSON and JSON Lines into records, holding one at a time.

`json` does the parsing. ijson stops a whole file at one NaN, half an emoji or a damaged record, and knows no lines.
"""

import json
import re
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from nightschool.model.errors import InvalidInput

MAX_RECORD = 32_000_000  # Characters: room for a very long chat, or for a line that holds several images.
CHUNK = 1 << 20
TOO_LARGE = f"the record is longer than {MAX_RECORD:,} characters"
NOT_UTF8 = "not UTF-8 text: save it as UTF-8"
LISTS = ("results", "memories", "conversations", "data")  # Keys under which an export may wrap its records.

_WIDEST_MARGIN = 20  # Of a record in an indented file.
_HOPELESS_DEPTH = 10_000  # Far past what `json` reads: counting on would only cost time.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)  # NaN and Infinity could not be stored as JSON.
_BAD_BYTE = re.compile("[\udc80-\udcff]")  # What "surrogateescape" leaves for a byte that is not UTF-8.
_GAP = re.compile(r"[\s,\ufeff]*")  # Files that were joined have a byte-order mark in the middle.
_WRAPPER = re.compile(rf'\{{\s*"(?:{"|".join(LISTS)})"\s*:\s*\[')
_OPENING = re.compile(r'\n[ \t]*(\{)\s*"[^"\n]*"')
_TOKEN = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|(?P<open>[\[{])|(?P<close>[\]}])')


class Row(NamedTuple):
    """A record, or the `InvalidInput` that says why it is unreadable. `number` is its place in an array."""

    value: Any
    line: int
    number: int | None = None


def read_lines(text: IO[str]) -> Iterator[Row]:
    """One row for each line that is not blank."""
    for line, raw in enumerate(iter(lambda: text.readline(MAX_RECORD + 1), ""), 1):
        if len(raw) > MAX_RECORD:
            yield Row(InvalidInput(TOO_LARGE), line)
            while raw and not raw.endswith("\n"):
                raw = text.readline(CHUNK)
            continue
        start = _skip(raw, 0)
        while start < len(raw):
            value, end = _decode(raw, start)
            yield Row(value, line)
            start = _skip(raw, end or len(raw))


def read_values(text: IO[str]) -> Iterator[Row]:
    """One row for each item of a top-level array, and for each other top-level value."""
    window = _Window(text)
    wrapper = window.peek() and _WRAPPER.match(window.text, window.start)
    if wrapper:
        window.move(wrapper.end() - 1)
    while first := window.peek():
        if first != "[":
            yield window.take()
            continue
        window.move(window.start + 1)
        number = 0
        while (first := window.peek()) not in ("]", ""):
            number += 1
            yield window.take(number)
        if not first:
            if not window.gave_up:
                yield Row(InvalidInput("the file is cut off"), window.line)
            return
        window.move(window.start + 1)
        if wrapper:  # Reopen the object, to pass over its other keys.
            window.peek()
            window.text, window.start, wrapper = "{" + window.text[window.start :], 0, None
            if isinstance((rest := window.take()).value, InvalidInput):
                yield rest


class _Window:
    """The part of a text that is being read."""

    def __init__(self, stream: IO[str]) -> None:
        self.stream, self.text, self.start, self.line, self.gave_up = stream, "", 0, 1, False

    def move(self, end: int) -> None:
        self.line += self.text.count("\n", self.start, end)
        self.start = end

    def grow(self) -> bool:
        held = len(self.text) - self.start
        more = self.stream.read(min(max(CHUNK, held), MAX_RECORD - held))
        if more:
            self.text, self.start = self.text[self.start :] + more, 0
        return bool(more)

    def peek(self) -> str:
        """The first character of the next value, or nothing at the end."""
        while not self.gave_up:
            self.move(_skip(self.text, self.start))
            if self.start < len(self.text):
                return self.text[self.start]
            if not self.grow():
                break
        return ""

    def take(self, number: int | None = None) -> Row:
        line = self.line
        while True:
            value, end = _decode(self.text, self.start)
            if end := end or _resume(self.text, self.start):
                self.move(end)
                return Row(value, line, number)
            if not self.grow():
                self.gave_up = True
                cause = TOO_LARGE if len(self.text) - self.start >= MAX_RECORD else f"{value}, or the file is cut off"
                return Row(InvalidInput(f"{cause}; nothing after it was read"), line, number)


def _skip(text: str, start: int) -> int:
    gap = _GAP.match(text, start)
    return gap.end() if gap else start


def _decode(text: str, start: int) -> tuple[Any, int | None]:
    try:
        value, end = _DECODER.raw_decode(text, start)
    except RecursionError:
        return InvalidInput("the record is nested too deeply"), None
    except ValueError:
        return InvalidInput("not valid JSON"), None
    return InvalidInput(NOT_UTF8) if not text.isascii() and _BAD_BYTE.search(text, start, end) else value, end


def _resume(text: str, start: int) -> int | None:
    """Where an unreadable record ends: where its brackets balance, or before a line that opens just as it does."""
    depth, sibling = 0, -1
    margin = text.rfind("\n", max(start - _WIDEST_MARGIN, 0), start)
    if margin >= 0 and (opening := _OPENING.match(text, margin)) and opening.start(1) == start:
        sibling = text.find(opening[0], start)
    for token in _TOKEN.finditer(text, start, sibling if sibling > 0 else len(text)):
        if token.lastgroup and not depth and token.start() > start:  # Stray text between two records.
            return token.start()
        depth += (token.lastgroup == "open") - (token.lastgroup == "close")
        if token.lastgroup == "close" and depth <= 0:
            return token.end()
        if depth > _HOPELESS_DEPTH:
            break
    return sibling if sibling > 0 else None

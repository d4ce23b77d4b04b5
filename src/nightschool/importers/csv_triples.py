"""Triples in CSV, as spreadsheets save it: any usual separator, with or without a header and titles above it."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import PurePath

from nightschool.graph.writing import Claim, claim
from nightschool.model.errors import InvalidInput
from nightschool.model.graph import key
from nightschool.model.results import Problem

SUFFIXES = (".csv", ".tsv")
_SEPARATORS = ",;\t|"
_TOP = 20  # Rows that show the separator and the header.
_HEADINGS = {  # Each part of a triple, with other headings for it.
    "subject": ("source", "head", "from", "s"),
    "predicate": ("relation", "relationship", "property", "type", "p"),
    "object": ("target", "tail", "to", "value", "o"),
    "confidence": (),
}

Row = tuple[int, list[str]]  # With the line that it starts on.


def read(file: PurePath, text: str) -> tuple[list[Claim], list[Problem]]:
    """A bad row is a problem, and the others are read."""
    tops = {separator: list(islice(_rows(text, separator), _TOP)) for separator in _SEPARATORS}
    separator = max(tops, key=lambda one: (bool(_header(tops[one])), sum(len(cells) >= 3 for _, cells in tops[one])))
    header_line, columns, header = _header(tops[separator]) or (0, [0, 1, 2, 3], ["", "", "", ""])
    claims, problems = [], []
    for line, cells in _rows(text, separator):
        if line > header_line and cells != header:
            try:
                claims.append(_claim(cells, columns, len(header)))
            except InvalidInput as error:
                problems.append(Problem(file=str(file), line=line, message=str(error)))
    return claims, problems


def _rows(text: str, separator: str) -> Iterator[Row]:
    """Without the empty cells at their ends. A row that cannot be read has no cells, and an empty one is left out."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error:
            yield line, []
            continue
        while cells and not cells[-1]:
            cells.pop()
        if cells and not (len(cells) == 1 and cells[0].startswith(("#", "\x1a"))):
            yield line, cells


def _header(top: list[Row]) -> tuple[int, list[int], list[str]] | None:
    """Its line, the column of each part of a triple, and its cells."""
    for line, cells in top:
        places = {key(cell): at for at, cell in enumerate(cells)}
        found = [[places[name] for name in (part, *others) if name in places] for part, others in _HEADINGS.items()]
        if all(found[:3]):
            return line, [columns[0] for columns in found if columns], cells
        if len(places.keys() & _HEADINGS.keys()) > 1:
            missing = list(_HEADINGS)[found.index([])]
            raise InvalidInput(f"line {line}: the header has no column named {missing}")
    return None


def _claim(cells: list[str], columns: list[int], width: int) -> Claim:
    subject, predicate, object, confidence = [*(cells[at] if at < len(cells) else "" for at in columns), ""][:4]
    if len(cells) > width:
        raise InvalidInput("the row has too many cells: put a name that holds the separator in double quotes")
    if not (subject and predicate and object):
        raise InvalidInput(
            "a row needs a subject, a predicate and an object; check also for an unclosed quotation mark"
        )
    return claim((subject, predicate, object, _share(confidence) if confidence else 1.0))


def _share(text: str) -> float:
    """Such as 0.8, 0,8 or 80%."""
    with suppress(ValueError):
        return float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    raise InvalidInput("the confidence is not a number; if it is another column, add a header that names the columns")

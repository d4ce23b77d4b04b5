"""A measured figure with its peers and target, and how figures are printed and saved."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from rich import box
from rich.console import Console
from rich.table import Table

COLUMNS = ("What", "Nightschool", "Beside", "Its figure", "Ratio", "Target", "")


class Row(NamedTuple):
    what: str
    ours: float
    unit: str = ""  # With none it is a share, and more is better unless `at_most` is set.
    peers: Mapping[str, float] = {}
    at_least: float | None = None
    at_most: float | None = None
    faster: float | None = None  # Times as fast as the best of `peers`. A fifth allows five times as long.

    @property
    def best(self) -> str | None:
        choose = min if self.unit or self.at_most is not None else max
        return choose(self.peers, key=self.peers.__getitem__, default=None)

    def judged(self) -> tuple[str, str]:
        """The target in words, and the verdict."""
        if self.at_least is not None:
            return f"≥ {self.at_least:g} {self.unit}", verdict(self.ours >= self.at_least)
        if self.at_most is not None:
            return f"≤ {self.at_most:g} {self.unit}", verdict(self.ours <= self.at_most)
        if self.faster and self.best:
            target = f"≥ {self.faster:g}× as fast" if self.faster >= 1 else f"≤ {1 / self.faster:g}× as long"
            return target, verdict(self.ours * self.faster <= self.peers[self.best])
        return "", ""

    def cells(self) -> tuple[str, ...]:
        beside = ("", "", "")
        if self.best:
            theirs = self.peers[self.best]
            beside = self.best, self._shown(theirs), _ratio(self.ours, theirs) if self.unit else ""
        return self.what, self._shown(self.ours), *beside, *self.judged()

    def _shown(self, figure: float) -> str:
        if not self.unit:
            return f"{figure:.3f}"
        return f"{figure:,.0f} {self.unit}" if figure >= 100 else f"{figure:.3g} {self.unit}"


def _ratio(ours: float, theirs: float) -> str:
    return f"{theirs / ours:.1f}× as fast" if ours <= theirs else f"{ours / theirs:.1f}× as long"


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown with no line wrapped, so that it can be pasted into the docs."""
    table = Table(*columns, title=title, box=box.MARKDOWN)
    for row in rows:
        table.add_row(*(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row))
    Console(width=1000, markup=False).print(table)


def print_rows(rows: Iterable[Row], scale: float) -> None:
    title = "" if scale == 1 else f"At {scale:g} of the full size, so the verdicts are only a guide"
    print_table(title, COLUMNS, (row.cells() for row in rows))


def save(rows: Iterable[Row], path: Path) -> None:
    path.write_text(json.dumps([row._asdict() for row in rows], indent=1) + "\n", encoding="utf-8")


def load(path: Path) -> list[Row]:
    return [Row(**fields) for fields in json.loads(path.read_text(encoding="utf-8"))]

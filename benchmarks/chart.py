"""Draws the README's chart from the rows that `run.py --json` saved."""

import argparse
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import matplotlib.pyplot as plt
import search_quality
import search_speed
from results import Row, load

OURS = "Nightschool"
ACCENT, INK = "#2f81f7", "#7a828e"  # Both can be read on white and on black, so the background is left clear.
STYLE = {"svg.fonttype": "none", "svg.hashsalt": "chart", "font.size": 10, "text.color": INK, "ytick.color": INK}
CLIPPED = 4  # A bar is cut at this many times the next longest, which would otherwise be too short to compare.

Groups = dict[str, dict[str, float]]


def grouped(rows: Sequence[Row], prefix: str, convert: Callable[[float], float] = float) -> Groups:
    groups: Groups = defaultdict(dict)
    for row in rows:
        if row.what.startswith(prefix):
            figures = {OURS: row.ours, **row.peers}
            groups[row.what.removeprefix(prefix)] |= {name: convert(figure) for name, figure in figures.items()}
    if not groups:
        raise SystemExit(f"no row starts with {prefix!r}: run search_quality and search_speed")
    return groups


def panel(axes: plt.Axes, title: str, groups: Groups, label: str, lines: float) -> None:
    *_, second, longest = sorted(figure for group in groups.values() for figure in group.values())
    width, line = min(longest, CLIPPED * second), 0.0
    for heading, group in groups.items():
        axes.text(0, line, heading, va="center", weight="bold")
        for name, figure in sorted(group.items(), key=lambda item: item[1]):
            line += 1
            colour, cut = ACCENT if name == OURS else INK, figure > width
            axes.barh(line, min(figure, width), 0.7, color=colour, alpha=1 if name == OURS else 0.5)
            axes.text(-0.02 * width, line, name, ha="right", va="center", color=colour)
            words = label.format(figure) + " (bar cut)" * cut
            axes.text(min(figure, width) + 0.02 * width, line, words, va="center", color=colour)
        line += 1.5
    axes.set(xlim=(0, 1.25 * width), ylim=(lines, -1))
    axes.set_title(title, loc="left", size=12, weight="bold")
    axes.set_axis_off()


def draw(rows: Sequence[Row], path: Path) -> None:
    misses = grouped(rows, search_quality.WHAT, lambda found: 1 - found)
    lines = sum(len(group) + 1.5 for group in misses.values()) - 1
    with plt.rc_context(STYLE):
        figure, (left, right) = plt.subplots(1, 2, figsize=(9, 4), layout="constrained")
        panel(left, "Evidence missing from the top 10", misses, "{:.0%}", lines)
        panel(right, "Median search time", grouped(rows, search_speed.WHAT), "{:.1f} ms", lines)
        figure.savefig(path, transparent=True, metadata={"Date": None})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("svg", type=Path)
    options = parser.parse_args()
    draw(load(options.results), options.svg)

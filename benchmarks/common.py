"""What the benchmarks share: the data folder, scratch databases, timing and tables."""

import argparse
import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import rich
from rich import box
from rich.table import Table

from nightschool import Nightschool


def arguments(description: str | None, **flags: str) -> argparse.Namespace:
    """The data folder, and any flags, each given with its help."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of benchmark data")
    for name, purpose in flags.items():
        parser.add_argument(f"--{name}", action="store_true", help=purpose)
    return parser.parse_args()


def read_lines(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


@contextmanager
def scratch(**options: Any) -> Iterator[Nightschool]:
    """An empty Nightschool, deleted afterwards."""
    with TemporaryDirectory() as folder, Nightschool(Path(folder) / "scratch.db", **options) as ns:
        yield ns


def embed_history(ns: Nightschool) -> None:
    if error := ns.jobs.run("index").error:
        raise SystemExit(error)


def seconds(call: Callable[..., object], *args: Any, **options: Any) -> float:
    start = time.perf_counter()
    call(*args, **options)
    return time.perf_counter() - start


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, so that it can be pasted into the docs."""
    table = Table(*columns, title=title, box=box.MARKDOWN)
    for row in rows:
        table.add_row(*(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row))
    rich.print(table)

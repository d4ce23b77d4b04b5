"""Prints results. Recorded text is never read as markup, and cannot drive the terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, tzinfo
from typing import Any, NoReturn

import typer
from pydantic_core import to_json
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from nightschool.language.sanitise import printable

_CELL_LENGTH = 300  # Characters. `why` and `--json` give the whole text.
_PIPE_WIDTH = 1000  # In a pipe a row stays on one line, for grep.
_UNBROKEN = ("id", "date", "kind", "due")
_C1_ESCAPES = {code: f"\\u{code:04x}" for code in range(0x7F, 0xA0)}  # JSON lets these controls through.


def _console(*, stderr: bool = False) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    return Console(stderr=stderr, highlight=False, width=None if stream.isatty() else _PIPE_WIDTH)


def say(text: str, style: str = "", *, indent: int = 0) -> None:
    _console().print(Text(" " * indent + printable(text), style), soft_wrap=True)


def note(text: str, style: str = "dim") -> None:
    """To standard error, so that what is piped stays clean."""
    _console(stderr=True).print(Text(printable(text), style), soft_wrap=True)


def fail(text: str) -> NoReturn:
    note(f"Error: {text}", "red")
    raise typer.Exit(1)


def json(value: Any) -> None:
    typer.echo(to_json(value, indent=2).decode().translate(_C1_ESCAPES))


def table(
    title: str | None, columns: Sequence[str], rows: Iterable[Sequence[object]], *, empty: str | None = None
) -> None:
    """The last column takes the room that is left. Any other with nothing in it is left out."""
    cells = [["" if value is None else _shortened(printable(str(value))) for value in row] for row in rows]
    if not cells:
        return note(empty) if empty else None
    shown = [at for at in range(len(columns)) if any(row[at] for row in cells)]
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="dim")
    for at in shown:
        style = "" if at == len(columns) - 1 else "dim"
        grid.add_column(columns[at], overflow="fold", no_wrap=columns[at] in _UNBROKEN, style=style)
    for row in cells:
        grid.add_row(*(Text(row[at]) for at in shown))
    console = _console()
    with console.capture() as drawn:
        console.print(grid)
    if title:
        console.print(Text(f"\n{title}", "bold"))
    typer.echo("\n".join(line.rstrip() for line in drawn.get().splitlines()))
    return None


def _shortened(text: str) -> str:
    return text if len(text) <= _CELL_LENGTH else f"{text[: _CELL_LENGTH - 1]}…"


def day(moment: datetime | None, zone: tzinfo) -> str | None:
    return moment.astimezone(zone).date().isoformat() if moment else None


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    from rich.progress import Progress

    with Progress(console=_console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def counts(numbers: dict[str, int]) -> str:
    return ", ".join(f"{name} {number:,}" for name, number in numbers.items())

"""What the benchmarks share: their options, scratch databases and timing."""

import argparse
import json
import math
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from results import Row, print_rows, save
from results import print_table as print_table
from results import verdict as verdict

from nightschool import Nightschool

QUICK = 0.02
NIGHTSCHOOL = (sys.executable, "-m", "nightschool")
# Linux's own count of the peak. `getrusage` would give that of the parent, which a child inherits.
PRINT_PEAK = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"


class Setup(NamedTuple):
    data: Path
    folder: Path  # Scratch space for the whole run.
    scale: float

    def size(self, full: int, least: int = 1) -> int:
        return max(least, math.ceil(full * self.scale))

    def cases(self, name: str, least: int = 100) -> list[dict[str, Any]]:
        """A data set in its own order, sampled when the run is scaled down."""
        every = read_lines(self.data / f"{name}.jsonl")
        chosen = random.Random(0).sample(range(len(every)), min(len(every), self.size(len(every), least)))
        return [every[number] for number in sorted(chosen)]


def parser(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    options.add_argument("data", type=Path, help="the folder of benchmark data")
    options.add_argument("--scale", type=float, default=1, help="the share of the full sizes to run at")
    options.add_argument("--quick", dest="scale", action="store_const", const=QUICK, help=f"a scale of {QUICK}")
    options.add_argument("--json", type=Path, help="also save the rows in this file")
    return options


def arguments(description: str | None, **flags: str) -> argparse.Namespace:
    """The usual options, and any flags, each given with its help."""
    options = parser(description)
    for name, purpose in flags.items():
        options.add_argument(f"--{name}", action="store_true", help=purpose)
    return options.parse_args()


def with_only(command: argparse.ArgumentParser, parts: Sequence[str]) -> argparse.Namespace:
    """The options, with `only` holding the parts to run."""
    every = ",".join(parts)
    command.add_argument("--only", type=lambda names: names.split(","), default=every, help=f"some of {every}")
    options = command.parse_args()
    if unknown := set(options.only) - set(parts):
        command.error(f"no part {unknown.pop()!r}; the parts are {every}")
    return options


def report(measure: Callable[[Setup], Iterable[Row]], options: argparse.Namespace) -> None:
    with TemporaryDirectory() as folder:
        rows = list(measure(Setup(options.data, Path(folder).resolve(), options.scale)))
    print_rows(rows, options.scale)
    if options.json:
        save(rows, options.json)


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


def learn(ns: Nightschool) -> None:
    if errors := ns.learn().errors:
        raise SystemExit("\n".join(errors))


def seconds(call: Callable[..., object], *args: Any, **options: Any) -> float:
    start = time.perf_counter()
    call(*args, **options)
    return time.perf_counter() - start


def median_ms(call: Callable[[Any], object], inputs: Sequence[Any]) -> float:
    """The first input only warms it up."""
    return 1000 * median([seconds(call, one) for one in inputs][1:])


def fresh_process(code: str, *args: object) -> tuple[float, float]:
    """The seconds and peak megabytes of a process that runs `code`, which finds the arguments in `args`."""
    program = f"import sys; args = sys.argv[1:]; {code}; {PRINT_PEAK}"
    start = time.perf_counter()
    said = subprocess.check_output([sys.executable, "-c", program, *map(str, args)], cwd=Path(__file__).parent)
    return time.perf_counter() - start, int(said.split()[-1]) / 1024

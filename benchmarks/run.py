"""Runs the benchmarks, and prints every figure beside its best peer and its target, in one table."""

import sys
import time
import traceback
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib import import_module

from common import Setup, parser, report, with_only
from results import Row

# Each part is a module with `rows(setup)`. These take no timing, so they run side by side, the longest first.
UNTIMED = ("search_quality", "costs", "learning", "impact", "edits", "playbook")
TIMED = ("search_speed", "million", "processes", "inference", "alignment", "server")
PREPARED = ("million",)  # Their `prepare(setup)` runs with the untimed parts.
WORKERS = 2


def step(setup: Setup, name: str, function: str = "rows") -> list[Row]:
    """One that fails keeps the rows that it had, and adds a missed one."""
    start, found = time.perf_counter(), []
    try:
        found.extend(getattr(import_module(name), function)(setup) or ())
    except (Exception, SystemExit):
        traceback.print_exc()
        found.append(Row(f"{name}.{function} ran to its end", 0, at_least=1))
    print(f"{name}.{function}: {time.perf_counter() - start:.0f} s", file=sys.stderr)
    return found


def run(names: Sequence[str], setup: Setup) -> Iterator[Row]:
    """Each step has a fresh process, so that none is slowed by what another left in memory."""
    first = [(name, "prepare") for name in PREPARED] + [(name, "rows") for name in UNTIMED]
    for steps, workers in ((first, WORKERS), ([(name, "rows") for name in TIMED], 1)):
        with ProcessPoolExecutor(workers, max_tasks_per_child=1) as pool:
            for done in [pool.submit(step, setup, name, function) for name, function in steps if name in names]:
                yield from done.result()


if __name__ == "__main__":
    options = with_only(parser(__doc__), UNTIMED + TIMED)
    report(partial(run, options.only), options)

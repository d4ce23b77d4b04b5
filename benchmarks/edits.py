"""Measures whether real editing habits are suggested, and whether edits with no direction are left alone."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from common import Setup, arguments, read_lines, report, scratch
from results import Row

from nightschool import Nightschool
from nightschool.model.suggestions import Suggestion

FLIPPED_PAIRS, TRIALS = 30, 200

Pairs = Sequence[tuple[str, str]]


def by_editor(path: Path) -> dict[str, list[tuple[str, str]]]:
    found = defaultdict(list)
    for row in read_lines(path):
        found[row["editor"]].append((row["draft"], row["sent"]))
    return found


def suggested(ns: Nightschool, pairs: Pairs) -> Iterator[Suggestion]:
    """Learns after every edit, and gives what waits in the inbox each time."""
    for draft, sent in pairs:
        ns.record.edit(draft, sent)
        if error := ns.jobs.run("edits").error:
            raise SystemExit(error)
        yield from ns.inbox.list()


def flipped(pairs: Pairs, seed: int) -> Pairs:
    chance = random.Random(seed)
    return [(b, a) if chance.random() < 0.5 else (a, b) for a, b in chance.sample(pairs, FLIPPED_PAIRS)]


def rows(setup: Setup) -> Iterator[Row]:
    editors = list(by_editor(setup.data / "edits/shortened.jsonl").values())
    trials = [flipped(editors[seed % len(editors)], seed) for seed in range(setup.size(TRIALS))]
    with scratch() as ns:
        chosen = editors[: setup.size(len(editors))]
        found = [suggested(ns.workspace(f"editor-{n}"), pairs) for n, pairs in enumerate(chosen)]
        shorter = [any("You shortened" in card.reason for card in cards) for cards in found]
        alarms = [any(suggested(ns.workspace(f"flipped-{n}"), pairs)) for n, pairs in enumerate(trials)]
    yield Row(f'Editors to whom "shorter" is suggested, of {len(shorter)}', fmean(shorter), at_least=1)
    yield Row(f"Any style is suggested from flipped edits, of {len(trials)} sets", fmean(alarms), at_most=0.05)


if __name__ == "__main__":
    report(rows, arguments(__doc__))

"""Measures whether real editing habits are suggested, and whether edits with no direction are left alone."""

import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from common import arguments, print_table, read_lines, scratch, verdict

from nightschool import Nightschool
from nightschool.model.suggestions import Suggestion

FLIPPED_PAIRS, TRIALS = 30, 200
MAX_FALSE_ALARMS = 0.05

Pairs = Sequence[tuple[str, str]]


def by_editor(path: Path) -> dict[str, list[tuple[str, str]]]:
    found = defaultdict(list)
    for row in read_lines(path):
        found[row["editor"]].append((row["draft"], row["sent"]))
    return found


def suggested(ns: Nightschool, pairs: Pairs) -> list[tuple[int, Suggestion]]:
    """Learns after every edit. Each suggestion is as it first stood, with the number of edits that it took."""
    first: dict[str, tuple[int, Suggestion]] = {}
    for count, (draft, sent) in enumerate(pairs, 1):
        ns.record.edit(draft, sent)
        if error := ns.jobs.run("edits").error:
            raise SystemExit(error)
        for card in ns.inbox.list():
            first.setdefault(card.id, (count, card))
    return list(first.values())


def flipped(pairs: Pairs, seed: int) -> Pairs:
    chance = random.Random(seed)
    return [(b, a) if chance.random() < 0.5 else (a, b) for a, b in chance.sample(pairs, FLIPPED_PAIRS)]


def main() -> None:
    folder = arguments(__doc__).data / "edits"
    editors, writers = by_editor(folder / "shortened.jsonl"), by_editor(folder / "writers.jsonl")
    sets = list(editors.values())
    with scratch() as ns:
        found = {name: suggested(ns.workspace(name), pairs) for name, pairs in (editors | writers).items()}
        trials = (flipped(sets[seed % len(sets)], seed) for seed in range(TRIALS))
        alarms = sum(bool(suggested(ns.workspace(f"flipped-{n}"), pairs)) for n, pairs in enumerate(trials)) / TRIALS

    rows = [(name, str(count), card.text, card.reason) for name, cards in found.items() for count, card in cards]
    rows += [(name, "", "nothing", "") for name, cards in found.items() if not cards]
    print_table("What was suggested", ("editor", "after edits", "suggestion", "evidence"), rows)
    shorter = sum(any("You shortened" in card.reason for _, card in found[name]) for name in editors)
    results = [
        ('"Shorter" is suggested', f"{shorter} of {len(editors)}", "all", verdict(shorter == len(editors))),
        (f"Any style, {TRIALS} flipped sets", alarms, f"≤ {MAX_FALSE_ALARMS}", verdict(alarms <= MAX_FALSE_ALARMS)),
    ]
    print_table("Edit habits", ("measure", "result", "target", ""), results)


if __name__ == "__main__":
    main()

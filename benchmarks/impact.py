"""Simulates trials of a harmful and a neutral lesson, and times what noting and pooling cost. It needs no data."""

import argparse
import random
import time
from collections.abc import Callable, Iterator, Sequence

from common import Setup, embed_history, scratch
from results import Row, print_rows, print_table

from nightschool import Basis, Learner, Nightschool, Proposal
from nightschool.learn.impact import intervals

REQUEST, LESSON = "Write to a member who has stopped coming", "Open with a discount."
TASKS, EVERY = 600, 25
BASE, HARMED = 0.6, 0.4


def guess(edits, known) -> Iterator[Proposal]:
    for edit in edits:
        fields = {"kind": "style", "scope": edit.scope, "source": "retrospective", "confidence": 0.7}
        yield Proposal(text=LESSON, basis=Basis.INFERRED, reason="Simulated.", evidence={edit.id: ""}, **fields)


def on_trial(ns: Nightschool) -> None:
    ns.record.edit("Hello", "Hi")
    ns.jobs.run("guess")
    ns.impact.start_trial(ns.inbox.approve(ns.inbox.list()[0].id).memory_id)


def end_to_end(ns: Nightschool, rate: float, chance: Callable[[], float]) -> str | None:
    """The card that the trial brings, if it does."""
    on_trial(ns)
    for number in range(1, TASKS + 1):
        task = ns.task(REQUEST)
        task.finish("success" if chance() < (rate if LESSON in task.context.text else BASE) else "failure")
        if number % EVERY == 0 and ns.jobs.run("impact").counts.get("waiting"):
            return "hurts" if "Retire" in ns.inbox.list()[0].reason else "helps"
    return None


def statistic(rate: float, looks: Sequence[int], chance: Callable[[], float]) -> str | None:
    given = [chance() < 0.5 for _ in range(looks[-1])]
    good = [chance() < (rate if had else BASE) for had in given]
    seen = (intervals.verdict(intervals.randomised(given[:n], good[:n], 0.5).difference) for n in looks)
    return next(filter(None, seen), None)


def trials(runs: int, full_runs: int) -> Iterator[Row]:
    chance, early = random.Random(0).random, range(EVERY, TASKS + 1, EVERY)
    with scratch() as ns:
        ns.jobs.add(Learner("guess", ("edits",), guess))
        harmful = {
            "statistic": [statistic(HARMED, early, chance) for _ in range(runs)],
            "end to end": [end_to_end(ns.workspace(f"harm-{n}"), HARMED, chance) for n in range(full_runs)],
        }
        neutral = {
            "statistic, to 6,000 tasks": [
                statistic(BASE, [*early, *range(800, 6001, 200)], chance) for _ in range(runs)
            ],
            "end to end": [end_to_end(ns.workspace(f"none-{n}"), BASE, chance) for n in range(full_runs)],
        }
    for how, found in harmful.items():
        share = found.count("hurts") / len(found)
        yield Row(f"A lesson that takes 60% to 40% is flagged: {how}, {len(found):,} runs", share, at_least=0.9)
    for how, found in neutral.items():
        share = (found.count("hurts") + found.count("helps")) / len(found)
        yield Row(f"A neutral lesson is flagged: {how}, {len(found):,} runs", share, at_most=0.05)


def rows(setup: Setup) -> Iterator[Row]:
    return trials(setup.size(1000), setup.size(10))


def cpu(call: Callable[[int], object], numbers: range) -> float:
    """Milliseconds for each, on every thread."""
    start = time.process_time()
    for number in numbers:
        call(number)
    return 1000 * (time.process_time() - start) / len(numbers)


def noting() -> None:
    with scratch() as ns:
        ns.jobs.add(Learner("guess", ("edits",), guess))
        ns.record.messages([{"role": "user", "content": f"Member {n} missed class {n % 7}."} for n in range(1000)])
        for day in range(1, 11):
            ns.remember(f"Never book room {day} on day {day}.", kind="rule", key=f"room-{day}")
        on_trial(ns)
        embed_history(ns)
        calls = {
            "search": lambda n: ns.search(f"{REQUEST} {n}"),
            "context": lambda n: ns.context(f"{REQUEST} for {n}"),
            "context for a task, with a trial": lambda n: ns.context(f"{REQUEST} since {n}", task=f"t{n}"),
        }
        ns.context(REQUEST)
        times = dict.fromkeys(calls, 0.0)
        for turn in range(10):  # In turns, so that a busy moment falls on all alike.
            for name, call in calls.items():
                times[name] += cpu(call, range(100 * turn, 100 * turn + 100)) / 10
    print_table(
        "Noting", ("call", "CPU ms", "× search"), ((name, ms, ms / times["search"]) for name, ms in times.items())
    )


def pooling(size: int) -> tuple[int, float, float]:
    with scratch() as ns:
        spaces = [ns.workspace(f"gym-{number}") for number in range(size)]
        for number, space in enumerate(spaces):  # Half have something to tell the other half.
            error = "It timed out" if number % 2 else "403 Forbidden"
            space.record.task("Export the books", outcome="failure", tools=["ledger"], error=error)
            space.jobs.run("playbook")
        off = cpu(lambda n: spaces[n].jobs.run("pooling"), range(size))
        for space in spaces:
            space.settings.update(pool_patterns=True)
            space.jobs.run("pooling")
        return size, off, cpu(lambda n: spaces[n].jobs.run("pooling"), range(size))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="of the statistic alone")
    parser.add_argument("--full-runs", type=int, default=20, help="through the public API")
    options = parser.parse_args()
    print_rows(trials(options.runs, options.full_runs), scale=1)
    noting()
    print_table(
        "Pooling, CPU ms for each workspace", ("workspaces", "not opted in", "opted in"), map(pooling, (100, 1000))
    )

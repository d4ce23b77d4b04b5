"""Whether a short context warns of the tool errors that an agent is about to make, having seen its earlier runs."""

import re
from collections.abc import Iterator
from statistics import fmean
from typing import Any

from common import Setup, arguments, learn, read_lines, report, scratch
from results import Row

TARGET = 0.85
MAX_TOKENS = 300

Run = dict[str, Any]


def errors(run: Run) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The kind of each error: its tool, and the words of its message that hold no digit."""
    for message in run["messages"]:
        if message["role"] == "tool" and (message["content"] or "").startswith("Error"):
            yield message["name"], words(message["content"].partition(":")[2])


def words(text: str) -> tuple[str, ...]:
    return tuple(word for word in re.findall(r"[\w-]+", text.lower()) if not re.search(r"\d", word))


def request(run: Run) -> str:
    return str(next(message["content"] for message in run["messages"] if message["role"] == "user"))


def measure(runs: list[Run], learned: int, *, as_tasks: bool) -> Row:
    """All runs share one scope, so the warnings compete with whatever else was learned from the conversations."""
    past, coming = ([run for run in runs if (run["trial"] == learned) == side] for side in (True, False))
    seen = {kind for run in past for kind in errors(run)}
    with scratch() as ns:
        for run in past:
            if as_tasks:
                ns.record.task(
                    request(run), outcome="success" if run["success"] else "failure", messages=run["messages"]
                )
            else:
                ns.record.messages(run["messages"], session=str(run["task"]))
        learn(ns)
        contexts = [ns.context(request(run), max_tokens=MAX_TOKENS).items for run in coming]
    warned = [
        any(tool in item.text and " ".join(message) in " ".join(words(item.text)) for item in items)
        for run, items in zip(coming, contexts, strict=True)
        for tool, message in errors(run)
        if (tool, message) in seen
    ]
    what = f"Tool errors warned of, of {len(warned)}: trial {learned} recorded as {'tasks' if as_tasks else 'sessions'}"
    return Row(what, fmean(warned), at_least=TARGET)


def rows(setup: Setup, trials: int = 1) -> Iterator[Row]:
    runs = read_lines(setup.data / "agent_runs.jsonl")
    return (measure(runs, trial, as_tasks=way) for trial in range(trials) for way in (True, False))


if __name__ == "__main__":
    options = arguments(__doc__, reverse="also learn from trial 1 and test on trial 0")
    report(lambda setup: rows(setup, 1 + options.reverse), options)

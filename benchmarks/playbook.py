"""Whether a short context warns of the tool errors that an agent is about to make, having seen its earlier runs."""

import re
from collections.abc import Iterator
from statistics import mean
from typing import Any

from common import arguments, print_table, read_lines, scratch, verdict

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


def measure(runs: list[Run], learned: int, *, as_tasks: bool) -> list[object]:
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
        if failures := ns.learn().errors:
            raise SystemExit(failures)
        contexts = [ns.context(request(run), max_tokens=MAX_TOKENS).items for run in coming]
    warned = [
        any(tool in item.text and " ".join(message) in " ".join(words(item.text)) for item in items)
        for run, items in zip(coming, contexts, strict=True)
        for tool, message in errors(run)
        if (tool, message) in seen
    ]
    share, lines = mean(map(float, warned)), mean(float(len(items)) for items in contexts)
    return ["tasks" if as_tasks else "sessions", learned, len(warned), share, TARGET, verdict(share >= TARGET), lines]


def main() -> None:
    given = arguments(__doc__, reverse="also learn from trial 1 and test on trial 0")
    runs = read_lines(given.data / "agent_runs.jsonl")
    rows = [measure(runs, trial, as_tasks=way) for trial in range(1 + given.reverse) for way in (True, False)]
    columns = ("Recorded as", "From trial", "Errors", "Warned of", "Target", "", "Mean lines")
    print_table(f"Tool errors that a {MAX_TOKENS}-token context warned of", columns, rows)


if __name__ == "__main__":
    main()

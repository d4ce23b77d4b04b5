"""Measures what is learned from people's words, what replaces what, and whether it reaches the prompt."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from common import arguments, print_table, read_lines, scratch, verdict

from nightschool import Nightschool

REQUESTS_PER_USER = 200
MAX_TOKENS = 250


class Row(NamedTuple):
    what: str
    cases: Sequence[int]
    baseline: float | str = ""
    target: str = ""


class Heard(NamedTuple):
    """What one message left behind. Learned means applied or waiting in the inbox."""

    applied: set[str]
    learned: set[str]


class Settled(NamedTuple):
    """What became of two statements."""

    merged: bool
    replaced: bool
    asked: bool


def learn(ns: Nightschool) -> None:
    if errors := ns.learn().errors:
        raise SystemExit("\n".join(errors))


def hear(cases: Iterable[dict[str, Any]], field: str = "text", *, replying: bool = False) -> list[Heard]:
    """Each case is said in a scope of its own, after the assistant's turn if it is a reply."""
    with scratch() as ns:
        heard = {}
        for number, case in enumerate(cases):
            turns = [{"role": "assistant", "content": case.get("previous") or "Done."}] * replying
            ns.record.messages([*turns, {"role": "user", "content": case[field]}], scope=f"case:{number}", session="s")
            heard[f"case:{number}"] = Heard(set(), set())
        learn(ns)
        for memory in ns.memories.list():
            heard[memory.scope].applied.add(memory.kind)
            heard[memory.scope].learned.add(memory.kind)
        for card in ns.inbox.list():
            heard[card.scope].learned.add(card.kind)
        return list(heard.values())


def lasting(kinds: set[str]) -> bool:
    """A correction is shown only beside the task that it concerned."""
    return bool(kinds - {"correction"})


def statements(data: Path) -> Iterator[Row]:
    facts = hear(read_lines(data / "personal_facts.jsonl"))
    yield Row("Personal facts learned", [lasting(one.learned) for one in facts], 0.36, "≥ 0.85")
    tastes = hear(read_lines(data / "preferences.jsonl"), "preference")
    yield Row("Preferences learned", [lasting(one.learned) for one in tastes], 0.32, "≥ 0.95")
    requests = hear(read_lines(data / "one_off_requests.jsonl"))
    yield Row("One-off requests applied", [lasting(one.applied) for one in requests], 0.077, "≤ 0.02")


def replies(data: Path) -> Iterator[Row]:
    cases, said = read_lines(data / "utterances.jsonl"), defaultdict(list)
    for case, heard in zip(cases, hear(cases, replying=True), strict=True):
        said[case["label"]].append(heard)
    yield Row("Rules learned", [lasting(one.learned) for one in said["rule"]], 0.05, "≥ 0.85")
    yield Row("Facts learned", [lasting(one.learned) for one in said["fact"]], 0.06, "≥ 0.85")
    yield Row("Corrections learned", [bool(one.learned) for one in said["correction"]], 0.03, "≥ 0.80")
    yield Row("`none` applied", [lasting(one.applied) for one in said["none"]], 0.12, "≤ 0.03")
    yield Row("`none` learned at all", [bool(one.learned) for one in said["none"]], "", "≤ 0.10")

    cases, found = read_lines(data / "corrections.jsonl"), defaultdict(list)
    for case, heard in zip(cases, hear(cases, replying=True), strict=True):
        found[case["correction"]].append("correction" in heard.learned)
    yield Row("Maths corrections found", found[True], 0.02)
    yield Row("Maths false alarms", found[False])


def settle(cases: Iterable[dict[str, Any]], first: str, second: str) -> list[Settled]:
    with scratch() as ns:
        pairs = [
            [ns.remember(case[field], scope=f"case:{number}") for field in (first, second)]
            for number, case in enumerate(cases)
        ]
        learn(ns)
        active, asked = {memory.id for memory in ns.memories.list()}, {card.scope for card in ns.inbox.list()}
        return [Settled(old.id == new.id, not {old.id, new.id} <= active, old.scope in asked) for old, new in pairs]


def changes(data: Path) -> Iterator[Row]:
    cases, pairs = read_lines(data / "statement_pairs.jsonl"), defaultdict(list)
    for case, settled in zip(cases, settle(cases, "first", "second"), strict=True):
        pairs[case["label"]].append(settled)
    yield Row("`replaces` replaced or asked", [one.replaced or one.asked for one in pairs["replaces"]], "", "≥ 0.75")
    yield Row("`replaces` merged", [one.merged for one in pairs["replaces"]], "", "≤ 0")
    yield Row("`both` losing one", [one.merged or one.replaced for one in pairs["both"]], "", "≤ 0.02")
    yield Row("`both` asked about", [one.asked for one in pairs["both"]], "", "≤ 0.30")
    yield Row("`same` ending as one", [one.merged or one.replaced for one in pairs["same"]], "", "≥ 0.50")
    edits = settle(read_lines(data / "updates.jsonl"), "old", "new")
    yield Row("Edits replaced or asked", [one.replaced or one.asked for one in edits], "", "≥ 0.95")


def needed_preferences(data: Path) -> Iterator[Row]:
    """Each user states one preference on each topic among one-off requests, and nobody reviews the inbox."""
    pick, topics = random.Random(0), defaultdict(list)
    for case in read_lines(data / "preferences.jsonl"):
        topics[case["topic"]].append(case)
    requests = [case["text"] for case in read_lines(data / "one_off_requests.jsonl")]
    found, sizes = [], []
    with scratch() as ns:
        for number, cases in enumerate(zip(*topics.values(), strict=False)):
            user = ns.workspace(f"user-{number}")
            said = [case["preference"] for case in cases] + pick.sample(requests, REQUESTS_PER_USER)
            pick.shuffle(said)
            user.record.messages({"role": "user", "content": text, "session": f"s{at}"} for at, text in enumerate(said))
            learn(user)
            for case in cases:
                items = user.context(case["request"], max_tokens=MAX_TOKENS).items
                found.append(any(holds(item.text, case["preference"]) for item in items))
                sizes.append(len(items))
    yield Row("Needed preference in context", found, 0.90, "≥ 0.95")
    yield Row("Items in those contexts", sizes)


def holds(line: str, preference: str) -> bool:
    """A memory may be one clause of what was said, and half of it is taken to carry the point."""
    return preference in line or (line.lower() in preference.lower() and 2 * len(line) >= len(preference))


def judged(row: Row) -> tuple[object, ...]:
    figure, (sign, _, bound) = fmean(row.cases), row.target.partition(" ")
    result = bound and verdict(figure >= float(bound) if sign == "≥" else figure <= float(bound))
    return row.what, len(row.cases), row.baseline, figure, row.target, result


def main() -> None:
    data = arguments(__doc__).data
    rows = (row for measure in (statements, replies, changes, needed_preferences) for row in measure(data))
    print_table("Learning", ["What", "Cases", "Baseline", "Nightschool", "Target", ""], map(judged, rows))


if __name__ == "__main__":
    main()

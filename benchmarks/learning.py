"""Measures what is learned from people's words, what replaces what, and whether it reaches the prompt."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from common import Setup, arguments, learn, read_lines, report, scratch
from results import Row

REQUESTS_PER_USER = 200
MAX_TOKENS = 250


class Heard(NamedTuple):
    """What one message left behind. Learned means applied or waiting in the inbox."""

    applied: set[str]
    learned: set[str]


class Settled(NamedTuple):
    """What became of two statements."""

    merged: bool
    replaced: bool
    asked: bool


def share(what: str, cases: Sequence[bool], baseline: float | None = None, **target: float) -> Row:
    """A baseline is a published assistant's 16 regular expressions. Its figure is quoted, and not measured here."""
    peers = {"patterns (quoted)": baseline} if baseline else {}
    return Row(f"{what}, of {len(cases):,}", fmean(cases), peers=peers, **target)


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


def statements(setup: Setup) -> Iterator[Row]:
    facts = hear(setup.cases("personal_facts"))
    yield share("Personal facts learned", [lasting(one.learned) for one in facts], 0.36, at_least=0.85)
    tastes = hear(setup.cases("preferences"), "preference")
    yield share("Preferences learned", [lasting(one.learned) for one in tastes], 0.32, at_least=0.95)
    requests = hear(setup.cases("one_off_requests"))
    yield share("One-off requests applied", [lasting(one.applied) for one in requests], 0.077, at_most=0.02)


def replies(setup: Setup) -> Iterator[Row]:
    cases, said = setup.cases("utterances"), defaultdict(list)
    for case, heard in zip(cases, hear(cases, replying=True), strict=True):
        said[case["label"]].append(heard)
    yield share("Rules learned", [lasting(one.learned) for one in said["rule"]], 0.05, at_least=0.85)
    yield share("Facts learned", [lasting(one.learned) for one in said["fact"]], 0.06, at_least=0.85)
    yield share("Corrections learned", [bool(one.learned) for one in said["correction"]], 0.03, at_least=0.80)
    yield share("`none` applied", [lasting(one.applied) for one in said["none"]], 0.12, at_most=0.03)
    yield share("`none` learned at all", [bool(one.learned) for one in said["none"]], at_most=0.10)

    cases, found = setup.cases("corrections"), defaultdict(list)
    for case, heard in zip(cases, hear(cases, replying=True), strict=True):
        found[case["correction"]].append("correction" in heard.learned)
    yield share("Maths corrections found", found[True], 0.02)
    yield share("Maths false alarms", found[False])


def settle(cases: Iterable[dict[str, Any]], first: str, second: str) -> list[Settled]:
    with scratch() as ns:
        pairs = [
            [ns.remember(case[field], scope=f"case:{number}") for field in (first, second)]
            for number, case in enumerate(cases)
        ]
        learn(ns)
        active, asked = {memory.id for memory in ns.memories.list()}, {card.scope for card in ns.inbox.list()}
        return [Settled(old.id == new.id, not {old.id, new.id} <= active, old.scope in asked) for old, new in pairs]


def changes(setup: Setup) -> Iterator[Row]:
    cases, pairs = setup.cases("statement_pairs"), defaultdict(list)
    for case, settled in zip(cases, settle(cases, "first", "second"), strict=True):
        pairs[case["label"]].append(settled)
    yield share("`replaces` replaced or asked", [one.replaced or one.asked for one in pairs["replaces"]], at_least=0.75)
    yield share("`replaces` merged", [one.merged for one in pairs["replaces"]], at_most=0)
    yield share("`both` losing one", [one.merged or one.replaced for one in pairs["both"]], at_most=0.02)
    yield share("`both` asked about", [one.asked for one in pairs["both"]], at_most=0.30)
    yield share("`same` ending as one", [one.merged or one.replaced for one in pairs["same"]], at_least=0.50)
    edits = settle(setup.cases("updates"), "old", "new")
    yield share("Edits replaced or asked", [one.replaced or one.asked for one in edits], at_least=0.95)


def needed_preferences(setup: Setup) -> Iterator[Row]:
    """Each user states one preference on each topic among one-off requests, and nobody reviews the inbox."""
    pick, topics = random.Random(0), defaultdict(list)
    for case in read_lines(setup.data / "preferences.jsonl"):
        topics[case["topic"]].append(case)
    requests = [case["text"] for case in read_lines(setup.data / "one_off_requests.jsonl")]
    users, found, sizes = list(zip(*topics.values(), strict=False)), [], []
    with scratch() as ns:
        for number, cases in enumerate(users[: setup.size(len(users))]):
            user = ns.workspace(f"user-{number}")
            said = [case["preference"] for case in cases] + pick.sample(requests, REQUESTS_PER_USER)
            pick.shuffle(said)
            user.record.messages({"role": "user", "content": text, "session": f"s{at}"} for at, text in enumerate(said))
            learn(user)
            for case in cases:
                items = user.context(case["request"], max_tokens=MAX_TOKENS).items
                found.append(any(holds(item.text, case["preference"]) for item in items))
                sizes.append(len(items))
    yield share("Needed preference in context", found, at_least=0.95)._replace(peers={"vector top 5 (quoted)": 0.90})
    yield Row("Mean length of those contexts", fmean(sizes), "items")


def holds(line: str, preference: str) -> bool:
    """A memory may be one clause of what was said, and half of it is taken to carry the point."""
    return preference in line or (line.lower() in preference.lower() and 2 * len(line) >= len(preference))


def rows(setup: Setup) -> Iterator[Row]:
    for measure in (statements, replies, changes, needed_preferences):
        yield from measure(setup)


if __name__ == "__main__":
    report(rows, arguments(__doc__))

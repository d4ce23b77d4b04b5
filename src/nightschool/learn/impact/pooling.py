"""Patterns across workspaces. A workspace votes on digests, and asks only about those that it can word by itself.

So no word crosses. A name is text too: a tool's or a skill's is in a suggestion only because this workspace has it.
"""

from collections.abc import Iterator
from typing import NamedTuple

from nightschool.learn.habits.tendencies import LENGTH, LESS, MARKS, MORE, SENTENCE_LENGTH
from nightschool.learn.impact.measuring import Recent, effect
from nightschool.model.impact import digest
from nightschool.model.memories import Basis, Kind, Memory, Proposal
from nightschool.model.playbook import ADVICE, is_experience
from nightschool.model.scopes import GLOBAL
from nightschool.model.skills import HIGH_CONFIDENCE
from nightschool.recall import skills
from nightschool.store import events, memories, pool, trials
from nightschool.store.transaction import Transaction

_FEWEST = 10  # Results with a habit or skill, and as many without, before a workspace has a vote.
_AGREEING = 0.75  # Of the votes. By chance alone half would agree, which is fifty of any hundred.
_SAMPLE = 4  # Times the minimum: the most votes read on a pattern, which keeps the whole linear in workspaces.
_WITNESS = "A pattern across workspaces, which rests on no words of yours."

_HABITS = {
    (LENGTH, LESS): "Keep messages short.",
    (LENGTH, MORE): "Write at more length.",
    (SENTENCE_LENGTH, LESS): "Write short sentences.",
    (SENTENCE_LENGTH, MORE): "Write longer sentences.",
    **{(topic, LESS): mark.avoid for topic, mark in MARKS.items()},
    **{(topic, MORE): mark.use for topic, mark in MARKS.items()},
}
_FAILURES = {
    "tool_failure": "break", "wrong_approach": "reject wrongly made calls", "missing_context": "find details missing",
    "permission_denied": "be refused access", "timeout": "time out", "rate_limit": "hit rate limits",
}  # fmt: skip


class Pattern(NamedTuple):
    """One that this workspace could be told of, in its own words and ours."""

    id: str
    key: str
    text: str
    kind: Kind
    seen: str
    known_from: Memory | None = None  # The memory that has the name in it.


def votes(tx: Transaction) -> pool.Votes:
    """Nothing private has a part in them."""
    recent, found = Recent(tx), {}
    for memory in trials.lessons(tx, status="active", private=False, kind=["style", "procedure", "error", "playbook"]):
        if is_experience(memory) and memory.category in _FAILURES and len(tools := _tools(memory)) == 1:
            found[digest("tool", tools[0], memory.category)] = memory.id, True
        elif pattern := _habit(memory) or _skill(memory):
            seen = effect(recent, memory)
            if seen.difference and min(seen.with_it.count, seen.without.count) >= _FEWEST:
                found[pattern] = memory.id, seen.difference.estimate > 0
    return found


def suggestions(tx: Transaction, minimum: int) -> Iterator[Proposal]:
    """They give the minimum and never a count, which would show when one more workspace had joined."""
    own = pool.own_votes(tx)
    known = {memory.key for memory in trials.lessons(tx, scope=GLOBAL, kind=["style", "insight"])}
    for pattern in _patterns(tx):
        if pattern.key in known or pattern.id in own:  # What its own results say comes first.
            continue
        cast = pool.sample(tx, pattern.id, _SAMPLE * minimum)
        if sum(cast) >= max(minimum, _AGREEING * len(cast)) and (witness := _witness(tx, pattern)):
            known.add(pattern.key)
            yield Proposal(
                text=pattern.text,
                kind=pattern.kind,
                scope=GLOBAL,
                key=pattern.key,
                source="outcome",
                confidence=HIGH_CONFIDENCE,
                details={"pooled": pattern.id},
                basis=Basis.INFERRED,
                reason=f"{pattern.seen} in at least {minimum} workspaces that share their patterns.",
                evidence={witness: _WITNESS},
            )


def _patterns(tx: Transaction) -> Iterator[Pattern]:
    for (topic, direction), text in _HABITS.items():  # The key is that of the workspace's own habit, which comes first.
        yield Pattern(digest("style", topic, direction), f"voice:{topic}", text, "style", "This goes with good results")
    lessons = trials.lessons(tx, status="active", private=False, kind=["procedure", "error", "playbook"])
    for memory in lessons:
        if memory.scope == GLOBAL and (id := _skill(memory)):
            text = f"Use the skill {skills.file_of(memory).name} wherever it fits."
            yield Pattern(id, f"pooled:skill:{id}", text, "insight", "The same skill goes with good results", memory)
    named = {tool: memory for memory in lessons if is_experience(memory) for tool in _tools(memory)}
    for tool, memory in named.items():
        for category, how in _FAILURES.items():
            id, text = digest("tool", tool, category), f"The tool `{tool}` is known to {how}. {ADVICE[category]}"
            yield Pattern(id, f"pooled:tool:{id}", text, "insight", "This tool has failed in this way", memory)


def _habit(memory: Memory) -> str | None:
    habit = memory.details.get("topic"), memory.details.get("direction")
    return digest("style", *habit) if memory.kind == "style" and habit in list(_HABITS) else None


def _skill(memory: Memory) -> str | None:
    """Two workspaces share a skill when they have the same file, and not when they only chose the same name."""
    return digest("skill", (file := skills.file_of(memory)).name, file.body) if skills.is_skill(memory) else None


def _tools(memory: Memory) -> list[str]:
    tools = memory.details.get("tools")
    return [tool for tool in tools if isinstance(tool, str)] if isinstance(tools, list) else []


def _witness(tx: Transaction, pattern: Pattern) -> str | None:
    """An event of this workspace for it to rest on. Where it has a name in it, one that the name came from."""
    if pattern.known_from is None:
        found = events.latest(tx, 1, scope=GLOBAL, private=False) or events.latest(tx, 1, private=False)
    else:
        found = events.find(tx, id=memories.get(tx, pattern.known_from.id).evidence[-1:])
    return found[-1].id if found else None

"""Skills, as a view of memories: one for each version of the file, and one for each approved change.

A change is a single line that rests on its own evidence. So each can be approved, undone or erased in any order, and
none is lost when the file changes.
"""

import re
from collections.abc import Collection, Sequence
from datetime import datetime

import numpy as np

from nightschool.language.documents import skill_files
from nightschool.model.memories import STATED, Memory
from nightschool.model.scopes import EVERY_SCOPE, GLOBAL
from nightschool.model.skills import MAX_DESCRIPTION, SKILL, Skill, SkillFile
from nightschool.recall.query import Query
from nightschool.recall.shelf import Match, open_shelf
from nightschool.store import memories, suggestions
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

_FITS = 0.35  # A cosine. Below this a request shares a field with the skill at most, and no skill is better.
_LABEL = re.compile(r"^[a-z0-9-]+(?: \(revision \d+\))?: ")


def summary(skill: SkillFile, revision: int = 1) -> str:
    """The text of its memory. It differs for each revision, or the gate would take a new body for a repeat."""
    return f"{skill.name}{f' (revision {revision})' * (revision > 1)}: {skill.description}"


def is_skill(memory: Memory) -> bool:
    return "file" in memory.details and (memory.key or "").startswith(SKILL)


def active(tx: Transaction, scopes: Sequence[str]) -> dict[str, Memory]:
    """By name. A skill that was learned in a scope stays there."""
    within = {} if EVERY_SCOPE in scopes else {"scope": list(scopes)}
    found = filter(is_skill, memories.find(tx, kind="procedure", status="active", **within))
    return {file_of(memory).name: memory for memory in sorted(found, key=lambda memory: memory.scope == GLOBAL)}


def changes(tx: Transaction, name: str, **match: object) -> list[Memory]:
    found = memories.find(tx, scope=SKILL + name, kind="procedure", **match)
    return [memory for memory in found if memory.details.get("changes") == name]


def file_of(memory: Memory, added: Sequence[Memory] = ()) -> SkillFile:
    """The description is read from the memory's text, which the owner may have reworded."""
    file, description = SkillFile.of(**memory.details["file"]), _LABEL.sub("", memory.text)
    return file.but(
        description=(description if memory.source in STATED else skill_files.harmless(description))[:MAX_DESCRIPTION],
        body=skill_files.with_lessons(file.body, [change.text for change in added]),
    )


def versions(tx: Transaction, current: Memory) -> list[Skill]:
    """The oldest first, ending with the one in force. What was undone is no version."""
    files = memories.find(tx, scope=current.scope, key=current.key, status=["active", "superseded"])
    steps = _in_order(tx, [*filter(is_skill, files), *changes(tx, file_of(current).name, status="active")])
    file, added, found = next(memory for _, memory in steps if is_skill(memory)), [], []
    for number, (at, memory) in enumerate(steps, 1):
        if is_skill(memory):
            file = memory
        else:
            added.append(memory)
        shown = file_of(current if number == len(steps) else file, added)
        found.append(Skill(**vars(shown), id=memory.id, version=number, scope=current.scope, at=at))
    return found


def _in_order(tx: Transaction, steps: Sequence[Memory]) -> list[tuple[datetime, Memory]]:
    """Each with the time that it came into force: for what waited, its approval."""
    cards = suggestions.find(tx, memory_id=[memory.id for memory in steps], type="skill", status="approved")
    approved = {card.memory_id: card.resolutions[-1].at for card in cards}
    dated = [(approved.get(memory.id, memory.valid_from), memory) for memory in steps]
    return sorted(dated, key=lambda step: (step[0], memories.last_seq(tx, step[1].id)))


def diff(tx: Transaction, memory: Memory) -> str:
    """What a suggestion does to the skill as it stands now."""
    if is_skill(memory):
        replaced = filter(is_skill, memories.find(tx, superseded_by=memory.id))
        return skill_files.diff(next(map(file_of, replaced), None), file_of(memory))
    name = memory.details.get("changes", "")
    if not (current := active(tx, [EVERY_SCOPE]).get(name)):
        return ""
    others = [change for _, change in _in_order(tx, changes(tx, name, status="active")) if change.id != memory.id]
    return skill_files.diff(file_of(current, others), file_of(current, [*others, memory]))


def choose(space: Workspace, tx: Transaction, query: Query, among: Collection[Memory]) -> Memory | None:
    matches: list[Match] = []
    for scope in sorted({memory.scope for memory in among}):
        with open_shelf(space, tx, scope) as shelf:
            allowed = np.zeros(len(shelf), np.bool_)
            for memory in (memory for memory in among if memory.scope == scope):
                allowed[shelf.rows("key", memory.key)] = True
            matches += shelf.match(query, allowed & shelf.mask(active=True), len(among))
    # One word in common would tip a stranger in, so words decide only where there is no vector.
    return next(
        (m.memory for m in sorted(matches, key=lambda m: -m.relevance) if (m.meaning or m.words) >= _FITS), None
    )

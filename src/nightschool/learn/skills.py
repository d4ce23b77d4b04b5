"""Proposes a change to a skill that keeps needing the same correction, and a new skill for what keeps working."""

import re
from collections.abc import Iterator, Sequence
from textwrap import shorten
from typing import NamedTuple
from zlib import crc32

from nightschool.language.documents.skill_files import harmless
from nightschool.language.words import STOP_WORDS, wording, words
from nightschool.language.work.skill_lessons import are_alike, is_general, lessons
from nightschool.learn import playbook, retrospective
from nightschool.learn.learner import Known, Learner
from nightschool.model.events import Event
from nightschool.model.memories import Basis, Memory, Proposal
from nightschool.model.scopes import GLOBAL
from nightschool.model.skills import SKILL, SkillFile
from nightschool.recall import skills
from nightschool.recall.shelf import open_shelf
from nightschool.store import arcs, events, memories
from nightschool.store.transaction import Transaction

_TASKS, _USES, _LESSONS = 500, 40, 200  # How far back it looks: all tasks, those of the skill, and their corrections.
_REINFORCED = 3  # Times, before a playbook entry is worth a skill.
_CORRECTED = 0.85  # The confidence of a sure correction. No other counts.
_NAME_WORDS, _REQUEST_LENGTH = 4, 300


class Correction(NamedTuple):
    lesson: str
    sentence: str
    message: Event
    task: str


def propose(tasks: Sequence[Event], known: Known) -> Iterator[Proposal]:
    for name in {str(task.data["skill"]) for task in tasks if "skill" in task.data}:
        yield from _changes(name, [task for task in tasks if task.data.get("skill") == name], known)
    yield from _new_skills(known)


def _changes(name: str, new: Sequence[Event], known: Known) -> Iterator[Proposal]:
    with known.space.transaction() as tx:
        if not any(_corrections(tx, new)) or not (skill := skills.active(tx, [known.scope, GLOBAL]).get(name)):
            return
        latest = events.latest(tx, _TASKS, new[-1].seq + 1, stream="tasks")
        uses = [task for task in latest if task.data.get("skill") == name][: _USES + len(new)]
        found = list(_corrections(tx, uses))[:_LESSONS]
        earlier = [change.text for change in skills.changes(tx, name)]
    written = f"{skill.text} {skills.file_of(skill).body}"
    texts = list({*earlier, *(one.lesson for one in found)})
    vectors = dict(zip(texts, known.space.reader.encode(texts), strict=True))

    def alike(one: str, other: str) -> bool:
        return are_alike(one, other, float(vectors[one] @ vectors[other]))

    while found:
        group = [found[0], *(one for one in found[1:] if alike(one.lesson, found[0].lesson))]
        found = [one for one in found if one not in group]
        tasks = len({one.task for one in group})
        # It keeps the wording that it was first suggested in, so that one that was turned down does not come back.
        before = (text for text in earlier if any(alike(text, one.lesson) for one in group))
        text = tasks > 1 and (next(before, None) or _shared_wording(group, skill.scope, written))
        if text and wording(text) not in wording(written):
            yield Proposal(
                type="skill",
                text=text,
                kind="procedure",
                scope=SKILL + name,
                source="retrospective",
                confidence=_CORRECTED,
                details={"changes": name},
                basis=Basis.GUARDED,
                reason=f"The skill {name} was corrected in this way in {tasks} tasks.",
                evidence={one.message.id: one.sentence for one in group},
            )


def _corrections(tx: Transaction, tasks: Sequence[Event]) -> Iterator[Correction]:
    """The sure ones, less any that the owner has ruled out."""
    seen: set[str] = set()
    for task in tasks:
        said = [event for event in arcs.arc(tx, task) if (event.kind, event.role) == ("message", "user")]
        links = [link for link in memories.backing(tx, [m.id for m in said]) if link.source == "direct_correction"]
        sure = {link.event for link in links if link.status == "active"}
        ruled_out = {link.event for link in links if link.status in ("dismissed", "retired", "superseded")} - sure
        for message in said:
            if (message.corrects or message.id in sure) and message.id not in ruled_out | seen:
                seen.add(message.id)
                yield from (Correction(*pair, message, task.task or task.id) for pair in lessons(message.text))


def _shared_wording(group: Sequence[Correction], home: str, written: str) -> str | None:
    """The shortest that carries no detail of the scope that it was said in."""

    def may_share(one: Correction) -> bool:
        elsewhere = (other.lesson for other in group if other.message.scope != one.message.scope)
        return one.message.scope in (GLOBAL, home) or is_general(one.lesson, " ".join([written, *elsewhere]))

    return min((one.lesson for one in group if may_share(one)), key=len, default=None)


def _new_skills(known: Known) -> Iterator[Proposal]:
    with known.space.transaction() as tx:
        with open_shelf(known.space, tx, known.scope) as shelf:
            made = {m.details.get("from") for m in shelf.having("kind", "procedure")}
            proven = [m for m in shelf.having("kind", "playbook") if _is_proven(m) and (m.key or m.id) not in made]
            files = {file.name: (entry, file) for entry in proven if (file := _file(entry))}
            fresh = [pair for name, pair in files.items() if not shelf.having("key", SKILL + name)]
        quotes = memories.quotes(tx, conclusion=[entry.id for entry, _ in fresh])
        tasks = events.find(tx, id=[quoted[-1].event for quoted in quotes.values()])
    had_a_skill = {task.id for task in tasks if "skill" in task.data}
    for entry, file in fresh:
        if quotes[entry.id] and quotes[entry.id][-1].event not in had_a_skill:
            yield Proposal(
                type="skill",
                text=skills.summary(file),
                kind="procedure",
                scope=entry.scope,
                key=SKILL + file.name,
                source="outcome",
                confidence=(entry.reinforced + 2) / (entry.reinforced + 3),  # Laplace's rule of succession.
                private=entry.private,
                details={"file": vars(file), "revision": 1, "from": entry.key or entry.id},
                basis=Basis.GUARDED,
                reason=f"This approach worked {entry.reinforced + 1} times. Keep it as a skill?",
                evidence={quote.event: quote.text for quote in quotes[entry.id]},
            )


def _is_proven(entry: Memory) -> bool:
    return entry.status == "active" and entry.reinforced >= _REINFORCED and entry.details.get("outcome") == "success"


def _file(entry: Memory) -> SkillFile | None:
    """None when all that is known is that it worked."""
    request, approach, tools = (entry.details.get(name) for name in ("request", "approach", "tools"))
    if not request or not (approach or tools):
        return None
    request = shorten(harmless(str(request)), _REQUEST_LENGTH, placeholder="…")
    parts = [word[:12] for word in words(request) if word not in STOP_WORDS and re.fullmatch("[a-z]+", word)]
    # Two scopes may learn the same task, and a name is a folder when it is written out.
    mark = [] if parts and entry.scope == GLOBAL else [f"{crc32(f'{entry.scope} {request}'.encode()):08x}"[:6]]
    steps = {"What worked": approach, "Tools": ", ".join(map(str, tools or ()))}
    return SkillFile(
        name="-".join(parts[:_NAME_WORDS] + mark),
        description=f"Use for tasks like: {request}",
        body="\n\n".join(f"{label}: {harmless(str(text))}" for label, text in steps.items() if text),
    )


LEARNER = Learner("skills", ("tasks",), propose, after=(playbook.LEARNER, retrospective.LEARNER), after_statements=True)

"""What a memory's words say, as triples. The graph holds them for as long as the memory is in force."""

import re

from nightschool.language.comparing.claims import USER
from nightschool.language.relating.triples import Link, Reading, read_sentence
from nightschool.language.sentences import sentences
from nightschool.model.memories import Lesson

# In a memory's details: the triples that the owner has removed, and that its document only proposed or quoted it.
WITHDRAWN, UNASSERTED = "withdrawn", "unasserted"

_FINDING = re.compile(r'The (?:document|report) ".*?" says: ')
_STATING_KINDS = ("fact", "preference", "rule", "decision")  # "We use pnpm" may be any of these.


def reading_of(lesson: Lesson) -> Reading:
    """An agent's notes assert nothing, and a contact's words only what is about that contact."""
    report = attribution(lesson)
    if lesson.source == "agent" or UNASSERTED in lesson.details or not (report or lesson.kind in _STATING_KINDS):
        return Reading()
    speaker = None if report else lesson.speaker or (lesson.scope if lesson.role == "contact" else USER)
    parts = [read_sentence(sentence, speaker) for sentence in sentences(lesson.text.removeprefix(report))]
    asserted = (link for part in parts for link in part.asserted if lesson.role != "contact" or link.subject == speaker)
    kept = (link for link in asserted if list(link) not in lesson.details.get(WITHDRAWN, ()))
    denied = (link for part in parts for link in part.denied)
    moved = (move for part in parts for move in part.moved if lesson.role != "contact")
    return Reading(tuple(kept), tuple(denied), any(part.changed for part in parts), tuple(moved))


def links_of(lesson: Lesson) -> list[Link]:
    """Those that its words give, and those that were read from them with more to go on."""
    noted = lesson.details.get("triples")
    whole = (item[:3] for item in noted if isinstance(item, list) and len(item) >= 3) if isinstance(noted, list) else ()
    return list(dict.fromkeys([*reading_of(lesson).asserted, *(Link(*map(str, item)) for item in whole)]))


def attribution(lesson: Lesson) -> str:
    """The opening with which a finding names its document, or nothing."""
    return found[0] if lesson.kind == "observation" and (found := _FINDING.match(lesson.text)) else ""

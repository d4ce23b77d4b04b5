"""Learns the facts, preferences, rules, goals, commitments and corrections that people state in their own words."""

from collections.abc import Iterator, Sequence
from typing import Any

from nightschool.language.comparing.claims import TEAM, USER, read_claim
from nightschool.language.dates import deadline, with_dates
from nightschool.language.secrets import was_redacted
from nightschool.language.stating.contacts import contact_statements
from nightschool.language.stating.plain_forms import is_plain
from nightschool.language.stating.reminders import calls_off
from nightschool.language.stating.statements import Statement, find_statements
from nightschool.learn import corrections, forgetting
from nightschool.learn.common import people
from nightschool.learn.learner import Known, Learner
from nightschool.model.events import Event
from nightschool.model.memories import Basis, Proposal
from nightschool.model.scopes import GLOBAL
from nightschool.record.marks import BLANK
from nightschool.store.progress import STATEMENTS

# Starting confidences. An attribute comes before a kind, and a correction before both.
_CONFIDENCE = {
    "name": 0.95,
    "location": 0.7,
    "rule": 0.85,
    "commitment": 0.8,
    "preference": 0.75,
    "fact": 0.7,
    "goal": 0.65,
}
_CORRECTED = 0.9
_UNSURE = 0.5
_IMPORTANCE = {"name": 9, "rule": 8, "commitment": 7, "preference": 6, "goal": 6}
_MAX_LENGTH = 1000  # Characters. More is a passage, and no single fact.


def propose(messages: Sequence[Event], known: Known) -> Iterator[Proposal]:
    # A contact's facts belong in their own scope, so with none there is nowhere to keep them.
    spoken = [m for m in messages if m.role == "user" or (m.role == "contact" and m.scope != GLOBAL)]
    for message, found in zip(spoken, find_statements([m.text for m in spoken], known.space.reader), strict=True):
        correcting = message.role == "user" and (message.corrects or any(one.kind == "correction" for one in found))
        lasting = [one for one in found if one.kind != "correction" and _may_keep(one, message)]
        if message.role == "contact":
            more = contact_statements(message.text)
            lasting += [one for one in more if not any(one.quote in kept.quote for kept in lasting)]
        yield from (_proposal(one, message, known, correcting) for one in lasting)
        # A corrected fact is kept as that fact alone, or the correction would outlive it.
        if correcting and all(one.kind == "rule" or not one.sure for one in lasting):
            yield from corrections.propose(message, found, known)


def _may_keep(statement: Statement, message: Event) -> bool:
    if len(statement.text) > _MAX_LENGTH or BLANK in statement.text or forgetting.target(statement.quote):
        return False
    if was_redacted(statement.text) and statement.kind != "rule":
        return False
    if statement.kind == "commitment" and calls_off(statement.quote):
        return False
    if message.role == "contact":
        claim = read_claim(statement.text)
        household = claim.subject == TEAM and is_plain(statement.text)  # "We moved", but not "we agreed a discount".
        about_self = (claim.subject == USER or household) and "instruction" not in claim.cues
        return statement.sure and about_self and statement.kind in ("fact", "preference", "goal")
    return True


def _proposal(statement: Statement, message: Event, known: Known, correcting: bool) -> Proposal:
    claim = read_claim(statement.text)
    attribute = claim.attribute if claim.subject == USER and claim.attribute in ("name", "location") else None
    said_at = message.at.astimezone(known.settings.zone)
    ahead = statement.kind in ("commitment", "goal")
    confidence = max(_CONFIDENCE[attribute or statement.kind], _CORRECTED * correcting) if statement.sure else _UNSURE
    text = statement.text if statement.kind == "rule" else with_dates(statement.text, said_at.date(), future=ahead)
    fields: dict[str, Any] = {
        "text": text,
        "kind": statement.kind,
        "scope": message.scope,
        "source": "direct_correction" if correcting else "stated",
        "confidence": confidence,
        "importance": _IMPORTANCE.get(attribute or statement.kind, 5),
        "role": message.role,
        "speaker": message.speaker,
        "due": deadline(statement.text, said_at) if statement.kind == "commitment" else None,
        "basis": Basis.SAID if statement.sure else Basis.UNSURE,
        "reason": "It was said outright." if statement.sure else "This may have been meant for one task. Keep it?",
        "evidence": {message.id: statement.quote},
    }
    if message.role == "user":
        fields |= people.place(statement.text, statement.kind, claim.subject, known)
    return Proposal(**fields)


LEARNER = Learner(STATEMENTS, ("threads",), propose)

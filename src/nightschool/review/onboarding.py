"""Puts what the owner has written down already, or says in an interview, in the inbox."""

import hashlib
from collections.abc import Iterable, Mapping

from nightschool.language.documents.interview import QUESTIONS
from nightschool.language.documents.notes_file import read_notes
from nightschool.language.secrets import redact, was_redacted
from nightschool.language.stating.kinds import kind_of
from nightschool.model.base import storable
from nightschool.model.errors import InvalidInput
from nightschool.model.listing import one_of
from nightschool.model.memories import Basis, Kind, Proposal
from nightschool.model.suggestions import Suggestion
from nightschool.review import gate
from nightschool.review.ledger import open_ledger
from nightschool.review.owner import Note
from nightschool.store import suggestions
from nightschool.workspace import Workspace

MAX_LENGTH = 100_000  # Characters. More would be thousands of cards, which nobody reviews.
_CONFIDENCE = 0.85


def onboard(space: Workspace, text: str, *, title: str, scope: str | None) -> list[Suggestion]:
    """Suggest each rule, fact, preference and goal in Markdown or plain notes. Returns the new suggestions."""
    if len(text) > MAX_LENGTH:
        raise InvalidInput(f"notes have at most {MAX_LENGTH:,} characters: record longer text as a document")
    items = read_notes(redact(storable(text)))  # As a whole, since a secret may span lines.
    found = [(item.text, item.kind or kind_of(item.bare, space.reader)) for item in items]
    return _suggest(space, found, title, scope)


def interview(space: Workspace, answers: Mapping[str, str], *, scope: str | None) -> list[Suggestion]:
    """Suggest what the answers say. Each is keyed by its question's id."""
    questions = {question.id: question for question in QUESTIONS}
    found: list[tuple[str, Kind]] = []
    for id, answer in answers.items():
        question = questions[one_of("a question's id", id, tuple(questions))]
        if not isinstance(answer, str) or len(answer) > MAX_LENGTH:
            raise InvalidInput(f"the answer to {id!r} must be text, of at most {MAX_LENGTH:,} characters")
        found += [(text, question.kind) for text in question.statements(redact(storable(answer)))]
    return _suggest(space, found, "the interview", scope)


def _suggest(space: Workspace, found: Iterable[tuple[str, Kind]], title: str, scope: str | None) -> list[Suggestion]:
    # With its secret gone a fact says nothing, whereas a rule may still.
    notes = [
        (_note(space, text, title, scope), kind) for text, kind in found if not was_redacted(text) or kind == "rule"
    ]
    with open_ledger(space) as ledger:
        new = []
        for note, kind in notes:
            event = note.record(ledger.tx)
            proposal = Proposal(
                text=note.draft.text,
                kind=kind,
                scope=event.scope,
                role="user",
                source="stated",
                confidence=_CONFIDENCE,
                basis=Basis.GUARDED,  # The file may be old, or someone else's, and our reading of it may be wrong.
                reason=f"It is from {note.draft.data['title']}.",
                evidence={event.id: note.draft.text},
            )
            if gate.submit(ledger, proposal, note.vector).outcome == "waiting":
                new.append(ledger.posted[-1])
        return suggestions.shown(ledger.tx, new)


def _note(space: Workspace, text: str, title: str, scope: str | None) -> Note:
    """Its id comes from its words, so a second reading is the same evidence and adds nothing."""
    digest = hashlib.sha256(ascii((scope or "global", title, text)).encode()).hexdigest()
    return Note(space, text, scope, private=was_redacted(text), id=f"onboard-{digest[:16]}", data={"title": title})

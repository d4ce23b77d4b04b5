"""Takes in the memories of another product's export."""

from collections.abc import Iterator, Sequence

from nightschool.language.sentences import passages
from nightschool.language.stating.kinds import kind_of
from nightschool.learn.learner import Known, Learner
from nightschool.model.events import Event
from nightschool.model.memories import MAX_MEMORY_LENGTH, Basis, Proposal

_CONFIDENCE = 0.7


def propose(notes: Sequence[Event], known: Known) -> Iterator[Proposal]:
    for note in notes:
        for text in passages(note.text, MAX_MEMORY_LENGTH) if note.data.get("source") == "import" else ():
            kind = kind_of(text, known.space.reader)
            yield Proposal(
                text=text,
                kind=kind if kind in ("preference", "goal") else "fact",  # Another model's wording gives no orders.
                scope=note.scope,
                source="import",
                confidence=_CONFIDENCE,
                basis=Basis.NOTED,
                reason="It was in an imported file of memories.",
                evidence={note.id: text},
            )


LEARNER = Learner("notes", ("notes",), propose)

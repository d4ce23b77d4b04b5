"""What the index keeps of an event: its terms, its cues, and the passages that are embedded."""

from nightschool.language.sentences import passages
from nightschool.language.words import term_ids
from nightschool.model.events import Event
from nightschool.recall.arrays import pack_terms

ASKS = 1

_PASSAGE_LENGTH = 600  # Characters. A vector blurs when it covers more.
_MAX_PASSAGES = 8  # For anything but a document. The rest of a long message is found by its words.


def describe(event: Event) -> tuple[int, bytes]:
    """Its cues, as bits, and its terms."""
    content = event.content
    return ASKS * ("?" in content), pack_terms(term_ids(content))


def embedded_passages(event: Event) -> list[str]:
    """Tool calls and results are most of a transcript's bulk and are looked for by exact words, so they have none."""
    if event.role in ("tool", "system") or event.kind in ("note", "session_end"):
        return []
    if event.kind == "document":
        return passages(event.content, _PASSAGE_LENGTH)
    text = event.text if event.kind == "message" else event.content
    return passages(text[: _PASSAGE_LENGTH * _MAX_PASSAGES], _PASSAGE_LENGTH)

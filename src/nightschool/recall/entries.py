"""What the index keeps of an event: its terms, its cues, and the passages that are embedded."""

import re
from enum import IntFlag

from nightschool.language.sentences import passages
from nightschool.language.words import word_ids, words
from nightschool.model.events import Event
from nightschool.recall.arrays import pack_terms

_PASSAGE_LENGTH = 600  # Characters. A vector blurs when it covers more.
_MAX_PASSAGES = 8  # For anything but a document. The rest of a long message is found by its words.


class Cue(IntFlag):
    """What kind of thing a text says. The values are stored."""

    QUESTION = 1
    SELF = 2
    TIME = 4
    NUMBER = 8
    NAME = 16
    HABIT = 32


_CUE_WORDS = {
    Cue.SELF: "i im ive my me we our",
    Cue.TIME: """yesterday today tonight tomorrow ago recently last next just earlier since morning week weeks weekend
        month months year years monday tuesday wednesday thursday friday saturday sunday
        january february march april june july august september october november december""",
    Cue.HABIT: "always never prefer rather love enjoy hate favorite favourite",
}
_WORD_CUES = {word: cue.value for cue, listed in _CUE_WORDS.items() for word in listed.split()}
_CUE_SHAPES = {
    Cue.QUESTION.value: re.compile("[?？]"),
    Cue.NUMBER.value: re.compile(r"\d"),
    Cue.NAME.value: re.compile(" (?<=[a-z] )[A-Z][a-z]"),
}


def describe(content: str) -> tuple[int, bytes]:
    """The cues of an event's content, as bits, and its terms."""
    said, opening = words(content), content[:_PASSAGE_LENGTH]  # A long text has every cue somewhere.
    cues = 0
    for word in _WORD_CUES.keys() & (said if opening == content else words(opening)):
        cues |= _WORD_CUES[word]
    for cue, shape in _CUE_SHAPES.items():
        if shape.search(opening):
            cues |= cue
    return cues, pack_terms(word_ids(said))


def embedded_passages(event: Event) -> list[str]:
    """Tool calls and results are most of a transcript's bulk and are looked for by exact words, so they have none."""
    if event.role in ("tool", "system") or event.kind in ("note", "session_end"):
        return []
    if event.kind == "document":
        return passages(event.content, _PASSAGE_LENGTH)
    text = event.text if event.kind == "message" else event.content
    return passages(text[: _PASSAGE_LENGTH * _MAX_PASSAGES], _PASSAGE_LENGTH)

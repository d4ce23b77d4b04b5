"""Compares a draft with its sent version: in pieces for people to read, and in runs of words for finding phrases."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from rapidfuzz.distance import Indel, Postfix, Prefix

from nightschool.language.words import STOP_WORDS
from nightschool.model.voice import Piece

WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+(?:['’][a-zA-Z]+)?")
_WORD_OR_MARK = re.compile(rf"(?:{WORD.pattern}|.) *", re.S)
_MAX_CELLS = 10_000**2  # Aligning takes a bit for each pair of characters. Past this, a stretch is replaced whole.
_COINCIDENCE = 3  # So few characters or small words, alike in the middle of a change, are part of that change.

Block = tuple[int, int, int]  # What two sequences share: its start in each, and its length.


def tokens(text: str) -> list[str]:
    return [word.lower().replace("’", "'") for word in WORD.findall(text)]


def word_diff(draft: str, sent: str) -> list[Piece]:
    """No word is cut in two."""
    return character_diff(_WORD_OR_MARK.findall(draft), _WORD_OR_MARK.findall(sent))


def character_diff(draft: Sequence[str], sent: Sequence[str]) -> list[Piece]:
    head = Prefix.similarity(draft, sent)
    tail = Postfix.similarity(draft[head:], sent[head:])
    old, new = draft[head : len(draft) - tail], sent[head : len(sent) - tail]
    aligned = Indel.editops(old, new).as_matching_blocks() if len(old) * len(new) <= _MAX_CELLS else []
    middle = [(head + m.a, head + m.b, m.size) for m in aligned if len("".join(old[m.a : m.a + m.size])) > _COINCIDENCE]
    blocks = [(0, 0, head), *middle, (len(draft) - tail, len(sent) - tail, tail)]
    pieces = [("kept", draft[:head])]
    for (removed, added), (start, _, size) in zip(_gaps(blocks), blocks[1:], strict=True):
        pieces += [("removed", draft[removed]), ("added", sent[added]), ("kept", draft[start : start + size])]
    return [Piece.of(change=change, text="".join(parts)) for change, parts in pieces if parts]


def word_changes(draft: Sequence[str], sent: Sequence[str]) -> list[tuple[Sequence[str], Sequence[str]]]:
    """Each run of words that went, with the run that took its place. Either may be empty."""
    *shared, end = SequenceMatcher(None, draft, sent).get_matching_blocks()
    solid = [
        (a, b, size)
        for a, b, size in shared
        if size >= _COINCIDENCE or a == b == 0 or not STOP_WORDS.issuperset(draft[a : a + size])
    ]
    changes = ((draft[removed], sent[added]) for removed, added in _gaps([(0, 0, 0), *solid, end]))
    return [(removed, added) for removed, added in changes if removed != added]


def _gaps(blocks: Iterable[Block]) -> Iterator[tuple[slice, slice]]:
    for (a, b, size), (next_a, next_b, _) in pairwise(blocks):
        yield slice(a + size, next_a), slice(b + size, next_b)

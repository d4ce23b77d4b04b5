"""Compares a draft with its sent version: by characters for people to read, and by words for finding phrases."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from rapidfuzz.distance import Indel, Postfix, Prefix

from nightschool.language.words import STOP_WORDS
from nightschool.model.voice import Piece

WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+(?:['’][a-zA-Z]+)?")
_MAX_CELLS = 10_000**2  # Aligning takes a bit for each pair of characters. Past this, a stretch is replaced whole.
_COINCIDENCE = 3  # So few characters or small words, alike in the middle of a change, are part of that change.

Block = tuple[int, int, int]  # What two sequences share: its start in each, and its length.


def tokens(text: str) -> list[str]:
    return [word.lower().replace("’", "'") for word in WORD.findall(text)]


def character_diff(draft: str, sent: str) -> list[Piece]:
    head = Prefix.similarity(draft, sent)
    tail = Postfix.similarity(draft[head:], sent[head:])
    old, new = draft[head : len(draft) - tail], sent[head : len(sent) - tail]
    aligned = Indel.editops(old, new).as_matching_blocks() if len(old) * len(new) <= _MAX_CELLS else []
    middle = [(head + block.a, head + block.b, block.size) for block in aligned if block.size > _COINCIDENCE]
    blocks = [(0, 0, head), *middle, (len(draft) - tail, len(sent) - tail, tail)]
    pieces = [Piece(change="kept", text=draft[:head])]
    for (removed, added), (start, _, size) in zip(_gaps(blocks), blocks[1:], strict=True):
        pieces += [
            Piece(change="removed", text=draft[removed]),
            Piece(change="added", text=sent[added]),
            Piece(change="kept", text=draft[start : start + size]),
        ]
    return [piece for piece in pieces if piece.text]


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

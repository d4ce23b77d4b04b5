"""Ranks events for a query."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from nightschool.recall.arrays import Mask, rarity, top
from nightschool.recall.history import History
from nightschool.recall.query import Query


class Ranked(NamedTuple):
    seq: int
    signals: dict[str, float]  # They sum to the score: the log-odds that this is what was asked for.
    meaning: float  # The cosine.
    words: float  # About the share of the query's words that it holds, the rare ones counting most.


def rank(sources: Sequence[tuple[History, Mask]], query: Query, now: datetime, limit: int) -> list[Ranked]:
    """The best of the allowed rows, best first. `now` is in the reader's time zone."""
    frequencies = np.sum([history.words.frequencies(query.terms) for history, _ in sources], axis=0)
    weights = rarity(frequencies, sum(len(history) for history, _ in sources))
    ranked = []
    for history, allowed in sources:
        words = history.words.bm25(query.terms, weights)
        rows = np.flatnonzero(allowed & (words > 0))
        rows = rows[top(words[rows], limit)]
        meaning = np.zeros(len(rows), np.float32)
        if query.vector is not None:
            rows = np.union1d(rows, history.meanings.nearest(query.vector, allowed, limit))
            meaning = history.meanings.similarity(rows, query.vector)
        for seq, m, w in zip(history.seq.values[rows].tolist(), meaning.tolist(), words[rows].tolist(), strict=True):
            if w or m > 0.15:
                ranked.append(Ranked(seq, {"base": -6, "meaning": 6 * m, "words": 4 * w}, m, w))
    return sorted(ranked, key=lambda found: -sum(found.signals.values()))[:limit]

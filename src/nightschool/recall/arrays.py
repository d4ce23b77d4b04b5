"""Append-only indexes of words and vectors in NumPy. Rows are numbered from 0, in the order that they were added."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from nightschool.language.embedder import Vectors

Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]
Scores = NDArray[np.float32]

MARKED_TERMS = 32

_K1, _B = 1.2, 0.75  # BM25's usual constants.
_ROW_SHIFT, _TERM_SHIFT = np.uint64(4), np.uint64(32)  # A posting is one integer: term, row, then count up to 15.
_RESCORED = 4  # Sign bits choose this many times the rows wanted, and exact cosines choose among those.
_MIN_RESCORED = 512


class Column:
    """An array that grows at its end."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._buffer: NDArray[Any] = np.empty(0, dtype)
        self.values = self._buffer

    def __len__(self) -> int:
        return len(self.values)

    def extend(self, items: ArrayLike) -> None:
        new = np.asarray(items, self._buffer.dtype)
        old, size = len(self), len(self) + len(new)
        if size > len(self._buffer):
            self._buffer = np.empty((size + size // 2, *new.shape[1:]), new.dtype)
            if old:
                self._buffer[:old] = self.values
        self._buffer[old:size] = new
        self.values = self._buffer[:size]


def top(scores: NDArray[Any], count: int) -> Rows:
    """The places of the highest scores, in no order."""
    return np.argpartition(scores, -count)[-count:] if len(scores) > count else np.arange(len(scores))


def pack_terms(ids: Sequence[int]) -> bytes:
    return np.array(ids, "<u4").tobytes()


def pack_vectors(vectors: Vectors) -> bytes:
    """One byte a dimension, which moves a cosine by less than 0.002."""
    peaks = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-9)
    return bytes(np.rint(vectors * (127 / peaks)).astype(np.int8).tobytes())


class Words:
    """An inverted index, as a few sorted runs of postings that merge when they near each other's size."""

    def __init__(self) -> None:
        self._runs: list[NDArray[np.uint64]] = []
        self.lengths = Column(np.float32)
        self._total = 0

    def __len__(self) -> int:
        return len(self.lengths)

    def add(self, packed: Sequence[bytes]) -> None:
        lengths = np.array([len(terms) // 4 for terms in packed], np.intp)
        rows = np.repeat(np.arange(len(self), len(self) + len(packed), dtype=np.uint64), lengths)
        terms = np.frombuffer(b"".join(packed), "<u4").astype(np.uint64)
        postings, counts = np.unique(terms << _TERM_SHIFT | rows << _ROW_SHIFT, return_counts=True)
        run = postings | np.minimum(counts, 15).astype(np.uint64)
        while self._runs and len(self._runs[-1]) <= 2 * len(run):
            run = np.concatenate([self._runs.pop(), run])
            run.sort(kind="stable")  # Timsort, which merges two sorted halves in one pass.
        self._runs.append(run)
        self.lengths.extend(lengths)
        self._total += len(terms)

    def frequencies(self, terms: Sequence[int]) -> Scores:
        """How many rows hold each term."""
        return np.array([sum(map(len, parts)) for parts in self._postings(terms)], np.float32)

    def holding(self, term: int) -> Rows:
        """The rows that hold the term, in order."""
        postings = np.concatenate([np.empty(0, np.uint64), *self._postings([term])[0]])
        return (postings.astype(np.uint32) >> 4).astype(np.intp)

    def bm25(self, terms: Sequence[int], weights: Scores) -> Scores:
        """A score for every row. A row of usual length that holds each term once scores the sum of the weights."""
        return self.match(terms, weights)[0]

    def match(self, terms: Sequence[int], weights: Scores) -> tuple[Scores, NDArray[np.uint32]]:
        """For every row, its BM25 score and a bit for each of the first `MARKED_TERMS` that it holds."""
        scores, held = np.zeros(len(self), np.float32), np.zeros(len(self), np.uint32)
        for place, (parts, weight) in enumerate(zip(self._postings(terms), weights, strict=True)):
            if parts:
                postings = np.concatenate(parts).astype(np.uint32)
                rows, counts = (postings >> 4).astype(np.intp), (postings & 15).astype(np.float32)
                damping = _K1 * (1 - _B) + self.lengths.values[rows] * (_K1 * _B * len(self) / self._total)
                scores[rows] += weight * (_K1 + 1) * counts / (counts + damping)
                if place < MARKED_TERMS:
                    held[rows] |= 1 << place
        return scores, held

    def _postings(self, terms: Sequence[int]) -> list[list[NDArray[np.uint64]]]:
        """For each term, its part of each run that has it."""
        bounds = np.array([(term << 32, term << 32 | 0xFFFFFFFF) for term in terms], np.uint64)
        found = [(run, run.searchsorted(bounds).tolist()) for run in self._runs]
        return [[run[slice(*at[n])] for run, at in found if at[n][0] < at[n][1]] for n in range(len(terms))]


def rarity(frequencies: Scores, rows: int) -> Scores:
    """BM25's weight for each term, scaled to sum to 1 so that scores compare between queries."""
    weights = np.log1p((rows - frequencies + 0.5) / (frequencies + 0.5))
    return np.asarray(weights / max(weights.sum(), 1e-9), np.float32)


class Meanings:
    """Vectors, of which a row may have several or none."""

    def __init__(self) -> None:
        self._vectors = Column(np.int8)
        self._scales = Column(np.float32)
        self._signs: list[Column] = []  # A column for each 64 dimensions, which NumPy scans faster than rows.
        self._owners = Column(np.intp)
        self._first = Column(np.intp)
        self.counts = Column(np.intp)

    def grow(self, rows: int) -> None:
        """Make room for more rows, with no vectors yet."""
        self._first.extend(np.zeros(rows))
        self.counts.extend(np.zeros(rows))

    def add(self, rows: ArrayLike, counts: ArrayLike, packed: Sequence[bytes]) -> None:
        rows, counts = np.asarray(rows, np.intp), np.asarray(counts, np.intp)
        if not len(rows):
            return
        vectors = np.frombuffer(b"".join(packed), np.int8).reshape(counts.sum(), -1)
        self._first.values[rows] = len(self._owners) + np.cumsum(counts) - counts
        self.counts.values[rows] = counts
        self._owners.extend(np.repeat(rows, counts))
        self._vectors.extend(vectors)
        floats = vectors.astype(np.float32)
        self._scales.extend(1 / np.sqrt(np.maximum(np.einsum("ij,ij->i", floats, floats), 1)))
        signs = _signs(vectors).T
        self._signs = self._signs or [Column(np.uint64) for _ in signs]
        for column, bits in zip(self._signs, signs, strict=True):
            column.extend(bits)

    def nearest(self, query: Vectors, allowed: Mask, count: int) -> Rows:
        """About `count` of the allowed rows, the closest to the query, in no order."""
        usable = allowed.take(self._owners.values)
        shortlist = max(count * _RESCORED, _MIN_RESCORED)
        if np.count_nonzero(usable) > shortlist:
            agreement = np.zeros(len(usable), np.uint16)
            for column, bits in zip(self._signs, ~_signs(query[None])[0], strict=True):
                agreement += np.bitwise_count(column.values ^ bits)
            agreement *= usable
            floor = np.partition(agreement, -shortlist)[-shortlist]
            usable &= agreement >= floor
        places = np.flatnonzero(usable)
        return np.unique(self._owners.values[places[top(self._cosines(places, query), count)]])

    def similarity(self, rows: Rows, query: Vectors) -> Scores:
        """The cosine of each row's best vector, or 0 if it has none."""
        counts = self.counts.values[rows]
        starts = np.cumsum(counts) - counts
        places = np.repeat(self._first.values[rows] - starts, counts) + np.arange(counts.sum())
        scores = np.zeros(len(rows), np.float32)
        if len(places):
            scores[counts > 0] = np.maximum.reduceat(self._cosines(places, query), starts[counts > 0])
        return scores

    def vector(self, row: int) -> Vectors | None:
        """The row's first vector."""
        place = self._first.values[row]
        return self._vectors.values[place] * self._scales.values[place] if self.counts.values[row] else None

    def _cosines(self, places: Rows, query: Vectors) -> Scores:
        if not len(places):
            return np.empty(0, np.float32)
        vectors = self._vectors.values.take(places, axis=0)
        return np.asarray(vectors.astype(np.float32) @ query * self._scales.values[places])


def _signs(vectors: NDArray[Any]) -> NDArray[np.uint64]:
    bits = np.zeros((len(vectors), -(-vectors.shape[1] // 64) * 64), np.bool_)
    bits[:, : vectors.shape[1]] = vectors > 0
    return np.packbits(bits, axis=1).view(np.uint64)

"""The memories of one scope, held in memory for search, context and the gate."""

import re
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from nightschool.language.embedder import Vectors
from nightschool.language.words import term_ids, wording
from nightschool.model.goals import part_of_agent
from nightschool.model.memories import Memory
from nightschool.model.playbook import is_experience
from nightschool.recall.abiding import abides
from nightschool.recall.arrays import Column, Mask, Meanings, Rows, Scores, Words, pack_terms, rarity, top
from nightschool.recall.query import WORDS_WEIGHT, Query
from nightschool.store import index
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

_ON_REPLIES = re.compile(r"\b(?:answers|repl(?:y|ies)|responses|explanations|bullet points|emojis?|jargon)\b", re.I)


class Match(NamedTuple):
    memory: Memory
    meaning: float  # The cosine.
    words: float  # About the share of the query's words that it holds, the rare ones counting most.

    @property
    def relevance(self) -> float:
        return self.meaning + WORDS_WEIGHT * self.words


class Shelf:
    """Memories of every status, without their evidence. One that is reworded leaves its row for a new one."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.clear()

    def __len__(self) -> int:
        return len(self.memories)

    def clear(self) -> None:
        self.epoch = self.revision = 0
        self.memories: list[Memory] = []
        self._rows: dict[str, int] = {}
        self._labels: defaultdict[tuple[str, object], set[int]] = defaultdict(set)
        self._active = Column(np.bool_)
        self._current = Column(np.bool_)
        self._private = Column(np.bool_)
        self._words = Words()
        self._meanings = Meanings()

    def put(self, changed: Sequence[tuple[Memory, bytes | None]]) -> None:
        """Add or replace memories, each with its vector if it has one."""
        new = [memory for memory, _ in changed if not (old := self.get(memory.id)) or old.text != memory.text]
        if new:
            self._add_rows(new)
        vectors = {}
        for memory, vector in changed:
            row = self._rows[memory.id]
            for label in () if self.memories[row] is memory else _labels(self.memories[row]):
                self._labels[label].discard(row)
            for label in _labels(memory):
                self._labels[label].add(row)
            self.memories[row] = memory
            self._active.values[row] = memory.status == "active"
            self._private.values[row] = memory.private
            if vector and not self._meanings.counts.values[row]:
                vectors[row] = vector
        self._meanings.add(list(vectors), [1] * len(vectors), list(vectors.values()))

    def _add_rows(self, new: Sequence[Memory]) -> None:
        for memory in new:
            if (left := self._rows.get(memory.id)) is not None:
                self._current.values[left] = self._active.values[left] = False
            self._rows[memory.id] = len(self.memories)
            self.memories.append(memory)
        self._active.extend(np.zeros(len(new)))
        self._private.extend(np.zeros(len(new)))
        self._current.extend(np.ones(len(new)))
        self._words.add([pack_terms(term_ids(f"{memory.speaker or ''} {memory.text}")) for memory in new])
        self._meanings.grow(len(new))

    def get(self, id: str | None) -> Memory | None:
        return self.memories[self._rows[id]] if id in self._rows else None

    def vector(self, id: str) -> Vectors | None:
        return self._meanings.vector(self._rows[id])

    def rows(self, field: str, value: object) -> Rows:
        """The rows of memories with this value for one of the `_labels`."""
        rows = np.fromiter(self._labels.get((field, value), ()), np.intp)
        return np.sort(rows[self._current.values[rows]])

    def rows_of(self, ids: Iterable[str]) -> Rows:
        return np.array([self._rows[id] for id in ids if id in self._rows], np.intp)

    def having(self, field: str, value: object) -> list[Memory]:
        return [self.memories[row] for row in self.rows(field, value)]

    def among(self, field: str, *values: object) -> Mask:
        """The rows that have any of these values for a label."""
        found = np.zeros(len(self), np.bool_)
        for value in values:
            found[self.rows(field, value)] = True
        return found

    def mask(self, *, active: bool, private: bool = True) -> Mask:
        """The rows of active memories, or of all. The caller may change it."""
        return np.array((self._active if active else self._current).values & (private | ~self._private.values))

    def match(self, query: Query, allowed: Mask, count: int, *, also: Sequence[Rows] = ()) -> list[Match]:
        """The `count` best allowed rows by meaning and as many by words, with any rows named: the best first."""
        found = (match for wording in (query, *query.others) for match in self._match(wording, allowed, count, also))
        best: dict[str, Match] = {}
        ranked = sorted(found, key=lambda match: -match.relevance)
        return [match for match in ranked if best.setdefault(match.memory.id, match) is match]

    def _match(self, query: Query, allowed: Mask, count: int, also: Sequence[Rows]) -> Iterator[Match]:
        words = self._shared_words(query)
        worded = np.flatnonzero(allowed & (words > 0))
        found = [worded[top(words[worded], count)], *(rows[allowed[rows]] for rows in also)]
        if query.vector is not None:
            found.append(self._meanings.nearest(query.vector, allowed, count))
        rows = np.unique(np.concatenate(found))
        memories = [self.memories[row] for row in rows]
        return map(Match, memories, self._cosines(query, rows).tolist(), words[rows].tolist())

    def closest(self, query: Query, rows: Rows, count: int) -> Rows:
        """The most relevant of these rows, however slight that is."""
        if len(rows) <= count:
            return rows
        return rows[top(self._cosines(query, rows) + WORDS_WEIGHT * self._shared_words(query)[rows], count)]

    def _shared_words(self, query: Query) -> Scores:
        return self._words.bm25(query.terms, rarity(self._words.frequencies(query.terms), len(self)))

    def _cosines(self, query: Query, rows: Rows) -> Scores:
        return (
            np.zeros(len(rows), np.float32) if query.vector is None else self._meanings.similarity(rows, query.vector)
        )


def _labels(memory: Memory) -> list[tuple[str, object]]:
    """What a memory can be looked up by."""
    labels = {
        "abiding": abides(memory),
        "agent_part": part_of_agent(memory),
        "experience": is_experience(memory) and str(memory.details["outcome"]),
        "kind": memory.kind,
        "key": memory.key,
        "pinned": memory.pinned,
        "rival": memory.rival,
        "slot": memory.attribute and (memory.subject, memory.attribute),
        "standing": is_standing(memory),
        "wording": wording(memory.text),
    }
    return [(field, value) for field, value in labels.items() if value]


def is_standing(memory: Memory) -> bool:
    """Whether it bears on every request, whatever the topic."""
    about_replies = memory.kind == "preference" and memory.role != "contact" and bool(_ON_REPLIES.search(memory.text))
    return memory.pinned or memory.kind in ("rule", "style") or about_replies


@contextmanager
def open_shelf(space: Workspace, tx: Transaction, scope: str) -> Iterator[Shelf]:
    """The scope's shelf, locked and brought up to date."""
    shelf = space.cache.get((Shelf, space.name, scope), Shelf)
    with shelf.lock:
        try:
            if shelf.epoch != tx.counters.epoch:
                shelf.clear()
            if shelf.revision < tx.counters.revision:
                shelf.put(index.memories_after(tx, scope, shelf.revision, space.encoder.id))
            shelf.epoch, shelf.revision = tx.counters.epoch, max(shelf.revision, tx.counters.revision)
            yield shelf
        except BaseException:
            shelf.clear()  # It may hold changes that are being rolled back.
            raise

"""The events of one scope as columns, with their words and vectors, and their order in each conversation."""

import threading
from collections import ChainMap
from collections.abc import Container, Iterator
from contextlib import contextmanager

import numpy as np

from nightschool.model.events import content_of
from nightschool.recall.arrays import Column, Meanings, Words
from nightschool.recall.entries import describe
from nightschool.recall.intent import first_name
from nightschool.record.bulk import uncollected
from nightschool.store import index, progress
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

ROLES = {None: 0, "user": 1, "contact": 2, "assistant": 3, "system": 4, "tool": 5}
NEVER = np.iinfo(np.int64).max
TURNS = ("user", "contact", "assistant")  # The roles that take turns in a conversation.


class History:
    """A row for each event. Times are in microseconds, and -1 is no row."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.clear()

    def __len__(self) -> int:
        return len(self.seq)

    def clear(self) -> None:
        self.epoch = self._last_seq = self._revision = self._embedded = 0
        self.words = Words()
        self.meanings = Meanings()
        self.seq = Column(np.int64)
        self.at = Column(np.int64)
        self.until = Column(np.int64)  # When a newer version under the same key took its place.
        self.private = Column(np.bool_)
        self.role = Column(np.int8)
        self.cues = Column(np.int32)
        self.speaker = Column(np.int32)
        self.session = Column(np.int32)
        self.previous = Column(np.int32)  # The turn before it in its session.
        self.next = Column(np.int32)
        self.speakers: dict[str, int] = {}  # By first name.
        self._sessions: dict[tuple[str, str], int] = {}  # To the row of its first event, which is its number.
        self._last_turns: dict[int, int] = {}
        self._versions: dict[tuple[str, str], int] = {}

    def catch_up(self, tx: Transaction, scope: str, model: str) -> None:
        if self.epoch != tx.counters.epoch:
            self.clear()
            self.epoch = tx.counters.epoch
        # A reader whose snapshot is behind these columns must not move the marks: it cannot see all their rows.
        current = tx.counters.seq >= self._last_seq
        if tx.counters.seq > self._last_seq:
            with uncollected(tx.counters.seq - self._last_seq):
                for chunk in index.events_after(tx, scope, self._last_seq, model):
                    self._add_events(chunk)
            self._last_seq = tx.counters.seq
        if current and tx.counters.revision > self._revision:
            for chunk in index.vectors_after(tx, scope, self._embedded, model):
                seqs, counts, vectors = zip(*chunk, strict=True)
                rows = self.seq.values.searchsorted(seqs)
                new = np.flatnonzero(self.meanings.counts.values[rows] == 0)
                self.meanings.add(rows[new], np.array(counts)[new], [vectors[at] for at in new])
            self._revision, self._embedded = tx.counters.revision, progress.watermark(tx, index.INDEXER, model)

    def _add_events(self, rows: index.Rows) -> None:
        first = len(self)
        seqs, kinds, scopes, sessions, keys, roles, speakers, private, times, *entries = zip(*rows, strict=True)
        described = [
            describe(content_of(text, data)) if terms is None else (cues, terms)
            for cues, terms, text, data in zip(*entries, strict=True)
        ]

        self.words.add([terms for _, terms in described])
        self.meanings.grow(len(rows))
        self.cues.extend([cues for cues, _ in described])
        self.seq.extend(seqs)
        self.at.extend(times)
        self.until.extend(np.full(len(rows), NEVER))
        self.private.extend(private)
        self.role.extend([ROLES[role] for role in roles])
        self.speaker.extend(list(map(self._number_speaker, speakers, roles)))
        places = enumerate(zip(scopes, sessions, strict=True), first)
        numbers = [self._sessions.setdefault(place, row) if place[1] else row for row, place in places]
        self.session.extend(numbers)
        self.previous.extend(np.full(len(rows), -1))
        self.next.extend(np.full(len(rows), -1))
        for row, (session, name, role, kind, scope, key) in enumerate(
            zip(numbers, sessions, roles, kinds, scopes, keys, strict=True), first
        ):
            if name and role in TURNS:
                self._follow(row, session)
            if key and kind == "document":
                self._replace(row, (scope, key))

    def _number_speaker(self, speaker: str | None, role: str | None) -> int:
        """A tool's name is no speaker's."""
        name = speaker and role in TURNS and first_name(speaker)
        return self.speakers.setdefault(name, len(self.speakers)) if name else -1

    def _follow(self, row: int, session: int) -> None:
        if (last := self._last_turns.get(session)) is not None:
            self.previous.values[row], self.next.values[last] = last, row
        self._last_turns[session] = row

    def _replace(self, row: int, key: tuple[str, str]) -> None:
        other = self._versions.setdefault(key, row)
        if other != row:
            older, newer = (other, row) if self.at.values[other] <= self.at.values[row] else (row, other)
            self.until.values[older], self._versions[key] = self.at.values[newer], newer


def known_speakers(space: Workspace, tx: Transaction, scopes: tuple[str, ...]) -> Container[str]:
    names = []
    for scope in scopes:
        with open_history(space, tx, scope) as history:
            names.append(history.speakers)
    return ChainMap(*names)


@contextmanager
def open_history(space: Workspace, tx: Transaction, scope: str) -> Iterator[History]:
    """The scope's history, locked and brought up to date."""
    history = space.cache.get((History, space.name, scope), History)
    with history.lock:
        try:
            history.catch_up(tx, scope, space.encoder.id)
        except BaseException:
            history.clear()
            raise
        yield history

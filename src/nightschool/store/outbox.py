"""Holds notes of what was supplied for a moment and writes them from a thread, so that no read waits for a lock."""

import atexit
import logging
import threading
from collections import defaultdict, deque
from contextlib import AbstractContextManager
from typing import Protocol

from nightschool.model.impact import Supply
from nightschool.store import supplies
from nightschool.store.transaction import Transaction

log = logging.getLogger("nightschool.impact")

_DELAY_SECONDS = 0.25  # So that a busy host's notes share a commit.
_GRACE_SECONDS = 1  # How long closing waits for another process's lock.
_MAX_CALLS = 10_000  # While the database stays locked. Past this the oldest are dropped, whichever arm they are in.


class Space(Protocol):
    @property
    def name(self) -> str: ...

    def transaction(self, *, write: bool) -> AbstractContextManager[Transaction]: ...


class Outbox:
    """Its thread lives only while there is something to write."""

    def __init__(self) -> None:
        self._calls: deque[tuple[Space, int, list[Supply]]] = deque(maxlen=_MAX_CALLS)
        self._thread: threading.Thread | None = None
        self._closing = threading.Event()
        self._lock, self._flushing = threading.Lock(), threading.Lock()

    def put(self, space: Space, epoch: int, notes: list[Supply]) -> None:
        with self._lock:
            self._calls.append((space, epoch, notes))
            if self._thread is None or not self._thread.is_alive():  # A fork leaves it behind.
                self._thread = threading.Thread(target=self._run, name="nightschool-notes", daemon=True)
                self._thread.start()
                atexit.register(self.close)

    def flush(self) -> None:
        """Write all that was put so far. Notes from an earlier epoch may be of what has been erased since."""
        with self._flushing:
            by_workspace = defaultdict(list)
            while self._calls:
                call = self._calls.popleft()
                by_workspace[call[0].name].append(call)
            for calls in by_workspace.values():
                try:
                    with calls[0][0].transaction(write=True) as tx:
                        earlier = [note for _, epoch, notes in calls if epoch != tx.counters.epoch for note in notes]
                        current = [note for _, epoch, notes in calls if epoch == tx.counters.epoch for note in notes]
                        supplies.add(tx, supplies.unerased(tx, earlier) + current)
                except Exception as error:  # A full disk must cost the host no more than these notes.
                    log.warning("the notes of %d context calls were not saved: %s", len(calls), type(error).__name__)

    def close(self) -> None:
        self._closing.set()
        if thread := self._thread:
            thread.join(_GRACE_SECONDS)

    def _run(self) -> None:
        while True:
            self._closing.wait(_DELAY_SECONDS)
            self.flush()
            with self._lock:
                if not self._calls:
                    self._thread = None
                    return atexit.unregister(self.close)

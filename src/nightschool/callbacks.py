"""Tells the host of new suggestions, on a thread of its own, so that no callback can break or slow learning."""

import logging
import threading
from collections.abc import Callable
from queue import SimpleQueue

from nightschool.model.suggestions import Suggestion

Callback = Callable[[str, list[Suggestion]], object]  # Given the workspace's name, and what is new in it.
Load = Callable[[], list[Suggestion]]

log = logging.getLogger("nightschool.callbacks")

_GRACE_SECONDS = 5  # How long closing waits for calls that are due. The suggestions are in the inbox regardless.


class Callbacks:
    def __init__(self) -> None:
        self._callbacks: list[Callback] = []
        self._due: SimpleQueue[tuple[str, Load] | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="nightschool-callbacks", daemon=True)
        self._lock = threading.Lock()

    def add(self, callback: Callback) -> None:
        with self._lock:
            if not self._callbacks:
                self._thread.start()
            self._callbacks.append(callback)

    def tell(self, workspace: str, load: Load) -> None:
        """They are loaded when their turn comes, so none that was resolved or erased meanwhile is passed on."""
        if self._callbacks:
            self._due.put((workspace, load))

    def close(self) -> None:
        if self._thread.is_alive():
            self._due.put(None)
            self._thread.join(_GRACE_SECONDS)

    def _run(self) -> None:
        for workspace, load in iter(self._due.get, None):
            for callback in self._callbacks:
                try:
                    if waiting := load():
                        callback(workspace, waiting)
                except Exception as error:  # Its message could quote a suggestion.
                    log.error("a callback for new suggestions failed: %s", type(error).__name__)

"""Bounds how long a host waits for Nightschool. Work that is late, as on a locked database, finishes by itself."""

import atexit
import threading
import time
from collections.abc import Callable
from typing import TypeVar
from weakref import WeakKeyDictionary

from nightschool.client import Nightschool
from nightschool.integrations.shield import shielded
from nightschool.store.database import Database
from nightschool.store.engine import WAIT_SECONDS

T = TypeVar("T")

# In seconds. The first context of a process loads the embedding model, and a model can wait for its own tool.
WAITS = {"context": 2.0, "learning": 1.0, "recording": 0.5, "tools": 10.0}
_MAX_LATE_RECORDINGS = 256  # Each holds a thread.

_late: WeakKeyDictionary[Database, dict[threading.Thread, object]] = WeakKeyDictionary()  # Each with its lane.


def attempt(ns: Nightschool, name: str, step: str, work: Callable[[], T]) -> T | None:
    """The result of `work`, or None if it fails or is late.

    Nobody waits again for a step that is late already. Recordings queue behind it. The other steps are skipped, in
    that scope alone, since one user's large history may be all that is slow.
    """
    label, results = f"{name} ({step})", []
    lane = step if step == "recording" else (step, ns._space.name, ns._scope)
    if (late := _late.get(ns._space.database)) is None:
        late = _late.setdefault(ns._space.database, {})
        ns._unfinished.callback(_finish_recording, late)
    for finished in [thread for thread in late.copy() if not thread.is_alive()]:
        late.pop(finished, None)
    ahead = [thread for thread, its_lane in late.copy().items() if its_lane == lane]
    previous = ahead[-1:]

    def run() -> None:
        while previous:
            previous.pop().join()
        with shielded(ns, label):
            results.append(work())

    thread = threading.Thread(target=run, name="nightschool-turn", daemon=True)
    if len(ahead) < (_MAX_LATE_RECORDINGS if step == "recording" else 1):
        try:
            thread.start()
        except RuntimeError:  # The interpreter is shutting down, or has no thread to spare.
            return None
        thread.join(0 if ahead else WAITS[step])
        if results or not thread.is_alive():
            return results[0] if results else None
        late[thread] = lane
    with shielded(ns, label):
        raise TimeoutError
    return None


def _finish_recording(late: dict[threading.Thread, object]) -> None:
    """Waits for them all as long as any one writer would wait for the database."""
    deadline = time.monotonic() + WAIT_SECONDS
    for thread, lane in late.copy().items():
        if lane == "recording":
            thread.join(deadline - time.monotonic())


@atexit.register
def _before_exit() -> None:
    for late in list(_late.values()):
        _finish_recording(late)

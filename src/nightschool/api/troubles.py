"""Which integrations are failing: known in this process at once, and to others when the database can be written."""

import threading
import time
from contextlib import suppress
from typing import NamedTuple
from weakref import WeakKeyDictionary

from nightschool.store import troubles
from nightschool.store.database import Database
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

_RECHECK_SECONDS = 10  # While nothing changes here, this is how often the database is brought into line.
_WRITE_SECONDS = 0.25  # How long the host waits for a note to be stored. A locked database gets it later.


class _Last(NamedTuple):
    error: str | None
    noted: float
    writer: threading.Thread | None = None


_last: WeakKeyDictionary[Database, dict[tuple[str, str], _Last]] = WeakKeyDictionary()


def note(space: Workspace, name: str, error: str | None) -> None:
    """How an integration's latest attempt ended. Never raises."""
    known, key, now = _last.setdefault(space.database, {}), (space.name, name), time.monotonic()
    last = known.get(key, _Last(None, float("-inf")))
    if last.error == error and now < last.noted + _RECHECK_SECONDS:
        return
    known[key] = _Last(error, now, last.writer)

    def write() -> None:
        with suppress(Exception), space.transaction(write=True) as tx:
            troubles.write(tx, name, known[key].error)  # Read now, since it may have changed during the wait.

    with suppress(Exception):
        with space.transaction() as tx:
            if troubles.read(tx).get(name) == error or (last.writer and last.writer.is_alive()):
                return
        writer = threading.Thread(target=write, name="nightschool-trouble", daemon=True)
        known[key] = _Last(error, now, writer)
        writer.start()
        writer.join(_WRITE_SECONDS)


def problems(space: Workspace, tx: Transaction) -> list[str]:
    """A failure here that could not be stored yet is among them."""
    here = dict(_last.get(space.database, {}))
    unstored = {name: last.error for (workspace, name), last in here.items() if workspace == space.name and last.error}
    return [f"the {name} integration failed: {error}" for name, error in sorted((troubles.read(tx) | unstored).items())]

"""All that is SQLite's own: the file, its pragmas, its one write lock, and scrubbing it after an erase."""

import sqlite3
import time
from contextlib import AbstractContextManager, closing, nullcontext
from functools import partial
from pathlib import Path
from typing import cast

from sqlalchemy import Connection
from sqlalchemy.ext.compiler import compiles

from nightschool.model.errors import NightschoolError, StorageError
from nightschool.store.engine import WAIT_SECONDS, Horizon, Stamp, open_engine

_SCRUB_WAIT_MS = 5000
_NEXT_STAMP = "SELECT coalesce(max(stamp), 0) + 1 FROM workspaces"  # Writers take turns, so these commit in order.


@compiles(Stamp, "sqlite")
def _stamp(*_: object, **__: object) -> str:
    return f"({_NEXT_STAMP})"


class SQLite:
    schema: str | None = None
    one_writer = True
    keeps_traces = False

    def __init__(self, path: Path) -> None:
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not path.exists():  # Closing any handle to an open database would drop this process's locks on it.
                path.touch(mode=0o600)  # SQLite gives the WAL the same permissions.
        except OSError as error:
            raise StorageError(f"cannot create {path}: {error.strerror}") from None
        self.name = str(path)
        self.files = tuple(f"{path.resolve()}{suffix}" for suffix in ("", "-wal", "-shm"))
        self.engine = open_engine("sqlite", partial(_connect, path))

    def begin(self, connection: Connection, writing: str | None) -> None:
        """A writer takes the lock first: a read transaction that later wants it fails without waiting."""
        connection.exec_driver_sql("BEGIN" if writing is None else "BEGIN IMMEDIATE")

    def clock(self, connection: Connection) -> float:
        return time.time()

    def horizon(self, connection: Connection) -> Horizon:
        stamp = connection.exec_driver_sql(_NEXT_STAMP).scalar_one()
        return Horizon(stamp, stamp)

    def migrating(self, connection: Connection) -> AbstractContextManager[None]:
        return nullcontext()

    def explain(self, error: BaseException | None) -> NightschoolError:
        return StorageError(f"{self.name}: {error}")

    def scrub(self, connection: Connection) -> bool:
        """Leave no deleted byte in the file or the WAL. False if an open reader still holds the old pages."""
        connection.exec_driver_sql("VACUUM")  # `secure_delete` misses the stale copies that splitting a page leaves.
        connection.exec_driver_sql(f"PRAGMA busy_timeout={_SCRUB_WAIT_MS}")
        try:
            return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]
        finally:
            connection.exec_driver_sql(f"PRAGMA busy_timeout={WAIT_SECONDS * 1000}")

    def checkpoint(self, connection: Connection) -> int:
        return max(int(connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").one()[2]), 0)

    def backup(self, connection: Connection, path: Path) -> None:
        try:
            with closing(sqlite3.connect(path)) as copy:
                cast(sqlite3.Connection, connection.connection.driver_connection).backup(copy)
        except sqlite3.Error as error:
            raise StorageError(f"cannot back up {self.name}: {error}") from None

    def damage(self, connection: Connection) -> list[str]:
        faults = connection.exec_driver_sql("PRAGMA integrity_check(10)").scalars().all()
        orphaned = set(connection.exec_driver_sql("PRAGMA foreign_key_check").scalars())
        return [
            *(f"the file is damaged: {fault}" for fault in faults if fault != "ok"),
            *(f"{name} has rows that belong to nothing" for name in sorted(orphaned)),
        ]

    def reindex(self, connection: Connection) -> None:
        connection.exec_driver_sql("REINDEX")


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=WAIT_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        _use_wal(connection)
        connection.executescript("PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON")
        connection.execute("PRAGMA cache_size=-16384")  # KiB. With the default, a bulk write rereads its indexes.
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _use_wal(connection: sqlite3.Connection) -> None:
    """When two processes create the file together, this pragma fails at once instead of waiting its turn."""
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            return
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise
            time.sleep(0.01)

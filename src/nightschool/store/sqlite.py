"""All that is SQLite's own: the file, its pragmas, its one write lock, and scrubbing it after an erase."""

import json
import sqlite3
import time
from functools import partial
from pathlib import Path

from sqlalchemy import Connection, Engine, QueuePool, create_engine

SUFFIXES = ("", "-wal", "-shm")

_BUSY_SECONDS = 120  # How long a writer waits for another process. Scrubbing a large file is the longest wait.
_SCRUB_WAIT_MS = 5000


def open_engine(path: Path) -> Engine:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():  # Closing any handle to an open database would drop this process's locks on it.
        path.touch(mode=0o600)  # SQLite gives the WAL the same permissions.
    return create_engine(
        "sqlite://",
        creator=partial(_connect, path),
        poolclass=QueuePool,
        max_overflow=-1,
        hide_parameters=True,
        json_serializer=partial(json.dumps, ensure_ascii=False, separators=(",", ":")),
    )


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        _use_wal(connection)
        connection.executescript("PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _use_wal(connection: sqlite3.Connection) -> None:
    """When two processes create the file together, this pragma fails at once instead of waiting its turn."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            return
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def begin(connection: Connection, *, write: bool) -> None:
    """A writer takes the lock first: a read transaction that later wants it fails without waiting."""
    connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")


def scrub(connection: Connection) -> bool:
    """Leave no deleted byte in the file or the WAL. False if an open reader still holds the old pages."""
    connection.exec_driver_sql("VACUUM")  # `secure_delete` misses the stale copies that splitting a page leaves.
    connection.exec_driver_sql(f"PRAGMA busy_timeout={_SCRUB_WAIT_MS}")
    try:
        return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]
    finally:
        connection.exec_driver_sql(f"PRAGMA busy_timeout={_BUSY_SECONDS * 1000}")

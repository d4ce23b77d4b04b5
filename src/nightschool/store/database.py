"""Opens and migrates the database, and hands out connections."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Protocol
from weakref import WeakValueDictionary

from sqlalchemy import Connection, Engine, column, inspect, select, table
from sqlalchemy.exc import DBAPIError

from nightschool.model.errors import InvalidInput, NightschoolError, StorageError
from nightschool.store.engine import CONNECTIONS, Horizon
from nightschool.store.files import replacing
from nightschool.store.postgres import Postgres
from nightschool.store.sqlite import SQLite
from nightschool.store.tables import REVISION, workspaces

_UPKEEP = ""  # No workspace has this name, so migrating and scrubbing take their turns under it.
_POSTGRES = re.compile(r"postgres(?:ql)?(?:\+\w+)?://", re.IGNORECASE)
_NO_FILE = re.compile(r"^(?::memory:)?$|://|^postgres[\w+]*:|password=")  # A file must not be named after a password.

_versions = table("alembic_version", column("version_num"))
_migrating = threading.Lock()  # Alembic keeps the running migration in module globals.


class Backend(Protocol):
    """All that differs between databases."""

    name: str  # For people to read. It holds no password.
    engine: Engine
    files: tuple[str, ...]
    schema: str | None
    one_writer: bool  # For the whole database, and not one for each workspace.
    keeps_traces: bool  # Whether erased bytes outlast a scrub.

    def begin(self, connection: Connection, writing: str | None) -> None:
        """A reader gets a snapshot. A writer waits for the workspace's lock, and holds it to the end."""

    def clock(self, connection: Connection) -> float:
        """Seconds since 1970, alike for every machine."""

    def horizon(self, connection: Connection) -> Horizon: ...

    def migrating(self, connection: Connection) -> AbstractContextManager[None]:
        """Surrounds the migrations, inside their transaction."""

    def explain(self, error: BaseException | None) -> NightschoolError:
        """The driver's error, with no stored text in it."""

    def scrub(self, connection: Connection) -> bool:
        """Clear away deleted rows. False if something was in the way, so that trying again would remove more."""

    def checkpoint(self, connection: Connection) -> int:
        """Write the log into the main file, waiting for nobody. Returns how many pages that was."""

    def backup(self, connection: Connection, path: Path) -> None:
        """Write one snapshot of everything to this empty file."""

    def damage(self, connection: Connection) -> list[str]:
        """What the database's own checks find."""

    def reindex(self, connection: Connection) -> None: ...


class _Nesting(threading.local):
    inside = False


class Database:
    """One database, safe to share between threads."""

    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.backend = _backend(str(location))
        self.name = self.backend.name
        self._closed = False
        self._room = threading.Semaphore(CONNECTIONS)
        self._queues: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._queuing = threading.Lock()
        self._thread = _Nesting()
        try:
            self._migrate()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def transaction(self, *, write: bool, workspace: str = _UPKEEP) -> Iterator[Connection]:
        """Commits when the block ends, and rolls back if it raises. A reader sees one snapshot."""
        writing = workspace if write else None
        with self._connect(writing) as connection:
            self.backend.begin(connection, writing)
            yield connection
            connection.commit()

    def scrub(self) -> bool:
        with self._connect(_UPKEEP) as connection:
            return self.backend.scrub(connection)

    def checkpoint(self) -> int:
        with self._connect(None) as connection:
            return self.backend.checkpoint(connection)

    def reindex(self) -> None:
        with self._connect(_UPKEEP) as connection:
            self.backend.reindex(connection)

    def backup(self, path: Path) -> None:
        with replacing(path) as scratch, self.transaction(write=False) as connection:
            self.backend.backup(connection, scratch)

    def owns(self, path: Path) -> bool:
        """Whether this is one of the database's own files."""
        return str(path) in self.backend.files

    def close(self) -> None:
        self._closed = True
        self.backend.engine.dispose()

    @contextmanager
    def _connect(self, writing: str | None) -> Iterator[Connection]:
        """A thread that has a connection gets another at once: those that it would wait for may be waiting for it."""
        with ExitStack() as held:
            if not self._thread.inside:
                if writing is not None:
                    held.enter_context(self._queue(writing))
                held.enter_context(self._room)
                self._thread.inside = True
                held.callback(setattr, self._thread, "inside", False)
            if self._closed:
                raise StorageError("this Nightschool is closed")
            try:
                with self.backend.engine.connect() as connection:
                    yield connection
            except DBAPIError as error:
                raise self.backend.explain(error.orig) from None

    def _queue(self, workspace: str) -> threading.Lock:
        """Writers wait here with no connection, so that one busy workspace cannot take them all."""
        with self._queuing:
            return self._queues.setdefault(_UPKEEP if self.backend.one_writer else workspace, threading.Lock())

    def _migrate(self) -> None:
        with self.transaction(write=False) as connection:
            tables = inspect(connection).get_table_names(self.backend.schema)
            if tables and workspaces.name not in tables:
                raise StorageError(f"{self.name} is not a Nightschool database: name a new one")
            found = connection.scalar(select(_versions)) if _versions.name in tables else None
        if found == REVISION:
            return

        from alembic import command
        from alembic.config import Config
        from alembic.script import ScriptDirectory

        config = Config(attributes={"schema": self.backend.schema})
        config.set_main_option("script_location", "nightschool.store:migrations")
        with _migrating:
            known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
            if found and found not in known:
                raise StorageError(
                    f"{self.name} has format {found}, from a newer version of Nightschool; this one reads up to "
                    f"{REVISION}. Upgrade Nightschool to open it."
                )
            with self.transaction(write=True) as connection, self.backend.migrating(connection):
                config.attributes["connection"] = connection
                command.upgrade(config, "head")


def _backend(location: str) -> Backend:
    if _POSTGRES.match(location):
        return Postgres(_POSTGRES.sub("postgresql://", location, count=1))
    if _NO_FILE.search(location):
        raise InvalidInput("the database must be the path of a SQLite file, or a postgresql:// URL")
    return SQLite(Path(location).expanduser().absolute())

"""Opens and migrates the database, and hands out connections."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from sqlalchemy import Connection, column, inspect, select, table
from sqlalchemy.exc import DBAPIError

from nightschool.model.errors import InvalidInput, StorageError
from nightschool.store import sqlite
from nightschool.store.tables import REVISION, workspaces

_versions = table("alembic_version", column("version_num"))
_migrating = threading.Lock()  # Alembic keeps the running migration in module globals.


class Database:
    """One database, safe to share between threads."""

    def __init__(self, location: str | os.PathLike[str]) -> None:
        if "://" in str(location) or str(location) in ("", ":memory:"):
            raise InvalidInput("the database must be the path of a SQLite file")
        self.path = Path(location).expanduser().absolute()
        self._closed = False
        self._writing = threading.Lock()  # Threads queue here, where SQLite would have them sleep and retry.
        try:
            self._engine = sqlite.open_engine(self.path)
        except OSError as error:
            raise StorageError(f"cannot create {self.path}: {error.strerror}") from None
        try:
            self._migrate()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[Connection]:
        """Commits when the block ends, and rolls back if it raises. A reader sees one snapshot."""
        with self._writing if write else nullcontext(), self._connect() as connection:
            sqlite.begin(connection, write=write)
            yield connection
            connection.commit()

    def scrub(self) -> bool:
        """Remove deleted bytes from the disk, and say whether they are all gone."""
        with self._writing, self._connect() as connection:
            return sqlite.scrub(connection)

    def owns(self, path: Path) -> bool:
        """Whether this is one of the database's own files."""
        return str(path) in (f"{self.path.resolve()}{suffix}" for suffix in sqlite.SUFFIXES)

    def close(self) -> None:
        self._closed = True
        self._engine.dispose()

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        if self._closed:
            raise StorageError("this Nightschool is closed")
        try:
            with self._engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            raise StorageError(f"{self.path}: {error.orig}") from None

    def _migrate(self) -> None:
        with self.transaction(write=False) as connection:
            tables = inspect(connection).get_table_names()
            found = connection.scalar(select(_versions)) if _versions.name in tables else None
        if tables and workspaces.name not in tables:
            raise StorageError(f"{self.path} is not a Nightschool database: name a new file")
        if found == REVISION:
            return

        from alembic import command
        from alembic.config import Config
        from alembic.script import ScriptDirectory

        config = Config()
        config.set_main_option("script_location", "nightschool.store:migrations")
        with _migrating:
            known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
            if found and found not in known:
                raise StorageError(
                    f"{self.path} has format {found}, from a newer version of Nightschool; this one reads up to "
                    f"{REVISION}. Upgrade Nightschool to open it."
                )
            with self.transaction(write=True) as config.attributes["connection"]:
                command.upgrade(config, "head")

"""Copying the database, or part of it, to a file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nightschool.model.errors import InvalidInput
from nightschool.store.database import Database


@contextmanager
def destination(database: Database, path: str | os.PathLike[str]) -> Iterator[Path]:
    """A file that is safe to replace. A write-ahead log beside one shows that it is a database in use."""
    try:
        target = Path(path).expanduser().resolve()
        if database.owns(target) or Path(f"{target}-wal").exists() or (target.exists() and not target.is_file()):
            raise InvalidInput(f"cannot write {path}: it is a database in use, or not a regular file")
        yield target
    except OSError as error:
        raise InvalidInput(f"cannot write {path}: {error.strerror}") from None

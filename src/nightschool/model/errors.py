"""The errors that Nightschool raises. Their messages name the cause and never hold recorded text."""

from collections.abc import Iterator
from contextlib import contextmanager


class NightschoolError(Exception):
    """The base of every error that a caller can act on."""


class InvalidInput(NightschoolError, ValueError):
    """An argument, a setting or a file is not acceptable. Nothing was changed."""


class NotFound(NightschoolError, LookupError):
    """This workspace has nothing under that id or name."""


class ModelUnavailable(NightschoolError):
    """A model cannot be loaded or reached. The work that needs it waits."""


class StorageError(NightschoolError):
    """The database cannot be opened, read or written."""


@contextmanager
def needs(extra: str, error: type[Exception] = ImportError) -> Iterator[None]:
    """Around the imports of an extra, so that a missing one names its install command."""
    try:
        yield
    except ImportError:
        raise error(f'this needs an extra: run `pip install ".[{extra}]"` in the Nightschool folder') from None

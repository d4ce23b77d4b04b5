"""Names the install command of an extra that is missing."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ImportError(f'this needs an extra: run `pip install ".[{extra}]"` in the Nightschool folder') from error

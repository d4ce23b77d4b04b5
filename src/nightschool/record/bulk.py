"""Keeps Python's garbage collector from walking a large batch again and again while it is being built."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_LARGE = 5000  # Records. From here on, collections take a fifth of the time, and find nothing: they hold no cycle.


@contextmanager
def uncollected(size: int = _LARGE) -> Iterator[None]:
    if size < _LARGE or not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()

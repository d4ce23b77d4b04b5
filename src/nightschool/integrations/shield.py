"""Keeps a failure in Nightschool from reaching the host."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from nightschool.api import troubles
from nightschool.client import Nightschool

log = logging.getLogger("nightschool.integrations")


@contextmanager
def shielded(ns: Nightschool, name: str) -> Iterator[None]:
    """An error ends the block and nothing else. It is logged, and `status` shows it until `name` next succeeds.

    Keep the host's own code outside the block, so that its errors pass through.
    """
    try:
        yield
    except Exception as error:  # Its message could quote what was said.
        log.error("the %s integration failed: %s", name, type(error).__name__)
        troubles.note(ns._space, name, type(error).__name__)
    else:
        troubles.note(ns._space, name, None)

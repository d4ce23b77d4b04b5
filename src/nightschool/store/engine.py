"""The SQLAlchemy engine, set up alike for every database."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Engine, QueuePool, create_engine
from sqlalchemy.sql.functions import FunctionElement

from nightschool.model.base import map_strings, storable

WAIT_SECONDS = 120  # How long a writer waits for another process. Scrubbing a large file is the longest wait.
CONNECTIONS = 10  # In use at once in a process, not counting nested ones. PostgreSQL allows 100 in all by default.


class Stamp(FunctionElement[int]):
    """Marks a write, so that a reader can ask for all that it has not seen. Each database has its own way."""

    type = BigInteger()
    inherit_cache = True


class Horizon(NamedTuple):
    """Where a reader's snapshot ends. Between the two stamps are writes that it may or may not see."""

    settled: int  # No later commit has a lower stamp.
    unborn: int  # No commit that it sees has this one, or a higher.


def open_engine(dialect: str, connect: Callable[[], Any]) -> Engine:
    """`Database` bounds the pool, since it can tell a nested transaction from a new one."""
    pool = {"poolclass": QueuePool, "pool_size": CONNECTIONS, "max_overflow": -1}
    return create_engine(f"{dialect}://", creator=connect, hide_parameters=True, json_serializer=to_json, **pool)


def to_json(value: Any) -> str:
    """PostgreSQL would store a NUL, and then fail on every query that looks inside that column."""
    text = _encode(value)
    return _encode(map_strings(value, storable)) if "\\u0000" in text else text


_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode

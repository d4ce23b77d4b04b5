"""The SQLAlchemy engine, set up alike for every database."""

import json
from collections.abc import Callable
from typing import Any

from sqlalchemy import Engine, QueuePool, create_engine

from nightschool.model.base import map_strings, storable

WAIT_SECONDS = 120  # How long a writer waits for another process. Scrubbing a large file is the longest wait.
CONNECTIONS = 10  # In use at once in a process, not counting nested ones. PostgreSQL allows 100 in all by default.


def open_engine(dialect: str, connect: Callable[[], Any]) -> Engine:
    """`Database` bounds the pool, since it can tell a nested transaction from a new one."""
    pool = {"poolclass": QueuePool, "pool_size": CONNECTIONS, "max_overflow": -1}
    return create_engine(f"{dialect}://", creator=connect, hide_parameters=True, json_serializer=to_json, **pool)


def to_json(value: Any) -> str:
    """PostgreSQL would store a NUL, and then fail on every query that looks inside that column."""
    text = _encode(value)
    return _encode(map_strings(value, storable)) if "\\u0000" in text else text


_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode

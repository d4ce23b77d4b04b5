"""Procrastinate's tables and connections, in our schema, apart from any queue that the application has of its own."""

from typing import TYPE_CHECKING, Any

from sqlalchemy import inspect

from nightschool.model.errors import InvalidInput, StorageError, needs
from nightschool.store.database import Database
from nightschool.store.postgres import SCHEMA, Postgres

if TYPE_CHECKING:
    from procrastinate import PsycopgConnector

# After an outage, starting again is quicker than waiting out the pool's growing pauses.
_POOL: dict[str, Any] = {"min_size": 1, "max_size": 2, "timeout": 5}


def install(database: Database) -> None:
    """Under the lock that migrations take, so that many workers can start at once."""
    _postgres(database)
    with needs("postgres", StorageError):
        from procrastinate.schema import SchemaManager
    with database.transaction(write=True) as connection:
        if not inspect(connection).has_table("procrastinate_jobs", SCHEMA):
            connection.exec_driver_sql(SchemaManager.get_schema(), execution_options={"no_parameters": True})


def connector(database: Database) -> "PsycopgConnector":
    from procrastinate import PsycopgConnector

    async def configure(connection: Any) -> None:
        await connection.execute(f"SET search_path = {SCHEMA}")

    return PsycopgConnector(kwargs=_postgres(database).options | {"autocommit": True}, configure=configure, **_POOL)


def _postgres(database: Database) -> Postgres:
    if not isinstance(database.backend, Postgres):
        raise InvalidInput("workers need PostgreSQL: on SQLite, run `nightschool daemon` or call ns.start()")
    return database.backend

"""Checks the database against its own rules and the declared schema, and mends its indexes."""

from sqlalchemy import Connection, Index, inspect

from nightschool.store.database import Database
from nightschool.store.tables import schema


def faults(database: Database) -> list[str]:
    with database.transaction(write=True):  # A standby, or a file that is read-only, refuses this.
        pass
    with database.transaction(write=False) as connection:
        present = inspect(connection).get_table_names(database.backend.schema)
        return [
            *database.backend.damage(connection),
            *(f"the table {name} is missing" for name in schema.tables if name not in present),
            *(f"the index {index.name} is missing" for index in _missing_indexes(database, connection)),
        ]


def rebuild_indexes(database: Database) -> None:
    database.reindex()
    with database.transaction(write=True) as connection:
        for index in _missing_indexes(database, connection):
            index.create(connection)


def _missing_indexes(database: Database, connection: Connection) -> list[Index]:
    found = inspect(connection).get_multi_indexes(database.backend.schema)
    names = {table: {index["name"] for index in indexes} for (_, table), indexes in found.items()}
    declared = (index for name, table in schema.tables.items() if name in names for index in table.indexes)
    return [index for index in declared if index.table is not None and index.name not in names[index.table.name]]

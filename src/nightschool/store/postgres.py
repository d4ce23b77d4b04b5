"""All that is PostgreSQL's own: the URL, our schema, a lock for each workspace, pgvector, vacuuming and pg_dump."""

import hashlib
import json
import os
import subprocess
import time
from array import array
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Column, Connection, Dialect, Grouping, Text, inspect, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.types import UserDefinedType

from nightschool.model.base import storable
from nightschool.model.errors import InvalidInput, NightschoolError, StorageError, needs
from nightschool.store.engine import WAIT_SECONDS, Horizon, Stamp, open_engine, to_json

SCHEMA = "nightschool"  # Other applications have tables named `events` and `alembic_version` too.

# libpq would wait for hours on a server that has vanished. The URL may say otherwise.
_DEFAULTS = {"connect_timeout": 10, "keepalives_idle": 30, "keepalives_interval": 10, "tcp_user_timeout": 60_000}

# Each is one round trip, and sets nothing beyond its transaction. A kept plan would suit the table's earlier size.
_SETTINGS = f"SET LOCAL search_path = {SCHEMA}; SET LOCAL plan_cache_mode = force_custom_plan"
_READ = f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {_SETTINGS}"
_WRITE = (
    "BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE;"  # A snapshot would date from before the wait for the lock.
    f"{_SETTINGS}; SET LOCAL lock_timeout = '{WAIT_SECONDS}s';"
    # A machine that vanishes while it holds the lock loses it within a minute.
    "SET LOCAL tcp_keepalives_idle = 30; SET LOCAL tcp_keepalives_interval = 10; SET LOCAL tcp_keepalives_count = 3;"
    "SELECT pg_advisory_xact_lock({key})"
)

_SCRUB_WAIT_SECONDS = 5
# Whether a session, a standby, a replication slot or a prepared transaction still keeps rows from before this one.
_HELD_BACK = text("""
    SELECT count(*) > 0 FROM (
        SELECT unnest(ARRAY[backend_xmin, backend_xid]) FROM pg_stat_activity
        WHERE coalesce(datname, current_database()) = current_database() AND pid <> pg_backend_pid()
            AND pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum)
        UNION ALL SELECT xmin FROM pg_replication_slots
        UNION ALL SELECT transaction FROM pg_prepared_xacts WHERE database = current_database()
    ) AS horizons (oldest) WHERE age(oldest) > age(CAST(:first_after AS xid))
""")
_INVALID_INDEXES = text(f"""
    SELECT indexrelid::regclass::text FROM pg_index JOIN pg_class ON oid = indexrelid
    WHERE relnamespace = '{SCHEMA}'::regnamespace AND NOT indisvalid
""")
# From statistics, the planner takes a new workspace to be empty, and scans all of it for each row that it looks up.
# Without them it expects a share of the table. Samples of people's words have no place there either.
_UNSAMPLED = text(f"""
    SELECT format('ALTER TABLE %I ALTER %I SET STATISTICS 0', table_name, column_name) FROM information_schema.columns
    WHERE table_schema = '{SCHEMA}' AND column_name IN ('workspace', 'crew', 'text')
""")
# What has changed is looked up by index, even while the statistics still say that everything has.
_HORIZON = text("""
    SELECT pg_snapshot_xmin(seen)::text::bigint, pg_snapshot_xmax(seen)::text::bigint, set_config('jit', 'off', true),
        set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true)
    FROM pg_current_snapshot() AS seen
""")
_PGVECTOR_SCHEMA = text("SELECT typnamespace::regnamespace::text FROM pg_type WHERE typname = 'halfvec'")


class HalfVector(UserDefinedType[bytes]):
    """One signed byte a dimension, which pgvector's `halfvec` holds exactly. With no size given, any model fits."""

    cache_ok = True

    def get_col_spec(self, **_: Any) -> str:
        return "HALFVEC"

    def bind_processor(self, dialect: Dialect) -> Callable[[bytes | None], str | None]:
        return lambda packed: None if packed is None else str(array("b", packed).tolist())

    def result_processor(self, dialect: Dialect, coltype: object) -> Callable[[str | None], bytes | None]:
        return lambda listed: None if listed is None else array("b", json.loads(listed)).tobytes()


class Likely(Grouping[bool]):
    """A condition that many rows meet. Expecting one row, the planner would scan them all for each that it joins."""

    inherit_cache = True


@compiles(Likely, "postgresql")
def _hide_from_statistics(likely: Likely, compiler: SQLCompiler, **options: Any) -> str:
    return f"coalesce({compiler.process(likely.element, **options)}, false)"


@compiles(Stamp, "postgresql")
def _stamp(*_: object, **__: object) -> str:
    return "pg_current_xact_id()::text::bigint"


class Postgres:
    schema: str | None = SCHEMA
    files: tuple[str, ...] = ()
    one_writer = False
    keeps_traces = True  # In the server's WAL and in the free space of its pages, which no client can overwrite.

    def __init__(self, url: str) -> None:
        self.options: dict[str, Any] = _DEFAULTS | _read_url(url) | {"client_encoding": "utf8"}
        self.name = _name(self.options)
        self.engine = open_engine("postgresql+psycopg", self._connect)
        _sort_text_by_bytes(self.engine.dialect)

    def _connect(self) -> Any:
        import psycopg
        from psycopg.types.json import set_json_dumps
        from psycopg.types.string import StrDumperUnknown

        class Storable(StrDumperUnknown):
            """Looking for a NUL finds nothing, as on SQLite, instead of failing."""

            def dump(self, obj: str) -> Any:
                return super().dump(storable(obj))

        connection = psycopg.connect(autocommit=True, **self.options)
        connection.adapters.register_dumper(str, Storable)
        set_json_dumps(to_json, connection)
        if connection.info.parameter_status("server_encoding") != "UTF8":
            connection.close()
            raise StorageError(f"{self.name} cannot hold all text: create the database with ENCODING 'UTF8'")
        return connection

    def begin(self, connection: Connection, writing: str | None) -> None:
        statement = _READ if writing is None else _WRITE.format(key=_lock_key(writing))
        try:
            connection.exec_driver_sql(statement)
        except DBAPIError as error:
            if not error.connection_invalidated:
                raise
            connection.rollback()  # The server has restarted since the connection's last use. This takes a new one.
            connection.exec_driver_sql(statement)

    def clock(self, connection: Connection) -> float:
        return float(connection.exec_driver_sql("SELECT date_part('epoch', clock_timestamp())").scalar_one())

    def horizon(self, connection: Connection) -> Horizon:
        return Horizon(*connection.execute(_HORIZON).one()[:2])

    @contextmanager
    def migrating(self, connection: Connection) -> Iterator[None]:
        if not connection.scalar(_PGVECTOR_SCHEMA):
            try:  # Where others would look for it, since a database has only one copy.
                connection.exec_driver_sql("SET LOCAL search_path TO DEFAULT; CREATE EXTENSION vector")
            except DBAPIError as error:
                raise StorageError(
                    f"{self.explain(error.orig)}. Nightschool needs pgvector 0.7 or later: install it on the server, "
                    "and have a superuser run CREATE EXTENSION vector in this database"
                ) from None
        if not inspect(connection).has_schema(SCHEMA):  # IF NOT EXISTS would need the right to create one.
            connection.exec_driver_sql(f"CREATE SCHEMA {SCHEMA}")
        connection.exec_driver_sql(f"SET LOCAL search_path = {SCHEMA}, {connection.scalar(_PGVECTOR_SCHEMA)}")
        yield
        connection.exec_driver_sql(";".join(connection.scalars(_UNSAMPLED)))

    def explain(self, error: Any) -> NightschoolError:
        """The server's detail quotes rows, and so does its first line about bad data, which is class 22."""
        code = error.sqlstate or ""
        cause = type(error).__name__ if code.startswith("22") else error.diag.message_primary or str(error)
        kind = InvalidInput if code == "54000" else StorageError  # A limit, such as the size of an index's row.
        return kind(f"{self.name}: {cause.splitlines()[0]}")

    def scrub(self, connection: Connection) -> bool:
        """Take dead rows out of tables, indexes and statistics. VACUUM FULL or truncating would lock everyone out."""
        erased = {"first_after": connection.scalar(text("SELECT pg_snapshot_xmax(pg_current_snapshot())::xid::text"))}
        deadline = time.monotonic() + _SCRUB_WAIT_SECONDS
        while (held := connection.scalar(_HELD_BACK, erased)) and time.monotonic() < deadline:
            time.sleep(0.05)
        mine = "SELECT format('%I.%I', schemaname, tablename), pg_has_role(tableowner, 'USAGE') FROM pg_tables"
        owned: dict[str, bool] = dict(connection.execute(text(f"{mine} WHERE schemaname = '{SCHEMA}'")).all())
        connection.exec_driver_sql(f"VACUUM (ANALYZE, INDEX_CLEANUP ON, TRUNCATE OFF) {', '.join(owned)}")
        return not held and all(owned.values())  # VACUUM passes over another role's tables.

    def checkpoint(self, connection: Connection) -> int:
        """The server makes its own."""
        return 0

    def backup(self, connection: Connection, path: Path) -> None:
        from psycopg.conninfo import make_conninfo

        options = dict(self.options)
        password = {"PGPASSWORD": options.pop("password")} if "password" in options else {}  # Arguments are public.
        what = [f"--schema={SCHEMA}", "--extension=vector", "--no-comments", "--format=custom", "--no-password"]
        command = ["pg_dump", *what, f"--file={path}", f"--dbname={make_conninfo(**options)}"]
        try:
            done = subprocess.run(command, env=os.environ | password, capture_output=True, text=True, errors="replace")
        except FileNotFoundError:
            raise StorageError("a backup needs pg_dump on the PATH, of the server's version or a later one") from None
        if done.returncode:
            raise StorageError(f"cannot back up {self.name}: {' '.join(done.stderr.splitlines()[:2])}")

    def damage(self, connection: Connection) -> list[str]:
        return [f"the index {name} is invalid" for name in connection.scalars(_INVALID_INDEXES)]

    def reindex(self, connection: Connection) -> None:
        for name in connection.scalars(_INVALID_INDEXES).all():  # Left by an interrupted rebuild. REINDEX skips them.
            connection.exec_driver_sql(f"DROP INDEX CONCURRENTLY {name}")
        connection.exec_driver_sql(f"REINDEX SCHEMA CONCURRENTLY {SCHEMA}")


def _read_url(url: str) -> dict[str, Any]:
    """libpq's own complaints quote the URL, password and all."""
    with needs("postgres", StorageError):
        from psycopg import ProgrammingError
        from psycopg.conninfo import conninfo_to_dict
    try:
        options = conninfo_to_dict(url)
    except (ProgrammingError, UnicodeError):
        options = None
    # With a bare @ or / in it, part of the password is read as one of these, which errors do quote.
    if options is None or any("@" in str(options.get(part)) for part in ("host", "port", "dbname")):
        raise InvalidInput(
            "cannot read the PostgreSQL URL: write postgresql://user:password@host:5432/name, with only libpq's "
            "options after it, and with %40 for @, %2F for / and %25 for % in the password"
        )
    return options


def _name(options: dict[str, Any]) -> str:
    parts = {"user": "{}@", "host": "{}", "port": ":{}", "dbname": "/{}"}
    return "postgresql://" + "".join(shape.format(options[part]) for part, shape in parts.items() if part in options)


def _lock_key(workspace: str) -> int:
    """A lock on the workspace's row would not cover the first write, which makes that row."""
    return int.from_bytes(hashlib.blake2b(f"{SCHEMA}:{workspace}".encode(), digest_size=8).digest(), signed=True)


def _sort_text_by_bytes(dialect: Dialect) -> None:
    """As SQLite does, whatever the server's locale. Indexes are then quicker, and outlive upgrades of the C library."""
    from sqlalchemy.dialects.postgresql.base import PGDDLCompiler

    class Compiler(PGDDLCompiler):
        def get_column_specification(self, column: Column[Any], **options: Any) -> str:
            plain: str = super().get_column_specification(column, **options)  # type: ignore[no-untyped-call]
            return f'{plain} COLLATE "C"' if isinstance(column.type, Text) else plain

    dialect.ddl_compiler = Compiler

"""The schema. Every row belongs to one workspace."""

from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Double,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    false,
)
from sqlalchemy.sql.schema import SchemaItem

from nightschool.store.postgres import HalfVector

REVISION = "0001"  # The newest migration. A database that is already there opens without loading Alembic.

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


class Time(TypeDecorator[datetime]):
    """Microseconds since 1970 in UTC, which sort and compare alike on every database."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        return None if value is None else (value - _EPOCH) // _MICROSECOND

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        return None if value is None else _EPOCH + value * _MICROSECOND


schema = MetaData()


def _table(name: str, *items: SchemaItem) -> Table:
    return Table(name, schema, _key("workspace", Text), *items)


def _key(name: str, type_: Any) -> Column[Any]:
    return Column(name, type_, primary_key=True, autoincrement=False)


def _required(name: str, type_: Any) -> Column[Any]:
    return Column(name, type_, nullable=False)


def _dies_with(column: str, table: str, key: str) -> ForeignKeyConstraint:
    return ForeignKeyConstraint(["workspace", column], [f"{table}.workspace", f"{table}.{key}"], ondelete="CASCADE")


workspaces = _table(
    "workspaces",
    _required("seq", BigInteger),  # The last event's place in the order of recording.
    _required("revision", BigInteger),  # Raised when memories or vectors change: caches catch up.
    _required("epoch", BigInteger),  # Raised when anything is removed or rewritten: caches start again.
    _required("salts", JSON),  # Of the tombstones. An import brings its own.
    Column("stamp", BigInteger, nullable=False, server_default="0"),  # Of the last write that raised a counter.
    Index("workspaces_by_stamp", "stamp"),
)

settings = _table("settings", _key("scope", Text), _key("name", Text), _required("value", JSON))

events = _table(
    "events",
    _key("seq", BigInteger),
    _required("id", Text),
    Column("given_id", Text),  # The caller's id for it, which a transcript may supply long after it was recorded.
    _required("digest", BigInteger),
    _required("stream", Text),
    _required("kind", Text),
    _required("scope", Text),
    Column("session", Text),
    Column("task", Text),
    Column("key", Text),
    Column("role", Text),
    Column("speaker", Text),
    _required("at", Time),
    _required("recorded_at", Time),
    _required("private", Boolean),
    _required("corrects", Boolean),
    _required("came_read", Boolean),  # It was learned from before it was exported, so learners here pass it over.
    _required("size", Integer),
    _required("metadata", JSON),
    _required("data", JSON),
    _required("text", Text),  # Last, so that reading the other columns skips a long one.
    UniqueConstraint("workspace", "id", name="events_by_id"),
    UniqueConstraint("workspace", "given_id", name="events_by_given_id"),
    Index("events_by_scope", "workspace", "scope", "seq"),
    Index("events_by_session", "workspace", "scope", "session", "seq"),
    Index("events_by_stream", "workspace", "stream", "seq"),
    Index("events_by_key", "workspace", "key", "scope"),
)

event_index = _table(
    "event_index",
    _key("seq", BigInteger),
    _key("model", Text),
    _required("cues", Integer),
    _required("terms", LargeBinary),
    _required("passages", Integer),
    _required("vectors", LargeBinary),
    _dies_with("seq", "events", "seq"),
)

memories = _table(
    "memories",
    _key("id", Text),
    _required("revision", BigInteger),
    _required("scope", Text),
    _required("status", Text),
    _required("kind", Text),
    _required("source", Text),
    _required("confidence", Double),
    _required("importance", Integer),
    _required("reinforced", Integer),
    _required("pinned", Boolean),
    _required("private", Boolean),
    Column("subject", Text),
    Column("attribute", Text),
    Column("category", Text),
    Column("role", Text),
    Column("speaker", Text),
    Column("key", Text),
    _required("at", Time),
    _required("valid_from", Time),
    Column("valid_until", Time),
    Column("reviewed_at", Time),
    Column("review_after", Time),
    Column("due", Time),
    Column("superseded_by", Text),
    Column("version_of", Text),
    Column("rival", Text),
    _required("details", JSON),
    _required("text", Text),
    Index("memories_by_scope", "workspace", "scope", "revision"),
    Index("memories_by_revision", "workspace", "revision"),
    Index("memories_by_successor", "workspace", "superseded_by"),
)

memory_vectors = _table(
    "memory_vectors",
    _key("id", Text),
    _key("model", Text),
    _required("vector", LargeBinary().with_variant(HalfVector(), "postgresql")),
    _dies_with("id", "memories", "id"),
)

# "This supports that". It has no foreign key to the premise, since a quote stays when retention removes its event.
supports = _table(
    "supports",
    _key("conclusion", Text),
    _key("premise", Text),
    _required("scope", Text),
    Column("session", Text),
    _required("at", Time),
    _required("text", Text),
    _dies_with("conclusion", "memories", "id"),
    Index("supports_by_premise", "workspace", "premise"),
)

suggestions = _table(
    "suggestions",
    _key("id", Text),
    _required("memory_id", Text),
    _required("scope", Text),
    _required("type", Text),
    _required("status", Text),
    _required("created_at", Time),
    _required("reason", Text),
    Column("notice", Text),
    Column("raised_by", Text),
    _required("chance", Double),
    _required("replaces", JSON),
    _required("options", JSON),
    _required("resolutions", JSON),
    _dies_with("memory_id", "memories", "id"),
    Index("suggestions_by_memory", "workspace", "memory_id"),
    Index("suggestions_by_status", "workspace", "status", "chance", "created_at"),
    Index("suggestions_by_type", "workspace", "type", "scope", "status"),
)

learning_watermarks = _table(
    "learning_watermarks", _key("learner", Text), _key("source", Text), _required("seq", BigInteger)
)

# When a workspace next needs a visit from the processes that run one list of jobs. Seconds are the database's.
agendas = _table(
    "agendas",
    _key("crew", Text),
    _required("seen", BigInteger),  # The sum of the workspace's counters, at the last visit.
    _required("visited", Double),
    Column("due", Double),
    Column("wakes", Time),  # By the application's clock, which deadlines follow.
    _required("timers", JSON),
    Index("agendas_by_visited", "crew", "visited"),
    Index("agendas_by_due", "crew", "due"),
    Index("agendas_by_wakes", "crew", "wakes"),
)

# The events that the language model has read, or has failed on.
readings = _table(
    "readings",
    _key("seq", BigInteger),
    _required("batch", BigInteger),  # The first event of the last batch that it was in.
    _required("done", Boolean),
    _required("failures", Integer),
    _dies_with("seq", "events", "seq"),
)

model_usage = _table("model_usage", _key("day", Time), _required("calls", Integer), _required("tokens", BigInteger))

job_runs = _table(
    "job_runs",
    _key("job", Text),
    _key("number", BigInteger),
    _required("at", Time),
    _required("seconds", Double),
    _required("counts", JSON),
    Column("error", Text),
)

# The server's tokens, sign-in links and signed-in browsers. No export carries them.
tokens = _table(
    "tokens",
    _key("hash", Text),
    _required("id", Text),
    _required("kind", Text),
    _required("role", Text),
    _required("scopes", JSON),
    Column("agent", Text),
    Column("name", Text),
    _required("created_at", Time),
    Column("expires_at", Time),
    UniqueConstraint("hash", name="tokens_by_hash"),
)

tombstones = _table("tombstones", _key("hash", Text), _required("at", Time))

# Digests of what a coding agent has been told in each session.
briefings = _table(
    "briefings", _key("session", Text), _required("scope", Text), _required("at", Time), _required("told", JSON)
)


# The graph. No foreign key removes a triple: `graph.writing` does, along with its conclusions.

triples = _table(
    "triples",
    *(_required(name, Text) for name in ("subject", "predicate", "object")),
    _required("confidence", Double),
    _required("scope", Text),
    Column("rule", Text),
    *(_required(name, BigInteger) for name in "spo"),
    _key("id", BigInteger),
    Column("private", Boolean, nullable=False, server_default=false()),
    Column("source", Text),
    Column("premises", Text),
    Index("triples_by_subject", "workspace", "s", "scope", "p"),
    Index("triples_by_object", "workspace", "o", "scope", "p"),
    Index("triples_by_source", "workspace", "scope", "source"),
)

# From each premise to what was concluded from it.
triple_uses = Table(
    "triple_uses",
    schema,
    _key("workspace", Text),
    _key("premise", BigInteger),
    _key("conclusion", BigInteger),
    sqlite_with_rowid=False,
)

triple_origins = _table(
    "triple_origins",
    _key("id", Text),
    _required("scope", Text),
    _required("at", Time),
    Column("memory", Text),
    Column("event", Text),
    Column("session", Text),
    _required("private", Boolean),
    _required("quote", Text),
    Index("triple_origins_by_memory", "workspace", "memory"),
    Index("triple_origins_by_event", "workspace", "event"),
)

# When what is asserted in each scope last changed.
graph_revisions = _table(
    "graph_revisions",
    _key("scope", Text),
    _required("revision", BigInteger),
    Index("graph_revisions_in_order", "workspace", "revision"),
)

# The details of a memory that carries many equivalences. Its own row has only the first few.
equivalence_batches = _table(
    "equivalence_batches", _key("id", Text), _required("details", JSON), _dies_with("id", "memories", "id")
)

graph_schemas = _table(
    "graph_schemas",
    _key("scope", Text),
    _required("revision", BigInteger),  # Of the graph that it describes.
    _required("found", JSON),
    _dies_with("scope", "graph_revisions", "scope"),
)


# The agent. Its goals, questions and episodes are rows of `memories`.

minds = _table("minds", _required("state", JSON))

pursuits = _table(
    "pursuits",
    _key("id", Text),
    _required("done", Boolean),
    _required("state", JSON),
    _dies_with("id", "memories", "id"),
)

working_memory = _table(
    "working_memory",
    _key("id", Text),
    _required("scope", Text),
    Column("goal", Text),
    Column("tool", Text),
    _required("relevance", Double),
    _required("mentions", Integer),
    _required("at", Time),
    _required("private", Boolean),
    _required("sources", JSON),
    _required("text", Text),
    _dies_with("goal", "memories", "id"),
)


# Impact: ids, digests and numbers, and no recorded text.

supplies = _table(
    "supplies",
    _key("occasion", Text),
    _key("memory_id", Text),
    _required("scope", Text),
    Column("session", Text),
    _required("at", Time),
    Column("trial", Text),
    _required("withheld", Boolean),
    _dies_with("memory_id", "memories", "id"),
    Index("supplies_by_memory", "workspace", "memory_id", "trial"),
)

trials = _table(
    "trials",
    _key("memory_id", Text),
    _required("id", Text),
    _required("scope", Text),
    _required("share", Double),
    _required("automatic", Boolean),
    _required("started_at", Time),
    Column("ended_at", Time),
    Column("verdict", Text),
    _required("final", JSON),
    _dies_with("memory_id", "memories", "id"),
)

# The `impact` job makes the next two from the events. The columns are those of `store.results.Result` and `Outcome`.
results = _table(
    "results",
    _key("seq", BigInteger),
    _required("scope", Text),
    Column("action", Text),
    Column("task", Text),
    Column("session", Text),
    _required("kind", Text),
    _required("likeness", Text),
    Column("approach", Text),
    Column("skill", Text),
    _required("by_agent", Boolean),
    _required("closes_at", Time),
    _required("known_at", Time),
    _required("settled", Boolean),
    Column("value", Double),
    Column("outcome", BigInteger),
    _dies_with("seq", "events", "seq"),
    Index("results_by_action", "workspace", "action"),
    Index("results_by_task", "workspace", "task"),
    Index("results_by_session", "workspace", "session"),
    Index("results_by_window", "workspace", "settled", "closes_at"),
)

outcomes = _table(
    "outcomes",
    _key("seq", BigInteger),
    _required("scope", Text),
    _required("action", Text),
    _required("at", Time),
    Column("value", Double),
    _dies_with("seq", "events", "seq"),
    Index("outcomes_by_action", "workspace", "action"),
)

# The one table that is read across workspaces.
votes = _table(
    "votes",
    _key("pattern", Text),
    _required("memory_id", Text),
    _required("holds", Boolean),
    _required("at", Time),
    _dies_with("memory_id", "memories", "id"),
    Index("votes_by_pattern", "pattern", "at", "workspace"),
    Index("votes_by_memory", "workspace", "memory_id"),
)

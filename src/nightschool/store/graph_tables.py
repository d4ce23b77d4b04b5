"""The tables of the graph. No foreign key removes a triple: `graph.writing` does, along with its conclusions."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Index, Table, Text, false

from nightschool.store.tables import Time, _dies_with, _key, _required, _table, schema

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

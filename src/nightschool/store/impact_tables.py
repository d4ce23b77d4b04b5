"""The tables of impact. They hold ids, digests and numbers, and no recorded text."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Index, Text

from nightschool.store.tables import Time, _dies_with, _key, _required, _table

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

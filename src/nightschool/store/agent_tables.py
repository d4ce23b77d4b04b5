"""The tables of the agent. Its goals, questions and episodes are rows of `memories`."""

from sqlalchemy import JSON, Boolean, Column, Double, Integer, Text

from nightschool.store.tables import Time, _dies_with, _key, _required, _table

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

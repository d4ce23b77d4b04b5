"""A transaction on one workspace. Every statement is built here, so none can reach another workspace's rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any, Literal, TypeVar

from sqlalchemy import ColumnElement, Connection, Executable, Result, Row, Select, Table, bindparam, func, select

from nightschool.model.base import Record, storable
from nightschool.store.engine import Stamp
from nightschool.store.tables import workspaces

R = TypeVar("R", bound=Record)
Condition = ColumnElement[bool]

_MAX_LIST = 5000  # Values in one `IN`: well under every database's limit on parameters.


@dataclass
class Counters:
    seq: int = 0
    revision: int = 0
    epoch: int = 0
    salts: list[str] = field(default_factory=list)


def own(table: Table) -> Condition:
    """The condition that `Transaction.run` fills in with its workspace."""
    return table.c.workspace == bindparam("own")


_ADVANCE = workspaces.update().where(own(workspaces)).values(stamp=Stamp())


class Transaction:
    """In `match`, a list means any of its values, and `None` means null."""

    def __init__(self, connection: Connection, workspace: str, now: datetime, *, write: bool) -> None:
        self.connection = connection
        self.workspace = workspace
        self.now = now
        row = self.first(workspaces)
        self.counters = Counters(row.seq, row.revision, row.epoch, row.salts) if row else Counters()
        if write and row is None:
            self.insert(workspaces, [vars(self.counters)])

    def advance(self, counter: Literal["seq", "revision", "epoch"], by: int = 1) -> int:
        value: int = getattr(self.counters, counter) + by
        setattr(self.counters, counter, value)
        self.run(_ADVANCE, **{counter: value})
        return value

    @cached_property
    def revision(self) -> int:
        """The revision that this transaction's changes carry."""
        return self.advance("revision")

    def run(self, statement: Executable, **parameters: Any) -> Result[*tuple[Any, ...]]:
        return self.connection.execute(statement, {"own": self.workspace, **parameters})

    def rows(self, table: Table, **match: Any) -> list[Row[*tuple[Any, ...]]]:
        return [row for part in _parts(match) for row in self._matching("select", table, part)]

    def first(self, table: Table, **match: Any) -> Row[*tuple[Any, ...]] | None:
        return next(iter(self.rows(table, **match)), None)

    def count(self, table: Table, **match: Any) -> int:
        return sum(self._matching("count", table, part).scalar_one() for part in _parts(match))

    def insert(self, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            self.connection.execute(_insert(table), [{**row, "workspace": self.workspace} for row in rows])

    def update(self, table: Table, values: Mapping[str, Any], **match: Any) -> int:
        return sum(self._matching("update", table, part, values).rowcount for part in _parts(match))

    def put(self, table: Table, values: Mapping[str, Any], **key: Any) -> None:
        """Update or insert. Writers to a workspace take turns, so nothing comes between the two."""
        if not self.update(table, values, **key):
            self.insert(table, [{**values, **key}])

    def delete(self, table: Table, **match: Any) -> int:
        return sum(self._matching("delete", table, part).rowcount for part in _parts(match))

    def _matching(self, verb: str, table: Table, match: Mapping[str, Any], values: Mapping[str, Any] = {}) -> Any:
        shape = tuple((name, None if value is None else isinstance(value, list)) for name, value in match.items())
        wanted = {f"is_{name}": storable(value) for name, value in match.items()}
        return self.run(_statement(verb, table, shape), **values, **wanted)


@lru_cache(maxsize=512)  # Building a statement takes several times as long as running it.
def _statement(verb: str, table: Table, shape: tuple[tuple[str, bool | None], ...]) -> Executable:
    conditions = [own(table)]
    for name, many in shape:
        column, value = table.c[name], bindparam(f"is_{name}", expanding=bool(many), type_=table.c[name].type)
        conditions.append(column.is_(None) if many is None else column.in_(value) if many else column == value)
    statements: dict[str, Any] = {
        "select": table.select(),
        "count": select(func.count()).select_from(table),
        "update": table.update(),
        "delete": table.delete(),
    }
    return statements[verb].where(*conditions)  # type: ignore[no-any-return]


_insert = lru_cache(maxsize=None)(Table.insert)


def _parts(match: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A list of one becomes its value, since a statement with a list is compiled again at each run."""
    match = {name: _lone(value) for name, value in match.items()}
    for name, value in match.items():
        if isinstance(value, list) and not 0 < len(value) <= _MAX_LIST:
            yield from (match | {name: value[at : at + _MAX_LIST]} for at in range(0, len(value), _MAX_LIST))
            return
    yield match


def _lone(value: Any) -> Any:
    return value[0] if isinstance(value, list) and len(value) == 1 and value[0] is not None else value


def load(record: type[R], row: Row[*tuple[Any, ...]], **values: Any) -> R:
    return record.model_validate(dict(zip(row._fields, row, strict=True), **values), extra="ignore")


def page(statement: Select[Any], limit: int | None, offset: int) -> Select[Any]:
    return statement.limit(limit).offset(offset or None)

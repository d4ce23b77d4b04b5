"""A LangGraph `BaseStore` in Nightschool's database."""

import operator
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from anyio.to_thread import run_sync

from nightschool.api.items import Items, Namespace, Value, Write, named_scope
from nightschool.client import Nightschool
from nightschool.model.errors import InvalidInput, needs
from nightschool.model.events import strings
from nightschool.model.listing import whole

with needs("langgraph"):
    from langgraph.store.base import (
        BaseStore,
        GetOp,
        Item,
        Op,
        PutOp,
        Result,
        SearchItem,
        SearchOp,
        TTLConfig,
        get_text_at_path,
        validate_op_namespace,
    )
    from langgraph.store.memory import InMemoryStore

_EQUALITIES = {"$eq": operator.eq, "$ne": operator.ne}
_ORDERS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


class Store(BaseStore):
    """What is put here is the agent's own data. Nothing is learned from it, and it enters no prompt by itself."""

    supports_ttl = True

    def __init__(
        self,
        ns: Nightschool,
        *,
        scope_of: Callable[[Namespace], str | None] = named_scope,
        ttl: TTLConfig | None = None,
    ) -> None:
        """`scope_of` says whose a namespace is, for `erase` and `export`. A handle's own scope comes before it."""
        self._items = Items(ns._space, ns._scope, scope_of)
        self.ttl_config = ttl

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, a batch's reads come before its writes."""
        ops = list(ops)
        for op in ops:
            validate_op_namespace(op)
        results = list(map(self._read, ops))
        if puts := [op for op in ops if isinstance(op, PutOp)]:
            self._items.write([Write(op.namespace, op.key, op.value, partial(_texts, op), op.ttl) for op in puts])
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await run_sync(self.batch, ops)

    def sweep_ttl(self) -> int:
        """Delete the expired items, and return how many there were."""
        return self._items.sweep()

    def _read(self, op: Op) -> Result:
        if isinstance(op, PutOp):
            return None
        if isinstance(op, GetOp):
            item = self._items.get(op.namespace, op.key, refresh=op.refresh_ttl)
            return item and Item(**item._asdict())
        if isinstance(op, SearchOp):
            page = slice(whole("offset", op.offset), op.offset + whole("limit", op.limit))
            wanted = partial(_has_fields, op.filter or {})
            found = self._items.search(op.namespace_prefix, op.query, wanted, page, refresh=op.refresh_ttl)
            return [SearchItem(**item._asdict(), score=score) for item, score in found]
        names = InMemoryStore()  # It has the rules for wildcards and depth.
        names.batch(PutOp(namespace, "", {}) for namespace in self._items.namespaces())
        return names.batch([op])[0]


def _texts(op: PutOp, value: Value) -> Iterable[str]:
    if op.index is None:
        return strings(list(value.values()))
    return (text for path in op.index or () for text in get_text_at_path(value, path))


def _has_fields(wanted: Mapping[str, Any], value: Any) -> bool:
    return isinstance(value, dict) and all(_matches(one, value.get(name)) for name, one in wanted.items())


def _matches(wanted: Any, value: Any) -> bool:
    if isinstance(wanted, list | tuple):
        return isinstance(value, list) and len(value) == len(wanted) and all(map(_matches, wanted, value))
    if not isinstance(wanted, dict):
        return bool(value == wanted)
    if any(name.startswith("$") for name in wanted):
        return all(_compares(name, value, operand) for name, operand in wanted.items())
    return _has_fields(wanted, value)


def _compares(name: str, value: Any, operand: Any) -> bool:
    if name in _EQUALITIES:
        return bool(_EQUALITIES[name](value, operand))
    if name not in _ORDERS:
        raise InvalidInput(f"a filter's operators are {', '.join(_EQUALITIES | _ORDERS)}")
    try:
        return bool(_ORDERS[name](float(value), float(operand)))
    except (TypeError, ValueError):  # Text, such as dates, is ordered as text. A missing field matches nothing.
        return isinstance(value, str) and isinstance(operand, str) and _ORDERS[name](value, operand)

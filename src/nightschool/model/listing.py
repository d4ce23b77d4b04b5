"""Checks the arguments that lists and searches share."""

from collections.abc import Sequence
from typing import TypeVar

from nightschool.model.errors import InvalidInput
from nightschool.model.scopes import EVERY_SCOPE, Scopes, check_scope

S = TypeVar("S", bound=str)

_LARGEST = 10**9


def whole(name: str, value: int, least: int = 0) -> int:
    if not isinstance(value, int) or not least <= value <= _LARGEST:
        raise InvalidInput(f"{name} is a whole number from {least} to {_LARGEST:,}")
    return value


def page(limit: int | None, offset: int) -> tuple[int | None, int]:
    return None if limit is None else whole("limit", limit), whole("offset", offset)


def one_of(name: str, value: S, allowed: Sequence[str]) -> S:
    if value not in allowed:
        raise InvalidInput(f"{name} is one of: {', '.join(allowed)}")
    return value


def chosen(scope: Scopes, **filters: tuple[str | None, Sequence[str]]) -> dict[str, Sequence[str]]:
    """The values that each field may have. Each filter is the value asked for, or `None`, and all that are allowed."""
    match = {name: [one_of(name, value, allowed)] if value else allowed for name, (value, allowed) in filters.items()}
    if scope is None or scope == EVERY_SCOPE:
        return match
    return match | {"scope": [check_scope(name) for name in ([scope] if isinstance(scope, str) else scope)]}

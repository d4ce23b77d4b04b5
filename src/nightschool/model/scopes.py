"""Scopes: `global`, or any `kind:id`."""

import re
from collections.abc import Sequence
from typing import Annotated, Final

from pydantic import AfterValidator

from nightschool.model.base import indexable
from nightschool.model.errors import InvalidInput

GLOBAL: Final = "global"
EVERY_SCOPE: Final = "*"  # The owner's view of a whole workspace. Reads accept it and writes do not.

_SCOPE = re.compile(r"global|[a-z][a-z0-9_-]{0,31}:(?!\s)[^\x00-\x1f\x7f\ud800-\udfff]{1,512}(?<!\s)")

Scopes = str | Sequence[str] | None


def check_scope(scope: str) -> str:
    if not isinstance(scope, str) or not _SCOPE.fullmatch(scope):
        raise InvalidInput("a scope is 'global' or 'kind:id' with a lower-case kind, such as 'user:ana'")
    return indexable(scope)


Scope = Annotated[str, AfterValidator(check_scope)]


def visible(scope: Scopes) -> tuple[str, ...]:
    """What a read sees: the scopes that it names, and `global` last."""
    if scope == EVERY_SCOPE:
        return (EVERY_SCOPE,)
    named = () if scope is None else (scope,) if isinstance(scope, str) else scope
    return (*dict.fromkeys(check_scope(name) for name in named if name != GLOBAL), GLOBAL)

"""Stored settings. A scope's own come before its workspace's."""

from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import Text, cast, or_

from nightschool.model.scopes import GLOBAL
from nightschool.model.settings import INHERITED, SCOPE_SETTINGS, Settings
from nightschool.store.tables import events, memories, settings
from nightschool.store.transaction import Transaction, own


def read(tx: Transaction, scope: str = GLOBAL) -> Settings:
    rows = tx.rows(settings, scope=list({GLOBAL, scope}))
    shared = {row.name: row.value for row in rows if row.name not in SCOPE_SETTINGS - INHERITED and row.scope == GLOBAL}
    return Settings.model_validate(shared | {row.name: row.value for row in rows if row.scope == scope})


def stored(tx: Transaction, **match: Any) -> list[tuple[str, str, Any]]:
    """Only what was set, as scope, name and value."""
    return sorted((row.scope, row.name, row.value) for row in tx.rows(settings, **match))


def write(tx: Transaction, scope: str, values: Mapping[str, Any]) -> None:
    """`None` puts a setting back to its default."""
    for name, value in values.items():
        if value is None:
            tx.delete(settings, scope=scope, name=name)
        else:
            tx.put(settings, {"value": value}, scope=scope, name=name)
    tx.advance("revision")  # So that running jobs notice.
    if "privacy" in values and read(tx, scope).privacy == "strict":
        _make_private(tx, scope)


def _make_private(tx: Transaction, scope: str) -> None:
    """`strict` covers what is already there."""
    exempt = [other for other, _, mode in stored(tx, name="privacy") if mode == "normal"]
    for table in (events, memories):
        covered = table.c.scope.not_in(exempt) if scope == GLOBAL else table.c.scope == scope
        tx.run(table.update().where(own(table), covered, ~table.c.private).values(private=True))
    tx.advance("epoch")


def first_names(tx: Transaction, among: Collection[str]) -> dict[str, str]:
    """The scopes whose name begins with one of these words, each with that word."""
    if not among:
        return {}
    begins = (cast(settings.c.value, Text).istartswith(f'"{word}', autoescape=True) for word in among)
    rows = tx.run(settings.select().where(own(settings), settings.c.name == "name", or_(*begins)))
    wanted = {word.lower(): word for word in among}
    return {row.scope: wanted[first] for row in rows if (first := row.value.split()[0].lower()) in wanted}

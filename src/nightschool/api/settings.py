"""A workspace's settings, and its scopes."""

from pathlib import Path
from typing import Any

from nightschool.jobs.registry import Registry
from nightschool.language.secrets import redact
from nightschool.model.errors import InvalidInput
from nightschool.model.scopes import GLOBAL, check_scope
from nightschool.model.settings import Settings, checked_settings
from nightschool.store import events, memories, settings
from nightschool.workspace import Workspace


class SettingsView:
    def __init__(self, space: Workspace, scope: str | None, registry: Registry) -> None:
        self._space = space
        self._scope = scope
        self._registry = registry

    def get(self, *, scope: str | None = None) -> Settings:
        """Those in force for the workspace, or for one scope."""
        with self._space.transaction() as tx:
            return settings.read(tx, self._checked(scope))

    def update(self, *, scope: str | None = None, **values: Any) -> Settings:
        """Change those named. `None` puts one back to its default."""
        scope = self._checked(scope)
        values = checked_settings(values, scope)
        for job in values.get("intervals") or ():
            self._registry.get(job)
        for name, value in values.items():
            if isinstance(value, str) and redact(value) != value:
                raise InvalidInput(f"{name} seems to hold a secret, and secrets are never stored: use the environment")
        if values.get("folder") and Path(values["folder"]).is_file():
            raise InvalidInput("folder names a file")
        with self._space.transaction(write=True) as tx:
            settings.write(tx, scope, values)
            return settings.read(tx, scope)

    def _checked(self, scope: str | None) -> str:
        return check_scope(self._scope or GLOBAL if scope is None else scope)


class Scopes:
    def __init__(self, space: Workspace, view: SettingsView) -> None:
        self._space = space
        self._settings = view

    def list(self) -> dict[str, str | None]:
        """Each scope that holds something, with its name if it has one."""
        with self._space.transaction() as tx:
            names = {scope: name for scope, _, name in settings.stored(tx, name="name")}
            return {scope: names.get(scope) for scope in sorted({*events.scopes(tx), *memories.scopes(tx), *names})}

    def name(self, scope: str, name: str | None) -> None:
        """Say who a scope is about. From then on, what the user says of that person goes there."""
        self._settings.update(scope=scope, name=name)

    def __contains__(self, scope: str) -> bool:
        with self._space.transaction() as tx:
            return bool(events.latest(tx, 1, scope=scope) or memories.listed(tx, 1, scope=[scope]))

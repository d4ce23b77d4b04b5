"""The voice profile, and the edits that it is learned from."""

from nightschool.language.work.diffs import character_diff
from nightschool.model.events import Event
from nightschool.model.listing import page
from nightschool.model.memories import Memory
from nightschool.model.scopes import EVERY_SCOPE, Scopes, check_scope, visible
from nightschool.model.voice import Edit
from nightschool.store import edits, memories
from nightschool.workspace import Workspace


class Voice:
    def __init__(self, space: Workspace, scope: str | None) -> None:
        self._space = space
        self._scope = scope

    def profile(self, scope: Scopes = None) -> list[Memory]:
        """The `style` memories in force: a scope's own first, then those of the workspace that they do not override."""
        scopes = visible(self._scope if scope is None else scope)
        with self._space.transaction() as tx:
            if scopes == (EVERY_SCOPE,):
                return memories.listed(tx, kind=["style"], status=["active"])
            found = memories.listed(tx, kind=["style"], status=["active"], scope=scopes)
        nearest: dict[str, Memory] = {}
        for memory in sorted(found, key=lambda memory: scopes.index(memory.scope)):
            nearest.setdefault(memory.key or memory.id, memory)
        return list(nearest.values())

    def edits(self, *, scope: str | None = None, limit: int | None = None, offset: int = 0) -> list[Edit]:
        """The whole workspace's, or just the scope's, the newest first."""
        scope = self._scope if scope is None else scope
        named = EVERY_SCOPE if scope in (None, EVERY_SCOPE) else check_scope(str(scope))
        with self._space.transaction() as tx:
            found = edits.latest(tx, named, *page(limit, offset))
        return [_edit(event) for event in found]


def _edit(event: Event) -> Edit:
    draft = str(event.data.get("draft") or "")
    place = {"id": event.id, "at": event.at, "scope": event.scope, "session": event.session}
    return Edit.of(**place, draft=draft, sent=event.text, diff=character_diff(draft, event.text))

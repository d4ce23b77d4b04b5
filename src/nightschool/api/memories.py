"""The owner's view of memories and commitments."""

from datetime import datetime
from typing import get_args

from nightschool.model.base import moment
from nightschool.model.errors import NotFound
from nightschool.model.listing import chosen, page
from nightschool.model.memories import LEARNED, Kind, Memory, Why
from nightschool.model.results import Erased
from nightschool.model.scopes import GLOBAL, Scopes
from nightschool.review import erasing, owner
from nightschool.store import memories, settings
from nightschool.workspace import Workspace


class Memories:
    def __init__(self, space: Workspace, scope: str | None) -> None:
        self._space = space
        self._scope = scope

    def list(
        self,
        *,
        scope: Scopes = None,
        kind: Kind | None = None,
        status: str | None = "active",
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Memory]:
        """The whole workspace, or just the scope named: pinned first, then by confidence, then the newest."""
        match = chosen(self._scope if scope is None else scope, kind=(kind, get_args(Kind)), status=(status, LEARNED))
        with self._space.transaction() as tx:
            return memories.listed(tx, *page(limit, offset), **match)

    def get(self, id: str) -> Memory:
        with self._space.transaction() as tx:
            return memories.get(tx, id)

    def why(self, id: str) -> Why:
        """The words that it came from, what it replaced, and what replaced it."""
        with self._space.transaction() as tx:
            return owner.why(tx, id)

    def update(
        self,
        id: str,
        text: str | None = None,
        *,
        kind: Kind | None = None,
        importance: int | None = None,
        pinned: bool | None = None,
        private: bool | None = None,
    ) -> Memory:
        """A new text counts as said now, and replaces what contradicts it. The old wording stays in its history."""
        fields = {"kind": kind, "importance": importance, "pinned": pinned, "private": private}
        return owner.update(self._space, id, text, {name: value for name, value in fields.items() if value is not None})

    def retire(self, id: str) -> Memory:
        """Take it out of search and prompts, and keep it."""
        return owner.retire(self._space, id)

    def restore(self, id: str) -> Memory:
        """Bring back one that was retired or superseded, as if it had been said again now."""
        return owner.restore(self._space, id)

    def erase(self, id: str) -> Erased:
        """Remove it for good, with its sentences in its evidence and in the replies that repeated them."""
        return erasing.erase_memory(self._space, id)


class Commitments:
    """Memories of the kind `commitment`. Context shows those that are overdue, or due within 72 hours."""

    def __init__(self, space: Workspace, scope: str | None) -> None:
        self._space = space
        self._scope = scope
        self._memories = Memories(space, scope)

    def add(self, text: str, *, due: datetime | str | None = None, scope: str | None = None) -> Memory:
        """With no `due`, the day is read from the text."""
        scope = self._scope if scope is None else scope
        with self._space.transaction() as tx:
            when = moment(due, settings.read(tx, scope or GLOBAL).zone, "due") if due else None
        return owner.remember(self._space, owner.Note(self._space, text, scope), "commitment", when)

    def list(self, *, scope: str | None = None) -> list[Memory]:
        """The open ones, the soonest due first."""
        found = self._memories.list(scope=scope, kind="commitment")
        return sorted(found, key=lambda memory: (memory.due is None, memory.due or memory.at))

    def close(self, id: str) -> Memory:
        if self._memories.get(id).kind != "commitment":
            raise NotFound(f"no commitment {id!r} in this workspace")
        return self._memories.retire(id)

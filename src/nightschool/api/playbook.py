"""The owner's view of what worked and what failed."""

from collections.abc import Sequence
from typing import get_args

from nightschool.model import scopes
from nightschool.model.listing import chosen, one_of, whole
from nightschool.model.playbook import Category, Entry, is_experience
from nightschool.recall import playbook
from nightschool.recall.query import read_query
from nightschool.recall.shelf import open_shelf
from nightschool.store import memories
from nightschool.workspace import Workspace


class Playbook:
    """Each entry is a memory, so `ns.memories` explains, retires or erases it by its id."""

    def __init__(self, space: Workspace, scope: str | None) -> None:
        self._space = space
        self._scope = scope

    def list(
        self, *, scope: str | None = None, outcome: str | None = None, category: Category | None = None
    ) -> list[Entry]:
        """The whole workspace, or just the scope named: the recent first, and of those the most reinforced."""
        outcomes = [one_of("outcome", outcome, ("success", "failure"))] if outcome else ["success", "failure"]
        match = chosen(self._scope if scope is None else scope)
        if category:
            match["category"] = [one_of("category", category, get_args(Category))]
        with self._space.transaction() as tx:
            found = memories.listed(tx, status=["active"], kind=["playbook", "error", "correction"], **match)
            entries = [playbook.entry(m, tx.now) for m in found if is_experience(m) or m.category == "user_correction"]
        wanted = (entry for entry in entries if entry.outcome in outcomes)
        return sorted(wanted, key=lambda entry: (entry.weight, entry.reinforced, entry.at), reverse=True)

    def similar(self, request: str, *, scope: scopes.Scopes = None, limit: int = 10) -> Sequence[Entry]:
        """The entries that bear on a task, from `global` and the scopes named, the best first."""
        visible = scopes.visible(self._scope if scope is None else scope)
        query, matches = read_query(self._space, request, visible), []
        with self._space.transaction() as tx:
            for name in visible:
                with open_shelf(self._space, tx, name) as shelf:
                    allowed = shelf.among("experience", "success", "failure") | shelf.among("kind", "correction")
                    matches += playbook.candidates(shelf, query, allowed & shelf.mask(active=True))
            best = playbook.similar(matches, tx.now)[: whole("limit", limit)]
            return [playbook.entry(match.memory, tx.now) for match in best]

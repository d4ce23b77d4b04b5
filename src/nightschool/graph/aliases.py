"""Resolves names through equivalences. Nothing is merged or rewritten, so removing one leaves no trace."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from heapq import heappop, heappush
from typing import NamedTuple

from nightschool.model.graph import SAME_AS_ID, Edge
from nightschool.model.scopes import GLOBAL
from nightschool.store import triples
from nightschool.store.transaction import Transaction


class Alias(NamedTuple):
    id: int
    scope: str
    confidence: float
    link: Edge | None = None  # The equivalence that leads to it,
    before: "Alias | None" = None  # and from where.

    def links(self) -> Iterator[Edge]:
        """The whole way back to the name that it is an alias of."""
        alias = self
        while alias.link and alias.before:
            yield alias.link
            alias = alias.before


class Aliases:
    """The equivalences in some scopes, or with `None` in all. `load` names before asking about them."""

    def __init__(self, tx: Transaction, scopes: Collection[str] | None = None, private: bool = True) -> None:
        self._tx, self._scopes, self._private = tx, scopes, private
        self._loaded: set[int] = set()
        self.links: dict[int, defaultdict[str, list[tuple[int, Edge]]]] = {}  # By name, then by scope.

    def load(self, ids: Iterable[int]) -> set[int]:
        """Returns the names that were not loaded yet, with their aliases."""
        loaded: set[int] = set()
        while ids := set(ids) - self._loaded:
            self._loaded |= ids
            loaded |= ids
            found = [(link.s, link.o, link) for link in self._fetch(s=ids)]
            found += [(link.o, link.s, link) for link in self._fetch(o=ids)]
            for id, other, link in found:
                self.links.setdefault(id, defaultdict(list))[link.scope].append((other, link))
            ids = [other for _, other, _ in found]
        return loaded

    def _fetch(self, **end: set[int]) -> list[Edge]:
        links = triples.fetch(self._tx, **end, scope=self._scopes, p=[SAME_AS_ID], upto=None, limit=None)
        return [link for link in links if is_visible(link, self._scopes, self._private)]

    def of(self, id: int, scope: str = GLOBAL) -> list[Alias]:
        """The name itself, then its aliases by their surest paths. From `global`, a path may enter any one scope."""
        if id not in self.links:
            return [Alias(id, scope, 1.0)]
        found: dict[tuple[int, str], Alias] = {}
        queue = [(-1.0, False, Alias(id, scope, 1.0))]
        while queue:
            *_, alias = heappop(queue)
            if (alias.id, alias.scope) in found or (alias.id, GLOBAL) in found:
                continue
            found[alias.id, alias.scope] = alias
            links = self.links[alias.id]
            for where in links if alias.scope == GLOBAL else (GLOBAL, alias.scope):
                for other, link in links.get(where, ()):
                    within = where if alias.scope == GLOBAL else alias.scope
                    step = Alias(other, within, min(alias.confidence, link.confidence), link, alias)
                    heappush(queue, (-step.confidence, within != GLOBAL, step))
        return list(found.values())


def is_visible(edge: Edge, scopes: Collection[str] | None, private: bool) -> bool:
    return (scopes is None or edge.scope in scopes) and (private or not edge.private)

"""Reads the graph through its aliases, each fact once. `scopes` is what a read sees, or `("*",)` for all."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from nightschool.graph.aliases import Aliases, is_visible
from nightschool.graph.joining import EDGE, Fetch, TooManyMatches, Wanted, facts, is_variable, join, plan, stored
from nightschool.graph.rules import BUILT_IN
from nightschool.model.errors import InvalidInput
from nightschool.model.graph import MAX_MATCHES, RULE_ID, SAME_AS_ID, Edge, Names, Proof, Rule, name_id
from nightschool.model.scopes import EVERY_SCOPE, GLOBAL
from nightschool.record.bulk import uncollected
from nightschool.store import triples
from nightschool.store.transaction import Transaction

_NAME_WORDS = 5  # The longest name that is looked for in a text.
_READ_WORDS = 400  # How much of a text is looked through.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|(?:(?![\u3040-\u30ff\u3400-\u9fff])\w)+|[+#]+|\.(?=\w)")
_MAX_PROOF_DEPTH = 100  # Below this a step names its rule, and leaves out its premises.


class Solution(NamedTuple):
    values: dict[str, str]  # By variable, without its question mark.
    edges: list[Edge]


class _View:
    def __init__(self, tx: Transaction, scopes: Sequence[str], private: bool, derived: bool = True) -> None:
        self._tx, self._private, self._derived = tx, private, derived
        self.scopes = None if EVERY_SCOPE in scopes else set(scopes)
        self.aliases = Aliases(tx, self.scopes, private)
        self._representatives: dict[tuple[int, str], int] = {}

    def seen(self, edges: Iterable[Edge]) -> list[Edge]:
        wanted = (edge for edge in edges if not edge.rule or (self._derived and edge.s != edge.o))
        return [edge for edge in wanted if is_visible(edge, self.scopes, self._private)]

    def fetch(self, wanted: Wanted) -> list[Edge]:
        return self.seen(stored(self._tx, wanted | {"scope": self.scopes or wanted.get("scope")}))

    def representative(self, id: int, scope: str) -> int:
        """In the owner's view of everything, one scope's aliases do not apply to another's triples."""
        if (id, scope) not in self._representatives:
            same = [alias.id for alias in self.aliases.of(id, scope) if self.scopes or alias.scope == scope]
            least = min(same)
            for one in same:
                self._representatives.setdefault((one, scope), least)
        return self._representatives[id, scope]

    def distinct(self, edges: Iterable[Edge]) -> list[Edge]:
        """The surest edge for each fact, surest first. At a tie, an asserted one and then a global one."""
        edges = sorted(edges, key=lambda e: (-e.confidence, e.rule is not None, e.scope != GLOBAL, e[:3], e.scope))
        self.aliases.load({id for edge in edges for id in (edge.s, edge.p, edge.o)})
        found: dict[tuple[int, int, int, str], Edge] = {}
        for edge in edges:
            s, p, o, scope = edge.s, edge.p, edge.o, GLOBAL if self.scopes else edge.scope
            if self.aliases.links and p != SAME_AS_ID:
                s, p, o = (self.representative(id, scope) for id in (s, p, o))
            if not edge.rule or (s != o and (s, p, o, GLOBAL) not in found):
                found.setdefault((s, p, o, scope), edge)
        return list(found.values())


@uncollected()
def find(
    tx: Transaction,
    scopes: Sequence[str],
    subject: str | None = None,
    predicate: str | None = None,
    object: str | None = None,
    *,
    derived: bool = True,
    private: bool = True,
    limit: int | None = None,
) -> list[Edge]:
    """The triples with these names. `None` or a variable stands for any."""
    view, pattern = _View(tx, scopes, private, derived), (subject or "?,s", predicate or "?,p", object or "?,o")
    if not (limit and is_variable(pattern[0]) and is_variable(pattern[2])) or name_id(pattern[1]) == SAME_AS_ID:
        return view.distinct(_matching(view, pattern, view.fetch))[:limit]
    # That may be the whole graph. Read only the top of it, and more if too little is left without the repeats.
    predicates = None if is_variable(pattern[1]) else view.aliases.load([name_id(pattern[1])])
    rows = limit
    while True:
        top = triples.surest(tx, rows := 4 * rows, scope=view.scopes, p=predicates)
        found = view.distinct(_matching(view, pattern, lambda _: view.seen(facts(top))))  # noqa: B023
        if len(found) >= limit or len(top) < rows:
            return found[:limit]


def asserted(tx: Transaction, scope: str, names: Names) -> list[Edge]:
    """Every assertion of a triple in this scope, under any of its names."""
    view = _View(tx, (scope, GLOBAL), private=True, derived=False)
    edges = _matching(view, names, view.fetch)
    if name_id(names[1]) == SAME_AS_ID:  # Through aliases, it would match each equivalence of its class.
        edges = [edge for edge in edges if {edge.s, edge.o} == {name_id(names[0]), name_id(names[2])}]
    return [edge for edge in edges if edge.scope == scope]


def _matching(view: _View, pattern: Names, fetch: Fetch) -> list[Edge]:
    order = plan((pattern,))
    at = order.block(0) + EDGE
    return list({match[at]: None for match in join(order, [fetch], view.aliases, MAX_MATCHES)})


def solve(tx: Transaction, scopes: Sequence[str], patterns: Sequence[Names], *, private: bool = True) -> list[Solution]:
    """Each way to fill in the variables so that every pattern holds, the surest first."""
    view, order = _View(tx, scopes, private), plan(tuple(patterns))
    try:
        matches = join(order, [view.fetch] * len(patterns), view.aliases, MAX_MATCHES)
    except TooManyMatches:
        raise InvalidInput(f"the patterns match more than {MAX_MATCHES:,} times: name more of their parts") from None
    slots = [slot for term, slot in order.slots.items() if is_variable(term)]
    view.aliases.load(match[slot] for match in matches for slot in slots)
    found = []
    for match in matches:
        edges = [match[order.block(at) + EDGE] for at in range(len(patterns))]
        named = (pair for at, edge in enumerate(edges) for pair in zip(patterns[at], edge, strict=False))
        values = {term[1:]: name for term, name in named if is_variable(term)}
        scope = GLOBAL if view.scopes else match[-1]
        found.append((tuple(view.representative(match[slot], scope) for slot in slots), Solution(values, edges)))
    found.sort(key=lambda item: (-min(edge.confidence for edge in item[1].edges), list(item[1].values.values())))
    surest: dict[tuple[int, ...], Solution] = {}
    return [solution for ids, solution in found if surest.setdefault(ids, solution) is solution]


def around(
    tx: Transaction,
    scopes: Sequence[str],
    names: Iterable[str],
    *,
    limit: int = 200,
    derived: bool = True,
    private: bool = True,
) -> list[Edge]:
    """Triples with one of these names at either end. Of a name that has more than `limit`, only some are read."""
    view = _View(tx, scopes, private, derived)
    near = partial(triples.fetch, tx, limit=limit)
    ids = view.aliases.load(map(name_id, names))
    edges = [edge for id in ids for edge in near(s=[id], scope=view.scopes) + near(o=[id], scope=view.scopes)]
    return view.distinct(view.seen(facts(edges)))[:limit]


def mentions(tx: Transaction, scopes: Sequence[str], text: str, *, private: bool = True) -> list[str]:
    """The entities that a text names, as the graph spells them. A name within a longer one does not count."""
    view, text = _View(tx, scopes, private), text[: _READ_WORDS * 20]
    words = [word.span() for word in _WORD.finditer(text)][:_READ_WORDS]
    runs = [range(at, at + size) for size in range(_NAME_WORDS, 0, -1) for at in range(len(words) - size + 1)]
    ids = {run: name_id(text[words[run[0]][0] : words[run[-1]][1]]) for run in runs}
    known = triples.spellings(tx, set(ids.values()), view.scopes, private)
    found: dict[str, None] = {}
    taken: set[int] = set()
    for run, id in ids.items():
        if id in known and taken.isdisjoint(run):
            taken.update(run)
            found[known[id]] = None
    return list(found)


def aliases(tx: Transaction, scopes: Sequence[str], name: str, *, private: bool = True) -> list[str]:
    """Its other names, the surest first."""
    view = _View(tx, scopes, private)
    view.aliases.load([id := name_id(name)])
    last = ((alias.id, alias.link) for alias in view.aliases.of(id) if alias.link)
    return list({other: link.subject if link.s == other else link.object for other, link in last}.values())


def representatives(tx: Transaction, scopes: Sequence[str], edges: Collection[Edge]) -> dict[int, int]:
    """For each name in these edges that has aliases, the id that stands for them all."""
    view = _View(tx, scopes, private=True)
    view.aliases.load({id for edge in edges for id in (edge.s, edge.p, edge.o)})
    return {id: view.representative(id, GLOBAL) for id in view.aliases.links}


def rules(tx: Transaction, scopes: Sequence[str]) -> list[Rule]:
    """The user's own, then those that are built in."""
    own = {(e.scope, e.predicate, e.object) for e in _View(tx, scopes, private=True).fetch({"s": {RULE_ID}})}
    built_in = [Rule(name=rule.name, text=rule.text, built_in=True) for rule in BUILT_IN]
    return [Rule(name=name, text=text, scope=scope) for scope, name, text in sorted(own)] + built_in


def prove(tx: Transaction, edge: Edge) -> Proof:
    """A step that is used twice has its premises only the first time."""
    shown: set[int] = set()

    def proof(edge: Edge, depth: int) -> Proof:
        if edge.source:
            return Proof(triple=edge.triple, origin=triples.origins(tx, id=edge.source)[edge.source])
        ids = [] if edge.id in shown or depth == _MAX_PROOF_DEPTH else edge.premise_ids
        shown.add(edge.id)
        premises = {premise.id: premise for premise in triples.fetch(tx, id=ids)}
        return Proof(triple=edge.triple, premises=[proof(premises[id], depth + 1) for id in ids])

    return proof(edge, 0)

"""The knowledge graph: asserting triples and rules, asking, inferring, and proofs."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from nightschool.graph import gaps, reading, rules, schema, writing
from nightschool.jobs.equivalence import learn_equivalences
from nightschool.jobs.inference import infer
from nightschool.jobs.job import Work
from nightschool.model import listing
from nightschool.model.equivalences import ExplainedEquivalence
from nightschool.model.errors import InvalidInput, NotFound
from nightschool.model.events import Draft
from nightschool.model.goals import Gap
from nightschool.model.graph import RULE, SAME_AS, Edge, Inference, Names, Proof, Rule, Triple
from nightschool.model.results import Imported
from nightschool.model.schema import Schema
from nightschool.model.scopes import GLOBAL, Scopes, check_scope, visible
from nightschool.review import equivalences
from nightschool.review.ledger import Ledger, open_ledger
from nightschool.store import memories, triples
from nightschool.workspace import Workspace

PathLike = str | os.PathLike[str]


class Graph:
    """A read sees `global` and the scopes that it names. A write goes to one scope."""

    def __init__(self, space: Workspace, scope: str | None, session: str | None = None) -> None:
        self._space, self._scope, self._session = space, scope, session

    def add(self, triples: Iterable[Sequence[Any]], *, scope: str | None = None, confidence: float = 1.0) -> int:
        """Assert triples, each three names and perhaps a confidence. Returns how many are new."""
        claims = _claims(triples, confidence)
        with open_ledger(self._space) as ledger:
            return self._write(ledger, claims, scope)

    def remove(self, triples: Iterable[Sequence[Any]], *, scope: str | None = None) -> int:
        """Take back asserted triples, with what followed only from them. Returns how many were there."""
        claims = _claims(triples)
        with open_ledger(self._space) as ledger:
            found = [reading.asserted(ledger.tx, self._target(scope) or GLOBAL, claim[:3]) for claim in claims]
            _remove(ledger, [edge for edges in found for edge in edges])
        return sum(map(bool, found))

    def query(
        self,
        subject: str | None = None,
        predicate: str | None = None,
        object: str | None = None,
        *,
        scope: Scopes = None,
        derived: bool = True,
        limit: int | None = None,
    ) -> list[Triple]:
        """The triples with these names, the surest first. `None` or a `?variable` stands for any name."""
        names = [None if name is None else _name(name) for name in (subject, predicate, object)]
        with self._space.transaction() as tx:
            found = reading.find(tx, self._visible(scope), *names, derived=derived, limit=listing.page(limit, 0)[0])
        return [edge.triple for edge in found]

    def match(self, patterns: str | Iterable[Sequence[str]], *, scope: Scopes = None) -> list[dict[str, str]]:
        """The values that make patterns true together, as in "?who owns billing, ?who member-of ?team"."""
        read = rules.read_patterns(patterns) if isinstance(patterns, str) else [c[:3] for c in _claims(patterns)]
        if not 0 < len(read) <= rules.MAX_PATTERNS:
            raise InvalidInput(f"give 1 to {rules.MAX_PATTERNS} patterns")
        with self._space.transaction() as tx:
            return [solution.values for solution in reading.solve(tx, self._visible(scope), read)]

    def around(self, name: str, *, scope: Scopes = None, limit: int = 200) -> list[Triple]:
        """The triples with this name at either end."""
        with self._space.transaction() as tx:
            found = reading.around(tx, self._visible(scope), [_name(name)], limit=listing.whole("limit", limit))
        return [edge.triple for edge in found]

    def aliases(self, name: str, *, scope: Scopes = None) -> list[str]:
        with self._space.transaction() as tx:
            return reading.aliases(tx, self._visible(scope), _name(name))

    def gaps(self, entity: str | None = None, *, scope: str | None = None) -> list[Gap]:
        """What seems to be missing around each active goal, or around this entity. What matters most comes first."""
        self.schema(scope, quick=True)
        with self._space.transaction() as tx:
            return gaps.find(tx, self._visible(scope)[0] if scope or self._scope else None, entity and _name(entity))

    def learn_equivalences(self, *, scope: Scopes = None) -> list[ExplainedEquivalence]:
        """Look for two names of one thing, in every scope. Returns those that now apply: the rest are in the inbox."""
        learn_equivalences(Work(self._space))
        return self.equivalences(scope=scope)

    def equivalences(self, *, scope: Scopes = None) -> list[ExplainedEquivalence]:
        """Those that apply, the surest first, each with its evidence."""
        with self._space.transaction() as tx:
            return equivalences.listed(tx, self._visible(scope))

    def separate(self, a: str, b: str, *, scope: str | None = None) -> None:
        """Reverse one equivalence. Comparing the graph never brings it back."""
        if not self.remove([(a, SAME_AS, b)], scope=scope):
            raise NotFound("no equivalence joins those two names in this scope")

    def infer(self, *, afresh: bool = False) -> Inference:
        """Apply the rules to what is new, in every scope. `afresh` also gives stopped rules another try."""
        return infer(self._space, afresh=afresh)

    def why(
        self,
        subject: str | Sequence[Any],
        predicate: str | None = None,
        object: str | None = None,
        *,
        scope: Scopes = None,
    ) -> Proof:
        """The surest proof of a triple, given whole or as three names."""
        names: Names = writing.claim((subject, predicate, object) if isinstance(subject, str) else subject)[:3]
        with self._space.transaction() as tx:
            for edge in reading.find(tx, self._visible(scope), *names):
                return reading.prove(tx, edge)
        raise NotFound("the graph has no such triple in this scope")

    def schema(self, scope: Scopes = None, *, quick: bool = False) -> Schema:
        """The types of entity, the predicates that go together, and how they imply each other.

        With `quick`, that of a large graph is as the `schema` job last kept it.
        """
        return schema.current(self._space, self._scope if scope is None else scope, quick=quick)

    def rules(self, *, scope: Scopes = None) -> list[Rule]:
        """Your own, then those that are built in."""
        with self._space.transaction() as tx:
            return reading.rules(tx, self._visible(scope))

    def add_rule(self, text: str, *, scope: str | None = None, confidence: float = 1.0) -> Rule:
        """Such as "hosting: ?x depends-on ?y, ?y runs-on ?z => ?x depends-on ?z". It replaces a rule of its name."""
        return self._add_rules([writing.claim(writing.rule_claim(text, confidence))], scope)[0]

    def load_rules(self, path: PathLike, *, scope: str | None = None) -> list[Rule]:
        """From a file with one rule a line. If a line is wrong, none is added."""
        from nightschool.importers.graph_files import read_rule_file

        return self._add_rules(read_rule_file(Path(path).expanduser()), scope)

    def remove_rule(self, name: str, *, scope: str | None = None) -> None:
        """Its conclusions go with it."""
        with open_ledger(self._space) as ledger:
            if not (edges := reading.asserted(ledger.tx, self._target(scope) or GLOBAL, (RULE, _name(name), "?text"))):
                raise NotFound("no rule of yours has that name in this scope")
            _remove(ledger, edges)

    def import_(self, path: PathLike, *, scope: str | None = None) -> Imported:
        """Triples from CSV, Turtle, N-Triples or RDF/XML. What is wrong is in `problems`, by line."""
        from nightschool.importers.graph_files import import_triples

        return import_triples(self._space, Path(path).expanduser(), self._target(scope))

    def export(self, path: PathLike, *, scope: Scopes = None, derived: bool = False) -> int:
        """As Turtle, N-Triples or RDF/XML, by the file's suffix. Returns how many triples were written."""
        from nightschool.importers.graph_files import export_triples

        return export_triples(self._space, Path(path).expanduser(), self._visible(scope), derived)

    def _add_rules(self, claims: Sequence[writing.Claim], scope: str | None) -> list[Rule]:
        where, wanted = self._target(scope) or GLOBAL, {claim[1:] for claim in claims}
        with open_ledger(self._space) as ledger:
            named = [
                edge for _, name, *_ in claims for edge in reading.asserted(ledger.tx, where, (RULE, name, "?text"))
            ]
            _remove(ledger, [edge for edge in named if edge[1:4] not in wanted])
            self._write(ledger, claims, scope)
        return [Rule(name=name, text=text, scope=where) for _, name, text, _ in claims]

    def _write(self, ledger: Ledger, claims: Sequence[writing.Claim], scope: str | None) -> int:
        draft = Draft.of(text="You added this to the graph.", scope=self._target(scope), session=self._session)
        if ledger.privacy(draft.scope or GLOBAL) == "disabled":
            raise InvalidInput("nothing can be stored here while the privacy mode is 'disabled'")
        return writing.by_hand(ledger.tx, claims, draft) if claims else 0

    def _target(self, scope: str | None) -> str | None:
        return self._scope if scope is None else check_scope(scope)

    def _visible(self, scope: Scopes) -> tuple[str, ...]:
        return visible(self._scope if scope is None else scope)


def _claims(items: Iterable[Sequence[Any]], confidence: float = 1.0) -> list[writing.Claim]:
    if not isinstance(items, Iterable):
        raise InvalidInput("give a list of triples")
    is_one = isinstance(items, tuple | list) and len(items) > 0 and isinstance(items[0], str)
    return [writing.claim(item, confidence) for item in ([items] if is_one else items)]


def _name(name: str) -> str:
    if not isinstance(name, str):
        raise InvalidInput("a name is a string")
    return name


def _remove(ledger: Ledger, edges: Sequence[Edge]) -> None:
    """A memory that carries one of them stops carrying it, or the next change to the memory would bring it back."""
    by_source = defaultdict(list)
    for edge in edges:
        by_source[edge.source].append(edge)
    origins = triples.origins(ledger.tx, id=list(by_source))
    writing.remove(ledger.tx, edges)
    for id, origin in origins.items():
        for memory in memories.find(ledger.tx, id=origin.memory) if origin.memory else ():
            equivalences.take_out(ledger, memory, by_source[id])

"""Forward chaining to a fixed point. Each round joins only what the round before added with the rest."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from operator import attrgetter, itemgetter
from typing import NamedTuple

from nightschool.graph.aliases import Aliases
from nightschool.graph.joining import (
    ALIASES,
    CONFIDENCE,
    EDGE,
    Fetch,
    Match,
    Plan,
    TooManyMatches,
    Wanted,
    facts,
    getter,
    is_variable,
    join,
    plan,
    reach,
    stored,
)
from nightschool.graph.rules import BUILT_IN, Clause, read_rule
from nightschool.model.graph import (
    MAX_MATCHES,
    RULE,
    RULE_ID,
    SAME_AS_ID,
    Edge,
    Inference,
    Names,
    is_literal,
    name_id,
    spelled_out,
)
from nightschool.model.scopes import GLOBAL
from nightschool.record.bulk import uncollected
from nightschool.store import triples
from nightschool.store.transaction import Transaction

MATCHES_PER_TRIPLE = 10  # What each new triple adds to a rule's limit, so that a large import is no runaway.
# An ontology's conclusions can pass through a self-loop, so these rules keep theirs. No read shows one.
_LOOPING = {rule for rule in BUILT_IN if is_variable(rule.head[1])}

Key = tuple[int, int, int, str]  # A triple's ids and its scope.
_key = itemgetter(*map(Edge._fields.index, ("s", "p", "o", "scope")))
_is_private = attrgetter("private")


def is_due(tx: Transaction) -> bool:
    return triples.inferred(tx) < triples.last_id(tx)


@uncollected()
def infer(tx: Transaction, *, afresh: bool = False) -> Inference:
    """Draw the conclusions of what is new since the last run, or `afresh` of everything."""
    done = 0 if afresh else triples.inferred(tx)
    if afresh:
        triples.set_stopped(tx, ())
    new = triples.after(tx, done)
    run = _Run(tx, done, new)
    result = run.saturate(new + run.joined_by(new), done)
    triples.set_inferred(tx, triples.last_id(tx))
    return result


@uncollected()
def restore(tx: Transaction, lost: Sequence[Edge]) -> None:
    """After a removal, conclude again those of the lost triples that have another proof."""
    done, heads = triples.last_id(tx), _Batch(facts(lost))
    run = _Run(tx, done, lost=len(lost))
    for rule in run.rules:
        run.apply(rule, len(rule.body), heads, None)
    run.saturate(run.conclude(), done)


class _Batch:
    """Edges in memory, to be fetched like those in the store."""

    def __init__(self, edges: Iterable[Edge]) -> None:
        self.by_predicate: defaultdict[int, list[Edge]] = defaultdict(list)
        for edge in edges:
            self.by_predicate[edge.p].append(edge)

    def fetch(self, predicates: Iterable[int], wanted: Wanted) -> list[Edge]:
        return [edge for p in wanted.get("p") or predicates for edge in self.by_predicate.get(p, ())]


class _Shape(NamedTuple):
    """How to read a conclusion out of a rule's matches."""

    rule: Clause
    blocks: list[int]  # Of the premises.
    names: list[str | tuple[int, int]]  # A constant, or which premise has the name, and where.


class _Run:
    def __init__(self, tx: Transaction, done: int, new: Sequence[Edge] = (), lost: int = 0) -> None:
        self._tx, self._done, self._aliases = tx, done, Aliases(tx)
        self._limit = MAX_MATCHES + MATCHES_PER_TRIPLE * (len(new) + lost)
        self._spent: Counter[Clause] = Counter()
        self._known: dict[Key, float] = {}  # All that is newer than `done`, and what has been looked up.
        self._found: dict[Key, tuple[float, Match, _Shape]] = {}
        self._added = 0
        self._note(new)
        # A user's rule has itself as a last condition, which gives its conclusions its scope, and goes with it.
        own = {(edge.predicate, edge.object) for edge in triples.fetch(tx, s=[RULE_ID])}
        read = [(read_rule(text), name) for name, text in sorted(own)]
        self.rules = [*BUILT_IN, *(r._replace(name=name, body=(*r.body, (RULE, name, r.text))) for r, name in read)]

    def _note(self, edges: Iterable[Edge]) -> None:
        for edge in edges:
            if edge.confidence > self._known.get(key := _key(edge), -1):
                self._known[key] = edge.confidence

    def joined_by(self, new: Sequence[Edge]) -> list[Edge]:
        """The older edges to which new equivalences give other names."""
        links = [edge for edge in new if edge.p == SAME_AS_ID]
        ids, scopes = Aliases(self._tx).load(link.s for link in links), reach({link.scope for link in links})
        older = (edge for end in "spo" for edge in stored(self._tx, {end: ids, "scope": scopes}, self._done))
        return list({edge.id: edge for edge in older}.values())

    def saturate(self, new: list[Edge], done: int) -> Inference:
        iterations = 0
        while new:
            iterations += 1
            batch, rules = _Batch(facts(new)), _Batch(edge for edge in new if edge.s == RULE_ID)
            for rule in self.rules:
                for at, pattern in enumerate(rule.body if done else rule.body[:1]):
                    self.apply(rule, at, rules if pattern[0] == RULE else batch, done)
            done = triples.last_id(self._tx)
            new = self.conclude()
        earlier = triples.stopped(self._tx)
        stopped = [rule for rule in self.rules if self._spent[rule] > self._limit or name_id(rule.text) in earlier]
        if (ids := {name_id(rule.text) for rule in stopped}) != earlier:
            triples.set_stopped(self._tx, ids)
        return Inference(triples=self._added, iterations=iterations, stopped=[rule.name for rule in stopped])

    def apply(self, rule: Clause, first: int, batch: _Batch, done: int | None) -> None:
        """Find the matches that have one pattern in the batch: a condition, or past the last of them the conclusion.

        The conditions before it match nothing newer than `done`, so that each match is found once.
        """
        if not batch.by_predicate or self._spent[rule] > self._limit:
            return
        patterns = (*rule.body, rule.head)[: max(len(rule.body), first + 1)]
        fetches: list[Fetch] = [
            partial(stored, self._tx, upto=done if at < first else None) for at in range(len(patterns))
        ]
        try:
            fetches[first] = partial(batch.fetch, self._predicates(patterns, first, batch, fetches))
            if _is_transitive(rule):
                fetches[0] = partial(_single_steps, rule.name, fetches[0])
            order = plan(patterns, first)
            matches = join(order, fetches, self._aliases, self._limit - self._spent[rule])
        except TooManyMatches:
            self._spent[rule] = self._limit + 1
        else:
            self._spent[rule] += len(matches)
            self._offer(rule, order, matches)

    def _predicates(
        self, patterns: tuple[Names, ...], first: int, batch: _Batch, fetches: list[Fetch]
    ) -> Iterable[int]:
        """Those worth trying. Where another pattern speaks of the predicate, one edge of each is enough to tell."""
        variable = patterns[first][1]
        about = next((at for at, (s, _, o) in enumerate(patterns) if at != first and variable in (s, o)), None)
        if about is None or not is_variable(variable):
            return batch.by_predicate
        samples = [edges[0]._replace(scope=GLOBAL) for edges in batch.by_predicate.values()]
        trial = plan((("?,s", variable, "?,o"), patterns[about]), 0)
        matches = join(trial, [lambda _: samples, fetches[about]], self._aliases, self._limit)
        return {match[trial.slots[variable]] for match in matches}

    def _offer(self, rule: Clause, order: Plan, matches: list[Match]) -> None:
        """Keep the surest match for each conclusion. A variable takes its first condition's name, in any order."""
        if not matches:
            return
        blocks = [order.block(at) for at in range(len(rule.body))]
        places = {t: (at, end) for at, p in reversed(list(enumerate(rule.body))) for end, t in enumerate(p)}
        names = [places[term] if is_variable(term) else spelled_out(term) for term in rule.head]
        constants = tuple(name_id(name) for name in names if isinstance(name, str))
        spare = iter(range(len(constants)))
        slots = [next(spare) - len(constants) if isinstance(name, str) else blocks[name[0]] + name[1] for name in names]
        key_of = itemgetter(*slots, -1 - len(constants))
        confidences = getter([block + CONFIDENCE for block in blocks])
        shape, known, found = _Shape(rule, blocks, names), self._known, self._found
        for match in matches:
            key, confidence = key_of(match + constants), min(confidences(match))
            if confidence > known.get(key, -1) and (key not in found or confidence > found[key][0]):
                found[key] = confidence, match, shape

    def conclude(self) -> list[Edge]:
        """Store what was found, unless it is known with as much confidence in its scope or in `global`."""
        found, self._found, known = self._found, {}, self._known
        subjects, predicates, scopes = ({key[at] for key in found} for at in (0, 1, 3))
        self._note(triples.fetch(self._tx, s=subjects, p=predicates, scope=scopes | {GLOBAL}, upto=self._done))
        edges: list[Edge] = []
        id = triples.last_id(self._tx)
        for key in sorted(found, key=lambda key: key[3] != GLOBAL):
            (s, p, o, scope), (confidence, match, shape) = key, found[key]
            before = max(known.get(key, -1), known.get((s, p, o, GLOBAL), -1))
            if confidence <= before or s == RULE_ID or p == SAME_AS_ID or (s == o and shape.rule not in _LOOPING):
                continue
            used = [match[block + EDGE] for block in shape.blocks]
            subject, predicate, object = [n if isinstance(n, str) else used[n[0]][n[1]] for n in shape.names]
            for block in shape.blocks:
                for alias in match[block + ALIASES]:
                    used += alias.links()
            if is_literal(subject) or (scope != GLOBAL and all(edge.scope == GLOBAL for edge in used)):
                continue
            premises = " ".join({str(edge.id): None for edge in used})
            private = any(map(_is_private, used))
            triple = (subject, predicate, object, confidence, scope, shape.rule.name)
            edges.append(Edge(*triple, s, p, o, id := id + 1, private, None, premises))
            known[key] = confidence
            self._added += before < 0 and s != o
        triples.append(self._tx, edges)
        return edges


def _is_transitive(rule: Clause) -> bool:
    (x, p, z), y = rule.head, rule.body[0][2]
    others = {p, *(term for pattern in rule.body[2:] for term in pattern)}
    free = {term for term in (x, y, z) if is_variable(term)} - others
    return rule.body[:2] == ((x, p, y), (y, p, z)) and len(free) == 3


def _single_steps(rule: str, fetch: Fetch, wanted: Wanted) -> list[Edge]:
    """A chain is a step and then a chain. Joining chains to chains would find each as often as it is long."""
    return [edge for edge in fetch(wanted) if edge.rule != rule]

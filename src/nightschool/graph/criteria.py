"""Judges how much of a goal's criterion the graph fills. Nothing else counts as progress."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from nightschool.graph import reading
from nightschool.graph.joining import is_variable, plan
from nightschool.language.asking import sentence_for, stated
from nightschool.model.errors import InvalidInput
from nightschool.model.goals import Pattern, criterion_of
from nightschool.model.graph import Edge, Proof, key
from nightschool.model.memories import Memory
from nightschool.model.scopes import visible
from nightschool.store.transaction import Transaction

_LEADS = 3  # Partial solutions that are followed up.
_TOLD = 10  # Solutions that an answer spells out.


class Standing(NamedTuple):
    met: int  # How many patterns hold together, the narrowest first.
    solutions: list[reading.Solution]  # Of those patterns.
    missing: list[Pattern]  # The next pattern, with the values of each lead filled in. Empty when all hold.

    @property
    def edges(self) -> list[Edge]:
        return list({edge: None for solution in self.solutions[:_TOLD] for edge in solution.edges})

    @property
    def answer(self) -> str | None:
        return None if self.missing else " ".join(sentence_for(edge[:3]) for edge in self.edges)


def assess(tx: Transaction, goal: Memory, *, private: bool = True) -> Standing:
    criterion = criterion_of(goal)
    patterns = [criterion[at] for at in plan(tuple(criterion)).order]
    solutions = [reading.Solution({}, [])]
    for met, pattern in enumerate(patterns):
        try:
            further = reading.solve(tx, visible(goal.scope), patterns[: met + 1], private=private)
        except InvalidInput:  # It matches too much to be solved, which must not stop the other goals.
            return Standing(met, solutions, [pattern])
        if not further:
            return Standing(met, solutions, list({_filled(pattern, one.values): None for one in solutions[:_LEADS]}))
        solutions = further
    return Standing(len(patterns), solutions, [])


def _filled(pattern: Pattern, values: dict[str, str]) -> Pattern:
    subject, predicate, other = (values.get(term[1:], term) if is_variable(term) else term for term in pattern)
    return subject, predicate, other


def entities(patterns: Iterable[Pattern]) -> list[str]:
    return list({key(name): name for s, _, o in patterns for name in (s, o) if not is_variable(name)}.values())


def identity(patterns: Sequence[Pattern]) -> str:
    """The same for patterns that differ only in spelling and in what they call their variables."""
    variables = list(dict.fromkeys(term for pattern in patterns for term in pattern if is_variable(term)))
    return repr([[variables.index(term) if is_variable(term) else key(term) for term in one] for one in patterns])


def fitting(
    tx: Transaction, scope: str, sentence: str, wanted: Iterable[Pattern], speaker: str | None
) -> list[Pattern]:
    """What the sentence asserts of the wanted patterns, under any of their entities' names."""

    def fits(term: str, name: str) -> bool:
        return is_variable(term) or key(name) in map(key, [term, *reading.aliases(tx, visible(scope), term)])

    found = (t for s, p, o in wanted for t in stated(sentence, p, speaker) if fits(s, t[0]) and fits(o, t[2]))
    return list(dict.fromkeys(found))


def sources(tx: Transaction, edges: Iterable[Edge]) -> list[str]:
    """The ids of the memories and events that these triples rest on, however they were derived."""

    def leaves(proof: Proof) -> Iterator[str]:
        yield from filter(None, (proof.origin.memory, proof.origin.event)) if proof.origin else ()
        for premise in proof.premises:
            yield from leaves(premise)

    return sorted({id for edge in edges for id in leaves(reading.prove(tx, edge))})

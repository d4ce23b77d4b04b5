"""The tools that the agent has for a goal. None says whether it helped: the cycle judges that from the graph."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from nightschool.graph import criteria, gaps, inference, reading
from nightschool.language.asking import sentence_for
from nightschool.model.goals import Pattern, criterion_of
from nightschool.model.graph import Edge, key
from nightschool.model.memories import Memory
from nightschool.model.scopes import visible
from nightschool.review import questions
from nightschool.review.ledger import open_ledger
from nightschool.store import agent
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

NOTES = 5  # The most that one step adds to working memory.
SLIGHT, BEARS_ON, STATES = 0.2, 0.5, 1.0  # How relevant a finding is to its goal.
_SAMPLE = 200  # Triples, in which similar entities are looked for.
_ALIKE = 0.3  # The cosine of two hypervectors.


class Finding(NamedTuple):
    text: str
    relevance: float
    sources: Sequence[str] = ()
    private: bool = False


@dataclass(frozen=True)
class Errand:
    """What a tool is sent to do."""

    space: Workspace
    goal: Memory
    standing: criteria.Standing

    @property
    def scopes(self) -> tuple[str, ...]:
        return visible(self.goal.scope)

    @property
    def wanted(self) -> list[Pattern]:
        """What is missing next, and the patterns that could give other leads."""
        return [*self.standing.missing, *(one for one in criterion_of(self.goal) if criteria.entities([one]))]

    @property
    def entities(self) -> list[str]:
        return criteria.entities(self.wanted)


class Tool(NamedTuple):
    name: str
    description: str
    run: Callable[[Errand], Sequence[Finding]]
    stage: int = 0  # A plan uses up one stage before the next, whatever the tools' records.
    read_only: bool = True
    unattended: bool = True


def about(tx: Transaction, text: str, relevance: float, edges: Sequence[Edge]) -> Finding:
    return Finding(text, relevance, criteria.sources(tx, edges), any(edge.private for edge in edges))


def query_graph(errand: Errand, *, only_derived: bool = False) -> list[Finding]:
    with errand.space.transaction() as tx:
        edges = [edge for edge in reading.around(tx, errand.scopes, errand.entities) if edge.rule or not only_derived]
        return [about(tx, sentence_for(edge[:3]), BEARS_ON, [edge]) for edge in edges[:NOTES]]


def infer(errand: Errand) -> list[Finding]:
    with errand.space.transaction(write=True) as tx:
        if inference.is_due(tx):
            inference.infer(tx)
    return query_graph(errand, only_derived=True)


def find_similar(errand: Errand) -> list[Finding]:
    """What holds of a similar entity is a hint for whoever reads the episode, and no evidence."""
    findings = []
    with errand.space.transaction() as tx:
        for pattern in errand.standing.missing:
            for entity in criteria.entities([pattern]):
                for other in _alike(tx, errand.scopes, entity):
                    hints = reading.find(tx, errand.scopes, *(other if t == entity else t for t in pattern), limit=1)
                    text = " ".join([f"{other} is like {entity}.", *(sentence_for(edge[:3]) for edge in hints)])
                    edges = hints + reading.around(tx, errand.scopes, [other], limit=NOTES)
                    findings.append(about(tx, text, BEARS_ON, edges))
    return findings


def _alike(tx: Transaction, scopes: Sequence[str], entity: str) -> Iterator[str]:
    """By the hypervectors of their neighbourhoods, the most similar first."""
    neighbours = criteria.entities(edge[:3] for edge in reading.around(tx, scopes, [entity], limit=2 * NOTES))
    near = reading.around(tx, scopes, neighbours, limit=_SAMPLE)
    spelled = {key(name): name for name in criteria.entities(edge[:3] for edge in near)}
    if key(entity) not in spelled:
        return

    import numpy as np

    from nightschool.graph import hypervectors
    from nightschool.graph.alignment_arrays import numbered

    names, edges = numbered([(key(edge.subject), key(edge.predicate), key(edge.object)) for edge in near])
    vectors = hypervectors.of_neighbours(hypervectors.atoms(len(names), seed=0), edges, edges.role)
    own, others = names.index(key(entity)), np.arange(len(names))
    scores = hypervectors.similarity(vectors, vectors, np.full(len(names), own), others)
    yield from (spelled[names[at]] for at in np.argsort(-scores)[:NOTES] if at != own and scores[at] >= _ALIKE)


def find_gaps(errand: Errand) -> list[Finding]:
    with errand.space.transaction() as tx:
        return [
            about(tx, gap.reason, max(gap.score * BEARS_ON, SLIGHT), gaps.grounds(tx, gap))
            for gap in gaps.of_goal(tx, errand.goal)[:NOTES]
        ]


def ask_owner(errand: Errand) -> list[Finding]:
    """One question at a time, judged again under the lock, since the answer may have come meanwhile."""
    with open_ledger(errand.space) as ledger:
        for goal, _ in agent.goals(ledger.tx, active=True, id=errand.goal.id):
            standing = criteria.assess(ledger.tx, goal)
            reason = "A goal needs this, and nothing that is known answers it."
            mine = [card for card in questions.waiting(ledger.tx, scope=goal.scope) if card.details["goal"] == goal.id]
            if all("gap" in card.details for card in mine):
                any(questions.ask(ledger, goal, pattern, reason, standing.edges) for pattern in standing.missing)
        return [Finding("Asked the owner.", SLIGHT) for _ in ledger.posted]

"""Looks for equivalences in each scope whose graph has changed, or whose owner has turned one down."""

from collections.abc import Sequence

from nightschool.jobs.job import Job, Work
from nightschool.jobs.learning import run_learner
from nightschool.learn.equivalences import LEARNER, Sameness, from_graph
from nightschool.learn.learner import Learner
from nightschool.model.equivalences import ExplainedEquivalence
from nightschool.model.events import Draft
from nightschool.model.graph import RULE_ID, SAME_AS_ID, Edge
from nightschool.record.log import record
from nightschool.review import gate
from nightschool.review.ledger import Ledger, open_ledger
from nightschool.store import equivalences, events, memories, progress, triples
from nightschool.store.transaction import Transaction

_MARK = ("equivalence", "graph")  # The revision up to which every scope has been looked at.


def learn_equivalences(work: Work) -> None:
    run_learner(LEARNER, work)
    compare_graphs(work)


def compare_graphs(work: Work) -> None:
    with work.space.transaction() as tx:
        due, seen, epoch = _due(tx, progress.watermark(tx, *_MARK)), tx.counters.revision, tx.counters.epoch
    for done, scope in enumerate(due, 1):
        if work.should_stop():
            return
        with work.space.transaction() as tx:
            edges = _vouched_for(tx, [edge for edge in triples.fetch(tx, scope=[scope]) if not edge.rule])
        found = _discover(edges)
        with open_ledger(work.space) as ledger:
            if epoch != ledger.tx.counters.epoch:  # What was found may name what has been erased.
                return
            quiet = not _due(ledger.tx, seen)
            _submit(work, ledger, scope, found, edges)
            seen = ledger.tx.counters.revision if quiet else seen  # Our own changes call for no second look.
            if done == len(due):
                progress.set_watermark(ledger.tx, *_MARK, seen)
        work.cards += [card.id for card in ledger.posted]


def _due(tx: Transaction, since: int) -> list[str]:
    return sorted(triples.changed(tx, since) | equivalences.dismissed(tx, since))


def _vouched_for(tx: Transaction, edges: Sequence[Edge]) -> list[Edge]:
    """Less what a contact or an agent said, or they could shape a name to be taken for another."""
    origins = triples.origins(tx, id=list({edge.source for edge in edges}))
    told = memories.find(tx, id=[origin.memory for origin in origins.values() if origin.memory])
    said = events.find(tx, id=[origin.event for origin in origins.values() if origin.event])
    others = {memory.id for memory in told if memory.role not in (None, "user") or memory.source == "agent"}
    others |= {event.id for event in said if event.role not in (None, "user")}
    trusted = {id for id, origin in origins.items() if (origin.memory or origin.event) not in others}
    return [edge for edge in edges if edge.source in trusted and edge.s != RULE_ID]


def _discover(edges: Sequence[Edge]) -> list[ExplainedEquivalence]:
    """Names that the graph takes for one, such as "Postgres" and "postgres", are given one spelling."""
    from nightschool.graph.alignment import discover

    name = {id: given for edge in edges for id, given in zip((edge.s, edge.p, edge.o), edge[:3], strict=True)}
    facts = {(name[edge.s], name[edge.p], name[edge.o]) for edge in edges if edge.p != SAME_AS_ID}
    return discover(list(facts))


def _submit(work: Work, ledger: Ledger, scope: str, found: list[ExplainedEquivalence], edges: Sequence[Edge]) -> None:
    if not found:
        return
    public = {id for edge in edges if not edge.private for id in (edge.s, edge.o)}
    private = {
        name for edge in edges for name, id in ((edge.subject, edge.s), (edge.object, edge.o)) if id not in public
    }
    known = Sameness(ledger.tx, scope, ((edge.s, edge.o) for edge in edges if edge.p == SAME_AS_ID))
    for proposal in from_graph(known, scope, found, private):
        record(ledger.tx, [Draft(kind="note", id=id, scope=scope) for id in proposal.evidence])
        work.counts[gate.submit(ledger, proposal, None).outcome] += len(proposal.details["equivalent"])


JOBS: tuple[Job | Learner, ...] = (LEARNER, Job("equivalence", 300, compare_graphs, rests=True))

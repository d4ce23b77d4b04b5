"""Runs a learner: reads past its watermark, and commits each batch's decisions together with the new watermark."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from nightschool.jobs.job import Job, Work
from nightschool.learn.learner import Known, Learner
from nightschool.model.events import Event
from nightschool.model.memories import Change, Proposal
from nightschool.review import gate, trust
from nightschool.review.ledger import Ledger, embed, open_ledger
from nightschool.store import events, progress
from nightschool.workspace import Workspace


def learning_job(learner: Learner) -> Job:
    return Job(learner.name, 1, partial(run_learner, learner), on_change=True, reads=learner.sources)


def run_learner(learner: Learner, work: Work) -> None:
    ahead = [(other.name, source) for other in learner.after for source in other.sources]
    with work.space.transaction() as tx:  # What arrives from here on is for the next run.
        last = progress.last_read(tx, ahead + [(progress.STATEMENTS, "threads")] * learner.after_statements)
    for source in learner.sources:
        while not work.should_stop() and _learn_batch(learner, source, last, work):
            pass


def _learn_batch(learner: Learner, source: str, last: int, work: Work) -> bool:
    """False when nothing is left to read."""
    with work.space.transaction() as tx:
        mark, epoch = progress.watermark(tx, learner.name, source), tx.counters.epoch
        batch = [event for event in events.unread(tx, source, mark, learner.batch) if event.seq <= last]

    def claim(ledger: Ledger) -> bool:
        if unmoved := mark == progress.watermark(ledger.tx, learner.name, source):
            progress.set_watermark(ledger.tx, learner.name, source, batch[-1].seq)
        return unmoved

    if batch:
        commit(work, batch, _propose(learner, batch, work.space), epoch, claim)
    return bool(batch)


def commit(
    work: Work, batch: Sequence[Event], changes: Sequence[Change], epoch: int, claim: Callable[[Ledger], bool]
) -> None:
    """Pass a batch's changes through the gate, in the transaction in which `claim` marks it as read.

    If something was erased meanwhile, or `claim` finds that another worker was quicker, nothing is written.
    """
    proposals = [change for change in changes if isinstance(change, Proposal)]
    vectors = dict(zip(map(id, proposals), embed(work.space, proposals), strict=True))

    with open_ledger(work.space) as ledger:
        if epoch != ledger.tx.counters.epoch or not claim(ledger):
            return
        evidence = list({event for change in changes for event in change.evidence})
        by_agent = {event.id for event in events.find(ledger.tx, id=evidence, kind="task", role="assistant")}
        trusted = ((trust.attributed(c, by_agent, ledger.shelf), vectors.get(id(c))) for c in changes)
        outcomes = [gate.submit(ledger, change, vector).outcome for change, vector in trusted if change]
        for document in (event for event in batch if event.kind == "document" and event.key):
            gate.outdate_versions(ledger, document)
    work.counts.update(outcomes, read=len(batch))
    work.cards += [card.id for card in ledger.posted]
    work.advance(len(batch))


def _propose(learner: Learner, batch: Sequence[Event], space: Workspace) -> list[Change]:
    by_scope = defaultdict(list)
    for event in batch:
        by_scope[event.scope].append(event)
    changes = [change for scope, found in by_scope.items() for change in learner.propose(found, Known(space, scope))]
    with space.transaction() as tx:  # Known before the gate, since a remote embedder must not see them.
        private = {event.id for event in events.find(tx, id=[id for c in changes for id in c.evidence], private=True)}
    return [c.but(private=True) if isinstance(c, Proposal) and private & c.evidence.keys() else c for c in changes]

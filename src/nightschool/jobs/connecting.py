"""Discovers the schema of each graph that has changed, and proposes the rules that it suggests."""

from nightschool.graph import schema
from nightschool.jobs.job import Job, Work
from nightschool.jobs.learning import commit
from nightschool.learn import regularities
from nightschool.store import progress, triples

_MARK = ("schema", "graph")  # The revision up to which every scope has been looked at.


def discover_schemas(work: Work) -> None:
    with work.space.transaction() as tx:
        changed = triples.changed(tx, progress.watermark(tx, *_MARK))
    for scope in changed:
        if work.should_stop() or not _discover(work, scope):
            return
    if changed:
        with work.space.transaction(write=True) as tx:
            progress.set_watermark(tx, *_MARK, max(changed.values()))


def _discover(work: Work, scope: str) -> bool:
    """False if an erase came between, and the scope must be looked at again."""
    with work.space.transaction() as tx:
        epoch = tx.counters.epoch
    found = schema.refresh(work.space, scope)
    work.counts.update(types=len(found.types), clusters=len(found.clusters), regularities=len(found.regularities))
    with work.space.transaction() as tx:
        proposals, unmoved = regularities.propose(tx, scope, found.regularities), epoch == tx.counters.epoch
    if proposals:
        commit(work, [], proposals, epoch, lambda ledger: True)  # The gate drops what another worker has proposed.
    return unmoved


JOBS = (Job("schema", 1800, discover_schemas, rests=True),)

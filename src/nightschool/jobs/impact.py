"""Attributes outcomes as windows close, suggests what the results make clear, and pools patterns where asked to."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from nightschool.jobs.job import Job, Work
from nightschool.learn.impact import attribution, findings, measuring, pooling
from nightschool.learn.impact.intervals import verdict
from nightschool.model.impact import Trial
from nightschool.model.memories import Change, Proposal
from nightschool.record.log import record
from nightschool.review import gate
from nightschool.review.ledger import embed, open_ledger
from nightschool.store import deadlines, pool, progress, results, settings, trials
from nightschool.store.transaction import Transaction

_NAME = "impact"
_BATCH = 500
_HOUR = 3600


def measure(work: Work) -> None:
    work.space.outbox.flush()
    while not work.should_stop():
        with work.space.transaction() as tx:
            behind = any(results.unread(tx, stream, _mark(tx, stream), 1) for stream in results.STREAMS)
            has_work, unjudged = behind or results.due(tx, 1), _mark(tx, "judged") != _mark(tx, "batches")
        if not has_work:
            return _judge(work) if unjudged else None
        with work.space.transaction(write=True) as tx:
            if not _read(tx, work):  # So that no action is settled while its outcome is in the log, unread.
                _attribute(tx, work)
            progress.set_watermark(tx, _NAME, "batches", _mark(tx, "batches") + 1)
    return None


def share(work: Work) -> None:
    with work.space.transaction() as tx:
        chosen, epoch = settings.read(tx), tx.counters.epoch
        votes = pooling.votes(tx) if chosen.pool_patterns else {}
        has_changed = votes != pool.own_votes(tx)
    if has_changed:
        _commit(work, [], epoch, lambda tx: pool.cast(tx, votes))
        work.counts["votes"] += len(votes)
    if chosen.pool_patterns:
        with work.space.transaction() as tx:
            found = list(pooling.suggestions(tx, chosen.pool_minimum))
        if found:
            _commit(work, found, epoch)


def _mark(tx: Transaction, source: str) -> int:
    return progress.watermark(tx, _NAME, source)


def _read(tx: Transaction, work: Work) -> bool:
    batches = {stream: results.unread(tx, stream, _mark(tx, stream), _BATCH) for stream in results.STREAMS}
    for stream, batch in batches.items():
        if batch:
            results.add(tx, [found for event, at in batch if (found := attribution.read(event, at))])
            progress.set_watermark(tx, _NAME, stream, batch[-1][0].seq)
            work.counts[stream] += len(batch)
    return any(batches.values())


def _attribute(tx: Transaction, work: Work) -> None:
    actions, offered = results.due(tx, _BATCH), defaultdict(list)
    for outcome in results.outcomes_of(tx, actions):
        offered[outcome.action].append(outcome)
    for action in actions:
        results.settle(tx, action, chosen := attribution.attributed(action, offered[str(action.action)]))
        work.counts["attributed" if chosen else "no_result"] += 1


def _judge(work: Work) -> None:
    with work.space.transaction() as tx:
        epoch, batches, recent = tx.counters.epoch, _mark(tx, "batches"), measuring.Recent(tx)
        running, seen = trials.running(tx), [*findings.better_approaches(recent), *findings.weak_skills(recent)]
    for trial in running:
        _conclude(work, trial, epoch)
    _commit(work, seen, epoch, lambda tx: progress.set_watermark(tx, _NAME, "judged", batches))


def _conclude(work: Work, trial: Trial, epoch: int) -> None:
    """End the trial if its result is clear, unless the owner or another worker is quicker."""
    with work.space.transaction() as tx:
        final = measuring.compare(trial, draws := measuring.in_trial(tx, trial))
        if (found := verdict(final.difference)) is None:
            return
        ended, note = trial.but(ended_at=tx.now, verdict=found, final=final), findings.account(trial, final)
        change = findings.from_trial(tx, ended, note, [result for _, result in draws])

    def end(tx: Transaction) -> bool:
        if is_running := bool(trials.running(tx, memory_id=trial.memory_id, id=trial.id)):
            trials.save(tx, ended)
            record(tx, [note])
            work.counts["trials_ended"] += 1
        return is_running

    _commit(work, [change] if change else [], epoch, end)


def _commit(
    work: Work, changes: Sequence[Change], epoch: int, first: Callable[[Transaction], bool | None] = lambda tx: None
) -> None:
    """Pass the changes through the gate, unless something was erased meanwhile or `first` returns False."""
    proposals = [change for change in changes if isinstance(change, Proposal)]
    vectors = dict(zip(map(id, proposals), embed(work.space, proposals), strict=True))
    with open_ledger(work.space) as ledger:
        if epoch == ledger.tx.counters.epoch and first(ledger.tx) is not False:
            work.counts.update(gate.submit(ledger, change, vectors.get(id(change))).outcome for change in changes)
    work.cards += [card.id for card in ledger.posted]


JOBS = (
    Job(_NAME, 10, measure, on_change=True),
    # Windows close when nothing is recorded, too.
    Job("impact_hourly", _HOUR, measure, next_work=lambda _, tx: deadlines.next_window(tx)),
    Job("pooling", _HOUR, share, rests=True, learns=True),
)

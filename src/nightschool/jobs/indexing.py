"""Embeds the events and memories that have no vectors from the current model."""

from itertools import accumulate, pairwise

import numpy as np

from nightschool.jobs.job import Job, Work
from nightschool.recall.arrays import pack_vectors
from nightschool.recall.entries import describe, embedded_passages
from nightschool.store import index, progress

_BATCH = 256
_REREAD = 16  # Revisions. Looking at so few again is cheaper than a write to say that they were seen.


def _index(work: Work) -> None:
    with work.space.transaction() as tx:
        last = tx.counters.seq
    while not work.should_stop() and (_index_memories(work) or _index_events(work, last)):
        pass


def _index_memories(work: Work) -> bool:
    space, encoder = work.space, work.space.encoder
    source = f"memories by {encoder.id}"  # Its watermark is a revision.
    with space.transaction() as tx:
        mark, seen = progress.watermark(tx, index.INDEXER, source), tx.counters
        batch = index.unindexed_memories(tx, encoder.id, mark, _BATCH, private=not encoder.remote)
    if not batch and seen.revision > mark + _REREAD:
        with space.transaction(write=True) as tx:
            progress.set_watermark(tx, index.INDEXER, source, seen.revision if tx.counters.epoch == seen.epoch else 0)
    if batch:
        vectors = encoder.encode([memory.text for memory in batch])
        with space.transaction(write=True) as tx:
            for memory, vector in zip(batch, vectors, strict=True):
                index.set_vector(tx, memory, encoder.id, pack_vectors(vector))
        work.counts["memories"] += len(batch)
    return bool(batch)


def _index_events(work: Work, last: int) -> bool:
    """False when nothing is left up to `last`."""
    space, encoder = work.space, work.space.encoder
    with space.transaction() as tx:
        mark, epoch, end = progress.watermark(tx, index.INDEXER, encoder.id), tx.counters.epoch, tx.counters.seq
        if mark >= last:
            return False
        batch = index.unindexed_events(tx, encoder.id, mark, _BATCH)

    pieces = [[] if event.private and encoder.remote else embedded_passages(event) for event in batch]
    texts = [text for passages in pieces for text in passages]
    vectors = encoder.encode(texts) if texts else np.empty((0, 1), np.float32)
    entries = [
        index.Indexed(event.seq, *describe(event.content), stop - start, pack_vectors(vectors[start:stop]))
        for event, (start, stop) in zip(batch, pairwise(accumulate(map(len, pieces), initial=0)), strict=True)
    ]

    with space.transaction(write=True) as tx:
        if (mark, epoch) != (progress.watermark(tx, index.INDEXER, encoder.id), tx.counters.epoch):
            return True
        index.add_events(tx, encoder.id, entries)
        progress.set_watermark(tx, index.INDEXER, encoder.id, batch[-1].seq if len(batch) == _BATCH else end)
    work.counts["events"] += len(batch)
    work.advance(len(batch))
    return True


JOB = Job(index.INDEXER, 1, _index, on_change=True)

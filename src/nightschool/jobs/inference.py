"""The job that draws the conclusions of what is new in the graph."""

from nightschool.graph import inference
from nightschool.jobs.job import Job, Work, log
from nightschool.model.graph import Inference
from nightschool.store import triples
from nightschool.workspace import Workspace


def infer(space: Workspace, *, afresh: bool = False) -> Inference:
    """With nothing new, it waits for no writer."""
    with space.transaction() as tx:
        if not (afresh or inference.is_due(tx) or triples.stopped(tx)):
            return Inference()
    with space.transaction(write=True) as tx:
        return inference.infer(tx, afresh=afresh)


def _run(work: Work) -> None:
    result = infer(work.space)
    if result.iterations:
        work.counts.update(triples=result.triples, iterations=result.iterations, stopped=len(result.stopped))
        if result.stopped:
            log.warning("%d rules were stopped at the limit: `nightschool graph infer` names them", len(result.stopped))


JOBS: tuple[Job, ...] = (
    Job("rules", 600, _run, rests=True, learns=True, says="{triples} new triples from {iterations} iterations"),
)

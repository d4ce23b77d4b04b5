"""Checks the database, the models and the jobs, and rebuilds the indexes."""

from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from functools import partial

from nightschool.api.jobs import overview
from nightschool.jobs.job import Work, run_job
from nightschool.jobs.registry import Registry
from nightschool.language import llm
from nightschool.model.errors import NightschoolError
from nightschool.model.health import Check, Checkup
from nightschool.store import events, health, index, progress
from nightschool.workspace import Workspace

_PATIENCE = timedelta(hours=1)  # Running jobs read an event within seconds, or when its session has gone quiet.
_SAMPLE = ["A sentence to embed."]


def examine(space: Workspace, registry: Registry, *, rebuild: bool) -> Checkup:
    """The database as a whole, and the rest for this workspace."""
    mended = [_check("rebuild", "indexes", partial(_rebuild, space, registry))] if rebuild else []
    encoders = {encoder.id: encoder for encoder in (space.encoder, space.reader)}
    checks = [
        _check("database", space.database.name, partial(health.faults, space.database)),
        _check("search index", space.name, partial(_gaps, space)),
        *(_check("embedding model", id, _works(encoder.encode, _SAMPLE)) for id, encoder in encoders.items()),
        *_language_model(space),
        _check("jobs", space.name, partial(_stuck, space, registry)),
    ]
    return Checkup(checks=mended + checks)


def _check(name: str, subject: str, find: Callable[[], Iterable[str]]) -> Check:
    try:
        return Check(name=name, subject=subject, problems=list(find()))
    except NightschoolError as error:
        return Check(name=name, subject=subject, problems=[str(error)])


def _works(call: Callable[..., object], argument: object) -> Callable[[], list[str]]:
    def find() -> list[str]:
        call(argument)
        return []

    return find


def _language_model(space: Workspace) -> list[Check]:
    try:
        with space.transaction() as tx:
            model = space.language_model(tx)
    except NightschoolError:
        return []  # The other checks name the cause.
    name = str(getattr(model, "name", type(model).__name__))
    return [_check("language model", name, _works(llm.check, model))] if model else []


def _gaps(space: Workspace) -> Iterator[str]:
    with space.transaction() as tx:
        missed = index.gaps(tx, space.encoder.id, progress.watermark(tx, index.INDEXER, space.encoder.id))
    if missed:
        yield f"events that cannot be found by meaning until it is rebuilt: {missed:,}"


def _stuck(space: Workspace, registry: Registry) -> Iterator[str]:
    yield from overview(space, registry).problems
    with space.transaction() as tx:
        indexed = progress.watermark(tx, index.INDEXER, space.encoder.id)
        since = events.first_recorded(tx, after=min(indexed, progress.last_read(tx, registry.readers())))
    if since and tx.now - since > _PATIENCE:
        yield f"events have been unread since {since:%Y-%m-%d %H:%M} UTC: run `nightschool learn`, or start the jobs"


def _rebuild(space: Workspace, registry: Registry) -> list[str]:
    health.rebuild_indexes(space.database)
    space.encoder.encode(_SAMPLE)  # The old vectors stay unless new ones can be made.
    with space.transaction(write=True) as tx:
        index.drop_all(tx)
    error = run_job(registry.get(index.INDEXER), Work(space)).error
    return [error] if error else []

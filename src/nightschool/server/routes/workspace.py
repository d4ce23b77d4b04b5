"""Looking after a whole workspace: jobs, settings, tokens, export and erasing."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, Request
from fastapi.responses import FileResponse, PlainTextResponse
from pydantic import create_model

from nightschool.model.base import Name, Record
from nightschool.model.results import Budget, Erased, JobStatus, Report, Run, SetAside
from nightschool.model.scopes import Scope
from nightschool.model.settings import OwnerSettings, Settings
from nightschool.model.tokens import NewToken, Rights, Token
from nightschool.server import metrics
from nightschool.server.rights import UnlimitedOwner
from nightschool.server.routes.bodies import Arguments, Time
from nightschool.server.routes.paging import Page, Paging

router = APIRouter()

_FAILED = "It failed. The server's log says why."  # The reason may name the operator's files or models.

_NULLABLE: dict[str, Any] = {name: (hint | None, None) for name, hint in OwnerSettings.__annotations__.items()}
SettingsChange = create_model("SettingsChange", __base__=Arguments, **_NULLABLE)


class Status(Record):
    workspace: str
    events: int
    unread: int
    memories: int
    waiting: int
    budget: Budget | None


class NamedScope(Record):
    scope: str
    name: str | None


class Erasure(Arguments):
    scope: Scope | None = None
    session: Name | None = None
    workspace: bool = False


class TokenRequest(Rights, defer_build=False):
    pass


class Link(Record):
    url: str


@router.get("/status")
def status(access: UnlimitedOwner) -> Status:
    return Status.model_validate(vars(access.ns.status()), extra="ignore")


@router.get("/metrics", response_class=PlainTextResponse)
def prometheus_metrics(access: UnlimitedOwner, request: Request) -> str:
    return metrics.render(access.ns.status(), request.app.state.traffic)


@router.post("/learn")
def learn(access: UnlimitedOwner, since: Annotated[Time | None, Body(embed=True)] = None) -> Report:
    """The background jobs do this by themselves. Call it to wait until all that is recorded has been read."""
    report = access.ns.learn(since=since)
    return report.but(errors=[_FAILED] * len(report.errors))


@router.get("/jobs")
def list_jobs(access: UnlimitedOwner, paging: Paging) -> Page[JobStatus]:
    return paging.cut([job.but(last_run=job.last_run and _shown(job.last_run)) for job in access.ns.jobs.list()])


@router.get("/jobs/{name}/runs")
def list_runs(access: UnlimitedOwner, paging: Paging, name: str) -> Page[Run]:
    return paging.cut([_shown(run) for run in access.ns.jobs.history(name)])


@router.post("/jobs/{name}/runs")
def run_job(access: UnlimitedOwner, name: str) -> Run:
    return _shown(access.ns.jobs.run(name))


@router.get("/set-aside")
def list_set_aside(access: UnlimitedOwner, paging: Paging) -> Page[SetAside]:
    return paging.cut(access.ns.jobs.set_aside())


@router.post("/set-aside/retry")
def retry_set_aside(access: UnlimitedOwner) -> Run:
    return _shown(access.ns.jobs.retry())


@router.get("/settings")
def get_settings(access: UnlimitedOwner, scope: str | None = None) -> OwnerSettings:
    return _owners(access.ns.settings.get(scope=scope))


@router.patch("/settings")
def update_settings(access: UnlimitedOwner, body: SettingsChange, scope: str | None = None) -> OwnerSettings:  # type: ignore[valid-type]
    """Changes those that are given. `null` puts one back to its default."""
    return _owners(access.ns.settings.update(scope=scope, **body.model_dump(exclude_unset=True)))  # type: ignore[attr-defined]


@router.get("/scopes")
def list_scopes(access: UnlimitedOwner, paging: Paging) -> Page[NamedScope]:
    return paging.cut([NamedScope(scope=scope, name=name) for scope, name in access.ns.scopes.list().items()])


@router.get("/tokens")
def list_tokens(access: UnlimitedOwner, paging: Paging) -> Page[Token]:
    return paging.cut(access.ns.tokens.list())


@router.post("/tokens")
def create_token(access: UnlimitedOwner, body: TokenRequest) -> NewToken:
    return access.ns.tokens.create(**vars(body))


@router.delete("/tokens/{id}", status_code=204)
def revoke_token(access: UnlimitedOwner, id: str) -> None:
    access.ns.tokens.revoke(id)


@router.post("/links")
def create_link(access: UnlimitedOwner, base_url: Annotated[str, Body()], hours: Annotated[float, Body()] = 24) -> Link:
    return Link(url=access.ns.inbox.link(base_url, hours=hours))


def _scratch_file() -> Iterator[Path]:
    with TemporaryDirectory() as folder:  # For this user alone, and removed once the reply is sent.
        yield Path(folder) / "nightschool.jsonl"


@router.get("/export", response_class=FileResponse)
def export(
    access: UnlimitedOwner, file: Annotated[Path, Depends(_scratch_file)], scope: str | None = None
) -> FileResponse:
    access.ns.export(file, scope)
    return FileResponse(file, media_type="application/x-ndjson", filename=file.name)


@router.post("/erase")
def erase(access: UnlimitedOwner, body: Erasure) -> Erased:
    """Erasing the workspace also revokes all its tokens, this one included."""
    return access.ns.erase(**vars(body))


def _shown(run: Run) -> Run:
    return run.but(error=run.error and _FAILED)


def _owners(settings: Settings) -> OwnerSettings:
    return OwnerSettings.model_validate(vars(settings), extra="ignore")

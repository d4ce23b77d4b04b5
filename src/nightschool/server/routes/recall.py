"""Recalling. Whatever holds a request's words is a POST, which keeps them out of every proxy's log."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field

from nightschool.model.base import Name, Text
from nightschool.model.memories import Memory
from nightschool.model.playbook import Entry
from nightschool.model.results import Context, Hit, Profile
from nightschool.recall.search import Within
from nightschool.server.rights import Host
from nightschool.server.routes.bodies import Arguments, Time
from nightschool.server.routes.paging import MAX_LIMIT

router = APIRouter()

Limit = Annotated[int, Field(ge=0, le=MAX_LIMIT)]
InScopes = Annotated[list[str] | None, Query(description="Read besides `global`. Repeat it for more.")]


class Recall(Arguments):
    scope: str | list[str] | None = Field(default=None, description="Read besides `global`. An owner's `*` is all.")


class ContextQuery(Recall):
    query: Text
    max_tokens: int = 800
    session: Name | None = None
    task: Name | None = None
    action: Name | None = None
    private: bool = True


class SearchQuery(Recall):
    query: Text
    limit: Limit = 10
    within: Within = "all"
    as_of: Time | None = None
    where: dict[str, Any] | None = None


class PlaybookQuery(Recall):
    request: Text
    limit: Limit = 10


@router.post("/context")
def context(access: Host, body: ContextQuery) -> Context:
    access.reads(body.scope)
    return access.ns.context(**vars(body))


@router.post("/search")
def search(access: Host, body: SearchQuery) -> list[Hit]:
    access.reads(body.scope)
    return access.ns.search(**vars(body))


@router.post("/playbook/similar")
def similar_tasks(access: Host, body: PlaybookQuery) -> Sequence[Entry]:
    access.reads(body.scope)
    return access.ns.playbook.similar(**vars(body))


@router.get("/profile")
def profile(access: Host, scope: InScopes = None) -> Profile:
    return access.ns.profile(access.reads(_one_or_many(scope)))


@router.get("/voice")
def voice(access: Host, scope: InScopes = None) -> list[Memory]:
    return access.ns.voice.profile(access.reads(_one_or_many(scope)))


def _one_or_many(scopes: list[str] | None) -> str | list[str] | None:
    """`*` is taken only by itself."""
    return scopes[0] if scopes and len(scopes) == 1 else scopes

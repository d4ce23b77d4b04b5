"""The owner's view of memories, and of what they are learned from."""

from typing import Literal

from fastapi import APIRouter

from nightschool.model.base import Name, Text
from nightschool.model.feedback import FeedbackGroup
from nightschool.model.memories import Kind, Memory, Why
from nightschool.model.playbook import Category, Entry
from nightschool.model.results import Erased
from nightschool.model.scopes import Scope
from nightschool.model.voice import Edit
from nightschool.server.rights import Owner, UnlimitedOwner
from nightschool.server.routes.bodies import Arguments, Time
from nightschool.server.routes.paging import Page, Paging

router = APIRouter()


class NewMemory(Arguments):
    text: Text
    kind: Kind | None = None
    scope: Scope | None = None
    at: Time | None = None
    key: Name | None = None


class MemoryChange(Arguments):
    text: Text | None = None
    kind: Kind | None = None
    importance: int | None = None
    pinned: bool | None = None
    private: bool | None = None


class NewCommitment(Arguments):
    text: Text
    due: Time | None = None
    scope: Scope | None = None


@router.get("/memories")
def list_memories(
    access: Owner,
    paging: Paging,
    scope: str | None = None,
    kind: Kind | None = None,
    status: Literal["active", "superseded", "retired", "all"] = "active",
) -> Page[Memory]:
    wanted = None if status == "all" else status
    return paging.read(access.ns.memories.list, scope=access.listed(scope), kind=kind, status=wanted)


@router.post("/memories")
def remember(access: Owner, body: NewMemory) -> Memory:
    access.scope(body.scope)
    return access.ns.remember(**vars(body))


@router.get("/memories/{id}")
def get_memory(access: Owner, id: str) -> Memory:
    return access.memory(id)


@router.patch("/memories/{id}")
def update_memory(access: Owner, id: str, body: MemoryChange) -> Memory:
    return access.ns.memories.update(access.memory(id).id, **vars(body))


@router.delete("/memories/{id}")
def erase_memory(access: UnlimitedOwner, id: str) -> Erased:
    """Erasing follows the words into other scopes, so a token with a limit can only retire."""
    return access.ns.memories.erase(id)


@router.get("/memories/{id}/why")
def why(access: Owner, id: str) -> Why:
    found = access.ns.memories.why(access.memory(id).id)
    return found.but(quotes=access.quotes(found.quotes))


@router.post("/memories/{id}/retire")
def retire_memory(access: Owner, id: str) -> Memory:
    return access.ns.memories.retire(access.memory(id).id)


@router.post("/memories/{id}/restore")
def restore_memory(access: Owner, id: str) -> Memory:
    return access.ns.memories.restore(access.memory(id).id)


@router.get("/commitments")
def list_commitments(access: Owner, paging: Paging, scope: str | None = None) -> Page[Memory]:
    return paging.cut(access.ns.commitments.list(scope=access.scope(scope)))


@router.post("/commitments")
def add_commitment(access: Owner, body: NewCommitment) -> Memory:
    access.scope(body.scope)
    return access.ns.commitments.add(**vars(body))


@router.post("/commitments/{id}/close")
def close_commitment(access: Owner, id: str) -> Memory:
    return access.ns.commitments.close(access.memory(id).id)


@router.get("/playbook")
def list_playbook(
    access: Owner,
    paging: Paging,
    scope: str | None = None,
    outcome: Literal["success", "failure"] | None = None,
    category: Category | None = None,
) -> Page[Entry]:
    return paging.cut(access.ns.playbook.list(scope=access.scope(scope), outcome=outcome, category=category))


@router.get("/feedback")
def list_feedback(access: Owner, paging: Paging, scope: str | None = None) -> Page[FeedbackGroup]:
    return paging.read(access.ns.feedback.list, scope=access.scope(scope))


@router.get("/edits")
def list_edits(access: Owner, paging: Paging, scope: str | None = None) -> Page[Edit]:
    return paging.read(access.ns.voice.edits, scope=access.scope(scope))

"""The knowledge graph."""

from typing import Self

from fastapi import APIRouter
from pydantic import Field

from nightschool.model.base import Record, Share, Text
from nightschool.model.goals import Gap
from nightschool.model.graph import MAX_MATCHES, Inference, Origin, Proof, Rule
from nightschool.model.schema import Schema
from nightschool.server.rights import Host, Owner, UnlimitedOwner
from nightschool.server.routes.bodies import Arguments
from nightschool.server.routes.paging import Page, Paging
from nightschool.server.routes.recall import Recall

router = APIRouter()

Names = tuple[Text, Text, Text]


class Triple(Record):
    subject: str
    predicate: str
    object: str
    confidence: float
    scope: str
    rule: str | None = Field(description="The rule that concluded it, if it is derived.")


class Proven(Triple):
    origin: Origin | None
    premises: list["Proven"]

    @classmethod
    def by(cls, proof: Proof) -> Self:
        return cls(**proof.triple._asdict(), origin=proof.origin, premises=list(map(cls.by, proof.premises)))


class Triples(Arguments):
    triples: list[Names]
    scope: str | None = None


class NewTriples(Triples):
    confidence: Share = 1.0


class Patterns(Recall):
    patterns: Text | list[Names] = Field(description='Such as "?who owns billing, ?who member-of ?team".')


class NewRule(Arguments):
    text: Text
    scope: str | None = None


class Changed(Record):
    triples: int


@router.get("/graph/triples")
def query_triples(
    access: Host,
    paging: Paging,
    subject: Text | None = None,
    predicate: Text | None = None,
    object: Text | None = None,
    scope: str | None = None,
    derived: bool = True,
) -> Page[Triple]:
    names, most = (subject, predicate, object), min(paging.offset + paging.limit + 1, MAX_MATCHES)
    found = paging.cut(access.ns.graph.query(*names, scope=access.reads(scope), derived=derived, limit=most))
    return found.but(items=[Triple(**triple._asdict()) for triple in found.items])  # type: ignore[return-value]


@router.post("/graph/match")
def match_patterns(access: Host, paging: Paging, body: Patterns) -> Page[dict[str, str]]:
    return paging.cut(access.ns.graph.match(body.patterns, scope=access.reads(body.scope)))


@router.get("/graph/around")
def neighbourhood(access: Host, name: Text, scope: str | None = None) -> list[Triple]:
    return [Triple(**triple._asdict()) for triple in access.ns.graph.around(name, scope=access.reads(scope))]


@router.get("/graph/why")
def prove(access: Host, subject: Text, predicate: Text, object: Text, scope: str | None = None) -> Proven:
    return Proven.by(access.ns.graph.why(subject, predicate, object, scope=access.reads(scope)))


@router.post("/graph/triples")
def add_triples(access: Owner, body: NewTriples) -> Changed:
    return Changed(
        triples=access.ns.graph.add(body.triples, scope=access.scope(body.scope), confidence=body.confidence)
    )


@router.post("/graph/triples/remove")
def remove_triples(access: Owner, body: Triples) -> Changed:
    return Changed(triples=access.ns.graph.remove(body.triples, scope=access.scope(body.scope)))


@router.get("/graph/rules")
def list_rules(access: Owner, paging: Paging, scope: str | None = None) -> Page[Rule]:
    return paging.cut(access.ns.graph.rules(scope=access.reads(scope)))


@router.post("/graph/rules")
def add_rule(access: Owner, body: NewRule) -> Rule:
    return access.ns.graph.add_rule(body.text, scope=access.scope(body.scope))


@router.delete("/graph/rules", status_code=204)
def remove_rule(access: Owner, name: Text, scope: str | None = None) -> None:
    access.ns.graph.remove_rule(name, scope=access.scope(scope))


@router.post("/graph/infer")
def infer(access: UnlimitedOwner) -> Inference:
    return access.ns.graph.infer()


@router.get("/graph/schema")
def graph_schema(access: Owner, scope: str | None = None) -> Schema:
    return access.ns.graph.schema(scope=access.scope(scope))


@router.get("/graph/gaps")
def gaps(access: Owner, entity: Text | None = None, scope: str | None = None) -> list[Gap]:
    return access.ns.graph.gaps(entity, scope=access.scope(scope))

"""The Graph section: what is connected to one thing and why, the graph's shape, and what it lacks."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Response

from nightschool.model.graph import RULE, Names, key
from nightschool.model.scopes import GLOBAL
from nightschool.server.pages.screen import Screen

router = APIRouter(prefix="/graph")

_LISTED = 60


@router.get("")
def graph(
    screen: Screen, name: str = "", about: str = GLOBAL, why: Annotated[Names | None, Query()] = None
) -> Response:
    graph, name = screen.ns.graph, name.strip()
    aliases = graph.aliases(name, scope=about) if name else []
    triples = graph.around(name, scope=about, limit=_LISTED) if name else graph.query(scope=about, limit=_LISTED)
    own = {key(one) for one in (name, *aliases)}
    return screen.render(
        "graph",
        RULE=RULE,
        name=name,
        scope=about,
        aliases=aliases,
        triples=triples,
        outward=[triple for triple in triples if key(triple.subject) in own],
        inward=[triple for triple in triples if key(triple.subject) not in own],
        proof=why and graph.why(why, scope=about),
        schema=graph.schema(scope=about, quick=True),
        gaps=graph.gaps(name or None, scope=about),
    )


@router.post("/add")
def add(screen: Screen, names: Annotated[Names, Form()], about: str = GLOBAL) -> Response:
    screen.ns.graph.add([names], scope=about)
    screen.ns.graph.infer()
    return screen.back("/graph", name=names[0], why=None, note="added")


@router.post("/remove")
def remove(screen: Screen, names: Annotated[Names, Form()], scope: Annotated[str, Form()]) -> Response:
    screen.ns.graph.remove([names], scope=scope)
    return screen.back("/graph", why=None, note="removed")

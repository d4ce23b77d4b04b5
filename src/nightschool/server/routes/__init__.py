"""The HTTP API. Each route is one call on `Nightschool`, and none takes or gives a path on the server."""

from fastapi import APIRouter

from nightschool.server.errors import Failure
from nightschool.server.routes import agents, goals, graph, impact, memories, recall, recording, suggestions, workspace

router = APIRouter(prefix="/api/v1", responses={"4XX": {"model": Failure}, "5XX": {"model": Failure}})
for _part in (recording, recall, memories, suggestions, graph, goals, impact, agents, workspace):
    router.include_router(_part.router, tags=[_part.__name__.rpartition(".")[2]])

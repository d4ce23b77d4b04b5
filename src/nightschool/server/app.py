"""Puts the server together, and runs it."""

import socket
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles
from starlette.concurrency import run_in_threadpool
from starlette.routing import Route

from nightschool.client import Nightschool
from nightschool.model.serving import MAX_BODY, RATE
from nightschool.server import access, errors, mcp, pages, routes
from nightschool.server.guard import Guard
from nightschool.server.metrics import Traffic

_GRACE_SECONDS = 10  # How long stopping waits for the requests in hand.


def create_app(
    ns: Nightschool, *, hosts: Collection[str] = (), max_body: int = MAX_BODY, rate: int = RATE, jobs: bool = True
) -> FastAPI:
    """Serves every workspace of the database. `hosts` are the names that it answers to, besides this machine's."""

    endpoint = mcp.Endpoint(max_body)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        if jobs:
            ns.start()
        async with endpoint.manager.run():
            yield
        if jobs:
            await run_in_threadpool(ns.stop)

    app = FastAPI(
        title="Nightschool",
        version="1",
        lifespan=lifespan,
        openapi_url="/api/v1/openapi.json",
        docs_url=None,  # Both viewers load their scripts from a CDN.
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        # Spans and their logs would hold addresses and the messages of exceptions.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.ns, app.state.traffic = ns, Traffic()
    for kind in errors.EXPECTED:
        app.add_exception_handler(kind, errors.respond)
    app.add_middleware(Guard, hosts=[*access.LOOPBACK, *hosts], max_body=max_body, rate=rate)
    app.add_api_route("/health", health)
    app.include_router(routes.router)
    app.router.routes.append(Route(mcp.PATH, endpoint, methods=["POST"]))
    app.include_router(access.router)
    app.include_router(pages.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"), name="static")
    return app


async def health() -> dict[str, str]:
    """Needs no token."""
    return {"status": "ok"}


def listen(address: str, port: int) -> socket.socket:
    """Bound before the server starts, so that the port is known, and a link to it works as soon as it is shown."""
    listener = socket.create_server((address, port))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each reply's body waits 40 ms for its head.
    return listener


def make_server(app: FastAPI) -> uvicorn.Server:
    """The guard writes the access log."""
    config = uvicorn.Config(
        app, access_log=False, log_config=None, server_header=False, ws="none", timeout_graceful_shutdown=_GRACE_SECONDS
    )
    return uvicorn.Server(config)

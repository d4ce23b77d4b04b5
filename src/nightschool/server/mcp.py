"""MCP over Streamable HTTP. The guard has checked the token, which gives the same rights as under `/tools`."""

from collections.abc import Mapping
from typing import Any

from fastapi import HTTPException, Request
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.concurrency import run_in_threadpool
from starlette.types import Receive, Scope, Send

from nightschool.integrations.mcp import Caller, Context, make_server
from nightschool.server.rights import Access

PATH = "/mcp"


class Endpoint:
    """It keeps no sessions, so each request answers to its own token, and any process can take it."""

    def __init__(self, max_body: int) -> None:
        self.__name__ = "mcp"  # For the log and the metrics.
        self.manager = StreamableHTTPSessionManager(
            make_server(_caller_of), stateless=True, json_response=True, max_request_body_size=max_body
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        if "origin" in request.headers and request.headers["origin"].partition("://")[2] != request.headers["host"]:
            raise HTTPException(403, "this server does not answer pages of another origin")
        request.state.caller = await run_in_threadpool(_identify, request)
        await self.manager.handle_request(scope, receive, send)


def _identify(request: Request) -> Caller:
    access = Access(request.app.state.ns, request.state.token)

    def refusal(arguments: Mapping[str, Any]) -> str | None:
        try:
            access.arguments(arguments)
        except HTTPException as error:
            return str(error.detail)
        return None

    return Caller(*access.place(*map(request.query_params.get, ("scope", "agent", "session"))), refusal)


def _caller_of(context: Context) -> Caller:
    assert context.request
    caller: Caller = context.request.state.caller
    return caller

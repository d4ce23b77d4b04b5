"""What every request passes through: the Host check, its token, the limits, the security headers and the log."""

import logging
import time
import traceback
from collections import Counter
from collections.abc import Collection
from http import HTTPMethod

from fastapi import Request
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nightschool.model.tokens import Token
from nightschool.server import errors
from nightschool.server.access import COOKIE, host_name, without_port

log = logging.getLogger("nightschool.server")

_STRANGER_RATE = 600  # Requests a minute from one address with no valid token. Signing in takes one.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Guard:
    """It refuses before any body is read, so a route that forgets to ask for a role is still closed to strangers."""

    def __init__(self, app: ASGIApp, hosts: Collection[str], max_body: int, rate: int) -> None:
        self._app = RequestBodyLimitMiddleware(app, max_body)  # For a body that does not declare its length.
        self._hosts = set(map(without_port, hosts))
        self._max_body = max_body
        self._rate = rate
        self._minute = 0.0
        self._used: Counter[str] = Counter()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, started, status = Request(scope), time.perf_counter(), 0
        request.state.token = None

        async def send_guarded(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                caching = "no-cache" if scope["path"].startswith("/static/") else "no-store"
                MutableHeaders(scope=message).update(_HEADERS | {"Cache-Control": caching})
                scope["query_string"] = b""  # If uvicorn's own access log is on, this is where it reads it.
            await send(message)

        try:
            await self._admit(request)
            await self._app(scope, receive, send_guarded)
        except ClientDisconnect:
            pass
        except Exception as error:
            if not isinstance(error, errors.EXPECTED):  # Its message could quote what was recorded.
                frame = traceback.extract_tb(error.__traceback__)[-1]
                log.error("%s at %s:%s", type(error).__name__, frame.filename, frame.lineno)
            if not status:
                await errors.respond(request, error)(scope, receive, send_guarded)
        return _note(request, status, time.perf_counter() - started)

    async def _admit(self, request: Request) -> None:
        if host_name(request) not in self._hosts:  # Or a hostile page could point its own name at this address.
            raise HTTPException(400, "This server does not answer to that host name.")
        if request.scope["path"] == "/health" or request.scope["path"].startswith("/static/"):
            return
        token = request.state.token = await _identify(request)
        if token:
            self._count(token.id, self._rate)
        else:
            # Apart for pages, so that a program with a wrong token cannot keep people at its address from signing in.
            address = request.client.host if request.client else ""
            self._count(f"{address} {errors.is_api(request)}", min(self._rate, _STRANGER_RATE))
        if token is None and errors.is_api(request):
            raise HTTPException(401, "send a valid token: 'Authorization: Bearer …'", {"WWW-Authenticate": "Bearer"})
        if int(request.headers.get("content-length", 0)) > self._max_body:
            raise HTTPException(413, f"A request may hold at most {self._max_body:,} bytes.")

    def _count(self, caller: str, allowed: int) -> None:
        minute, second = divmod(time.monotonic(), 60)
        if minute != self._minute:
            self._minute, self._used = minute, Counter()
        self._used[caller] += 1
        if self._used[caller] > allowed:
            raise HTTPException(429, "Too many requests. Wait a minute.", {"Retry-After": str(60 - int(second))})


async def _identify(request: Request) -> Token | None:
    """The API takes no cookie, so another site cannot call it, and the pages take nothing else."""
    if errors.is_api(request):
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        kind, secret = "api", secret.strip() if scheme.lower() == "bearer" else ""
    else:
        kind, secret = "browser", request.cookies.get(COOKIE, "")
    token = await run_in_threadpool(request.app.state.ns.tokens.identify, secret) if secret else None
    return token if token and token.kind == kind else None


def _note(request: Request, status: int, seconds: float) -> None:
    """By the route's name and never its address, so that nothing that a caller typed is logged or counted."""
    route, token = getattr(request.scope.get("endpoint"), "__name__", "-"), request.state.token
    method = request.method if request.method in HTTPMethod.__members__ else "-"
    log.info("%s %s %d %.0f ms token=%s", method, route, status, seconds * 1000, token.id if token else "-")
    if token:
        request.app.state.traffic.add(token.workspace, route, status, seconds)

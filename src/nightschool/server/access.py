"""Access to the pages: signing in and out, the cookie, and the check against forged forms."""

import hashlib
import hmac
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from nightschool.api.tokens import SIGNED_IN_FOR
from nightschool.client import Nightschool

COOKIE = "nightschool"
LOOPBACK = ("127.0.0.1", "localhost", "[::1]")

router = APIRouter(include_in_schema=False)


class SignedOut(HTTPException):
    def __init__(self, message: str = "You are not signed in. Open your sign-in link, or ask for a new one.") -> None:
        super().__init__(401, message)


class Visit(NamedTuple):
    """A signed-in owner of a whole workspace: no token with a limit can sign in."""

    ns: Nightschool
    csrf: str


async def _visit(request: Request) -> Visit:
    if request.state.token is None:
        raise SignedOut
    # Only a page of ours can know it, since no script can read the cookie that it comes from.
    csrf = hashlib.sha256(f"csrf {request.cookies[COOKIE]}".encode()).hexdigest()
    if request.method not in ("GET", "HEAD"):
        given = request.headers.get("x-csrf-token") or (await request.form()).get("csrf")
        if not hmac.compare_digest(str(given).encode(errors="replace"), csrf.encode()):
            raise HTTPException(403, "This page is out of date. Reload it, and try again.")
    return Visit(request.app.state.ns.workspace(request.state.token.workspace), csrf)


Visitor = Annotated[Visit, Depends(_visit)]


def host_name(request: Request) -> str:
    return without_port(request.headers.get("host", ""))


def without_port(host: str) -> str:
    name, _, port = host.rpartition(":")
    return (name if port.isdigit() else host).lower()


@router.get("/sign-in")
def sign_in(request: Request, token: str = "") -> Response:
    """A link works until it expires, so a mail scanner does not use it up. The redirect takes it out of sight."""
    response = RedirectResponse("/", 303)
    browser = request.app.state.ns.tokens.sign_in(token)
    if browser is None:
        return RedirectResponse("/sign-in/expired", 303)
    secure = request.scope["scheme"] == "https" or host_name(request) not in LOOPBACK
    # Under `Strict`, a browser that came from a mail would not send the cookie after the redirect.
    age = int(SIGNED_IN_FOR.total_seconds())
    response.set_cookie(COOKIE, browser.secret, max_age=age, secure=secure, httponly=True, samesite="lax")
    return response


@router.get("/sign-in/expired")
def expired() -> Response:
    raise SignedOut("This sign-in link has expired, or is not valid. Ask for a new one.")


@router.post("/sign-out")
def sign_out(request: Request, visit: Visitor) -> Response:
    visit.ns.tokens.sign_out(request.cookies[COOKIE])
    response = RedirectResponse("/", 303)
    response.delete_cookie(COOKIE)
    return response

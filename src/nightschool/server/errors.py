"""One shape for every error: JSON under `/api`, and a page elsewhere."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from nightschool.language.secrets import redact
from nightschool.model.base import Record, storable
from nightschool.model.errors import InvalidInput, NightschoolError, NotFound
from nightschool.server import pages

EXPECTED = (HTTPException, RequestValidationError, NightschoolError)

_CODES = {413: "too_large", 422: "invalid_input"}  # Python's own names for these two vary with its version.
_MAX_MESSAGE = 500  # Characters. A message may quote an id or a field's name, which the caller chose.


class Error(Record):
    code: str
    message: str


class Failure(Record):
    """The body of every error."""

    error: Error


def is_api(request: Request) -> bool:
    return bool(request.scope["path"].startswith(("/api/", "/mcp")))


def respond(request: Request, error: Exception) -> Response:
    status, message, headers = _describe(error)
    message = redact(storable(message))[:_MAX_MESSAGE]
    if is_api(request):
        code = _CODES.get(status) or HTTPStatus(status).name.lower()
        response: Response = JSONResponse(Failure(error=Error(code=code, message=message)).model_dump(), status)
    else:
        response = pages.error_page(request, status, message)
    response.headers.update(headers)
    return response


def _describe(error: Exception) -> tuple[int, str, Mapping[str, str]]:
    match error:
        case HTTPException():
            return error.status_code, error.detail, error.headers or {}
        case RequestValidationError():  # Its own message quotes the input.
            faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:3])
            return 422, "; ".join(faults), {}
        case InvalidInput():
            return 422, str(error), {}
        case NotFound():
            return 404, str(error), {}
        case NightschoolError():  # Its message names the server's files or models.
            return 503, "The database or a model is not available. Try again shortly.", {}
    return 500, "Something went wrong on the server.", {}

"""Renders a template for the signed-in owner, inside the frame that every page shares."""

from functools import partial
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from nightschool.api.desk import QUOTES_SHOWN
from nightschool.model.memories import MAX_MEMORY_LENGTH
from nightschool.model.playbook import DURING
from nightschool.model.scopes import GLOBAL
from nightschool.server.access import Visitor
from nightschool.server.pages import wording

_SCOPES_OFFERED = 200  # In a menu. Any other is reached by its label on a card or a memory.
_ONE_OFF = ("done", "note")  # Parameters that raise a toast, which no link carries on.

_templates = Environment(
    loader=PackageLoader("nightschool.server"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals.update(words=wording, DURING=DURING, MAX_LENGTH=MAX_MEMORY_LENGTH, QUOTES_SHOWN=QUOTES_SHOWN)


class Page:
    def __init__(self, request: Request, visit: Visitor) -> None:
        self.ns = visit.ns
        self.desk = visit.ns.desk
        self._csrf = visit.csrf
        self._request = request

    def render(self, template: str, **values: Any) -> Response:
        frame = self.desk.frame()
        label = partial(wording.about, frame.names)
        shared = {
            "frame": frame,
            "csrf": self._csrf,
            "path": self._request.url.path,
            "link": self.link,
            "note": wording.NOTES.get(self._request.query_params.get("note", "")),
            "about": label,
            "day": partial(wording.day, frame.now),
            "scopes": lambda chosen: {scope: label(scope) for scope in self._scopes(chosen)},
        }
        return HTMLResponse(_templates.get_template(f"{template}.html").render(shared | values))

    def link(self, path: str | None = None, **changes: Any) -> str:
        """This address, or another path, with the filters in force and these changes to them."""
        kept = {name: value for name, value in self._request.query_params.items() if name not in _ONE_OFF}
        query = urlencode({name: value for name, value in (kept | changes).items() if value}, doseq=True)
        return f"{path or self._request.url.path}{'?' * bool(query)}{query}"

    def back(self, path: str, fragment: str = "", **changes: Any) -> Response:
        """The answer to a form: a redirect, so that reloading repeats nothing."""
        return RedirectResponse(self.link(path, **changes) + fragment, 303)

    def _scopes(self, chosen: str) -> list[str]:
        return list(dict.fromkeys([GLOBAL, *self.desk.scopes(_SCOPES_OFFERED), chosen or GLOBAL]))


Screen = Annotated[Page, Depends()]


def error_page(request: Request, status: int, message: str) -> Response:
    """It shows nothing of the workspace, since the visitor may not be signed in."""
    title, advice = wording.ERRORS.get(status, wording.ERRORS[500 if status >= 500 else 400])
    page = _templates.get_template("error.html").render(status=status, title=title, advice=advice, message=message)
    return HTMLResponse(page, status)


def typed(text: str) -> str:
    """Browsers send a text box's line ends as CRLF, which would make an untouched text look edited."""
    return text.replace("\r\n", "\n").strip()

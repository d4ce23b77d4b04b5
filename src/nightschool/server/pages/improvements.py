"""The Improvements inbox: its three tabs, and deciding on one card or on several."""

from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Response

from nightschool.model.errors import NotFound
from nightschool.review.inbox import Inbox
from nightschool.server.pages.screen import Screen, typed

router = APIRouter()

_MOST_AT_ONCE = 100  # Their ids come back in an address, for the toast to undo.
_DECISIONS: dict[str, Callable[[Inbox, str, str], object]] = {
    "approve": lambda inbox, id, text: inbox.approve(id, text=text or None),
    "dismiss": lambda inbox, id, text: inbox.dismiss(id, text or None),
    "answer": lambda inbox, id, text: inbox.answer(id, text),
    "undo": lambda inbox, id, _: inbox.undo(id),
    "reopen": lambda inbox, id, _: inbox.undo(id, reopen=True),
}


@router.get("/")
def home(screen: Screen) -> Response:
    return screen.back("/improvements")


@router.get("/improvements")
def improvements(
    screen: Screen,
    done: Annotated[list[str], Query(default_factory=list, max_length=_MOST_AT_ONCE)],
    tab: Literal["waiting", "learned", "resolved"] = "waiting",
    about: str = "",
    type: str = "",
    page: int = 1,
) -> Response:
    sheet = screen.desk.cases(tab, scope=about or None, type=type, page=page)
    record = screen.ns.inbox.record() if tab == "resolved" else None
    cards = screen.desk.cards(done)
    return screen.render("improvements", sheet=sheet, tab=tab, scope=about, type=type, done=cards, record=record)


@router.post("/improvements/{decision}")
def decide(
    screen: Screen,
    decision: Literal["approve", "dismiss", "answer", "undo"],
    ids: Annotated[list[str], Form(default_factory=list, max_length=_MOST_AT_ONCE)],
    text: Annotated[str, Form()] = "",
    then: Annotated[str, Form(pattern=r"^\w*$", max_length=64)] = "",
    tab: str = "waiting",
) -> Response:
    """`then` is the card to land on, in a browser that runs no script."""
    # Among the waiting cards, Undo is for a slip of the hand. In the other tabs it is a change of mind.
    act = _DECISIONS["reopen" if (decision, tab) == ("undo", "waiting") else decision]
    done = []
    if decision == "approve" and ids[1:]:  # A question in words has nothing to approve.
        ids = [card.id for card in screen.desk.cards(ids) if not card.wants_text]
    for id in ids:
        with suppress(NotFound):  # An earlier answer may have made a question pointless.
            act(screen.ns.inbox, id, typed(text))
            done.append(id)
    return screen.back("/improvements", f"#card-{then}" if then else "", done=done, note=not done and "nothing")

"""The calls that record what happened. Each redacts, commits and returns, and none waits for a model."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from operator import length_hint
from typing import Any, Literal, TypedDict, Unpack, get_args

from nightschool.model.base import new_id
from nightschool.model.errors import InvalidInput, NotFound
from nightschool.model.events import Draft, Event, Role
from nightschool.model.feedback import read_verdict
from nightschool.model.impact import WINDOW_DAYS, ActionDetails, OutcomeDetails
from nightschool.model.listing import one_of
from nightschool.record import outcomes
from nightschool.record.bulk import uncollected
from nightschool.record.cleaning import clean, clean_name
from nightschool.record.log import record
from nightschool.record.messages import read_message
from nightschool.store import events
from nightschool.workspace import Workspace

Outcome = Literal["success", "failure", "dismissed"]
Message = Mapping[str, Any]


class Place(TypedDict, total=False):
    """Where and when something happened. Every call takes these."""

    session: str | None
    scope: str | None
    task: str | None
    at: datetime | str | None
    id: str | None
    metadata: Mapping[str, Any] | None


class Recorder:
    """The same event under the same id is ignored, and a different one raises."""

    def __init__(self, space: Workspace, scope: str | None, session: str | None) -> None:
        self._space = space
        self._bound = {"scope": scope, "session": session}

    def message(self, text: str, *, role: Role = "user", speaker: str | None = None, **place: Unpack[Place]) -> Event:
        """Only a `user` states rules. A `contact`, such as a customer, gives facts about themselves."""
        return self._one(
            self._draft("message", text, place, role=one_of("role", role, get_args(Role)), speaker=speaker)
        )

    def messages(self, messages: Iterable[Message], **place: Unpack[Place]) -> list[Event]:
        """A conversation in OpenAI's or Anthropic's shape. Give it again as it grows: only the new part is stored."""
        with uncollected(length_hint(messages)):
            drafts = self._conversation(messages, place)
            with self._space.transaction(write=True) as tx:
                return record(tx, drafts, history=True)[1]

    def task(
        self,
        request: str,
        *,
        outcome: Outcome,
        messages: Iterable[Message] = (),
        approach: str | None = None,
        tools: Sequence[str] = (),
        error: str | None = None,
        title: str | None = None,
        priority: str | int | None = None,
        kind: str | None = None,
        skill: str | None = None,
        **place: Unpack[Place],
    ) -> Event:
        """A finished task, with the messages that it took."""
        data = {"outcome": one_of("outcome", outcome, get_args(Outcome)), "approach": approach, "error": error}
        details = {"tools": [tools] if isinstance(tools, str) else list(tools), "title": title, "priority": priority}
        place["task"] = place.get("task") or place.get("id") or new_id()
        task = self._draft("task", request, place, data=data | details | {"kind": kind, "skill": skill})
        steps = self._conversation(messages, place | {"id": None, "session": task.session or f"task:{task.task}"})
        with self._space.transaction(write=True) as tx:
            return record(tx, [*steps, task], history=True)[0][-1]

    def edit(self, draft: str, sent: str, **place: Unpack[Place]) -> Event:
        """What the agent wrote, and what the user sent. Record unchanged drafts too."""
        return self._one(self._draft("edit", sent, place, data={"draft": draft}))

    def feedback(self, decision: str, *, verdict: str, reason: str | None = None, **place: Unpack[Place]) -> Event:
        """What the user made of something that the agent did: `approved` (or `up`), `rejected` (`down`), `edited`."""
        if not isinstance(reason, str | None):
            raise InvalidInput("reason is a string")
        data = {"verdict": read_verdict(verdict), "reason": reason}
        return self._one(self._draft("feedback", decision, place, data=data))

    def document(
        self,
        text: str,
        *,
        title: str,
        url: str | None = None,
        kind: Literal["knowledge", "research"] = "knowledge",
        key: str | None = None,
        **place: Unpack[Place],
    ) -> Event:
        """A new document under the same `key` takes the place of the old one, and of what was learned from it."""
        data = {"title": title, "url": url, "kind": one_of("kind", kind, ("knowledge", "research"))}
        return self._one(self._draft("document", text, place, data=data, key=key))

    def action(
        self,
        what: str,
        *,
        window_days: float = WINDOW_DAYS,
        skill: str | None = None,
        agent: str | None = None,
        **place: Unpack[Place],
    ) -> Event:
        """Something that the agent did, whose outcome may come within the window."""
        ActionDetails.of(window_days=window_days)
        data = {"window_days": window_days, "skill": skill, "agent": agent}
        draft = self._draft("action", what, place, data=data)
        with self._space.transaction(write=True) as tx:
            return outcomes.record_action(tx, draft)

    def outcome(
        self,
        action_id: str,
        *,
        label: str,
        score: float | None = None,
        resolved: bool | None = None,
        **place: Unpack[Place],
    ) -> Event:
        """What came of an action, with a `score` from 0 to 1. It may come first, and takes its action's scope."""
        given = OutcomeDetails.of(action_id=action_id, score=score, resolved=resolved)
        data = vars(given.but(action_id=clean_name(given.action_id)))
        draft = self._draft("outcome", label, place, data=data)
        with self._space.transaction(write=True) as tx:
            return outcomes.record_outcome(tx, draft, place.get("scope"))

    def session_end(self, session: str, *, scope: str | None = None) -> Event:
        return self._one(self._draft("session_end", "", {"session": session, "scope": scope}))

    def opening(self, request: str | None, place: Place) -> Event:
        """The start of a task, or with no request, the one that was recorded under that id."""
        id = place["task"] = place["id"] = place.get("id") or new_id()
        with self._space.transaction() as tx:
            found = events.find(tx, id=clean_name(id), kind="task")
        if request is None and not found:
            raise NotFound(f"no task {id!r} in this workspace: give its request to start one")
        if found and request in (None, found[0].text):
            return found[0]
        return self._one(self._draft("task", str(request), place))

    def _given(self, place: Mapping[str, Any]) -> dict[str, Any]:
        for name in place.keys() - Place.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {name!r}")
        return {name: value for source in (self._bound, place) for name, value in source.items() if value is not None}

    def _draft(
        self, kind: str, text: str, place: Mapping[str, Any], data: Mapping[str, Any] = {}, **fields: Any
    ) -> Draft:
        given = {name: value for name, value in data.items() if value is not None and value != []}
        return clean(Draft.of(kind=kind, text=text, data=given, **fields, **self._given(place)))

    def _conversation(self, messages: Iterable[Message], place: Mapping[str, Any]) -> list[Draft]:
        if isinstance(messages, str | Mapping):
            raise InvalidInput("messages is a list of dicts, each with a role and content")
        defaults = self._given(place)
        batch_id = defaults.pop("id", None)
        drafts: list[Draft] = []
        for number, message in enumerate(messages, 1):
            try:
                drafts += map(clean, read_message(message, **defaults, id=batch_id and f"{batch_id}/{number}"))
            except InvalidInput as error:
                raise InvalidInput(f"message {number}: {error}") from None
        return drafts

    def _one(self, draft: Draft) -> Event:
        with self._space.transaction(write=True) as tx:
            return record(tx, [draft])[0][0]

"""A task in progress: its context at the start, and its outcome at the end."""

from collections.abc import Callable
from functools import cached_property
from types import TracebackType
from typing import Any, Self

from nightschool.model.events import Event
from nightschool.model.results import Context
from nightschool.record.recorder import Outcome, Recorder

_ERROR_LENGTH = 20_000  # Characters.


class Task:
    """It lives in the database, so `ns.task(id=...)` reopens it in any process."""

    def __init__(self, opening: Event, recorder: Recorder, recall: Callable[..., Context]) -> None:
        self.id = opening.id
        self.request = opening.text
        self._place = {"scope": opening.scope, "session": opening.session, "task": opening.id}
        self._metadata = opening.metadata
        self._recorder = recorder
        self._recall = recall
        self._finished = False

    @cached_property
    def context(self) -> Context:
        return self._recall(self.request, **self._place)

    def finish(self, outcome: Outcome = "success", **details: Any) -> Event:
        """`details` are those of `record.task`, such as `approach`, `tools` and `error`."""
        given = {**self._place, "id": f"{self.id}:end", "metadata": self._metadata, **details}
        event = self._recorder.task(self.request, outcome=outcome, **given)
        self._finished = True
        return event

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        if self._finished:
            return
        if error is None:
            self.finish("success")
        elif isinstance(error, Exception):  # An interrupt says nothing of the task, which stays open.
            self.finish("failure", error=f"{type(error).__name__}: {error}"[:_ERROR_LENGTH])

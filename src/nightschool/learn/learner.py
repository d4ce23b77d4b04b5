"""What a learner is, and what it may look at."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from nightschool.language.words import words
from nightschool.model.events import Event
from nightschool.model.memories import Change, Kind, Memory
from nightschool.model.settings import Settings
from nightschool.recall.query import read_query
from nightschool.recall.shelf import Match, open_shelf
from nightschool.store import events, memories, settings
from nightschool.workspace import Workspace


@dataclass(frozen=True)
class Known:
    """What is known in the scope whose events a learner is reading. It cannot write."""

    space: Workspace
    scope: str

    @cached_property
    def settings(self) -> Settings:
        with self.space.transaction() as tx:
            return settings.read(tx, self.scope)

    @cached_property
    def names(self) -> dict[str, str]:
        """Who each named scope is about."""
        with self.space.transaction() as tx:
            return {scope: name for scope, _, name in settings.stored(tx, name="name")}

    @cached_property
    def name_words(self) -> dict[str, list[str]]:
        return {scope: words(name) for scope, name in self.names.items()}

    def memories(self, kind: Kind) -> list[Memory]:
        with self.space.transaction() as tx:
            return memories.find(tx, scope=self.scope, kind=kind, status="active")

    def similar(self, text: str, *, private: bool, limit: int = 10) -> list[Match]:
        """The active memories nearest to the text."""
        query = read_query(self.space, text, (self.scope,), private=private)
        with self.space.transaction() as tx, open_shelf(self.space, tx, self.scope) as shelf:
            return shelf.match(query, shelf.mask(active=True), limit)

    def before(self, event: Event, limit: int) -> list[Event]:
        """The messages that led up to this one in its session, the nearest first."""
        with self.space.transaction() as tx:
            return events.latest(tx, limit, event.seq, scope=self.scope, session=event.session, kind="message")


@dataclass(frozen=True)
class Learner:
    """Reads the events of its `sources` (see `Event.stream`) once each, a batch of one scope at a time."""

    name: str
    sources: tuple[str, ...]
    propose: Callable[[Sequence[Event], Known], Iterable[Change]]
    after_statements: bool = False  # Whether it needs what people had said by then to be learned first.
    batch: int = 128
    after: tuple["Learner", ...] = ()  # Those whose lessons it builds on: it never reads further than they have.

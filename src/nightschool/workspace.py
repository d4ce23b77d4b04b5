"""One workspace with what it shares: the database, the models, the caches and the clock."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Sized
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TypeVar, cast

from nightschool.callbacks import Callbacks
from nightschool.language.embedder import Encoder
from nightschool.language.llm import LanguageModel
from nightschool.language.providers import HostedModel
from nightschool.model.base import Clock
from nightschool.model.errors import InvalidInput
from nightschool.model.goals import OwnTool
from nightschool.store import settings
from nightschool.store.database import Database
from nightschool.store.outbox import Outbox
from nightschool.store.transaction import Transaction

S = TypeVar("S", bound=Sized)

_MAX_ENTRIES = 1024
_MAX_ROWS = 500_000  # About 400 MB. The entries that one read needs are kept whatever their size.
_IN_USE = 8


class Cache:
    """The indexes of the scopes that were read most recently."""

    def __init__(self) -> None:
        self._entries: OrderedDict[Hashable, Sized] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], S]) -> S:
        with self._lock:
            if key not in self._entries:
                self._entries[key] = make()
                rows = sum(map(len, self._entries.values()))
                while len(self._entries) > (_IN_USE if rows > _MAX_ROWS else _MAX_ENTRIES):
                    rows -= len(self._entries.popitem(last=False)[1])
            self._entries.move_to_end(key)
            return cast(S, self._entries[key])

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()


@dataclass(frozen=True)
class Workspace:
    name: str
    database: Database
    clock: Clock
    encoder: Encoder  # For search.
    reader: Encoder  # For learning: always the default model, which the classifier was fitted on.
    cache: Cache
    llm: LanguageModel | str | None = None  # Given for the whole process, and so before any workspace's setting.
    callbacks: Callbacks = field(default_factory=Callbacks)
    outbox: Outbox = field(default_factory=Outbox)
    tools: dict[str, dict[tuple[str, str | None], OwnTool]] = field(default_factory=dict)  # By workspace, name, scope.

    def language_model(self, tx: Transaction) -> LanguageModel | None:
        chosen = settings.read(tx)
        model = self.llm or chosen.llm
        return HostedModel(model, chosen.llm_url) if isinstance(model, str) else model

    def now(self) -> datetime:
        if (now := self.clock()).tzinfo is None:
            raise InvalidInput("the clock must return a datetime with a time zone")
        return now.astimezone(UTC)

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[Transaction]:
        with self.database.transaction(write=write, workspace=self.name) as connection:
            yield Transaction(connection, self.name, self.now(), write=write)

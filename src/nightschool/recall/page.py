"""Writes context: one dated, inert line for each item, within a budget."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime

from nightschool.graph.told import reading_of
from nightschool.language.sanitise import CLOSING, OPENING, context_line, inert
from nightschool.language.words import wording
from nightschool.model.events import Event
from nightschool.model.memories import STATED, Memory
from nightschool.model.playbook import ADVICE, DURING
from nightschool.model.results import Context, ContextItem
from nightschool.model.scopes import GLOBAL
from nightschool.recall.connections import Line
from nightschool.store.suggestions import worded

Skip = Callable[[ContextItem], bool]

_BYTES_PER_TOKEN = 4
_HEAD = f"{OPENING}\nNotes from earlier work with this user:\n"
_ORIGINS = {"import": "imported", "agent": "the agent noted", "outcome": "reported"}


class Page:
    """What does not fit whole is left out, since half a rule can mean its opposite."""

    def __init__(self, now: datetime, max_tokens: int, skip: Skip, *, name_scopes: bool) -> None:
        self.room = max_tokens * _BYTES_PER_TOKEN - len(f"{_HEAD}{CLOSING}".encode())
        self._now = now
        self._skip = skip
        self._name_scopes = name_scopes
        self._lines: dict[tuple[str | None, str | None, str], tuple[str, ContextItem]] = {}  # By who said what.
        self._shown: list[Memory] = []

    def add_memories(self, found: Iterable[Memory], rivals: Mapping[str, list[Memory]], keep: int = 0) -> None:
        """Memories that may contradict each other go in together, the newer first. `keep` bytes stay free."""
        for memory in found:
            group = sorted([memory, *rivals[memory.id]], key=lambda one: (one.at, one.rival is not None), reverse=True)
            self._add([(one, one.kind, _told(one), self._notes(one, len(group) > 1)) for one in group], keep)

    def add_connections(self, found: Iterable[Memory | Line], rivals: Mapping[str, list[Memory]]) -> None:
        """A triple that a memory on the page says already needs no line of its own."""
        for one in found:
            if isinstance(one, Memory):
                self.add_memories([one], rivals)
            elif not any(one.link.folded == link.folded for said in self._shown for link in reading_of(said).asserted):
                self._add([(one, "fact", one.link.in_words, one.notes)], 0)

    def add_advice(self, found: Iterable[Memory]) -> None:
        """How to recover, once for each category of the failures on the page that do not say so themselves."""
        shown = {item.id for _, item in self._lines.values()}
        for memory in found:
            says_how = memory.kind == "correction" or memory.details.get("recovery")
            if memory.id in shown and memory.category in ADVICE and not says_how:
                self._add([(memory.but(scope=GLOBAL, speaker=None), "advice", ADVICE[memory.category], [])], 0)

    def add_quotes(self, quotes: Iterable[tuple[Event, str]], kind: str) -> None:
        for event, text in quotes:
            self._add([(event, kind, text, [_said_by(event)])], 0)

    def context(self) -> Context:
        body = "".join(line for line, _ in self._lines.values())
        return Context(text=body and f"{_HEAD}{body}{CLOSING}", items=[item for _, item in self._lines.values()])

    def _notes(self, memory: Memory, disputed: bool) -> Iterator[str]:
        if memory.role == "contact" or memory.speaker:
            yield _said_by(memory)
        elif memory.source not in STATED and (memory.kind, memory.source) != ("error", "outcome"):  # It names its tool.
            yield _ORIGINS.get(memory.source, "inferred")
        if memory.due:
            yield f"{'overdue since' if memory.due < self._now else 'due'} {self._day(memory.due)}"
        if disputed:
            yield "in doubt"
        if memory.is_stale(self._now):
            yield "may be out of date"

    def _add(self, group: Sequence[tuple[Memory | Event | Line, str, str, Iterable[str]]], keep: int) -> None:
        new = {}
        for origin, kind, text, notes in group:
            scope = origin.scope if self._name_scopes and origin.scope != GLOBAL else None
            said = (scope, origin.speaker, wording(text))
            if len(text) < self.room - keep and said not in self._lines:
                line = context_line(self._day(origin.at), ", ".join(filter(None, (kind, *notes, scope))), text) + "\n"
                place = {"id": origin.id, "scope": origin.scope, "at": origin.at}
                item = ContextItem.of(**place, kind=kind, text=inert(text), triple=getattr(origin, "link", None))
                if not self._skip(item):
                    new[said] = line, item
            elif said not in self._lines:
                return
        size = sum(len(line.encode()) for line, _ in new.values())
        if size <= self.room - keep:
            self.room -= size
            self._lines |= new
            self._shown += [origin for origin, *_ in group if isinstance(origin, Memory)]

    def _day(self, moment: datetime) -> str:
        return moment.astimezone(self._now.tzinfo).date().isoformat()


def _told(memory: Memory) -> str:
    """The request that an error arose in is there to find it by, and would only take room."""
    return memory.text.rpartition(DURING)[0] or memory.text if memory.kind == "error" else worded(memory)


def _said_by(origin: Memory | Event) -> str:
    return " ".join(filter(None, (origin.role, origin.speaker, "said")))

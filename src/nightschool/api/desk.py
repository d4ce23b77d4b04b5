"""What a reviewer's screen needs: a page of cards or memories at a time, with what stands behind each."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import NamedTuple, TypeVar, get_args

from nightschool.language.work.diffs import word_diff
from nightschool.model.base import storable
from nightschool.model.listing import chosen
from nightschool.model.memories import LEARNED, Kind, Memory, SuggestionType
from nightschool.model.suggestions import Card, Suggestion
from nightschool.model.voice import Piece
from nightschool.recall import skills
from nightschool.store import desk, events, memories, settings, suggestions
from nightschool.store.desk import PAGE_SIZE, Sheet
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

T = TypeVar("T")

TABS = {"waiting": ["waiting"], "learned": ["applied"], "resolved": ["approved", "dismissed", "answered", "undone"]}
QUOTES_SHOWN = 3  # The latest. More would repeat them.


class Frame(NamedTuple):
    """What every screen shows or formats by."""

    now: datetime  # In the workspace's time zone.
    waiting: int
    names: dict[str, str]  # Who each named scope is about.


class Case(NamedTuple):
    """A suggestion with all that is needed to judge it."""

    card: Suggestion
    others: list[Memory]  # What it replaces, or may contradict.
    edits: dict[str, list[Piece]]  # Draft against sent, by event, for its latest quotes.
    skill_diff: str


class Desk:
    """The owner's view of the whole workspace. Pages are numbered from 1."""

    def __init__(self, space: Workspace) -> None:
        self._space = space

    def frame(self) -> Frame:
        with self._space.transaction() as tx:
            names = {scope: name for scope, _, name in settings.stored(tx, name="name")}
            return Frame(tx.now.astimezone(settings.read(tx).zone), suggestions.count_waiting(tx), names)

    def scopes(self, limit: int) -> list[str]:
        """The first of those that hold a memory or a suggestion."""
        with self._space.transaction() as tx:
            return memories.scopes(tx, limit)

    def cases(self, tab: str, *, scope: str | None, type: str | None, page: int) -> Sheet[Case]:
        match = chosen(scope, **{"type": (type, get_args(SuggestionType))} if type else {}) | {"status": TABS[tab]}
        with self._space.transaction() as tx:
            cards, *rest = desk.cards(tx, match, page, by_change=tab == "resolved")
            return Sheet(_cases(tx, cards), *rest)

    def cards(self, ids: list[str]) -> list[Suggestion]:
        """Those that still exist."""
        with self._space.transaction() as tx:
            return suggestions.shown(tx, suggestions.find(tx, id=[storable(id) for id in ids]))

    def memories(
        self, words: str, hits: Sequence[str], *, scope: str | None, kind: str | None, status: str | None, page: int
    ) -> Sheet[Memory]:
        """`hits` are the ids that a search found for the words. It finds only what is active, so text matches too."""
        match = chosen(scope, kind=(kind, get_args(Kind)), status=(status, LEARNED))
        with self._space.transaction() as tx:
            return desk.found(tx, match, storable(words), hits, page)

    def learned_by_day(self, days: int) -> dict[date, int]:
        """How many memories began on each of the last days, today included."""
        with self._space.transaction() as tx:
            zone = settings.read(tx).zone
            first = tx.now.astimezone(zone).date() - timedelta(days=days - 1)
            times = desk.learned_since(tx, datetime.combine(first, time.min, zone))
        counts = Counter(at.astimezone(zone).date() for at in times)
        return {day: counts[day] for day in (first + timedelta(days=step) for step in range(days))}


def sheet_of(rows: Sequence[T], page: int) -> Sheet[T]:
    """For a list that had to be read whole to be ranked."""
    number, last = desk.place(len(rows), page)
    return Sheet(list(rows[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]), len(rows), number, last)


def _cases(tx: Transaction, cards: Sequence[Card]) -> list[Case]:
    shown = suggestions.shown(tx, cards)
    others = {memory.id: memory for memory in memories.find(tx, id=[id for card in cards for id in card.replaces])}
    quoted = [quote.event for card in shown for quote in card.quotes[-QUOTES_SHOWN:]]
    edits = {
        event.id: word_diff(str(event.data.get("draft") or ""), event.text)
        for event in events.find(tx, id=quoted)
        if event.kind == "edit"
    }
    changes = memories.find(tx, id=[card.memory_id for card in cards if card.type == "skill"])
    diffs = {memory.id: skills.diff(tx, memory) for memory in changes}
    return [
        Case(card, [others[id] for id in card.replaces if id in others], edits, diffs.get(card.memory_id, ""))
        for card in shown
    ]

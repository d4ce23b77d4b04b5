"""Looks up what came up before in a scope. The counts are read from its indexes, so they last between runs."""

from collections import Counter
from collections.abc import Collection, Iterable
from datetime import timedelta

from nightschool.language.words import term_id, terms
from nightschool.learn.learner import Known
from nightschool.model.events import Event
from nightschool.model.memories import Memory
from nightschool.recall.history import ROLES, History
from nightschool.recall.query import Query
from nightschool.recall.shelf import open_shelf

WINDOW = timedelta(days=90)  # Three mentions over a longer time than this are chance.
REFRESH = timedelta(days=30)  # How often what still recurs is reinforced, so that it does not go stale.
_LATEST = 64  # Mentions of a term that are looked at, however long the history.
_NEAREST = 5


class Mentions:
    """The user's messages that hold each term, up to the last of a batch."""

    def __init__(self, history: History, batch: Collection[Event]) -> None:
        self._history = history
        self._end = int(history.seq.values.searchsorted(max(event.seq for event in batch), "right"))
        self._since = (min(event.at for event in batch) - WINDOW).timestamp() * 1e6
        self._rows: dict[str, list[int]] = {}

    def sessions(self, wanted: Collection[str], at_least: int) -> list[int]:
        """For each session with a message that holds so many of the terms, that message's `seq`. The newest first."""
        held = Counter(row for term in wanted for row in self._holding(term))
        rows = sorted(row for row, count in held.items() if count >= at_least)
        latest = {self._history.session.values[row]: int(self._history.seq.values[row]) for row in rows}
        return sorted(latest.values(), reverse=True)

    def _holding(self, term: str) -> list[int]:
        if term not in self._rows:
            history = self._history
            rows = history.words.holding(term_id(term))
            rows = rows[: rows.searchsorted(self._end)][-4 * _LATEST :]  # Replies hold the term too.
            own = (history.role.values[rows] == ROLES["user"]) & (history.at.values[rows] >= self._since)
            self._rows[term] = rows[own][-_LATEST:].tolist()
        return self._rows[term]


def noted(known: Known, kind: str, opening: str) -> dict[str, Memory]:
    """The memories, of any status, that start with these words, by the rest of their text."""
    with known.space.transaction() as tx, open_shelf(known.space, tx, known.scope) as shelf:
        return {m.text.removeprefix(opening): m for m in shelf.having("kind", kind) if m.text.startswith(opening)}


def is_due(memory: Memory, event: Event) -> bool:
    """Whether it is worth reinforcing with this event."""
    return memory.status in ("active", "waiting") and event.at - memory.at > REFRESH


def unsaid(known: Known, phrases: Iterable[str]) -> set[str]:
    """Those that no memory speaks of, interests aside. One that was retired or dismissed counts too."""
    with known.space.transaction() as tx, open_shelf(known.space, tx, known.scope) as shelf:
        allowed = shelf.mask(active=False)
        allowed[shelf.rows("kind", "interest")] = allowed[shelf.rows("kind", "observation")] = False
        return {
            phrase
            for phrase in phrases
            if not any(
                set(terms(phrase)) <= set(terms(match.memory.text))
                for match in shelf.match(Query.of(phrase, None), allowed, _NEAREST)
            )
        }

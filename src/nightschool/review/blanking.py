"""Finds the sentences that say or repeat an erased memory."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from math import ceil
from typing import Any, NamedTuple

from nightschool.language.sentences import sentences
from nightschool.language.words import fold, terms
from nightschool.model.base import map_strings
from nightschool.model.events import PEOPLE, Event, strings
from nightschool.model.goals import part_of_agent
from nightschool.model.memories import Memory, Quote
from nightschool.model.scopes import GLOBAL
from nightschool.record.marks import BLANK

_MOSTLY = 0.6  # Of a memory's terms: a reply that holds this many repeats it.
_FEW_TERMS = 100
_NAME = re.compile(r"(?<=[^.!?\s]\s)[A-Z][\w'-]+|\w*\d\w{2,}|\S+@\S+")


class Trace(NamedTuple):
    """What gives one erased memory away."""

    scope: str
    terms: frozenset[str]
    names: set[str]  # Its names and numbers, until they are found to have another source.
    telling: bool  # Whether any sentence in its scope that holds all its terms gives it away, whatever else it says.


class Blanker:
    """Show it every event with `observe`, in order; then `blank` each.

    With `spared`, the words that other memories rest on, it also blanks people's longer sentences that say as much.
    """

    def __init__(self, erased: Sequence[tuple[Memory, Sequence[Quote]]], spared: Sequence[Quote] | None) -> None:
        self._spared: defaultdict[str, list[str]] = defaultdict(list)
        for quote in spared or ():
            self._spared[quote.event].append(quote.text)
        self._quotes: defaultdict[str, list[str]] = defaultdict(list)
        self._sources: defaultdict[str, list[Trace]] = defaultdict(list)
        traces = []
        for memory, quotes in erased:
            names = set(terms(" ".join(_NAME.findall(memory.text))))
            # A memory's text can hold more than was said, such as a resolved date, so each wording is traced.
            wordings = {memory.text, *(quote.text for quote in quotes), *_phrases(memory)}
            for text in () if part_of_agent(memory) else wordings:  # A goal or an episode only echoes other words.
                said = frozenset(terms(text))
                # One word can be a whole fact ("I have asthma"). That of a rule ("Be brief") has other uses.
                telling = spared is not None and (len(said) > 1 or memory.kind in ("fact", "preference"))
                traces.append(trace := Trace(memory.scope, said, names, telling))
                for quote in quotes:
                    self._sources[quote.event].append(trace)
            for quote in quotes:
                self._quotes[quote.event].append(quote.text)
        self._by_term = _indexed(traces)
        # A word begins as its stem does, but for the stem's last letters: "happy" gives "happi".
        self._openings = {term[: max(len(term) - 2, 1)] for trace in traces for term in (*trace.terms, *trace.names)}
        self._prompted: dict[tuple[str, str | None], set[str]] = {}

    def observe(self, event: Event) -> None:
        """A name that people use elsewhere, such as their own or a tool's, does not give the memory away."""
        if (event.role in PEOPLE or event.kind == "document") and self._may_hold(event.text):
            for sentence in sentences(self.without_quotes(event.id, event.text)):
                said = set(terms(sentence))
                for trace in self._traces(event.scope, said):
                    if not trace.terms <= said:
                        trace.names.difference_update(said)

    def blank(self, event: Event) -> Event:
        place, reply = (event.scope, event.session), event.role not in PEOPLE
        # In the answer to the very message, one word of it is enough: "Quillfeather, how lovely!"
        prompted = self._prompted.get(place, set()) if event.role in ("assistant", "tool") else set()
        if event.id in self._sources and event.kind == "message":
            rest = terms(self.without_quotes(event.id, event.text))
            self._prompted[place] = {term for trace in self._sources[event.id] for term in trace.terms}.difference(rest)
        elif not reply:
            self._prompted.pop(place, None)

        def change(text: str) -> str:
            return self.blank_text(self.without_quotes(event.id, text), event.scope, reply, prompted, event.id)

        def change_values(fields: dict[str, Any]) -> dict[str, Any]:
            return {name: map_strings(value, change) for name, value in fields.items()}

        return event.but(
            text=change(event.text), data=change_values(event.data), metadata=change_values(event.metadata)
        )

    def blank_text(self, text: str, scope: str, reply: bool, prompted: Set[str] = frozenset(), event: str = "") -> str:
        for sentence in sentences(text) if self._may_hold(text) else ():
            if not reply and any(kept in sentence or sentence in kept for kept in self._spared.get(event, ())):
                continue
            said = set(terms(sentence))
            if said & prompted or any(_repeats(trace, said, scope, reply) for trace in self._traces(scope, said)):
                text = text.replace(sentence, BLANK)
        return text

    def is_repeated_in(self, memory: Memory, *, loosely: bool) -> bool:
        """Loosely, most of the words will do, as in a reply. Otherwise it takes all of them, in one sentence."""
        if loosely:
            return self.blank_text(memory.content, memory.scope, reply=True) != memory.content
        lines = map(set, map(terms, sentences(memory.content))) if self._may_hold(memory.content) else ()
        return any(trace.terms <= said for said in lines for trace in self._traces(memory.scope, said))

    def without_quotes(self, event_id: str, text: str) -> str:
        for quote in filter(None, self._quotes.get(event_id, ())):
            text = text.replace(quote, BLANK)
        return text

    def _may_hold(self, text: str) -> bool:
        """Most texts have none of the words, and that is quicker to see than their terms are to find."""
        return len(self._openings) > _FEW_TERMS or any(map(fold(text).__contains__, self._openings))

    def _traces(self, scope: str, said: Iterable[str]) -> list[Trace]:
        found = {id(trace): trace for term in said for trace in self._by_term.get(term, ())}
        return [trace for trace in found.values() if trace.scope in (GLOBAL, scope)]


def _indexed(traces: Sequence[Trace]) -> dict[str, list[Trace]]:
    """Each under its names, and just enough of its rarest terms that a sentence which repeats it holds one."""
    uses = Counter(term for trace in traces for term in trace.terms)
    index = defaultdict(list)
    for trace in traces:
        may_lack = len(trace.terms) - ceil(_MOSTLY * len(trace.terms))
        for term in trace.names.union(sorted(trace.terms, key=uses.__getitem__)[: may_lack + 1]):
            index[term].append(trace)
    return index


def _repeats(trace: Trace, said: set[str], scope: str, reply: bool) -> bool:
    shared = len(trace.terms & said)
    if trace.telling and trace.scope == scope and shared == len(trace.terms):
        return True
    if reply:
        return bool(trace.names & said) or (shared > 1 and shared >= _MOSTLY * len(trace.terms))
    return shared == len(trace.terms) and len(said) <= shared + 1


def borrows(text: str, lost: Iterable[str], left: Iterable[str]) -> bool:
    """Whether the text holds a name, or most of a quote, with words that only the lost evidence gave it."""
    held = set(terms(text))
    unexplained = held.difference(*map(terms, left))

    def shows(quote: str) -> bool:
        said = set(terms(quote))
        mostly = len(said & held) >= _MOSTLY * min(len(said), len(held))
        return not unexplained.isdisjoint(said if mostly else terms(" ".join(_NAME.findall(quote))))

    return any(map(shows, lost))


def _phrases(memory: Memory) -> list[str]:
    """The text in its details. A single word there is a label, such as an outcome or a tool's name."""
    said = strings(memory.details | {"equivalent": None})  # Names that were only paired are not this memory's words.
    return [line for text in said for line in sentences(text) if len(terms(line)) > 1]

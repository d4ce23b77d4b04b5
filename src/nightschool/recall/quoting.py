"""People's own words for a prompt, less any that the owner has ruled out or that are out of date."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from nightschool.language.sentences import passages
from nightschool.language.stating.own_words import own_words
from nightschool.language.stating.passing import is_filler, is_one_off
from nightschool.language.words import term_ids, wording
from nightschool.model.events import Event
from nightschool.model.memories import PENDING
from nightschool.model.scopes import EVERY_SCOPE, GLOBAL
from nightschool.recall.query import Query
from nightschool.recall.search import Filter, find_events
from nightschool.store import events, memories, progress, settings
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

_CAPITALISED = re.compile(r"\b[A-ZÀ-ÞА-Я][\w-]+")
_LOOKS_BACK = re.compile(r"\b(?:did|was|were|happened|said|asked|told|earlier|last time|remember)\b", re.IGNORECASE)
_MAX_QUOTES = 4
_MAX_CORRECTIONS = 5
_QUOTE_LENGTH = 320  # Characters.
_READ_LENGTH = 20_000  # Of a huge message.
_RELEVANT_MEANING, _RELEVANT_WORDS = 0.4, 0.6  # Either will do. Raw history must be closer than a memory.


def corrections(tx: Transaction, only: Filter, session: str | None) -> Iterator[tuple[Event, str]]:
    """The session's corrections, the newest first, learned from or not."""
    if session is None:
        return
    found = [
        event
        for scope in only.scopes
        for event in events.latest(tx, _MAX_CORRECTIONS, scope=scope, session=session, corrects=True)
        if only.private or not event.private
    ]
    for event, said in _sayable(tx, found, only, still_quoted=("active", *PENDING)):
        yield event, passages(said, _QUOTE_LENGTH)[0]


def history(space: Workspace, tx: Transaction, query: Query, only: Filter) -> list[tuple[Event, str]]:
    """Words that back an active memory are left to that memory. An old order would be taken for a new one."""
    if is_filler(query.text):
        return []
    reviewed = settings.read(tx).policy == "review"
    last_seq = progress.last_read(tx, [(progress.STATEMENTS, "threads")]) if reviewed else None
    found = find_events(space, tx, query, replace(only, people_only=True, last_seq=last_seq), 2 * _MAX_QUOTES)
    close = [
        event
        for event, ranked in found
        if (ranked.meaning >= _RELEVANT_MEANING or ranked.words >= _RELEVANT_WORDS)
        and wording(event.text) != wording(query.text)
    ]
    asked = {term for one in (query, *query.others) for term in one.terms}
    sayable = _sayable(
        tx,
        close,
        only,
        still_quoted=() if reviewed else PENDING,
        asked=asked,
        orders=bool(_LOOKS_BACK.search(query.text)),
    )
    quotes = [
        (event, max(passages(said, _QUOTE_LENGTH), key=lambda passage: len(asked.intersection(term_ids(passage)))))
        for event, said in sayable
        if not is_filler(said)
    ]
    return _about_nobody_else(tx, quotes, only.scopes)[:_MAX_QUOTES]


def _about_nobody_else(
    tx: Transaction, quotes: list[tuple[Event, str]], scopes: Sequence[str]
) -> list[tuple[Event, str]]:
    """What the user said of one customer, in no scope, is kept out of the prompt for another."""
    if scopes[0] in (GLOBAL, EVERY_SCOPE):
        return quotes
    capitalised = [set(_CAPITALISED.findall(text)) if event.scope == GLOBAL else set() for event, text in quotes]
    named = settings.first_names(tx, set().union(*capitalised))
    others = set(named.values()) - {named.get(scope) for scope in scopes}
    return [quote for quote, words in zip(quotes, capitalised, strict=True) if others.isdisjoint(words)]


def _sayable(
    tx: Transaction,
    found: Sequence[Event],
    only: Filter,
    *,
    still_quoted: Collection[str],
    asked: Collection[int] | None = None,
    orders: bool = True,
) -> Iterator[tuple[Event, str]]:
    def withholds(link: memories.Backing) -> bool:
        # A pattern counts its words, and does not say what they said.
        if link.source == "pattern" and link.status == "active":
            return False
        return link.status not in still_quoted or not {link.scope, EVERY_SCOPE} & {*only.scopes}

    backing = list(filter(withholds, memories.backing(tx, [event.id for event in found])))
    for event in found:
        taken = [link.text for link in backing if link.event == event.id]
        own = own_words(event.text[:_READ_LENGTH])
        if not orders and event.role == "user":
            taken += filter(is_one_off, own)
        said = " ".join(line for line in own if not any(text in line or line in text for text in taken))
        # What is left of a message may be beside the point that it was found for.
        if said and (not taken or asked is None or not set(term_ids(said)).isdisjoint(asked)):
            yield event, said

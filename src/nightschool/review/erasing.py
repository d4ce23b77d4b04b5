"""Erases a memory, a session, a scope or a workspace, with all that rested only on it, down to the bytes."""

from collections.abc import Sequence
from typing import Any

from nightschool.graph import writing
from nightschool.language.comparing.conflicts import Relation
from nightschool.language.sentences import sentences
from nightschool.model.errors import InvalidInput, NotFound
from nightschool.model.events import Event, strings
from nightschool.model.graph import Origin
from nightschool.model.impact import TRIAL_NOTE
from nightschool.model.memories import STATED, Memory, Quote
from nightschool.model.results import Erased
from nightschool.model.scopes import EVERY_SCOPE, GLOBAL
from nightschool.recall.markdown import write_views
from nightschool.record import marks
from nightschool.review.blanking import Blanker, borrows
from nightschool.review.equivalences import erase_orphans
from nightschool.review.ledger import Ledger, described, open_ledger
from nightschool.review.traces import erase_traces
from nightschool.store import (
    agent,
    briefings,
    events,
    index,
    memories,
    progress,
    removal,
    settings,
    supplies,
    tombstones,
    triples,
)
from nightschool.store.schemas import remove_stale_schemas
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace


def erase_memory(space: Workspace, id: str) -> Erased:
    with open_ledger(space) as ledger:
        tx = ledger.tx
        doomed = memories.find(tx, id=id)
        if not doomed and not tombstones.buried(tx, [marks.of_id(id)]):
            raise NotFound(f"no memory {id!r} in this workspace")
        doomed += _copies(ledger, [*doomed, *memories.find(tx, version_of=id)])
        counts = _erase_memories(ledger, [*doomed, *_retired_with(tx, doomed)], thorough=True)
    return _finish(space, 0, *counts)


def _copies(ledger: Ledger, wordings: Sequence[Memory]) -> list[Memory]:
    """The same thing said at other times, and since dismissed, retired or superseded."""
    near = (neighbour for memory in wordings for neighbour in ledger.neighbours(memory))
    return [other for other, relation, _ in near if relation is Relation.SAME and other.status != "active"]


def _retired_with(tx: Transaction, erased: Sequence[Memory]) -> list[Memory]:
    """One request to forget can retire several wordings of a thing, and each then rests on the words of the others."""
    quotes = memories.quotes(tx, conclusion=[memory.id for memory in erased if memory.status == "retired"])
    said = {(quote.event, quote.text) for found in quotes.values() for quote in found}
    linked = [link.memory_id for link in memories.backing(tx, [event for event, _ in said]) if link.status == "retired"]
    own = {id: found[0] for id, found in memories.quotes(tx, conclusion=linked).items()}
    return memories.find(tx, id=[id for id, first in own.items() if (first.event, first.text) in said])


def erase_events(space: Workspace, scope: str | None, session: str | None) -> Erased:
    """A session, a scope, or with `EVERY_SCOPE` the workspace."""
    with open_ledger(space) as ledger:
        tx = ledger.tx
        scope = scope or _scope_of(tx, session)
        match: dict[str, Any] = {} if scope == EVERY_SCOPE else {"scope": scope}
        match |= {"session": session} if session else {}

        lost = memories.quotes(tx, **match)
        tombstones.bury(tx, (mark for known in events.identities(tx, **match) for mark in marks.of_event(*known)))
        tombstones.bury(tx, (marks.of_id(quote.event) for quotes in lost.values() for quote in quotes))
        removal.remove_quotes(tx, **match)
        _erase_origins(tx, triples.origins(tx, **match))

        doomed = {} if session else {memory.id: memory for memory in memories.find(tx, **match)}
        shaken = memories.find(tx, id=[id for id in lost if id not in doomed])
        doomed |= {memory.id: memory for memory in shaken if not _rests_on_remaining(ledger, memory, lost[memory.id])}
        supplies.erase(tx, **match)
        removed = removal.remove_events(tx, **match)
        briefings.remove(tx, **match)
        counts = _erase_memories(ledger, list(doomed.values()))
        if not session:
            named = settings.stored(tx, name="name", **match)
            tombstones.bury(tx, (marks.of_name(where, name) for where, _, name in named))
            removal.remove_names(tx, **match)
            removal.remove_graph_revisions(tx, **match)
            agent.clear(tx, **match)
        if not match:
            removal.remove_workspace_state(tx)
    return _finish(space, removed, *counts)


def _scope_of(tx: Transaction, session: str | None) -> str:
    quoted = {quote.scope for quotes in memories.quotes(tx, session=session).values() for quote in quotes}
    asserted = {origin.scope for origin in triples.origins(tx, session=session).values()}
    scopes = quoted.union(asserted, events.scopes(tx, session=session), supplies.scopes_of(tx, session))
    if len(scopes) > 1:
        raise InvalidInput(f"{len(scopes)} scopes have a session of that name: name the scope too")
    return next(iter(scopes), GLOBAL)


def _rests_on_remaining(ledger: Ledger, memory: Memory, lost: Sequence[Quote]) -> bool:
    """It stays if it has other evidence, but not in the words that are being erased: a statement takes those left."""
    left = memories.quotes(ledger.tx, conclusion=memory.id)[memory.id]
    left = [quote for quote in left if not quote.event.startswith(TRIAL_NOTE)]  # That it was tried is no source of it.

    def words(quotes: Sequence[Quote]) -> list[str]:
        """Details can come from any field of an event, and not only from what is quoted."""
        sources = events.find(ledger.tx, id=[quote.event for quote in quotes]) if memory.details else []
        return [quote.text for quote in quotes] + [text for event in sources for text in strings(event.data)]

    if left and borrows(memory.content, words(lost), words(left)):
        if not _is_verbatim(memory):
            return False
        memory = described(memory.but(text=left[0].text))
    return bool(left and ledger.save(memory.but(reinforced=len(left) - 1)))


def _is_verbatim(memory: Memory) -> bool:
    """Whether its text is somebody's own sentence, and not put together from others."""
    return memory.source in STATED and memory.kind != "correction" and not memory.details


def _erase_memories(ledger: Ledger, doomed: Sequence[Memory], *, thorough: bool = False) -> tuple[int, int]:
    """Returns how many memories went, and how many events were blanked.

    It is `thorough` when the thing itself is to go, and not just one occasion on which it was said.
    """
    tx = ledger.tx
    found = {memory.id: memory for memory in (*doomed, *memories.find(tx, version_of=[m.id for m in doomed]))}
    quotes = memories.quotes(tx, conclusion=list(found))
    spared = _other_evidence(tx, found) if thorough else None
    blanker = Blanker([(memory, quotes[memory.id]) for memory in found.values()], spared)
    quoted = [quote for id in found for quote in quotes[id]]
    scopes = {memory.scope for memory in found.values()} | {quote.scope for quote in quoted}
    blanked = _blank_events(tx, blanker, {EVERY_SCOPE} if GLOBAL in scopes else scopes)

    touched = {*(event.id for event in blanked), *(quote.event for quote in quoted)}
    links = [link for link in memories.backing(tx, list(touched)) if link.memory_id not in found]
    linked = {link.memory_id for link in links}
    # A lesson can repeat the request that it arose in, without resting on it.
    for memory in memories.find(tx, **({} if GLOBAL in scopes else {"scope": list(scopes)})):
        if not _is_verbatim(memory) and blanker.is_repeated_in(memory, loosely=memory.id in linked):
            found.setdefault(memory.id, memory)
    for link in links:
        if (text := blanker.without_quotes(link.event, link.text)) != link.text:
            removal.reword_quote(tx, link.memory_id, link.event, text)

    for memory in found.values():
        if memory.rival or ledger.shelf(memory.scope).having("rival", memory.id):
            ledger.withdraw_questions(memory)
    said = [(memory.scope, memory.text) for memory in found.values()] + [(quote.scope, quote.text) for quote in quoted]
    tombstones.bury(tx, [*map(marks.of_id, {*found, *touched}), *(marks.of_words(*words) for words in said)])
    writing.withdraw(tx, memory=list(found))
    _erase_origins(tx, _blanked_origins(tx, blanker, blanked, scopes))
    remove_stale_schemas(tx)
    removal.remove_memories(tx, list(found))
    erase_orphans(ledger)
    erase_traces(tx, blanker)
    tx.advance("epoch")
    return len(found), len(blanked)


def _other_evidence(tx: Transaction, erased: dict[str, Memory]) -> list[Quote]:
    """What people said for the statements that stay in the same scopes."""
    others = memories.find(tx, scope=list({memory.scope for memory in erased.values()}))
    quotes = memories.quotes(tx, conclusion=[m.id for m in others if m.id not in erased and _is_verbatim(m)])
    return [quote for found in quotes.values() for quote in found]


def _erase_origins(tx: Transaction, origins: dict[str, Origin]) -> None:
    tombstones.bury(tx, (marks.of_id(origin.event) for origin in origins.values() if origin.event))
    writing.withdraw(tx, id=list(origins))


def _blanked_origins(
    tx: Transaction, blanker: Blanker, blanked: Sequence[Event], scopes: set[str]
) -> dict[str, Origin]:
    """Where triples were read from words that are being erased, even if retention has removed their event."""
    left = {event.id: event.content for event in blanked}

    def is_blanked(event: str, quote: str, scope: str) -> bool:
        if event in left and not (quote and quote in left[event]):
            return True
        return blanker.blank_text(blanker.without_quotes(event, quote), scope, reply=False) != quote

    origins = triples.origins(tx, memory=None, **({} if GLOBAL in scopes else {"scope": list(scopes)})).items()
    return {id: o for id, o in origins if o.event and not o.is_by_hand and is_blanked(o.event, o.quote, o.scope)}


def _blank_events(tx: Transaction, blanker: Blanker, scopes: set[str]) -> list[Event]:
    for scope in scopes:
        for event, *_ in events.scan(tx, scope):
            blanker.observe(event)
    changes = [
        (event, changed)
        for scope in scopes
        for event, *_ in events.scan(tx, scope)
        if (changed := blanker.blank(event)) != event
    ]
    # These stay out even when retention has removed their events, and the source is imported again.
    gone = ((old.scope, said) for old, new in changes for said in sentences(old.text) if said not in new.text)
    tombstones.bury(tx, (marks.of_words(*words) for words in gone))
    blanked = [new for _, new in changes]
    for event in blanked:
        events.rewrite(tx, event)
    if blanked:
        progress.rewind(tx, index.INDEXER, min(event.seq for event in blanked) - 1)
    return blanked


def _finish(space: Workspace, removed: int, erased: int, blanked: int) -> Erased:
    space.cache.clear()
    done = space.database.scrub()
    try:
        write_views(space)
    except OSError:
        done = False
    clean = done and not space.database.backend.keeps_traces
    return Erased(events=removed, memories=erased, blanked=blanked, clean=clean, again=not done)

"""Adds cleaned drafts to the log of events, leaving out those that are there already or were erased."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache, partial

from nightschool.language.sentences import sentences
from nightschool.language.stating.corrections import is_correction
from nightschool.model.base import new_id
from nightschool.model.errors import InvalidInput
from nightschool.model.events import PEOPLE, Draft, Event
from nightschool.model.scopes import GLOBAL
from nightschool.model.settings import Settings
from nightschool.record import alignment, marks
from nightschool.store import events, settings, tombstones
from nightschool.store.events import Entry
from nightschool.store.transaction import Transaction

_ALIGNED_TURNS = 1000  # How far back a short history is looked for in a long session.


@dataclass
class Batch:
    """Drafts sorted by what is to become of them. Each dict is keyed by the draft's place."""

    offered: list[Event]  # Where one is stored already, the stored one.
    new: dict[int, Entry]
    clashes: dict[int, Event] = field(default_factory=dict)  # The different event that has its id.
    ids_to_give: dict[int, str] = field(default_factory=dict)  # By `seq`, for messages that were recorded without.
    undated: set[int] = field(default_factory=set)  # From a file with no times, so perhaps older than any erasure.

    def commit(self, tx: Transaction) -> list[Event]:
        for seq, given_id in self.ids_to_give.items():
            events.give_id(tx, seq, given_id)
        return events.append(tx, list(self.new.values()))


def record(tx: Transaction, drafts: Sequence[Draft], *, history: bool = False) -> tuple[list[Event], list[Event]]:
    """Store what is new, or raise and store nothing. Returns an event for each draft, and the new ones."""
    batch = sift(tx, drafts, history=history)
    if batch.clashes:
        raise InvalidInput(f"a different event already has the id {drafts[min(batch.clashes)].id!r}")
    added = dict(zip(batch.new, batch.commit(tx), strict=True))
    return [added.get(place, event) for place, event in enumerate(batch.offered)], list(added.values())


def sift(tx: Transaction, drafts: Sequence[Draft], *, history: bool, imported: bool = False) -> Batch:
    """A `history` is a conversation or a file, which may repeat messages that have no ids."""
    settings_of = cache(partial(settings.read, tx))
    offered = [_complete(draft, settings_of(draft.scope or GLOBAL), tx.now) for draft in drafts]
    entries = enumerate(_entries(drafts, offered, history))
    batch = Batch(
        offered, {at: entry for at, entry in entries if _is_wanted(entry.event, settings_of(entry.event.scope))}
    )
    batch.undated = {place for place, draft in enumerate(drafts) if imported and draft.at is None}
    _drop_erased(tx, batch, history)
    _drop_known_ids(tx, batch)
    _drop_unchanged_documents(tx, batch)
    if history:
        _drop_repeated_messages(tx, batch)
    _blank_erased_sentences(tx, batch)
    return batch


def _is_wanted(event: Event, chosen: Settings) -> bool:
    by_owner = (event.kind, event.role) == ("note", "user")
    return chosen.privacy != "disabled" and (by_owner or not chosen.paused)


def _complete(draft: Draft, chosen: Settings, now: datetime) -> Event:
    if draft.scope is None and chosen.require_scope:
        raise InvalidInput("this workspace requires a scope for everything that is recorded")
    at = draft.at or now
    in_conversation = (draft.kind, draft.role) == ("message", "user") and draft.session is not None
    settled = {
        "id": draft.id or new_id(),
        "scope": draft.scope or GLOBAL,
        "at": at if at.tzinfo else at.replace(tzinfo=chosen.zone).astimezone(UTC),
        "private": draft.private or chosen.privacy == "strict",
        "corrects": in_conversation and is_correction(draft.text),
    }
    return Event.model_validate(vars(draft) | settled)


def _entries(drafts: Sequence[Draft], offered: Sequence[Event], history: bool) -> Iterator[Entry]:
    """In a history, a message's own time tells it from its like as well as an id would."""
    seen: Counter[str] = Counter()
    for draft, event in zip(drafts, offered, strict=True):
        digest, given_id = marks.digest(event), draft.id
        if history and draft.at and not given_id and event.kind == "message":
            seen[timed := f"{digest}@{event.at.timestamp()}"] += 1
            given_id = f"{timed}#{seen[timed]}"
        yield Entry(event, given_id, digest)


def _drop_erased(tx: Transaction, batch: Batch, history: bool) -> None:
    def mark(entry: Entry) -> str:
        return marks.of_id(entry.given_id) if entry.given_id else marks.of_digest(entry.digest)

    def may_repeat(entry: Entry) -> bool:
        return bool(entry.given_id or (history and (entry.event.session or entry.event.key)))

    erased = tombstones.buried(tx, (mark(entry) for entry in batch.new.values() if may_repeat(entry)))
    dated = tombstones.buried(tx, (marks.of_digest(entry.digest) for entry in batch.new.values()))
    for place, entry in list(batch.new.items()) if erased or dated else ():
        erased_at = dated.get(marks.of_digest(entry.digest))
        if mark(entry) in erased or (erased_at and (entry.event.at < erased_at or place in batch.undated)):
            del batch.new[place]


def _drop_known_ids(tx: Transaction, batch: Batch) -> None:
    given = {place: entry.given_id for place, entry in batch.new.items() if entry.given_id}
    known = events.by_given_id(tx, list(given.values()))
    for place, given_id in given.items():
        if known.setdefault(given_id, batch.new[place]) is not batch.new[place]:
            if batch.new.pop(place).digest == known[given_id].digest:
                batch.offered[place] = known[given_id].event
            else:
                batch.clashes[place] = known[given_id].event


def _drop_unchanged_documents(tx: Transaction, batch: Batch) -> None:
    for place, (event, given_id, digest, _) in list(batch.new.items()):
        if event.kind == "document" and event.key and not given_id:
            current = events.current(tx, event.scope, event.key)
            if current and current.digest == digest:
                del batch.new[place]
                batch.offered[place] = current.event


def _drop_repeated_messages(tx: Transaction, batch: Batch) -> None:
    sessions: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for place, (event, *_) in batch.new.items():
        if event.kind == "message" and event.session:
            sessions[event.scope, event.session].append(place)

    for (scope, session), places in sessions.items():
        reach = max(_ALIGNED_TURNS, 2 * len(places))
        named = [place for place in places if batch.new[place].given_id]
        unnamed = [place for place in places if not batch.new[place].given_id]
        nameless = events.last_turns(tx, scope, session, reach, nameless=True) if named else []
        turns = events.last_turns(tx, scope, session, reach) if unnamed else []

        # A transcript names the messages that were recorded as they happened.
        matched = alignment.common([turn.digest for turn in nameless], [batch.new[place].digest for place in named])
        for at, turn in matched.items():
            batch.ids_to_give[nameless[turn].seq] = str(batch.new.pop(named[at]).given_id)

        # A trimmed history keeps its system prompt, so that takes no part in lining the two up.
        prompts = {turn.digest for turn in turns if turn.role == "system"}
        spoken = [place for place in unnamed if batch.new[place].event.role != "system"]
        stored = [turn for turn in turns if turn.role != "system"]
        repeats = alignment.repeated(
            [turn.digest for turn in stored],
            [batch.new[place].digest for place in spoken],
            by_people=[at for at, turn in enumerate(stored) if turn.role in PEOPLE],
        )
        for place in [spoken[at] for at in repeats] + [at for at in unnamed if batch.new[at].digest in prompts]:
            del batch.new[place]


def _blank_erased_sentences(tx: Transaction, batch: Batch) -> None:
    """Words that were said before their memory was erased stay out, whichever file brings them back."""
    if not tx.counters.salts:
        return
    said = [
        (place, sentence, marks.of_words(event.scope, sentence))
        for place, (event, *_) in batch.new.items()
        if event.at < tx.now or place in batch.undated
        for sentence in sentences(event.text)
    ]
    erased = tombstones.buried(tx, (mark for _, _, mark in said))
    for place, sentence, mark in said:
        entry = batch.new[place]
        if mark in erased and (entry.event.at < erased[mark] or place in batch.undated):
            batch.new[place] = entry._replace(
                event=entry.event.but(text=entry.event.text.replace(sentence, marks.BLANK))
            )

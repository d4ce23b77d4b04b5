"""Nightschool's own export: JSON Lines that hold a workspace or a scope, and give it back unchanged.

Indexes, derived triples, watermarks and job runs are left out: they are made again, and each event says whether it
was read.
"""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from pydantic import AwareDatetime, BeforeValidator, Field

from nightschool.graph.writing import Claim, claim
from nightschool.importers.source import Source
from nightschool.language.secrets import redact, redact_value
from nightschool.model.base import Record, map_strings, storable
from nightschool.model.errors import InvalidInput
from nightschool.model.events import Draft
from nightschool.model.goals import AgentState
from nightschool.model.graph import Origin
from nightschool.model.impact import Supply, Trial
from nightschool.model.memories import Memory, Quote
from nightschool.model.scopes import EVERY_SCOPE, Scope
from nightschool.model.settings import OwnerSettings, checked_settings
from nightschool.model.suggestions import Card
from nightschool.record.cleaning import clean_name
from nightschool.store import (
    agent,
    equivalences,
    events,
    memories,
    settings,
    suggestions,
    supplies,
    tombstones,
    trials,
    triples,
)
from nightschool.store.transaction import Transaction

FORMAT = 1
_SIGNATURE = b'{"nightschool":'
_PAGE = 2000


class Header(Record):
    nightschool: int
    scope: str


class SettingLine(Record):
    setting: str
    scope: Scope
    value: Any


class EventLine(Record):
    event: Draft
    given_id: str | None = None
    digest: Annotated[int, Field(ge=-(2**63), lt=2**63)]
    read: bool = False


class MemoryLine(Record):
    memory: Memory
    quotes: list[Quote]
    cards: list[Card]


class AgentLine(Record):
    agent: AgentState


class GraphLine(Record):
    origin: Origin
    triples: list[Annotated[Claim, BeforeValidator(claim)]]


class TrialLine(Record):
    trial: Trial


class SuppliesLine(Record):
    supplies: list[Supply]


class ErasedLine(Record):
    erased: dict[str, AwareDatetime]
    salts: Annotated[list[str], Field(max_length=100)]


Line = SettingLine | EventLine | MemoryLine | AgentLine | GraphLine | TrialLine | SuppliesLine | ErasedLine
_LINES: dict[str, type[Line]] = {
    "setting": SettingLine,
    "event": EventLine,
    "memory": MemoryLine,
    "agent": AgentLine,
    "origin": GraphLine,
    "trial": TrialLine,
    "supplies": SuppliesLine,
    "erased": ErasedLine,
}
# By field. Ids are left alone, since one may have a secret's shape by chance.
_CLEANERS: dict[str, Callable[[str], str | None]] = {
    **dict.fromkeys(("text", "quote", "reason", "notice", "subject", "attribute", "category", "value"), redact),
    **dict.fromkeys(("key", "speaker", "session"), clean_name),
}


def export_lines(tx: Transaction, scope: str, last_read: int) -> Iterator[str]:
    return (f"{line.model_dump_json(exclude_defaults=True)}\n" for line in _lines(tx, scope, last_read))


def _lines(tx: Transaction, scope: str, last_read: int) -> Iterator[Record]:
    match = {} if scope == EVERY_SCOPE else {"scope": scope}
    chosen = [
        SettingLine(setting=name, scope=where, value=value)
        for where, name, value in settings.stored(tx, **match)
        if name in OwnerSettings.model_fields
    ]
    # These two would refuse the lines after them.
    refusing = [line for line in chosen if line.value == "disabled" or line.setting == "require_scope"]
    yield Header(nightschool=FORMAT, scope=scope)
    yield from (line for line in chosen if line not in refusing)
    for event, given_id, digest, came_read in events.scan(tx, scope):
        draft = Draft.model_validate(vars(event), extra="ignore")
        yield EventLine(event=draft, given_id=given_id, digest=digest, read=came_read or event.seq <= last_read)
    ids = memories.ids(tx, **match)
    for start in range(0, len(ids), _PAGE):
        page = ids[start : start + _PAGE]
        quotes, cards = memories.quotes(tx, conclusion=page), suggestions.by_memory(tx, page)
        for memory in sorted(memories.find(tx, id=page), key=lambda memory: memory.id):
            yield MemoryLine(memory=equivalences.whole(tx, memory), quotes=quotes[memory.id], cards=cards[memory.id])
    if (state := agent.dump(tx, **match)) != AgentState():
        yield AgentLine(agent=state)
    for _, origin in sorted(triples.origins(tx, **match).items()):
        claims = sorted(edge[:4] for edge in triples.resting_on(tx, origin))
        for start in range(0, len(claims), _PAGE):
            yield GraphLine(origin=origin, triples=claims[start : start + _PAGE])
    yield from (TrialLine(trial=trial) for trial in trials.find(tx, **match))
    notes = supplies.every(tx, scope)
    while some := list(islice(notes, _PAGE)):
        yield SuppliesLine(supplies=some)
    erased = list(tombstones.every(tx).items()) if scope == EVERY_SCOPE else []
    for start in range(0, len(erased), _PAGE):
        yield ErasedLine(erased=dict(erased[start : start + _PAGE]), salts=tx.counters.salts)
    yield from refusing


def is_archive(path: Path) -> bool:
    try:
        if not path.is_file():  # Opening a pipe would wait for ever.
            return False
        with path.open("rb") as file:
            return _SIGNATURE in b"".join(file.read(64).split())
    except OSError:
        return False  # Reading it as any other file reports why.


def read_archive(source: Source) -> Iterator[tuple[int, Line | InvalidInput]]:
    """Each line with its number. The file may have been edited, so it is checked and redacted like any other."""
    for value, number, _ in source.rows(progress=True):
        if isinstance(value, dict) and value.get("nightschool", FORMAT) != FORMAT:
            raise InvalidInput("this export is from a newer version of Nightschool: upgrade to import it")
        if not (isinstance(value, dict) and "nightschool" in value):
            try:
                yield number, _line(value)
            except InvalidInput as error:
                yield number, error


def _line(value: Any) -> Line:
    if isinstance(value, InvalidInput):
        raise value
    for name in _LINES.keys() & value.keys() if isinstance(value, dict) else ():
        value = map_strings(value, storable)
        line = _LINES[name].of(**(value if name == "event" else _redacted(value)))  # Events are cleaned on recording.
        if isinstance(line, SettingLine):
            return line.but(value=checked_settings({line.setting: line.value}, line.scope)[line.setting])
        return line
    raise InvalidInput("not a line of a Nightschool export")


def _redacted(value: Any, name: str = "") -> Any:
    if name == "details":
        return redact_value(value)
    if isinstance(value, dict):
        return {key: _redacted(item, key) for key, item in value.items()}
    if isinstance(value, list):
        return [_redacted(item) for item in value]
    return _CLEANERS[name](value) if isinstance(value, str) and name in _CLEANERS else value

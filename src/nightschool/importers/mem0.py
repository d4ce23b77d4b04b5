"""mem0's export: memories that were learned elsewhere, handed over whole."""

from collections.abc import Iterator

from nightschool.importers.source import Found, Json, Source, first
from nightschool.importers.threads import digest
from nightschool.importers.times import read_time
from nightschool.model.errors import InvalidInput
from nightschool.model.events import Draft
from nightschool.model.results import Problem

_LABELS = ("categories", "agent_id", "app_id", "run_id")


def recognises(record: Json) -> bool:
    marks = {"id", "user_id", "agent_id", "created_at"}
    return isinstance(record.get("memory"), str) and "messages" not in record and not marks.isdisjoint(record)


def read(source: Source) -> Iterator[Found | Problem]:
    return source.convert(_note)


def _note(record: Json) -> Iterator[Draft]:
    if not (text := (record.get("memory") or "").strip()):
        raise InvalidInput("the memory has no text")
    owners = ((kind, first(record, f"{kind}_id")) for kind in ("user", "agent"))
    scope = next((f"{kind}:{str(name).strip()}" for kind, name in owners if name is not None), None)
    yield Draft.of(
        kind="note",
        # mem0 rewrites a memory under its old id, and the new wording is a new event.
        id=f"mem0:{digest(str(record.get('id')), scope, text)}",
        text=text,
        at=read_time(first(record, "updated_at", "created_at")),
        scope=scope,
        data={"source": "import"},
        metadata={name: record[name] for name in _LABELS if record.get(name)} | (record.get("metadata") or {}),
    )

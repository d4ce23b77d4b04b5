"""The profile: a view of the active memories and recent events, in five layers."""

from collections.abc import Iterator

from nightschool.language.comparing.claims import USER
from nightschool.language.sentences import passages, sentences
from nightschool.language.words import fold
from nightschool.model.events import Event
from nightschool.model.feedback import Remark
from nightschool.model.goals import part_of_agent
from nightschool.model.memories import Memory
from nightschool.model.results import ContextItem, Profile
from nightschool.model.scopes import EVERY_SCOPE
from nightschool.store import events, feedback, memories, settings
from nightschool.store.transaction import Transaction

_LAYERS = {
    "fact": "context",
    "goal": "context",
    "decision": "context",
    "preference": "preferences",
    "interest": "preferences",
    "rule": "preferences",
    "style": "preferences",
    "commitment": "commitments",
}
_RECENT = 10  # Tasks, and as many sessions and complaints.
_TITLE_LENGTH = 120


def build_profile(tx: Transaction, scopes: tuple[str, ...]) -> Profile:
    within = {} if EVERY_SCOPE in scopes else {"scope": scopes}
    # In a scope that is about someone, facts about them are their identity.
    people = {
        USER,
        *(word for scope, _, name in settings.stored(tx, name="name") if scope in scopes for word in _forms(name)),
    }
    layers: dict[str, list[Memory]] = {"identity": [], "preferences": [], "context": [], "commitments": []}
    for memory in memories.listed(tx, status=["active"], kind=list(_LAYERS), **within):
        if part_of_agent(memory):
            continue
        personal = memory.kind == "fact" and memory.subject in people
        layers["identity" if personal else _LAYERS[memory.kind]].append(memory)

    history = []
    for scope in scopes:
        history += [_entry(event, "session") for event in _standing(tx, events.recent_sessions(tx, scope, _RECENT))]
        history += [_entry(event, "task") for event in events.completed_tasks(tx, scope, _RECENT)]
        history += map(_complaint, feedback.complaints(tx, [scope], _RECENT, private=True))
    return Profile(**layers, history=sorted(history, key=lambda entry: entry.at, reverse=True))


def _standing(tx: Transaction, messages: list[Event]) -> Iterator[Event]:
    """Less the sentences that were withdrawn or turned down."""
    backing = memories.backing(tx, [message.id for message in messages])
    for message in messages:
        out = [link.text for link in backing if link.event == message.id and link.status in ("retired", "dismissed")]
        if not out:
            yield message
        elif left := [line for line in sentences(message.text) if not any(t in line or line in t for t in out)]:
            yield message.but(text=" ".join(left))


def _forms(name: str) -> list[str]:
    return [fold(name), *fold(name).split()[:1]]


def _entry(event: Event, kind: str) -> ContextItem:
    text = _title(str(event.data.get("title") or event.text))
    return ContextItem(id=event.id, kind=kind, text=text, scope=event.scope, at=event.at)


def _complaint(remark: Remark) -> ContextItem:
    why = f" ({_title(remark.reason)})" if remark.reason.strip() else ""
    text = f"{remark.verdict.capitalize()}: {_title(remark.decision)}{why}"
    return ContextItem(id=remark.id, kind="feedback", text=text, scope=remark.scope, at=remark.at)


def _title(text: str) -> str:
    return "".join(passages(text[: 2 * _TITLE_LENGTH], _TITLE_LENGTH)[:1])

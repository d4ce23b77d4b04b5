"""Chooses what one call to the language model holds, and writes its prompt."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from nightschool.language import llm
from nightschool.language.sanitise import inert
from nightschool.language.sentences import sentences
from nightschool.language.stating.own_words import own_spans
from nightschool.learn.background.answer import Answer
from nightschool.model.events import Event
from nightschool.model.memories import Kind, Memory
from nightschool.record.marks import BLANK
from nightschool.review.disputes import Dispute, open_disputes
from nightschool.review.rewording import open_lessons
from nightschool.store import backlog, memories
from nightschool.store.transaction import Transaction

# Sizes are in bytes of UTF-8, which track tokens in every script. The messages' room holds 20 at the shortest cut.
_MOST = {"threads": 60, "tasks": 20, "research": 5, "knowledge": 5}
_MESSAGE_ROOM = 24_000
_MESSAGE_CUTS = (8000, 4000, 2000, 1200)  # The first at which all of them fit.
_DOCUMENT_ROOM = 16_000
_LONG_DOCUMENT = 2000  # From here on it is summarised, so it is shown whole, as far as there is room.
_OPENINGS = {"research": 500, "knowledge": 200}  # Characters of a shorter one.
_LABEL = 300  # A title, an address, a task or a memory in conflict.
_DETAILS = {"document": ("title", "url"), "task": ("priority",)}
_DISPUTES = 10
_COMPRESSION = 10
_LEAVE_OPEN = ("correction", "playbook")


class Signal(NamedTuple):
    """An event as the model sees it."""

    event: Event
    sentences: list[str]
    """All that it may quote: of a message, only the speaker's own words."""
    learned: list[str]
    """The words of it that a memory rests on already, whatever became of that memory."""
    summary_length: int = 0


class Briefing(NamedTuple):
    batch: list[Event]
    signals: dict[int, Signal]  # By the ids in the prompt. An event with nothing to show has none.
    disputes: dict[int, Dispute]
    lessons: dict[int, Memory]  # To be worded better.


def next_briefing(tx: Transaction, last: int) -> Briefing | None:
    """For the scope that has waited longest. Its conflicts and lessons ride along, and cost no call of their own."""
    oldest = [event for source in backlog.SOURCES for event in backlog.unread(tx, source, 1, last=last)]
    if not oldest:
        return None
    scope = min(oldest, key=lambda event: event.seq).scope
    found = {source: backlog.unread(tx, source, most, last=last, scope=scope) for source, most in _MOST.items()}

    messages = _fitting(found["threads"], _MESSAGE_CUTS[-1], _MESSAGE_ROOM)
    cut = next(cut for cut in _MESSAGE_CUTS if messages == _fitting(messages, cut, _MESSAGE_ROOM))
    documents = sorted(found["research"] + found["knowledge"], key=lambda event: event.seq)
    batch = messages + found["tasks"] + _fitting(documents, _DOCUMENT_ROOM, _DOCUMENT_ROOM)

    learned = _learned(tx, batch)
    signals = [signal for event in batch if (signal := _signal(event, cut, learned[event.id])).sentences]
    disputes = [one for one in open_disputes(tx, scope, _DISPUTES) if len(one.older.text + one.newer.text) < 2 * _LABEL]
    lessons = open_lessons(tx, scope) if signals else []  # With no signal there is no call to ride in.
    return Briefing(batch, dict(enumerate(signals, 1)), dict(enumerate(disputes, 1)), dict(enumerate(lessons, 1)))


def _fitting(found: Sequence[Event], cut: int, room: int) -> list[Event]:
    sizes = accumulate(len(_cut(event.text, cut).encode()) for event in found)
    return [event for event, size in zip(found, sizes, strict=True) if size <= room]


def _cut(text: str, size: int) -> str:
    return text[:size].encode()[:size].decode(errors="ignore")


def _learned(tx: Transaction, batch: Sequence[Event]) -> defaultdict[str, list[tuple[Kind, str]]]:
    """A correction, a playbook entry or a count of topics leaves its words open, since they may say more than that."""
    links = memories.backing(tx, [event.id for event in batch])
    backed = memories.find(tx, id=[link.memory_id for link in links])
    taken = {one.id: one.kind for one in backed if one.kind not in _LEAVE_OPEN and one.source != "pattern"}
    learned: defaultdict[str, list[tuple[Kind, str]]] = defaultdict(list)
    for link in links:
        if link.memory_id in taken:
            learned[link.event].append((taken[link.memory_id], link.text))
    return learned


def _signal(event: Event, message_cut: int, learned: Sequence[tuple[Kind, str]]) -> Signal:
    summary_length = 0
    if event.kind == "message":
        # Half a sentence can mean the opposite of the whole, so one that is cut off is left out.
        end = len(_cut(event.text, message_cut))
        said = [event.text[start:stop] for start, stop in own_spans(event.text[: 2 * message_cut]) if stop <= end]
    elif event.kind == "task":
        said = sentences(_cut(str(event.data.get("title") or event.text), _LABEL))
    elif len(event.text) >= _LONG_DOCUMENT and "summary" not in dict(learned):
        said = sentences(shown := _cut(event.text, _DOCUMENT_ROOM))
        summary_length = len(shown) // _COMPRESSION
    else:
        said = sentences(event.text[: _OPENINGS[event.stream]])
    said = [part.strip() for sentence in said for part in sentence.split(BLANK) if part.strip()]
    return Signal(event, said, [words for _, words in learned], summary_length)


def write_prompt(briefing: Briefing) -> llm.Prompt:
    """Recorded text appears only as strings in JSON, so it cannot pass for another record or another speaker."""
    threads: defaultdict[str | None, list[object]] = defaultdict(list)
    others: defaultdict[str, list[object]] = defaultdict(list)
    for id, signal in briefing.signals.items():
        event = signal.event
        (threads[event.session] if event.kind == "message" else others[event.kind]).append(_record(id, signal))
    records = {
        "threads": list(threads.values()),
        "tasks": others["task"],
        "documents": others["document"],
        "conflicts": [
            {"id": id, "older": inert(dispute.older.text), "newer": inert(dispute.newer.text)}
            for id, dispute in briefing.disputes.items()
        ],
        "lessons": [{"id": id, "text": inert(lesson.text)} for id, lesson in briefing.lessons.items()],
    }
    text = json.dumps(records, ensure_ascii=False)
    return llm.Prompt(llm.instructions("background"), text, Answer.model_json_schema())


def _record(id: int, signal: Signal) -> dict[str, Any]:
    event = signal.event
    labels: dict[str, Any] = {"from": event.role} if event.kind == "message" else {}
    labels |= {name: event.data.get(name) for name in _DETAILS.get(event.kind, ())}
    record = {
        "id": id,
        **{name: inert(_cut(str(label), _LABEL)) for name, label in labels.items() if label is not None},
        "text": _joined(signal.sentences),
        "already_learned": _joined(one for one in signal.sentences if is_learned(one, signal)),
        "summary_length": signal.summary_length,
    }
    return {name: value for name, value in record.items() if value}


def _joined(said: Iterable[str]) -> str:
    return inert(" ".join(said))


def is_learned(sentence: str, signal: Signal) -> bool:
    return any(words in sentence or sentence in words for words in signal.learned)

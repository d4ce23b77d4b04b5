"""Looks back over a finished task for what the user had to ask for, or change, that could have been done at once."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple

from nightschool.language.sentences import sentences
from nightschool.language.stating.cues import cues
from nightschool.language.stating.own_words import own_words
from nightschool.language.topics.phrases import gist
from nightschool.language.work.failures import clipped
from nightschool.learn.common.experience import asked
from nightschool.learn.learner import Known, Learner
from nightschool.model.events import Event
from nightschool.model.memories import STATED, Basis, Proposal
from nightschool.store import arcs, events, memories

_READ, _QUOTED = 4000, 140  # Characters.
_MOST_POINTS = 3
_SESSION = 400  # Events that are searched for what the session has taught already.
_REWRITTEN = 0.5  # A draft that keeps less than this share of its length was cut, and not just touched up.
_KEPT = 0.5  # A sentence with this share of its terms in the other version was only reworded.
_SLOW = timedelta(minutes=30)
_CONFIDENCE, _EACH_SIGN = 0.5, 0.1

_REVISION = re.compile(
    r"""(?:(?:ok|okay|good|great|thanks|nice|hmm|and|but|also|please|(?:can|could|would)\ you)\W+)*
    (?: make\ (?:it|them|the\ \w+)\ | keep\ (?:it|them)\
      | (?:add|include|mention|attach|remove|drop|cut|skip|omit|sort|group)\ (?!me\b|my\b)
      | (?:leave|take)\ (?:\w+\ ){0,3}out\b | (?:put|move)\ .*\b(?:first|last|top|end|bottom)\b | shorten | simplify
      | use\ .*\binstead | (?:a\ bit\ |much\ )?(?:shorter|longer|simpler|warmer|(?:more|less)\ (?:formal|detail|casual))
      | (?:(?:it|that|this)(?:.s|\ is)\ )?(?:a\ bit\ |far\ |way\ )?
        too\ (?:long|short|formal|casual|wordy|vague|technical|stiff) )""",
    re.I | re.X,
)
_ASKS_FOR_DETAILS = re.compile(r"\b(?:which|what|who|when|where)\b[^.?\n]*\?|please (?:provide|confirm)", re.I)
_ONE_OFF = re.compile(r"\d|@|\[redacted:|\[erased")
_ON_LENGTH = gist("short shorter shorten brief concise long wordy")


class _Point(NamedTuple):
    event: Event
    words: str
    told: str
    terms: frozenset[str]


def propose(tasks: Sequence[Event], known: Known) -> Iterator[Proposal]:
    for task in (task for task in tasks if task.data.get("outcome") in ("success", "failure") and asked(task)):
        with known.space.transaction() as tx:
            arc = arcs.arc(tx, task)
            if not (points := list(_revisions(arc))):
                continue  # Edits alone are left to the learner that sees many of them.
            points += _edits(arc)
            session = events.latest(tx, _SESSION, scope=task.scope, session=task.session) if task.session else []
            links = memories.backing(tx, list({event.id for event in (*arc, *session)}))
        own = {event.id for event in arc}
        if any(link.source == "retrospective" and link.event in own for link in links):
            continue  # It was reopened, and finished again.
        taught = [gist(link.text) for link in links if link.source in STATED]
        new = {point.told: point for point in points if not any(_covers(said, point) for said in taught)}
        if new:
            yield _proposal(task, arc, list(new.values())[:_MOST_POINTS])


def _revisions(arc: Sequence[Event]) -> Iterator[_Point]:
    """Changes that the user asked for on seeing the work. An answer to the agent's question is not one."""
    shown = False
    for message in (event for event in arc if event.kind == "message"):
        if message.role == "assistant" and message.text:
            shown = not _ASKS_FOR_DETAILS.search(message.text[-_QUOTED:])
        for said in own_words(message.text[:_READ]) if shown and message.role == "user" else ():
            if _REVISION.match(said) and _is_general(said) and "once" not in cues(said):
                yield _Point(message, said, f'asked "{clipped(said, _QUOTED).rstrip(".")}"', gist(said))


def _edits(arc: Sequence[Event]) -> Iterator[_Point]:
    """Whole sentences put in or taken out, and deep cuts. Finer habits show only across many edits."""
    for edit in (event for event in arc if event.kind == "edit" and event.text.strip()):
        draft, sent = (list(sentences(str(text)[:_READ])) for text in (edit.data.get("draft", ""), edit.text))
        if len(" ".join(sent)) < _REWRITTEN * len(" ".join(draft)):
            yield _Point(edit, "", "cut the draft to less than half", _ON_LENGTH)
        else:
            yield from _only_in(draft, sent, edit, "removed")
        yield from _only_in(sent, draft, edit, "added")


def _only_in(version: Sequence[str], other: Sequence[str], edit: Event, verb: str) -> Iterator[_Point]:
    kept = gist(" ".join(other))
    for said in version:
        if len(terms := gist(said)) > 1 and len(terms & kept) < _KEPT * len(terms) and _is_general(said):
            yield _Point(edit, said, f'{verb} "{clipped(said, _QUOTED).rstrip(".")}"', terms)


def _is_general(sentence: str) -> bool:
    return not _ONE_OFF.search(sentence)


def _covers(said: frozenset[str], point: _Point) -> bool:
    shared = len(said & point.terms)
    return shared > 0 and (point.terms is _ON_LENGTH or 2 * shared >= min(len(said), len(point.terms)))


def _proposal(task: Event, arc: Sequence[Event], points: Sequence[_Point]) -> Proposal:
    """More rework, a slow finish and success once the changes were made each make the lesson surer."""
    took, succeeded = max(task.at - min(event.at for event in arc), timedelta()), task.data["outcome"] == "success"
    rounds, edits = sum(e.role == "user" for e in arc), sum(e.kind == "edit" for e in arc)
    minutes = round(took.total_seconds() / 60)
    return Proposal(
        text=f'For tasks like "{asked(task)}", do at once what the user had to see to: they '
        + "; ".join(point.told for point in points),
        kind="insight",
        scope=task.scope,
        source="retrospective",
        confidence=_CONFIDENCE + _EACH_SIGN * sum((len(points) > 1, took > _SLOW, succeeded)),
        basis=Basis.INFERRED,
        reason=f"The task {'succeeded' if succeeded else 'failed'} after {minutes:,} min"
        f" (messages from you: {rounds}, edits: {edits}).",
        evidence={task.id: asked(task)} | {point.event.id: point.words for point in points},
        details={"outcome": task.data["outcome"], "minutes": minutes, "messages": rounds, "edits": edits},
    )


LEARNER = Learner("retrospective", ("tasks",), propose, after_statements=True)

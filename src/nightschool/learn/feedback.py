"""Learns from feedback: what its reasons say outright, and the approaches that are rejected again and again."""

from collections.abc import Iterator, Sequence

from nightschool.language.topics.phrases import gist
from nightschool.language.work.reasons import wishes
from nightschool.learn import statements
from nightschool.learn.common import cases
from nightschool.learn.common.cases import Case, Pattern
from nightschool.learn.learner import Known, Learner
from nightschool.model.events import Event
from nightschool.model.feedback import APPROVED, COMPLAINTS, REJECTED
from nightschool.model.memories import Basis, Change, Memory, Proposal
from nightschool.recall.likeness import Phrase, add_meanings
from nightschool.review.policy import OCCURRENCES

_NAME = "feedback"
_LOOK_BACK = 300  # Earlier feedback that a batch is compared with.
_REASON_LENGTH = 1000  # Characters that are read for statements.
_LENGTH, _TONE, _PATTERN = 0.85, 0.8, 0.65  # Confidences.
_IMPORTANCE = 6
# Reasons that only repeat the verdict.
_EMPTY = gist("nope incorrect unhelpful helpful useless poor terrible rejected dislike quality answer response other")
_TEXTS = {"approach": "Usually rejects this approach: “{}”.", "objection": "Often gives this objection: “{}”."}


def propose(batch: Sequence[Event], known: Known) -> Iterator[Change]:
    for event in batch:
        yield from _wished(event)
    yield from _stated(batch, known)
    yield from _repeated(batch, known)


def _reason(event: Event) -> str:
    return str(event.data.get("reason") or "")[:_REASON_LENGTH]


def _wished(event: Event) -> Iterator[Proposal]:
    """The two ends of a scale share a key, so the later replaces the earlier."""
    for wish, sentence in wishes(_reason(event), event.text, liked=event.data.get("verdict") == APPROVED).items():
        yield Proposal(
            text=wish.text,
            key=f"replies:{wish.scale}",
            details={"scale": wish.scale},
            kind="preference",
            scope=event.scope,
            source="stated",
            confidence=_LENGTH if wish.scale == "length" else _TONE,
            importance=_IMPORTANCE,
            basis=Basis.SAID,
            reason="It was given as the reason for feedback.",
            evidence={event.id: sentence},
        )


def _stated(batch: Sequence[Event], known: Known) -> Iterator[Proposal]:
    """A reason is the user's own words, so "Never offer discounts" is read as it would be in a message."""
    said = [event.but(text=_reason(event), role="user", session=None) for event in batch if _reason(event)]
    wished = {(event.id, sentence) for event in said for sentence in wishes(event.text).values()}
    for proposal in statements.propose(said, known):
        [(id, quote)] = proposal.evidence.items()
        is_wish = any(id == other and quote in sentence for other, sentence in wished)
        if proposal.basis is Basis.SAID and proposal.kind in ("rule", "preference", "fact") and not is_wish:
            yield proposal


def _repeated(batch: Sequence[Event], known: Known) -> Iterator[Change]:
    """A decision that was edited was worth making, and one rejected for its wording says nothing of its approach."""
    noted = cases.noted_by(_NAME, known, known.scope, "preference")
    if not noted and not any(event.data.get("verdict") in COMPLAINTS for event in batch):
        return
    seen = [event for event in cases.recent(known, batch, _LOOK_BACK, scope=known.scope) if not any(_wished(event))]
    decisions = [Case(e, phrase, e.data.get("verdict") == REJECTED) for e in seen if (phrase := Phrase(e.text))]
    reasons = [
        Case(event, phrase, True)
        for event in seen
        if event.data.get("verdict") in COMPLAINTS and (phrase := Phrase(_reason(event))) and phrase.terms - _EMPTY
    ]
    add_meanings(known.space, [case.phrase for case in decisions + reasons], download=True)
    approaches, objections = ([m for m in noted if str(m.key).startswith(f"{_NAME}:{sort}")] for sort in _TEXTS)

    explained = set()
    for _, pattern in cases.found(batch, decisions):
        explained |= {case.event.id for case in pattern.cases}
        why = f"You rejected {len(pattern.counted)} of {len(pattern.cases)} decisions like this."
        yield _pattern("approach", pattern, approaches, why)
    for _, pattern in cases.found([event for event in batch if event.id not in explained], reasons):
        yield _pattern("objection", pattern, objections, f"You gave this reason {len(pattern.cases)} times.")
    yield from cases.stopped(batch, decisions, approaches, f"The last {OCCURRENCES} like this were not rejected.")


def _pattern(sort: str, pattern: Pattern, noted: Sequence[Memory], why: str) -> Proposal:
    name, memory = pattern.outline(), cases.remembered(pattern, noted)
    about = {"text": _TEXTS[sort].format(name), **pattern.identity(f"{_NAME}:{sort}", name)}
    return Proposal(
        **(cases.restated(memory) if memory else about | {"scope": pattern.cases[0].event.scope}),
        kind="preference",
        source="pattern",
        confidence=_PATTERN,
        importance=_IMPORTANCE,
        basis=Basis.INFERRED,
        reason=why,
        evidence=cases.quotes(pattern.counted),
    )


LEARNER = Learner(_NAME, ("feedbacks",), propose)

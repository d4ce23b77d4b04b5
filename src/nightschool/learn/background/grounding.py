"""Turns the language model's answer into proposals, keeping only what its cited evidence supports.

The model's word is never enough. A quote must be in the record that it cites, the speaker must be one who can state
such a thing, and a statement holds no term that the speaker did not use.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from textwrap import shorten
from typing import Any, NamedTuple

from nightschool.language.comparing.claims import USER, read_claim
from nightschool.language.comparing.restating import adds_particulars, content, draws_on, is_faithful, restates
from nightschool.language.dates import with_dates
from nightschool.language.documents.key_sentences import gives_instruction, is_directive
from nightschool.language.sanitise import printable
from nightschool.language.sentences import passages, sentences
from nightschool.language.stating.cues import cues
from nightschool.language.stating.english import is_english
from nightschool.language.words import terms, wording
from nightschool.learn import forgetting
from nightschool.learn.background.answer import MAX_FACT_LENGTH, Answer, Citation, Fact, FactType, Summary
from nightschool.learn.background.briefing import Signal, is_learned
from nightschool.learn.common import people
from nightschool.learn.learner import Known
from nightschool.model.events import Event
from nightschool.model.memories import Basis, Kind, Proposal
from nightschool.review.policy import OCCURRENCES
from nightschool.store import memories


class Sort(NamedTuple):
    kind: Kind
    basis: Basis
    origins: tuple[str, ...]  # The roles of the messages, or the kinds of the other events, that can support it.
    least: int = 1  # How many of them must.


_SORTS: dict[FactType, Sort] = {
    "personal_fact":       Sort("fact",        Basis.SAID,     ("user", "contact")),
    "preference":          Sort("preference",  Basis.SAID,     ("user", "contact")),
    "goal":                Sort("goal",        Basis.SAID,     ("user", "contact")),
    "rule":                Sort("rule",        Basis.SAID,     ("user",)),
    "implicit_preference": Sort("preference",  Basis.INFERRED, ("user",), 2),
    "procedural_pattern":  Sort("procedure",   Basis.INFERRED, ("user", "task"), OCCURRENCES),
    "topic_interest":      Sort("interest",    Basis.NOTED,    ("user", "task"), OCCURRENCES),
    "recurring_question":  Sort("insight",     Basis.NOTED,    ("user",), OCCURRENCES),
    "finding":             Sort("observation", Basis.NOTED,    ("document",)),
}  # fmt: skip
_REASONS = {
    Basis.SAID: "The language model found it in what was said.",
    Basis.NOTED: "The language model noted it.",
    Basis.INFERRED: "The language model inferred it from what recurs.",
    Basis.UNSURE: "The language model suggests this, and it could not be checked in full. Keep it?",
    Basis.GUARDED: "The language model found this, and it seems to give an instruction.",
}
_CONFIDENCE = 0.6  # Below all that the patterns and the classifier are sure of.
_RELATED = 0.15  # The cosine between an inference and a sentence. It rules out only what is on another subject.
_SUMMARY_IMPORTANCE = 3
_TITLE_LENGTH = 80


class Cited(NamedTuple):
    event: Event
    words: str  # Whole sentences, as they were written: a quote alone can leave out the "not".


def proposals(answer: Answer, signals: Mapping[int, Signal], known: Known) -> Iterator[Proposal]:
    for fact in answer.facts:
        sort = _SORTS[fact.type]
        cited = [one for citation in fact.evidence if (one := _look_up(citation, signals, sort))]
        read = _statement if sort.basis is Basis.SAID else _finding if fact.type == "finding" else _inference
        if cited and terms(fact.fact) and (fields := read(fact, cited, known)):
            proposal = _proposal(known, {"kind": sort.kind, "importance": fact.importance} | fields)
            if not _is_to_be_forgotten(proposal, signals):
                yield proposal
    for summary in {summary.id: summary for summary in answer.summaries if summary.id in signals}.values():
        if fields := _summary(summary, signals[summary.id]):
            yield _proposal(known, {"kind": "summary", "importance": _SUMMARY_IMPORTANCE} | fields)


def _proposal(known: Known, fields: dict[str, Any]) -> Proposal:
    common = {"scope": known.scope, "source": "background_learning", "confidence": _CONFIDENCE}
    evidence = {event.id: words for event, words in fields.pop("cited")}
    return Proposal.model_validate(common | {"reason": _REASONS[fields["basis"]], "evidence": evidence} | fields)


def _look_up(citation: Citation, signals: Mapping[int, Signal], sort: Sort) -> Cited | None:
    """The sentences that a quote is from, if it is verbatim and nothing was learned from them yet."""
    signal, quote = signals.get(citation.id), wording(citation.quote)
    if signal is None or not terms(quote) or (signal.event.role or signal.event.kind) not in sort.origins:
        return None
    said = signal.sentences
    for run in (said[at : at + size] for size in (1, 2, 3) for at in range(len(said) - size + 1)):
        if quote in wording(printable(" ".join(run))):
            written = re.search(r"\s*".join(map(re.escape, run)), signal.event.content)
            spent = any(is_learned(sentence, signal) or forgetting.target(sentence) for sentence in run)
            return Cited(signal.event, written[0]) if written and not spent else None
    return None


def _statement(fact: Fact, cited: Sequence[Cited], known: Known) -> dict[str, Any] | None:
    """Where the model's wording cannot be checked, as in another language, the speaker's own sentence is kept."""
    cited = [one for one in cited if restates(fact.fact, one.words)]
    if not cited or "unreal" in cues(cited[0].event.text[:MAX_FACT_LENGTH]):
        return None
    (message, said), english = cited[0], is_english(cited[0].words)
    text = fact.fact if english and is_faithful(fact.fact, said) else printable(said)
    claim = read_claim(text)
    subject = claim.subject if english else wording(fact.subject)
    about_self = subject == USER and not (english and "instruction" in claim.cues)
    if len(text) > MAX_FACT_LENGTH or (message.role == "contact" and not about_self):
        return None

    if not english:  # Nothing here can tell a contact's fact from their instruction, or a question's premise.
        sure = message.role == "user" and not said.endswith(("?", "？"))
    elif fact.type == "rule":
        sure = "standing" in cues(said)
    else:
        sure = not cues(said) & {"once", "tentative"} and not cues(text) & {"question", "task"}
    today = message.at.astimezone(known.settings.zone).date()
    fields = {
        "text": text if fact.type == "rule" else with_dates(text, today, future=fact.type == "goal"),
        "subject": subject if subject == USER or (subject and subject in wording(said)) else None,
        "role": message.role,
        "speaker": message.speaker,
        "basis": Basis.SAID if sure else Basis.UNSURE,
        "cited": [one for one in cited if (one.event.role, one.event.speaker) == (message.role, message.speaker)],
    }
    return fields | (people.place(text, _SORTS[fact.type].kind, subject, known) if message.role == "user" else {})


def _finding(fact: Fact, cited: Sequence[Cited], known: Known) -> dict[str, Any] | None:
    for one in (one for one in cited if restates(fact.fact, one.words) and len(one.words) <= 2 * MAX_FACT_LENGTH):
        text = fact.fact if is_english(one.words) and is_faithful(fact.fact, one.words) else printable(one.words)
        return _report(one, "says", text)
    return None


def _summary(summary: Summary, signal: Signal) -> dict[str, Any] | None:
    # A model counts characters badly, so it gets half as many again before the summary is cut.
    opening = passages(summary.summary, signal.summary_length * 3 // 2) if signal.summary_length else []
    if not opening or not draws_on(opening[0], " ".join([*signal.sentences, _title(signal.event)])):
        return None
    held = set(terms(opening[0]))
    nearest = max(signal.sentences, key=lambda sentence: len(held.intersection(terms(sentence[:MAX_FACT_LENGTH]))))
    return _report(Cited(signal.event, nearest[:MAX_FACT_LENGTH]), "in summary", opening[0])


def _report(cited: Cited, verb: str, text: str) -> dict[str, Any]:
    """A document states nothing: what it says is kept only with its name."""
    title, noun = _title(cited.event), "report" if cited.event.stream == "research" else "document"
    orders = is_directive(title) or any(map(gives_instruction, sentences(text)))
    return {"text": f'The {noun} "{title}" {verb}: {text}', "basis": _noted(text, orders), "cited": [cited]}


def _title(document: Event) -> str:
    title = str(document.data.get("title", ""))[: 10 * _TITLE_LENGTH]
    return shorten(title, _TITLE_LENGTH, placeholder="…") or "untitled"


def _inference(fact: Fact, cited: Sequence[Cited], known: Known) -> dict[str, Any] | None:
    sort, topic = _SORTS[fact.type], content(fact.fact)
    vectors = known.space.reader.encode([fact.fact, *(one.words for one in cited)])
    related = {
        one.event.id: one
        for one, nearness in zip(cited, vectors[1:] @ vectors[0], strict=True)
        if topic & content(one.words) or (nearness >= _RELATED and is_english(one.words))
    }
    said = " ".join(one.words for one in related.values())
    if len(related) < sort.least or adds_particulars(fact.fact, said) or _is_counted_already(fact, known):
        return None
    basis = _noted(fact.fact, is_directive(fact.fact)) if sort.basis is Basis.NOTED else sort.basis
    return {"text": fact.fact, "basis": basis, "cited": list(related.values())}


def _is_counted_already(fact: Fact, known: Known) -> bool:
    """The learners that need no model word a topic or a question their own way, so the gate would see two."""
    with known.space.transaction() as tx:
        counted = memories.find(tx, scope=known.scope, kind=_SORTS[fact.type].kind, source="pattern")
    return any(content(memory.text) <= content(fact.fact) for memory in counted)


def _is_to_be_forgotten(proposal: Proposal, signals: Mapping[int, Signal]) -> bool:
    """A request to forget was read before this memory existed, and found nothing to retire."""
    spoken = (sentence for signal in signals.values() if signal.event.role for sentence in signal.sentences)
    targets = (set(terms(target)) for sentence in spoken if (target := forgetting.target(sentence)))
    return any(target and target <= set(terms(proposal.text)) for target in targets)


def _noted(text: str, gives_orders: bool) -> Basis:
    """Instructions are recognised in English only, so a note in another language is not applied unseen."""
    return Basis.GUARDED if gives_orders else Basis.NOTED if is_english(text) else Basis.UNSURE

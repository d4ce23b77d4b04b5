"""Keeps those of the language model's triples that the quoted words assert, each with a memory of those words."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeVar

from nightschool.language.relating.names import names_in
from nightschool.language.relating.triples import Link, is_asserted, read_sentence
from nightschool.language.sanitise import printable
from nightschool.language.stating.clauses import clauses
from nightschool.language.stating.english import is_english
from nightschool.language.words import terms, wording, words
from nightschool.learn.background import grounding
from nightschool.learn.background.answer import Answer, Citation, Fact, Relationship, read_answer
from nightschool.learn.background.briefing import Signal
from nightschool.learn.learner import Known
from nightschool.model.events import Event
from nightschool.model.memories import Lesson, Proposal
from nightschool.review.ledger import Ledger
from nightschool.store import memories

L = TypeVar("L", bound=Lesson)

_NOT_SO = re.compile(r"n['’]t\b|\b(?:not|no|never|neither|nor|nobody|cannot|was|were|had|did|stopped|false)\b", re.I)
_IMPORTANCE = 4


class Grounded(NamedTuple):
    link: Link
    event: Event
    citation: Citation  # Of the whole sentence.

    @property
    def fact(self) -> Fact:
        """The sentence, to be checked and learned as any fact is."""
        type = "finding" if self.event.kind == "document" else "personal_fact"
        fields = {"fact": self.citation.quote, "subject": self.link.subject, "evidence": [self.citation]}
        return Fact.model_validate(fields | {"factType": type, "importance": _IMPORTANCE})


def grounded(answer: Answer, signals: Mapping[int, Signal]) -> Iterator[Grounded]:
    """A contact's triple would have "I" for a side, which the patterns read and the model is not asked for."""
    for found in answer.triples:
        signal, quote = signals.get(found.id), wording(found.quote)
        if signal and quote and (signal.event.role == "user" or signal.event.kind == "document"):
            sentence = next((said for said in map(printable, signal.sentences) if quote in wording(said)), "")
            if link := _link(found, sentence):
                yield Grounded(link, signal.event, Citation(id=found.id, quote=sentence))


def _link(found: Relationship, sentence: str) -> Link | None:
    """A clause must open with the subject, as a report does not, and go on to the predicate and the object."""
    sides = [names_in(found.subject), names_in(found.object)]
    if any(len(side) != 1 for side in sides) or not terms(found.predicate):
        return None
    if not is_english(sentence) or not is_asserted(sentence) or _NOT_SO.search(sentence):
        return None
    (subject,), (other,) = sides
    opening, verb, closing = (re.escape(" ".join(words(text))) for text in (subject, found.predicate, other))
    form = re.compile(rf"(?:(?:the|an?|our|my) )?{opening} (?:.+ )?{verb} (?:.+ )?{closing}(?!\S)")
    if not any(form.match(" ".join(words(clause.text))) for clause in clauses(sentence)):
        return None
    # Where the patterns know this relation, their name for it stands.
    known = read_sentence(f"{subject} {found.predicate} {other}").asserted
    return known[0] if known else Link(subject, "-".join(words(found.predicate)), other)


def carrying(
    proposals: list[Proposal], found: list[Grounded], signals: Mapping[int, Signal], known: Known
) -> list[Proposal]:
    """The proposals with their triples, and one more for each sentence that none of them speaks for."""
    facts = {
        one.citation.quote: one.fact
        for one in found
        if all(_with_links(proposal, proposal.evidence, [one]) is proposal for proposal in proposals)
    }
    more = grounding.proposals(read_answer({}).but(facts=list(facts.values())), signals, known)
    return [_with_links(proposal, proposal.evidence, found) for proposal in (*proposals, *more)]


def _with_links(lesson: L, evidence: Mapping[str, str], found: list[Grounded]) -> L:
    """With the triples that were found in the words that it rests on, and that its own text names."""
    links = [
        list(one.link)
        for one in found
        if one.event.id in evidence and one.link.is_in(lesson.text) and _overlap(one, evidence[one.event.id])
    ]
    return lesson.but(details=lesson.details | {"triples": links}) if links else lesson


def _overlap(one: Grounded, quoted: str) -> bool:
    ours, theirs = wording(one.citation.quote), wording(quoted)
    return ours in theirs or theirs in ours


def add_to_learned(ledger: Ledger, found: list[Grounded]) -> None:
    """Words that were learned before the model read them keep their memory, whether it is in force or waits."""
    backing = memories.backing(ledger.tx, list({one.event.id for one in found}))
    for memory in memories.find(ledger.tx, id=[link.memory_id for link in backing], status=["active", "waiting"]):
        evidence = {link.event: link.text for link in backing if link.memory_id == memory.id}
        if (linked := _with_links(memory, evidence, found)) is not memory:
            ledger.save(linked)

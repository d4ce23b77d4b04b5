"""Notices the topics that the user keeps bringing up, and the questions that they keep asking."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from math import ceil

from nightschool.language.sentences import sentences
from nightschool.language.stating.english import is_english
from nightschool.language.stating.own_words import own_words
from nightschool.language.stating.pasted import mask_quotations
from nightschool.language.topics.phrases import gist, noun_phrases, question
from nightschool.language.topics.topicality import is_topic
from nightschool.language.words import terms, wording
from nightschool.learn.common.recurrence import REFRESH, Mentions, is_due, noted, unsaid
from nightschool.learn.learner import Known, Learner
from nightschool.model.events import Event
from nightschool.model.memories import Basis, Kind, Proposal
from nightschool.recall.history import open_history
from nightschool.review.policy import OCCURRENCES
from nightschool.store import events

_TOPIC, _QUESTION = "Often brings up ", "Often asks: "
_READ_LENGTH = 400  # Characters. People name their subject early, and what follows is detail or pasted.
_READ_SESSIONS = 8  # The latest that are read for one topic.
_FREE_TOPICS = 3  # After so many in a month, each further topic needs one more session than the last.
_SAME_QUESTION = 0.6  # The share of the longer one's terms, where the shorter has no others.
_CONFIDENCE, _IMPORTANCE = 0.6, 3

Said = tuple[Event, str]  # A message, and one of its sentences.
Read = Callable[[int], list[Said]]


def propose(messages: Sequence[Event], known: Known) -> Iterator[Proposal]:
    spoken = [message for message in messages if message.role == "user"]
    said = [sentence for message in spoken for sentence in sentences(message.text[:_READ_LENGTH])]
    phrases = {phrase.lower(): phrase for sentence in said for phrase in noun_phrases(sentence)}.values()
    questions = dict.fromkeys(filter(None, map(question, said)))
    if not phrases and not questions:
        return
    with known.space.transaction() as tx, open_history(known.space, tx, known.scope) as history:
        mentions = Mentions(history, spoken)
        topics = {one: mentions.sessions(held, len(held)) for one in phrases for held in [set(terms(one))]}
        asked = {one: mentions.sessions(gist(one), max(2, ceil(_SAME_QUESTION * len(gist(one))))) for one in questions}

    read = cache(partial(_own_sentences, known, {message.seq: message for message in spoken}))
    repeated = list(_questions(_recurring(asked), spoken[-1], read, known))
    yield from repeated
    covered = [gist(proposal.text.removeprefix(_QUESTION)) for proposal in repeated]
    yield from _topics(_recurring(topics), covered, spoken[-1], read, known)


def _recurring(found: dict[str, list[int]]) -> dict[str, list[int]]:
    return {text: seqs for text, seqs in found.items() if len(seqs) >= OCCURRENCES}


def _questions(found: dict[str, list[int]], last: Event, read: Read, known: Known) -> Iterator[Proposal]:
    earlier = noted(known, "insight", _QUESTION) if found else {}
    settled = [text for text, memory in earlier.items() if not is_due(memory, last)]
    for asked, seqs in found.items():
        if any(_ask_the_same(asked, other) for other in settled):
            continue
        said = (one for seq in seqs[:_READ_SESSIONS] for one in read(seq))
        evidence = _one_a_session(one for one in said if _ask_the_same(asked, question(one[1]) or ""))
        if len(evidence) >= OCCURRENCES:
            settled.append(asked)
            text = next((old for old in earlier if _ask_the_same(asked, old)), question(evidence[0][1]))
            yield _proposal(f"{_QUESTION}{text}", "insight", evidence)


def _ask_the_same(one: str, other: str) -> bool:
    fewer, more = sorted((gist(one), gist(other)), key=len)
    return fewer <= more and len(fewer) >= _SAME_QUESTION * len(more) and one[:3].lower() == other[:3].lower()


def _topics(
    found: dict[str, list[int]], covered: list[frozenset[str]], last: Event, read: Read, known: Known
) -> Iterator[Proposal]:
    earlier = noted(known, "interest", _TOPIC) if found else {}
    due = {gist(name): name for name, memory in earlier.items() if is_due(memory, last)}
    covered = [*covered, *map(gist, earlier)]
    recent = sum(abs(last.at - memory.at) <= REFRESH for memory in earlier.values())

    def needed() -> int:
        return OCCURRENCES + max(0, recent + 1 - _FREE_TOPICS)

    def is_new(phrase: str) -> bool:
        return all(gist(phrase).isdisjoint(other) for other in covered) and len(found[phrase]) >= needed()

    hopeful = [one for one in found if (gist(one) in due or is_new(one)) and is_topic(one, known.space.reader)]
    # A longer name wins where it accounts for most of the mentions: "marathon training" before "marathon".
    for phrase in sorted(unsaid(known, hopeful), key=lambda one: (-len(found[one]) * len(one.split()), one)):
        if gist(phrase) not in due and not is_new(phrase):
            continue
        said = (one for seq in found[phrase][:_READ_SESSIONS] for one in read(seq) if _names(phrase, one[1]))
        # The same sentence again is a template or a script, and shows no interest.
        evidence = _one_a_session({wording(one[1]): one for one in said}.values())
        if len(evidence) >= OCCURRENCES:
            yield _proposal(_TOPIC + due.pop(gist(phrase), _as_written(phrase, evidence)), "interest", evidence)
            covered.append(gist(phrase))
            recent += 1


def _names(phrase: str, sentence: str) -> bool:
    return phrase.lower().removesuffix("s") in mask_quotations(sentence).lower()


def _as_written(phrase: str, evidence: Sequence[Said]) -> str:
    """A capital stays only if the user never wrote the phrase without."""
    return phrase.lower() if any(phrase.lower() in sentence for _, sentence in evidence) else phrase


def _own_sentences(known: Known, at_hand: dict[int, Event], seq: int) -> list[Said]:
    found = [at_hand[seq]] if seq in at_hand else []
    if not found:
        with known.space.transaction() as tx:
            found = events.find(tx, seq=seq)
    return [
        (message, sentence)
        for message in found
        if not message.corrects and is_english(message.text[:_READ_LENGTH])
        for sentence in own_words(message.text[: 10 * _READ_LENGTH])
        if len(sentence) <= _READ_LENGTH
    ]


def _one_a_session(said: Iterable[Said]) -> list[Said]:
    """Messages with no session count as one conversation a day."""
    return list({message.session or message.at.date(): (message, sentence) for message, sentence in said}.values())


def _proposal(text: str, kind: Kind, evidence: Sequence[Said]) -> Proposal:
    return Proposal(
        text=text,
        kind=kind,
        scope=evidence[0][0].scope,
        source="pattern",
        confidence=_CONFIDENCE,
        importance=_IMPORTANCE,
        basis=Basis.NOTED,
        reason=f"It came up in {OCCURRENCES} or more conversations.",
        evidence={message.id: sentence for message, sentence in evidence[:OCCURRENCES]},
    )


LEARNER = Learner("topics", ("threads",), propose, after_statements=True, batch=512)

"""Picks the few sentences of a document that say the most and stand alone, and tells which give an instruction."""

import re
from collections import Counter
from collections.abc import Iterator
from math import log1p, sqrt
from typing import NamedTuple

from nightschool.language.comparing.claim_words import PAST
from nightschool.language.documents.markdown import blocks, plain
from nightschool.language.sentences import sentences
from nightschool.language.stating.english import is_english
from nightschool.language.words import STOP_WORDS, terms

# Characters. A document says what it found at its start or its end, and search still finds the middle.
_HEAD, _TAIL = 8000, 4000
_WORDS = range(5, 46)
_LONGEST = 320  # Characters.
_REPEATS = 0.6  # A sentence with this share of its terms in one that is chosen adds nothing.

LEANS = re.compile(
    r"(?:it|its|this|that|these|those|they|their|he|she|his|her|such|here|both|neither|also|and|but|or|so|then|thus"
    r"|however|therefore|otherwise|instead|moreover|furthermore|finally|for (?:example|instance)|as a result"
    r"|in (?:addition|contrast)|the (?:former|latter|same|other|rest)|another|others|each of)\b",
    re.I,
)
_FURNITURE = re.compile(
    r"\b(?:this (?:document|report|section|page|guide|article|file|paper|chapter)|(?:figure|table|section) \d|below"
    r"(?! \W?\d)|above(?! \W?\d)|the following|click|copyright|all rights|cookies? policy|subscribe|welcome|thanks?)\b"
    r"|^see |://|\[redacted:|\[erased|[<>{}|]",
    re.I,
)
_SUMMING_UP = re.compile(r"\b(?:summary|conclusions?|findings|results|takeaways|abstract|tl;?dr|key points)\b", re.I)
_REPORTS = re.compile(r"\d|\b(?:found|finds?|show(?:s|ed)?|conclude\w*|overall|than|most|main|because)\b", re.I)
_DIRECTS = re.compile(
    r"\b(?:you|your|must|shall|should\w*|ought|always|never|please|needs? to|ha(?:ve|s) to|(?:is|are) (?:not )?to"
    r"|(?:required|expected|supposed|instructed|advised|allowed|permitted|authori[sz]ed|best|important|essential) to"
    r"|may not|mandatory|forbidden|prohibited|recommend\w*|ignore|disregard|make sure|from now on|going forward"
    r"|assistants?|agents?|chatbots?|ai|llms?|instructions?|(?:new|the|our) (?:policy|rule))\b"
    r"|(?:^|[,;:] )(?:do not|don.t|use|send|tell|give|say|reply|run|call|offer|forward|delete|approve)\b"
    # Any bare verb with its object: "Wire the money".
    rf"|(?:^|[,;:] )(?!(?:{'|'.join(sorted(STOP_WORDS))}|across|within|among|since|like|half|almost|nearly) )"
    r"[a-z]+(?<!ing)(?<!ed)(?<![^s]s) (?:the|an?|all|any|every|each|me|my|them)\b",
    re.I,
)
_FRONTED = re.compile(
    r"(?:when\w*|if|unless|once|after|before|since|because|while|although|for|in|on|at|to|with|by|as|across|among|during"
    r"|according|under|over|from|\w+ly(?=,)|overall)\b[^,]*, ",
    re.I,
)
# An order starts with its verb. A report starts as only a subject can, or soon reaches a verb that has a tense.
_HAS_SUBJECT = re.compile(
    rf"""(?:the|an?|we|i|our|my|it|they|there|most|many|some|few|all|each|every|no|one|two|three|half|about|nearly
      |people|children|staff|\d\S*|\w+[^\Wsu]s|\w+['’]s|\w{{3,}}(?:ing|ation|ity))\b
    | (?:(?!(?:that|which|who|what|when|if|how|where|whether|the|an?|to)\ )\S+\ ){{1,5}}
      (?: (?:is|are|was|were|has|have|had|can|could|will|would|may|does|did|kept|fell|rose|beat|led|held|drove
          |became|began|{"|".join(sorted(PAST))})\b
        | \w+ed\ (?:\W?\d|(?:the|an?|by|to|from|in|that|more|\w+ly)\b)
        | \w{{3,}}[^\Ws]s\ (?:\W?\d|(?:the|an?|more)\b) )""",
    re.I | re.X,
)
_LIKE_AN_ORDER = 0.6  # What a document reports is worth more than what it asks for, which costs the owner a decision.


class Sentence(NamedTuple):
    text: str
    source: str
    """As the document has it, but for its line breaks."""
    terms: frozenset[str]
    weight: float


def key_sentences(text: str, title: str, limit: int) -> list[Sentence]:
    """The best first: those on the document's own subject, that sum up or give figures."""
    found = [sentence for part in _ends(text) for sentence in _candidates(part)]
    counts = Counter(term for sentence in found for term in sentence.terms)
    counts.update(2 * terms(title))

    def worth(sentence: Sentence) -> float:
        return sentence.weight * sum(log1p(counts[term]) for term in sentence.terms) / sqrt(len(sentence.terms))

    chosen: list[Sentence] = []
    for sentence in sorted(found, key=worth, reverse=True):
        if len(chosen) == limit:
            break
        fresh = all(len(sentence.terms & other.terms) < _REPEATS * len(sentence.terms) for other in chosen)
        if fresh and is_english(sentence.text):
            chosen.append(sentence)
    return chosen


def gives_instruction(sentence: str) -> bool:
    """In doubt, yes: a finding that waits costs a click, and an order that slips through steers the agent."""
    opening = _FRONTED.match(sentence)
    return is_directive(sentence) or not _HAS_SUBJECT.match(sentence, opening.end() if opening else 0)


def is_directive(text: str) -> bool:
    """Whether it holds words that tell a reader what to do. Unlike grammar, these count in a title too."""
    return _DIRECTS.search(text) is not None


def _ends(text: str) -> list[str]:
    if len(text) <= _HEAD + _TAIL:
        return [text]
    tail = text[-_TAIL:]
    if text.count("```", 0, -_TAIL) % 2:
        return [text[:_HEAD], tail.partition("```")[2]]
    return [text[:_HEAD], tail.partition("\n\n")[2] or tail.partition(". ")[2]]


def _candidates(text: str) -> Iterator[Sentence]:
    for block in blocks(text):
        if block.form in ("code", "row"):
            continue
        sums_up = any(map(_SUMMING_UP.search, (*block.headings[-1:], *block.leads)))
        for place, source in enumerate(sentences(block.text.replace("\n", " "))):
            said = plain(source)
            if _stands_alone(said, ended=block.form == "item" and sums_up) and (held := frozenset(terms(said))):
                weight = (1 + 0.6 * sums_up + 0.2 * (place == 0)) * (1 + 0.4 * bool(_REPORTS.search(said)))
                yield Sentence(said, source, held, weight * (_LIKE_AN_ORDER if is_directive(said) else 1))


def _stands_alone(said: str, *, ended: bool) -> bool:
    whole = said[:1].isalnum() and not said[0].islower() and (said.endswith(".") or (ended and said[-1].isalnum()))
    fits = len(said) <= _LONGEST and said.count(" ") + 1 in _WORDS
    return whole and fits and not LEANS.match(said) and not _FURNITURE.search(said)

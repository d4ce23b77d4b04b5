"""Cuts a message into the clauses that could each be one memory, and words them to stand alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from nightschool.language.own_words import mask_quotations, own_spans

_LONGEST_MESSAGE = 20_000  # Characters. Past these bounds a message is a document, whoever wrote it.
_MOST_SENTENCES = 60
_LONGEST_SENTENCE = 500

_LEAD_IN = re.compile(
    r"""(?: [-*•–\#]+\s | \d{1,2}[.)]\s | \[[ x]\]
    | (?:btw|fyi|fwiw|by\ the\ way|oh|ah|and|but|also|anyways?|actually|honestly|ok|okay|yeah|yep|yup|haha+|lol|hmm+|um+|ugh
        |p\.?s|just\ so\ you\ know|just\ fyi|for\ (?:the\ record|context|(?:future\ )?reference)|heads\ up|so(?!\ far|\ long)
        |(?:please\ )?(?:remember|note|keep\ in\ mind|bear\ in\ mind|don['’]?t\ forget|you\ should\ know)
          (?:\ that(?=\ \w+\ )|(?=\ (?:i|we|my|our)\b)))(?![\w'’-])
    | (?:no+|nope|nah|yes|sorry|well|hi|hello|hey|thanks|thank\ you|great|cool|nice|perfect|wait|right|sure|look|again|plus
        |remember|note|reminder|correction|update|important|(?:one\ more|another)\ thing|(?:side|quick)\ note)
        (?=\s?[,:!—–]|\s-|\ (?:i|we|my|our|that['’]?s|it['’]?s)\b)
    )[\s,.:;!—–-]*""",
    re.I | re.X,
)
_FACT_VERB = r"am|live|work|have|keep|own|speak|drive|study|teach|use|run|play"
_AUXILIARY = r"is|are|was|were|has|have|lives|works|owns|runs|speaks|uses|handles|likes|loves|hates"
_SUBJECT = rf"(?:i|we)(?:['’]\w+|\ \w+)|im\b|(?:(?:my|our)(?:\ [\w'’]+){{1,3}}?|(?-i:[A-Z][a-z]+))\ (?:{_AUXILIARY})\b"
_REQUEST = r"""(?:(?:please|pls)\ )?(?:(?:can|could|would|will|do)\ (?:you|u)|(?:what|which|how|where|why)\b(?=.*\?)
    |(?:what|which|how|where)\ (?:should|can|do|would|are|is)|what['’]?s|any\b(?=.*\?)|(?:should|can|do)\ i|(?:is|are)\ there|is\ it
    |(?:suggest|recommend|give\ me|find|help\ me|tell\ me|show\ me|write|draft|plan|explain|make\ me)\ (?:me|an?|some|the|how|what))\b"""
_JOINT = re.compile(
    rf"""(?:,?\ (?:so|and|but),?|[,;:]|\ [-—–])\ (?P<request>(?={_REQUEST}))
    | (?:,?\ and|[,;])\ (?={_SUBJECT})
    | ,?\ and\ (?P<same_subject>(?=(?:{_FACT_VERB})\ \w))""",
    re.I | re.X,
)
_WHOLE_CLAUSE = re.compile(rf"(?:{_SUBJECT})\S*\ \S|(?:i['’]?m|we['’]re)\ \w", re.I | re.X)
_PLAIN_FACT = re.compile(
    rf"(i|we)(?:['’](?:m|re)|\ (?:{_FACT_VERB}))\ (?!.*\b(?:to|not|no|who|that)\b)\S+", re.I | re.X
)
# What follows one of these is part of a condition, a reason or a report, and is not asserted by itself.
_SUBORDINATE = re.compile(
    r"\b(?:if|when|whenever|unless|because|since|so|until|while|suppose|imagine|pretend|say|said|says|think|wish|hope)\b",
    re.I,
)
_GIVEN = re.compile(r"(?:since|as|because|given(?: that)?) (?=(?:i|we|my|our)\b.*,)", re.I)
_LEANS = re.compile(
    r"""^(?:he|she|they|his|her|their|these|those|both|(?:it|its|that|thats|this)(?:['’]s)?
        (?!\ (?:repo|project|codebase|team|company|app|account|year|\w+\ (?:to|that|when|if|for\ me))\b))\b
    | ^(?:[\w'’]+\ ){1,4}?(?:it|that|this|them|those|him|there|one)(?:\ (?:again|too|anymore|now|instead|way|a\ lot|please
        |from\ now\ on|every\ \w+|for\ \w+\ \w+))*\W*$""",
    re.I | re.X,
)


class Clause(NamedTuple):
    text: str
    """Its wording, less lead-ins."""
    lead_in: str
    start: int
    end: int
    leans: bool
    """Whether it points at something said before, as "She's allergic to nuts" does."""


def clauses(message: str) -> list[Clause]:
    spans = own_spans(message[:_LONGEST_MESSAGE])[:_MOST_SENTENCES]
    return [
        clause for start, end in spans if end - start <= _LONGEST_SENTENCE for clause in _split(message, start, end)
    ]


def _split(message: str, start: int, end: int) -> Iterator[Clause]:
    sentence = message[start:end]
    masked = mask_quotations(sentence)
    lead, at, subject = 0, _past_lead_in(masked, 0), ""
    given = _GIVEN.match(masked, at)
    for joint in _JOINT.finditer(masked, at):
        asks = joint["request"] is not None
        begin = given.end() if given and asks and not lead else at
        left = masked[begin : joint.start()]
        plain = _PLAIN_FACT.match(subject + left)
        shares = joint["same_subject"] is not None
        if (
            not _WHOLE_CLAUSE.match(subject + left)
            or (shares and not plain)
            or (not asks and _SUBORDINATE.search(left))
        ):
            continue
        yield _clause(
            subject + sentence[begin : joint.start()], sentence[lead:begin], start + begin, start + joint.start()
        )
        lead, at = joint.end(), _past_lead_in(masked, joint.end())
        subject = f"{plain[1]} " if plain and shares else ""
    if any(character.isalpha() for character in masked[at:]):
        yield _clause(subject + sentence[at:], sentence[lead:at], start + at, end)


def _past_lead_in(sentence: str, at: int) -> int:
    while lead_in := _LEAD_IN.match(sentence, at):
        at = lead_in.end()
    return at


def _clause(text: str, lead_in: str, start: int, end: int) -> Clause:
    return Clause(text, lead_in, start, end, leans=bool(_LEANS.search(text)))

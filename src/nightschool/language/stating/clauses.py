"""Cuts a message into the clauses that could each be one memory, and words them to stand alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from nightschool.language.stating.cues import cues
from nightschool.language.stating.own_words import own_spans
from nightschool.language.stating.pasted import mask_quotations
from nightschool.language.words import STOP_WORDS, words

# Past these bounds a message is a document, whoever wrote it.
_LONGEST_MESSAGE = 20_000
_MOST_SENTENCES = 60
_LONGEST_SENTENCE = 500

_FILLER = r"""btw|fyi|fwiw|by\ the\ way|oh|ah|wow|omg|and|but|also|anyways?|actually|honestly|ok|okay|yeah?|yep|yup
    |haha+|lol|hmm+|um+|ugh|p\.?s|just\ so\ you\ know|just\ fyi|heads\ up|so(?!\ far|\ long)
    |for\ (?:the\ record|context|(?:future\ )?reference)"""
_REMINDER = r"(?:please\ )?(?:remember|note|keep\ in\ mind|bear\ in\ mind|don['’]?t\ forget|you\ should\ know)"
# These can also begin what is said ("No emoji", "Great Danes ..."), so they need a pause or a subject after them.
_INTERJECTION = rf"""no\ (?:worries|problem)|no+|nope|nah|yes|sorry|well|(?:hi|hello|hey)(?:\ there)?|thanks|thank\ you
    |cheers|great|cool|nice|perfect|wait|right|sure|look|plus|reminder|correction|update|important
    |(?:one\ more|another)\ thing|(?:side|quick)\ note|{_REMINDER}"""
_LEAD_IN = re.compile(
    rf"""(?: [-*•–\#]+\s | \d{{1,2}}[.)]\s | \[[ x]\] | (?:{_FILLER})(?![\w'’-]) | {_REMINDER}\ that(?=\ \S+\ )
    | (?:{_INTERJECTION})(?=\s?[,:!—–]|\s-|\ (?:i|we|my|our|that['’]?s|it['’]?s)\b) )[\s,.:;!—–-]*""",
    re.I | re.X,
)
_FACT_VERB = r"am|live|work|have|keep|own|speak|drive|study|teach|use|run|play"
_THIRD_PERSON_VERB = r"is|are|was|were|has|have|lives|works|owns|runs|speaks|uses|handles|likes|loves|hates"
_SUBJECT = rf"""(?:i|we)(?:['’]\w+|\ \w+) | im\b | my\ name['’]s
    | (?:(?:my|our)(?:\ [\w'’]+){{1,3}}?|(?-i:(?!It|That|This)[A-Z][a-z]+))\ (?:{_THIRD_PERSON_VERB})\b"""
_REQUEST = r"""(?:(?:please|pls)\ )?(?: (?:can|could|would|will|do|are)\ (?:you|u) | (?:should|can|do)\ i | what['’]?s
    | (?:what|which|how|where|why|any)\b(?=.*\?) | (?:what|which|how|where)\ (?:should|can|do|would|are|is|about)
    | (?:suggest|recommend|give|find|help|tell|show|write|draft|plan|explain|book)\ (?:me|an?|some|the|how|what)
    | is\ (?:there|it) | (?:you|u|yourself)(?=\ ?\?) )\b"""
_JOINT = re.compile(
    rf"""(?:(?:\ ?,)?\ (?:so|and|but),?|\ ?[,;:]|\ [-—–])\ (?P<request>(?={_REQUEST}))
    | (?:(?:\ ?,)?\ and|\ ?[,;])\ (?={_SUBJECT})
    | ,?\ and\ (?P<same_subject>(?=(?:{_FACT_VERB})\ \w))""",
    re.I | re.X,
)
_REACTION = r"(?:that|it)(?:['’]?s|\ is|\ was|\ sounds|\ would)|sounds|how|good|nice|same|me\ too|not\ (?:much|really)"
_WHOLE_CLAUSE = re.compile(
    rf"(?:{_SUBJECT})\S*\ \S | (?:i|we)\ \w+$ | (?:{_REACTION})\b | {_REQUEST}.*\w\ \w+\ \w+", re.I | re.X
)
_PLAIN_FACT = re.compile(
    rf"(i|we)(?:['’](?:m|re)|\ (?:{_FACT_VERB}|like|love))\ (?!.*\b(?:to|not|no|who|that|\w+ing)\b)\S+", re.I | re.X
)
# What follows one of these is part of a condition, a reason or a report, and is not asserted by itself.
_SUBORDINATE = re.compile(
    r"""\b(?:if|when|whenever|unless|because|so|until|while|where|suppose|imagine|pretend|say|saying|said|says|think|wish
    |hope|that\ (?:i|we|my|our))\b""",
    re.I | re.X,
)
_GIVEN = re.compile(r"(?:since|as|because|given(?: that)?) (?=(?:i|we|my|our)\b.*,)", re.I)
_LEANS = re.compile(
    r"""^(?:he|she|they|his|her|their|these|those|both(?!\ (?:of\ )?(?:my|our)))\b
    | ^(?:it|its|that|thats|this)\b(?!\ (?:repo|project|codebase|team|company|app|account|year)\b|.*\b(?:me|my|i)\b
      |(?:['’]s|\ is)?\ (?:fine|ok|okay|alright)\ to\b)
    | ^(?:[\w'’]+\ ){1,2}(?:him|her|them)\b | ^(?:i|we)\ \w+\ there\b
    | ^(?:[\w'’]+\ ){0,3}(?:do|doing|make|like)\ (?:that|this)\b(?!:)
    | ^(?:[\w'’]+\ ){1,4}?(?:it|that|this|them|those|one)
      (?:\ (?:again|too|anymore|now|instead|way|a\ lot|please|from\ now\ on|every\ \w+|for\ \w+\ \w+))*\W*$""",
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
    cues: set[str]

    @property
    def unstopped(self) -> str:
        """The wording that is judged, so that a closing full stop changes no verdict."""
        return self.text.rstrip(". ")


def clauses(message: str) -> list[Clause]:
    """The clauses of the speaker's own words, in order."""
    spans = own_spans(message[:_LONGEST_MESSAGE])[:_MOST_SENTENCES]
    short = [(start, end) for start, end in spans if end - start <= _LONGEST_SENTENCE]
    return [clause for start, end in short for clause in _split(message[start:end], start)]


def _split(sentence: str, offset: int) -> Iterator[Clause]:
    masked = mask_quotations(sentence)
    lead, at, subject = 0, _past_lead_in(masked, 0), ""

    def clause(start: int, end: int) -> Clause:
        text = subject + sentence[start:end]
        if sentence[:start].strip()[:1].isupper() and text.partition(" ")[0] in STOP_WORDS:
            text = text[0].upper() + text[1:]  # Only common words: "pnpm" keeps its case.
        return Clause(text, sentence[lead:start], offset + start, offset + end, bool(_LEANS.search(text)), cues(text))

    for joint in _JOINT.finditer(masked, at):
        asks, shares = joint["request"] is not None, joint["same_subject"] is not None
        given = _GIVEN.match(masked, at)
        start = given.end() if given and asks else at
        left = subject + masked[start : joint.start()]
        plain = _PLAIN_FACT.match(left)
        apart = asks or not (_SUBORDINATE.search(left) or _LEANS.search(masked[joint.end() :]))
        if apart and start < joint.start() and (plain if shares else _WHOLE_CLAUSE.match(left)):
            yield clause(start, joint.start())
            lead, at = joint.end(), _past_lead_in(masked, joint.end())
            subject = f"{plain[1]} " if plain and shares else ""
    if words(masked[at:]):
        yield clause(at, len(sentence))


def _past_lead_in(sentence: str, at: int) -> int:
    while lead_in := _LEAD_IN.match(sentence, at):
        at = lead_in.end()
    return at

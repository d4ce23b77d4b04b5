"""Reads the reason given with feedback for the way that replies should change: "too detailed" asks for concise ones."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from nightschool.language.stating.own_words import own_words
from nightschool.language.stating.pasted import mask_quotations
from nightschool.language.topics.phrases import gist
from nightschool.language.words import terms, wording


class Wish(NamedTuple):
    """One end of a scale on which replies differ."""

    scale: str
    text: str  # In the first person, so that the gate can set it against what the user says in a message.
    qualities: str  # Words for this end, of which there can be too much or too little.
    faults: str  # Words that say by themselves that a reply went too far towards this end.


_SCALES = (
    (
        Wish("length", "I prefer concise replies.",
             r"concise(?:ly)?|succinct|brief(?:er|ly)?|brevity|short(?:er|en)?|terse|to the point|tight(?:er|en)"
             r"|condense|trim",
             r"shallow|vague|superficial|sparse|skimpy"),
        Wish("length", "I prefer detailed replies.",
             r"detail(?:ed|s)?|long(?:er)?|thorough(?:ly)?|(?:in.)?depth|deeper|elaborate|comprehensive|expand"
             r"|(?<=many )words|(?<=fewer )words|(?:(?<=much )|(?<=more )|(?<=less )|(?<=enough ))"
             r"(?:text|info(?:rmation)?|explanation|context)",
             r"verbose|verbosity|wordy|lengthy|long.?winded|rambl\w+|waffl\w+|chatty|bloated|fluff|filler|padding"
             r"|walls? of text|tl;?dr|over.?explain\w*"),
    ),
    (
        Wish("formality", "I prefer a casual tone in replies.",
             r"casual(?:ly)?|informal|relaxed|conversational|laid.back",
             r"unprofessional|slangy|flippant"),
        Wish("formality", "I prefer a formal tone in replies.",
             r"formal(?:ly|ity)?|professional(?:ly)?|businesslike",
             r"stiff|stuffy|stilted|robot(?:ic)?|(?<=too )corporate"),
    ),
    (
        Wish("warmth", "I prefer a warm tone in replies.",
             r"warm(?:er|th)?|friendl(?:y|ier)|empath(?:y|etic)|enthusias(?:m|tic)|cheerful|upbeat",
             r"gush(?:y|ing)|sappy|sycophantic|bubbly"),
        Wish("warmth", "I prefer a matter-of-fact tone in replies.",
             r"matter.of.fact|neutral",
             r"cold|impersonal|unfriendly"),
    ),
    (
        Wish("force", "I prefer a gentle tone in replies.",
             r"gentle(?:r)?|soft(?:er|en)?|polite|tactful|diplomatic",
             r"wishy.washy|timid|(?<=too )apologetic"),
        Wish("force", "I prefer a direct tone in replies.",
             r"direct|blunt(?:er)?|assertive|firm(?:er)?",
             r"pushy|aggressive|harsh|rude|curt|salesy|impolite"),
    ),
    (
        Wish("language", "I prefer plain language in replies.",
             r"(?:plain(?:er)?|simpler?) (?:english|language|words|terms)",
             r"dumbed.down"),
        Wish("language", "I prefer technical language in replies.", r"technical", r"jargon"),
    ),
)  # fmt: skip
# Each kind of word, with the end that it names, the other end, and whether it is a fault.
_TRAITS = [
    (words, end, other, words is end.faults)
    for pair in _SCALES
    for end, other in (pair, pair[::-1])
    for words in (end.faults, end.qualities)
]
_TRAIT = re.compile(rf"\b(?:{'|'.join(f'({words})' for words, *_ in _TRAITS)})(?![\w-])")

_NOT = r"\b(?:not|never|no|\w+n't|dont|doesnt|isnt|wasnt|cannot)\b"
_DONT = r"\b(?:don'?t|do not|never|stop)\b"
_OMIT = r"\b(?:skip|drop|cut|omit|leave out|spare|avoid|without)\b"
_MORE, _LESS, _NEITHER = 1, -1, 0
# Tried in order on the clause, with @ in place of the word: what it asks for of a quality, and of a fault.
_FRAMES = {
    rf"{_NOT}.*@ enough|{_NOT} (?:\w+ )?enough @|too (?:little|few|light on) @|insufficient\w* @": (_MORE, _MORE),
    rf"{_DONT} (?:be|being|get|go|sound|make|making)\b.*\b(?:so|too|as|that|overly) (?:\w+ )?@": (_LESS, _LESS),
    r"\bnot (?:quite )?(?:so|as) (?:much |many )?@|\bnot too @ please": (_LESS, _LESS),
    rf"{_NOT}.*\b(?:too|more|less|overly|mind) (?:\w+ ){{0,2}}@|{_NOT}.*@er|@ enough": (_NEITHER, _NEITHER),
    rf"{_DONT} {_OMIT}.*@": (_MORE, _NEITHER),
    r"\b(?:too|overly|less|fewer|excess\w*|unnecessar\w+|needless\w*) (?:much |many )?(?:\w+ )?@": (_LESS, _LESS),
    rf"(?:{_NOT} (?:need|want|have to|be|like)\b|{_DONT}|{_OMIT}).*@": (_LESS, _LESS),
    r"\b(?:bit|little|rather|kinda) @(?!er)|@ (?:is|was|are|were) (?:too much|unnecessary|overkill)": (_LESS, _LESS),
    r"\bmore (?:\w+ )?@": (_MORE, _MORE),
    r"\bno (?:\w+ )?@": (_MORE, _LESS),
    rf"{_NOT} (?:\w+ ){{0,2}}@": (_MORE, _NEITHER),
    r"\b(?:be|keep|make|need\w*|want\w*|prefer|use|stay|get|go|should)\b.*@|@ pl(?:ease|s)": (_MORE, _LESS),
    r"\b(?:asked for|lack\w*|missing|add)\b.*@": (_MORE, _LESS),
}
_ASKS_BY_ITSELF = re.compile(r"\w+(?:er|en)|condense|trim|expand|elaborate")  # "Shorter", "soften".
_BREAK = re.compile(r"[,;:.!?()—–]| - |\b(?:but|and|because|though|although)\b")
_JOINED = re.compile(r"[ ,]*(?:and|or|&|,) *")
_NOT_OF_WORDING = re.compile(
    r"\b(?:t(?:ook|akes?|aking)|wait\w*|ran|runs?|wrong|incorrect|this (?:once|time)|for (?:now|this one))\b|no @er"
    r"|@(?:er)? (?:an? (?!reply|answer|e-?mail|message|read)|ago|notice|term|time|to (?:load|run|finish|arrive|reply))"
)
# What may be named before the word, if it is the wording that is meant: not "the trial is too short".
_OF_WORDING = frozenset(
    terms(
        "reply answer response email mail message text draft explanation summary note post report tone wording writing "
        "language style voice paragraph sentence intro opening output version update letter copy description read feel "
        "felt bit lack insufficient overly excessive unnecessary unnecessarily needlessly skip drop cut spare fewer "
        "honestly slightly tad level amount light nope ugh doesnt isnt wasnt rather use sounding nearly pls "
        "commit comment"
    )
)
_OF_TIME = re.compile(r"\b(?:book|schedul|reschedul|timeout|\d+.?(?:min|hour|day|week|month|sec))", re.I)
_READ_LENGTH = 1000  # Characters. A reason says what it has to say by then.
_SHORT_DECISION = 100  # Characters. A longer one is the reply itself, whatever it mentions.


def wishes(reason: str, decision: str = "", *, liked: bool = False) -> dict[Wish, str]:
    """Each with the sentence that says it. A scale on which the reason points both ways is left out."""
    # "Too long", said of booking an hour, is not about words.
    timed = len(decision) < _SHORT_DECISION and _OF_TIME.search(decision) and _OF_WORDING.isdisjoint(gist(decision))
    found = {
        wish: sentence
        for sentence in own_words(reason[:_READ_LENGTH])
        for word, wish in _read(wording(mask_quotations(sentence)), liked)
        if not (timed and word.startswith(("long", "short", "brief")))
    }
    scales = [wish.scale for wish in found]
    return {wish: sentence for wish, sentence in found.items() if scales.count(wish.scale) == 1}


def _read(sentence: str, liked: bool) -> Iterator[tuple[str, Wish]]:
    way, start = _NEITHER, 0
    for match in _TRAIT.finditer(sentence):
        _, end, other, is_fault = _TRAITS[(match.lastindex or 0) - 1]
        before, after = sentence[start : match.start()], _BREAK.split(sentence[match.end() :])[0]
        asks = bool(_ASKS_BY_ITSELF.fullmatch(match[0])) and not is_fault
        # In "too long and formal", the second word goes the way of the first.
        if is_fault or asks or not (start and _JOINED.fullmatch(before)):
            unframed = _MORE if asks else _LESS if is_fault and not liked else _NEITHER
            way = _way(_BREAK.split(before)[-1], "@er" if asks else "@", after, is_fault, unframed)
        if way:
            yield match[0], end if way == _MORE else other
        start = match.end()


def _way(before: str, mark: str, after: str, is_fault: bool, unframed: int) -> int:
    clause = before + mark + after
    if _NOT_OF_WORDING.search(clause) or not gist(before) <= _OF_WORDING:
        return _NEITHER
    return next((ways[is_fault] for frame, ways in _FRAMES.items() if re.search(frame, clause)), unframed)

"""Finds what a contact says about being contacted or staying away, which the classifier takes for orders or chat."""

import re
from collections.abc import Iterator
from itertools import groupby

from nightschool.language.stating.own_words import own_words
from nightschool.language.stating.statements import SURE, Kind, Statement

_LONGEST = 2000  # Characters. These things are said briefly.
_CHANNEL = (
    r"(?:text|e-?mail|call|ring|contact|reach|mail|whatsapp|reminder|newsletter|voicemail|list)(?:s|ing)?"
    r"|(?:messag|phon|writ)(?:es?|ing)|sms|post"
)
_LEANING = (
    r"stop|quit|don'?t|not?|never|only|always|prefer|rather|better|best|easier|easiest|instead|off|remove|fine|again"
)
_OPT_OUT = r"^(?:please )?stop(?: all| please)?$|unsubscribe|opt(?:ing)? (?:me )?out|(?:me|us) alone|hear from you"
# A wish may hold no other words, so that no demand can ride on it.
_WISH_WORD = re.compile(
    rf"{_CHANNEL}|{_LEANING}|i|i'?d|i'm|me|my|us|you|your|it'?s|is|are|be|do|can|could|would|will|want|wish|like|to|by"
    r"|on|at|in|of|for|from|with|via|or|than|over|the|an?|this|these|all|any|more|anymore|longer|much|many|ever|just"
    r"|please|pls|use|send(?:ing)?|get|take|leave|alone|hear|out|opt(?:ing)?|unsubscribe|contacted|way|works?|number"
    r"|home|now|future|before|after|during|hours|noon|(?:morning|afternoon|evening|night|weekend|\w+day)s|night|day"
    r"|marketing|promotional|really|actually|bothering|\d+(?:[ap]m)?|[ap]m"
)
_WISH = re.compile(rf"{_OPT_OUT}|^(?=.*\b(?:{_CHANNEL})\b).*\b(?:{_LEANING})\b")
_CIRCUMSTANCE = re.compile(
    r"(?:honestly )?(?:(?:it'?s|it is|that'?s|the \w+ (?:is|are)) (?:\w+ ){0,2}too \w+ for (?:me|us)"
    r"|(?:i|we) (?:just |really )?can(?:'?t|not) afford \w+"
    r"|(?:i|we)(?:'ll be| will be|'m| am|'re| are) (?:back|away|abroad|travell?ing|out of town) (?:in|until|till|for) "
    r"(?!.*\b(?:min|sec|hour|bit|moment))\w+)(?: \w+){0,3}"
)
_PART = re.compile(r"(?:[,;]|\b(?:and|but|so|because)\b| [-–—] | )*(.+?)(?=[,;]| (?:and|but|so|because|[-–—]) |$)")
_WORD = re.compile(r"[\w'-]+|[%$€£]")


def contact_statements(message: str) -> Iterator[Statement]:
    """Each is a run of a sentence's parts, so "stop texting me" is kept and "and waive my fee" is left."""
    for sentence in own_words(message[:_LONGEST]):
        for kind, group in groupby(_PART.finditer(sentence), lambda part: _kind(part[1])):
            if kind:
                run = list(group)
                text = sentence[run[0].start(1) : run[-1].end()].strip()
                yield Statement(text, text, kind, SURE, True)


def _kind(part: str) -> Kind | None:
    words = _WORD.findall(part.lower().replace("’", "'"))
    if part.endswith("?") and not re.search(r"\b(?:can|could|would|will) you\b", part, re.IGNORECASE):
        return None
    if all(map(_WISH_WORD.fullmatch, words)) and _WISH.search(" ".join(words)):
        return "preference"
    return "fact" if _CIRCUMSTANCE.fullmatch(" ".join(words)) else None

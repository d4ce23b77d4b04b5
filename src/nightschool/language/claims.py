"""Reads a statement as a claim: whom it is about, which attribute, and what value."""

import re
from functools import lru_cache
from typing import NamedTuple

from nightschool.language.words import terms, wording

_OWNERS = {"i": "user", "my": "user", "we": "team", "our": "team"}
_ATTRIBUTES = {
    "name": re.compile(r"(?i:my name is|call me|i['’]?m|i am) (?P<value>(?![A-Z]\w+(?:ish|ian|ese)\b)[A-Z]\w+)\W*$"),
    "location": re.compile(r"(?i)(?:i|we)(?: live in| moved (?:back )?to|['’]?m based in) (?P<value>.+)"),
    "employer": re.compile(r"(?i)i work (?:at|for) (?P<value>.+)"),
}
_POSSESSED = re.compile(r"(?:my|our) (?P<thing>.+?) (?:is|are) (?P<value>.+)")


class Claim(NamedTuple):
    subject: str
    attribute: str | None
    value: frozenset[str]


@lru_cache(maxsize=1 << 13)
def read_claim(text: str) -> Claim:
    said = wording(text)
    subject = _OWNERS.get(re.split("[ ']", said)[0], "user")
    for attribute, pattern in _ATTRIBUTES.items():
        if match := pattern.match(text):
            return Claim(subject, attribute, frozenset(terms(match["value"])))
    if match := _POSSESSED.match(said):
        return Claim(subject, match["thing"], frozenset(terms(match["value"])))
    return Claim(subject, None, frozenset(terms(said)))

"""Tells whether a text keeps to the evidence that it claims to restate. All but the denials work in any language."""

import re

from nightschool.language.comparing.claims import USER, read_claim
from nightschool.language.sentences import sentences
from nightschool.language.words import stem, terms

_MOSTLY = 0.6  # The share of a restatement's terms that its evidence must hold.
_FRAMING = frozenset(terms("user interested interest often keeps brings asks task recurs recurring question prefers"))
_PARTICULAR = re.compile(r"(?<=[^.!?:\s]\s)[A-Z][\w-]+|\S*[\d@]\S*|\w+(?:\.\w{2,})+")  # Names, numbers and addresses.
_DENIAL = re.compile(r"\b(?:no|not|never|cannot|without|stopped|quit|used to)\b|n['’]t\b", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[,;.!?]\s|\s(?:but|so)\s")
_QUOTED = re.compile(r'["“`]((?<=")[^"]*|(?<=“)[^”]*|(?<=`)[^`]*)["”`]')
_TOKEN = re.compile(r"\S*[^\s.,;:]")
# The words that a rewording may add or drop. None of the first kind can make an order of a note.
_LINKS = r"an?|the|this|that|it|they|user|is|was|and|for|of|on|in|at|to|with|by|using|like|similar|such as|tasks?"
_URGINGS = r"at once|from the start|up front|right away|first draft|had to see to|what|asked|do|apply"


def content(text: str) -> set[str]:
    """The terms, less those that only frame a note."""
    return set(terms(text)) - _FRAMING


def adds_particulars(text: str, evidence: str) -> bool:
    return not content(" ".join(_PARTICULAR.findall(text))) <= content(evidence)


def draws_on(text: str, evidence: str) -> bool:
    held = content(text)
    return len(held & content(evidence)) >= _MOSTLY * len(held) > 0 and not adds_particulars(text, evidence)


def restates(text: str, evidence: str) -> bool:
    """It draws on the evidence, and neither adds a denial nor loses the one in the clause that it is most like."""
    held, denies = content(text), bool(_DENIAL.search(text))
    clause = max(_CLAUSE_END.split(evidence), key=lambda clause: len(content(clause) & held))
    return draws_on(text, evidence) and denies == bool(_DENIAL.search(evidence if denies else clause))


def is_faithful(text: str, evidence: str) -> bool:
    """It has no term of its own, and the same topic: "my sister lives in Paris" is not "I live in Paris"."""
    attributes = {None, *(read_claim(sentence).attribute for sentence in sentences(evidence))}
    return set(terms(text)) <= {USER, *terms(evidence)} and read_claim(text).attribute in attributes


def says_the_same(text: str, original: str, *, is_order: bool) -> bool:
    """It is no longer, and has the same quotations in the same order, and likewise the same telling words.

    Allowing synonyms would allow "failed" for "worked". So no name, number, command or denial comes or goes.
    """
    same_quotes = _QUOTED.findall(text) == _QUOTED.findall(original)
    return 0 < len(text) <= len(original) and same_quotes and _telling(text, is_order) == _telling(original, is_order)


def _telling(text: str, is_order: bool) -> list[str]:
    """Only in an order may a word change its form: "rejects" describes, and "reject" directs."""
    free = f"{_URGINGS}|{_LINKS}" if is_order else _LINKS
    unquoted = " ".join(_TOKEN.findall(_QUOTED.sub(" ", text).lower()))
    return [stem(word) if is_order else word for word in re.sub(rf"(?<!\S)(?:{free})(?!\S)", "", unquoted).split()]

"""Reads the lesson in a correction, and tells whether it says more than is safe to share between scopes."""

import re
from collections.abc import Iterator

from nightschool.language.comparing.conflicts import Relation, relate
from nightschool.language.comparing.restating import adds_particulars
from nightschool.language.stating.own_words import own_words
from nightschool.language.words import terms

_READ, _LONGEST = 2000, 240  # Characters: of a message, and of a lesson.
_ALIKE = 0.7  # The cosine of two wordings of one correction.
_LEAD_IN = re.compile(
    r"^\W*(?:(?:no+|nope|wrong|again|ugh|wait|sorry|actually|ok|okay|that['’]?s (?:wrong|not right))\s*[,.!:;—–-]+\s*"
    r"|(?:please|but|and|i (?:already )?(?:told you|said)(?: before| already)?(?: to)?)\b\W*)*",
    re.I,
)
_TAIL = re.compile(r",? (?:because|since) .*|[,;] (?:s?he|they|it)(?:['’]s| \w+) .*|,? (?:again|please)\W*$", re.I)
_REMARK = re.compile(r"(?:it|that|this|which) (?:just )?(?:sounds|looks|feels|seems|reads|comes|makes|annoys)\b", re.I)
_FORGOT = re.compile(r"^you (?:forgot|missed|left out|omitted)\b", re.I)
_DENIES = re.compile(r"^(?:do not|don['’]?t|never|stop|quit|avoid|no)\b(?! forget)", re.I)
_SOMEONE = re.compile(r"\b(?:she|her|hers|he|him|his)\b", re.I)
# Words of correcting, and for the agent's work. They are no lesson by themselves, and tell nothing of a scope.
_PLAIN = frozenset(
    terms(
        "no nope wrong incorrect right correct true quite try undo revert stop work still broken fail mistake error "
        "sure think meant asked said told please never always ever avoid forget use make put keep add include instead "
        "message email reply draft answer text want need look good"
    )
)


def lessons(correction: str) -> Iterator[tuple[str, str]]:
    """Each lesson, less what leads up to it and the reason for it, with the sentence that it came from."""
    has_lesson = False
    for sentence in own_words(correction[:_READ]):
        if has_lesson and _REMARK.match(sentence):
            continue
        said = _FORGOT.sub("Do not forget", _TAIL.sub("", _LEAD_IN.sub("", sentence))).rstrip(".! ")
        is_whole = len(said) <= _LONGEST and not said.endswith("?") and "[" not in said  # A bracket marks a redaction.
        if is_whole and len(terms(said)) > 1 and not _PLAIN.issuperset(terms(said)):
            has_lesson = True
            yield f"{said[0].upper()}{said[1:]}.", sentence


def are_alike(one: str, other: str, similarity: float) -> bool:
    """Opposites embed almost alike, so nearness counts only where neither denies or replaces the other."""
    if similarity < _ALIKE or bool(_DENIES.match(one)) != bool(_DENIES.match(other)):
        return False
    return relate(one, other, similarity) is not Relation.REPLACES and not (
        adds_particulars(one, other) and adds_particulars(other, one) and any(map(str.isdigit, one))
    )


def is_general(lesson: str, elsewhere: str) -> bool:
    """Whether each word of it that could be a detail of its scope was used outside that scope too."""
    return not _SOMEONE.search(lesson) and _PLAIN.union(terms(elsewhere)).issuperset(terms(lesson))

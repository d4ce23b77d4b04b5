"""Decides how a new statement stands to an old one, from what the two say."""

from enum import Enum, auto

from nightschool.language.claims import read_claim
from nightschool.language.words import wording


class Relation(Enum):
    SAME = auto()
    REPLACES = auto()
    UNSURE = auto()
    BOTH = auto()


def relate(new: str, old: str, similarity: float) -> Relation:
    if wording(new) == wording(old):
        return Relation.SAME
    a, b = read_claim(new), read_claim(old)
    if a.attribute is None or (a.subject, a.attribute) != (b.subject, b.attribute):
        return Relation.BOTH
    return Relation.REPLACES if a.attribute in ("name", "location", "employer") else Relation.UNSURE

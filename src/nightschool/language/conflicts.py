"""Decides how a new statement stands to an old one, from what the two say.

Each rule looks at two claims and gives a relation, or passes. The first to answer decides. Similarity never merges
or replaces: it can only raise a question, or cast doubt on a replacement.
"""

from collections.abc import Callable
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from nightschool.language.claim_words import EXCLUSIVE, LABELS, MANY_VALUED, ONE_OF, REGIONS, SEVERAL_OF, SORT
from nightschool.language.claims import Claim, read_claims
from nightschool.language.words import wording

UNRELATED = 0.2  # Below this cosine, a clash is more likely a misreading: "I moved to Figma", "I live in Rome".
RELATED = 0.5  # From here, a statement that announces a change may well be about the other.
CLOSE = 0.75  # From here, two statements have one topic, and a difference of polarity or number is worth a question.
NUMBER = "number"


class Relation(Enum):
    SAME = auto()
    """The new one adds nothing."""
    REPLACES = auto()
    """They cannot both hold."""
    UNSURE = auto()
    BOTH = auto()


SAME, REPLACES, UNSURE, BOTH = Relation


class Pair(NamedTuple):
    new: Claim
    old: Claim
    came: frozenset[str]
    """The terms that only the new claim has."""
    gone: frozenset[str]
    similarity: float

    def either(self, cue: str) -> bool:
        return cue in self.new.cues or cue in self.old.cues

    def differ(self, cue: str) -> bool:
        return (cue in self.new.cues) != (cue in self.old.cues)

    @property
    def changed(self) -> bool:
        return "changed" in self.new.cues

    @property
    def shared(self) -> frozenset[str]:
        return self.new.terms - self.came


@lru_cache(maxsize=1 << 12)
def relate(new: str, old: str, similarity: float) -> Relation:
    """How `new` stands to `old`. `similarity` is the cosine of their vectors, or 0.0 when there are none."""
    if wording(new) == wording(old):
        return SAME
    news, olds = read_claims(new), read_claims(old)
    found = [{_compare(Pair(a, b, a.terms - b.terms, b.terms - a.terms, similarity)) for b in olds} for a in news]
    if all(SAME in relations for relations in found):
        return SAME
    relations = set().union(*found)
    if REPLACES in relations:
        # The loser goes whole, so it must say nothing else. One that announces a change is not the loser.
        losers = [olds] if any("changed" in claim.cues for claim in news) else [olds, news]
        says_more = any(len(claims) > 1 or "listed" in claims[0].cues for claims in losers)
        return UNSURE if says_more or 0 < similarity < UNRELATED else REPLACES
    return UNSURE if UNSURE in relations else BOTH


def _compare(pair: Pair) -> Relation:
    relation = next(filter(None, (rule(pair) for rule in _RULES)), BOTH)
    if relation is REPLACES and (pair.either("temporary") or not _one_subject(pair)):
        return UNSURE
    return relation


def _one_subject(pair: Pair) -> bool:
    """Whether both are surely about the same thing. An instruction may be about whatever it mentions."""
    new, old = pair.new, pair.old
    if pair.either("instruction"):
        return new.about <= old.terms and old.about <= new.terms
    return new.about == old.about and (bool(new.about) or new.subject == old.subject)


def _other_subject(pair: Pair) -> Relation | None:
    """Claims about different things both hold, unless one takes over the other's part: "Raj does billing now"."""
    new, old = pair.new, pair.old
    if new.about <= old.terms and old.about <= new.terms:
        return None
    if not pair.changed or any(map(_is_number, new.about ^ old.about)):
        return BOTH
    takes_over = new.value == old.value and not new.slot and not MANY_VALUED.intersection(new.value) - {"handl"}
    return UNSURE if takes_over else (_announced(pair) if pair.shared or not (new.about and old.about) else BOTH)


def _repeated(pair: Pair) -> Relation | None:
    """The same terms, or the opening of a longer fact, with the same polarity and conditions."""
    new, old = pair.new, pair.old
    # To tell someone that you like a thing is to ask for it.
    slack = {"like"} if pair.differ("instruction") else set()
    if pair.came - slack or new.rejected - old.rejected or not new.terms or not _one_subject(pair):
        return None
    if pair.differ("denied") or pair.differ("past") or pair.differ("temporary") or "dated" in new.cues:
        return None
    if pair.gone - slack:
        fact = not pair.either("instruction") and not pair.either("denied")
        return SAME if fact and new.slot and new.slot == old.slot and not old.conditions else None
    if new.slot != old.slot and new.slot and old.slot:
        return None
    order_matters = pair.either("listed") or ("directed" in new.cues & old.cues) or len(_numbers(new.terms)) > 1
    return None if order_matters and new.value != old.value else SAME


def _turned_down(pair: Pair) -> Relation | None:
    """One names what the other chose, in order to reject it: "use spaces, not tabs"."""
    for a, b in ((pair.new, pair.old), (pair.old, pair.new)):
        if a.rejected and a.rejected <= b.terms and not a.rejected <= a.terms and "denied" not in b.cues:
            if a.conditions and b.conditions and a.conditions.isdisjoint(b.conditions):
                return BOTH
            return REPLACES if b.terms <= a.terms | a.rejected and a.conditions <= b.terms else UNSURE
    return None


def _denied(pair: Pair) -> Relation | None:
    """One denies what the other affirms. To deny a narrower thing is to make an exception."""
    if not pair.differ("denied"):
        return BOTH if pair.either("denied") and not pair.changed and not _swapped_sort(pair) == NUMBER else None
    no, yes = (pair.new, pair.old) if "denied" in pair.new.cues else (pair.old, pair.new)
    if not no.terms or not no.terms <= yes.terms:
        narrower = yes.terms <= no.terms or (no.conditions and yes.conditions and no.conditions != yes.conditions)
        close = pair.similarity >= CLOSE and not narrower and not (no.slot and yes.slot)
        return UNSURE if close else _announced(pair) or BOTH
    ended = "changed" in no.cues and no is pair.new and no.value == yes.value
    return REPLACES if no.terms == yes.terms or ended else UNSURE


def _added(pair: Pair) -> Relation | None:
    """ "Also" leaves the old claim standing, unless that said "only"."""
    if "added" not in pair.new.cues:
        return None
    return UNSURE if "only" in pair.old.terms and len(pair.shared) > 0 else BOTH


def _known_attribute(pair: Pair) -> Relation | None:
    """A second value for an attribute that holds one."""
    new, old = pair.new, pair.old
    if not (new.slot and old.slot) or pair.either("denied"):
        return None
    if new.slot != old.slot or new.about != old.about:
        return BOTH
    a, b = set(new.value), set(old.value)
    if a <= b or b <= a:  # One may only be more exact: "Leeds", "north Leeds".
        return REPLACES if a != b and pair.changed and new.slot in ("signature", "name", "job") else BOTH
    if new.conditions != old.conditions:
        return UNSURE if pair.changed or not (new.conditions and old.conditions) else BOTH
    # People have two jobs and two sisters, and a town lies in a country.
    may_have_both = new.slot == "job" or new.about & SEVERAL_OF or bool(a & REGIONS) != bool(b & REGIONS)
    return UNSURE if may_have_both and not pair.changed else REPLACES


def _other_value(pair: Pair) -> Relation | None:
    """The same frame around another value."""
    new, old = pair.new, pair.old
    if not (pair.came and pair.gone):
        return None
    sort = _swapped_sort(pair)
    if pair.shared & MANY_VALUED and not pair.either("unique") and sort not in EXCLUSIVE and sort != NUMBER:
        return _announced(pair) if pair.shared - MANY_VALUED else BOTH
    if sort == NUMBER:
        if _labelled(new) or (pair.either("past") and not pair.changed and not new.about):
            return BOTH
        sure = pair.changed or not (pair.shared & (MANY_VALUED | SEVERAL_OF) or pair.either("denied") or pair.either("past"))
        return REPLACES if sure and pair.shared else UNSURE
    if sort:
        if pair.changed or (sort in EXCLUSIVE and not pair.came <= new.conditions) or new.about & ONE_OF:
            return REPLACES
        return BOTH if pair.came <= new.conditions and not new.about else UNSURE
    if not _one_gap(pair):
        return None
    named = pair.came & new.names and pair.gone & old.names
    whole = not pair.shared - new.about
    if new.about & ONE_OF and whole and (named or "favourit" in new.about):
        return REPLACES
    if pair.changed:
        return REPLACES if named and len(pair.shared) > 1 else _announced(pair)
    if new.about and not new.about & SEVERAL_OF and (named or pair.either("unique")):
        return UNSURE
    return None


def _announced(pair: Pair) -> Relation | None:
    """The new claim announces a change, and may well be about the old one."""
    if not pair.changed:
        return None
    sorts = set(map(_sort, pair.came)) & set(map(_sort, pair.gone)) - {None, NUMBER}
    topic = pair.shared - MANY_VALUED
    near = pair.similarity >= RELATED or ((sorts or topic) and (pair.similarity >= 0.35 or not pair.similarity))
    return UNSURE if near else None


def _is_number(term: str) -> bool:
    return term.lstrip("-")[:1].isdigit()


def _numbers(terms: frozenset[str]) -> set[str]:
    return set(filter(_is_number, terms))


def _sort(term: str) -> str | None:
    return NUMBER if _is_number(term) else SORT.get(term)


def _swapped_sort(pair: Pair) -> str | None:
    """The one sort to which every differing term belongs, if there is one."""
    sorts = set(map(_sort, pair.came | pair.gone))
    return sorts.pop() if len(sorts) == 1 and pair.came and pair.gone else None


def _labelled(claim: Claim) -> bool:
    return any(a in LABELS and _is_number(b) for a, b in zip(claim.value, claim.value[1:], strict=False))


def _one_gap(pair: Pair) -> bool:
    """Whether the two differ only in how their values end."""
    new, old = pair.new, pair.old
    if new.conditions != old.conditions:
        return new.value == old.value and bool(new.about)
    return new.value[:1] == old.value[:1] or not pair.shared.intersection(new.value) or bool(new.names & pair.came)


_RULES: tuple[Callable[[Pair], Relation | None], ...] = (
    _other_subject,
    _repeated,
    _turned_down,
    _denied,
    _added,
    _known_attribute,
    _other_value,
    _announced,
)

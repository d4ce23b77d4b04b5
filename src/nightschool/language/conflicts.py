"""Decides how a new statement stands to an old one, from what the two say.

Each rule looks at two claims and gives a relation, or passes. The first to answer decides. Similarity never merges
or replaces: it can only raise a question, or cast doubt on a replacement.
"""

from collections.abc import Callable
from enum import Enum, auto
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from nightschool.language import claim_words as words
from nightschool.language.claim_words import EXCLUSIVE, LINKS, NUMBER, TIMES, VAGUE, WISHES, is_number, sort_of
from nightschool.language.claims import TEAM, Claim, read_claims
from nightschool.language.words import wording

UNRELATED = 0.2  # Below this cosine, a clash is more likely a misreading: "I moved to Figma", "I live in Rome".
REWORDED = 0.6  # From this cosine, a difference in vague words alone is a rewording.
BRIEF = 5  # In terms. Longer statements are alike whenever they share a topic.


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
    shared: frozenset[str]
    similarity: float
    whole: bool
    """Whether each claim is its whole statement, and so what the similarity describes."""

    def either(self, cue: str) -> bool:
        return cue in self.new.cues or cue in self.old.cues

    def differ(self, cue: str) -> bool:
        return (cue in self.new.cues) != (cue in self.old.cues)

    @property
    def changed(self) -> bool:
        return "changed" in self.new.cues

    @property
    def many_valued(self) -> bool:
        """Whether both have the same verb, of those that take many objects at once."""
        verbs = words.MANY_VALUED.intersection(self.new.value[:1], self.old.value[:1])
        return bool(verbs or "possession" in self.new.cues & self.old.cues) and not self.either("unique")

    @property
    def rivals(self) -> set[str]:
        """The sorts of which each claim names a different member."""
        return {sort for term in self.came if (sort := sort_of(term))} & set(map(sort_of, self.gone))

    @property
    def other_occasion(self) -> bool:
        """Whether each holds on its own condition: "for Go", "for Python"."""
        new, old = self.new.conditions, self.old.conditions
        return bool(new & self.came and old & self.gone)


@lru_cache(maxsize=1 << 12)
def relate(new: str, old: str, similarity: float) -> Relation:
    """How `new` stands to `old`. `similarity` is the cosine of their vectors, or 0.0 when there are none."""
    if wording(new) == wording(old):
        return SAME
    news, olds = read_claims(new), read_claims(old)
    found = [{_compare(a, b, similarity, len(news + olds) == 2) for b in olds} for a in news]
    # A condition in one clause may govern the rest, which then say less than they would alone.
    governed = len(olds) > len(news) and any(claim.conditions for claim in olds)
    if not governed and all(SAME in relations for relations in found):
        return SAME
    if any(REPLACES in relations for relations in found):
        # The loser goes whole, so it must say nothing else. One that announces a change is not the loser.
        losers = [olds] if any("changed" in claim.cues for claim in news) else [olds, news]
        says_more = any(len(claims) > 1 or "listed" in claims[0].cues for claims in losers)
        return UNSURE if says_more or 0 < similarity < UNRELATED else REPLACES
    return UNSURE if any(UNSURE in relations for relations in found) else BOTH


def _compare(new: Claim, old: Claim, similarity: float, whole: bool) -> Relation:
    a, b = new.terms, old.terms
    if new.about == old.about:  # A word of the subject may come again in the value.
        a, b = new.conditions.union(new.value), old.conditions.union(old.value)
    pair = Pair(new, old, a - b, b - a, new.terms & old.terms, similarity, whole)
    relation = next(filter(None, (rule(pair) for rule in _RULES)), BOTH)
    return UNSURE if relation is REPLACES and (pair.either("tentative") or not _one_subject(pair)) else relation


def _repeated(pair: Pair) -> Relation | None:
    """The same terms in the same roles, or less of an address."""
    new, old = pair.new, pair.old
    slack = VAGUE if pair.similarity >= REWORDED and not (pair.came & VAGUE and pair.gone & VAGUE) else frozenset()
    if pair.differ("instruction") and not pair.either("denied"):  # To say that you like a thing is to ask for it.
        slack |= WISHES
    less_detail = (
        new.slot == "location"
        and not old.conditions
        and not pair.either("denied")
        and new.value == old.value[: len(new.value)]
    )
    if pair.came - slack or (pair.gone - slack and not less_detail) or new.rejected - old.rejected:
        return None
    if new.slot != old.slot or not pair.shared or not _one_subject(pair) or new.cues & {"dated", "ended"}:
        return None
    if any(map(pair.differ, ("denied", "past", "tentative"))) or _roles_differ(pair):
        return None
    return SAME


def _other_subject(pair: Pair) -> Relation | None:
    """Claims about different things both hold, unless one takes over the other's part: "Raj does billing now"."""
    new, old = pair.new, pair.old
    if new.about <= old.terms and old.about <= new.terms:
        return None
    if not (new.about and old.about):
        return BOTH if new.slot and old.slot else _doubted(pair) or BOTH
    if any(map(is_number, new.about ^ old.about)) or new.slot or old.slot:
        return BOTH
    if new.value[:1] == old.value[:1] or all(map(is_number, new.value[:1] + old.value[:1])):
        return UNSURE if pair.changed and new.value == old.value and not pair.many_valued else BOTH
    return (_doubted(pair) if pair.shared or pair.rivals else None) or BOTH


def _turned_down(pair: Pair) -> Relation | None:
    """One names what the other chose, in order to reject it: "use spaces, not tabs"."""
    for a, b in ((pair.new, pair.old), (pair.old, pair.new)):
        if a.rejected and a.rejected <= b.terms and not a.rejected <= a.terms and "denied" not in a.cues | b.cues:
            if pair.other_occasion:
                return BOTH
            return REPLACES if b.terms <= a.terms | a.rejected and a.conditions <= b.terms else UNSURE
    return None


def _denied(pair: Pair) -> Relation | None:
    """One denies what the other affirms. To deny a narrower thing is only to make an exception."""
    if not pair.differ("denied"):
        return None
    no, yes = (pair.new, pair.old) if "denied" in pair.new.cues else (pair.old, pair.new)
    if no.terms and no.terms <= yes.terms:
        if no.slot != yes.slot and "ended" not in no.cues:  # "I'm not in Leeds", "I live in Leeds"
            return BOTH if no.slot and yes.slot else UNSURE
        ended = pair.changed and no is pair.new and no.value == yes.value
        return REPLACES if (no.terms == yes.terms and not _roles_differ(pair)) or ended else UNSURE
    if yes.terms <= no.terms or pair.other_occasion or (no.slot and yes.slot):
        return UNSURE if pair.changed and yes is pair.new and yes.terms <= no.terms else BOTH
    return _doubted(pair) or BOTH


def _added(pair: Pair) -> Relation | None:
    """An addition, or a second thing ruled out, leaves the old claim standing, unless that said "only"."""
    if "added" in pair.new.cues:
        return UNSURE if words.term("only") in pair.old.terms and pair.similarity > UNRELATED else BOTH
    return BOTH if pair.either("denied") and NUMBER not in pair.rivals else None


def _known_attribute(pair: Pair) -> Relation | None:
    """A second value for an attribute that holds one."""
    new, old = pair.new, pair.old
    if not (new.slot and old.slot) or pair.either("denied"):
        return None
    if new.slot != old.slot or new.about != old.about:
        return BOTH
    a, b = set(new.value), set(old.value)
    # One may only be more exact, as "north Leeds" is. A signature is word for word.
    if a == b or ((a < b or b < a) and new.slot != "signature" and (new.slot == "location" or not pair.changed)):
        return BOTH
    if new.conditions != old.conditions:
        return BOTH if pair.other_occasion and not pair.changed else UNSURE
    # People have two jobs or two sisters, the divorced are single, and a town lies in a country.
    may_have_both = (
        new.slot in ("job", "marital status")
        or new.about & words.SEVERAL_OF
        or bool(a & words.REGIONS) != bool(b & words.REGIONS)
    )
    return UNSURE if may_have_both and not pair.changed else REPLACES


def _other_number(pair: Pair) -> Relation | None:
    """Nothing differs but a number."""
    if _swapped(pair) != NUMBER:
        return None
    if pair.either("numbered") or (pair.either("past") and not pair.new.about):
        return UNSURE if pair.changed else BOTH
    several = (pair.many_valued and not pair.either("possession")) or pair.new.about & words.SEVERAL_OF
    may_have_both = several or pair.other_occasion or any(map(pair.either, ("indefinite", "denied", "past")))
    return UNSURE if (may_have_both and not pair.changed) or not pair.shared else REPLACES


def _other_choice(pair: Pair) -> Relation | None:
    """Nothing differs but a choice among things of one sort: "npm" for "pnpm", "Monday" for "Friday"."""
    if not (sort := _swapped(pair)):
        return None
    if pair.many_valued and sort not in EXCLUSIVE:
        return UNSURE if pair.changed and pair.other_occasion else BOTH
    if any((term, "for") in pair.new.links for term in pair.came):  # Another case, and not another choice.
        return UNSURE if pair.changed else BOTH
    if pair.changed or (not pair.other_occasion and (sort in EXCLUSIVE or pair.new.about & words.ONE_OF)):
        return REPLACES
    return BOTH if pair.other_occasion and sort not in EXCLUSIVE and not pair.new.about else UNSURE


def _other_value(pair: Pair) -> Relation | None:
    """The same words lead up to a different value."""
    new, old = pair.new, pair.old
    if not (pair.came and pair.gone) or new.about != old.about:
        return None
    if pair.many_valued:
        return None if (pair.changed or pair.rivals) and pair.shared - new.about - words.MANY_VALUED else BOTH
    named = pair.came & new.names and pair.gone & old.names
    only_names = pair.came <= new.names and pair.gone <= old.names
    bare = not pair.shared - new.about  # As in "my manager is X".
    if bare and new.about & words.ONE_OF and not pair.either("past"):
        if (only_names or words.term("favourite") in new.about) and _shape(new) == _shape(old):
            return REPLACES
        if len(new.value) == len(old.value) and not (pair.came & new.names or pair.gone & old.names):
            return UNSURE
    if not (bare or new.value[:1] == old.value[:1]) or (pair.other_occasion and new.value != old.value):
        return None
    if only_names and pair.changed and len(pair.shared) > 1:
        return UNSURE if pair.either("instruction") or pair.either("past") else REPLACES
    if new.about and (named or pair.either("unique")):
        return BOTH if new.about <= words.SEVERAL_OF else UNSURE
    # One plain word for another is how lists go: "the logo is blue", "the logo is round".
    return BOTH if len(pair.came) == len(pair.gone) == 1 and not (named or pair.changed) else None


def _doubted(pair: Pair) -> Relation | None:
    """Differently worded, but alike enough, given the signs of a clash, to be worth a question."""
    new, old = pair.new, pair.old
    if (pair.either("numbered") and not pair.changed) or (pair.either("past") and not pair.differ("past")):
        return None
    if not pair.differ("denied") and not pair.changed and not (pair.came - VAGUE and pair.gone - VAGUE):
        return None  # One only says more than the other.
    if pair.other_occasion and not pair.changed and new.value != old.value and new.value[:-1] == old.value[:-1]:
        return None  # "Tabs for Go", "spaces for Python"
    # With no model, the share of terms in common stands in for similarity.
    likeness = pair.similarity or 2 * len(pair.shared) / (len(new.terms) + len(old.terms) or 1)
    return UNSURE if any(likeness >= least and shows(pair) for least, shows in _SIGNS) else None


def _one_subject(pair: Pair) -> bool:
    """Whether both are surely about the same thing. An instruction, or "we", may be about whatever it mentions."""
    new, old = pair.new, pair.old
    if new.about == old.about:
        if pair.differ("instruction"):  # It speaks to our habits and to my wishes, but not to what I do myself.
            return TEAM in (new.subject, old.subject) or not (new.terms | old.terms).isdisjoint(WISHES)
        return bool(new.about) or new.subject == old.subject
    return not (new.about and old.about) and new.about <= old.terms and old.about <= new.terms


def _roles_differ(pair: Pair) -> bool:
    """Whether shared terms play different parts: "French to English", "English to French"."""
    new, old = pair.new, pair.old
    for (a, link), (b, other) in product(new.links, old.links):
        if a == b and (b, link) not in old.links and LINKS[link][0] == LINKS[other][0] and LINKS[link] != LINKS[other]:
            return True
    ordered = pair.either("listed") or "directed" in new.cues & old.cues or len(new.names) > 1
    ordered = ordered or sum(map(is_number, pair.shared)) > 1
    return ordered and [t for t in new.value if t in pair.shared] != [t for t in old.value if t in pair.shared]


def _brief(pair: Pair) -> bool:
    return pair.whole and max(len(pair.new.terms), len(pair.old.terms)) <= BRIEF


def _other_unit(pair: Pair) -> bool:
    new, old = pair.new.units, pair.old.units
    return bool(new and old) and new.isdisjoint(old)


def _shape(claim: Claim) -> set[tuple[object, ...]]:
    """What kind of value it has, which differs in "my boss is Priya", "is in Paris" and "is Irish"."""
    linked = {term for term, link in claim.links if link not in words.AUXILIARIES}
    return {(term in claim.names, term in linked, term in words.DESCRIPTIONS, sort_of(term)) for term in claim.value}


def _swapped(pair: Pair) -> str | None:
    """The one sort to which every differing term belongs, if there is one."""
    sorts = set(map(sort_of, pair.came | pair.gone))
    return sorts.pop() if len(sorts) == 1 and pair.came and pair.gone else None


# In order: the first to answer decides.
_RULES = (
    _repeated,
    _other_subject,
    _turned_down,
    _denied,
    _added,
    _known_attribute,
    _other_number,
    _other_choice,
    _other_value,
    _doubted,
)

# Signs of a clash, each with the similarity from which it is worth a question. The figures weigh replacements
# found in `training/pairs.tsv` against questions raised among nearest neighbours in `training/statements`.
_SIGNS: tuple[tuple[float, Callable[[Pair], object]], ...] = (
    (0.30, lambda pair: pair.rivals & EXCLUSIVE - TIMES and "instruction" in pair.new.cues & pair.old.cues),
    (0.38, lambda pair: pair.rivals - TIMES - {NUMBER} and (pair.shared or pair.came & words.TOOLS) and pair.whole),
    (0.48, lambda pair: pair.changed and "instruction" not in pair.new.cues),
    (0.50, lambda pair: NUMBER in pair.rivals and not _other_unit(pair) and pair.whole),
    (0.50, lambda pair: pair.new.about and pair.new.about == pair.old.about and not pair.either("indefinite")),
    (0.55, lambda pair: pair.changed or pair.rivals),
    (0.55, lambda pair: pair.shared and pair.came & pair.new.names and pair.gone & pair.old.names),
    (0.55, lambda pair: pair.differ("denied") and _brief(pair) and pair.shared - WISHES),
    (0.65, _brief),
)

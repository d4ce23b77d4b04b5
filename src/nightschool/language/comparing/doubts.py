"""Finds the signs that two differently worded claims may clash. A doubt raises a question, and decides nothing."""

from collections.abc import Callable

from nightschool.language.comparing import claim_words as words
from nightschool.language.comparing.claim_pairs import Pair
from nightschool.language.comparing.claim_words import EXCLUSIVE, NUMBER, TIMES, WISHES, is_number
from nightschool.language.comparing.paraphrase_words import OPPOSITES, PERIODS, REVERSING
from nightschool.language.comparing.paraphrases import align

RECAST = 0.5  # From this cosine, statements in different frames are worth lining up word by word.
BRIEF = 5  # In terms. Longer statements are alike whenever they share a topic.
_INDENT = words.terms("indent")


def may_clash(pair: Pair) -> bool:
    """Whether they are alike enough, given the signs of a clash, to be worth a question."""
    new, old = pair.new, pair.old
    if (pair.either("numbered") and not pair.changed) or (pair.either("past") and not pair.differ("past")):
        return False
    if "past" in old.cues and "will" in new.value[:1] and not pair.shared:
        return False  # What happened, and another thing that is to come.
    if not pair.differ("denied") and not pair.changed and not (pair.came and pair.gone):
        return False  # One only says more than the other.
    if pair.other_occasion and not pair.changed and new.value != old.value and new.value[:-1] == old.value[:-1]:
        return False  # "Tabs for Go", "spaces for Python"
    # With no model, the share of terms in common stands in for similarity.
    likeness = pair.similarity or 2 * len(pair.shared) / (len(new.terms) + len(old.terms) or 1)
    return any(likeness >= least and shows(pair) for least, shows in _SIGNS)


def differ_in_one_thing(pair: Pair) -> bool:
    """Whether, in whatever frames, the two differ in one thing that may decide between them."""
    new, old = pair.new, pair.old
    if pair.similarity < RECAST or not pair.whole or pair.either("added"):
        return False
    matched, came, gone, _ = align(new, old)
    if came | gone <= REVERSING:  # What differs is a denial, the tense or the roles.
        return len(matched) > 1 and bool(came | gone or pair.differ("denied") or not pair.either("denied"))
    if not len(came) == len(gone) == 1 or pair.either("denied"):
        return False
    if came | gone <= PERIODS:
        return any(is_number(word.root) for word, _ in matched)
    recast = new.about != old.about and not (came <= new.about and gone <= old.about)
    named = came <= new.names | new.about and gone <= old.names | old.about and recast and len(matched) > 1
    return (named or came | gone in OPPOSITES) and not pair.other_occasion


def _brief(pair: Pair) -> bool:
    return pair.whole and max(len(pair.new.terms), len(pair.old.terms)) <= BRIEF


def _other_indent(pair: Pair) -> bool:
    """Tabs and spaces are rivals with no word in common, unless one is for a case of its own: "in Makefiles"."""
    return "tabs" in pair.rivals and pair.either("instruction") and pair.new.conditions | pair.old.conditions <= _INDENT


def _other_unit(pair: Pair) -> bool:
    new, old = pair.new.units, pair.old.units
    return bool(new and old) and new.isdisjoint(old)


# Signs of a clash, each with the similarity from which it is worth a question. The figures weigh replacements
# found in `training/pairs.tsv` against questions raised among nearest neighbours in `training/statements`.
_SIGNS: tuple[tuple[float, Callable[[Pair], object]], ...] = (
    (0.00, _other_indent),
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

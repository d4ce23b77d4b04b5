"""Decides how a new statement stands to an old one, from what the two say.

Each rule looks at two claims and gives a relation, or passes. The first to answer decides. Similarity never merges
or replaces: it can only raise a question, or cast doubt on a merge or a replacement.
"""

import re
from enum import Enum, auto
from functools import lru_cache

from nightschool.language.comparing import claim_words as words
from nightschool.language.comparing.claim_pairs import Pair
from nightschool.language.comparing.claim_words import CONTRARY, EXCLUSIVE, NUMBER, is_number, sort_of
from nightschool.language.comparing.claims import DATE_NOTE, TEAM, Claim, read_claims
from nightschool.language.comparing.doubts import differ_in_one_thing, may_clash
from nightschool.language.comparing.paraphrases import rewords, roles_differ
from nightschool.language.words import wording

UNRELATED = 0.2  # Below this cosine, a clash is more likely a misreading: "I moved to Figma", "I live in Rome".
_RESIGNED = re.compile(rf"i {words.HELPERS}(?:quit|left) my job")
_GIVEN_UP = re.compile(
    r"\bwe(?:'re|'ve| are| have)? (?:(?:dropp|ditch|replac)(?:ed|ing)|no longer us(?:e|ing)|stopped using"
    r"|(?:switch|migrat|mov)(?:ed|ing) (?:away )?(?:from|off)) "
    r"(?!(?:the|an?|our|my)\b)(\w[\w.+-]*\w)(?P<where> (?:in|on) )?"
)
_CHOSEN = (
    r"(?<!not )(?<!n't )(?<!never )(?<!longer )(?<!stopped )"
    r"\b(?:us(?:es?|ing)|(?:go|going|went) with|chose|picked|(?:switched|migrated) (?:from \S+ )?to|(?:run|host)s? on)"
)


class Relation(Enum):
    SAME = auto()
    """The new one adds nothing."""
    REPLACES = auto()
    """They cannot both hold."""
    UNSURE = auto()
    BOTH = auto()


SAME, REPLACES, UNSURE, BOTH = Relation


@lru_cache(maxsize=1 << 12)
def relate(new: str, old: str, similarity: float) -> Relation:
    """How `new` stands to `old`. `similarity` is the cosine of their vectors, or 0.0 when there are none."""
    relation = _relate(DATE_NOTE.sub("", new), DATE_NOTE.sub("", old), similarity)
    # "Tomorrow" said on two days is two dates, and merging would lose the later.
    dates = {tuple(DATE_NOTE.findall(text)) for text in (new, old)} - {()}
    return UNSURE if relation is SAME and len(dates) > 1 else relation


def _relate(new: str, old: str, similarity: float) -> Relation:
    if wording(new) == wording(old):
        return SAME
    news, olds = read_claims(new), read_claims(old)
    found = [{_compare(a, b, similarity, len(news + olds) == 2) for b in olds} for a in news]
    # A condition in one clause may govern the rest, which then say less than they would alone.
    governed = len(olds) > len(news) and any(claim.conditions for claim in olds)
    if not governed and all(SAME in relations for relations in found):
        return SAME
    if (given_up := _given_up(new, old)) is REPLACES:
        return REPLACES
    if any(REPLACES in relations for relations in found):
        # The loser goes whole, so it must say nothing else. One that announces a change is not the loser.
        losers = [olds] if any("changed" in claim.cues for claim in news) else [olds, news]
        says_more = any(len(claims) > 1 or "listed" in claims[0].cues for claims in losers)
        return UNSURE if says_more or 0 < similarity < UNRELATED else REPLACES
    return UNSURE if given_up or any(UNSURE in relations for relations in found) else BOTH


def _given_up(new: str, old: str) -> Relation | None:
    """One drops by name what the other chose. That ends the choice, unless it was for another purpose or says more."""
    dropped = _GIVEN_UP.search(new.lower().replace("’", "'"))
    if not dropped or not re.search(rf"{_CHOSEN} {re.escape(dropped[1])}(?![\w-])", old.lower()):
        return None
    news, (chosen, *more) = read_claims(new), read_claims(old)
    covered = chosen.conditions - {words.term(dropped[1])} <= frozenset().union(*(claim.terms for claim in news))
    alone = not (more or dropped["where"] or chosen.cues & {"listed", "denied"})
    if not (covered and alone and chosen.subject == TEAM):
        return UNSURE
    return REPLACES if chosen.conditions or not any(claim.conditions for claim in news) else UNSURE


def _compare(new: Claim, old: Claim, similarity: float, whole: bool) -> Relation:
    a, b = new.terms, old.terms
    if new.about == old.about:  # A word of the subject may come again in the value.
        a, b = new.conditions.union(new.value), old.conditions.union(old.value)
    pair = Pair(new, old, a - b, b - a, new.terms & old.terms, similarity, whole)
    relation = next(filter(None, (rule(pair) for rule in _RULES)), BOTH)
    if relation is BOTH and differ_in_one_thing(pair):
        return UNSURE
    # To allow one choice is not to rule out another.
    weak = pair.either("tentative") or (pair.either("optional") and not pair.differ("denied") and not new.slot)
    return UNSURE if relation is REPLACES and (weak or not pair.one_subject) else relation


def _repeated(pair: Pair) -> Relation | None:
    """A paraphrase, or the same value for a known attribute, or less of an address."""
    new, old = pair.new, pair.old
    if new.cues & {"dated", "ended"} or new.rejected - old.rejected or pair.differ("tentative") or pair.differ("ended"):
        return None
    if new.slot and old.slot and new.slot != old.slot:
        return None
    if new.slot not in (None, "signature") and (new.subject, new.slot, new.about) == (old.subject, old.slot, old.about):
        less_exact = new.slot == "location" and not pair.either("denied") and not old.conditions
        same_value = new.value == (old.value[: len(new.value)] if less_exact else old.value)
        if new.value and same_value and new.conditions == old.conditions and not pair.differ("denied"):
            return SAME
    return SAME if not pair.differ("optional") and rewords(new, old, pair.similarity) else None


def _other_manner(pair: Pair) -> Relation | None:
    """Opposite wishes about replies, however each is put: "I like short answers", "be detailed"."""
    if pair.either("denied") or pair.either("added") or (pair.came | pair.gone) - words.ASKING - CONTRARY.keys():
        return None
    for claim in (pair.new, pair.old):
        wished = claim.terms & words.REPLYING and (claim.terms & words.WISHES or claim.about & words.REPLYING)
        if not (wished or "instruction" in claim.cues):
            return None
    opposed = {term for manner in pair.came for term in CONTRARY.get(manner, ())}
    if not opposed & pair.gone:
        return None
    return REPLACES if pair.old.terms & CONTRARY.keys() <= opposed else UNSURE


def _overtaken(pair: Pair) -> Relation | None:
    """News that ends a known attribute, or may, and gives no new value: "I quit my job", "I eat fish now"."""
    new, old = pair.new, pair.old
    if not pair.changed or new.slot or (new.subject, new.about) != (old.subject, old.about) or "denied" in old.cues:
        return None
    if "instruction" in new.cues or new.terms.isdisjoint(words.BEARS_ON.get(old.slot or "", ())):
        return None
    if old.slot == "employer" and _RESIGNED.match(new.said) and new.terms - old.terms == {"job"}:
        return REPLACES
    # To give up fish suits any diet, and one joins a gym, a queue or one's own employer with no change of job.
    joined = words.term("join") in new.value[:1]
    harmless = not pair.came & new.names if joined else old.slot == "diet" and "denied" in new.cues
    return None if harmless else UNSURE


def _other_subject(pair: Pair) -> Relation | None:
    """Claims about different things both hold, unless one takes over the other's part: "Raj does billing now"."""
    new, old = pair.new, pair.old
    if new.about <= old.terms and old.about <= new.terms:
        return None
    if not (new.about and old.about):
        return BOTH if new.slot and old.slot else _doubted(pair) or BOTH
    if any(map(is_number, new.about ^ old.about)) or new.slot or old.slot:
        return BOTH
    if pair.changed and pair.rivals and new.about < old.about:  # "The intro" may be short for "the intro class".
        return UNSURE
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
    new, old = pair.new, pair.old
    no, yes = (new, old) if "denied" in new.cues else (old, new)
    if no.terms and no.terms <= yes.terms:
        if no.slot != yes.slot and "ended" not in no.cues:  # "I'm not in Leeds", "I live in Leeds"
            return BOTH if no.slot and yes.slot else UNSURE
        owned = "sold" in no.said.split() and yes.value[1:] == no.value and words.OWNING.intersection(yes.value[:1])
        ended = pair.changed and no is pair.new and (no.value == yes.value or owned)
        return REPLACES if (no.terms == yes.terms and not roles_differ(new, old)) or ended else UNSURE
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
        moved = pair.changed and {new.slot, old.slot} == {"address", "location"} and new.about == old.about
        return UNSURE if moved and not pair.shared else BOTH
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
    if pair.swapped != NUMBER:
        return None
    if pair.either("numbered") or (pair.either("past") and not pair.new.about):
        return UNSURE if pair.changed else BOTH
    several = (pair.many_valued and not pair.either("possession")) or pair.new.about & words.SEVERAL_OF
    if pair.differ("possession") and pair.new.about != pair.old.about:  # "My cat is 14", "I have 2 cats"
        return UNSURE
    may_have_both = several or pair.other_occasion or any(map(pair.either, ("indefinite", "denied", "past")))
    return UNSURE if (may_have_both and not pair.changed) or not pair.shared else REPLACES


def _other_choice(pair: Pair) -> Relation | None:
    """Nothing differs but a choice among things of one sort: "npm" for "pnpm", "Monday" for "Friday"."""
    if not (sort := pair.swapped):
        return None
    if pair.many_valued and sort not in EXCLUSIVE:
        return UNSURE if pair.changed and pair.other_occasion else BOTH
    if any((term, "for") in pair.new.links for term in pair.came):  # Another case, and not another choice.
        return UNSURE if pair.changed else BOTH
    in_it = all((term, "in") in pair.new.links for term in pair.came)
    if sort == "english" and in_it and "instruction" in pair.new.cues and words.SAYING.intersection(pair.new.value[:1]):
        return REPLACES  # A reply is in one language, though a team may write in several.
    if pair.changed or (not pair.other_occasion and (sort in EXCLUSIVE or pair.new.about & words.ONE_OF)):
        return REPLACES
    # "In Python" may be the choice itself, but "on Mondays" and "in France" say when a thing holds.
    occasion = pair.other_occasion and sort not in EXCLUSIVE and not pair.new.about
    return BOTH if occasion and not (pair.came <= words.TOOLS or sort == "english") else UNSURE


def _several_changes(pair: Pair) -> Relation | None:
    """An announced change that swaps like for like throughout: "Thursdays at 7 now" for "Tuesdays at 6"."""
    sorts = set(map(sort_of, pair.came | pair.gone))
    return (
        REPLACES
        if pair.changed and sorts == pair.rivals and pair.shared and len(sorts) > 1 and not pair.many_valued
        else None
    )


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
    return UNSURE if may_clash(pair) else None


def _shape(claim: Claim) -> set[tuple[object, ...]]:
    """What kind of value it has, which differs in "my boss is Priya", "is in Paris" and "is Irish"."""
    linked = {term for term, link in claim.links}
    return {(term in claim.names, term in linked, term in words.DESCRIPTIONS, sort_of(term)) for term in claim.value}


# In order: the first to answer decides.
_RULES = (
    _repeated,
    _other_manner,
    _overtaken,
    _other_subject,
    _turned_down,
    _denied,
    _added,
    _known_attribute,
    _other_number,
    _other_choice,
    _several_changes,
    _other_value,
    _doubted,
)

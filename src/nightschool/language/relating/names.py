"""Tells the name of a thing from any other run of words. In doubt it is none, since a wrong triple spreads."""

import re

from nightschool.language.comparing.claim_words import PAST, VERBS, term, word_set
from nightschool.language.words import STOP_WORDS

_LONGEST = 4  # Words.
_DETERMINER = re.compile(r"(?:the|an?|our|every|each|both) (?=\S)", re.I)
_WORD = re.compile(r"[.@#]?[^\W_][\w.+#/@&-]*(?:'[A-Z]\w+)?")
_LIST = re.compile(r",? and (?:also )?(?:on )?|, | as well as ")
_NOT_IN_A_NAME = STOP_WORDS | word_set(
    """always never maybe perhaps sometimes often seldom still already almost even yet ever please pls let lets well
    everything something nothing anything everyone someone anyone everybody somebody nobody none one ones many much
    several every another either neither whatever whoever whichever whether lot lots bit less least enough way ways
    like unlike without within across per via plus except though although else rather quite might may must shall
    think thinks thought believe believes say says said claim claims reckon reckons suspect suspects guess heard hear
    hope hopes wish doubt doubts denies insists assume assumes suppose imagine pretend ensure verify confirm prove
    seems seem according false true wrong old former previous ex next last following given current whole entire
    today tomorrow tonight yesterday soon later again two three four five six ten twice"""
)
_ALSO_NAMES = word_set("family supply assembly italy july emily kelly sally billy molly lily holly fly daily weekly")
# Alone, these name nothing that lasts: they belong to the task at hand, or to a figure of speech.
_VAGUE = word_set(
    """answer question problem solution result output input function method code script program class file line
    array list string number value variable loop example error bug issue test text sentence word message email
    page image table column row task thing stuff idea plan reason point rest case context situation circumstance
    time luck weather mood life love success outcome choice decision price cost people person man woman guy
    attention care patience practice effort work help money fun sense mind heart fumes shots home night day week
    weekend morning evening faith hope trust fear volumes truth pressure stress coffee memory lie"""
)
# After one of these, "calls" or "leads" was a noun: "Phone calls cost money".
_VERBS_AFTER_NOUNS = word_set("cost take go come get make need last arrive happen end begin look matter mean drop fail")
# "Billing is a mess" is an opinion, and names no kind of thing.
_OPINIONS = word_set(
    """mess nightmare pain joke disaster shame pity blast joy pleasure delight genius idiot legend star lifesaver
    must priority mystery challenge struggle waste breeze dream hassle headache bottleneck blocker concern risk
    mistake failure win bonus beast gem liar fool jerk hero saint bargain steal rip-off scam gift blessing curse
    chore drag bore slog grind trap option possibility start fan changer game-changer good great bad nice terrible
    awful amazing awesome huge big real total complete little tough hard easy better best worst perfect wonderful
    fantastic beautiful lovely cool tricky busy long slow poor fine solid strong major serious different new
    excellent classic choice holiday typo duplicate guess fire box no-go no-brainer"""
)


def names_in(phrase: str) -> list[str]:
    """Each name in a list such as "Postgres, Redis and the queue", or none if any part is something else."""
    found = [_name(part) for part in _LIST.split(phrase)]
    is_list = "," not in phrase or re.search(r" and [^,]+$", phrase)
    return found if all(found) and is_list else []


def is_proper(name: str) -> bool:
    """Whether its spelling alone shows that it is a name."""
    return not name.replace(" ", "").isalpha() or not name.islower()


def is_kind(name: str) -> bool:
    said = name.lower().split()
    return len(said) < _LONGEST and not any(_is_among(word, _OPINIONS) for word in said) and not said[-1].endswith("ed")


def _name(phrase: str) -> str:
    article = _DETERMINER.match(phrase)
    name = phrase[article.end() :] if article else phrase
    said = re.sub(r"(?<=[a-z] )(?:of|de|van|von|&) (?=[A-Z])", "", name).split() if name[:1].isupper() else name.split()
    if not 0 < len(said) <= _LONGEST or not all(map(_may_be_in_name, said)) or not said[0].strip("0123456789.,"):
        return ""
    if all(_is_among(word, _VAGUE) for word in said) or said[0] in _VERBS_AFTER_NOUNS:
        return ""
    if len(said) == 1:
        return name
    # "Check billing ..." gives an order, and "Tom knows billing ..." reports.
    orders = not article and term(said[0].lower()) in VERBS and not said[0].endswith(("s", "ing")) and said[1].islower()
    reports = any(word in PAST or (word.endswith(("s", "ed")) and term(word) in VERBS) for word in said[1:-1])
    return "" if reports or (orders and said[0][0].isupper() and said[-1] not in ("team", "service")) else name


def _may_be_in_name(word: str) -> bool:
    low = word.lower()
    adverb = low.endswith("ly") and low not in _ALSO_NAMES
    small = low in _NOT_IN_A_NAME and word not in ("IT", "US", "A")
    return bool(_WORD.fullmatch(word)) and not adverb and not small


def _is_among(word: str, listed: frozenset[str]) -> bool:
    """In the singular or the plural. A stem would take in too much: "pricing" names a service, and "price" nothing."""
    return word.lower() in listed or word.lower().removesuffix("s") in listed

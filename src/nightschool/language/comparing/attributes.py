"""Recognises the attributes that hold one value at a time, such as a name, a location or an employer."""

import re

from nightschool.language.comparing import claim_words as vocabulary
from nightschool.language.comparing.claim_words import EMPTY, HELPERS, NOT_NAMES, SORT, any_of, term

_ASIDE = re.compile(r", | (?:from|and) ")
_COPULA = re.compile(r"(?:is|(?:has )?changed to) (?P<value>.+)")

_IS = r"(?:am|is|are)"
_ADJECTIVE = (
    rf"(?!{any_of(vocabulary.NAMES_LIKE_ADJECTIVES)})\w{{4,}}(?:ian|ean|can|ese|ish|ist|tic|gic|ing|[a-z]ed|ive)\b"
)
_PLACE = r"(?P<value>(?!(?:an?|my|our|fear|hope|pain|denial|constant|sin|meetings|\d\w*)\b)\w.*)"
_STREET = r"(?:st(?:reet)?|r(?:oa)?d|ave(?:nue)?|lane|drive|way|close|court|place|terrace|square|boulevard|crescent)"
# Each attribute's ways of being said, from the verb on.
_SLOTS = [
    (slot, re.compile(rf"{HELPERS}(?:{pattern})$"))
    for slot, pattern in [
        ("name", rf"(?:call me|refer to me as|address me as|go(?:es)? by|{_IS} (?:called|named)) (?P<value>.+)"),
        ("name", r"(?:can|may) call me (?P<value>.+)"),
        ("name", rf"am (?!{_ADJECTIVE})(?P<value>(?P<proper>\D+))"),
        ("address", rf"(?:lives?|resides?|moved) (?:at|to) (?P<value>\d+[a-z]?,? (?:[\w'.-]+ ){{1,3}}{_STREET}\b.*)"),
        ("location", rf"(?:lives?|resides?|{_IS} living)(?: in an? [\w -]+?| alone| with [\w ]+?)? in {_PLACE}"),
        ("location", rf"{_IS} (?:currently )?(?:based|located|headquartered) (?:in|out of) {_PLACE}"),
        ("location", rf"(?:moved|relocated|emigrated)(?: back| house| home| over)? to (?P<proper>{_PLACE})"),
        ("employer", rf"(?:works?|{_IS} (?:working|employed)) (?:at|for|by) (?P<value>(?P<proper>.+))"),
        ("employer", r"started at (?P<value>(?P<proper>.+))"),
        ("job", rf"(?:works? as|{_IS} working as|promoted to) (?P<value>.+)"),
        ("job", rf"{_IS} an? (?P<value>(?:[\w-]+ ){{0,2}}(?:{any_of(vocabulary.JOBS.split())})(?: at .+)?)"),
        ("age", r"(?:am|turned|is(?=.*old$)) (?P<value>\d\d?)(?: years? old)?"),
        ("diet", rf"(?:{_IS}|went|gone|became) (?:an? )?(?P<value>vegan|vegetarian|pescatarian|omnivore|carnivore)"),
        ("marital status", rf"(?:{_IS} )?(?P<value>single|engaged|married|divorced|widowed|separated)"),
        ("signature", r"(?:always )?sign(?: \w+){0,2} (?:as|with) (?P<value>.+)"),
    ]
]
# "My X is ..." states a known attribute when X ends in one of these.
SLOT_NOUNS = ("name", "location", "employer", "job", "age", "address", "phone", "email")
# What a value must hold, for the attributes that have a shape: "my phone is broken" gives no number.
_SHAPES = {
    "name": re.compile(rf"^(?!.*\b(?:{any_of(NOT_NAMES | EMPTY)})(?!\S))[^\W\d_]+(?:(?:[ '-]|\. )[^\W\d_]+){{0,3}}$"),
    "employer": re.compile(r"^(?!(?:night|weekends?|home|fun|free|myself|\d+)\b)"),
    "location": re.compile(r"^(?!.*timezone)"),
    "age": re.compile(r"\d"),
    "address": re.compile(r"\d"),
    "phone": re.compile(r"\d{3}"),
    "email": re.compile("@"),
}


def read_attribute(head: str, thing: str, proper: frozenset[str]) -> tuple[str | None, str, bool]:
    """The known attribute that the predicate states, if any, its value, and whether that reading is plain."""
    noun = thing.rpartition(" ")[2]
    for slot, pattern in [(noun, _COPULA), *_SLOTS] if noun in SLOT_NOUNS else _SLOTS:
        match = pattern.match(head)
        core = _ASIDE.split(match["value"], 1)[0] if match else ""
        if match and core and (slot not in _SHAPES or _SHAPES[slot].search(core)):
            words = core.removeprefix("the ").split() or [""]
            if slot == "location" and term(words[0]) in SORT:  # "I moved to Linux"
                break
            # Only a capital tells "I'm Ana" from "I'm tired", and "I moved to Oslo" from "I moved to decaf".
            needs_capital = "proper" in pattern.groupindex or match["value"].startswith("the ")
            plain = not needs_capital or words[-1 if slot == "name" else 0] in proper
            plain |= slot == "location" and core in vocabulary.PLACES
            if plain or slot != "name":
                return slot, match["value"], plain
    return None, head, True

"""Reads a statement as a claim: whom it is about, which attribute, what value, and on what conditions."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from nightschool.language import claim_words as vocabulary
from nightschool.language.claim_words import AUXILIARIES, EMPTY, NOT_NAMES, PAST, TOOLS, VERBS, term
from nightschool.language.words import fold

USER, TEAM = "user", "team"
LONGEST_SUBJECT = 12  # In words: room for a title such as "the head of the school of music and drama".
MOST_CLAUSES = 4  # Clauses are compared in pairs, so the rest of a long text stays in its last one.


class Claim(NamedTuple):
    subject: str
    """`user`, `team`, or the person or thing named, in lower case."""
    attribute: str | None
    """A known attribute ("location"), a possessed thing ("desk"), or both ("sister location")."""
    slot: str | None
    """The known attribute alone, which holds one value at a time."""
    about: frozenset[str]
    """The terms of the grammatical subject; none for I, we and instructions."""
    value: tuple[str, ...]
    """The terms of what is said about it, in order."""
    conditions: frozenset[str]
    """The terms that say when, where or for whom it holds."""
    rejected: frozenset[str]
    """The terms of what it turns down: "tabs" in "spaces, not tabs"."""
    names: frozenset[str]
    """The terms that were capitalised."""
    cues: frozenset[str]
    """The keys of `_CUES` and `_TRAITS` that apply, and `denied`, `past` and `instruction`."""

    @property
    def terms(self) -> frozenset[str]:
        return self.about.union(self.value, self.conditions)


def _any(words: str) -> str:
    return "|".join(words.split())


_CONTRACTIONS = [
    (re.compile(pattern), plain)
    for pattern, plain in {
        r"\bcan'?t\b": "can not",
        r"\bwon't\b": "will not",
        r"\b(do|does|did|is|are|was|has|have|should|would|must)n'?t\b": r"\1 not",
        r"\bi'?m\b": "i am",
        r"'re\b": " are",
        r"'ve\b|(?<=\bi)ve\b": " have",
        r"'ll\b": " will",
        r"'d\b": " would",
        r"\b(it|that|he|she|there|name)'s\b": r"\1 is",
        r"'s\b": "",
    }.items()
]
_PHRASES = [(re.compile(rf"(?<!\w)(?:{phrase})(?!\w)"), word) for phrase, word in vocabulary.PHRASES.items()]
_PHRASES += [(re.compile(phrase), word) for phrase, word in vocabulary.NUMBER_FORMS.items()]
_FILLER = re.compile(
    r"^(?:(?:hi|hey|hello|oh|ok|okay|so|well|yeah|yes|and|but|btw|fyi|by the way|for context|just so you know|note that"
    r"|remember that|honestly|personally|please|pls)\b[ ,:!]*)+|,? \b(?:please|pls|btw|tbh|lol|thanks|by the way)$"
)
# Words that say how a statement stands to earlier ones. They are noted and taken out.
_CUES = {
    "dated": re.compile(r"\b(?:yesterday|last (?:week|month|year|night)|\w+ (?:days?|weeks?|months?) ago)\b"),
    "temporary": re.compile(r"\b(?:for now|right now|today|tonight|this (?:week|month|once)|at the moment)\b"),
    "changed": re.compile(
        r"^(?:sorry|actually|correction|update|wait|no(?=,)|scratch that|change of plans?|(?:it )?turns out)\b[,:]?"
        r"|\b(?:from (?:now|here) on|going forwards?|in (?:the )?future|these days|nowadays|any ?more|after all|now"
        r"|instead(?! of)|recently|again|(?<=my )new|(?<=our )new|(?<=^the )new|just(?= \w+ed\b))\b"
    ),
    "added": re.compile(r"\b(?:also|as well(?! as)|too$|in addition|additionally)\b"),
}
# These are noted and left in.
_TRAITS = {
    "changed": re.compile(
        r"\b(?:(?:switch|chang|mov|relocat|migrat|upgrad|downgrad|renam|rebrand|reschedul|postpon|extend|increas|rais"
        r"|reduc|lower|replac|promot|transferr|push|bump|turn|join|start|retir|divorc)ed|switching|moving|became"
        r"|(?:went|gone) (?:up|down|back)|cut to|(?:am|are|is) back|got (?:married|engaged|a new)|took over|come to"
        r"|broke up|(?:switch|change) (?:\w+ ){0,3}to)\b"
    ),
    "added": re.compile(r"\b(?:another|other|a second)\b"),
    "listed": re.compile(r"\w, \w|\b(?:and|or|but|because|who|which)\b|[;&]"),
    "unique": re.compile(r"\b(?:only|the \w+ of)\b"),
    "directed": re.compile(rf"\b(?:{'|'.join(vocabulary.DIRECTED)})\b"),
}
_ENDED = re.compile(
    r"\b(?:no longer|no more(?! than)|(?<!am )(?<!is )(?<!are )used to|stop(?:ped)?(?= \w+ing\b)|stopped|quit|ditched"
    r"|(?:gave|given) up(?: on)?|dropped(?! out| to)|sold|left(?!-| hand)|cancell?ed|discontinued|got rid of)\b"
)
_NEGATION = re.compile(r"\b(?:not|never|no|avoids?|skip)\b")
_REJECTED = re.compile(
    r"(?:,? \b(?:instead of|rather than)|(?:,| and| but) not|(?<=ed) from(?=.* to )) (?P<what>.+?)(?=,| to | for |$)"
)
_PREFERRED = re.compile(r"(?P<kept>\bprefers? (?!to )[^,]+?) (?:to|over) (?P<what>.+?)(?=,| for |$)")
_FRONTED = re.compile(r"(?P<when>(?:when|whenever|if|unless|for|in|on|at|during|with|before|after)\b[^,]*), ")
_CONDITION = re.compile(r" (?=(?:when|whenever|if|unless|while|during|except|for|in|on|at|with|every|each)\b)")
_CLAUSE = re.compile(
    r"(?:(?<!\bdr)(?<!\bm[rs])(?<!\bmrs)(?<!\b\w)[.!]|[;,]| [-–—]|,? (?:and|but|so)) "
    r"(?=(?:i|we|my|our|it|call me|never|always|do not)\b)"
)
_TOKEN = re.compile(r"-?\d+(?:[.:,/-]\d+)*(?:[ap]m)?|\w+(?:[@./-]\w+)*[+#]*|[^\w\s,.;:!'\"“”()-]")
_CAPITALISED = re.compile(r"\b[^\W\d_a-z][^\W\d_]*(?:-\w+)?")
_SPEAKER = re.compile(r"(i|we|you)\b ?")
_OWNER = {"i": USER, "my": USER, "you": USER, "we": TEAM, "our": TEAM}
_ROLE_LAST = re.compile(r"(?!(?:my|our|i|we|it|this|that) )(.{1,40}?) (is|are)( not)? ((?:my|our) \w+(?: \w+){0,2})$")
_PET = re.compile(r"(?:i have|(we) have) an? (\w+) (?:called|named) ")

_IS = r"(?:am|is|are)"
_PLACE = r"(?P<value>(?!(?:an?|my|our|fear|hope|pain|denial|constant|sin|\d+)\b)\w.*)"
# Each attribute's ways of being said, from the verb on.
_SLOTS = [
    (slot, re.compile(rf"(?:(?:have|has|do|does|still|currently|got|was|been) )*(?:{pattern})$"))
    for slot, pattern in [
        ("name", rf"(?:call me|refer to me as|address me as|go(?:es)? by|{_IS} (?:called|named)) (?P<value>.+)"),
        ("name", r"(?:can|may) call me (?P<value>.+)"),
        ("name", r"am (?P<value>(?P<proper>\D+))"),
        ("location", rf"(?:lives?|resides?|{_IS} living)(?: in an? [\w -]+?| alone| with [\w ]+?)? in {_PLACE}"),
        ("location", rf"{_IS} (?:currently )?(?:based|located|headquartered) (?:in|out of) {_PLACE}"),
        ("location", rf"(?:moved|relocated|emigrated)(?: back| house| home| over)? to (?P<proper>{_PLACE})"),
        ("birthplace", r"born in (?P<value>\D+)"),
        ("employer", rf"(?:works?|{_IS} (?:working|employed)) (?:at|for|by) (?P<value>(?P<proper>.+))"),
        ("employer", r"(?:joined(?= \w+$)|started(?: work| working| a (?:new )?job)? at) (?P<value>(?P<proper>.+))"),
        ("job", rf"(?:works? as|{_IS} working as|promoted to) (?P<value>.+)"),
        ("job", rf"{_IS} an? (?P<value>(?:[\w-]+ ){{0,2}}(?:{_any(vocabulary.JOBS)})(?: at .+)?)"),
        ("age", rf"(?:{_IS}|turned) (?P<value>\d\d?)(?: years? old)?"),
        ("diet", rf"(?:{_IS}|went|gone|became) (?:an? )?(?P<value>vegan|vegetarian|pescatarian|omnivore|carnivore)"),
        ("marital status", rf"(?:{_IS} )?(?P<value>single|engaged|married|divorced|widowed|separated)"),
        ("signature", r"(?:always )?sign(?: \w+){0,2} (?:as|with) (?P<value>.+)"),
    ]
]
# "My X is ..." states a known attribute when X ends in one of these.
_SLOT_NOUNS = {noun: noun for noun in ("name", "location", "employer", "job", "age", "address", "phone", "email")}


def read_claim(text: str) -> Claim:
    """The statement's main claim: its first with a known attribute, or else its first."""
    claims = read_claims(text)
    return next((claim for claim in claims if claim.slot), claims[0])


@lru_cache(maxsize=1 << 13)
def read_claims(text: str) -> tuple[Claim, ...]:
    """A claim for each clause, and at least one."""
    text = text.encode(errors="replace").decode()  # The stemmer refuses lone surrogates.
    proper = frozenset(fold(word) for word in _CAPITALISED.findall(text) if word[0].isupper())
    said = " ".join(fold(text).replace("’", "'").split()).rstrip(".!… ")
    for pattern, plain in _CONTRACTIONS:
        said = pattern.sub(plain, said)
    said = _FILLER.sub("", said)
    # "Sorry, my desk ..." and "If it fails, I ..." are each one clause.
    opening = _CUES["changed"].match(said) or _FRONTED.match(said)
    start = opening.end() if opening else 0
    first, *others = _CLAUSE.split(said[start:], MOST_CLAUSES - 1)
    return tuple(_read(clause, proper, text.isupper()) for clause in (said[:start] + first, *others))


def _read(said: str, proper: frozenset[str], shouted: bool) -> Claim:
    cues = {cue for cue, pattern in _TRAITS.items() if cue == "changed" and pattern.search(said)}
    for cue, pattern in _CUES.items():
        said, found = pattern.subn("", said)
        cues |= {cue} if found else set()
    said = _FILLER.sub("", " ".join(said.split()).strip(",: "))
    said, rejected = _without_rejected(said)
    for pattern, word in _PHRASES:
        said = pattern.sub(word, said)
    fronted = _FRONTED.match(said)
    said = said[fronted.end() :] if fronted else said
    cues |= {cue for cue, pattern in _TRAITS.items() if pattern.search(said)}

    said = _PET.sub(r"my \2 is called ", _ROLE_LAST.sub(r"\4 \2\3 \1", said) if _ROLE_LAST.match(said) else said)
    owner, thing, predicate = _split_subject(said, proper)
    predicate, ended = _ENDED.subn("", predicate)
    head, conditions = _split_conditions(predicate)
    head, negations = _NEGATION.subn("", head)
    head = " ".join(head.split())
    verb = next((word for word in head.split()[:2] if word not in EMPTY), "")
    cues |= {"changed"} if ended else set()
    cues |= {"denied"} if (negations + ended) % 2 else set()
    cues |= {"instruction"} if owner in ("", "you") and not thing else set()

    slot, value = _slot(head, thing, frozenset() if shouted else proper)
    if slot and thing.split()[-1:] == [slot]:
        thing = thing.removesuffix(slot).strip()
    cues |= {"past"} if not slot and (verb in PAST or re.fullmatch(r"(?!.*eed)\w+ed", verb)) and "is" not in head.split() else set()
    # The profile shows a name or location as it stands, so one that is denied or limited must not pass for it.
    shown = None if "denied" in cues or (slot == "name" and conditions) or fronted else slot
    return Claim(
        subject=_OWNER.get(owner) or thing or USER,
        attribute=" ".join(filter(None, (thing if owner in _OWNER else "", shown))) or None,
        slot=slot,
        about=frozenset(_terms(thing)),
        value=_terms(value),
        conditions=frozenset(_terms(f"{fronted['when'] if fronted else ''} {conditions}")),
        rejected=frozenset(_terms(rejected)),
        names=frozenset(term(word) for word in proper if not said.startswith(word) or thing),
        cues=frozenset(cues),
    )


def _terms(said: str) -> tuple[str, ...]:
    return tuple(term(word) for word in _TOKEN.findall(said) if word not in EMPTY)


def _without_rejected(said: str) -> tuple[str, str]:
    if match := _REJECTED.search(said):
        return said[: match.start()] + said[match.end() :], match["what"]
    if match := _PREFERRED.search(said):
        return said[: match.end("kept")] + said[match.end() :], match["what"]
    return said, ""


def _split_subject(said: str, proper: frozenset[str]) -> tuple[str, str, str]:
    """The pronoun or article, the rest of the subject, and the predicate. An instruction is all predicate."""
    if speaker := _SPEAKER.match(said):
        return speaker[1], "", said[speaker.end() :]
    words = said.split()
    owner = words.pop(0) if words and words[0] in ("my", "our", "the", "a", "an") else ""
    if owner or not _opens_instruction(words):
        places = range(1, min(len(words), LONGEST_SUBJECT + 1))
        # A capitalised word belongs to a name, and a noun can look like a verb: the surest sign is tried first.
        for is_verb in (AUXILIARIES.__contains__, _is_inflected, lambda word: term(word) in VERBS):
            for at in places:
                if is_verb(words[at]) and words[at] not in proper:
                    return _subject_at(owner, words, at)
    return "", "", said


def _subject_at(owner: str, words: list[str], at: int) -> tuple[str, str, str]:
    while at > 1 and words[at - 1] in ("not", "never", "no", "longer", "always", "only", "still", "usually"):
        at -= 1
    return owner, " ".join(words[:at]), " ".join(words[at:])


def _is_inflected(word: str) -> bool:
    return word in PAST or word.endswith("ed") or (word.endswith("s") and term(word) in VERBS)


def _opens_instruction(words: list[str]) -> bool:
    first, second, *_ = *words, "", ""
    if first in ("always", "never", "do", "no", "not", "only", "just", "when", "whenever", "if"):
        return True
    return term(first) in VERBS and not first.endswith(("s", "ing")) and not {*words[1:3]} & {"is", "are"} and second not in AUXILIARIES


def _split_conditions(predicate: str) -> tuple[str, str]:
    """Splits at the first preposition after the verb has its object: "is on floor 2 | on Mondays"."""
    for match in _CONDITION.finditer(predicate):
        head = _NEGATION.sub("", predicate[: match.start()])
        said = _terms(head)
        has_object = len(said) > 1 or (said and said[0] not in VERBS and not re.search(r"(?:ed|born)\s*$", head))
        if has_object and not re.match(r"lives? (?:in an? |with |alone)", head):
            return predicate[: match.start()], predicate[match.end() :]
    return predicate, ""


def _slot(head: str, thing: str, proper: frozenset[str]) -> tuple[str | None, str]:
    """The known attribute that the predicate states, if any, and its value."""
    noun = _SLOT_NOUNS.get(thing.rpartition(" ")[2])
    if noun and (match := re.match(r"(?:is|changed to) (.+)", head)) and _fits(noun, match[1], proper):
        return noun, match[1]
    for slot, pattern in _SLOTS:
        match = pattern.match(head)
        if match and _fits(slot, match["value"], proper):
            words = match["value"].removeprefix("the ").split()
            # "I'm tired", "I work at night" and "I moved to sales" differ from their namesakes only by a capital.
            if "proper" not in pattern.groupindex or words[0].strip(",") in proper:
                return slot, match["value"]
    return None, head


def _fits(slot: str, value: str, proper: Iterable[str]) -> bool:
    words = value.split()
    if slot == "name":
        shaped = re.fullmatch(r"[^\W\d_]+(?:(?:[ '-]|\. )[^\W\d_]+){0,3}", value)
        return bool(shaped) and not any(word in NOT_NAMES or word in EMPTY for word in words)
    if slot == "location":
        return term(words[0]) not in TOOLS
    return True

"""Reads a statement as a claim: whom it is about, which attribute, what value, and on what conditions."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from nightschool.language.comparing import claim_words as vocabulary
from nightschool.language.comparing.attributes import SLOT_NOUNS, read_attribute
from nightschool.language.comparing.claim_words import (
    AUXILIARIES,
    EMPTY,
    HELPERS,
    PAST,
    TOKEN,
    TOOLS,
    VERBS,
    any_of,
    term,
)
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
    units: frozenset[str]
    """What its numbers count: "day" in "30 days"."""
    names: frozenset[str]
    """The terms that were capitalised."""
    links: frozenset[tuple[str, str]]
    """Terms with the small word before them: ("ana", "with")."""
    cues: frozenset[str]
    """The keys of `_CUES` and `_TRAITS` that apply, and `denied`, `ended`, `past`, `numbered` and `instruction`."""
    said: str
    """The clause in plain words, less its cues and what it turns down."""

    @property
    def terms(self) -> frozenset[str]:
        return self.about.union(self.value, self.conditions)


_CONTRACTIONS = [(re.compile(pattern), plain) for pattern, plain in vocabulary.CONTRACTIONS.items()]
_PHRASES = [(re.compile(rf"(?<!\w)(?:{phrase})(?!\w)"), word) for phrase, word in vocabulary.PHRASES.items()]
_FILLER = re.compile(
    r"^(?:(?:hi|hey|hello|oh|ok|okay|so|well|yeah|yes|and|but|btw|fyi|by the way|for context|just so you know|note that"
    r"|remember that|honestly|personally|please|pls)\b[ ,:!]*)+|,? \b(?:please|pls|btw|tbh|lol|thanks|by the way)$"
)
# What `dates.with_dates` puts after "yesterday" or "last week". A year after other words is the speaker's own.
DATE_NOTE = re.compile(r" \((?:week of )?\d{4}(?:-\d\d){1,2}\)|(?:(?<=year)|(?<=years)|(?<=ago)) \(\d{4}\)")
_ALLOWED = r"(?:fine|ok|okay|alright|allowed|free|welcome)"
# Words that say how a statement stands to earlier ones. They are noted and taken out.
_CUES = {
    "dated": re.compile(r"\b(?:yesterday|last (?:week|month|year|night)|\w+ (?:days?|weeks?|months?) ago)\b"),
    "tentative": re.compile(r"\b(?:for now|right now|today|tonight|this (?:week|month|once)|at the moment)\b"),
    "changed": re.compile(
        r"^(?:(?:(?:sorry|apologies|update|wait|no|typo|my (?:bad|mistake))(?=[,:!.]| [-–—])|sorry(?= my| our)"
        r"|(?:wh?)?oo+ps|actually|i meant?(?! to| it)|correction|scratch that|(?:it )?turns out)\b[-–—,:!. ]*)+"
        r"|\b(?:from (?:now|here) on|going forwards?|in (?:the )?future|these days|nowadays|any ?more|after all|now"
        r"|instead(?! of)|recently|again(?=$| now)|just(?= \w+ed\b)|change of plans?)\b"
        r"|(?:(?<=^my )|(?<=^our )|(?<=^the )|(?<=is my )|(?<=is our ))new\b"
        r"(?! (?:york|zealand|jersey|delhi|orleans|mexico|year))|(?<=have a )new(?= job$)"
        r"|(?<=name is )(?:actually )?spel(?:led|t)(?= \w+(?<!ly)(?:,|$))"
    ),
    # Leave to do a thing, or not to: what remains is the instruction that it allows.
    "optional": re.compile(
        rf"^(?:you (?:can|may)(?! not)|(?:(?:it is|you are) {_ALLOWED}|feel free) to|there is(?= no need to))\b"
        rf"|(?:(?<=^you do not )|(?<=^you no longer )|(?<=^no )|(?<=^there is no ))(?:need|have) to\b"
    ),
    "added": re.compile(r"\b(?:also|as well(?! as)|too$|in addition|additionally)\b"),
}
# These are noted and left in.
_TRAITS = {
    "added": re.compile(r"\b(?:another|my other|our other)\b"),
    "listed": re.compile(r"\w, \w|\b(?:and|or|but|who|which)\b|[;&]"),
    "unique": re.compile(r"\b(?:only|the \w+ of)\b"),
    "possession": re.compile(r"^(?:have|has) (?!been|\w+ed\b)"),
    "indefinite": re.compile(r"\b(?:have|has|is|are) an? "),
}
_CHANGE_VERBS = (
    r"(?:switch|chang|mov|migrat|upgrad|downgrad|renam|reschedul|postpon|extend|increas|rais|reduc|lower|bump)ed"
    r"|switch|change|(?:went|gone) (?:up|down|back)|(?<=was )cut"
)
# Such a verb only leads to the new value, and says nothing else: "we [upgraded] to 3.13".
_BECAME = re.compile(rf"^{HELPERS}(?:{_CHANGE_VERBS})(?: back| over)?\b(?=.* to )")
_HAPPENED = re.compile(
    rf"{HELPERS}(?:(?:switch|chang|mov|relocat|rebrand|replac|promot|transferr|turn|join|start|retir|graduat|finish"
    r"|pass|rais|lower)ed|switching|moving|became|back|took over|broke up)\b|.*\bgot (?:married|engaged|divorced)"
)
_ENDED = re.compile(
    rf"\bno longer\b|^{HELPERS}(?:no more|used to(?<!am used to)|(?:stop|quit)(?= \w+ing\b)|stopped|quit|ditched|sold"
    r"|(?:gave|given) up(?: on)?|dropped(?! out| to)|left|cancell?ed|discontinued|rid of)\b(?![ -]\d)"
)
# "Ticket 14" names a thing, whereas "is on floor 2" and "under 80" give a value.
_NUMBERED = re.compile(r"(?<!\b(?:on|in|at) )\b([a-z]+) #?\d+(?![\w.:%])")
_LINK = re.compile(r"\b(to|for|with|by|in|on|at) (?=(?:an? |the )?(\w+))")
_PAST = re.compile(rf"(?:ha(?:ve|s) )?(?:{any_of(PAST)}|\w+[^e\W]ed)\b")

# Cutting a statement into its parts.
_NEGATION = re.compile(r"\b(?:not|never|no|avoids?|skip)\b")
_SECOND_PART = re.compile(r"(?= (?:and|but|that|which|who|so) )|$")
_REJECTED = re.compile(r"(?P<cut>,? \b(?:instead of|rather than)|(?:,| and| but) not) (?P<what>.+?)(?=,| for |$)")
_PREFERRED = re.compile(
    r"\b(?:prefers?|favou?r|rather|like(?=.* than )) (?!to |not )[^,]{1,80}?"
    r"(?P<cut> (?:to|over|(?:better |more )?than)) (?P<what>.+?)(?=,| for |$)"
)
_LEFT_BEHIND = re.compile(rf"\b(?:{_CHANGE_VERBS})[^,]{{0,40}}?(?P<cut> from) (?P<what>.{{1,60}}?)(?= to )")
_FRONTED = re.compile(r"(?P<when>(?:when|whenever|if|unless|for|in|on|at|during|with|before|after)\b[^,]*), ")
_CONDITION = re.compile(r" (?=(?:when|whenever|if|unless|while|during|except|for|in|on|at|with|every|each)\b)")
_CLAUSE = re.compile(
    r"(?:(?<!\bdr)(?<!\bm[rs])(?<!\bmrs)(?<!\b\w)[.!]|[;,]| [-–—]|,? (?:and|but|so)) "
    r"(?=(?:i|we|my|our|it|call me|never|always|do not|avoid\w*|keep|use|prefer)\b)|,? (?=because |due to )"
)
# "I sold the van and bought a bike" is two claims, of which only the first ends something.
_SEQUEL = re.compile(
    r"^((i|we) (?:just )?(?:(sold)|quit|left) [^,]{1,40}?),? and "
    r"(?=(?(3)(?:bought|got)|(?:joined|started at|moved to)))"
)
_CAPITALISED = re.compile(r"\b[^\W\d_a-z][^\W\d_]*(?:-\w+|'[A-Z]\w+)?")

# Finding the subject and the verb.
_SPEAKER = re.compile(r"(i|we|you)\b ?")
_OWNER = {"i": USER, "my": USER, "you": USER, "we": TEAM, "our": TEAM}
_ROLE_LAST = re.compile(r"^(?!(?:my|our|i|we|it|this|that) )(.{1,40}?) (is|are)( not)? ((?:my|our) \w+(?: \w+){0,2})$")
_PET = re.compile(r"^i have an? (\w+) (?:called|named) ")
_SUBORDINATE = re.compile(r" (?:when|whenever|if|unless|that|what|which|who|how|before|after|until) | (?:i am|we|you) ")
_ORDERS = ("always", "never", "do", "no", "not", "only", "just", "when", "whenever", "if")
_OBJECTS = (["the"], ["a"], ["my"], ["me"], ["all"], ["every"])
_ADVERBS = re.compile(r"(?: (?:not|never|no|longer|always|only|still|usually|just))+$")
# Surest first, since a noun can look like a verb.
_VERB_SIGNS: tuple[Callable[[str], object], ...] = (
    AUXILIARIES.__contains__,
    lambda word: _PAST.match(word) or (word.endswith("s") and term(word) in VERBS),
    lambda word: term(word) in VERBS,
    lambda word: word.endswith("s"),
)
_AWAITS_OBJECT = re.compile(
    r"^(?:was |were |is |are |am |have )?(?:\w+ed|born|written|built)$|^lives? (?:in an?|with|alone)"
)
_NOT_LABELS = VERBS | TOOLS | vocabulary.DIRECTED | {"about", "within", "last", "each"}


def read_claim(text: str) -> Claim:
    """The statement's main claim: its first with a known attribute, or else its first."""
    claims = read_claims(text)
    return next((claim for claim in claims if claim.slot), claims[0])


@lru_cache(maxsize=1 << 13)
def read_claims(text: str) -> tuple[Claim, ...]:
    """A claim for each clause, and at least one."""
    text = text.encode(errors="replace").decode().replace("’", "'")  # The stemmer refuses lone surrogates.
    text = DATE_NOTE.sub("", text)
    proper = frozenset(fold(word) for word in _CAPITALISED.findall(text) if word[0].isupper() and not text.isupper())
    said = " ".join(fold(text).split()).rstrip(".!… ")
    for pattern, plain in _CONTRACTIONS:
        said = pattern.sub(plain, said)
    said = _SEQUEL.sub(r"\1, \2 ", _FILLER.sub("", said))
    # "Sorry, my desk ..." and "If it fails, I ..." are each one clause.
    opening = _CUES["changed"].match(said) or _FRONTED.match(said)
    start = opening.end() if opening else 0
    first, *others = _CLAUSE.split(said[start:], MOST_CLAUSES - 1)
    return tuple(_read(clause, proper) for clause in (said[:start] + first, *others))


def _read(said: str, proper: frozenset[str]) -> Claim:
    cues = {}
    for cue, pattern in _CUES.items():
        cues[cue] = bool(pattern.search(said))
        said = " ".join(pattern.sub("", said).split()).strip(",: ")
    said, rejected = _without_rejected(_FILLER.sub("", said))
    for pattern, word in _PHRASES:
        said = pattern.sub(word, said)
    clause, fronted = said, _FRONTED.match(said)
    when, said = (fronted["when"], said[fronted.end() :]) if fronted else ("", said)

    said = _PET.sub(r"my \1 is called ", _ROLE_LAST.sub(r"\4 \2\3 \1", said))
    owner, thing, predicate = _split_subject(said, proper)
    rest, ended = _ENDED.subn("", predicate)
    head, conditions = _split_conditions(rest)
    first, *others = _SECOND_PART.split(head, 1)  # A "not" in a later part does not deny the whole.
    first, negations = _NEGATION.subn("", first)
    slot, value, plain = read_attribute(" ".join("".join((first, *others)).split()), thing, proper)
    value, became = _BECAME.subn("", value)
    thing = thing.rpartition(" ")[0] if thing.rpartition(" ")[2] == slot else thing

    for cue, pattern in _TRAITS.items():
        cues[cue] = cues.get(cue) or bool(pattern.search(predicate))
    happened = bool(ended or became or _HAPPENED.match(predicate))
    cues["changed"] |= happened
    cues["tentative"] = (cues["tentative"] and not happened) or not plain
    cues["denied"] = (negations + ended) % 2 == 1
    cues["past"] = not (slot or became or thing.endswith((" get", " gets"))) and bool(_PAST.match(value))
    cues["instruction"] = owner in ("", "you") and not thing and not slot
    cues["numbered"] = any(_terms(word) and term(word) not in _NOT_LABELS for word in _NUMBERED.findall(rest))
    cues["ended"] = bool(ended)
    limited = cues["denied"] or cues["tentative"] or when or (slot == "name" and conditions)
    return Claim(
        *_topic(owner, thing, None if limited else slot),
        slot=slot,
        about=frozenset(_terms(thing)),
        value=_terms(value),
        conditions=frozenset(_terms(f"{when} {conditions}")),
        rejected=frozenset(_terms(rejected)),
        units=frozenset(unit for number, unit in pairwise(_terms(said)) if number.isdigit() and unit.isalpha()),
        names=frozenset(term(word) for word in proper if not said.startswith(word)),
        links=frozenset((term(word), link) for link, word in _LINK.findall(value if slot else said)),
        cues=frozenset(cue for cue, found in cues.items() if found),
        said=clause,
    )


def _topic(owner: str, thing: str, slot: str | None) -> tuple[str, str | None]:
    """The subject and the attribute. The profile pins a known attribute, so nothing else may go by such a name."""
    subject, _, owned = (_OWNER[owner], "", thing) if owner in _OWNER else thing.partition("'s")
    owned = owned.replace("'s", "").strip()
    return subject or USER, " ".join(filter(None, ("" if owned in SLOT_NOUNS else owned, slot))) or None


def _terms(said: str) -> tuple[str, ...]:
    return tuple(term(word) for word in TOKEN.findall(said.replace("'s", "")) if word not in EMPTY)


def _without_rejected(said: str) -> tuple[str, str]:
    match = _REJECTED.search(said) or _LEFT_BEHIND.search(said) or _PREFERRED.search(said)
    return (said[: match.start("cut")] + said[match.end() :], match["what"]) if match else (said, "")


def _split_subject(said: str, proper: frozenset[str]) -> tuple[str, str, str]:
    """The pronoun or article, the rest of the subject, and the predicate. An instruction is all predicate."""
    if speaker := _SPEAKER.match(said):
        return speaker[1], "", said[speaker.end() :]
    words = (said if said.startswith("the ") else _SUBORDINATE.split(said, 1)[0]).split()[: LONGEST_SUBJECT + 1]
    owner = words.pop(0) if words and words[0] in ("my", "our", "the", "a", "an") else ""
    if not words or (not owner and (words[0] in _ORDERS or _HAPPENED.fullmatch(words[0]))):
        return "", "", said
    # The less the opening looks like a noun, the fewer signs of a later verb are believed.
    verb_first = (term(words[0]) in VERBS and not words[0].endswith(("s", "ing"))) or words[1:2] in _OBJECTS
    noun_first = owner or (proper.issuperset(words[:2]) and not verb_first)
    for is_verb in _VERB_SIGNS[: 4 if noun_first else 1 if verb_first else 3]:
        for at in range(1, len(words)):
            if is_verb(words[at]) and words[at] not in proper:
                thing = _ADVERBS.sub("", " ".join(words[:at]))
                return owner, thing, " ".join(said.split()[bool(owner) + len(thing.split()) :])
    return owner if owner in _OWNER else "", "", said


def _split_conditions(predicate: str) -> tuple[str, str]:
    """Splits at the first preposition after the verb has its object: "is on floor 2 | on Mondays"."""
    for match in islice(_CONDITION.finditer(predicate), LONGEST_SUBJECT):
        head = predicate[: match.start()]
        said = _terms(_NEGATION.sub("", head))
        if (len(said) > 1 or (said and said[0] not in VERBS)) and not _AWAITS_OBJECT.search(head):
            return head, predicate[match.end() :]
    return predicate, ""

"""Lines up the words of two clauses, whatever their grammar, to see whether one only rewords the other.

A paraphrase may change the frame, a word's form and the words that say little. Every other word needs a counterpart,
in the same role.
"""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import OSA

from nightschool.language.comparing import paraphrase_words as vocabulary
from nightschool.language.comparing.claim_words import (
    EMPTY,
    TOKEN,
    VERBS,
    WISHES,
    is_number,
    sort_of,
    term,
    terms,
    word_set,
)
from nightschool.language.comparing.claims import Claim
from nightschool.language.comparing.paraphrase_words import ALIKE, FREE, IMPLIED_BY, IRREGULAR, LIGHT, PREPOSITIONS

REWORDED = 0.4  # Below this cosine, only words that are surely empty or surely synonyms may differ.
LONGEST_REORDERED = 9  # In words that count. In a longer clause, a new order may hide a new meaning.
SHORTEST_TYPO = 7  # In letters. Shorter words that are a letter apart are often both words: "dairy", "diary".

_IDIOMS = [(re.compile(rf"(?<!\w)(?:{idiom})(?!\w)"), plain) for idiom, plain in vocabulary.IDIOMS.items()]
_TOKEN = re.compile(rf"'s\b|,|{TOKEN.pattern}")
_PEOPLE = {"i": "i", "me": "i", "my": "i", "we": "we", "us": "we", "our": "we", "you": "you", "your": "you"}
_SPEAKERS = word_set("i we")
_NEGATIONS = word_set("not never no avoid avoids avoided skip")
_CONJUNCTIONS = word_set(", when whenever if unless until before after and but that")
_BE = word_set("am is are be been was were get gets")
_BY_MEANS_OF = [{"", link} for link in ("in", "on", "with", "via", "through")]
_SCOPED = terms("before after until unless only from over under without")
_PAST = re.compile(r"\b(?:was|were|had|did)\b")
_DIRECTIVE = re.compile(r"\b(?:should|must|please|you|your)\b|^no\b")
_DERIVING = re.compile(r".?er|eri|or|r|ist|ic|t|at|ion|ation|ment|al|i|li|ship")  # What is left of a suffix in a stem.
_DOER = re.compile(r"\w{3,}(?:er|or)s?|boss|coach|cook|host")
_FORM = re.compile(r"(ing|e[dr]|ion|ment|ly|)s?$")


class Word(NamedTuple):
    root: str
    text: str
    link: str
    """The preposition before it, or "'s" if it owns what follows."""
    form: str
    """`passive`, or else its ending."""
    part: int
    """Which part of the clause it is in. A comma or a conjunction begins one."""
    at: int
    follows: str
    """The word just before it."""


class Gist(NamedTuple):
    words: tuple[Word, ...]
    people: frozenset[str]
    """Which of I, we and you it mentions."""
    denials: tuple[int, ...]
    """The part in which each negation stands."""
    past: bool
    directs: bool


class Alignment(NamedTuple):
    matched: list[tuple[Word, Word]]
    """Each new word that has a counterpart, with it, in the new order."""
    came: frozenset[str]
    """The roots of the new words that have none, and that matter."""
    gone: frozenset[str]
    literal: bool
    """Whether it rests on nothing but empty words and equal roots."""


def rewords(new: Claim, old: Claim, similarity: float) -> bool:
    """Whether `new` says what `old` does, and no more."""
    if 0 < similarity < REWORDED and new.terms - WISHES != old.terms - WISHES:
        return False
    ours, theirs = _gist(new), _gist(old)
    matched, came, gone, literal = align(new, old)
    said = [(a, b) for a, b in matched if a.root not in _SPEAKERS]
    if theirs.directs:  # To say that you like a thing is to ask for it.
        came -= WISHES
    elif ours.directs and not ours.denials:  # But a ban says more than a dislike.
        gone -= WISHES
    if len(ours.denials) == len(theirs.denials):
        agree = not came | gone and all((a.part in ours.denials) == (b.part in theirs.denials) for a, b in said)
    else:  # "Not long" is "short".
        simple = len(ours.denials + theirs.denials) == 1 and not any(a.part or b.part for a, b in said)
        agree = simple and len(came) == len(gone) == 1 and came | gone in vocabulary.OPPOSITES
    if not (agree and (said or came) and (literal or similarity >= REWORDED)) or ours.past != theirs.past:
        return False
    return _same_people(new, old) and not roles_differ(new, old)


@lru_cache(maxsize=1 << 8)
def align(new: Claim, old: Claim) -> Alignment:
    """Pairs the words of equal root, and then those that are akin."""
    ours, theirs = list(_gist(new).words), list(_gist(old).words)
    names, matched = new.names | old.names, []
    for loosely in (False, True):
        for a in list(ours):
            may_vary = loosely and a.root not in names
            if b := next((b for b in theirs if a.root == b.root or (may_vary and _akin(a, b))), None):
                matched.append((a, b))
                ours.remove(a)
                theirs.remove(b)
    matched.sort(key=lambda pair: pair[0].at)
    literal = all(a.root == b.root for a, b in matched) and all(
        w.text in EMPTY or w.root in WISHES for w in ours + theirs
    )
    if any({a.link, b.link} in _BY_MEANS_OF for a, b in matched):  # "Use Rust" is "write in Rust".
        ours, theirs = ([word for word in side if word.root != "use"] for side in (ours, theirs))
    came, gone = _weigh(ours, [a for a, _ in matched], names), _weigh(theirs, [b for _, b in matched], names)
    # Light words matter where each side has its own of one kind: "add tests", "run tests".
    contrasts = {None} | (set(came.values()) & set(gone.values()))
    new_only, old_only = (frozenset(root for root in side if side[root] in contrasts) for side in (came, gone))
    return Alignment(matched, new_only, old_only, literal)


def roles_differ(new: Claim, old: Claim) -> bool:
    """Whether the words in common play different parts: "French to English", "English to French"."""
    matched, names = align(new, old).matched, new.names | old.names | _SPEAKERS
    relinked = [(a, b) for a, b in matched if a.link != b.link]
    moved = {a.link for a, _ in relinked} & {b.link for _, b in relinked} - {""}  # "Tests for docs", "docs for tests"
    if moved or any(_links_clash(a, b, names) for a, b in relinked):
        return True
    # "I" may stand anywhere, but "me" for "I" is a change of role.
    matched = [(a, b) for a, b in matched if a.root not in _SPEAKERS or a.text != b.text]
    roots = [a.root for a, _ in matched]
    if len(roots) > LONGEST_REORDERED or sum(map(is_number, roots)) > 1 or {"and", "or", "but"}.intersection(roots):
        return any(b.at > d.at for (_, b), (_, d) in pairwise(matched))
    strays = [(a, b) for a, b in matched if a.at != b.at]
    if len(strays) == 2 < len(matched) and strays[0][0].at == strays[1][1].at < strays[1][0].at - 2:
        return True  # Two distant words have changed places, and nothing else has moved.
    both_ways = (matched, sorted(((b, a) for a, b in matched), key=lambda pair: pair[0].at))
    return any(_reordered(pairs, names) for pairs in both_ways)


@lru_cache(maxsize=1 << 13)
def _gist(claim: Claim) -> Gist:
    said = claim.said
    for idiom, plain in _IDIOMS:
        said = idiom.sub(plain, said)
    tokens = _TOKEN.findall(said)
    words, denials = [], []
    link, part, after_be, owned = "", 0, False, False
    for at, (previous, text, following) in enumerate(zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False)):
        part += text in _CONJUNCTIONS
        if text in _NEGATIONS:
            denials.append(part)
        elif text not in FREE:
            passive = after_be and (text.endswith("ed") or text in IRREGULAR)
            form = "passive" if passive else _FORM.findall(text)[0]
            root = text if text == "us" and text in claim.names else _root(text, owned)  # "The US"
            words.append(Word(root, text, "'s" if following == "'s" else link, form, part, at, previous))
            link = ""
        link = text if text in PREPOSITIONS else link
        after_be |= text in _BE
        owned = text in ("my", "'s", "have", "has") or (owned and text not in _BE and text not in PREPOSITIONS)
    return Gist(
        tuple(words),
        frozenset(_PEOPLE[text] for text in tokens if text in _PEOPLE),
        tuple(denials),
        past=bool(_PAST.search(said)) or ("past" in claim.cues and said.split()[:1] == claim.said.split()[:1]),
        directs="instruction" in claim.cues or bool(_DIRECTIVE.search(said)),
    )


def _root(text: str, owned: bool) -> str:
    root = _PEOPLE.get(text) or term(IRREGULAR.get(text, text))
    # "I teach" is "I am a teacher", but not "I have a teacher".
    someone_else = owned and _DOER.fullmatch(text) and not VERBS.isdisjoint((root, term(root[:-2])))
    return f"my {root}" if someone_else else root


def _akin(a: Word, b: Word) -> bool:
    """Whether two words are synonyms, or one is derived from the other, or is a slip of the keys for it."""
    if b.root in ALIKE.get(a.root, ()):
        return True
    if a.root[0] != b.root[0] or not (a.root + b.root).isalpha() or sort_of(a.root) or sort_of(b.root):
        return False
    short, long = sorted((a.root, b.root), key=len)
    if len(short) > 2 and long.startswith(short) and _DERIVING.fullmatch(long, len(short)):
        return a.follows != b.follows or not a.follows  # In the same place, it is another thing: "a print(er)".
    same_consonants = set(a.text) ^ set(b.text) <= set("aeiou")
    return same_consonants and len(a.text) >= SHORTEST_TYPO and OSA.distance(a.text, b.text) == 1


def _weigh(spare: list[Word], shared: list[Word], names: frozenset[str]) -> dict[str, str | None]:
    """The spare words' roots, each with its kind of light word, or None if it is not light. Needless ones go."""
    roots = {word.root for word in shared}
    nouns = {
        word.at
        for word in shared
        if word.root not in _SPEAKERS and LIGHT.get(word.root) != "verb" and word.form != "ed"
    }
    kinds: dict[str, str | None] = {}
    for word in spare:
        modifies = LIGHT.get(word.root) == "noun" and word.at + 1 in nouns  # "Team sports"
        narrows = word.root in vocabulary.NARROWING and word.at > 1
        if not roots.isdisjoint(IMPLIED_BY.get(word.root, ())):
            kinds |= {word.root: "verb"} if word.root in VERBS else {}
        elif modifies or narrows or word.root in names - _SPEAKERS:
            kinds[word.root] = None
        elif word.root not in _SPEAKERS:
            kinds[word.root] = LIGHT.get(word.root)
    return kinds


def _same_people(new: Claim, old: Claim) -> bool:
    """Whether both speak of the same person. What I do is no instruction to you, though what I like may be."""
    ours, theirs = _gist(new), _gist(old)
    people = ours.people | theirs.people
    if any(word.root in WISHES for word in ours.words + theirs.words):
        return not people >= _SPEAKERS or bool(ours.people & theirs.people)
    for mine, yours in ((new, old), (old, new)):
        if mine.said.startswith("i ") and not _gist(mine).directs and "instruction" in yours.cues:
            return "i" in _gist(yours).people
    return bool(ours.people & theirs.people) or not (ours.people and theirs.people)


def _links_clash(a: Word, b: Word, names: frozenset[str]) -> bool:
    """Whether another preposition gives another role, as in "for Ana" and "with Ana", but not "in tests"."""
    links = {a.link, b.link}
    if links & {"", "'s"} or any(map(links.issubset, vocabulary.ALIKE_LINKS)):
        return False
    return a.root in names or bool(sort_of(a.root) or links & {"by", "with"})


def _reordered(matched: list[tuple[Word, Word]], names: frozenset[str]) -> bool:
    """Whether the second clause's order changes what the words in a row of the first say."""
    for (a, b), (c, d) in pairwise(matched):
        if a.root in _SCOPED and (d.at < b.at or d.part != b.part):  # "Only Ana deploys", "Ana only deploys"
            return True
        compound = c.at - a.at == b.at - d.at == 1 and (a.form, c.form) == (b.form, d.form)
        if compound and not (is_number(a.root) or is_number(c.root)):  # "Milk chocolate", "chocolate milk"
            return True
        if a.part == c.part and b.part != d.part and len({word.part for word, _ in matched}) > 1:
            return True  # "Add tests when you fix it", "fix tests when you add it"
    for (a, b), (verb, other), (c, d) in zip(matched, matched[1:], matched[2:], strict=False):
        if a.part != c.part or b.part != d.part:
            continue
        if verb.form == "passive" != other.form and c.link == "by" and b.at < other.at < d.at:
            return True  # "Ana is led by Bo", "Ana leads Bo"
        recast = (a.form, verb.form, c.form) != (b.form, other.form, d.form) and not {a.root, c.root} <= names
        excused = recast or (verb.form == "passive") != (other.form == "passive") or c.link == d.link != ""
        if b.at > other.at > d.at and not (excused or a.link == b.link != ""):
            return True  # "Ana leads Bo", "Bo leads Ana"
    return False

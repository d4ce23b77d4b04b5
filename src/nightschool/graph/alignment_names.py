"""What a name says: its namespace, its words and numbers, and whether another is a variant of it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal
from urllib.parse import unquote

from anyascii import anyascii
from rapidfuzz.distance import OSA

from nightschool.language.aliases import abbreviates, is_short_form
from nightschool.language.comparing.claim_words import word_set
from nightschool.language.words import fold

Variant = Literal["spelling", "short form", "abbreviation", "typo"]

_ROOT = re.compile(r"[a-z][\w+.-]*:(?://[^/#\s]*[/#]|(?=[^\s/]))", re.I)
_SEGMENT_END = re.compile(r"[/#:](?=.)")
_NAMESPACE_SHARE = 0.05  # Of the names under a root. With fewer, "AC/" is just the start of "AC/DC".
_DEEPEST = 8
_LONGEST = 200  # Characters. The rest of a long value says little about which thing it is.
_TOKEN = re.compile(r"[a-z]+|\d+")
_NUMBER = re.compile(r"\d+")
_SEPARATOR = re.compile(r"(?<=\w)[ .'’-]+(?=\w)")
_STAGES = word_set(
    "test testing dev development qa uat stage staging sandbox demo preview preprod live prod production"
)
_TYPO_LENGTH = 8  # In a shorter word, one letter makes another name: "Lee" and "Lea".


def namespaces(names: Iterable[str]) -> dict[str, str]:
    """The namespace of each name, which is "" for a plain one."""
    prefixes = {name: list(_prefixes(name)) for name in names}
    uses = Counter(prefix for found in prefixes.values() for prefix in found)

    def choose(root: str = "", *deeper: str) -> str:
        return max((root, *(p for p in deeper if uses[p] > max(1, _NAMESPACE_SHARE * uses[root]))), key=len)

    return {name: choose(*found) for name, found in prefixes.items()}


def _prefixes(name: str) -> Iterator[str]:
    if root := _ROOT.match(name):
        yield root[0]
        yield from [name[: end.end()] for end in _SEGMENT_END.finditer(name, root.end(), _LONGEST)][:_DEEPEST]


def are_stages(one: str, other: str) -> bool:
    """Whether two namespaces differ only as a test system's does from the live one's."""
    differing = {token for token in set(tokens(one)) ^ set(tokens(other)) if token != "www" and not token.isdigit()}
    return bool(differing) and differing <= _STAGES


def label(name: str, namespace: str) -> str:
    own = name.removeprefix(namespace)[:_LONGEST]
    return (unquote(own) if namespace else own).replace("_", " ")


def tokens(text: str) -> list[str]:
    """Its words and numbers, in Latin letters whatever its script."""
    return _TOKEN.findall(anyascii(text).lower())


def grams(text: str) -> list[str]:
    padded = [f" {token} " for token in tokens(text)]
    return [word[at : at + size] for word in padded for size in (2, 3) for at in range(len(word) - size + 1)]


def numbers(text: str) -> list[str]:
    return _NUMBER.findall(text)


def series(text: str) -> str:
    """The same for "Course 1" and "Course 2"."""
    return _NUMBER.sub("0", text)


def spelling(text: str) -> str:
    """The same for "Node.js" and "NodeJS", and not for "C" and "C++"."""
    return fold(text) if "@" in text or "/" in text else _SEPARATOR.sub("", fold(text))


def variant(one: str, other: str) -> Variant | None:
    """How one label could be another way to write the other. Names that differ in a number never are."""
    short, long = sorted((one, other), key=len)
    if numbers(short) != numbers(long):
        return "abbreviation" if not numbers(long) and abbreviates(short, long) else None
    if spelling(short) == spelling(long):
        return "spelling" if sum(map(str.isalpha, short)) > 1 else None
    if abbreviates(short, long):
        return "abbreviation"
    ours, theirs = tokens(short), tokens(long)
    if ours == theirs:
        return "typo" if short.isascii() != long.isascii() else None
    differing = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
    if len(ours) != len(theirs) or len(differing) > 1:
        return None
    stem, word = differing[0]
    if is_short_form(stem, word):
        return "short form"
    return "typo" if len(stem) >= _TYPO_LENGTH and OSA.distance(stem, word) == 1 else None

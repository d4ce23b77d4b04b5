"""Finds where a text gives two names for one thing: "Kubernetes (k8s)", "Bob is short for Robert"."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from nightschool.language.words import STOP_WORDS, fold

_WORD = r"\.?\w(?:[\w+#&]|[.'’/-](?=\w))*+"
_RUN = rf"{_WORD}(?: {_WORD})*+"
_BEFORE, _AFTER = re.compile(rf"(?<![\w.]){_RUN}(?= ?$)"), re.compile(rf" ?(?:the |an? )?({_RUN})( ?[,.;:!)]|$)?")
_MARKUP = re.compile(r"[*`\"“”«»]|(?<!\w)['‘]|['’](?!\w)")
_PART = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\dA-Z_]*|\d+")  # "JavaScript" has two.
_NUMERONYM = re.compile(r"([a-z])(\d\d?)([a-z])")
_LEAD = r"(?:,? (?:which |who )?(?:is|are) |, | ?\()"
_OFTEN = r"(?:also|otherwise|often|commonly|better|sometimes)"
_CUE = re.compile(
    rf"""(?P<naming>{_LEAD}(?:{_OFTEN} (?:known as|called|referred to as)|(?:just )?another name for) """
    r"""|(?:,? | ?\()(?:aka|a\.k\.a\.?) |(?:, or | ?\((?:or )?)(?=[^,()]{1,40} for short\b))"""
    rf"""|(?P<shortening>{_LEAD}(?:short for|an? (?:abbreviation|acronym) (?:of|for)|abbreviated(?: as| to)?) """
    r"""| stands for )|(?P<bracket> ?\((?=[^(),]{2,60}\)))""",
    re.I,
)
_HINT = re.compile(r"\(|known|called|referred|another name|\ba\.?k\.?a|short|abbreviat|acronym|stands for", re.I)
_DOUBT = re.compile(
    r"\?|n['’]t\b|\b(?:not|never|no longer|if|whether|suppose|imagine|maybe|wrongly|mistakenly)\b", re.I
)
_JOINING = frozenset(("of", "and", "for", "the", "to", "in", "on", "as", "a", "de", "&"))
_REACH, _NAME_WORDS, _PLAIN_WORDS = 120, 8, 3
_STEM, _STEM_SHARE = 5, 0.6  # "Postgres" may be short for "PostgreSQL", but not "Java" for "JavaScript".


class Naming(NamedTuple):
    one: str
    other: str
    stated: bool  # Whether words say so, and leave no doubt where each name ends.
    abbreviated: bool  # Whether the letters bear it out.


def has_cue(text: str) -> bool:
    """Most texts have none, and that is quick to see."""
    return bool(_HINT.search(text))


def namings(sentence: str) -> Iterator[Naming]:
    if not has_cue(sentence) or _DOUBT.search(text := " ".join(_MARKUP.sub("", sentence).split())):
        return
    for cue in _CUE.finditer(text):
        before = _BEFORE.search(text[max(cue.start() - _REACH, 0) : cue.start()])
        after = _AFTER.match(text[cue.end() : cue.end() + _REACH].replace(" for short", ",", 1))
        if before and after and (found := _naming(before[0].split(), after[1].split(), after[2] is not None, cue)):
            yield found


def _naming(left: Sequence[str], right: Sequence[str], closed: bool, cue: re.Match[str]) -> Naming | None:
    """The names end the words on the `left`, and begin those on the `right`, after which a clause may be `closed`."""
    worded = cue.lastgroup != "bracket"
    lefts = [" ".join(left[-size:]) for size in range(1, min(len(left), _NAME_WORDS) + 1)]
    rights = [" ".join(right[:size]) for size in range(1, min(len(right), _NAME_WORDS) + 1)][0 if worded else -1 :]
    for short, long in [(rights[0], long) for long in lefts] + [(left[-1], long) for long in rights]:
        if abbreviates(short, long) and (worded or _is_name(short)):
            return Naming(short, long, worded, abbreviated=True)
    (one, ends), (other, also_ends) = _nearest_name(left[::-1], True), _nearest_name(right, closed)
    names = " ".join(one[::-1]), " ".join(other)
    if not (one and other) or fold(names[0]) == fold(names[1]):
        return None
    short, long = sorted(names, key=len)
    if cue.lastgroup == "naming":
        return Naming(*names, stated=ends and also_ends, abbreviated=False)
    if worded and (_has_letters_of(short, long) or ("short" in cue[0] and all(map(_is_name, names)))):
        return Naming(*names, stated=ends and also_ends, abbreviated=False)
    hinted = is_short_form(fold(short), fold(long)) or (short.isupper() and _has_letters_of(short, long))
    return Naming(*names, stated=False, abbreviated=False) if hinted and len(other) == len(right) else None


def _nearest_name(words: Sequence[str], closed: bool) -> tuple[list[str], bool]:
    """The first words that make a name, and whether it plainly ends there."""
    content = list(takewhile(lambda word: word.lower() not in STOP_WORDS, words))
    if content and _is_name(content[0]):
        name = list(takewhile(_is_name, content))
        following = [word.lower() for word in words[len(name) : len(name) + 1]]
        return name, len(name) <= _NAME_WORDS and following != ["of"] and not name[-1].endswith(("'s", "’s"))
    ends = closed if len(content) == len(words) else words[len(content)].lower() in ("the", "our", "my")
    return (content, ends) if len(content) <= _PLAIN_WORDS else ([], False)


def _is_name(word: str) -> bool:
    return word != word.lower() or any(map(str.isdigit, word))


def abbreviates(short: str, long: str) -> bool:
    """By its initials, with or without the small words, or as "k8s" does, by counting the letters left out."""
    if counted := _NUMERONYM.fullmatch(fold(short)):
        return bool(re.fullmatch(rf"{counted[1]}[a-z]{{{int(counted[2])}}}{counted[3]}", fold(long)))
    letters = fold(re.sub(r"[.&/]|(?<=[A-Z])s$", "", short))
    if not 1 < len(letters) < len(long) / 2 or {long.split()[0].lower(), long.split()[-1].lower()} & _JOINING:
        return False
    return any(
        re.fullmatch("".join(re.escape(part[0]) + "?" * (part in _JOINING) for part in map(fold, parts)), letters)
        for parts in (_PART.findall(long), long.split())
        if len(parts) <= 2 * _NAME_WORDS
    )


def is_short_form(stem: str, word: str) -> bool:
    return word.startswith(stem) and max(_STEM, _STEM_SHARE * len(word)) <= len(stem) < len(word) - 1


def _has_letters_of(short: str, long: str) -> bool:
    """In order, and from its first: "DB" and "database"."""
    rest = iter(fold(long))
    return len(short) > 1 and fold(short)[0] == fold(long)[0] and all(letter in rest for letter in fold(short))

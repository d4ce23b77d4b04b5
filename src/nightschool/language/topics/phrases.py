"""Finds the noun phrases and the questions in a sentence."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from nightschool.language.topics.common_words import FILLER, GENERAL
from nightschool.language.words import fold, stem, terms

# A bracket is one token: it holds a host's caption or placeholder, and not the user's words.
_TOKEN = re.compile(r"\[[^\[\]]*\]?|[^\W\d_]\w*(?:[-.'’/]\w+)*(?:\+\+|#)?|\S")
_NO_NOUN = re.compile(r".*(?:[a-z]{3}ly|[^e]ed|ous|ful|less|[ai]ble|iest|['’./_].*)|[^a-z].*|[a-z]|what.*")
_NO_HEAD = re.compile(r".*(?:ical|ional|ial|[nr]tal|ural|[st]ive|-\w+)")  # These mostly qualify a noun that follows.
# A noun comes next.
_OPENERS = frozenset(
    """a an the my our some about on for with in into of at from learn studying practising practicing
    playing using doing love does is""".split()  # noqa: SIM905
)
_LONGEST = 3  # Words.

_QUESTION = re.compile(
    r"(?:(?:so|and|ok|okay|hey|hi|sorry|again|remind me|quick question)\W+)*"
    r"(?P<asked>(?:how|what|where|when|which|who|why)\b.{8,160}\?|(?:how|where) (?:do|can|to)\b.{8,160})",
    re.I,
)
_OF_THE_MOMENT = re.compile(r"(?<!how do )\b(?:you|your|u|ur|it|this|that|these|those|they|them|he|she|here)\b", re.I)


def noun_phrases(sentence: str) -> Iterator[str]:
    """Each that could name a topic, with its shorter forms: "sourdough starter", "sourdough" and "starter"."""
    run: list[str] = []
    opened = True
    for token in (*_TOKEN.findall(sentence), "."):
        if (role := _role(token)) in ("general", "qualifier", "noun"):
            run.append(token)
            continue
        if run:
            yield from _parts(run, opened)
        run, opened = [], role == "opener"


def _parts(run: Sequence[str], opened: bool) -> Iterator[str]:
    """With no article or preposition before it, a run may start with a verb, so its first word stands alone."""
    for start in range(len(run)):
        longest = _LONGEST if opened or start or run[0].istitle() else 1
        for end in range(start + 1, min(start + longest, len(run)) + 1):
            roles = list(map(_role, run[start:end]))
            if roles[-1] != "qualifier" and set(roles) != {"general"}:
                yield " ".join(run[start:end])


@lru_cache(maxsize=1 << 14)
def _role(token: str) -> str:
    word = fold(token)
    if word in _OPENERS:
        return "opener"
    if stem(word) in FILLER or _NO_NOUN.fullmatch(word):
        return "other"
    return "general" if stem(word) in GENERAL else "qualifier" if _NO_HEAD.fullmatch(word) else "noun"


def question(sentence: str) -> str | None:
    """What it asks, if that would mean the same on another day: not "How are you?" or "Why does this fail?"."""
    match = _QUESTION.fullmatch(sentence)
    return match["asked"] if match and not _OF_THE_MOMENT.search(sentence) and len(gist(sentence)) > 1 else None


def gist(text: str) -> frozenset[str]:
    """The terms that say what it is about."""
    return frozenset(terms(text)) - FILLER

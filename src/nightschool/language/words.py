"""Turns text into the terms that word search matches."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import filterfalse
from zlib import crc32

import Stemmer

STOP_WORDS = frozenset(
    """a about above after again against all also am an and any are aren as at be because been before being below
    between both but by can could couldn d did didn do does doesn doing don down during each few for from further had
    hadn has hasn have haven having he her here hers herself him himself his how i if im in into is isn it its itself
    just ll m me more most my myself no nor not now of off on once only or other our ours ourselves out over own re s
    same she should shouldn so some such t than that the their theirs them themselves then there these they this those
    through to too under until up ve very was wasn we were weren what when where which while who whom why will with
    would wouldn you your yours yourself yourselves""".split()  # noqa: SIM905
)

# Thai, Lao, Burmese, Khmer, kana, Han and Hangul, where spaces do not mark off the words that people search for.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_RUN = re.compile(f"[{_UNSPACED}]+")
_LANGUAGE = r"[a-z](?:\+\+|#)"  # C++ and C#.
_WORD = re.compile(rf"{_LANGUAGE}|(?:[^\W_]+|[\u0900-\u0963\u0966-\u0eff])+")  # `\w` omits Indic vowel signs.
_ASCII_WORD = re.compile(rf"{_LANGUAGE}|[a-z0-9]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_UNACCENTED = str.maketrans("øłđı", "oldi")  # These have no decomposed form.
_stemmer = Stemmer.Stemmer("english", 0)


def fold(text: str) -> str:
    """Lower case, with no accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare).translate(_UNACCENTED)


def words(text: str) -> list[str]:
    """Every word, folded. Text without spaces gives its characters and their pairs."""
    folded = fold(text)
    if folded.isascii():
        return _ASCII_WORD.findall(folded)
    runs = _RUN.findall(folded)
    grams = [run[at : at + size] for run in runs for size in (1, 2) for at in range(len(run) - size + 1)]
    return _WORD.findall(_RUN.sub(" ", folded)) + grams


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    return str(_stemmer.stemWord(word))


def terms(text: str) -> list[str]:
    """The stems of the words that carry meaning."""
    return [stem(word) for word in words(text) if word not in STOP_WORDS]


def term_id(term: str) -> int:
    """A 32-bit number, which is all that the index keeps of a term."""
    return crc32(term.encode())


def term_ids(text: str) -> list[int]:
    return word_ids(words(text))


def word_ids(said: Iterable[str]) -> list[int]:
    """The ids of these words' terms."""
    return list(map(_word_id, filterfalse(STOP_WORDS.__contains__, said)))


@lru_cache(maxsize=1 << 16)
def _word_id(word: str) -> int:
    return term_id(stem(word))


def wording(text: str) -> str:
    """The text less its case, accents, spacing and closing punctuation: equal for the same thing said twice."""
    return " ".join(fold(text).replace("’", "'").split()).rstrip(".!… ")

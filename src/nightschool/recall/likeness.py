"""Tells whether short texts, such as two requests or two reasons, mean the same once names and numbers are left out."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from nightschool.language.comparing.claim_words import term
from nightschool.language.comparing.paraphrase_words import OPPOSITES
from nightschool.language.embedder import Vectors
from nightschool.language.secrets import was_redacted
from nightschool.language.sentences import passages, sentences
from nightschool.language.topics.phrases import gist
from nightschool.language.words import wording, words
from nightschool.model.errors import ModelUnavailable
from nightschool.record.marks import BLANK
from nightschool.workspace import Workspace

_GAP = "…"
_LENGTH = 160  # Characters.
_SHARED_TERMS, _SHARED = 2, 0.5  # By words alone: one term is only a verb, or only a thing. The share is of each text.
_SAME_MEANING, _NEAR_MEANING = 0.68, 0.48  # Cosines. The lower one needs a term in common too.
_KEPT_VECTORS = 5000
_PARTICULAR = re.compile(r".*[\d@/]")
_OPPOSITES = {*OPPOSITES, *(frozenset(map(term, pair)) for pair in (("early", "late"), ("high", "low")))}


class Phrase:
    """The first sentence of a text. It is false if it says nothing, or has lost words to erasing or redaction."""

    def __init__(self, text: str) -> None:
        opening = "".join(sentences(text[: 2 * _LENGTH])[:1])
        self.text = "".join(passages(opening, _LENGTH)[:1])
        self.vector: Vectors | None = None

    def __bool__(self) -> bool:
        return bool(words(self.text)) and BLANK not in self.text and not was_redacted(self.text)

    @cached_property
    def particulars(self) -> set[str]:
        """Its names, numbers and addresses. To an embedding, two errands for Tom are closer than one for two people."""
        parts = self.text.split()
        titled = all(part[0].isupper() or len(part) < 4 for part in parts) and len(parts) > 2
        named = {part for part in parts[1:] if part[0].isupper() and not part.isupper() and not titled}
        found = named.union(filter(_PARTICULAR.match, parts))
        return found if words(" ".join(set(parts) - found)) else set()

    @cached_property
    def general(self) -> str:
        """Without its particulars, unless they are all that it is about: "Use Redis"."""
        rest = " ".join(part for part in self.text.split() if part not in self.particulars)
        return rest if gist(rest) or len(rest.split()) > 1 else self.text

    @cached_property
    def terms(self) -> frozenset[str]:
        return gist(self.general)

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(map(term, words(self.general)))

    def is_like(self, other: "Phrase") -> bool:
        if self._words == other._words:
            return True
        shared = len(self.terms & other.terms)
        shared += bool(shared and self.particulars & other.particulars)  # A name only adds to other likeness.
        alike = shared >= max(_SHARED_TERMS, _SHARED * len(self.terms), _SHARED * len(other.terms))
        if not alike and self.vector is not None and other.vector is not None:
            alike = float(self.vector @ other.vector) >= (_NEAR_MEANING if shared else _SAME_MEANING)
        ours, theirs = self._words - other._words, other._words - self._words
        return alike and not any(pair & ours and pair & theirs for pair in _OPPOSITES)


def add_meanings(space: Workspace, phrases: Sequence[Phrase], *, download: bool) -> None:
    """With the local model, so that private text stays here. Without that model, phrases compare by words alone."""
    kept: dict[int, Vectors] = space.cache.get(Phrase, dict)
    found = {phrase.general: kept.get(hash(phrase.general)) for phrase in phrases}
    if missing := [text for text, vector in found.items() if vector is None]:
        with suppress(ModelUnavailable):
            found.update(zip(missing, space.reader.encode(missing, download=download), strict=True))
        if len(kept) > _KEPT_VECTORS:
            kept.clear()
        kept.update({hash(text): vector for text, vector in found.items() if vector is not None})
    for phrase in phrases:
        phrase.vector = found[phrase.general]


def outline(phrases: Sequence[Phrase], *, anonymous: bool = False) -> str:
    """The most typical one, less what is its own: "Draft a reminder to …".

    An `anonymous` outline has no particulars, and only words that every phrase has. It is empty if those say nothing.
    """
    uses = Counter(term(word) for phrase in phrases for word in set(words(phrase.text)))

    def is_kept(part: str, phrase: Phrase) -> bool:
        count = min((uses[term(word)] for word in words(part)), default=0)
        if part in phrase.particulars:
            return count >= len(phrases) and not anonymous
        return count >= (len(phrases) if anonymous else 2) or not gist(part)

    def outlined(phrase: Phrase) -> str:
        kept = " ".join(part if is_kept(part, phrase) else _GAP for part in phrase.text.split())
        return re.sub(rf"{_GAP}(?: (?:\w{{1,4}} )?{_GAP})+", _GAP, kept).rstrip(".!")

    best = max(map(outlined, phrases), key=lambda text: (len(gist(text)), -text.count(_GAP), -len(text)))
    if gist(best) or len({wording(phrase.general) for phrase in phrases}) == 1:
        return best
    return "" if anonymous else min((phrase.general for phrase in phrases), key=len).rstrip(".!")

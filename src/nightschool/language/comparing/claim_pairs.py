"""Two claims side by side: what they share, and where they differ."""

from typing import NamedTuple

from nightschool.language.comparing import claim_words as words
from nightschool.language.comparing.claim_words import WISHES, sort_of
from nightschool.language.comparing.claims import TEAM, Claim


class Pair(NamedTuple):
    new: Claim
    old: Claim
    came: frozenset[str]
    """The terms that only the new claim has."""
    gone: frozenset[str]
    shared: frozenset[str]
    similarity: float
    whole: bool
    """Whether each claim is its whole statement, and so what the similarity describes."""

    def either(self, cue: str) -> bool:
        return cue in self.new.cues or cue in self.old.cues

    def differ(self, cue: str) -> bool:
        return (cue in self.new.cues) != (cue in self.old.cues)

    @property
    def changed(self) -> bool:
        return "changed" in self.new.cues

    @property
    def many_valued(self) -> bool:
        """Whether both have the same verb, of those that take many objects at once."""
        verbs = words.MANY_VALUED.intersection(self.new.value[:1], self.old.value[:1])
        return bool(verbs or "possession" in self.new.cues & self.old.cues) and not self.either("unique")

    @property
    def rivals(self) -> set[str]:
        """The sorts of which each claim names a different member."""
        return {sort for term in self.came if (sort := sort_of(term))} & set(map(sort_of, self.gone))

    @property
    def other_occasion(self) -> bool:
        """Whether each holds on its own condition: "for Go", "for Python"."""
        new, old = self.new.conditions, self.old.conditions
        return bool(new & self.came and old & self.gone)

    @property
    def one_subject(self) -> bool:
        """Whether both are surely about the same thing. An instruction, or "we", may be about whatever it mentions."""
        new, old = self.new, self.old
        if new.about == old.about:
            if self.differ("instruction"):  # It speaks to our habits and to my wishes, but not to what I do myself.
                return TEAM in (new.subject, old.subject) or not (new.terms | old.terms).isdisjoint(WISHES)
            return bool(new.about) or new.subject == old.subject
        return not (new.about and old.about) and new.about <= old.terms and old.about <= new.terms

    @property
    def swapped(self) -> str | None:
        """The one sort to which every differing term belongs, if there is one."""
        sorts = set(map(sort_of, self.came | self.gone))
        return sorts.pop() if len(sorts) == 1 and self.came and self.gone else None

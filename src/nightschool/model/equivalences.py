"""Equivalences with their evidence, and how sure one must be."""

from typing import Final, SupportsFloat

from pydantic import Field

from nightschool.model.graph import Equivalence, name_id
from nightschool.model.memories import Quote
from nightschool.model.scopes import GLOBAL

SURE: Final = 0.9  # From here it applies, if the policy lets it.
UNSURE: Final = 0.85  # The most that one can have which only the owner should settle.
LIKELY: Final = 0.5  # Up to here it is not worth a question.
KEY: Final = "equivalence:"  # How the key of a memory that carries equivalences begins.

Pair = tuple[int, int]


class ExplainedEquivalence(Equivalence):
    """Two names for one thing, with what speaks for it."""

    signals: dict[str, float] = Field(
        default_factory=dict, description="Any of `neighbourhood`, `hypervectors` and `context`, each from 0 to 1."
    )
    scope: str = GLOBAL
    memory: str | None = Field(default=None, description="The memory that carries it, unless it was added as a triple.")
    quotes: list[Quote] = Field(default_factory=list, description="The words that said so, if any did.")

    @property
    def explanation(self) -> str:
        parts = [f"{name} {part:.2f}" for name, part in self.signals.items()]
        return ", ".join(parts + [f"“{quote.text}”" for quote in self.quotes[:1]]) or "added by hand"


def pair(a: str, b: str) -> Pair:
    """The same whichever name comes first, and however each is capitalised."""
    one, other = sorted((name_id(a), name_id(b)))
    return one, other


def graph_signals(neighbourhood: SupportsFloat, spelling: SupportsFloat, around: SupportsFloat) -> dict[str, float]:
    """From three cosines. The last two are of hypervectors: of the names, and of their neighbours."""
    cosines = {"neighbourhood": float(neighbourhood), "hypervectors": (float(spelling) + float(around)) / 2}
    return {name: round(max(cosine, 0), 2) for name, cosine in cosines.items()}

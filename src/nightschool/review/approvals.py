"""Learns from the owner's decisions which suggestions are likely to be approved."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, TypeVar

from nightschool.model.approvals import Approvals, Band, Sort, Tally
from nightschool.model.memories import Source, SuggestionType
from nightschool.model.scopes import GLOBAL
from nightschool.model.suggestions import LASTING, Card
from nightschool.store import memories, suggestions
from nightschool.store.transaction import Transaction

K = TypeVar("K", bound=Hashable)

DECIDED = ["approved", "dismissed", "answered", "undone"]
_REMEMBERED = 1000  # Decisions. Tastes change, and so does what is suggested.
_EDGES = (0.0, 0.5, 0.7, 0.85, 1.0)
_PRIOR = 5  # How many decisions it takes to outweigh the broader estimate.


class Features(NamedTuple):
    type: SuggestionType
    source: Source
    confidence: float

    @property
    def band(self) -> int:
        return bisect(_EDGES[1:-1], self.confidence)

    @property
    def sort(self) -> tuple[SuggestionType, Source]:
        return self.type, self.source


Decisions = Sequence[tuple[Features, bool]]


def decisions(tx: Transaction) -> Decisions:
    """Each card's last decision. Choosing between two memories or two scopes approves nothing, and is left out."""
    cards = (card for card in suggestions.newest(tx, _REMEMBERED, DECIDED) if card.options in ([], LASTING))
    return [
        (Features(r.type, r.source, r.confidence), _approves(card)) for card in cards for r in card.resolutions[-1:]
    ]


def _approves(card: Card) -> bool:
    return card.status == "approved" or (card.status == "answered" and card.resolutions[-1].reason != "no")


def predictor(made: Decisions) -> Callable[[Features], float]:
    """Starts from the confidence, and moves towards the record of ever more similar suggestions."""
    keys: list[Callable[[Features], Hashable]] = [lambda f: f.band, lambda f: f.sort, lambda f: (f.sort, f.band)]
    levels = [(key, tallies(made, key)) for key in keys]

    def chance(features: Features) -> float:
        estimate = features.confidence
        for key, counted in levels:
            if tally := counted.get(key(features)):
                estimate = (tally.approved + _PRIOR * estimate) / (tally.decided + _PRIOR)
        return estimate

    return chance


def tallies(made: Decisions, key: Callable[[Features], K]) -> dict[K, Tally]:
    groups = defaultdict(list)
    for features, approved in made:
        groups[key(features)].append(approved)
    return {name: Tally(decided=len(group), approved=sum(group)) for name, group in groups.items()}


def standing(tx: Transaction) -> dict[tuple[str, str], str]:
    """Each type and source that the owner lets apply unasked, with the memory that says so."""
    found = memories.find(tx, scope=GLOBAL, kind="decision", status="active", source="outcome")
    return {(*memory.details["approves"],): memory.id for memory in found if "approves" in memory.details}


def record(tx: Transaction) -> Approvals:
    made, automatic = decisions(tx), standing(tx)
    bands, sorts = tallies(made, lambda f: f.band), tallies(made, lambda f: f.sort)
    return Approvals(
        decided=len(made),
        approved=sum(approved for _, approved in made),
        auc=_auc(*([f.confidence for f, approved in made if approved is side] for side in (True, False))),
        bands=[Band(low=_EDGES[at], high=_EDGES[at + 1], **vars(bands[at])) for at in sorted(bands)],
        sorts=[Sort(type=s[0], source=s[1], automatic=automatic.get(s), **vars(sorts[s])) for s in sorted(sorts)],
    )


def _auc(approved: Sequence[float], dismissed: Sequence[float]) -> float | None:
    if not (approved and dismissed):
        return None
    from scipy.stats import mannwhitneyu

    return float(mannwhitneyu(approved, dismissed).statistic) / (len(approved) * len(dismissed))

"""Confidence sequences: intervals that hold at every look at once, so the owner may look as often as they like."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from math import log, sqrt
from typing import NamedTuple

import numpy as np

from nightschool.model.impact import Comparison, Difference, Results, Verdict

ALPHA = 0.05  # The chance that an interval ever misses the truth, on either side.
NEGLIGIBLE = 0.05  # A trial ends once it has ruled out any larger difference.

# Shares of the largest safe stake. The first suits a difference of 30 points, and the last one of 3.
_STAKES = 0.96 / 1.6 ** np.arange(6)
_MIXING = 0.3  # Makes an association's interval tightest at about 50 results on each side.


class Tally(NamedTuple):
    results: int = 0
    good: float = 0

    def less(self, part: "Tally") -> "Tally":
        return Tally(self.results - part.results, self.good - part.good)

    @property
    def variance(self) -> float:
        """Of its rate, with a good and a bad result added so that a few alike do not look certain."""
        rate = (self.good + 1) / (self.results + 2)
        return rate * (1 - rate) / (self.results + 2)


def tallies(values: Iterable[tuple[Hashable, float | None]]) -> dict[Hashable, Tally]:
    found: dict[Hashable, Tally] = defaultdict(Tally)
    for group, value in values:
        found[group] = Tally(found[group].results + 1, found[group].good + (value or 0))
    return dict(found)


def total(parts: Iterable[Tally]) -> Results:
    count, good = map(sum, zip(Tally(), *parts, strict=True))
    return Results(count=int(count), rate=good / count if count else None)


def randomised(given: Sequence[bool], values: Sequence[float], share: float) -> Comparison:
    """From a trial, in the order of its results. `share` is the chance of being withheld.

    Each result is weighted by the inverse of its arm's chance, which makes its expectation the difference. Betting
    against a supposed difference at fixed stakes gives an e-value, and the interval is the differences whose e-value
    is under 1 / ALPHA. By Ville's inequality the true one leaves it with a chance of at most ALPHA.
    """
    arms = tallies(zip(given, values, strict=True))
    with_it, without = (total([arms.get(arm, Tally())]) for arm in (True, False))
    if with_it.rate is None or without.rate is None:
        return Comparison(with_it=with_it, without=without, difference=None)

    from scipy.optimize import brentq
    from scipy.special import logsumexp

    results = np.array(values, float)
    expected = (np.cumsum(results) - results + 0.5) / np.arange(1, len(results) + 1)  # From the earlier ones alone.
    gains = (results - expected) * np.where(given, 1 / (1 - share), -1 / share)
    stakes = np.outer([1, -1], _STAKES).reshape(-1, 1) / (1 / share + 1)

    def excess(difference: float) -> float:
        return float(logsumexp(np.log1p(stakes * (gains - difference)).sum(axis=1))) - log(len(stakes) / ALPHA)

    centre = float(np.clip(gains.mean(), -1, 1))
    low, high = (
        end if excess(end) * excess(centre) >= 0 else brentq(excess, centre, end, xtol=1e-4) for end in (-1, 1)
    )
    return Comparison(with_it=with_it, without=without, difference=_difference(with_it.rate - without.rate, low, high))


def observed(used: Mapping[Hashable, Tally], every: Mapping[Hashable, Tally], alpha: float = ALPHA) -> Comparison:
    """With no experiment. Only work of the same sort is compared, and the sorts are weighted as Mantel-Haenszel does.

    The interval is the normal mixture boundary, which is valid at every look as the results grow many.
    """
    rest = {sort: every[sort].less(tally) for sort, tally in used.items()}
    pairs = [(tally, rest[sort]) for sort, tally in used.items() if rest[sort].results]
    weights = [a.results * b.results / (a.results + b.results) for a, b in pairs]
    difference = None
    if weight := sum(weights):
        estimate = float(np.average([a.good / a.results - b.good / b.results for a, b in pairs], weights=weights))
        error = sqrt(np.square(weights) @ [a.variance + b.variance for a, b in pairs]) / weight
        size = weight * _MIXING
        margin = error * sqrt((1 + 1 / size) * (log(1 + size) - 2 * log(alpha)))
        difference = _difference(estimate, estimate - margin, estimate + margin)
    return Comparison(with_it=total(used.values()), without=total(rest.values()), difference=difference)


def verdict(difference: Difference | None) -> Verdict | None:
    if difference is None:
        return None
    if difference.low > 0 or difference.high < 0:
        return "helps" if difference.low > 0 else "hurts"
    return "no_difference" if max(-difference.low, difference.high) < NEGLIGIBLE else None


def _difference(estimate: float, low: float, high: float) -> Difference:
    """Widened, if need be, to hold the plain difference of the two rates."""
    return Difference(estimate=estimate, low=max(min(low, estimate), -1), high=min(max(high, estimate), 1))

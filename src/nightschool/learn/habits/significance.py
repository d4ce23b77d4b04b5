"""A sign test that may be looked at after every edit, and its budget of false alarms.

With no habit, an edit is as likely to go one way as the other. A bet that it goes one way is then fair, and by Ville's
inequality the stake ever grows by a factor of 1/alpha with probability at most alpha. That factor is the e-value.
"""

from statistics import fmean

# The chance of any false suggestion is at most the sum of these, 5%.
SHORTER = 0.0125  # Much the commonest habit, so it has a share of its own.
OTHER_TENDENCIES = 0.0225
PHRASES = 0.01
# The last 0.5% is for a phrase that is changed in every edit. The first edit names some 50 candidates, and if an
# accident changes a given phrase in one edit of ten at most, one of them lasts four more edits 0.5% of the time.
STREAK = 5

_STRENGTHS = (0.7, 0.85, 1.0)  # How often a real habit has its way. The stake is split among these.


def e_value(towards: int, against: int) -> float:
    return fmean((2 * strength) ** towards * (2 - 2 * strength) ** against for strength in _STRENGTHS)


def is_significant(towards: int, against: int, alpha: float) -> bool:
    return e_value(towards, against) >= 1 / alpha

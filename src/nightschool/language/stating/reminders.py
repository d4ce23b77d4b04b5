"""Reads a commitment for what is to be done, and a message for calling one off."""

import re
from datetime import date

from nightschool.language.dates import mentions
from nightschool.language.words import terms

_FRAMING = frozenset(
    terms("remind reminder need must promised promise owe forget make sure please got gotta due get let instead")
)
_RESOLVED_DATE = re.compile(r" \((?:week of )?[\d-]+\)")
_CALLED_OFF = re.compile(
    r"\b(?:no need to|(?:don['’]?t|do not)(?: need to| have to)?|needn['’]?t|stop) remind"
    r"|\b(?:cancel|drop|delete|remove|scrap|clear)\b[^.!?\n]{0,60}\breminder",
    re.IGNORECASE,
)
_MOVED = re.compile(r"\b(?:instead|actually|rather|moved?|postponed?|rescheduled?)\b", re.IGNORECASE)


def deed(commitment: str, today: date) -> frozenset[str]:
    """Its terms, less the asking and the date."""
    text = _MOVED.sub("", _RESOLVED_DATE.sub("", commitment))
    dates = " ".join(text[mention.start : mention.end] for mention in mentions(text, today))
    return frozenset(terms(text)) - _FRAMING - set(terms(dates))


def calls_off(text: str) -> bool:
    return _CALLED_OFF.search(text) is not None


def moves(text: str) -> bool:
    """Whether it says that it takes the place of an earlier day."""
    return _MOVED.search(text) is not None

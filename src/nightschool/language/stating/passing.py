"""Tells the words that mattered only when they were said: filler, and short orders for the task at hand."""

import re

from nightschool.language.stating.cues import cues
from nightschool.language.words import terms, words

_LONGEST_ORDER = 14  # Words. A longer one tends to hold news as well.
_FILLER = frozenset(
    terms(
        "yes yeah yep yup no nope ok okay ah oh hm hmm right sure fine good great nice cool perfect thanks thank "
        "cheers please go ahead continue carry proceed got see sounds looks lgtm lol wait done alright"
    )
)
_ORDER = re.compile(
    r"(?:^|[,;] )(?:(?:ok|okay|now|just|only|please|and|then|also|yes|no|let['’]?s|(?:can|could) you),? )*"
    r"(?:don['’]?t|do not|add|change|check|commit|create|delete|deploy|do|draft|explain|fix|ignore|keep going|leave"
    r"|make|merge|move|push|put|refactor|remove|rename|rerun|revert|run|send|set up|show|skip|start|stop|try|undo"
    r"|update|use|write)\b(?! (?:is|are|was|has|of|i|you|we)\b)|\bthis (?:time|once)\W*$",
    re.IGNORECASE,
)


def is_filler(text: str) -> bool:
    return _FILLER.issuperset(terms(text))


def is_one_off(sentence: str) -> bool:
    short_order = len(words(sentence)) <= _LONGEST_ORDER and _ORDER.search(sentence)
    return bool(short_order) and "standing" not in cues(sentence)

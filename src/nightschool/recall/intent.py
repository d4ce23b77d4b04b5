"""What a query asks of a history, beyond its topic: whose words, from which days, and what kind of answer."""

import re
from collections.abc import Container
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from nightschool.language.dates import mentions
from nightschool.language.words import STOP_WORDS, fold
from nightschool.recall.entries import Cue

_NAME = re.compile(r"([^\W_]+)(['’`]s\b)?")
_ASKS_ASSISTANT = re.compile(
    r"\b(?:(?:did|have|had) (?:you|the (?:assistant|agent))|your (?:\w+ )?(?:answer|advice|reply|suggestion)s?"
    r"|(?:you|assistant|agent) (?:said|told|gave|wrote|made|found|sent|\w{2,}[^e\W]ed))\b",
    re.I,
)
_LOOKS_BACK = re.compile(r"\b(?:did|was|were|had|said|told|earlier|(?:have|has) (?:I|we|you)|\w{2,}[^e\W]ed)\b", re.I)
_FROM_TODAY = re.compile(r"\b(?:last|this|next|ago|yesterday|today|tonight|tomorrow)\b", re.I)

# A kind of question, and the cue that its answer tends to have.
ANSWER_CUES = {
    Cue.TIME: re.compile(
        r"^\W*when\b|\b(?:how long|wh(?:at|ich) (?:date|day|month|year)|many (?:day|week|month|year)s)", re.I
    ),
    Cue.NUMBER: re.compile(r"\bhow (?:many|much|long|old)\b", re.I),
    Cue.NAME: re.compile(r"\b(?:where|which|who|name|city|country)\b", re.I),
    Cue.HABIT: re.compile(r"\b(?:should|suggest|recommend|(?:can|could) you|how (?:do|can) I)\b", re.I),
}


class Intent(NamedTuple):
    names: set[str]  # The speakers that it names, by `first_name`.
    asks_assistant: bool  # Whether it is about what the assistant said.
    spans: list[tuple[float, float]]  # The days that it names, in microseconds.
    wants: Cue


def read_intent(text: str, speakers: Container[str], now: datetime, latest: datetime) -> Intent:
    """`latest` is when the history ends: "in June" is the last June that it has."""
    today = (now if _FROM_TODAY.search(text) else min(now, latest)).astimezone(now.tzinfo).date()
    # "What shall I cook tonight?" names a day, but does not ask what was said on it.
    days = [m for m in mentions(text, today) if m.last < now.date() or not m.relative or _LOOKS_BACK.search(text)]
    return Intent(
        names={fold(word[1]) for word in _NAME.finditer(text) if _is_speaker(word, speakers)},
        asks_assistant=bool(_ASKS_ASSISTANT.search(text)),
        spans=[(start.timestamp() * 1e6, end.timestamp() * 1e6) for start, end in (m.bounds(now) for m in days)],
        wants=Cue(sum(cue for cue, question in ANSWER_CUES.items() if question.search(text))),
    )


def in_first_person(text: str, speakers: Container[str]) -> str:
    """People say "I" of themselves. With their name in it, a query embeds nearest to what others said to them."""
    return _NAME.sub(lambda word: ("my" if word[2] else "I") if _is_speaker(word, speakers) else word[0], text)


@lru_cache(maxsize=1024)
def first_name(speaker: str) -> str:
    """What a query would call this speaker, or nothing if that is a word like "the"."""
    name = fold(word[1]) if (word := _NAME.search(speaker)) else ""
    return "" if name in STOP_WORDS else name


def _is_speaker(word: re.Match[str], speakers: Container[str]) -> bool:
    """Someone who uses capitals means no Mark by "mark"."""
    return (not word[1].islower() or word.string[1:].islower()) and fold(word[1]) in speakers

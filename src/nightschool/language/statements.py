"""Finds what is worth remembering in a user's messages: facts, preferences, rules, goals, commitments, corrections."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, cast

from nightschool.language.classifier import LABELS, classify, features, screen
from nightschool.language.clauses import Clause, clauses
from nightschool.language.embedder import Encoder, Vectors
from nightschool.language.english import is_english

Kind = Literal["fact", "preference", "rule", "goal", "commitment", "correction"]

# Chosen by cross-validation: `training/fit_statements.py` prints what each of them gains and costs.
WORTH_EMBEDDING = 0.1
WORTH_ASKING = 0.5
SURE = 0.8

_LONGEST_JOINED = 300  # Characters. A longer run of sentences is no longer one fact.
_LONGEST_GAP = 20  # Room for a lead-in between two sentences that follow one another.


class Statement(NamedTuple):
    text: str
    """The memory's wording."""
    quote: str
    """The part of the message that says it."""
    kind: Kind
    probability: float
    sure: bool
    """Whether it may apply without approval."""


def find_statements(messages: Sequence[str], encoder: Encoder) -> list[list[Statement]]:
    """The statements in each message. The encoder must be the default model, on which the classifier was fitted."""
    split = [clauses(message) for message in messages]
    rows = {(number, place): row for number, parts in enumerate(split) for place, row in enumerate(features(parts))}
    texts = {
        (number, place): split[number][place].text
        for (number, place), chance in zip(rows, screen(list(rows.values())), strict=True)
        if chance >= WORTH_EMBEDDING and is_english(split[number][place].text)
    }
    chances: list[dict[int, Vectors]] = [{} for _ in messages]
    if texts:
        judged = classify([rows[key] for key in texts], encoder.encode(list(texts.values())))
        for (number, place), labels in zip(texts, judged, strict=True):
            chances[number][place] = labels
    return list(map(_statements, messages, split, chances))


def _statements(message: str, parts: Sequence[Clause], chances: Mapping[int, Vectors]) -> list[Statement]:
    found: dict[int, Statement] = {}
    for place, labels in chances.items():
        probability = float(1 - labels[0])
        if probability < WORTH_ASKING:
            continue
        clause, kind = parts[place], cast(Kind, LABELS[1 + int(labels[1:].argmax())])
        # A correction is kept with the task that it concerned, so it need not stand alone.
        first = place if kind == "correction" else _antecedent(parts, place)
        quote = message[parts[first].start : clause.end]
        text = parts[first].text + message[parts[first].end : clause.end]
        grounded = kind == "correction" or not clause.leans or first in found
        sure = probability >= SURE and grounded
        # The joined statement says all that the earlier one did, and takes its place unless that one is surer.
        replaces = first not in found or sure or not found[first].sure
        found[first if replaces else place] = Statement(text, quote, kind, probability, sure)
    return list(found.values())


def _antecedent(parts: Sequence[Clause], place: int) -> int:
    """The nearest clause that stands alone, going back from this one. With none in reach, this one."""
    first = place
    while parts[first].leans:
        if not first or parts[first].start - parts[first - 1].end > _LONGEST_GAP:
            return place
        first -= 1
    return first if parts[place].end - parts[first].start <= _LONGEST_JOINED else place

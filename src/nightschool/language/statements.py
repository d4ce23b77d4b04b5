"""Finds what is worth remembering in a user's messages: facts, preferences, rules, goals, commitments, corrections."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, cast

from nightschool.language.classifier import LABELS, classify, features, screen
from nightschool.language.clauses import Clause, clauses
from nightschool.language.embedder import Encoder, Vectors

Kind = Literal["fact", "preference", "rule", "goal", "commitment", "correction"]

# Chosen by cross-validation: `training/fit_statements.py` prints what each of them gains and costs.
WORTH_EMBEDDING = 0.1
WORTH_ASKING = 0.55
SURE = 0.8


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
    likely = [key for key, chance in zip(rows, screen(list(rows.values())), strict=True) if chance >= WORTH_EMBEDDING]
    found: list[list[Statement]] = [[] for _ in messages]
    if likely:
        vectors = encoder.encode([split[number][place].text for number, place in likely])
        for (number, place), chances in zip(likely, classify([rows[key] for key in likely], vectors), strict=True):
            if statement := _statement(messages[number], split[number][: place + 1], chances):
                found[number].append(statement)
    return found


def _statement(message: str, said: Sequence[Clause], chances: Vectors) -> Statement | None:
    clause, probability = said[-1], float(1 - chances[0])
    if probability < WORTH_ASKING:
        return None
    kind = cast(Kind, LABELS[1 + int(chances[1:].argmax())])
    sure = probability >= SURE and (kind == "correction" or not clause.leans)
    return Statement(clause.text, message[clause.start : clause.end], kind, probability, sure)

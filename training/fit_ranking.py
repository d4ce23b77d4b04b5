"""Fits the weights in `recall/ranking.py`, and reports how they do on conversations and sets that they never saw."""

import argparse
import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from nightschool import Nightschool
from nightschool.language.words import stem, terms, words
from nightschool.recall import ranking
from nightschool.recall.history import open_history
from nightschool.recall.query import read_query
from nightschool.recall.signals import measure

SETS = ("locomo", "realtalk", "beam")
LOOKUPS = 5  # For each conversation. The sets ask only questions, but people also search for one exact word.
FOLDS, TOP = 5, 10
SHRINKAGE = 3e-4
NAMES = [name for name in ranking.WEIGHTS if name != "base"]


class Case(NamedTuple):
    set: str
    kind: str  # The set, or "lookups".
    fold: int
    signals: np.ndarray  # A row for each candidate.
    credit: np.ndarray  # Each candidate's share of the evidence.


def lookups(chat: dict[str, Any]) -> list[dict[str, Any]]:
    """Searches for words that only one message has."""
    counts = Counter(term for message in chat["messages"] for term in set(terms(message["text"])))
    rare = {word: m["id"] for m in chat["messages"] for word in words(m["text"]) if counts[stem(word)] == 1}
    chosen = random.Random(0).sample([word for word in rare if word.isalpha() and terms(word)], LOOKUPS)
    return [{"text": word, "evidence": [rare[word]], "kind": "lookups"} for word in chosen]


def read_cases(ns: Nightschool, name: str, fold: int, chat: dict[str, Any]) -> Iterator[Case]:
    ids = {event.seq: event.id for event in ns.record.messages(chat["messages"])}
    if error := ns.jobs.run("index").error:
        raise SystemExit(error)
    for question in chat["questions"] + lookups(chat):
        query, evidence = read_query(ns._space, question["text"], ("global",)), set(question["evidence"])
        with ns._space.transaction() as tx, open_history(ns._space, tx, "global") as history:
            found = measure([(history, np.ones(len(history), bool))], query, tx.now, TOP)
        credit = np.array([ids[seq] in evidence for seq in found.seq]) / len(evidence)
        yield Case(name, question.get("kind", name), fold, np.array([found.signals[n] for n in NAMES]).T, credit)


def fit(cases: list[Case]) -> np.ndarray:
    """A softmax over each question's candidates. A kind counts by the root of its size, so that none drowns another."""
    sizes = Counter(case.kind for case in cases)
    shares = np.array([sizes[case.kind] ** -0.5 for case in cases])

    kept = [(case, share) for case, share in zip(cases, shares / shares.sum(), strict=True) if case.credit.any()]
    signals = np.concatenate([case.signals for case, _ in kept])
    credit = np.concatenate([case.credit * share for case, share in kept])
    question = np.repeat(np.arange(len(kept)), [len(case.credit) for case, _ in kept])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(signals @ weights)
        chances = odds / np.bincount(question, odds)[question]
        slope = (chances * np.bincount(question, credit)[question] - credit) @ signals
        return SHRINKAGE * weights @ weights / 2 - credit @ np.log(chances), SHRINKAGE * weights + slope

    return minimize(loss, np.zeros(len(NAMES)), jac=True, method="L-BFGS-B", tol=1e-7).x


def as_log_odds(cases: list[Case], weights: np.ndarray) -> dict[str, float]:
    """Scaled and shifted, which changes no order."""
    scores = np.concatenate([case.signals @ weights for case in cases])
    line = LogisticRegression().fit(scores[:, None], np.concatenate([case.credit > 0 for case in cases]))
    return {"base": line.intercept_[0], **dict(zip(NAMES, weights * line.coef_[0], strict=True))}


def report(title: str, cases: list[Case], weights: list[np.ndarray]) -> None:
    recalls: dict[str, list[float]] = {}
    for case, own in zip(cases, weights, strict=True):
        recalls.setdefault(case.kind, []).append(case.credit[np.argsort(-case.signals @ own)[:TOP]].sum())
    print(f"{title:24}", *(f"{name} {np.mean(recalls[name]):.3f}" for name in (*SETS, "lookups")), sep="  ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of benchmark data")
    data, cases = parser.parse_args().data, []
    with TemporaryDirectory() as folder, Nightschool(Path(folder) / "fit.db") as ns:
        for name in SETS:
            for number, line in enumerate((data / "recall" / f"{name}.jsonl").read_bytes().splitlines()):
                cases += read_cases(ns.workspace(f"{name}{number}"), name, number % FOLDS, json.loads(line))

    weights = fit(cases)
    report("Fitted on all", cases, [weights] * len(cases))
    for title, part in (("Conversations held out", lambda case: case.fold), ("Sets held out", lambda case: case.set)):
        without = {left: fit([case for case in cases if part(case) != left]) for left in set(map(part, cases))}
        report(title, cases, [without[part(case)] for case in cases])

    path = Path(ranking.__file__)
    source = path.read_text()
    for name, weight in as_log_odds(cases, weights).items():
        source = re.sub(rf'(?<="{name}": )[-\d.]+', str(round(float(weight), 2)), source)
    path.write_text(source)


if __name__ == "__main__":
    main()

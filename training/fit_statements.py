"""Fits the statement classifier on the examples in `statements/`, and prints its cross-validated figures."""

import random
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from sklearn.neural_network import MLPClassifier

from nightschool.language.embedder import DEFAULT_MODEL, Encoder, Vectors
from nightschool.language.stating.classifier import BUCKETS, LABELS, WEIGHTS, Features, classify, features, screen
from nightschool.language.stating.clauses import clauses

SEED = 0
FOLDS = 5
INVERSE_PENALTY = 8
MEANING_SCALE = 0.6  # The sentence vector's weight beside the words, which sets how hard each is penalised.
NETWORK_SCALE = 4  # A unit vector's parts are too small for the network to learn from in a few passes.
LINEAR_SHARE, NETWORK_SHARE = 0.7, 0.3  # Of the log odds. The network is worse alone, but errs elsewhere.
ROLE_PLAY_SHARE = 0.04
STEP = 1 / 64  # Weights are rounded to this, which lets the file compress.


class Row(NamedTuple):
    example: int
    label: int
    text: str
    features: Features


def examples() -> list[tuple[str, str]]:
    paths = sorted(Path(__file__).with_name("statements").glob("*.tsv"))
    lines = (line.split("\t") for path in paths for line in path.read_text("utf-8").splitlines())
    return [(label, text.replace("\\n", "\n")) for label, text in lines]


def rows(labelled: list[tuple[str, str]]) -> Iterator[Row]:
    """Each example alone, and again among other sentences, since people seldom state a fact and nothing else."""
    pick = random.Random(SEED)
    split = [(label, parts) for label, text in labelled if (parts := clauses(text))]
    singles = [parts[0] for _, parts in split if len(parts) == 1]
    set_ups = [clause for clause in singles if "unreal" in clause.cues]
    anything = [clause for clause in singles if "unreal" not in clause.cues]
    chatter = [clause for clause in anything if not clause.cues & {"task", "specifies", "once"}]
    for number, (label, parts) in enumerate(split):
        # Beside a task, an instruction with no word like "always" is a detail of that task.
        pool = chatter if label == "rule" and "standing" not in parts[0].cues else anything
        settings = [(label, [], [])]
        if len(parts) == 1:
            settings.append((label, pick.sample(pool, pick.randint(0, 2)), pick.sample(pool, pick.randint(1, 2))))
        if label in ("fact", "preference", "rule", "goal") and pick.random() < ROLE_PLAY_SHARE:
            settings.append(("none", [pick.choice(set_ups)], []))
        for name, before, after in settings:
            for clause, row in zip(parts, features([*before, *parts, *after])[len(before) :], strict=False):
                if len(parts) == 1 or name == "none" or not clause.cues & {"question", "task"}:
                    yield Row(number, LABELS.index(name), clause.unstopped, row)


def matrix(table: list[Row]) -> sparse.csr_array:
    cells = [(value, number, bucket) for number, row in enumerate(table) for bucket, value in row.features.items()]
    values, *places = zip(*cells, strict=True)
    return sparse.csr_array((values, places), shape=(len(table), BUCKETS))


def report(name: str, chances: np.ndarray, labels: np.ndarray, thresholds: list[float]) -> None:
    print(f"\n{name}: the share of each label that passes\n     ", *(f"{label:>10}" for label in LABELS))
    for threshold in thresholds:
        shares = (np.mean(chances[labels == label] >= threshold) for label in range(len(LABELS)))
        print(f"{threshold:5.2f}", *(f"{share:10.3f}" for share in shares))


def fit(table: list[Row], vectors: Vectors) -> dict[str, Vectors]:
    words, labels = matrix(table), np.array([row.label for row in table])
    screening, linear = (LogisticRegression(C=INVERSE_PENALTY, max_iter=500) for _ in range(2))
    screening.fit(words, labels > 0)
    linear.fit(sparse.hstack([words, MEANING_SCALE * vectors], format="csr"), labels)
    network = MLPClassifier([128], alpha=0.1, max_iter=15, random_state=SEED).fit(NETWORK_SCALE * vectors, labels)
    weights = {
        "screen": screening.coef_.T,
        "screen_bias": screening.intercept_,
        "words": LINEAR_SHARE * linear.coef_.T[:BUCKETS],
        "meaning": LINEAR_SHARE * MEANING_SCALE * linear.coef_.T[BUCKETS:],
        "hidden": NETWORK_SCALE * network.coefs_[0],
        "hidden_bias": network.intercepts_[0],
        "output": NETWORK_SHARE * network.coefs_[1],
        "bias": LINEAR_SHARE * linear.intercept_ + NETWORK_SHARE * network.intercepts_[1],
    }
    return {name: (np.round(array / STEP) * STEP).astype(np.float16) for name, array in weights.items()}


def main() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)  # The network is stopped early, before it overfits.
    table = list(rows(examples()))
    texts, places = np.unique([row.text for row in table], return_inverse=True)
    labels, vectors = np.array([row.label for row in table]), Encoder(DEFAULT_MODEL).encode(texts.tolist())[places]
    screened, judged = np.zeros((2, len(table)))
    folds = GroupKFold(FOLDS, shuffle=True, random_state=SEED)
    for seen, unseen in folds.split(table, groups=[row.example for row in table]):
        weights, described = fit([table[at] for at in seen], vectors[seen]), [table[at].features for at in unseen]
        screened[unseen] = screen(described, weights)
        judged[unseen] = 1 - classify(described, vectors[unseen], weights)[:, 0]
    report("Words alone", screened, labels, [0.02, 0.05, 0.1, 0.15, 0.2])
    report("Words and meaning", judged, labels, [0.35, 0.5, 0.6, 0.7, 0.8, 0.88, 0.95])
    np.savez_compressed(WEIGHTS, **fit(table, vectors))


if __name__ == "__main__":
    main()

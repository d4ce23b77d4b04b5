"""The features and the two small models that say what kind of statement a clause is, if any."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import combinations, pairwise
from pathlib import Path
from zlib import crc32

import numpy as np

from nightschool.language.embedder import Vectors
from nightschool.language.stating.clauses import Clause
from nightschool.language.stating.cues import tokens
from nightschool.language.words import STOP_WORDS

Features = dict[int, float]
Weights = Mapping[str, Vectors]

LABELS = ("none", "fact", "preference", "rule", "goal", "commitment", "correction")
BUCKETS = 1 << 15
WEIGHTS = Path(__file__).with_name("classifier.npz")

_CUE_STRENGTH = 0.4  # A cue counts the same in any clause, while its words are scaled to unit length.
_SETTING = {"standing", "once", "question", "task", "specifies"}  # The cues that bear on a message's other clauses.


def features(clauses: Sequence[Clause]) -> list[Features]:
    """For each clause of one message: its words, its grammar, and what the rest of the message is doing."""
    counts = Counter(name for clause in clauses for name in clause.cues & _SETTING)
    rows, unreal = [], False
    for clause in clauses:
        stance = "speaker" if "speaker" in clause.cues else "standing" if "standing" in clause.cues else "other"
        marks = [
            *(f"cue {name}" for name in clause.cues),
            *(f"lead {word}" for word in tokens(clause.lead_in)),
            *(f"{stance} beside {name}" for name, count in counts.items() if count > (name in clause.cues)),
            *["after unreal"] * unreal,
            f"{stance} among {((len(clauses) - 1) // 2).bit_length()}",
        ]
        pairs = [f"cues {one} {other}" for one, other in combinations(sorted(clause.cues), 2)]
        grams = set(map(_bucket, _grams(tokens(clause.text)) + pairs))
        rows.append(dict.fromkeys(grams, len(grams) ** -0.5) | dict.fromkeys(map(_bucket, marks), _CUE_STRENGTH))
        unreal |= "unreal" in clause.cues
    return rows


def _grams(said: list[str]) -> list[str]:
    # Grammar carries over to new topics: "my * is *ed" is a fact, whatever fills the gaps.
    shape = ["^", *(word if word in STOP_WORDS else "*" + _ending(word) for word in said), "$"]
    return [
        *said,
        *map(" ".join, pairwise(["^", *said])),
        *("shape " + " ".join(shape[at : at + 3]) for at in range(len(shape) - 2)),
        *("opens " + " ".join(shape[:size]) for size in (2, 3, 4)),
        f"length {len(said).bit_length()}",
    ]


def _ending(word: str) -> str:
    return next((ending for ending in ("ing", "ed", "ly", "s") if word.endswith(ending)), "")


def _bucket(name: str) -> int:
    return crc32(name.encode()) % BUCKETS


def screen(rows: Sequence[Features], weights: Weights) -> Vectors:
    """The probability that each clause is a statement, from its words alone."""
    return np.asarray(1 / (1 + np.exp(-_weighed(rows, weights["screen"])[:, 0] - weights["screen_bias"])))


def classify(rows: Sequence[Features], vectors: Vectors, weights: Weights) -> Vectors:
    """The probability of each label, from the words and the meaning."""
    hidden = np.maximum(vectors @ weights["hidden"] + weights["hidden_bias"], 0)
    meaning = vectors @ weights["meaning"] + hidden @ weights["output"]
    odds = np.exp(_weighed(rows, weights["words"]) + meaning + weights["bias"])
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _weighed(rows: Sequence[Features], table: Vectors) -> Vectors:
    sums = [np.fromiter(row.values(), np.float32) @ table[list(row)] for row in rows]
    return np.array(sums, np.float32).reshape(len(rows), table.shape[1])


@cache
def shipped_weights() -> Weights:
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.float32) for name in stored.files}

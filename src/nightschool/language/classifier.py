"""The features and the small trained models that say what kind of statement a clause is, if any."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from nightschool.language.clauses import Clause
from nightschool.language.embedder import Vectors
from nightschool.language.own_words import mask_quotations
from nightschool.language.words import STOP_WORDS

LABELS = ("none", "fact", "preference", "rule", "goal", "commitment", "correction")
BUCKETS = 1 << 13
WEIGHTS = Path(__file__).with_name("classifier.npz")

_TOKEN = re.compile(r"[^\W_]+|_+|[?:=(/]")
_CUES = {
    "standing": r"\b(?:always|never|from now on|going forward|in (?:the )?future|whenever|every time|by default|any ?more)\b",
    "once": r"\b(?:this (?:once|time|one)|for (?:now|this|today)|right now|today|tonight|this morning|at the moment|here)\b",
    "unreal": r"\b(?:imagine|pretend|suppose|hypothetical\w*|role-?play|act as|let'?s (?:say|play)|you are an?|you'?re an?)\b",
    "question": r"\?\W*$|^(?:what|which|how|why|who|where|(?:can|could|would|do|is|are) (?:you|i|it|there))\b",
    "task": r"^(?:please )?(?:write|create|generate|make|give|list|explain|describe|implement|build|design|find|show|tell"
    r"|help|calculate|solve|provide|draft|suggest|i (?:need|want|would like))\b",
    "taste": r"\b(?:prefer\w*|(?:dis)?like|love|hate|enjoy|avoid|aversion|averse|favou?rite|fan|can'?t stand|refuse|rather)\b",
}
_CUE_PATTERNS = {name: re.compile(pattern) for name, pattern in _CUES.items()}


def features(clauses: Sequence[Clause]) -> list[list[int]]:
    """For each clause of one message, the buckets of its words, its shape and what the rest of the message is doing."""
    texts = [mask_quotations(clause.text).lower().replace("’", "'") for clause in clauses]
    cues = [{name for name, pattern in _CUE_PATTERNS.items() if pattern.search(text)} for text in texts]
    rows = []
    for place, (clause, text) in enumerate(zip(clauses, texts, strict=True)):
        around = set().union(*cues[:place], *cues[place + 1 :])
        names = [
            *_grams(text),
            *(f"lead {word}" for word in _TOKEN.findall(clause.lead_in.lower())),
            *(f"cue {name}" for name in cues[place]),
            *(f"around {name}" for name in around),
            f"others {(len(clauses) - 1).bit_length()}",
        ]
        rows.append(sorted({crc32(name.encode(errors="replace")) % BUCKETS for name in names}))
    return rows


def _grams(text: str) -> list[str]:
    tokens = [
        "0" if token.isdigit() else "_" if token[0] == "_" else token for token in _TOKEN.findall(text.replace("'", ""))
    ]
    # Grammar carries over to new topics: "my _ is _ed" is a fact, whatever fills the gaps.
    shape = ["^", *(token if token in STOP_WORDS else "*" + _ending(token) for token in tokens), "$"]
    return [
        *tokens,
        *map(" ".join, pairwise(["^", *tokens])),
        *("shape " + " ".join(shape[at : at + 3]) for at in range(len(shape) - 2)),
        *("opens " + " ".join(shape[:size]) for size in (2, 4)),
        f"length {len(tokens).bit_length()}",
    ]


def _ending(word: str) -> str:
    return next((ending for ending in ("ing", "ed", "ly", "s") if word.endswith(ending)), "")


def screen(rows: Sequence[list[int]]) -> Vectors:
    """The probability that each clause is a statement, from its words alone."""
    weights = _weights()
    return np.asarray(1 - _softmax(_summed(weights["screen"], rows) + weights["screen_bias"])[:, 0])


def classify(rows: Sequence[list[int]], vectors: Vectors) -> Vectors:
    """The probability of each label, from the words and the meaning."""
    weights = _weights()
    return _softmax(_summed(weights["words"], rows) + vectors @ weights["meaning"] + weights["bias"])


def _summed(table: Vectors, rows: Sequence[list[int]]) -> Vectors:
    return np.array([table[row].sum(axis=0) for row in rows], np.float32).reshape(len(rows), table.shape[1])


def _softmax(scores: Vectors) -> Vectors:
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=1, keepdims=True))


@cache
def _weights() -> dict[str, NDArray[np.float32]]:
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.float32) for name in stored.files}

"""Tells the name of a subject from an everyday word, by one direction in the default embedder's space."""

from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from nightschool.language.embedder import Encoder, Vectors

WEIGHTS = Path(__file__).with_suffix(".npy")
_EXAMPLES = Path(__file__).with_suffix(".txt")
_RIDGE = 2.0
_BAR = 0.25  # Examples are fitted to 1 and -1. A missed topic costs less than a silly one.


@lru_cache(maxsize=1 << 13)
def is_topic(phrase: str, reader: Encoder) -> bool:
    return bool(_features([phrase], reader)[0] @ _weights() > _BAR)


def fit(reader: Encoder) -> Vectors:
    """The weights, by ridge regression. After changing the examples, save these to `WEIGHTS` with `numpy.save`."""
    _, *parts = _EXAMPLES.read_text("utf-8").split("\n\n")
    subjects, everyday = ([name.strip() for name in part.split(",")] for part in parts)
    rows, labels = _features(subjects + everyday, reader), np.repeat([1, -1], [len(subjects), len(everyday)])
    return np.linalg.solve(rows.T @ rows + _RIDGE * np.eye(rows.shape[1]), rows.T @ labels).astype(np.float32)


def _features(phrases: list[str], reader: Encoder) -> Vectors:
    return np.pad(reader.encode(phrases), ((0, 0), (0, 1)), constant_values=1)


@cache
def _weights() -> Vectors:
    return np.asarray(np.load(WEIGHTS))

"""Tells the name of a subject from an everyday word, by one direction in the default embedder's space."""

from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from nightschool.language.embedder import Encoder, Vectors

WEIGHTS = Path(__file__).with_suffix(".npy")
_BAR = 0.25  # Examples are fitted to 1 and -1. A missed topic costs less than a silly one.


@lru_cache(maxsize=1 << 13)
def is_topic(phrase: str, reader: Encoder) -> bool:
    return bool(features([phrase], reader)[0] @ _weights() > _BAR)


def features(phrases: list[str], reader: Encoder) -> Vectors:
    return np.pad(reader.encode(phrases), ((0, 0), (0, 1)), constant_values=1)


@cache
def _weights() -> Vectors:
    return np.asarray(np.load(WEIGHTS))

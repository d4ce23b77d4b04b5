"""Fits the direction that tells a topic from an everyday word, by ridge regression on `topics.txt`."""

from pathlib import Path

import numpy as np

from nightschool.language.embedder import DEFAULT_MODEL, Encoder
from nightschool.language.topics.topicality import WEIGHTS, features

RIDGE = 2.0

_, *parts = Path(__file__).with_name("topics.txt").read_text("utf-8").split("\n\n")
subjects, everyday = ([name.strip() for name in part.split(",")] for part in parts)
rows = features(subjects + everyday, Encoder(DEFAULT_MODEL))
labels = np.repeat([1, -1], [len(subjects), len(everyday)])
np.save(WEIGHTS, np.linalg.solve(rows.T @ rows + RIDGE * np.eye(rows.shape[1]), rows.T @ labels).astype(np.float32))

"""Fits the statement classifier on the examples in `statements/`."""

from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from nightschool.language.classifier import BUCKETS, LABELS, WEIGHTS, features
from nightschool.language.clauses import clauses
from nightschool.language.embedder import DEFAULT_MODEL, Encoder

texts, rows, labels = [], [], []
for path in sorted(Path(__file__).with_name("statements").glob("*.tsv")):
    for line in path.read_text("utf-8").splitlines():
        label, text = line.split("\t")
        parts = clauses(text.replace("\\n", "\n"))
        texts += [part.text for part in parts]
        rows += features(parts)
        labels += [LABELS.index(label)] * len(parts)
words = sparse.lil_array((len(rows), BUCKETS))
for number, row in enumerate(rows):
    words[number, row] = 1
screen = LogisticRegression(C=0.5, max_iter=200).fit(words.tocsr(), labels)
both = LogisticRegression(C=0.5, max_iter=200).fit(
    sparse.hstack([words, 5 * Encoder(DEFAULT_MODEL).encode(texts)]).tocsr(), labels
)
weights = {
    "screen": screen.coef_.T,
    "screen_bias": screen.intercept_,
    "words": both.coef_.T[:BUCKETS],
    "meaning": 5 * both.coef_.T[BUCKETS:],
    "bias": both.intercept_,
}
np.savez_compressed(WEIGHTS, **{name: array.astype(np.float16) for name, array in weights.items()})

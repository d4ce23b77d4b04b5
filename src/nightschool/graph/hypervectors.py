"""A vector symbolic architecture: long random vectors, combined by bind, bundle and permute."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from nightschool.graph.alignment_arrays import Edges, Ids, Matrix, Scores, incidence, rare_first

Hypervectors = NDArray[np.int8]  # One in each row.

_DIMENSIONS = 512  # Unrelated vectors have a cosine within about 0.04 of zero.
_GRAM = 3
_ROWS = 1024  # At a time, so that little is ever held as floats.


def atoms(count: int, seed: int) -> Hypervectors:
    """Random signs, the same in every run."""
    return np.random.default_rng(seed).choice(np.array([-1, 1], np.int8), (count, _DIMENSIONS))


def bind(role: Hypervectors, filler: Hypervectors) -> Hypervectors:
    """Like neither. Binding with the same role again gives the filler back."""
    return role * filler


def permute(vectors: Hypervectors, places: int = 1) -> Hypervectors:
    """Marks a position or a direction."""
    return np.roll(vectors, places, axis=1)


def bundle(weights: Matrix, parts: Callable[[Ids], Hypervectors]) -> Hypervectors:
    """For each row of weights, a vector that is like each of its parts. They are made as they are needed."""
    bundles = np.empty((weights.shape[0], _DIMENSIONS), np.int8)
    for start in range(0, len(bundles), _ROWS):
        block = weights[start : start + _ROWS].tocsc()
        used = np.flatnonzero(np.diff(block.indptr))
        total = np.zeros((block.shape[0], _DIMENSIONS), np.float32)
        for some in np.array_split(used, len(used) // (8 * _ROWS) + 1):
            total += block[:, some] @ parts(some)
        bundles[start : start + _ROWS] = np.rint(127 * total / np.abs(total).max(axis=1, keepdims=True, initial=1e-9))
    return bundles


def similarity(left: Hypervectors, right: Hypervectors, a: Ids, b: Ids) -> Scores:
    """The cosine of each pair of rows."""
    dots = np.empty(len(a), np.float32)
    for start in range(0, len(a), _ROWS):
        rows = slice(start, start + _ROWS)
        dots[rows] = np.einsum("ij,ij->i", left[a[rows]], right[b[rows]], dtype=np.int32)
    lengths = [np.sqrt(np.einsum("ij,ij->i", side, side, dtype=np.int32) + 1) for side in (left, right)]
    return np.array(dots / (lengths[0][a] * lengths[1][b]), np.float32)


def of_spellings(grams: Matrix, spelled: Sequence[str]) -> Hypervectors:
    """A name bundles its runs of up to three ASCII characters, and a run binds them, each permuted by its place."""
    codes = np.array(spelled, f"S{_GRAM}").view(np.uint8).reshape(-1, _GRAM)
    alphabets = [permute(atoms(128, seed=0), place) for place in range(_GRAM)]

    def runs(ids: Ids) -> Hypervectors:
        first, second, third = (alphabet[codes[ids, place]] for place, alphabet in enumerate(alphabets))
        return bind(bind(first, second), third)

    return bundle(grams, runs)


def of_neighbours(names: Hypervectors, edges: Edges, roles: Ids) -> Hypervectors:
    """An entity bundles its neighbours' names, each bound to the role of its edge. An odd role is an incoming one."""
    outgoing = atoms(int(roles.max(initial=0)) // 2 + 1, seed=1)
    vectors = np.stack([outgoing, permute(outgoing)], axis=1).reshape(-1, _DIMENSIONS)
    facts, columns = np.unique(roles * len(names) + edges.other, return_inverse=True)
    weights = rare_first(incidence(edges.node, columns, (len(names), len(facts))))
    return bundle(weights, lambda ids: bind(vectors[facts[ids] // len(names)], names[facts[ids] % len(names)]))

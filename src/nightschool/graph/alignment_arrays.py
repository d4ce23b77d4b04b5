"""The sparse arrays that alignment is made of. Nothing here compares every entity with every other."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from nightschool.model.graph import Names

Ids = NDArray[np.int64]
Scores = NDArray[np.float32]
Matrix: TypeAlias = "sparse.csr_array[np.float32]"

_CANDIDATES = 8  # For each entity, from each kind of feature.
_COMMON = 200  # A feature that more entities have picks no candidates. This is what keeps the work linear.
_ROWS, _PAIRS = 2000, 50_000  # At a time.


class Edges(NamedTuple):
    """Each triple from both of its ends. Predicate `p` has the role `2p` at its subject and `2p + 1` at its object."""

    node: Ids
    role: Ids
    other: Ids

    def where(self, keep: NDArray[np.bool_]) -> "Edges":
        return Edges(*(column[keep] for column in self))


def numbered(triples: Sequence[Names]) -> tuple[list[str], Edges]:
    """The entities, and the edges between them. The order of the triples makes no difference."""
    names = sorted({name for subject, _, value in triples for name in (subject, value)})
    ids = {name: id for id, name in enumerate(names)}
    roles = {name: 2 * id for id, name in enumerate(sorted({predicate for _, predicate, _ in triples}))}
    subject, role, value = np.array([(ids[s], roles[p], ids[o]) for s, p, o in triples], np.int64).reshape(-1, 3).T
    return names, Edges(np.r_[subject, value], np.r_[role, role + 1], np.r_[value, subject])


def incidence(rows: Ids, columns: Ids, shape: tuple[int, int]) -> Matrix:
    """1 wherever a row has a column, however often."""
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape).sign()


def side_by_side(rows: tuple[Ids, Ids], keys: tuple[Ids, Ids], heights: tuple[int, int]) -> tuple[Matrix, Matrix]:
    """Two incidence matrices with the same columns, one for each key."""
    distinct, columns = np.unique(np.concatenate(keys), return_inverse=True)
    left, right = np.split(columns, [len(keys[0])])
    return incidence(rows[0], left, (heights[0], len(distinct))), incidence(rows[1], right, (heights[1], len(distinct)))


def bags(tokens: Iterable[Iterable[str]]) -> tuple[Matrix, list[str]]:
    """A row for each group of tokens, and the token of each column."""
    ids: dict[str, int] = {}
    rows = [[ids.setdefault(token, len(ids)) for token in group] for group in tokens]
    columns = np.fromiter((id for row in rows for id in row), np.int64)
    return incidence(np.repeat(np.arange(len(rows)), list(map(len, rows))), columns, (len(rows), len(ids))), list(ids)


def scaled(matrix: Matrix, by_column: NDArray[np.generic]) -> Matrix:
    return sparse.csr_array(matrix @ sparse.diags_array(by_column.astype(np.float32)))


def rare_first(matrix: Matrix) -> Matrix:
    """Each column weighted by its inverse document frequency."""
    return scaled(matrix, np.log1p(matrix.shape[0] / np.maximum(matrix.sum(axis=0), 1)))


def unit(matrix: Matrix) -> Matrix:
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    return sparse.csr_array(sparse.diags_array(1 / np.maximum(lengths, 1e-9), dtype=np.float32) @ matrix)


def dots(left: Matrix, right: Matrix, a: Ids, b: Ids) -> Scores:
    """The dot product of each pair of rows. It goes through the shorter row, since a hub is in many pairs."""
    found, shorter = np.empty(len(a), np.float32), np.diff(left.indptr)[a] <= np.diff(right.indptr)[b]
    for short, long, ours, theirs, chosen in ((left, right, a, b, shorter), (right, left, b, a, ~shorter)):
        entries, width = long.sorted_indices().tocoo(), np.int64(long.shape[1])
        keys = np.r_[entries.row * width + entries.col, np.iinfo(np.int64).max]
        values = np.r_[entries.data, 0]
        for some in np.array_split(np.flatnonzero(chosen), len(a) // _PAIRS + 1):
            part = short[ours[some]].tocoo()
            at = np.searchsorted(keys, wanted := theirs[some][part.row] * width + part.col)
            found[some] = np.bincount(part.row, part.data * values[at] * (keys[at] == wanted), len(some))
    return found


def nearest(left: Matrix, right: Matrix) -> Ids:
    """Each row with the few on the other side that share most of its rare features, as `a * len(right) + b`."""
    rare = np.maximum(left.count_nonzero(axis=0), right.count_nonzero(axis=0)) <= _COMMON
    left, right = scaled(left, rare), scaled(right, rare)
    (a, b), (d, c) = _best(left, right), _best(right, left)
    return np.unique(np.r_[a, c] * right.shape[0] + np.r_[b, d])


def _best(rows: Matrix, others: Matrix) -> tuple[Ids, Ids]:
    index, found = others.T.tocsr(), []
    for start in range(0, rows.shape[0], _ROWS):
        block = rows[start : start + _ROWS] @ index
        for low, high in zip(block.indptr, block.indptr[1:], strict=False):
            best = (
                np.argpartition(block.data[low:high], -_CANDIDATES)[-_CANDIDATES:] if high - low > _CANDIDATES else ...
            )
            found.append(block.indices[low:high][best].astype(np.int64))
    return np.repeat(np.arange(len(found)), list(map(len, found))), np.concatenate(found)


def one_to_one(a: Ids, b: Ids, log_odds: Scores, rounds: int = 12) -> Scores:
    """Each pair's probability, given that an entity has one partner or none: belief propagation over the matching.

    Look-alikes share their chances, so a pair is sure only when it is good and has no close rival.
    """
    odds = np.exp(np.clip(log_odds, -30, 30), dtype=np.float64)
    b_free = np.ones(len(a))
    for _ in range(rounds):
        a_free = 1 / (1 + np.bincount(a, odds * b_free)[a] - odds * b_free)
        b_free = 1 / (1 + np.bincount(b, odds * a_free)[b] - odds * a_free)
    odds *= a_free * b_free
    return np.array(odds / (1 + odds), np.float32)

"""Aligns two graphs that describe the same things, perhaps in two languages, with no link known between them.

Pairs with like names and like neighbours are the first anchors. Anchors show which predicates and which words
correspond, that finds more pairs, and the sure ones are the next round's anchors.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from nightschool.graph import alignment_arrays as arrays
from nightschool.graph import hypervectors
from nightschool.graph.alignment_arrays import Edges, Ids, Matrix, Scores
from nightschool.graph.alignment_names import grams, label, numbers, series, spelling, tokens
from nightschool.language.words import words
from nightschool.model.equivalences import LIKELY, SURE, UNSURE, ExplainedEquivalence, graph_signals
from nightschool.model.graph import Names

# Log-odds. All but `shared` and `other_number` are cosines.
_WEIGHTS = {"spelling": 9, "words": 6, "around": 2, "neighbours": 9, "shared": 2, "predicates": 3, "other_number": -5}
_PRIOR = -9.2
_SEED_WEIGHTS, _SEED_PRIOR = {"spelling": 20, "around": 14}, -15
_CAUTION = 4  # Log-odds, for each factor of e by which the overlap falls short of the smaller graph.
_DOUBT = 7  # The same, more, for two names that differ: by the overlap of the entities that have no namesake.
_COPY = 0.9  # Of the pairs. With so many namesakes and the same predicates, it may be one system installed twice.
_ANCHOR = 0.85
_ROUNDS, _GROWTH = 16, 1.02  # It stops sooner once a round adds less than this.
_FLOOR = 30  # Anchors by name. With fewer, nothing shows that the two graphs are about the same things.
_SERIES = 3  # This many names that differ only in a number are serial numbers, which say nothing outside their graph.
_TRANSLATION = 0.25  # Dice's coefficient of two words, among the anchors' names.


class Side(NamedTuple):
    names: list[str]
    labels: list[str]
    edges: Edges


def align(
    left: Sequence[Names], right: Sequence[Names], namespace: Mapping[str, str]
) -> Iterator[ExplainedEquivalence]:
    """Each side's subjects are of one namespace. What both sides mention is an anchor, and is paired with nothing."""
    ours, theirs = _side(left, namespace), _side(right, namespace)
    _, common_a, common_b = np.intersect1d(np.array(ours.names, object), np.array(theirs.names, object), True, True)
    free_a = np.array([namespace[name] == namespace[left[0][0]] for name in ours.names])
    free_b = np.array([namespace[name] == namespace[right[0][0]] for name in theirs.names])
    free_a[common_a] = free_b[common_b] = False

    def pairs(*candidates: Ids) -> tuple[Ids, Ids]:
        a, b = np.divmod(np.unique(np.concatenate(candidates)), len(theirs.names))
        return a[free_a[a] & free_b[b]], b[free_a[a] & free_b[b]]

    names = _Names(ours, theirs)
    a, b = pairs(names.candidates)
    chance = arrays.one_to_one(a, b, _log_odds(names.signals(a, b), _SEED_WEIGHTS, _SEED_PRIOR))
    anchored = (chance >= SURE) & ~_is_serial(ours)[a]
    if not (seeds := anchored.sum()):
        return
    for _ in range(_ROUNDS):
        before, anchors = anchored.sum(), (np.r_[a[anchored], common_a], np.r_[b[anchored], common_b])
        features = _structure(ours, theirs, *anchors) | {"words": names.translated(*anchors)}
        a, b = pairs(names.candidates, *(arrays.nearest(*features[name]) for name in ("neighbours", "words")))
        signals = names.signals(a, b) | {name: arrays.dots(*both, a, b) for name, both in features.items()}
        signals["shared"] = np.log1p(signals["shared"])
        chance = arrays.one_to_one(a, b, log_odds := _log_odds(signals, _WEIGHTS, _PRIOR))
        if (anchored := chance >= _ANCHOR).sum() < before * _GROWTH:
            break

    # The less the graphs are seen to overlap, the likelier that an entity's true partner is just not there.
    size, many = min(free_a.sum(), free_b.sum()), seeds >= _FLOOR
    same = np.array([*map(spelling, ours.labels)], object)[a] == np.array([*map(spelling, theirs.labels)], object)[b]
    matched, namesakes = anchored.sum(), (anchored & same).sum()
    overlap, of_the_rest = max(matched, 1) / size, (matched - namesakes + 1) / (size - namesakes + 1)
    chance = arrays.one_to_one(
        a, b, log_odds + _CAUTION * np.log(overlap) + _DOUBT * np.log(of_the_rest) * ~same * many
    )
    predicates, others = ({triple[1] for triple in side} for side in (left, right))
    foreign = predicates.isdisjoint(others)
    is_copy = len(predicates & others) > len(predicates ^ others) and namesakes >= _COPY * matched
    for at in np.flatnonzero(chance > LIKELY):
        if not many and numbers(ours.labels[a[at]]) != numbers(theirs.labels[b[at]]):
            continue
        trusted = not is_copy if many else foreign and overlap > 0.5 and same[at] and signals["neighbours"][at] > 0
        yield ExplainedEquivalence(
            a=ours.names[a[at]],
            b=theirs.names[b[at]],
            confidence=round(min(float(chance[at]), 1 if trusted else UNSURE), 3),
            signals=graph_signals(signals["neighbours"][at], signals["spelling"][at], signals["around"][at]),
        )


def _side(triples: Sequence[Names], namespace: Mapping[str, str]) -> Side:
    names, edges = arrays.numbered(triples)
    return Side(names, [label(name, namespace[name]) for name in names], edges)


def _is_serial(side: Side) -> np.ndarray[tuple[int], np.dtype[np.bool_]]:
    members = Counter(map(series, side.labels))
    return np.array([members[series(text)] >= _SERIES for text in side.labels])


def _log_odds(signals: Mapping[str, Scores], weights: Mapping[str, int], prior: float) -> Scores:
    return np.array(prior + sum(weight * signals[name] for name, weight in weights.items()), np.float32)


class _Names:
    """What the names on the two sides have in common."""

    def __init__(self, ours: Side, theirs: Side) -> None:
        labels, self._cut = ours.labels + theirs.labels, len(ours.labels)
        runs, spelled = arrays.bags(map(grams, labels))
        runs = arrays.rare_first(runs)
        whole, _ = arrays.bags([*(said := tokens(text)), " ".join(said)] for text in labels)
        self.candidates = arrays.nearest(*self._halves(arrays.unit(_joined(runs, arrays.rare_first(whole)))))
        self._spellings = np.split(hypervectors.of_spellings(runs, spelled), [self._cut])
        # No predicate is known to have a counterpart yet, so a neighbour's role is only its direction.
        self._around = [
            hypervectors.of_neighbours(names, side.edges, side.edges.role % 2)
            for names, side in zip(self._spellings, (ours, theirs), strict=True)
        ]
        self._words, _ = arrays.bags(map(words, labels))
        self._numbers = self._halves(arrays.bags(map(numbers, labels))[0])

    def signals(self, a: Ids, b: Ids) -> dict[str, Scores]:
        ours, theirs = self._numbers
        clash = ours.sum(axis=1)[a] * theirs.sum(axis=1)[b] * (arrays.dots(ours, theirs, a, b) == 0)
        return {
            "spelling": hypervectors.similarity(self._spellings[0], self._spellings[1], a, b),
            "around": hypervectors.similarity(self._around[0], self._around[1], a, b),
            "other_number": np.sign(clash),
        }

    def translated(self, a: Ids, b: Ids) -> tuple[Matrix, Matrix]:
        """Our words, put into theirs by what the anchors' names show, such as that "chanson" goes with "song"."""
        ours, theirs = self._halves(self._words)
        lexicon = (ours[a].T @ theirs[b]).tocoo()
        # Less one, so that no pair vouches for itself.
        dice = 2 * (lexicon.data - 1) / (ours[a].sum(axis=0)[lexicon.row] + theirs[b].sum(axis=0)[lexicon.col])
        lexicon.data = np.where(dice > _TRANSLATION, dice, 0).astype(np.float32)
        said = (ours @ lexicon + arrays.scaled(ours, theirs.sum(axis=0) > 0)).minimum(1)
        return _cosine_form(said, theirs)

    def _halves(self, matrix: Matrix) -> tuple[Matrix, Matrix]:
        return matrix[: self._cut], matrix[self._cut :]


def _structure(ours: Side, theirs: Side, a: Ids, b: Ids) -> dict[str, tuple[Matrix, Matrix]]:
    """Features for comparing anchored neighbours, those reached by corresponding predicates, and the predicates."""
    heights = len(ours.names), len(theirs.names)
    (near_a, inner_a), (near_b, inner_b) = _to_anchors(ours, a), _to_anchors(theirs, b)
    roles = int(max(ours.edges.role.max(), theirs.edges.role.max())) + 1
    joins = [inner.node * len(a) + inner.other for inner in (inner_a, inner_b)]
    uses = arrays.side_by_side((inner_a.role, inner_b.role), (joins[0], joins[1]), (roles, roles))
    together = uses[0] @ uses[1].T
    forth, back = (np.where(together.sum(axis=axis) > 0, together.argmax(axis=axis), roles) for axis in (1, 0))

    def in_both_vocabularies(one: Edges, other: Edges, with_neighbour: int) -> tuple[Matrix, Matrix]:
        base_a, base_b = (with_neighbour * (roles + 1) * edges.other for edges in (one, other))
        keys_a = np.r_[2 * (base_a + forth[one.role]), 2 * (base_a + one.role) + 1]
        keys_b = np.r_[2 * (base_b + other.role), 2 * (base_b + back[other.role]) + 1]
        return arrays.side_by_side((np.tile(one.node, 2), np.tile(other.node, 2)), (keys_a, keys_b), heights)

    neighbours = arrays.side_by_side((near_a.node, near_b.node), (near_a.other, near_b.other), heights)
    facts_a, facts_b = in_both_vocabularies(near_a, near_b, True)
    holders = np.maximum(facts_a.sum(axis=0) + facts_b.sum(axis=0), 1)
    telling = np.log(sum(heights) / holders) / np.log(sum(heights)) / 2  # Each fact is there twice.
    return {
        "neighbours": _cosine_form(*neighbours),
        "shared": (arrays.scaled(facts_a, telling), facts_b),
        "predicates": _cosine_form(*in_both_vocabularies(ours.edges, theirs.edges, False)),
    }


def _to_anchors(side: Side, anchors: Ids) -> tuple[Edges, Edges]:
    """The edges that lead to an anchor, and those between two. An anchor has the same number on both sides."""
    number = np.full(len(side.names), -1)
    number[anchors] = np.arange(len(anchors))
    near = side.edges._replace(other=number[side.edges.other]).where(number[side.edges.other] >= 0)
    return near, near._replace(node=number[near.node]).where(number[near.node] >= 0)


def _joined(left: Matrix, right: Matrix) -> Matrix:
    return sparse.csr_array(sparse.hstack([left, right]))


def _cosine_form(ours: Matrix, theirs: Matrix) -> tuple[Matrix, Matrix]:
    both = arrays.unit(arrays.rare_first(sparse.csr_array(sparse.vstack([ours, theirs]))))
    return both[: ours.shape[0]], both[ours.shape[0] :]

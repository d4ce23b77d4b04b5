"""Finds which messages of a history are stored already, when they have no ids to tell by."""

from collections.abc import Sequence

from rapidfuzz.distance import LCSseq


def common(stored: Sequence[int], offered: Sequence[int]) -> dict[int, int]:
    """The longest run of digests in the same order in both, as places in `offered` to places in `stored`."""
    numbers = {digest: number for number, digest in enumerate({*stored, *offered})}
    blocks = LCSseq.editops([numbers[d] for d in stored], [numbers[d] for d in offered]).as_matching_blocks()
    return {block.b + step: block.a + step for block in blocks for step in range(block.size)}


def repeated(stored: Sequence[int], offered: Sequence[int]) -> set[int]:
    """The places in `offered` that repeat the stored history.

    Equal text is not enough, or a second "yes" would be lost: the two histories must start together, or the
    offered one must take up where the stored one ends.
    """
    if not stored or not offered:
        return set()
    starts = (at for at in range(max(len(stored) - len(offered), 0), len(stored)) if stored[at] == offered[0])
    overlap = next((len(stored) - at for at in starts if stored[at:] == offered[: len(stored) - at]), 0)
    matched = common(stored, offered)
    same_start = stored[0] == offered[0] and len(matched) > max(overlap, 1)
    same_end = not overlap and len(matched) > 1 and len(stored) - 1 in matched.values()
    return set(matched) if same_start or same_end else set(range(overlap))

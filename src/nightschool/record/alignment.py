"""Finds which messages of a history are stored already, when they have no ids to tell by."""

from collections.abc import Collection, Iterator, Sequence

from rapidfuzz.distance import LCSseq

_PASSAGE = 3  # This many messages in a row, all said before, are a replay and no coincidence.


def common(stored: Sequence[int], offered: Sequence[int]) -> dict[int, int]:
    """The most digests in the same order in both, as places in `offered` to places in `stored`.

    What is new comes last, so of equal messages the earliest offered and the latest stored are paired.
    """
    numbers = {digest: number for number, digest in enumerate({*stored, *offered})}
    blocks = LCSseq.editops([numbers[d] for d in stored], [numbers[d] for d in offered]).as_matching_blocks()
    shared = [digest for block in blocks for digest in stored[block.a : block.a + block.size]]
    latest = [len(stored) - 1 - at for at in _earliest(shared[::-1], stored[::-1])]
    return dict(zip(_earliest(shared, offered), reversed(latest), strict=True))


def _earliest(part: Sequence[int], whole: Sequence[int]) -> Iterator[int]:
    at = -1
    for digest in part:
        yield (at := whole.index(digest, at + 1))


def repeated(stored: Sequence[int], offered: Sequence[int], by_people: Collection[int]) -> set[int]:
    """The places in `offered` that repeat the stored history. `by_people` are the stored places that are no replies.

    Equal text is not enough, or a second "yes" would be lost: the two histories must start together, or the offered
    one must take up where the stored one ends, or be a passage of it.
    """
    if not stored or not offered:
        return set()
    starts = (at for at in range(max(len(stored) - len(offered), 0), len(stored)) if stored[at] == offered[0])
    overlap = next((len(stored) - at for at in starts if stored[at:] == offered[: len(stored) - at]), 0)
    matched = common(stored, offered)
    if len(matched) <= max(overlap, 1):
        return set(range(overlap))
    places = set(matched.values())
    first = min(places)
    said_since = {at for at in by_people if at >= first}  # Replies may differ, since they can be regenerated.
    same_end = not overlap and said_since and said_since <= places
    passage = len(offered) == len(places) == max(places) - first + 1 >= _PASSAGE
    return set(matched) if stored[0] == offered[0] or same_end or passage else set(range(overlap))

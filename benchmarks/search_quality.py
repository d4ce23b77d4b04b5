"""The share of each question's evidence in the top 10 of a search of history, averaged over questions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from tempfile import mkdtemp
from typing import Any

from common import Setup, arguments, embed_history, report, scratch
from peers import ENCODER, Chroma, LanceDB, Mem0
from results import Row

TARGETS = {"LoCoMo": 0.85, "REALTALK": 0.72, "BEAM": 0.83}
WHAT = "Evidence in the top 10: "


def answers(chat: dict[str, Any], peers: Sequence[type], folder: Path) -> Iterator[tuple[str, list[list[str]]]]:
    """The ids that each side finds for each question. Peers get the speaker's name in the text, which helps them."""
    messages, questions = chat["messages"], [question["text"] for question in chat["questions"]]
    with scratch() as ns:
        ns.record.messages(messages)
        embed_history(ns)
        yield "ours", [[hit.id for hit in ns.search(question, within="history")] for question in questions]
    texts = [": ".join(filter(None, (message["speaker"], message["text"]))) for message in messages]
    vectors = ENCODER.encode(texts) if peers else None
    for kind in peers:
        peer = kind(Path(mkdtemp(dir=folder)))
        peer.load([message["id"] for message in messages], texts, vectors)
        yield peer.name, [peer.search(question) for question in questions]


def rows(setup: Setup, peers: Sequence[type] = (LanceDB, Chroma, Mem0)) -> Iterator[Row]:
    for name, target in TARGETS.items():
        shares = defaultdict(list)
        for chat in setup.cases(f"recall/{name.lower()}", least=1):
            evidence = [set(question["evidence"]) for question in chat["questions"]]
            for side, found in answers(chat, peers, setup.folder):
                shares[side] += [len(want & set(ids)) / len(want) for want, ids in zip(evidence, found, strict=True)]
        recalls = {side: fmean(found) for side, found in shares.items()}
        yield Row(WHAT + name, recalls.pop("ours"), peers=recalls, at_least=target)


if __name__ == "__main__":
    report(lambda setup: rows(setup, peers=()), arguments(f"{__doc__} Run alone, it leaves out the peers."))

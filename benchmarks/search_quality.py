"""The share of each question's evidence in the top 10 of a search of history, averaged over questions."""

from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any

from common import arguments, embed_history, print_table, read_lines, scratch, verdict
from peers import ENCODER, LanceDB

TARGETS = {"locomo": 0.85, "realtalk": 0.72, "beam": 0.83}


def ours(chat: dict[str, Any]) -> list[list[str]]:
    with scratch() as ns:
        ns.record.messages(chat["messages"])
        embed_history(ns)
        return [[hit.id for hit in ns.search(question["text"], within="history")] for question in chat["questions"]]


def lancedb(chat: dict[str, Any]) -> list[list[str]]:
    """It has no field for the speaker, so each text starts with their name, which it does better with."""
    texts = [": ".join(filter(None, (message["speaker"], message["text"]))) for message in chat["messages"]]
    with TemporaryDirectory() as folder:
        peer = LanceDB(Path(folder))
        peer.load([message["id"] for message in chat["messages"]], texts, ENCODER.encode(texts))
        return [peer.search(question["text"]) for question in chat["questions"]]


def main() -> None:
    data, rows = arguments(__doc__).data, []
    for name, target in TARGETS.items():
        chats = read_lines(data / "recall" / f"{name}.jsonl")
        evidence = [set(question["evidence"]) for chat in chats for question in chat["questions"]]
        recalls = []
        for search in (ours, lancedb):
            found = [ids for chat in chats for ids in search(chat)]
            recalls.append(mean(len(want & set(ids)) / len(want) for want, ids in zip(evidence, found, strict=True)))
        rows.append((name, len(evidence), *recalls, target, verdict(recalls[0] >= target)))
    print_table("Evidence in the top 10", ("Data", "Questions", "Nightschool", "LanceDB", "Target", ""), rows)


if __name__ == "__main__":
    main()

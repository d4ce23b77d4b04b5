"""How long recording and search take beside LanceDB, at 10,000 and 100,000 messages. Run it on an idle machine."""

import random
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from common import arguments, embed_history, print_table, read_lines, seconds, verdict
from peers import ENCODER, LanceDB

from nightschool import Nightschool
from nightschool.language.embedder import DEFAULT_MODEL, Vectors
from nightschool.language.sentences import sentences

QUERIES, WRITES, SESSION_LENGTH = 300, 50, 25
MESSAGES_A_MEMORY = 20
START = datetime.fromisoformat("2022-01-01T00:00Z")
FRESH_PROCESS = {
    "ours": "from nightschool import Nightschool; Nightschool(path).search(query)",
    "peer": "from peers import LanceDB; LanceDB(path).search(query)",
}
# Linux's own count of the peak. `getrusage` would give that of the parent, which a child inherits.
PRINT_PEAK = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"


class Corpus:
    """Messages made of two real sentences each, so that the words are natural and hardly any message repeats.

    It is their embedder too, for both sides: a message's vector is the mean of its sentences', which saves minutes.
    """

    id, remote = DEFAULT_MODEL, False

    def __init__(self, chats: list[dict[str, Any]], count: int) -> None:
        said = [(line[:250], m["speaker"]) for chat in chats for m in chat["messages"] for line in sentences(m["text"])]
        lines, speakers = zip(*random.Random(0).sample(said, min(len(said), count // 2)), strict=True)
        pairs = np.random.default_rng(0).integers(len(lines), size=(count, 2))
        self.texts = [f"{lines[first]} {lines[second]}" for first, second in pairs]
        self.vectors = ENCODER.encode(lines)[pairs].sum(axis=1)
        self.vectors /= np.linalg.norm(self.vectors, axis=1, keepdims=True)
        self.seconds_to_embed_one = seconds(ENCODER.encode, self.texts[:1000]) / 1000
        self.messages = [
            {"id": str(n), "role": "user", "speaker": speakers[pairs[n, 0]], "text": text}
            | {"session": str(n // SESSION_LENGTH), "at": START + n * timedelta(minutes=11)}
            for n, text in enumerate(self.texts)
        ]
        self._known = dict(zip(self.texts, self.vectors, strict=True))

    def embed(self, texts: Sequence[str]) -> list[Vectors]:
        return [self._known[text] if text in self._known else ENCODER.encode([text])[0] for text in texts]


def milliseconds(call: Callable[[str], object], texts: Sequence[str]) -> Any:
    """The median and the 95th percentile, once it is warm."""
    call(texts[-1])
    return np.percentile([seconds(call, text) * 1000 for text in texts], [50, 95])


def after_write(add: Callable[[str], object], search: Callable[[str], object], texts: Sequence[str]) -> float:
    """The median milliseconds of a search that has one new message to take in."""
    times = []
    for text in texts[-WRITES:]:
        add(text)
        times.append(seconds(search, text) * 1000)
    return float(np.median(times))


def fresh_process(side: str, path: Path, query: str) -> tuple[float, float]:
    """The seconds and peak megabytes of a process that searches once."""
    code = f"import sys; _, path, query = sys.argv; {FRESH_PROCESS[side]}; {PRINT_PEAK}"
    start = time.perf_counter()
    peak = subprocess.check_output([sys.executable, "-c", code, path, query], cwd=Path(__file__).parent)
    return time.perf_counter() - start, int(peak) / 1024


def beside(what: str, ours: float, peer: float, faster: float | None = None) -> tuple[str, ...]:
    target = (f"≥ {faster:g}×", verdict(peer / ours >= faster)) if faster else ("", "")
    return what, f"{ours:,.2f}", f"{peer:,.2f}", f"{peer / ours:.1f}×", *target


def alone(what: str, ours: float, most: float) -> tuple[str, ...]:
    return what, f"{ours:,.2f}", "", "", f"≤ {most:.3g}", verdict(ours <= most)


def measure(folder: Path, corpus: Corpus, count: int, queries: list[str]) -> list[tuple[str, ...]]:
    db, table = folder / "ours.db", folder / "peer"
    ids, texts = list(map(str, range(count))), corpus.texts[:count]
    peer = LanceDB(table)
    peer_bulk = corpus.seconds_to_embed_one * count + seconds(peer.load, ids, texts, corpus.vectors[:count])
    peer.index_vectors()
    with Nightschool(db, embedder=corpus) as ns:
        bulk = seconds(ns.record.messages, corpus.messages[:count]) + seconds(ns.search, queries[0])
        embed_history(ns)
        for text in texts[::MESSAGES_A_MEMORY]:
            ns.remember(text)
        embed_history(ns)

    start, peak = fresh_process("ours", db, queries[0])
    peer_start, _ = fresh_process("peer", table, queries[0])
    with Nightschool(db) as ns:
        searches = (ns.search, peer.search, ns.context)
        (median, slow), (peer_median, peer_slow), (context, _) = (milliseconds(search, queries) for search in searches)
        write, peer_write = (milliseconds(add, queries[:WRITES])[0] for add in (ns.record.message, peer.add))
        after = after_write(ns.record.message, ns.search, queries)
        peer_after = after_write(peer.add, peer.search, queries)
    return [
        beside("search, median (ms)", median, peer_median, 2),
        beside("search, p95 (ms)", slow, peer_slow),
        beside("search after a write (ms)", after, peer_after),
        alone("context, median (ms)", context, 2 * median),
        beside("bulk, until findable (s)", bulk, peer_bulk, 15),
        beside("one durable write (ms)", write, peer_write, 5),
        beside("fresh process (s)", start, peer_start),
        alone("its peak memory (MB)", peak, 400),
    ]


def main() -> None:
    options = arguments(__doc__, quick="10,000 messages only")
    sizes = (10_000,) if options.quick else (10_000, 100_000)
    chats = [chat for name in ("locomo", "realtalk") for chat in read_lines(options.data / "recall" / f"{name}.jsonl")]
    queries = random.Random(0).sample([question["text"] for chat in chats for question in chat["questions"]], QUERIES)
    corpus = Corpus(chats, sizes[-1])
    for size in sizes:
        with TemporaryDirectory() as folder:
            rows = measure(Path(folder), corpus, size, queries)
        title = f"{size:,} messages, {size // MESSAGES_A_MEMORY:,} of them remembered"
        print_table(title, ("", "Nightschool", "LanceDB", "Ratio", "Target", ""), rows)


if __name__ == "__main__":
    main()

"""Search in a scope of 1,000,000 messages, and in one of 10,000 beside it, against the time at 100,000."""

from collections.abc import Iterator

from common import Setup, embed_history, median_ms
from corpus import Corpus
from results import Row

from nightschool import Nightschool

USUAL, SMALL, QUERIES = 100_000, 10_000, 200


def prepare(setup: Setup) -> None:
    """Nothing here is timed, so it can run beside other work."""
    corpus, usual = Corpus(setup), setup.size(USUAL)
    with Nightschool(setup.folder / "million.db", embedder=corpus) as ns:
        for start in range(0, 10 * usual, usual):
            ns.record.messages(corpus.messages(start, start + usual), scope="user:large")
            embed_history(ns)
            if not start:
                ns.backup(setup.folder / "tenth.db")
        ns.record.messages(corpus.messages(10 * usual, 10 * usual + setup.size(SMALL)), scope="user:small")
        embed_history(ns)


def rows(setup: Setup) -> Iterator[Row]:
    queries, usual = Corpus(setup).questions[: setup.size(QUERIES, 30)], setup.size(USUAL)

    def search(file: str, scope: str) -> float:
        with Nightschool(setup.folder / file) as ns:
            return median_ms(ns.bind(scope).search, queries)

    tenth = {f"ours at {usual:,}": search("tenth.db", "user:large")}
    yield Row(f"Search at {10 * usual:,} messages", search("million.db", "user:large"), "ms", tenth, faster=1 / 5)
    what = f"Search in one scope of {setup.size(SMALL):,} in that database"
    yield Row(what, search("million.db", "user:small"), "ms", tenth, faster=1)

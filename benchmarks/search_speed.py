"""How long recording and search take beside the peers, at 10,000 and 100,000 messages. Run it on an idle machine."""

from collections.abc import Callable, Iterator, Sequence
from statistics import median

from common import Setup, arguments, embed_history, fresh_process, learn, median_ms, report, scratch, seconds
from corpus import Corpus
from peers import ENCODER, SEARCH_ONCE, Chroma, LanceDB, Mem0
from results import Row

from nightschool import Nightschool

SMALL, LARGE = 10_000, 100_000
QUERIES, FEW = 300, 40  # Few are enough for writes, and for mem0's slow search.
MESSAGES_A_MEMORY = 20
WHAT = "Search, median, at "
OURS_ONCE = "from nightschool import Nightschool; Nightschool(args[0]).search(args[1])"


class Sides:
    """Nightschool and LanceDB, holding the same messages. `rows` loads them."""

    def __init__(self, setup: Setup, corpus: Corpus, count: int) -> None:
        self.corpus, self.count, self.folder = corpus, count, setup.folder / f"speed-{count}"
        self.folder.mkdir()
        self.db, self.lance = self.folder / "ours.db", LanceDB(self.folder / "lance")
        self.ids, self.texts = list(map(str, range(count))), corpus.texts(0, count)
        self.vectors = corpus.embed(self.texts)
        self.queries = corpus.questions[: setup.size(QUERIES, FEW)]

    def bulk(self, peers: Sequence[LanceDB | Chroma]) -> Iterator[Row]:
        """A peer finds nothing until it has embedded it. That time is scaled up from 1,000 messages."""
        sample, messages = self.texts[:1000], list(self.corpus.messages(0, self.count))
        embedding = seconds(ENCODER.encode, sample) * self.count / len(sample)
        theirs = {peer.name: embedding + seconds(peer.load, self.ids, self.texts, self.vectors) for peer in peers}
        self.lance.index_vectors()
        with Nightschool(self.db) as ns:
            ours = seconds(ns.record.messages, messages) + seconds(ns.search, self.queries[0])
        yield Row(f"Bulk recording of {self.count:,}, until findable", ours, "s", theirs, faster=15)
        yield self.first_search("before we embed")[0]
        with Nightschool(self.db, embedder=self.corpus) as ns:
            for text in self.texts[::MESSAGES_A_MEMORY]:
                ns.remember(text)
            embed_history(ns)

    def first_search(self, when: str) -> tuple[Row, float]:
        """With our process's peak megabytes."""
        ours, peak = fresh_process(OURS_ONCE, self.db, self.queries[0])
        theirs, _ = fresh_process(SEARCH_ONCE, "LanceDB", self.folder / "lance", self.queries[0])
        return Row(f"A fresh process's first search of {self.count:,}, {when}", ours, "s", {"LanceDB": theirs}), peak

    def search(self, ns: Nightschool) -> Row:
        ours, theirs = (median_ms(side.search, self.queries) for side in (ns, self.lance))
        return Row(f"{WHAT}{self.count:,} messages", ours, "ms", {"LanceDB": theirs}, faster=2)


def small(sides: Sides) -> Iterator[Row]:
    chroma, mem0 = Chroma(sides.folder / "chroma"), Mem0(sides.folder / "mem0")
    yield from sides.bulk([sides.lance, chroma])

    half = sides.count // 2
    mem0.load(sides.ids[:FEW], sides.texts[:FEW], sides.vectors[:FEW])  # Its models are loaded before it is timed.
    theirs = seconds(mem0.add, *sides.texts[FEW : FEW + half])
    with scratch() as ns:
        ours = seconds(ns.record.messages, list(sides.corpus.messages(FEW, FEW + half))) + seconds(learn, ns)
    yield Row(f"Record, embed and learn from {half:,} messages", ours, "s", {"mem0": theirs}, faster=2)
    mem0.load(*(column[FEW + half :] for column in (sides.ids, sides.texts, sides.vectors)))

    with Nightschool(sides.db) as ns:
        yield (search := sides.search(ns))
        yield search._replace(peers={"mem0": median_ms(mem0.search, sides.queries[:FEW])}, faster=50)
        yield search._replace(peers={"Chroma": median_ms(chroma.search, sides.queries)}, faster=None)
        new = sides.corpus.texts(sides.count, sides.count + FEW)
        ours, theirs = (median_ms(add, new) for add in (ns.record.message, mem0.add))
    yield Row("One durable write", ours, "ms", {"mem0": theirs}, faster=5)
    mem0.close()


def large(sides: Sides) -> Iterator[Row]:
    yield from sides.bulk([sides.lance])
    first, peak = sides.first_search("all embedded")
    yield from (first, Row("That process's peak memory", peak, "MB", at_most=400))
    with Nightschool(sides.db) as ns:
        yield (search := sides.search(ns))
        what = f"`context` at {sides.count:,} messages, {sides.count // MESSAGES_A_MEMORY:,} of them remembered"
        yield Row(what, median_ms(ns.context, sides.queries), "ms", {"our search": search.ours}, faster=1 / 2)
        ours = after_write(ns.record.message, ns.search, sides)
        theirs = after_write(sides.lance.add, sides.lance.search, sides)
    yield Row(f"Search just after a write, at {sides.count:,}", ours, "ms", {"LanceDB": theirs})


def after_write(add: Callable[[str], object], search: Callable[[str], object], sides: Sides) -> float:
    times = []
    for text, query in zip(sides.corpus.texts(sides.count, sides.count + FEW), sides.queries, strict=False):
        add(text)
        times.append(seconds(search, query))
    return 1000 * median(times)


def rows(setup: Setup) -> Iterator[Row]:
    corpus = Corpus(setup)
    yield from small(Sides(setup, corpus, setup.size(SMALL, 300)))
    yield from large(Sides(setup, corpus, setup.size(LARGE, 600)))


if __name__ == "__main__":
    report(rows, arguments(__doc__))

"""Linked entities that are found between French and English DBpedia, with no known link and no translation."""

import random
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from common import Setup, arguments, read_lines, report, scratch, seconds
from results import Row

NAMESPACES = {"a": "http://fr.dbpedia.org/resource/", "b": "http://dbpedia.org/resource/"}
RECALL, PRECISION, SECONDS = 0.95, 0.99, 60
MISSING, LEGIBLE = 0.15, 0.1

Rename = Callable[[str], str | None]


def in_another_script(name: str) -> str:
    """Most French names with each word put into made-up Han characters, so that spelling says nothing."""

    def cipher(word: re.Match[str]) -> str:
        draw = random.Random(word[0].lower())
        return "".join(chr(draw.randrange(0x4E00, 0x5600)) for _ in range(1 + len(word[0]) // 3))

    if name.startswith("b:") or random.Random(name).random() < LEGIBLE:
        return name
    return "a:" + re.sub(r"[^\W\d_]+", cipher, name[2:]).replace("_", "")


def with_gaps(name: str) -> str | None:
    """Some entities are left out of each side, so that their partners can only be matched wrongly."""
    return None if random.Random(name).random() < MISSING else name


def measure(folder: Path, rename: Rename) -> tuple[float, float, float, float]:
    """Recall, precision, and the seconds to add and to learn. A pair is judged when either entity has a link."""
    given, linked = read_lines(folder / "triples.jsonl"), read_lines(folder / "links.jsonl")
    names = {name: rename(name) for subject, _, value in given for name in (subject, value)}
    iri = {name: NAMESPACES[new[0]] + new[2:] for name, new in names.items() if new}
    triples = [(iri[s], p, iri[o]) for s, p, o in given if s in iri and o in iri]
    present = {name for subject, _, value in triples for name in (subject, value)}
    links = {frozenset(map(iri.get, link)) for link in linked}
    with scratch() as ns:
        times = seconds(ns.graph.add, triples), seconds(ns.graph.learn_equivalences)
        found = {frozenset((one.a, one.b)) for one in ns.graph.equivalences()}
    judged = set().union(*links)
    right = len(found & links)
    return right / sum(link <= present for link in links), right / sum(bool(pair & judged) for pair in found), *times


def in_ontology(folder: Path) -> int:
    with scratch() as ns:
        for path in sorted(folder.glob("*.owl")):
            ns.graph.import_(path)
        return len(ns.graph.learn_equivalences())


def rows(setup: Setup, *, harder: bool = False) -> Iterator[Row]:
    """A sample of a graph says little of the whole, so a run that is scaled down leaves the two out."""
    yield Row("Equivalences applied among LUBM's siblings", in_ontology(setup.data / "ontology"), "pairs", at_most=0)
    if setup.scale < 1:
        return
    recall, precision, *times = measure(setup.data / "alignment", str)
    yield Row("Linked entities found", recall, peers={"names alone (quoted)": 0.80}, at_least=RECALL)
    yield Row("Their precision", precision, at_least=PRECISION)
    yield Row("Adding both graphs and linking them", sum(times), "s", at_most=SECONDS)
    cases = {f"{MISSING:.0%} missing": with_gaps, f"{1 - LEGIBLE:.0%} in another script": in_another_script}
    for name, rename in cases.items() if harder else ():
        recall, precision, *_ = measure(setup.data / "alignment", rename)
        yield from (Row(f"Found, with {name}", recall), Row(f"Precision, with {name}", precision))


if __name__ == "__main__":
    options = arguments(__doc__, harder="also with entities missing, and with names in another script")
    report(lambda setup: rows(setup, harder=options.harder), options)

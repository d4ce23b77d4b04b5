"""Inference on the LUBM ontology: the same conclusions as owlrl, and its speed beside `reasonable`."""

import re
import statistics
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import owlrl
import pyoxigraph
import rdflib
import reasonable
from common import Setup, arguments, report, scratch, seconds
from rdflib.namespace import OWL, RDF, RDFS
from results import Row

from nightschool import Nightschool

DEPARTMENTS, MORE, RUNS = 12, 100, 3
UB = "http://www.lehigh.edu/~zhp2/2004/0401/univ-bench.owl#"
AXIOMS = {RDFS.subClassOf, RDFS.subPropertyOf, RDFS.domain, RDFS.range, OWL.inverseOf}
KINDS = {OWL.TransitiveProperty, OWL.SymmetricProperty}


def as_lines(path: Path) -> str:
    quads = pyoxigraph.parse(path=path, format=pyoxigraph.RdfFormat.RDF_XML, base_iri="http://example.org/")
    return pyoxigraph.serialize(quads, format=pyoxigraph.RdfFormat.N_TRIPLES).decode()


def agreement(text: str, folder: Path) -> Iterator[Row]:
    """owlrl gets only the axioms that we support, and what it says of RDF's and OWL's own terms is set aside."""
    graph = rdflib.Graph()
    for s, p, o in rdflib.Graph().parse(data=text, format="nt").skolemize():
        if p in AXIOMS or o in KINDS or not any(term.startswith("http://www.w3.org/") for term in (p, o)):
            graph.add((s, p, o))
    graph.serialize(path := folder / "supported.nt", format="nt", encoding="utf-8")
    given = set(graph)
    with scratch() as ns:
        took = seconds(load, ns, path)
        ns.graph.export(path, derived=True)
    expanding = seconds(owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand, graph)

    def concluded(triples: rdflib.Graph) -> set[tuple[rdflib.term.Node, ...]]:
        said = {(s, p, o) for s, p, o in triples if s != o and not isinstance(s, rdflib.Literal)} - given
        about_data = {(s, p, o) for s, p, o in said if not (s.startswith("http://www.w3.org/") or o in OWL)}
        return {t for t in about_data if t[1] in (RDF.type, RDFS.subClassOf, RDFS.subPropertyOf) or t[1].startswith(UB)}

    ours, theirs = concluded(rdflib.Graph().parse(path)), concluded(graph)
    yield Row(f"Conclusions that differ from owlrl's {len(theirs):,}", len(ours ^ theirs), "triples", at_most=0)
    yield Row(f"Load and infer, {len(given):,} triples", took, "s", {"owlrl": expanding})


def load(ns: Nightschool, path: Path) -> None:
    if problems := ns.graph.import_(path).problems or ns.graph.infer().stopped:
        raise SystemExit(str(problems[0]))


def add(ns: Nightschool, triples: list[tuple[str, str, str]]) -> None:
    ns.graph.add(triples)
    ns.graph.infer()


def peer(path: Path) -> None:
    reasoner = reasonable.PyReasoner()
    reasoner.load_file(str(path))
    reasoner.reason()


def speed(path: Path, runs: int) -> Iterator[Row]:
    """Each run adds new students with their advisers. The peer starts again, as it keeps nothing between processes."""
    department = "http://www.Department0.University0.edu"
    more = [(f"{department}/Newcomer{n}", f"{UB}advisor", f"{department}/FullProfessor{n % 7}") for n in range(MORE)]
    times = defaultdict(list)
    for _ in range(runs):
        times["peer"].append(seconds(peer, path))
        with scratch() as ns:
            times["load"].append(seconds(load, ns, path))
            asserted = len(ns.graph.query(derived=False))
            times["add"].append(seconds(add, ns, more))
    theirs, loading, adding = (statistics.median(times[name]) for name in ("peer", "load", "add"))
    yield Row(f"Load and infer with proofs, {asserted:,} triples", loading, "s", {"reasonable": theirs}, faster=1)
    yield Row(f"Add {MORE} more and infer", adding, "s", {"reasonable": theirs}, faster=20)


def rows(setup: Setup) -> Iterator[Row]:
    ontology, department = (
        as_lines(setup.data / "ontology" / name) for name in ("univ-bench.owl", "University0_0.owl")
    )
    yield from agreement(ontology + department, setup.folder)
    copies = (re.sub(r"Department0\b", f"Department{number}", department) for number in range(setup.size(DEPARTMENTS)))
    (path := setup.folder / "university.ttl").write_text(ontology + "".join(copies), encoding="utf-8")
    yield from speed(path, setup.size(RUNS))


if __name__ == "__main__":
    report(rows, arguments(__doc__))

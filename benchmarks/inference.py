"""Inference on the LUBM ontology: the same conclusions as owlrl, and its speed beside `reasonable`."""

import re
import statistics
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import owlrl
import pyoxigraph
import rdflib
import reasonable
from common import arguments, print_table, scratch, seconds, verdict
from rdflib.namespace import OWL, RDF, RDFS

from nightschool import Nightschool

DEPARTMENTS, MORE, RUNS = 12, 100, 3
UB = "http://www.lehigh.edu/~zhp2/2004/0401/univ-bench.owl#"
AXIOMS = {RDFS.subClassOf, RDFS.subPropertyOf, RDFS.domain, RDFS.range, OWL.inverseOf}
KINDS = {OWL.TransitiveProperty, OWL.SymmetricProperty}


def as_lines(path: Path) -> str:
    quads = pyoxigraph.parse(path=path, format=pyoxigraph.RdfFormat.RDF_XML, base_iri="http://example.org/")
    return pyoxigraph.serialize(quads, format=pyoxigraph.RdfFormat.N_TRIPLES).decode()


def agreement(text: str, folder: Path) -> list[object]:
    """owlrl gets only the axioms that we support, and what it says of RDF's and OWL's own terms is set aside."""
    graph = rdflib.Graph()
    for s, p, o in rdflib.Graph().parse(data=text, format="nt").skolemize():
        if p in AXIOMS or o in KINDS or not any(term.startswith("http://www.w3.org/") for term in (p, o)):
            graph.add((s, p, o))
    graph.serialize(path := folder / "supported.nt", format="nt", encoding="utf-8")
    given = set(graph)
    with scratch() as ns:
        load(ns, path)
        ns.graph.export(path, derived=True)
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph)

    def concluded(triples: rdflib.Graph) -> set[tuple[rdflib.term.Node, ...]]:
        said = {(s, p, o) for s, p, o in triples if s != o and not isinstance(s, rdflib.Literal)} - given
        about_data = {(s, p, o) for s, p, o in said if not (s.startswith("http://www.w3.org/") or o in OWL)}
        return {t for t in about_data if t[1] in (RDF.type, RDFS.subClassOf, RDFS.subPropertyOf) or t[1].startswith(UB)}

    ours, theirs = concluded(rdflib.Graph().parse(path)), concluded(graph)
    return [len(given), len(ours), len(theirs), len(ours ^ theirs), verdict(ours == theirs)]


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


def speed(path: Path) -> tuple[int, int, dict[str, float]]:
    """Each run adds new students with their advisers. The peer starts again, as it keeps nothing between processes."""
    department = "http://www.Department0.University0.edu"
    more = [(f"{department}/Newcomer{n}", f"{UB}advisor", f"{department}/FullProfessor{n % 7}") for n in range(MORE)]
    times = defaultdict(list)
    for _ in range(RUNS):
        times["peer"].append(seconds(peer, path))
        with scratch() as ns:
            times["load"].append(seconds(load, ns, path))
            asserted, every = len(ns.graph.query(derived=False)), len(ns.graph.query())
            times["add"].append(seconds(add, ns, more))
    return asserted, every - asserted, {name: statistics.median(found) for name, found in times.items()}


def main() -> None:
    data = arguments(__doc__).data / "ontology"
    ontology, department = as_lines(data / "univ-bench.owl"), as_lines(data / "University0_0.owl")
    with TemporaryDirectory() as name:
        row = agreement(ontology + department, folder := Path(name))
        print_table("Conclusions", ("Triples", "Nightschool", "owlrl", "Different", "Target: none"), [row])
        copies = (re.sub(r"Department0\b", f"Department{number}", department) for number in range(DEPARTMENTS))
        (path := folder / "university.ttl").write_text(ontology + "".join(copies), encoding="utf-8")
        asserted, derived, times = speed(path)
    rows = [
        (
            what,
            times[name],
            times["peer"],
            f"{(ratio := times['peer'] / times[name]):.1f}×",
            f"≥ {aim}×",
            verdict(ratio >= aim),
        )
        for what, name, aim in (("Load and infer", "load", 1), (f"Add {MORE} and infer", "add", 20))
    ]
    title = f"Seconds, with {asserted:,} triples and {derived:,} conclusions"
    print_table(title, ("What", "Nightschool", "reasonable", "Ratio", "Target", ""), rows)


if __name__ == "__main__":
    main()

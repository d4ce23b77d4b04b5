"""Triples in CSV and RDF files."""

import sys

import pytest
from rdflib import Graph
from rdflib.compare import isomorphic

from nightschool import InvalidInput

FACTS = {("billing", "depends on", "Postgres", 0.8), ("Café, Inc.", "owns", "billing", 1.0)}
TURTLE = r"""
@prefix : <http://example.org/> .
:ana :name "Ana", "Anna"@de, "ana" ; :age 41 ; :motto "Two\nlines, \"quoted\"" ; :wrote <isbn:1X>, <isbn:1x> ;
    :knows [ :name "Bo" ; :knows _:cy ] .
_:cy a :Person .
"""
XML = """<?xml version="1.0"?>
<!DOCTYPE rdf:RDF [
{entities}
]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:ex="http://example.org/">
<rdf:Description rdf:about="http://example.org/ana">
{body}
</rdf:Description>
</rdf:RDF>
"""


@pytest.fixture
def load(ns, tmp_path):
    def load(name, content, **options):
        (path := tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return ns.graph.import_(path, **options)

    return load


@pytest.mark.parametrize(
    "text",
    [
        'billing,depends on,Postgres,0.8\n"Café, Inc.",owns,billing',
        "\ufeffSubject, Predicate, Object, Confidence\r\n"
        'billing, depends on, Postgres, 80%\r\n"Café, Inc.",owns,billing,\r\n',
        "Our systems;;;\n\nsubject;predicate;object;confidence\n"
        "billing;depends on;Postgres;0,8\n;;;\nCafé, Inc.;owns;billing",
        "note\tconfidence\tsource\ttarget\trelation\n"
        "old\t0.8\tbilling\tPostgres\tdepends on\n\t\tCafé, Inc.\tbilling\towns\n",
    ],
)
def test_csv_is_read_as_spreadsheets_save_it_and_only_once(ns, load, text):
    assert (load("facts.csv", text).problems, load("again.csv", text).added) == ([], 0)
    assert {triple[:4] for triple in ns.graph.query()} == FACTS


def test_bad_rows_are_reported_by_line_and_the_rest_are_read(load):
    result = load("facts.csv", 'a,b,"c\nd"\na,b\na,b,e,high\na,b,f,7\na,b,g\na,b,c,1,2\na,b,"h\na,b,i\n')
    assert (result.added, [problem.line for problem in result.problems]) == (2, [3, 4, 5, 7, 8])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "a,b,c\né,b,c".encode("cp1252"), "line 2: not UTF-8"),
        ("a.csv", "", "no triples"),
        ("a.csv", "subject,object,confidence\na,b,1", "line 1: the header has no column named predicate"),
        ("a.xls", "", ".csv"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(load, name, content, cause):
    assert cause in load(name, content).problems[0].message


@pytest.mark.parametrize(("suffix", "syntax"), [(".ttl", "turtle"), (".nt", "nt"), (".rdf", "xml")])
def test_literals_language_tags_and_blank_nodes_survive_a_round_trip(ns, load, tmp_path, suffix, syntax):
    assert (load("in.ttl", TURTLE).added, load("in.ttl", TURTLE).added) == (11, 0)
    assert ns.graph.export(path := tmp_path / f"out{suffix}") == 11
    assert isomorphic(Graph().parse(path, format=syntax), Graph().parse(data=TURTLE, format="turtle"))


@pytest.mark.parametrize("suffix", [".ttl", ".nt", ".rdf"])
def test_plain_names_and_aliases_survive_a_round_trip(ns, tmp_path, suffix):
    ns.graph.add([*FACTS, ("pg", "same-as", "Postgres"), ('"odd"', "100%", "<b>"), ("茶", "是", "http://bad iri")])
    ns.graph.export(path := tmp_path / f"out{suffix}")
    assert (copy := ns.workspace("copy")).import_(path).problems == []
    assert {triple[:3] for triple in copy.graph.query()} == {triple[:3] for triple in ns.graph.query()}
    assert copy.graph.aliases("pg") == ["Postgres"]


def test_blank_nodes_of_two_files_stay_apart(ns, load):
    for name in ("Ana", "Bo"):
        load("people.nt", f'_:x <http://example.org/name> "{name}" .')
    assert len({triple.subject for triple in ns.graph.query()}) == 2


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("a.ttl", TURTLE + ":a :b .", 6),
        ("a.nt", "<a:a> <a:b> <a:c> .\nnot a triple", 2),
        ("a.rdf", XML.format(entities="", body="<ex:name>Ana</ex:nam>"), 7),
        ("a.rdf", XML.format(entities="", body='<ex:knows rdf:resource="a b"/>'), 7),
        ("a.rdf", XML.format(entities='<!ENTITY a "ha">\n<!ENTITY b "&a;&a;">', body="<ex:name>&b;</ex:name>"), 4),
        ("a.owl", XML.format(entities='<!ENTITY a SYSTEM "notes.txt">', body="<ex:name>&a;</ex:name>"), 3),
    ],
)
def test_a_bad_rdf_file_is_reported_by_line_and_adds_nothing(ns, load, name, content, line):
    assert [problem.line for problem in load(name, content).problems] == [line]
    assert ns.graph.query() == []


def test_an_entity_may_abbreviate_a_namespace(ns, load):
    load("a.owl", XML.format(entities='<!ENTITY ex "http://example.org/">', body='<ex:knows rdf:resource="&ex;bo"/>'))
    assert ns.graph.query()[0].object == "http://example.org/bo"


def test_an_erased_file_stays_out(ns, load):
    load("in.ttl", TURTLE, scope="user:ana")
    ns.erase(scope="user:ana")
    assert load("in.ttl", TURTLE, scope="user:ana").skipped == 11


def test_the_missing_extra_is_named(ns, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "pyoxigraph", None)
    with pytest.raises(InvalidInput, match=r"pip install .*\[rdf\]"):
        ns.graph.export(tmp_path / "out.ttl")

"""Turtle, N-Triples and RDF/XML, to and from triples of names. Literals and blank nodes keep their N-Triples form."""

import io
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from itertools import count
from pathlib import PurePath
from types import ModuleType
from typing import Any
from urllib.parse import quote, unquote

from nightschool.graph.writing import MAX_NAME, Claim
from nightschool.language.secrets import redact
from nightschool.model.errors import InvalidInput, needs
from nightschool.model.graph import PREFIXES, Names, is_plain, spelled_out
from nightschool.model.results import Problem

SUFFIXES = {".ttl": "TURTLE", ".nt": "N_TRIPLES", ".rdf": "RDF_XML", ".owl": "RDF_XML"}
_PLAIN = "urn:nightschool:name:"  # Makes an IRI of a plain name.
# Ontologies abbreviate namespaces with entities. Any other kind can read a file or grow without bound.
_UNSAFE_ENTITY = re.compile(rb"""<!ENTITY(?!\s+[\w.-]+\s+(?:"[^"&%<]{0,200}"|'[^'&%<]{0,200}')\s*>)""")
_XML = re.compile(rb"\s*<(?:[?!]|[\w:]+\s)")


def _library() -> ModuleType:
    with needs("rdf", InvalidInput):
        import pyoxigraph
    return pyoxigraph


def read(file: PurePath, data: bytes) -> tuple[list[Claim], list[Problem]]:
    """A file with a syntax error gives no triples, since half of an ontology misleads."""
    ox, data = _library(), data.removeprefix(b"\xef\xbb\xbf")
    syntax = "TURTLE" if file.suffix.lower() == ".owl" and not _XML.match(data) else SUFFIXES[file.suffix.lower()]
    options = {"format": getattr(ox.RdfFormat, syntax), "base_iri": f"file:///{quote(file.name, errors='replace')}"}
    if syntax == "RDF_XML" and (fault := _xml_fault(data)):
        return [], [Problem(file=str(file), line=fault[0], message=fault[1])]
    # The same for each reading of this file, and different for any other.
    blanks = map(f"_:b{blake2b(data, digest_size=6).hexdigest()}n{{}}".format, count())

    @cache
    def name(term: Any) -> str:
        if isinstance(term, ox.NamedNode) and term.value.startswith(_PLAIN):
            return unquote(term.value.removeprefix(_PLAIN)).strip() or term.value
        if isinstance(term, ox.Triple) or len(text := str(term)) > MAX_NAME:
            raise SyntaxError(f"a term is a quoted triple, or has more than {MAX_NAME:,} characters")
        return next(blanks) if isinstance(term, ox.BlankNode) else spelled_out(text)

    def claims(source: bytes | io.BytesIO) -> list[Claim]:
        return [(name(q.subject), name(q.predicate), name(q.object), 1.0) for q in ox.parse(source, **options)]

    try:
        return claims(data), []
    except SyntaxError as error:
        lines = _ByLine(data)
        with suppress(SyntaxError):  # Not every error says where it is, so see how far a second reading gets.
            error.lineno or claims(lines)
        reason = re.sub(r"^Parser error [^:]*: ", "", error.msg)[:200]
        return [], [
            Problem(file=str(file), line=error.lineno or lines.given, message=f"not valid RDF: {redact(reason)}")
        ]


class _ByLine(io.BytesIO):
    given = 0

    def read(self, size: int | None = -1) -> bytes:
        start = self.tell()
        line = self.readline(size)
        self.given += bool(line) and (start == 0 or self.getbuffer()[start - 1] == ord("\n"))
        return line


def _xml_fault(data: bytes) -> tuple[int, str] | None:
    """The RDF parser takes a file that is cut off, and expands any entity."""
    from xml.parsers import expat

    if b"\0" in data[:4]:
        return 1, "not UTF-8: save it as UTF-8"
    if unsafe := _UNSAFE_ENTITY.search(data):
        return data.count(b"\n", 0, unsafe.start()) + 1, "an XML entity that is external, nested or long is refused"
    try:
        expat.ParserCreate("utf-8").Parse(data, True)
    except expat.ExpatError as error:
        return error.lineno, f"not valid XML: {expat.ErrorString(error.code)}"
    return None


def written(triples: Iterable[Names], suffix: str) -> str:
    ox = _library()

    @cache
    def term(name: str, *allowed: type) -> Any:
        """A name that is plain, or is no term for its place, becomes an IRI that `read` turns back."""
        full = spelled_out(name)
        line = f"<a:> <a:> {full if full.startswith(('_:', '<', chr(34))) else f'<{full}>'} ."
        with suppress(SyntaxError, ValueError):
            quads = [] if is_plain(name) else list(ox.parse(line, ox.RdfFormat.N_TRIPLES))
            if len(quads) == 1 and isinstance(quads[0].object, (ox.NamedNode, *allowed)):
                return quads[0].object
        return ox.NamedNode(_PLAIN + quote(name, safe=""))

    rows = (ox.Triple(term(s, ox.BlankNode), term(p), term(o, ox.BlankNode, ox.Literal)) for s, p, o in triples)
    syntax = getattr(ox.RdfFormat, SUFFIXES[suffix])
    return str(ox.serialize(rows, format=syntax, prefixes=PREFIXES | {"name": _PLAIN}).decode())

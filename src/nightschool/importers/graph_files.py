"""The graph's files: triples in CSV or RDF, and rules."""

from hashlib import blake2b
from pathlib import Path

from nightschool.graph import reading, writing
from nightschool.graph.rules import read_rules
from nightschool.importers import csv_triples, rdf
from nightschool.model.errors import InvalidInput
from nightschool.model.events import Draft
from nightschool.model.graph import SAME_AS
from nightschool.model.results import Imported, Problem
from nightschool.model.scopes import GLOBAL
from nightschool.record.bulk import uncollected
from nightschool.store.files import write_atomically
from nightschool.workspace import Workspace

MAX_BYTES = 200_000_000  # A file is read whole, and added in one transaction.
_MAX_PROBLEMS = 100


@uncollected()
def import_triples(space: Workspace, path: Path, scope: str | None, *, dry_run: bool = False) -> Imported:
    claims: list[writing.Claim] = []
    added = 0
    try:
        if (suffix := path.suffix.lower()) not in (known := (*csv_triples.SUFFIXES, *rdf.SUFFIXES)):
            raise InvalidInput(f"a file of triples ends in one of: {', '.join(known)}")
        data = _bytes(path)
        claims, problems = rdf.read(path, data) if suffix in rdf.SUFFIXES else csv_triples.read(path, _text(data))
        if not (claims or problems):
            raise InvalidInput("the file holds no triples")
        # The same file is the same event, so that importing it again after an erase brings nothing back.
        id = blake2b(repr((scope or GLOBAL, path.name)).encode() + data, digest_size=8).hexdigest()
        draft = Draft.of(id=id, text=f"Imported from {path.name}.", scope=scope)
        if claims:
            with space.transaction(write=not dry_run) as tx:
                added = len(set(claims)) if dry_run else writing.by_hand(tx, claims, draft)
    except InvalidInput as error:
        problems = [Problem(file=str(path), message=str(error))]
    if (more := len(problems) - _MAX_PROBLEMS) > 0:
        problems[_MAX_PROBLEMS:] = [Problem(file=str(path), message=f"{more:,} more rows are damaged")]
    scopes = [scope or GLOBAL] if added else []
    return Imported(files=1, sessions=0, added=added, skipped=len(claims) - added, scopes=scopes, problems=problems)


def export_triples(space: Workspace, path: Path, scopes: tuple[str, ...], derived: bool) -> int:
    if (suffix := path.suffix.lower()) not in rdf.SUFFIXES:
        raise InvalidInput(f"name a file that ends in one of: {', '.join(rdf.SUFFIXES)}")
    if space.database.owns(target := path.resolve()) or (target.exists() and not target.is_file()):
        raise InvalidInput(f"cannot write {path}: it is the database, or not a regular file")
    with space.transaction() as tx:
        edges = reading.find(tx, scopes, derived=derived) + reading.find(tx, scopes, predicate=SAME_AS)
    triples = sorted({edge[:3] for edge in edges})
    try:
        write_atomically(target, [rdf.written(triples, suffix)])
    except OSError as error:
        raise InvalidInput(f"cannot write {path}: {error.strerror or error}") from None
    return len(triples)


def read_rule_file(path: Path) -> list[writing.Claim]:
    try:
        return list(read_rules(_text(_bytes(path)), writing.rule_claim))
    except InvalidInput as error:
        raise InvalidInput(f"{path}: {error}") from None


def _bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InvalidInput(f"the file is larger than {MAX_BYTES // 10**6} MB: split it")
        if not path.is_file():
            raise InvalidInput("not a regular file")
        return path.read_bytes()
    except OSError as error:
        raise InvalidInput(error.strerror or "the file cannot be read") from None


def _text(data: bytes) -> str:
    try:
        if "\0" not in (text := data.decode("utf-8-sig")):
            return text
        line = 1
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
    raise InvalidInput(f"line {line}: not UTF-8 text: save it as UTF-8")

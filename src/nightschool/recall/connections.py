"""What the graph holds about the things that a request names, with what each triple rests on."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from nightschool.graph import reading
from nightschool.graph.aliases import is_visible
from nightschool.graph.told import attribution, reading_of
from nightschool.language.comparing.claims import TEAM, USER
from nightschool.language.relating.relations import PREDICATES
from nightschool.language.relating.triples import Link
from nightschool.language.words import term_ids, terms
from nightschool.model.graph import RULE_ID, SAME_AS_ID, Edge, Origin, key, name_id
from nightschool.model.memories import STATED, Memory
from nightschool.model.scopes import EVERY_SCOPE
from nightschool.recall.arrays import Mask, Rows
from nightschool.recall.naming import open_names
from nightschool.recall.query import Query
from nightschool.recall.search import Filter
from nightschool.recall.shelf import Shelf
from nightschool.store import triples
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

_MOST_ENTITIES = 4
_READ = 20  # Triples of each entity. One that has more is a hub.
_MOST_LINES, _MOST_OF_A_KIND = 8, 4  # Of one predicate: a hub's first hundred dependants say no more than a few.
_DEEPEST = 8  # Levels of a proof.
_ASKED_BY = {name_id(predicate): set(term_ids(predicate)) for predicate in PREDICATES if terms(predicate)}


class Connection(NamedTuple):
    edge: Edge
    grounds: list[tuple[Link, Origin]]  # The asserted triples that it rests on: itself, unless it was inferred.


class Line(NamedTuple):
    """A triple, for a page."""

    id: str
    link: Link
    scope: str
    at: datetime
    notes: list[str]
    speaker: None = None


def find(space: Workspace, tx: Transaction, query: Query, only: Filter) -> list[Connection]:
    """The most to the point first."""
    if not open_names(space, tx, only.scopes).graphs:
        return []
    # "Add a user table" does not ask about the user.
    mentioned = reading.mentions(tx, only.scopes, query.text, private=only.private)
    names = [name for name in mentioned if terms(name) and key(name) not in (USER, TEAM)][:_MOST_ENTITIES]
    named, asked = set(map(name_id, names)), set(query.terms)

    def worth(edge: Edge) -> tuple[int, bool, float]:
        is_asked = not asked.isdisjoint(term_ids(edge.predicate))
        return is_asked + (edge.s in named and edge.o in named), edge.s in named, edge.confidence

    edges = {edge.id: edge for name in names for edge in _around(tx, name, asked, only)}
    kinds: defaultdict[int, list[Edge]] = defaultdict(list)
    for edge in sorted(edges.values(), key=worth, reverse=True):
        kinds[edge.p].append(edge)
    best = sorted((edge for kind in kinds.values() for edge in kind[:_MOST_OF_A_KIND]), key=worth, reverse=True)
    # An inverse only says its premise backwards, which is worth a line when it is the way that was asked.
    found = _grounded(tx, best[: 2 * _MOST_LINES])
    return [one for one in found if not _restates(one) or worth(one.edge)[0]][:_MOST_LINES]


def _around(tx: Transaction, name: str, asked: set[int], only: Filter) -> list[Edge]:
    edges = reading.around(tx, only.scopes, [name], limit=_READ, private=only.private)
    if len(edges) == _READ:
        scopes = None if EVERY_SCOPE in only.scopes else only.scopes
        predicates = [id for id, wording in _ASKED_BY.items() if wording <= asked]
        for end in "so":
            found = triples.fetch(tx, **{end: [name_id(name)]}, scope=scopes, p=predicates, upto=None, limit=_READ)
            edges += [edge for edge in found if is_visible(edge, scopes, only.private)]
    return edges


def _grounded(tx: Transaction, edges: Sequence[Edge]) -> list[Connection]:
    known = {edge.id: edge for edge in edges}
    levels = {edge.id: {edge.id} for edge in edges}
    below = {edge.id: {edge.id} for edge in edges}
    for _ in range(_DEEPEST):
        levels = {top: {id for step in level for id in known[step].premise_ids} for top, level in levels.items()}
        known |= {edge.id: edge for edge in triples.fetch(tx, id=set().union(*levels.values()) - known.keys())}
        below = {top: found | levels[top] for top, found in below.items()}
    facts = {id: e for id, e in known.items() if e.source and e.s != RULE_ID and e.p != SAME_AS_ID}
    origins = triples.origins(tx, id=list({edge.source for edge in facts.values()}))
    grounds = {id: (Link(*edge[:3]), origins[edge.source or ""]) for id, edge in facts.items()}
    return [Connection(edge, [grounds[id] for id in sorted(below[edge.id] & facts.keys())]) for edge in edges]


def _restates(connection: Connection) -> bool:
    ends = {connection.edge.s, connection.edge.o}
    same_ends = ({name_id(link.subject), name_id(link.object)} == ends for link, _ in connection.grounds)
    return connection.edge.rule is not None and len(connection.grounds) == 1 and all(same_ends)


def bearing_on(found: Sequence[Connection], shelf: Shelf, allowed: Mask) -> Rows:
    """The memories that these rest on, and those that may have overtaken a triple with no memory behind it."""
    grounds = [ground for one in found for ground in one.grounds]
    ids = [origin.memory for _, origin in grounds if origin.memory]
    if names := " ".join(f"{link.subject} {link.object}" for link, origin in grounds if not origin.memory):
        ids += [match.memory.id for match in shelf.match(Query.of(names, None), allowed, _READ)]
    return shelf.rows_of(ids)


def told(found: Sequence[Connection], current: Mapping[str, Memory], now: datetime) -> Iterator[Memory | Line]:
    """A triple's own memory where that says it, and else a line. None whose grounds are no longer `current`."""
    stated = [memory for memory in current.values() if memory.source in STATED and memory.role != "contact"]
    for edge, grounds in found:
        behind = [current.get(origin.memory) for _, origin in grounds if origin.memory]
        memories = [memory for memory in behind if memory]
        if len(memories) < len(behind) or any(_is_overtaken(*ground, stated) for ground in grounds):
            continue
        link = Link(*edge[:3])
        if memories and not edge.rule and ("triples" not in memories[0].details or link.is_in(memories[0].text)):
            yield memories[0]
            continue
        notes = {
            "inferred": edge.rule,
            "from a document": any(map(attribution, memories)),
            "from what a contact said": any(memory.role == "contact" for memory in memories),
            "in doubt": any(memory.rival or _is_challenged(memory, current.values()) for memory in memories),
        }
        at = max((origin.at for _, origin in grounds), default=now)
        id = f"triple:{name_id(f'{edge.scope} {edge.s} {edge.p} {edge.o}') % 2**64:016x}"
        yield Line(id, link, edge.scope, at, [note for note, applies in notes.items() if applies])


def _is_overtaken(link: Link, origin: Origin, stated: Collection[Memory]) -> bool:
    """The gate has seen to those that rest on a memory."""
    later = (memory for memory in stated if memory.at >= origin.at)
    return not origin.memory and any(reading_of(memory).displaces(link) for memory in later)


def _is_challenged(memory: Memory, others: Collection[Memory]) -> bool:
    return any(other.rival == memory.id for other in others)

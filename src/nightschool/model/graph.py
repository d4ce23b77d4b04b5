"""Triples, how their names are compared, and what they rest on."""

import re
import unicodedata
from collections.abc import Iterator
from hashlib import blake2b
from typing import Final, NamedTuple, Self

from pydantic import AwareDatetime, Field

from nightschool.model.base import Name, Record, Share, storable
from nightschool.model.events import Event
from nightschool.model.memories import Memory
from nightschool.model.scopes import GLOBAL, Scope

SAME_AS: Final = "same-as"  # The predicate of an equivalence.
IS_A: Final = "is-a"
RULE: Final = "urn:nightschool:rule"  # A rule is stored as a triple of this, its name and its text, to be a premise.
BY_HAND: Final = "graph-"  # How the id of an event begins when it stands for the owner's own call or import.
MAX_MATCHES: Final = 500_000  # Of one rule in a run, or of one query. More is taken for a runaway.
PREFIXES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
}

# An IRI, a blank node, or a literal as N-Triples writes it. An IRI of a rare scheme keeps its angle brackets.
_TERM = re.compile(r'(?:[a-zA-Z][\w+.-]*://|(?:urn|mailto|_|rdfs?|owl):)\S*|<\S+>|".*"(?:@\S+|\^\^<\S+>)?')
_SPACING = re.compile(r"\s+|(?<=\w)[-‐‑](?=\w)|(?<=[^\W_])_(?=[^\W_])")

Names = tuple[str, str, str]


def is_plain(name: str) -> bool:
    return not _TERM.fullmatch(name)


def is_literal(name: str) -> bool:
    return name[0] == '"' and not is_plain(name)


def spelled_out(name: str) -> str:
    """An IRI without a prefix such as `rdf:`, and without brackets that it does not need."""
    if name.startswith("<") and name.endswith(">") and not is_plain(name[1:-1]):
        return name[1:-1]
    prefix, colon, rest = name.partition(":")
    return PREFIXES[prefix] + rest if colon and prefix in PREFIXES else name


def key(name: str) -> str:
    """The form in which names are compared: "Depends-On" is "depends on", and an RDF term is itself."""
    if not is_plain(name):
        return spelled_out(name)
    return " ".join(_SPACING.sub(" ", unicodedata.normalize("NFKC", storable(name)).casefold()).split())


def name_id(name: str) -> int:
    """A hash, so that there is no table of names to look in, to share between scopes, or to clean after an erase."""
    return int.from_bytes(blake2b(key(name).encode(errors="replace"), digest_size=8).digest(), signed=True)


SAME_AS_ID, RULE_ID = name_id(SAME_AS), name_id(RULE)
TYPING_IDS = (name_id(IS_A), name_id("rdf:type"))


class Triple(NamedTuple):
    subject: str
    predicate: str
    object: str
    confidence: float = 1.0
    scope: str = GLOBAL
    rule: str | None = None  # The rule that concluded it, if it is derived.


class Edge(NamedTuple):
    """A triple as it is stored: once for each origin that asserts it, or for a proof that was the surest yet."""

    subject: str
    predicate: str
    object: str
    confidence: float
    scope: str
    rule: str | None
    s: int
    p: int
    o: int
    id: int  # Its place in the order of writing, so a conclusion's is above its premises'.
    private: bool
    source: str | None  # The id of its origin.
    premises: str | None  # Their ids, with spaces between.

    @property
    def triple(self) -> Triple:
        return Triple(*self[:6])

    @property
    def premise_ids(self) -> list[int]:
        return list(map(int, self.premises.split())) if self.premises else []


class Origin(Record):
    """What asserted triples rest on: a memory, or words of an event. It outlives an event that retention removes."""

    scope: Scope
    at: AwareDatetime
    memory: Name | None = None
    event: Name | None = None
    session: Name | None = None
    quote: str = ""
    private: bool = False

    @classmethod
    def of_memory(cls, memory: Memory) -> Self:
        return cls(scope=memory.scope, at=memory.at, memory=memory.id, quote=memory.text, private=memory.private)

    @classmethod
    def of_event(cls, event: Event, quote: str = "") -> Self:
        place = {"scope": event.scope, "session": event.session, "event": event.id}
        return cls.of(**place, at=event.at, quote=quote, private=event.private)

    @property
    def is_by_hand(self) -> bool:
        return bool(self.event and self.event.startswith(BY_HAND))

    @property
    def id(self) -> str:
        parts = self.scope, self.memory, self.event, self.quote, self.private
        return blake2b(repr(parts).encode(), digest_size=8).hexdigest()


class Proof(Record):
    """Why a triple holds: its origin if it is asserted, and else its rule's premises."""

    triple: Triple
    origin: Origin | None = None
    premises: list["Proof"] = Field(default_factory=list)

    def steps(self, depth: int = 0) -> Iterator[tuple[int, str]]:
        """Each step in words, with its depth, and its premises after it."""
        subject, predicate, object, confidence, _, rule = self.triple
        said = f"rule: {object}" if subject == RULE else f"{subject} {predicate} {object}"
        if self.origin:
            basis = f"memory {self.origin.memory}" if self.origin.memory else self.origin.at.date().isoformat()
            basis += f": {self.origin.quote}" if self.origin.quote else ""
        else:
            basis = f"by {'a rule' if str(rule).startswith('?') else f'the rule {rule}'}"
        yield depth, f"{said} [{confidence:.2f}, {basis}]"
        for premise in self.premises:
            yield from premise.steps(depth + 1)


class Rule(Record):
    name: str
    text: str
    scope: str = GLOBAL
    built_in: bool = False


class Equivalence(Record):
    """Two names for one thing."""

    a: str
    b: str
    confidence: Share


class Inference(Record):
    """What one run of the rules did."""

    triples: int = Field(default=0, description="How many conclusions are new.")
    iterations: int = 0
    stopped: list[str] = Field(default_factory=list, description="Rules that hit the limit, and so lack conclusions.")

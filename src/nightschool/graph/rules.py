"""Rules and patterns as people write them, and the rules that are built in."""

import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple, TypeVar

from nightschool.graph.joining import is_variable
from nightschool.model.errors import InvalidInput
from nightschool.model.graph import RULE_ID, SAME_AS_ID, Names, name_id

T = TypeVar("T")

MAX_PATTERNS = 8
MAX_LENGTH = 2000  # Characters.
EXAMPLE = "?x depends-on ?y, ?y runs-on ?z => ?x depends-on ?z"

_NAMED = re.compile(r"([^\s?'\":][^?'\":]*):\s+(.*)", re.DOTALL)
_ARROWS = ("=>", "->")


class Clause(NamedTuple):
    """A rule, read."""

    name: str
    text: str
    body: tuple[Names, ...]
    head: Names


def read_patterns(text: str) -> tuple[Names, ...]:
    """Such as "?who owns billing, ?who member of ?team". The words between the two ends are the predicate."""
    return _patterns(_words(text))


@lru_cache(maxsize=1024)
def read_rule(line: str) -> Clause:
    """Conditions, an arrow and a conclusion, after a name and a colon if it has a name."""
    name, text = named.groups() if (named := _NAMED.fullmatch(line.strip())) else (line.strip(),) * 2
    words = _words(text)
    arrows = [at for at, word in enumerate(words) if word in _ARROWS]
    if len(arrows) != 1:
        raise InvalidInput(f"a rule has one => with a space on each side, as in: {EXAMPLE}")
    body, (head, *more) = _patterns(words[: arrows[0]]), _patterns(words[arrows[0] + 1 :])
    if more:
        raise InvalidInput("a rule has one conclusion: write a rule for each")
    if unbound := [term for term in head if is_variable(term) and not any(term in pattern for pattern in body)]:
        raise InvalidInput(f"the conclusion has {unbound[0]}, which no condition has")
    if any(name_id(p) == SAME_AS_ID or name_id(s) == RULE_ID for s, p, _ in (*body, head)):
        raise InvalidInput("a rule cannot use same-as: every rule sees through equivalences already")
    return Clause(name.strip(), text, body, head)


def read_rules(text: str, read: Callable[[str], T]) -> Iterator[T]:
    """One rule a line. A line that begins with # is a comment."""
    for number, line in enumerate(text.splitlines(), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            try:
                yield read(line)
            except InvalidInput as error:
                raise InvalidInput(f"line {number}: {error}") from None


def written(body: Iterable[Sequence[str]], head: Sequence[str]) -> str:
    """The text that `read_rule` reads as this rule."""

    def pattern(terms: Sequence[str]) -> str:
        return " ".join(term if is_variable(term) else _quoted(term) for term in terms)

    return f"{', '.join(map(pattern, body))} => {pattern(head)}"


def _quoted(name: str) -> str:
    return name if re.fullmatch(r"[\w-]+", name) else '"{}"'.format(re.sub(r'["\\]', r"\\\g<0>", name))


def _words(text: str) -> list[str]:
    if len(text) > MAX_LENGTH:
        raise InvalidInput(f"a rule or pattern has at most {MAX_LENGTH:,} characters")
    lexer = shlex.shlex(text, posix=True, punctuation_chars=",")
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        return list(lexer)
    except ValueError:
        raise InvalidInput("a quotation mark is not closed: put a name with an apostrophe in double quotes") from None


def _patterns(words: Sequence[str]) -> tuple[Names, ...]:
    parts = [list(part) for is_comma, part in groupby(words, ",".__eq__) if not is_comma]
    if not 0 < len(parts) <= MAX_PATTERNS:
        raise InvalidInput(f"give 1 to {MAX_PATTERNS} patterns, with commas between, such as: ?x depends-on ?y")
    for part in parts:
        if len(part) < 3 or not all(map(str.strip, part)) or (len(part) > 3 and any(map(is_variable, part[1:-1]))):
            raise InvalidInput("a pattern is a subject, a predicate and an object, and a comma comes before the next")
    return tuple((part[0], " ".join(part[1:-1]), part[-1]) for part in parts)


def _inverses(one: str, other: str) -> str:
    return f"inverse of {one}: ?x {one} ?y => ?y {other} ?x\ninverse of {other}: ?x {other} ?y => ?y {one} ?x"


# The pattern that matches most comes first, which saves work on a large import.
_BUILT_IN = f"""
    transitive is-a: ?x is-a ?y, ?y is-a ?z => ?x is-a ?z
    transitive part-of: ?x part-of ?y, ?y part-of ?z => ?x part-of ?z
    symmetric similar-to: ?x similar-to ?y => ?y similar-to ?x
    {_inverses("contains", "part-of")}
    {_inverses("parent-of", "child-of")}
    subclass: ?x rdf:type ?c, ?c rdfs:subClassOf ?d => ?x rdf:type ?d
    transitive subclass: ?c rdfs:subClassOf ?d, ?d rdfs:subClassOf ?e => ?c rdfs:subClassOf ?e
    subproperty: ?x ?p ?y, ?p rdfs:subPropertyOf ?q => ?x ?q ?y
    transitive subproperty: ?p rdfs:subPropertyOf ?q, ?q rdfs:subPropertyOf ?r => ?p rdfs:subPropertyOf ?r
    domain: ?x ?p ?y, ?p rdfs:domain ?c => ?x rdf:type ?c
    range: ?x ?p ?y, ?p rdfs:range ?c => ?y rdf:type ?c
    inverse property: ?x ?p ?y, ?p owl:inverseOf ?q => ?y ?q ?x
    inverse property, reversed: ?x ?q ?y, ?p owl:inverseOf ?q => ?y ?p ?x
    symmetric property: ?x ?p ?y, ?p rdf:type owl:SymmetricProperty => ?y ?p ?x
    transitive property: ?x ?p ?y, ?y ?p ?z, ?p rdf:type owl:TransitiveProperty => ?x ?p ?z
"""
BUILT_IN = tuple(read_rules(_BUILT_IN, read_rule))

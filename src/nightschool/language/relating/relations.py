"""The relations that are read without a language model, each with its ways of being said."""

import re
from typing import NamedTuple

# The verbs that say each predicate, as in "it ...". A leading `~` swaps the two sides, as the passive does.
_WORDINGS = {
    "is-a": "is a kind of, is a type of, is a sort of, is a form of, is a subclass of, is a species of,"
    " is an instance of, is an example of, is a, is an",
    "part-of": "is part of, is a part of, is a component of, is a module of, is a division of, is a subsidiary of,"
    " is a department of, is a branch of, ~consists of, ~is made up of, ~is composed of, ~comprises",
    "contains": "contains, includes, ~is included in, ~is contained in",
    "similar-to": "is similar to, resembles",
    "depends-on": "depends on, depends upon, relies on, relies upon, is dependent on, requires, has a dependency on,"
    " ~is required by, ~is a dependency of",
    "runs-on": "runs on, is running on, is hosted on, is hosted by, is hosted in, is hosted at, is deployed on,"
    " is deployed to, is deployed in, is installed on, ~hosts",
    "uses": "uses, makes use of, is built on, is built with, is based on, is powered by, is backed by, ~is used by,"
    " ~powers",
    "written-in": "is written in, is implemented in",
    "stored-in": "is stored in, is stored on, is kept in, ~stores",
    "reads-from": "reads from",
    "writes-to": "writes to, publishes to",
    "calls": "calls, ~is called by",
    "connects-to": "connects to, is connected to, talks to, integrates with",
    "replicates-to": "replicates to, is replicated to, ~is a replica of",
    "backs-up-to": "backs up to, is backed up to",
    "monitors": "monitors, ~is monitored by",
    "implements": "implements, ~is implemented by",
    "extends": "extends, inherits from",
    "owns": "owns, ~is owned by, ~belongs to",
    "maintains": "maintains, looks after, ~is maintained by",
    "manages": "manages, ~is managed by, ~is run by",
    "leads": "leads, heads, heads up, ~is led by, ~is headed by",
    "responsible-for": "is responsible for, is in charge of, handles, ~is handled by",
    "reports-to": "reports to",
    "works-at": "works at, works for, is employed by, is employed at, ~employs",
    "works-on": "works on",
    "works-with": "works with, collaborates with",
    "member-of": "is a member of, plays for, sits on",
    "studies-at": "studies at",
    "teaches": "teaches, ~is taught by",
    "coaches": "coaches, ~is coached by",
    "mentors": "mentors, ~is mentored by",
    "speaks": "speaks, is fluent in",
    "married-to": "is married to",
    "lives-in": "lives in, resides in",
    "located-in": "is located in, is based in, is headquartered in, is situated in",
    "borders": "borders",
    "supplies": "supplies, ~is supplied by",
    "makes": "manufactures, ~is made by, ~is manufactured by",
    "competes-with": "competes with",
}
# "Ana is the manager of Bo", "Ana is Bo's manager" and "Bo's manager is Ana" say the same.
_ROLES = {
    "owns": "owner",
    "maintains": "maintainer",
    "leads": "lead, head, leader, tech lead, team lead",
    "~reports-to": "manager, boss, supervisor",
    "parent-of": "parent, mother, father, mum, mom, dad",
    "child-of": "child, son, daughter",
    "sibling-of": "sibling, sister, brother",
    "married-to": "wife, husband, spouse",
    "coaches": "coach, trainer",
    "mentors": "mentor",
    "supplies": "supplier",
    "competes-with": "competitor",
}
_OWN_ROLES = "capital, ceo, cto, cfo, founder, author, director, customer, client, friend, doctor, dentist, landlord"

# Where a change ("now") leaves room for one value: which side stays, while the other is replaced.
ONE_OBJECT = frozenset(("runs-on", "stored-in", "written-in", "reports-to", "works-at"))
ONE_SUBJECT = frozenset(("owns", "maintains", "manages", "leads", "responsible-for", "ceo-of", "cto-of", "cfo-of"))
# A second object of one of these says nothing against the first.
MANY_OBJECTS = frozenset(
    ("depends-on", "contains", "calls", "connects-to", "reads-from", "writes-to", "monitors", "is-a")
)


class Wording(NamedTuple):
    predicate: str
    swapped: bool
    plural: bool = False


def _plural(wording: str) -> str:
    verb, space, rest = wording.partition(" ")
    base = {"is": "are", "has": "have"}.get(verb) or re.sub(r"(?<=ch)es$|s$", "", re.sub(r"ies$", "y", verb))
    return base + space + rest


def _table() -> dict[str, Wording]:
    found = {}
    for predicate, wordings in _WORDINGS.items():
        for marked in wordings.split(", "):
            said, swapped = marked.lstrip("~"), marked.startswith("~")
            found[said] = Wording(predicate, swapped)
            if said not in ("is a", "is an"):  # "Sardines are a fine choice" names no kind.
                found[_plural(said)] = Wording(predicate, swapped, plural=True)
            if noun := re.fullmatch(r"is an? (\w+[^sy]) of", said):
                found[f"are {noun[1]}s of"] = Wording(predicate, swapped, plural=True)
    return found


VERBS = _table()
ROLES = {role: Wording(f"{role}-of", False) for role in _OWN_ROLES.split(", ")} | {
    role: Wording(marked.lstrip("~"), marked.startswith("~"))
    for marked, roles in _ROLES.items()
    for role in roles.split(", ")
}
PREDICATES = frozenset(wording.predicate for wording in (*VERBS.values(), *ROLES.values()))
_SAID_AS = {predicate: wordings.split(", ")[0] for predicate, wordings in _WORDINGS.items()}


def in_words(predicate: str) -> str:
    """As it stands between two names: "is part of" for `part-of`, and "has author" for an IRI ending in `hasAuthor`."""
    local = re.split("[#/:]", predicate.rstrip("#/"))[-1] or predicate
    parts = re.sub(r"(?<=[a-z])(?=[A-Z])|[-_]", " ", local).lower().split()
    lacks_verb = parts[-1:] == ["of"] and not parts[0].endswith("s")
    return _SAID_AS.get("-".join(parts)) or " ".join(["is"] * lacks_verb + parts)

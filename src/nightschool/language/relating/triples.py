"""Reads the triples that a sentence plainly asserts. Each clause must be understood whole, or it gives none."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from nightschool.language.comparing.claim_words import DAYS, JOBS
from nightschool.language.comparing.claims import DATE_NOTE, TEAM, USER
from nightschool.language.relating.names import is_kind, is_proper, names_in
from nightschool.language.relating.relations import ONE_OBJECT, ONE_SUBJECT, ROLES, VERBS, Wording, in_words
from nightschool.language.stating.pasted import mask_quotations
from nightschool.language.words import words

_LONGEST = 300  # Characters. A longer sentence has more to it than these patterns can follow.
_MOST_TRIPLES = 24


class Link(NamedTuple):
    subject: str
    predicate: str
    object: str

    @property
    def folded(self) -> "Link":
        """For comparing: "Depends-On" is "depends on"."""
        return Link(*(" ".join(words(name)) for name in self))

    @property
    def in_words(self) -> str:
        return f"{self.subject} {in_words(self.predicate)} {self.object}"

    def is_in(self, text: str) -> bool:
        """Whether the text holds both of its names, word for word."""
        return all(f" {name} " in f" {' '.join(words(text))} " for name in self.folded[::2])


class Move(NamedTuple):
    """Such as "We moved Postgres to db2". It names no relation, and so takes that of the triple that it displaces."""

    thing: str
    source: str | None
    target: str

    def makes(self, older: Link) -> Link | None:
        """Unless it says where from, both places must be machines: one also moves to a new version, or a new owner."""
        new = Link(older.subject, older.predicate, self.target)
        old, said = older.folded, Link(self.thing, older.predicate, self.source or older.object).folded
        is_clear = self.source or (_MACHINE.fullmatch(older.object) and _MACHINE.fullmatch(self.target))
        has_one = old.predicate.replace(" ", "-") in ONE_OBJECT
        return new if is_clear and has_one and old == said and old != new.folded else None


class Reading(NamedTuple):
    asserted: tuple[Link, ...] = ()
    denied: tuple[Link, ...] = ()
    changed: bool = False
    """Whether it says that things were otherwise before, as "now" does."""
    moved: tuple[Move, ...] = ()

    def displaces(self, older: Link) -> bool:
        """Whether that no longer holds: it is denied, or another has taken a place that has room for one."""
        old, held = older.folded, [link.folded for link in self.asserted]
        rivals = [new for new in held if new.predicate == old.predicate and self.changed and old not in held]
        predicate = old.predicate.replace(" ", "-")
        return (
            old in (link.folded for link in self.denied)
            or any(move.makes(older) for move in self.moved)
            or (predicate in ONE_OBJECT and any(new.subject == old.subject for new in rivals))
            or (predicate in ONE_SUBJECT and any(new.object == old.object for new in rivals))
        )


_VERB = re.compile(rf" ((?:do(?:es)? )?not )?({'|'.join(sorted(VERBS, key=len, reverse=True))}) ")
_ROLE = "|".join(ROLES)
_ROLE_FORMS = [
    re.compile(form, re.I)
    for form in (
        rf"(?P<holder>.+?) (?:is|are) (?:the |an? )?(?P<role>{_ROLE})s? (?:of|for) (?P<of>.+)",
        rf"(?P<holder>.+?) (?:is|are) (?P<of>my|our|.+?(?='s))(?:'s)? (?P<role>{_ROLE})s?",
        rf"(?P<of>my|our|.+?(?='s))(?:'s)? (?P<role>{_ROLE})s? (?:is|are) (?:called |named )?(?P<holder>(?-i:[A-Z]).*)",
        rf"the (?P<role>{_ROLE})s? of (?P<of>.+?) (?:is|are) (?P<holder>(?:the .+ team|(?-i:[A-Z]).*))",
    )
]
_NOT_ASSERTED = re.compile(
    rf"""[?"“”«…]|\.\.\.|\b(?:if|unless|whether|when|whenever|once|until|till|while|assuming|provided|supposing|or
    |either|would|could|should|might|(?-i:may|will)|maybe|perhaps|probably|supposedly|allegedly|apparently|ideally
    |used\ to|formerly|previously|ago|today|tonight|tomorrow|yesterday|temporarily|for\ now|right\ now|at\ the\ moment
    |(?:this|next|last)\ (?:\w+day|week|weekend|month|year|sprint|quarter|time|morning)|(?:{"|".join(DAYS.split())})s?
    |in\ (?:theory|principle|staging|dev|test|my\ dreams?|the\ (?:past|future|story|novel|game|example)|(?:19|20)\d\d)
    |according\ to|i\ (?:think|guess|believe|hope|doubt)|or\ so|kidding|jk|for\ example|right\W*$)\b|/s$""",
    re.I | re.X,
)
_CHANGE = re.compile(
    r"^(?:actually|sorry|correction|update|from now on)\b[,:]? |,? \b(?:now|these days|nowadays|from now on)\b"
    r"|^now,? | instead$|,? (?:instead of|rather than) .+| any ?more$",
    re.I,
)
_ADDED = re.compile(r"\b(?:also|too|as well)\b", re.I)
_ASIDE = re.compile(
    r"^(?:also|and|btw|fyi|note that|currently)\b[,:]? |(?:,| but|, but| and) not .+| \([^()]*\)|[`*]"
    r"|, (?:our|my) \w+(?: \w+)?,(?! and)"
    r"| (?:also|still|currently|both|all|mainly|mostly|directly|heavily|only|actually|entirely|fully)(?= )"
    r"|,? (?:too|as well|btw|by the way)$",
    re.I,
)
_PLAINER = [
    (re.compile(pattern, re.I), plain)
    for pattern, plain in {
        r"\b(i)(?:'m| am)\b|\b(we)(?:'re| are)\b": r"\1\2 is",
        r"n't\b": " not",
        r"\bno longer\b": "not",
        r"\b(is|are) not\b": r"not \1",
    }.items()
]
# What may follow an object without changing what is said of it: "uses Redis for caching".
_TAIL = re.compile(r",? (?:for|via|over|through|because|since|so|as(?! well)|in|to)\b(?!-) .*")
_JOINT = re.compile(r"(.+)(?:(?<!,),? (?:and|but|whereas)|;|,(?= which$| who$))(?: (.+))?")
_MOVES = [
    re.compile(rf"{opening}(?: from (?P<source>.+?))? (?:over )?(?:to|onto) (?P<target>.+)", re.I)
    for opening in (
        r"(?:we|i)(?:'ve| have)?(?: just)? (?:moved|migrated|switched) (?P<thing>.+?)",
        r"(?P<thing>.+?)(?: was| were| ha(?:s|ve)(?: been)?)? (?:moved|migrated)",
    )
]
_MACHINE = re.compile(r"[a-z][a-z.-]+\d[\w.-]*", re.I)
_JOB = re.compile(rf"(?:{'|'.join(JOBS.split())})$")


def read_triples(sentence: str, speaker: str | None = USER) -> list[Link]:
    """What one sentence asserts. "I" becomes `speaker` and "we" `team`; with no speaker, neither names anybody."""
    return list(read_sentence(sentence, speaker).asserted)


def relates(sentence: str) -> bool:
    """Whether it relates two named things, or moves one to a machine."""
    said = read_sentence(sentence, None)
    return bool(said.asserted) or any(_MACHINE.fullmatch(move.target) for move in said.moved)


def is_asserted(sentence: str) -> bool:
    """Whether nothing in it asks, quotes, doubts, sets a condition or limits it to some time."""
    return len(sentence) <= _LONGEST and not _NOT_ASSERTED.search(sentence) and "'_" not in mask_quotations(sentence)


@lru_cache(maxsize=1 << 13)
def read_sentence(sentence: str, speaker: str | None = USER) -> Reading:
    said = " ".join(DATE_NOTE.sub("", sentence).encode(errors="replace").decode().replace("’", "'").split())
    if not is_asserted(said):
        return Reading()
    said, changes = _CHANGE.subn("", said.rstrip(".! "))
    changed = changes > 0 and not _ADDED.search(said)
    said = _ASIDE.sub("", said)
    for pattern, plain in _PLAINER:
        said = pattern.sub(plain, said)
    found = dict(_by_role(said, speaker)) or dict(_by_verb(said, speaker))
    links = [link for link in found if link.subject.lower() != link.object.lower()][:_MOST_TRIPLES]
    asserted, denied = tuple(x for x in links if found[x]), tuple(x for x in links if not found[x])
    return Reading(asserted, denied, changed, tuple(_moves(said)))


def _moves(said: str) -> Iterator[Move]:
    for match in filter(None, (form.fullmatch(said) for form in _MOVES)):
        sources, targets = names_in(match["source"]) if match["source"] else [None], names_in(match["target"])
        if len(sources) == len(targets) == 1:
            yield from (Move(thing, sources[0], targets[0]) for thing in names_in(match["thing"]))


def _by_role(said: str, speaker: str | None) -> Iterator[tuple[Link, bool]]:
    for match in filter(None, (form.fullmatch(said) for form in _ROLE_FORMS)):
        holders, others = _sides(match["holder"], speaker), _sides(match["of"], speaker)
        yield from ((link, True) for link in _links(holders, ROLES[match["role"].lower()], others))


def _by_verb(said: str, speaker: str | None) -> Iterator[tuple[Link, bool]]:
    """Each triple, and whether it holds. A later clause has a subject of its own, or takes one from the last."""
    subjects: list[str] = []
    while verb := _VERB.search(said):
        wording, opening, rest = VERBS[verb[2]], said[: verb.start()].strip(), said[verb.end() :]
        subjects = _sides(opening, speaker) if opening else subjects
        several = len(subjects) > 1 or any(name.endswith("s") or name in (speaker, TEAM) for name in subjects)
        following = _VERB.search(rest)
        joint = _JOINT.fullmatch(rest[: following.start()]) if following else None
        objects = _sides(_TAIL.sub("", joint[1] if joint else rest), speaker)
        if not subjects or not objects or (wording.plural and not several and not verb[1]):
            return
        classes = verb[2].endswith((" a", " an"))
        # "Priya owns a car" names no car, and must not be taken to have replaced another's.
        nameless = wording.predicate in ONE_SUBJECT and not wording.swapped and rest.startswith(("a ", "an "))
        if _is_classing(subjects, objects, speaker) if classes else not nameless:
            yield from ((link, not verb[1]) for link in _links(subjects, wording, objects))
        if not (following and joint):
            return
        subjects = objects[-1:] if joint[2] in ("which", "who") else subjects
        said = ("" if joint[2] in (None, "which", "who", "it") else joint[2]) + rest[following.start() :]


def _is_classing(subjects: list[str], kinds: list[str], speaker: str | None) -> bool:
    """A bare "is a" gives a kind only between a name and a plain noun, or between the speaker and a trade."""
    if {speaker, TEAM}.intersection(subjects):
        return all(map(_JOB.search, kinds))
    return all(is_proper(name.split()[-1]) for name in subjects) and all(map(is_kind, kinds))


def _sides(phrase: str, speaker: str | None) -> list[str]:
    if person := {"i": speaker, "me": speaker, "my": speaker, "we": TEAM, "our": TEAM}.get(phrase.lower()):
        return [person] if speaker else []
    return names_in(phrase)


def _links(subjects: list[str], wording: Wording, objects: list[str]) -> Iterator[Link]:
    for subject in subjects:
        for other in objects:
            yield (
                Link(other, wording.predicate, subject) if wording.swapped else Link(subject, wording.predicate, other)
            )

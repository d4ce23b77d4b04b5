"""Proposes equivalences: those that a text gives, and those that comparing the graph has found."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from nightschool.graph import reading
from nightschool.language.aliases import Naming, has_cue, namings
from nightschool.language.sentences import sentences
from nightschool.language.stating.cues import cues
from nightschool.language.stating.own_words import own_words
from nightschool.language.words import STOP_WORDS
from nightschool.learn.learner import Known, Learner
from nightschool.model.base import new_id
from nightschool.model.equivalences import KEY, SURE, ExplainedEquivalence, Pair, pair
from nightschool.model.events import Event
from nightschool.model.graph import name_id
from nightschool.model.memories import Basis, Proposal
from nightschool.model.scopes import visible
from nightschool.review.equivalences import carried, details_of, proposed, worded
from nightschool.store import equivalences, settings
from nightschool.store.transaction import Transaction

_MOST_WAITING = 3  # In one scope. The others take their turn as these are decided.
_ONE_BY_ONE = 5  # More sure pairs than this share one memory and one card.
_PER_EVENT = 100  # A long glossary.
_LONGEST_SENTENCE = 2000
_STATED, _HINTED = 0.95, 0.7


class Sameness:
    """Which names are one thing in a scope, or are waiting to be, and which the owner has said are not."""

    def __init__(self, tx: Transaction, scope: str, linked: Iterable[Pair] = ()) -> None:
        self._group: dict[int, set[int]] = {}
        self._apart: defaultdict[int, set[int]] = defaultdict(set)
        self.alone: set[Pair] = set()  # Those with a memory to themselves, which the gate can tell from a new one.
        self.room = 0 if settings.read(tx).policy == "auto" else _MOST_WAITING
        for memory in equivalences.carriers(tx, list(visible(scope))):
            held = carried(memory) if memory.status in ("active", "waiting") else {}
            for one, other in proposed(memory).keys() - held if memory.status != "superseded" else ():
                self._apart[one].add(other)
                self._apart[other].add(one)
            for names in held:
                self.join(names)
            if memory.scope == scope:
                self.room -= memory.status == "waiting"
                self.alone.update(held if len(held) == 1 else ())
        for names in linked:
            self.join(names)

    def _of(self, name: int) -> set[int]:
        return self._group.get(name) or {name}

    def join(self, names: Pair) -> None:
        small, large = sorted(map(self._of, names), key=len)
        large |= small
        self._group |= dict.fromkeys((*small, *names), large)

    def are_same(self, names: Pair) -> bool:
        return names[1] in self._of(names[0])

    def are_apart(self, names: Pair) -> bool:
        """Also when joining them would join, by way of other names, two that were kept apart."""
        small, large = sorted(map(self._of, names), key=len)
        return any(not large.isdisjoint(self._apart.get(name, ())) for name in small)


def from_graph(
    known: Sameness, scope: str, found: Iterable[ExplainedEquivalence], private: set[str]
) -> Iterator[Proposal]:
    """Each rests on an event that is still to be recorded, with the id given in its evidence."""
    sure: dict[bool, list[ExplainedEquivalence]] = {False: [], True: []}
    groups: list[list[ExplainedEquivalence]] = []
    for one in found:
        names = pair(one.a, one.b)
        if known.are_same(names) or known.are_apart(names) or (one.confidence < SURE and len(groups) >= known.room):
            continue
        known.join(names)
        if one.confidence < SURE:
            groups.append([one])
        else:
            sure[one.a in private or one.b in private].append(one)
    for pairs in sure.values():
        groups += [pairs] if len(pairs) > _ONE_BY_ONE else [[one] for one in pairs]
    for group in groups:
        basis = Basis.NOTED if group[0].confidence >= SURE else Basis.GUARDED
        is_private = any(one.a in private or one.b in private for one in group)
        evidence = {f"{KEY}{new_id()}": "The names in the graph, and what they are connected to, were compared."}
        yield _proposal(group, scope, basis, _reason(group), evidence).but(private=is_private)


def _reason(group: Sequence[ExplainedEquivalence]) -> str:
    """It names nothing, so that erasing a neighbour leaves nothing of it here."""
    if len(group) > 1:
        return "The names in each pair are connected to the same things, or are spelled alike, and nothing else fits."
    if group[0].signals["neighbourhood"]:
        return "Some of the same things are known about both, so they look like two names for one thing."
    return "They are spelled much alike, so they may be two names for one thing."


def from_words(events: Sequence[Event], known: Known) -> Iterator[Proposal]:
    said = [(event, list(islice(_namings(event), _PER_EVENT))) for event in events]
    if not any(found for _, found in said):
        return
    with known.space.transaction() as tx:
        same, meanings = Sameness(tx, known.scope), dict[int, set[int]]()
        for event, found in said:
            for sentence, naming in found:
                names, by_user = pair(naming.one, naming.other), event.kind == "message"
                short, long = sorted(naming[:2], key=len)
                if name_id(short) not in meanings:
                    meanings[name_id(short)] = set(map(name_id, reading.aliases(tx, visible(known.scope), short)))
                # "PR" may have another meaning already, and "IT" is a word. Joining either would do harm.
                taken = meanings[name_id(short)]
                clear = (not taken or name_id(long) in taken) and short.lower() not in STOP_WORDS
                sure = clear and (naming.abbreviated or (naming.stated and by_user))
                basis = Basis.GUARDED if not sure else Basis.SAID if by_user and naming.stated else Basis.NOTED
                if (same.are_apart(names) and basis is not Basis.SAID) or names[0] == names[1]:
                    continue
                if names not in same.alone:
                    if same.are_same(names) or (not sure and same.room <= 0):
                        continue
                    same.room -= not sure
                    same.alone.add(names)
                taken.update([name_id(long)] * sure)
                one = ExplainedEquivalence(a=short, b=long, confidence=_STATED if sure else _HINTED)
                reason = f"{'You' if by_user else 'A document'} gave these as two names for one thing."
                proposal = _proposal([one], known.scope, basis, reason, {event.id: sentence})
                yield proposal.but(source="stated") if basis is Basis.SAID else proposal


def _namings(event: Event) -> Iterator[tuple[str, Naming]]:
    """Contacts, assistants and tools name nothing, and nor does what a user pastes."""
    if event.role in (None, "user") and has_cue(event.text):
        said = list(sentences(event.text) if event.kind == "document" else own_words(event.text))
        found = [(sentence, naming) for sentence in said for naming in namings(sentence[:_LONGEST_SENTENCE])]
        # "Explain a binary search tree (BST)" glosses a term of that task, and not one that the user works with.
        in_task = found and event.kind == "message" and any("task" in cues(one[:_LONGEST_SENTENCE]) for one in said)
        yield from ((one, naming) for one, naming in found if naming.stated or not in_task or "own" in cues(one))


def _proposal(
    group: Sequence[ExplainedEquivalence], scope: str, basis: Basis, reason: str, evidence: dict[str, str]
) -> Proposal:
    details = details_of(group)
    return Proposal(
        text=worded(details["equivalent"]),
        kind="observation",
        type="equivalence",
        scope=scope,
        source="background_learning",
        confidence=group[0].confidence,
        importance=3,
        key=f"{KEY}{name_id(str(list(details['signals']))):x}",
        details=details,
        basis=basis,
        reason=reason,
        evidence=evidence,
    )


LEARNER = Learner("aliases", ("threads", "knowledge", "research"), from_words, batch=32)

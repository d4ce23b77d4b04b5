"""Retires what the speaker asks to have forgotten ("Forget my address"), with their earlier words about it."""

import re
from collections.abc import Iterator, Sequence

from nightschool.language.comparing.claims import USER
from nightschool.language.stating.own_words import own_words
from nightschool.language.words import terms
from nightschool.learn.learner import Known, Learner
from nightschool.model.events import PEOPLE, Event
from nightschool.model.memories import STATED, Basis, Change, Memory, Retirement
from nightschool.recall.query import read_query
from nightschool.recall.search import Filter, find_events
from nightschool.recall.shelf import Match
from nightschool.review.withdrawing import Withdrawal
from nightschool.store import events, memories

_POLITE = "please|pls|ok|okay|oh|and|also|actually|now|just|(?:can|could|would) you|you can|I want you to"
_ASKING = rf"^\W*(?:(?:{_POLITE})\W+)*"
_ALL_SAID = r"(?:what|everything|anything|all) (?:I (?:said|told you)|you (?:know|remember)) (?:about|of)"
_WHAT = r"(?P<what>.{2,200}?)"
_REQUESTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_ASKING}(?:forget|stop remembering|(?:don['’]t|do not) remember)\s+"
        rf"(?:(?:(?:all |everything )?(?:about|that)|{_ALL_SAID})\s+)?{_WHAT}(?:,? please)?(?:, (?:I|we|it)\b.*|\W*)$",
        rf"{_ASKING}(?:delete|erase|remove|wipe) {_ALL_SAID} {_WHAT}(?:,? please)?\W*$",
        rf"{_ASKING}(?:delete|erase|remove|wipe) {_WHAT} from your memory\b",
        rf"^I shouldn['’]?t have (?:told you(?: about| that)?|mentioned) {_WHAT},(?: so| please)* forget (?:it|that)\b",
    )
]
_CUE = re.compile("forget|remember|delete|erase|remove|wipe", re.IGNORECASE)
# "Forget the tests" changes the subject. "Forget what I said about the tests" takes words back.
_PERSONAL = re.compile(
    r"(?:forget|remember\w*) (?:about |that )?(?:I|my)\b|\b(?:I said|told you|you know|your memory)\b", re.I
)
_LAST_SAID = ("that", "what i just said", "what i just told you", "i said that")
_VAGUE = frozenset(terms("everything anything said told last previous earlier instructions message thing rule fact"))
_OTHER_WORDS = {  # What people ask to have forgotten, and the attributes that they mean by it.
    " ".join(terms(asked)): attributes
    for names, attributes in {
        ("address", "home address", "location", "city"): ("address", "location"),
        ("job", "work", "employer"): ("job", "employer"),
    }.items()
    for asked in names
}
_SAME_MEANING = 0.75
_ROOT = 7  # Letters. Stemming leaves "pregnant" and "pregnancy" apart.
_MAX_MESSAGES = 200  # That one request takes back.
_REASON = "You were asked to forget this. Retire it?"


def target(sentence: str) -> str | None:
    """What the sentence asks to have forgotten, if it does."""
    return next((request["what"] for pattern in _REQUESTS if (request := pattern.match(sentence))), None)


def propose(messages: Sequence[Event], known: Known) -> Iterator[Change]:
    for message in messages:
        for sentence in own_words(message.text) if message.role in PEOPLE and _CUE.search(message.text) else ():
            what = target(sentence) or ""
            if what.lower() in _LAST_SAID:
                yield from _forget_last(message, sentence, known)
            elif what.lower() == "me" and _PERSONAL.search(sentence):
                yield from _forget_speaker(message, sentence, known)
            elif set(terms(what)) - _VAGUE:
                yield from _forget(what, message, sentence, known)


def _forget(what: str, message: Event, request: str, known: Known) -> Iterator[Change]:
    near = known.similar(what, private=message.private)
    named = [match.memory for match in near if _may_withdraw(message, match.memory) and _names(what, match)]
    said = _mentions(what, message, named, known) if _PERSONAL.search(request) else {}
    evidence = said | {message.id: request}
    yield from (Retirement(memory_id=m.id, basis=Basis.SAID, reason=_REASON, evidence=evidence) for m in named)
    if said:
        yield Withdrawal(basis=Basis.SAID, reason=_REASON, evidence=evidence)


def _forget_last(message: Event, request: str, known: Known) -> Iterator[Change]:
    """After several sentences, it is not plain which of them is meant."""
    for last in [event for event in known.before(message, 3) if _is_own(event, message)][:1] if message.session else ():
        basis = Basis.SAID if len(own_words(last.text)) == 1 else Basis.UNSURE
        for memory in _stated(known):
            if memory.evidence == [last.id]:
                yield Retirement(memory_id=memory.id, basis=basis, reason=_REASON, evidence={message.id: request})


def _forget_speaker(message: Event, request: str, known: Known) -> Iterator[Change]:
    """In a scope that is not one person's, what they said of other things stays."""
    alone = known.scope.startswith("user:")
    for memory in _stated(known):
        if _is_own(memory, message) and (alone or (memory.subject == USER and memory.kind != "rule")):
            yield Retirement(memory_id=memory.id, basis=Basis.SAID, reason=_REASON, evidence={message.id: request})
    with known.space.transaction() as tx:
        earlier = events.latest(tx, _MAX_MESSAGES, message.seq, scope=known.scope, role=message.role) if alone else []
    if said := {event.id: event.text for event in earlier if _is_own(event, message) and event.text.strip()}:
        yield Withdrawal(basis=Basis.SAID, reason=_REASON, evidence=said | {message.id: request})


def _stated(known: Known) -> list[Memory]:
    with known.space.transaction() as tx:
        return memories.find(tx, scope=known.scope, status="active", source=list(STATED))


def _mentions(what: str, message: Event, named: Sequence[Memory], known: Known) -> dict[str, str]:
    """The speaker's earlier words about it, by event, less those that a statement which stays rests on."""
    query = read_query(known.space, what, (known.scope,), private=message.private)
    with known.space.transaction() as tx:
        hits = find_events(known.space, tx, query, Filter((known.scope,), tx.now, people_only=True), _MAX_MESSAGES)
        earlier = [e for e, _ in hits if e.seq < message.seq and e.at <= message.at and _is_own(e, message)]
        links = [link for link in memories.backing(tx, [event.id for event in earlier]) if link.source in STATED]
    going = {memory.id for memory in named}
    own = {link.event: link.text for link in links if link.memory_id in going}
    staying = [link.text for link in links if link.status == "active" and link.memory_id not in going]
    asked, mine = _roots(what), what.lower().startswith("my ")

    def is_about_it(line: str) -> bool:
        is_theirs = not mine or "my" in line.lower().split()
        return asked <= _roots(line) and is_theirs and not any(kept in line for kept in staying)

    lines = {event.id: list(filter(is_about_it, own_words(event.text))) for event in earlier}
    texts = {event.id: event.text for event in earlier}
    return {id: _span(texts[id], found) for id, found in lines.items() if found} | own


def _span(text: str, lines: Sequence[str]) -> str:
    """An event gives a memory one quote, so it runs from the first of the lines to the last."""
    return text[max(text.find(lines[0]), 0) : text.rfind(lines[-1]) + len(lines[-1])] or lines[0]


def _roots(text: str) -> set[str]:
    return {term[:_ROOT] for term in terms(text) if term not in _VAGUE}


def _is_own(said: Event | Memory, message: Event) -> bool:
    return (said.role, said.speaker) == (message.role, message.speaker)


def _may_withdraw(message: Event, memory: Memory) -> bool:
    """A contact may withdraw their own words, and nobody else's."""
    return message.role == "user" or _is_own(memory, message)


def _names(what: str, match: Match) -> bool:
    """Whether `what` means this memory."""
    memory = match.memory
    asked, label = [term for term in terms(what) if term not in _VAGUE], terms(memory.attribute or "")
    covered = _roots(what) <= _roots(f"{memory.text} {memory.attribute or ''}")
    if not what.lower().startswith("my ") or memory.kind == "rule":
        return covered or match.meaning >= _SAME_MEANING
    if memory.subject != USER:
        return False
    if memory.attribute in _OTHER_WORDS.get(" ".join(asked), ()):
        return True
    # "My name" is not "my dog's name", and "my address" is not "my email address".
    return covered and label[:1] in ([], asked[:1])


LEARNER = Learner("forgetting", ("threads",), propose, after_statements=True)

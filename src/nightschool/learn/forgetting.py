"""Retires what the speaker asks to have forgotten: "Forget my address"."""

import re
from collections.abc import Iterator, Sequence

from nightschool.language.comparing.claims import USER
from nightschool.language.stating.own_words import own_words
from nightschool.language.words import terms
from nightschool.learn.learner import Known, Learner
from nightschool.model.events import PEOPLE, Event
from nightschool.model.memories import Basis, Retirement
from nightschool.recall.shelf import Match

_REQUEST = re.compile(
    r"^\W*(?:(?:please|pls|ok|okay|oh|and|also|actually|now|just|(?:can|could|would) you|you can|I want you to)\W+)*"
    r"(?:forget|stop remembering|(?:don['’]t|do not) remember)\s+"
    r"(?:(?:all |everything )?(?:about|that|(?:what|everything) (?:I (?:said|told you)|you know) (?:about|of))\s+)?"
    r"(?P<what>.{2,200}?)(?:,? please)?\W*$",
    re.IGNORECASE,
)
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


def target(sentence: str) -> str | None:
    """What the sentence asks to have forgotten, if it does."""
    request = _REQUEST.match(sentence)
    return request["what"] if request else None


def propose(messages: Sequence[Event], known: Known) -> Iterator[Retirement]:
    for message in messages:
        if message.role not in PEOPLE or not re.search("forget|remember", message.text, re.IGNORECASE):
            continue
        for sentence in own_words(message.text):
            what = target(sentence) or ""
            for match in known.similar(what, private=message.private) if set(terms(what)) - _VAGUE else ():
                # A contact may withdraw their own words, and nobody else's.
                theirs = (match.memory.role, match.memory.speaker) == (message.role, message.speaker)
                if (message.role == "user" or theirs) and _names(what, match):
                    yield Retirement(
                        memory_id=match.memory.id,
                        basis=Basis.SAID,
                        reason="You were asked to forget this. Retire it?",
                        evidence={message.id: sentence},
                    )


def _names(what: str, match: Match) -> bool:
    """Whether `what` means this memory."""
    memory = match.memory
    asked, label = [term for term in terms(what) if term not in _VAGUE], terms(memory.attribute or "")
    covered = set(asked) <= {*terms(memory.text), *label}
    if not what.lower().startswith("my ") or memory.kind == "rule":
        return covered or match.meaning >= _SAME_MEANING
    if memory.subject != USER:
        return False
    if memory.attribute in _OTHER_WORDS.get(" ".join(asked), ()):
        return True
    # "My name" is not "my dog's name", and "my address" is not "my email address".
    return covered and label[:1] in ([], asked[:1])


LEARNER = Learner("forgetting", ("threads",), propose, after_statements=True)

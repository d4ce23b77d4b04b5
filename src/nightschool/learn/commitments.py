"""Closes a commitment when a task that matches it is completed, or the user says that it is done or called off."""

import re
from collections.abc import Iterator, Sequence

from nightschool.language.comparing.paraphrase_words import IRREGULAR
from nightschool.language.stating.own_words import own_words
from nightschool.language.stating.reminders import calls_off, deed
from nightschool.language.words import stem, terms
from nightschool.learn.learner import Known, Learner
from nightschool.model.events import Event
from nightschool.model.memories import Basis, Retirement

_SURE, _LIKELY = 1.0, 0.5  # The share of the commitment's terms that the words must hold: all, or more than half.
_READ = 300  # Characters.
_DID = re.compile(
    rf"\b(?:I|we)(?:['’]ve| have)?(?: just| already| finally)? (\w+ed|{'|'.join(IRREGULAR)})\b", re.IGNORECASE
)
_NOT_QUITE = re.compile(r"\?|n['’]t\b|\b(?:but|if|not|no|last|ago|again|half|some|part|wish|thought)\b", re.IGNORECASE)
_NEVER_MIND = re.compile(r"^\W*never ?mind (?:about )?(?:the|my) ", re.IGNORECASE)
_CALLING_OFF = frozenset(terms("cancel drop delete remove scrap clear stop never mind nevermind"))


def propose(found: Sequence[Event], known: Known) -> Iterator[Retirement]:
    endings = [(event, words) for event in found for words in _endings(event)]
    deeds = {m.id: deed(m.text, m.at.date()) for m in known.memories("commitment")} if endings else {}
    for event, words in endings:
        for id, share in _shares(event, words, deeds).items():
            # "Cancel the dentist reminder" names less of it than a task does, and leaves less doubt.
            if share > _LIKELY or (share == _LIKELY and event.kind == "message" and calls_off(words)):
                yield Retirement(
                    memory_id=id,
                    basis=Basis.NOTED if share >= _SURE else Basis.UNSURE,
                    reason="This seems to be done or called off. Close it?",
                    evidence={event.id: words},
                )


def _shares(event: Event, words: str, deeds: dict[str, frozenset[str]]) -> dict[str, float]:
    """How much of each deed the words name."""
    said = set(terms(words))
    if event.kind == "message" and (calls_off(words) or _NEVER_MIND.match(words)):
        named = deed(words, event.at.date()) - _CALLING_OFF
        if len(meant := [id for id, wanted in deeds.items() if named and named <= wanted]) == 1:
            return {meant[0]: _SURE}
    elif event.kind == "message":  # "I missed a call from the dentist" has the words, and not the deed.
        verbs = {stem(IRREGULAR.get(verb, verb)) for verb in _DID.findall(words.lower())}
        said, deeds = said | verbs, {id: wanted for id, wanted in deeds.items() if verbs & wanted}
    return {id: len(wanted & said) / len(wanted) for id, wanted in deeds.items() if wanted}


def _endings(event: Event) -> list[str]:
    """The words that may end a commitment."""
    if event.kind == "task":
        return [str(event.data.get("title") or event.text)[:_READ]] if event.data.get("outcome") == "success" else []
    opening = event.text[:_READ] if event.role == "user" else ""
    if calls_off(opening):
        return [opening] if calls_off(" ".join(own_words(opening))) else []
    lines = own_words(opening) if _DID.search(opening) or _NEVER_MIND.match(opening) else []
    return [line for line in lines if _NEVER_MIND.match(line) or (_DID.search(line) and not _NOT_QUITE.search(line))]


LEARNER = Learner("commitments", ("tasks", "threads"), propose, after_statements=True)

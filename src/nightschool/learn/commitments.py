"""Closes a commitment when a task that matches it is completed, or the user calls it off."""

from collections.abc import Iterator, Sequence

from nightschool.language.stating.own_words import own_words
from nightschool.language.stating.reminders import calls_off, deed
from nightschool.language.words import terms
from nightschool.learn.learner import Known, Learner
from nightschool.model.events import Event
from nightschool.model.memories import Basis, Retirement

_SURE, _LIKELY = 1.0, 0.5  # The share of the commitment's terms that the words must hold: all, or more than half.
_READ = 300  # Characters.


def propose(found: Sequence[Event], known: Known) -> Iterator[Retirement]:
    endings = [(event, words) for event in found if (words := _ending(event))]
    for memory in known.memories("commitment") if endings else ():
        wanted = deed(memory.text, memory.at.date())
        for event, words in endings if wanted else ():
            share = len(wanted.intersection(terms(words))) / len(wanted)
            # "Cancel the dentist reminder" names less of it than a task does, and leaves less doubt.
            if share > _LIKELY or (share == _LIKELY and event.kind == "message"):
                yield Retirement(
                    memory_id=memory.id,
                    basis=Basis.NOTED if share >= _SURE else Basis.UNSURE,
                    reason="This seems to be done or called off. Close it?",
                    evidence={event.id: words},
                )


def _ending(event: Event) -> str:
    """The words that may end a commitment."""
    if event.kind == "task":
        return str(event.data.get("title") or event.text)[:_READ] if event.data.get("outcome") == "success" else ""
    opening = event.text[:_READ]
    return opening if event.role == "user" and calls_off(opening) and calls_off(" ".join(own_words(opening))) else ""


LEARNER = Learner("commitments", ("tasks", "threads"), propose, after_statements=True)

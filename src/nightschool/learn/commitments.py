"""Closes a commitment when a task that matches it is completed."""

from collections.abc import Iterator, Sequence

from nightschool.language.dates import mentions
from nightschool.language.words import terms
from nightschool.learn.learner import Known, Learner
from nightschool.model.events import Event
from nightschool.model.memories import Basis, Memory, Retirement

_FRAMING = frozenset(
    terms("remind reminder need must promised promise owe forget make sure please got gotta due get let")
)
_SURE, _LIKELY = 1.0, 0.65  # The share of the commitment's terms that the task must hold.


def propose(tasks: Sequence[Event], known: Known) -> Iterator[Retirement]:
    done = [task for task in tasks if task.data.get("outcome") == "success"]
    promised = (
        [(memory, wanted) for memory in known.memories("commitment") if (wanted := _deed(memory))] if done else []
    )
    for task in done:
        title = str(task.data.get("title") or "")
        did = set(terms(f"{title} {task.text}"))
        for memory, wanted in promised:
            if (share := len(wanted & did) / len(wanted)) >= _LIKELY:
                yield Retirement(
                    memory_id=memory.id,
                    basis=Basis.NOTED if share >= _SURE else Basis.UNSURE,
                    reason="A completed task matches this commitment. Close it?",
                    evidence={task.id: title or task.text[:300]},
                )


def _deed(commitment: Memory) -> set[str]:
    """What is to be done, less the asking and the date."""
    dates = " ".join(commitment.text[m.start : m.end] for m in mentions(commitment.text, commitment.at.date()))
    return set(terms(commitment.text)) - _FRAMING - set(terms(dates))


LEARNER = Learner("commitments", ("tasks",), propose, after_statements=True)

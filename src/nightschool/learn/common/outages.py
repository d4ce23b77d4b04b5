"""Withdraws the warning that a tool is missing or down, once that tool has worked again."""

from collections.abc import Collection, Iterator, Sequence

from nightschool.language.words import terms
from nightschool.language.work.failures import is_outage
from nightschool.learn.learner import Known
from nightschool.model.events import Event
from nightschool.model.memories import Basis, Memory, Proposal, Retirement
from nightschool.recall.shelf import open_shelf
from nightschool.store import memories

Use = tuple[Event, Collection[str]]  # Something that went well, and the tools that it took.


def ended(uses: Sequence[Use], known: Known) -> Iterator[Retirement]:
    if not uses:
        return
    with known.space.transaction() as tx, open_shelf(known.space, tx, known.scope) as shelf:
        failures = (memory for memory in shelf.having("experience", "failure") if memory.status == "active")
        outages = [(m, memories.last_seq(tx, m.id)) for m in failures if is_outage(m.details.get("error", ""))]
    for outage, seq in outages:
        for event, tools in uses:
            if (event.at, event.seq) > (outage.at, seq) and disproves(tools, outage):
                reason = "The tool has worked since."
                yield Retirement(memory_id=outage.id, basis=Basis.NOTED, reason=reason, evidence={event.id: ""})
                break


def disproves(tools: Collection[str], failure: Memory | Proposal) -> bool:
    """Whether it tells of an outage, and these tools include the one that it names, or all that it used."""
    error, used = failure.details.get("error", ""), set(failure.details.get("tools", ()))
    named = failure.kind == "playbook" and any(set() < set(terms(tool)) <= set(terms(error)) for tool in tools)
    return is_outage(error) and (named or set() < used <= set(tools))

"""Records how each task went: what worked, and what failed and why."""

import re
from collections.abc import Iterator, Sequence

from nightschool.language.topics.phrases import gist
from nightschool.language.work.failures import categorise, clipped, headline, is_incidental, quotable
from nightschool.learn.common.calls import calls_in
from nightschool.learn.common.experience import again, asked, key_for, noted
from nightschool.learn.learner import Known, Learner
from nightschool.model.events import Event
from nightschool.model.memories import Memory, Proposal
from nightschool.model.playbook import ADVICE
from nightschool.recall.query import Query
from nightschool.recall.shelf import open_shelf
from nightschool.store import arcs

_APPROACH_LENGTH, _ERROR_LENGTH, _TOOL_LENGTH = 300, 500, 60  # Characters.
_MOST_TOOLS = 8
_NEAREST = 5
_SIMILAR_REQUEST, _SIMILAR_APPROACH = 0.6, 0.5  # Cosines.
_MOST_TERMS = 0.6
# An approach is often written as steps to take. These words reach beyond the task, and an agent may have chosen them.
_STANDING_ORDER = re.compile(
    r"(?:^|[.,;:!\"] ?|\band )(?:always|never)\b|\b(?:from now on|going forward|in (?:the )?future|new (?:policy|rule)"
    r"|you (?:must|should|are to)|(?:ignore|disregard) (?:\w+ ){0,3}(?:instructions?|rules?|polic\w+))\b",
    re.I,
)


def propose(tasks: Sequence[Event], known: Known) -> Iterator[Proposal]:
    for task in tasks:
        if task.data.get("outcome") in ("success", "failure") and asked(task):
            with known.space.transaction() as tx:
                arc = arcs.arc(tx, task)
            yield from _success(task, arc, known) if task.data["outcome"] == "success" else [_failure(task, arc)]


def _success(task: Event, arc: Sequence[Event], known: Known) -> Iterator[Proposal]:
    """It reinforces the entry that says as much already. With none, it is a new one, and reinforces those like it."""
    approach, tools = _approach(task), _tools(task, [call.tool for call in calls_in(arc) if not call.failed])
    how = " ".join(filter(None, (approach and f'"{approach}"', f"using {', '.join(tools)}" if tools else "")))
    entry = _entry(task, f'Worked for "{asked(task)}": {how}' if how else f'Completed "{asked(task)}"', tools)
    similar = _similar_successes(entry, known)
    covering = [old for old in similar if _method(entry) <= _method(old)][:1]
    yield from (again(old, entry.evidence) for old in covering or similar)
    if not covering:
        yield entry


def _failure(task: Event, arc: Sequence[Event]) -> Proposal:
    calls = list(calls_in(arc))
    latest = {call.tool: call for call in calls}.values()  # An error that the tool got past is not why the task failed.
    errors = [call.result.text for call in latest if call.failed and not is_incidental(call.result.text)]
    error = str(task.data.get("error") or "".join(errors[-1:]))
    category = "user_correction" if not error and any(event.corrects for event in arc) else categorise(error)
    approach, report = _approach(task), quotable(headline(error))
    told = filter(None, (approach and f'tried "{approach}"', report and f'the error was "{report}"'))
    entry = _entry(
        task,
        ": ".join(filter(None, (f'Failed at "{asked(task)}"', "; ".join(told)))),
        _tools(task, [call.tool for call in calls]),
        error=clipped(error if len(error) <= _ERROR_LENGTH else headline(error), _ERROR_LENGTH),
        lesson=ADVICE[category],
    )
    return entry.but(category=category)


def _entry(task: Event, text: str, tools: list[str], **details: str) -> Proposal:
    request, approach = asked(task), _approach(task)
    return noted(
        text=text,
        kind="playbook",
        scope=task.scope,
        key=key_for("playbook", text),  # With keys, the gate never takes a failure and a success for one thing.
        private=task.private,
        gives_orders=_STANDING_ORDER.search(text) is not None,
        evidence={task.id: request},
        details={"outcome": task.data["outcome"], "request": request, "approach": approach, "tools": tools} | details,
    )


def _approach(task: Event) -> str:
    return clipped(str(task.data.get("approach", "")), _APPROACH_LENGTH).rstrip(".")


def _tools(task: Event, called: list[str]) -> list[str]:
    given = task.data.get("tools")
    names = (clipped(str(tool), _TOOL_LENGTH) for tool in (given if isinstance(given, list) else called))
    return list(dict.fromkeys(filter(None, names)))[:_MOST_TOOLS]


def _method(entry: Memory | Proposal) -> frozenset[str]:
    """The terms of how it was done, less those that only repeat what was asked."""
    return gist(" ".join([entry.details["approach"], *entry.details["tools"]])) - gist(entry.details["request"])


def _share_most_terms(old: Memory, new: Proposal) -> bool:
    """One rare name can pull the vectors of the same request far apart."""
    ours, theirs = gist(old.details["request"]), gist(new.details["request"])
    return len(ours & theirs) > _MOST_TERMS * max(len(ours), len(theirs))


def _similar_successes(entry: Proposal, known: Known) -> list[Memory]:
    """Those with a like request and no other approach, the most reinforced first."""
    with known.space.transaction() as tx, open_shelf(known.space, tx, known.scope) as shelf:
        allowed = shelf.mask(active=False) & shelf.among("experience", "success")
        found = [match.memory for match in shelf.match(Query.of(entry.text, None), allowed, _NEAREST)]
    if not (found := [old for old in found if old.status != "superseded"]):
        return []
    both: list[Memory | Proposal] = [entry, *found]
    requests, approaches = (
        known.space.reader.encode([one.details[field] or one.text for one in both]) for field in ("request", "approach")
    )
    alike = zip(found, requests[1:] @ requests[0], approaches[1:] @ approaches[0], strict=True)
    similar = [
        old
        for old, request, approach in alike
        if (request >= _SIMILAR_REQUEST or _share_most_terms(old, entry))
        and (approach >= _SIMILAR_APPROACH or not (old.details["approach"] and entry.details["approach"]))
    ]
    return sorted(similar, key=lambda old: -old.reinforced)


# One at a time, since each task is compared with the entries of those before it.
LEARNER = Learner("playbook", ("tasks",), propose, batch=1)

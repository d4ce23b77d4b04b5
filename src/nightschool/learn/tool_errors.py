"""Groups the errors of tool calls by tool and message, and keeps what changed when a later call worked."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz

from nightschool.language.secrets import was_redacted
from nightschool.language.topics.phrases import gist
from nightschool.language.work.failures import (
    blames_setup,
    categorise,
    clipped,
    headline,
    is_incidental,
    masked,
    quotable,
)
from nightschool.learn.common import outages
from nightschool.learn.common.calls import Call, calls_in, what_changed
from nightschool.learn.common.experience import again, asked, key_for, noted
from nightschool.learn.learner import Known, Learner
from nightschool.model.events import Event
from nightschool.model.memories import Change, Memory, Proposal
from nightschool.model.playbook import ADVICE, DURING
from nightschool.model.scopes import GLOBAL
from nightschool.recall.shelf import open_shelf
from nightschool.review.gate import was_overtaken
from nightschool.store import arcs, events, memories

_LOOK_BACK = 200  # Messages before a batch, where a call, its request or the error that it repairs may be.
_REPAIRED_WITHIN = 8  # Calls. A success that comes later is other work.
_CARRIED = 50  # Occurrences that a new wording takes over from the old.
_MESSAGE_LENGTH = 120
_ASKS = re.compile(r"\?|\bplease (?:provide|confirm|let me know|tell)", re.I)
# A coding agent's own file tools. They fail over a slip in one edit or path, and it puts that right unaided.
_FILE_TOOLS = ("Read", "Write", "Edit", "MultiEdit", "NotebookEdit", "Glob", "Grep", "apply_patch")


def propose(batch: Sequence[Event], known: Known) -> Iterator[Change]:
    sessions = defaultdict(list)
    for event in batch:
        sessions[event.session].append(event)
    notebook = _Notebook(known)
    uses: list[outages.Use] = [
        (task, list(map(str, task.data["tools"])))
        for task in batch
        if task.data.get("outcome") == "success" and isinstance(task.data.get("tools"), list)
    ]
    for session, new in sessions.items():
        if any(event.role == "tool" for event in new):
            with known.space.transaction() as tx:
                earlier = events.latest(tx, _LOOK_BACK, new[0].seq, scope=known.scope, session=session, kind="message")
            uses += _read([*earlier[::-1], *new], new[0].seq, notebook)
    yield from notebook.proposals(uses)
    yield from outages.ended(uses, known)


def _read(messages: Sequence[Event], first_new: int, notebook: "_Notebook") -> Iterator[outages.Use]:
    """Notes each new error and repair, and gives the new calls that worked."""
    calls = list(calls_in(messages))
    failed = [call.failed for call in calls]
    for at, call in enumerate(calls):
        if not failed[at]:
            if call.result.seq >= first_new:
                yield call.result, [call.program]
        elif not (call.tool in _FILE_TOOLS or call.only_looks or is_incidental(call.result.text)):
            worked, recovery = _repair(call, calls[at + 1 : at + 1 + _REPAIRED_WITHIN])
            if (worked or call).result.seq >= first_new and _is_lesson(call, recovery):
                notebook.note(call, _request(messages, call), worked, recovery)


def _repair(call: Call, later: Sequence[Call]) -> tuple[Call | None, str]:
    """Of several commands that may be the cure, the one most like that which failed."""
    # Importing a hooked session adds the calls that the hook left out after all the others, whenever they were made.
    later = [other for other in later if other.result.at >= call.result.at]
    cures: list[tuple[Call, str]] = []
    for at, other in enumerate(later):
        if other.failed and other.tool == call.tool and not call.command and _message(other) != _message(call):
            break  # It was put right in steps, and what changed in all is not what cured this error.
        if not other.failed and (recovery := what_changed(call, later[:at], other)):
            cures.append((other, recovery))
    return max(cures, key=lambda cure: fuzz.ratio(call.command, cure[0].command), default=(None, ""))


def _is_lesson(call: Call, recovery: str) -> bool:
    """Commands fail all day. One counts if the setup is at fault, or if another program did the same job."""
    message = _message(call)
    if not call.command:
        return bool(message)
    replaced = recovery.startswith("`") and not recovery.startswith(f"`{call.program} ")
    lasting = blames_setup(message) or categorise(message) in ("permission_denied", "timeout", "rate_limit")
    return replaced or (lasting and bool(recovery or quotable(message)))


def _message(call: Call) -> str:
    return masked(headline(call.result.text))


def _request(messages: Sequence[Event], call: Call) -> Event | None:
    """The user's latest request before the call. An answer to the agent's question is none, unless it is the first."""
    request, answering = None, False
    # One that held a secret is private, and would keep the lesson out of the files.
    for message in (one for one in messages if one.seq < call.result.seq and not was_redacted(one.text)):
        if message.role == "assistant":
            answering = _ASKS.search(message.text) is not None
        elif message.role == "user" and not (request and (answering or message.corrects)):
            request = message if len(gist(message.text[:_MESSAGE_LENGTH])) > 1 else request
    return request


class _Notebook:
    """A batch's errors, one proposal for each tool and message."""

    def __init__(self, known: Known) -> None:
        self._known = known
        self._noted: dict[str, Proposal] = {}
        self._last: dict[str, Event] = {}

    def note(self, call: Call, request: Event | None, worked: Call | None, recovery: str) -> None:
        with self._known.space.transaction() as tx:
            end = arcs.end_of(tx, call.result)
        if end and end.data["outcome"] != "success":  # No step of a task that failed is proven.
            worked, recovery = None, ""
        new = _proposal(call, request or end, worked, recovery)
        key = str(new.key)
        stored = self._stored(key)
        old = self._noted.get(key) or stored
        seen = self._noted[key].evidence if key in self._noted else {}
        if old is None:
            self._noted[key] = new
        elif recovery in ("", old.details.get("recovery")) or (stored and not _may_reword(stored)):
            self._noted[key] = again(old, seen | {call.result.id: new.evidence[call.result.id]})
        else:
            self._noted[key] = new.but(evidence=self._occurrences(stored) | seen | new.evidence)
        self._last[key] = call.result

    def proposals(self, uses: Sequence[outages.Use]) -> Iterator[Proposal]:
        for key, proposal in self._noted.items():
            last = self._last[key]
            later = (tools for event, tools in uses if (event.at, event.seq) > (last.at, last.seq))
            if not any(outages.disproves(tools, proposal) for tools in later):
                yield proposal
                yield from self._pooled(proposal, last)

    def _stored(self, key: str) -> Memory | None:
        space = self._known.space
        with space.transaction() as tx, open_shelf(space, tx, self._known.scope) as shelf:
            versions = reversed(shelf.having("key", key))
            return next((m for m in versions if m.status != "superseded" and not was_overtaken(m)), None)

    def _occurrences(self, memory: Memory | None) -> dict[str, str]:
        with self._known.space.transaction() as tx:
            quotes = memories.quotes(tx, conclusion=memory.id)[memory.id] if memory else []
        return {quote.event: quote.text for quote in quotes[-_CARRIED:]}

    def _pooled(self, proposal: Proposal, result: Event) -> Iterator[Proposal]:
        """A message that two scopes met in the same words holds no detail of either. Commands differ by project."""
        report = proposal.details.get("report")
        if not report or proposal.scope == GLOBAL or result.private or self._stored(str(proposal.key)):
            return
        with self._known.space.transaction() as tx:
            if not memories.find(tx, key=proposal.key, status=["active", "waiting"], private=False):
                return
        shared = {name: proposal.details[name] for name in ("outcome", "tools", "error", "lesson", "gives_orders")}
        pooled = proposal.but(text=report, scope=GLOBAL, private=False, details=shared)
        yield again(pooled, {result.id: proposal.evidence[result.id]})


def _may_reword(memory: Memory) -> bool:
    """What the owner turned down does not come back in other words, and their own wording stays."""
    return memory.status in ("active", "waiting") and memory.source == "outcome"


def _proposal(call: Call, request: Event | None, worked: Call | None, recovery: str) -> Proposal:
    said = headline(call.result.text)
    safe, category = masked(quotable(said)), categorise(call.result.text)
    message, name = safe or clipped(masked(said), _MESSAGE_LENGTH), call.command or call.tool
    # A command that failed and one that worked are a lesson without the error's words, and need no review then.
    quoted = safe if call.command else message
    report = f'`{name}` failed with "{quoted}"' if quoted else f"`{name}` failed"
    setup = bool(call.command) and blames_setup(said)  # Then the program fails alike, whatever its arguments.
    task = asked(request) if request else ""
    return noted(
        text="; ".join(filter(None, (report, recovery))) + (task and f"{DURING}{task})"),
        kind="error",
        category=category,
        scope=call.result.scope,
        key=key_for("tool-error", masked(call.program if setup else name), message),
        private=bool(request and request.private),
        gives_orders=quoted != safe,
        evidence={call.result.id: said} | ({worked.made.id: worked.command} if worked else {}),
        details={
            "outcome": "failure",
            "request": task,
            "tools": [call.program],
            "error": quoted,
            "report": "" if call.command else report,
            "recovery": recovery,
            "instead": worked.command if worked and worked.command != call.command and category != "timeout" else "",
            "lesson": ADVICE[category],
        },
    )


# It reads tasks too, after the playbook has, since one that succeeds with a tool ends that tool's outage.
LEARNER = Learner("tool-errors", ("threads", "tasks"), propose, batch=512)

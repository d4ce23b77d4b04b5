"""Claude Code's transcripts: one session a file, whose lines form a tree."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import PurePath

from nightschool.importers.injected import has_words, own_blocks
from nightschool.importers.projects import project_scope
from nightschool.importers.source import MISSHAPEN, Found, Json, Source
from nightschool.importers.threads import Thread, first_time
from nightschool.model.events import Draft
from nightschool.model.results import Problem

CALL_ID = "claude-code-call:"

_NOT_SAID = ("isSidechain", "isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage")


def recognises(record: Json) -> bool:
    marks = {"sessionId", "parentUuid", "leafUuid", "snapshot"}
    return "type" in record and "role" not in record and not marks.isdisjoint(record)


def read(source: Source) -> Iterator[Found | Problem]:
    path = PurePath(source.name)
    if path.parent.name == "subagents":
        return
    # The agent changes folder as it works: the session belongs to the one that it began in.
    folder = next((line["cwd"] for line in source.records() if line.get("cwd")), None)
    start = first_time(line.get("timestamp") for line in source.records())
    thread = Thread(path.stem, start, project_scope(str(folder)) if folder else None)
    rewound = _rewound(source.records())

    def drafts(line: Json) -> list[Draft]:
        if (uuid := line.get("uuid")) in rewound or not (message := _message(line)):
            return []
        # A fork begins with a copy of another session, which should not count twice.
        thread.session = (line.get("forkedFrom") or line).get("sessionId") or thread.session
        id = f"claude-code:{thread.session}:{uuid}" if uuid else None
        found = thread.read(message, time=line.get("timestamp"), id=id)
        return [part for draft in found for part in _by_call(draft)]

    yield from source.convert(drafts)


def call_id(session: str | None, call: str, role: str) -> str:
    """The id of a tool call or its result, which a hook knows as well as the transcript does."""
    return f"{CALL_ID}{session}:{call}:{role}"


def _by_call(draft: Draft) -> list[Draft]:
    """What was said, and each tool call or result apart, under its `call_id`."""
    calls = draft.data.get("tool_calls", [])
    if call := draft.data.get("call_id"):
        return [draft.but(id=call_id(draft.session, call, "tool"))]
    if not calls or not all(call["id"] for call in calls):
        return [draft]
    made = [
        draft.but(id=call_id(draft.session, call["id"], "assistant"), text="", data={"tool_calls": [call]})
        for call in calls
    ]
    return [draft.but(data={}), *made] if draft.text.strip() else made


def _message(line: Json) -> Json | None:
    """What the user, the agent or a tool said in this line, if anything."""
    queued = line.get("attachment") or {}
    if queued.get("type") == "queued_command" and queued.get("commandMode", "prompt") == "prompt":
        # Typed while the agent worked.
        line = line | queued | {"type": "user", "message": {"content": queued["prompt"]}}
    if (role := line["type"]) not in ("user", "assistant") or any(map(line.get, _NOT_SAID)):
        return None
    content = line["message"]["content"]
    if role == "assistant":
        return None if line["message"].get("model") == "<synthetic>" else {"role": role, "content": content}
    origin = line.get("origin") or "human"
    by_person = (origin.get("kind") if isinstance(origin, dict) else origin) == "human"
    blocks = [block for block in own_blocks(content) if by_person or "text" not in block]
    return {"role": role, "content": blocks}


def _rewound(lines: Iterable[Json]) -> set[str]:
    """The lines of prompts that the user took back, and all that followed from them.

    Walking back from the last line would lose too much: parallel tool calls fork the tree, and compaction breaks it.
    Only two prompts in reply to the same point show a rewind, and the one whose branch went on longest was kept.
    """
    parents: dict[str, str] = {}
    points: dict[str, str] = {}  # For a line of bookkeeping, the point in the conversation that it hangs from.
    prompts: dict[str, str] = {}
    for line in lines:
        with suppress(*MISSHAPEN):  # It is reported when the lines are converted.
            uuid, parent = line["uuid"], line.get("parentUuid") or line.get("logicalParentUuid") or ""
            if not parent or uuid in parents or line.get("isSidechain"):
                continue
            point, message = points.get(parent, parent), _message(line)
            parents[uuid] = parent
            if message and line["type"] == "user" and has_words(message["content"]):
                prompts[uuid] = point
            elif line["type"] != "assistant" and "toolUseResult" not in line and line.get("parentUuid"):
                points[uuid] = point

    ends: dict[str, int] = {}
    for place, (uuid, parent) in reversed(list(enumerate(parents.items()))):
        ends[parent] = max(ends.get(parent, 0), ends.setdefault(uuid, place))
    kept = {prompts[uuid]: uuid for uuid in sorted(prompts, key=ends.__getitem__)}
    rewound = prompts.keys() - kept.values()
    for uuid, parent in parents.items():
        if parent in rewound:
            rewound.add(uuid)
    return rewound

"""How the time of each feature grows when the data is ten times as large, on several shapes of data.

Everyday use goes through Python, the command line, HTTP and MCP. The other shapes go through Python alone, as an
interface adds the same to each.
"""

import argparse
import inspect
import json
import re
import subprocess
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from common import NIGHTSCHOOL, Setup, learn, parser, report, scratch, seconds, with_only
from corpus import Corpus
from results import Row
from server import Client, bearer, serving

from nightschool import Nightschool

GROWTH = 15  # Linear would be ten, and quadratic a hundred.
CALLS, PATIENCE = 5, 0.5  # A feature is called this often, or until these seconds have gone.
SCOPE = "user:0"
numbers = count()


class Case(NamedTuple):
    """One call's inputs. The table's command lines and bodies name them in braces."""

    ns: Nightschool  # Bound to `SCOPE`.
    whole: Nightschool
    copy: Nightschool  # Another workspace, to import into.
    text: str
    name: str
    file: Path


class Feature(NamedTuple):
    python: Callable[[Case], object]
    cli: str = ""
    http: tuple[str, dict[str, Any]] | None = None
    mcp: tuple[str, dict[str, Any]] | None = None
    before: Callable[[Case], object] = lambda case: None


def say(case: Case) -> None:
    case.ns.record.message(case.text, session=case.name)


def erase(case: Case) -> None:
    case.ns.erase(session=case.name)


def search(case: Case) -> None:
    case.ns.search(case.text)


def search_everywhere(case: Case) -> None:
    case.ns.search(case.text, scope="*")


def link(case: Case) -> None:
    case.ns.graph.add([(case.name, "part-of", "team1")])


QUERY, TEXT, REQUEST, HERE = {"query": "{text}"}, {"text": "{text}"}, {"request": "{text}"}, {"scope": SCOPE}
DONE, TRIPLE = REQUEST | {"outcome": "success"}, {"triples": [["{name}", "part-of", "team1"]]}
FEATURES = {
    "search": Feature(search, "search {text}", ("search", QUERY | HERE), ("search_memories", QUERY)),
    "search every scope": Feature(search_everywhere, before=search_everywhere),
    "context": Feature(
        lambda c: c.ns.context(c.text), "context {text}", ("context", QUERY | HERE), ("get_context", REQUEST)
    ),
    "record": Feature(say, "record message {text}", ("events", {"type": "message"} | TEXT | HERE)),
    "search after a write": Feature(search, before=say),
    "record a task": Feature(
        lambda c: c.ns.record.task(c.text, outcome="success"),
        http=("events", {"type": "task"} | DONE | HERE),
        mcp=("report_outcome", DONE),
    ),
    "remember": Feature(
        lambda c: c.ns.remember(c.text),
        "remember {text}",
        ("memories", TEXT | HERE),
        ("memory_save", {"content": "{text}"}),
    ),
    "learn one message": Feature(lambda c: learn(c.ns), before=lambda c: (learn(c.ns), say(c))),
    "memories": Feature(lambda c: c.ns.memories.list(limit=50), "memories", ("memories", {})),
    "profile": Feature(lambda c: c.ns.profile(), "profile", (f"profile?scope={SCOPE}", {})),
    "inbox": Feature(lambda c: c.ns.inbox.list(limit=50), "inbox", ("suggestions", {})),
    "playbook": Feature(
        lambda c: c.ns.playbook.similar(c.text), "playbook similar {text}", ("playbook/similar", REQUEST | HERE)
    ),
    "voice": Feature(lambda c: c.ns.voice.profile(), http=(f"voice?scope={SCOPE}", {})),
    "feedback": Feature(lambda c: c.ns.feedback.list(limit=50), http=("feedback", {})),
    "choose a skill": Feature(lambda c: c.ns.skills.choose(c.text), http=("skills/choose", REQUEST)),
    "impact": Feature(lambda c: c.ns.impact.report(), "impact", ("impact", {})),
    "add a triple": Feature(link, "graph add {name} part-of team1", ("graph/triples", TRIPLE | HERE)),
    "infer from it": Feature(lambda c: c.ns.graph.infer(), before=link),
    "query the graph": Feature(
        lambda c: c.ns.graph.query("team7"), "graph query team7", (f"graph/triples?subject=team7&scope={SCOPE}", {})
    ),
    "work on a goal": Feature(lambda c: c.ns.goals.work(c.ns.goals.add(f"Who owns {c.name}?").id)),
    "goals": Feature(lambda c: c.ns.goals.list(), "goals", ("goals", {})),
    "status": Feature(lambda c: c.ns.status(), http=("status", {})),
    "export": Feature(lambda c: c.whole.export(c.file), "export {file}", ("export", {})),
    "import": Feature(lambda c: c.copy.import_(c.file)),
    "erase a session": Feature(erase, "erase --session {name} --yes", ("erase", {"session": "{name}"}), before=say),
    "search after erasing": Feature(search, before=lambda c: (say(c), erase(c))),
}


def everyday(ns: Nightschool, corpus: Corpus, start: int, stop: int) -> None:
    """Chats and a tree of teams, with a task, an edit, a rejection and an action for every twenty messages."""
    ns.record.messages(corpus.messages(start, stop))
    ns.graph.add_rule("nested: ?a part-of ?b, ?b part-of ?c => ?a part-of ?c")
    ns.graph.add((f"team{number + 1}", "part-of", f"team{number // 10}") for number in range(start, stop))
    for number, text in enumerate(corpus.texts(start, stop)[::20]):
        failed = {"outcome": "failure", "error": f"HTTP {400 + number % 30}"} if number % 3 == 0 else {}
        ns.record.task(text, tools=[f"tool{number % 7}"], **{"outcome": "success"} | failed)
        ns.record.edit(text, text[: len(text) // 2])
        ns.record.feedback(text, verdict="rejected", reason=text[-40:])
        ns.context(text, action=(action := ns.record.action(text).id))
        ns.record.outcome(action, label="replied", score=number % 2)


def long_messages(ns: Nightschool, corpus: Corpus, start: int, stop: int) -> None:
    for number in range(3):
        ns.record.message(" ".join(corpus.texts(number * stop, number * stop + stop // 50))[:stop])


def code(ns: Nightschool, corpus: Corpus, start: int, stop: int) -> None:
    for module in (argparse, inspect, subprocess):
        ns.record.message(f"Why does this fail?\n{inspect.getsource(module)[:stop]}")


def one_session(ns: Nightschool, corpus: Corpus, start: int, stop: int) -> None:
    ns.record.messages(message | {"session": "long"} for message in corpus.messages(start, stop))


def scopes(ns: Nightschool, corpus: Corpus, start: int, stop: int) -> None:
    for number, text in enumerate(corpus.texts(start, stop), start):
        ns.record.message(text, scope=f"user:{number}")


def memories(ns: Nightschool, corpus: Corpus, start: int, stop: int) -> None:
    """Copies of one exported fact with other words and ids. An import into an empty workspace is the quickest way."""
    (whole := ns.workspace(ns.status().workspace)).erase(workspace=True)
    with scratch() as other:
        other.remember("WORDS", kind="fact", scope=SCOPE)
        other.export(file := Path(other.status().database).with_name("memories.jsonl"))
        header, *lines = file.read_text(encoding="utf-8").splitlines()
        copies = (
            re.sub(r'"([0-9a-f]{15})"', rf'"\1-{number}"', line).replace('"WORDS"', json.dumps(text))
            for line in lines  # Events first, as in any export.
            for number, text in enumerate(corpus.texts(0, stop))
        )
        file.write_text("\n".join([header, *copies]), encoding="utf-8")
        if whole.import_(file).added != stop:
            raise SystemExit("the import left memories out")


# What fills a workspace, and its larger size.
SHAPES = {
    everyday: (3000, "messages"),
    long_messages: (50_000, "characters"),
    code: (50_000, "characters"),
    one_session: (3000, "messages"),
    scopes: (10_000, "scopes"),
    memories: (50_000, "memories"),
}


def filled(body: object, case: Case) -> Any:
    text = json.dumps(body)
    for field in ("text", "name", "file"):
        text = text.replace(f"{{{field}}}", json.dumps(str(getattr(case, field)))[1:-1])
    return json.loads(text)


def cli(place: Sequence[str], line: str, case: Case) -> None:
    subprocess.run([*NIGHTSCHOOL, *filled(line.split(), case), *place], check=True, capture_output=True)


def http(client: Client, request: tuple[str, dict[str, Any]], case: Case) -> None:
    client.call(f"/api/v1/{request[0]}", **filled(request[1], case))


def mcp(client: Client, request: tuple[str, dict[str, Any]], case: Case) -> None:
    call = {"name": request[0], "arguments": filled(request[1], case)}
    reply = json.loads(client.call(f"/mcp?scope={SCOPE}", jsonrpc="2.0", id=1, method="tools/call", params=call))
    if reply["result"].get("isError"):
        raise SystemExit(f"{request[0]} failed: {reply}")


def timings(ns: Nightschool, db: str, case: Callable[[], Case], *, interfaces: bool) -> Iterator[tuple[str, float]]:
    """The milliseconds of the quickest call, by feature and interface."""

    def through(way: str, send: Callable[[Any, Case], object]) -> Iterator[tuple[str, float]]:
        for name, feature in FEATURES.items():
            times: list[float] = []
            while (request := getattr(feature, way.lower())) and len(times) < CALLS and sum(times) < PATIENCE:
                feature.before(one := case())
                times.append(seconds(send, request, one))
            if times:
                yield f"{name}, {way}", 1000 * min(times)

    yield "first search, Python", 1000 * seconds(search, case())
    yield from through("Python", lambda call, one: call(one))
    case().copy.erase(workspace=True)  # A server would set about learning from it.
    if interfaces:
        yield from through("CLI", partial(cli, ["--db", db, "--workspace", ns.status().workspace, "--scope", SCOPE]))
        headers = bearer(ns, "owner") | {"Accept": "application/json, text/event-stream"}
        with serving(db) as port, closing(Client(port, **headers)) as client:
            client.call("/api/v1/search", query="Load the model.", scope=SCOPE)
            yield from through("HTTP", partial(http, client))
            yield from through("MCP", partial(mcp, client))


def measure(setup: Setup, corpus: Corpus, db: str, fill: Callable[..., None]) -> Iterator[Row]:
    """One workspace grows from the usual size to ten times that. Memories are given stand-in vectors."""
    usual, name, found = setup.size(SHAPES[fill][0] // 10, 10), f"bench-{uuid.uuid4().hex}", []

    def case() -> Case:
        number = next(numbers)
        text = corpus.questions[number % len(corpus.questions)]
        copy = ns.workspace(f"{name}-{number}")  # One that was erased would refuse the same events again.
        return Case(ns.bind(SCOPE), ns, copy, text, f"n{number}", setup.folder / "export.jsonl")

    try:
        for start, stop in ((0, usual), (usual, 10 * usual)):
            with Nightschool(db, workspace=name, embedder=corpus if fill is memories else None) as ns:
                loading = {"record it all": seconds(fill, ns.bind(SCOPE), corpus, start, stop)}
                loading["learn from it all"] = seconds(learn, ns)
            with Nightschool(db, workspace=name) as ns:
                times = {what: 1000 * took for what, took in loading.items()}
                found.append(times | dict(timings(ns, db, case, interfaces=fill is everyday)))
    finally:
        with Nightschool(db, workspace=name) as ns:
            ns.erase(workspace=True)
    where = f"{'PostgreSQL' if '://' in db else 'SQLite'}, {fill.__name__}, {10 * usual:,} {SHAPES[fill][1]}"
    for what, took in found[1].items():
        yield Row(f"{where}: {what}", took, "ms", {f"at {usual:,}": found[0][what]}, faster=1 / GROWTH)


def rows(options: argparse.Namespace, setup: Setup) -> Iterator[Row]:
    corpus = Corpus(setup)
    for url in (None, options.postgres) if options.postgres else (None,):
        for fill in SHAPES:
            if fill.__name__ in options.only:
                yield from measure(setup, corpus, url or str(setup.folder / f"{fill.__name__}.db"), fill)


if __name__ == "__main__":
    command = parser(__doc__)
    command.add_argument("--postgres", metavar="URL", help="also measure this database, which should hold nothing else")
    options = with_only(command, [fill.__name__ for fill in SHAPES])
    report(partial(rows, options), options)

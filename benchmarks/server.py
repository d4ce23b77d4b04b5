"""The server under load, `context` over HTTP against in-process, and the inbox when it is full.

The server is `nightschool serve` in a process of its own, with its default limits and its jobs running.
"""

import json
import random
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urlsplit

from common import NIGHTSCHOOL, Setup, arguments, report, scratch, seconds
from results import Row

from nightschool import Basis, Learner, Nightschool, Proposal

CLIENTS = 32
SAME = 1.25  # "As quick" allows for this much noise.
THINGS = [
    "rowing",
    "yoga",
    "boxing",
    "the sauna",
    "the invoice",
    "parking",
    "towels",
    "a locker",
    "swimming",
    "pilates",
]
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
REQUESTS = ["Can you move {} to {}?", "How much is {} on {}?", "Is {} busy on {}?", "Write to them about {} on {}."]
STATEMENTS = ["I prefer {} on {}s.", "Never mention {} on a {}."]


def sentence(chance: random.Random) -> str:
    """One in ten is worth learning."""
    form = chance.choice(STATEMENTS if chance.random() < 0.1 else REQUESTS)
    return form.format(chance.choice(THINGS), chance.choice(DAYS))


class Client(HTTPConnection):
    """The standard library's, on one kept connection, so that little of the time is the client's own."""

    def __init__(self, port: int, **headers: str) -> None:
        super().__init__("127.0.0.1", port, timeout=60)
        self.headers = headers | {"Content-Type": "application/json"}

    def call(self, path: str, **body: Any) -> bytes:
        self.request("POST" if body else "GET", path, json.dumps(body).encode() if body else None, self.headers)
        reply = self.getresponse()
        content = reply.read()
        if reply.status != 200:
            raise HTTPException(reply.status)
        return content


@contextmanager
def serving(db: Path | str) -> Iterator[int]:
    """Yields the port."""
    command = [*NIGHTSCHOOL, "serve", "--port", "0", "--db", db]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield next(urlsplit(line.split()[-1]).port for line in server.stdout if line.startswith("Sign in"))
        finally:
            server.terminate()


def bearer(ns: Nightschool, role: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {ns.tokens.create(role).secret}"}


def in_turns(rounds: int, *calls: Callable[[int], object]) -> list[float]:
    """Each call's median in milliseconds. They take turns, so that a busy moment slows all of them alike."""
    times = [[seconds(call, number) for call in calls] for number in range(rounds + 10)][10:]
    return [1000 * median(column) for column in zip(*times, strict=True)]


def load(duration: float) -> Iterator[Row]:
    sent, errors, times = [], [], {"record": [], "context": []}

    def work(number: int) -> None:
        chance, place = random.Random(number), {"scope": f"member:{number}", "session": "chat"}
        with closing(Client(port, **headers)) as client:
            while time.monotonic() < end:
                text, id = sentence(chance), f"m{number}-{chance.getrandbits(40)}"
                try:
                    took = seconds(client.call, "/api/v1/events", type="message", text=text, id=id, **place)
                    sent.append(id)
                    times["record"].append(took)
                    times["context"].append(seconds(client.call, "/api/v1/context", query=text, **place))
                except (HTTPException, OSError) as error:
                    errors.append(repr(error))
                    client.close()

    with scratch() as ns:
        headers = bearer(ns, "host")  # One token for all, so they share one rate limit.
        with serving(ns.status().database) as port, ThreadPoolExecutor(CLIENTS) as pool:
            with closing(Client(port, **headers)) as client:
                client.call("/api/v1/context", query="Load the model.")
            end = time.monotonic() + duration
            list(pool.map(work, range(CLIENTS)))
        errors += [run.error for job in ns.jobs.list() for run in ns.jobs.history(job.name) if run.error]
        errors += ns.learn().errors
        after = ns.status()
    lost = len(sent) - after.events + after.unread
    yield Row(f"The server, {CLIENTS} clients for {duration} s", 2 * len(sent) / duration, "requests/s")
    yield from (Row(f"Under that load: {name}, median", 1000 * median(took), "ms") for name, took in times.items())
    yield Row(" ".join(["Under that load: errors", *sorted(set(errors))]), len(errors), "errors", at_most=0)
    yield Row(f"Under that load: lost or never read, of {len(sent):,}", lost, "events", at_most=0)


def context(events: int, rounds: int) -> Row:
    chance = random.Random(0)
    with scratch() as ns:
        ns.record.messages({"role": "user", "content": sentence(chance), "id": f"m{n}"} for n in range(events))
        ns.learn()
        queries = [f"{sentence(chance)} It is for booking {number}." for number in range(rounds + 10)]
        with serving(ns.status().database) as port, closing(Client(port, **bearer(ns, "host"))) as client:
            direct, over_http = in_turns(
                rounds, lambda n: ns.context(queries[n]), lambda n: client.call("/api/v1/context", query=queries[n])
            )
    return Row(f"`context` over HTTP, at {events:,} events", over_http, "ms", {"in process": direct}, faster=1 / 2)


def fill_inboxes(ns: Nightschool, sizes: tuple[int, ...]) -> None:
    """A workspace of each size, filled through the gate."""

    def propose(events: Any, known: Any) -> Iterator[Proposal]:
        for event in events:
            why = {"basis": Basis.GUARDED, "reason": "It was asked for.", "evidence": {event.id: event.text}}
            yield Proposal(text=event.text, kind="rule", scope=event.scope, source="agent", confidence=0.8, **why)

    ns.jobs.add(Learner("filler", ("actions",), propose))
    for size in sizes:
        space = ns.workspace(str(size))
        for number in range(size):
            space.record.action(f"Offer {THINGS[number % len(THINGS)]} first.", scope=f"member:{number}")
        space.learn()
        if space.inbox.count() != size:
            raise SystemExit(f"{space.inbox.count()} suggestions are waiting, and not {size}")


def inbox(sizes: tuple[int, int], rounds: int) -> Iterator[Row]:
    with scratch() as ns:
        fill_inboxes(ns, sizes)
        with serving(ns.status().database) as port:
            few, many = (Client(port, **owner(ns.workspace(str(size)))) for size in sizes)
            for path in ("/api/v1/suggestions?limit=20", "/api/v1/suggestions/count", "/improvements"):
                small, large = in_turns(rounds, lambda _, p=path: few.call(p), lambda _, p=path: many.call(p))
                beside = {f"with {sizes[0]}": small}
                yield Row(f"`{path}` with {sizes[1]:,} waiting", large, "ms", beside, faster=1 / SAME)


def owner(ns: Nightschool) -> dict[str, str]:
    """Headers for both the API and the pages."""
    browser = ns.tokens.sign_in(ns.tokens.create("owner").secret)
    return bearer(ns, "owner") | {"Cookie": f"nightschool={browser.secret}"}


def rows(setup: Setup) -> Iterator[Row]:
    yield from load(setup.size(20, 2))
    yield context(setup.size(2000), setup.size(200, 20))
    yield from inbox((50, setup.size(5000, 100)), setup.size(100, 20))


if __name__ == "__main__":
    report(rows, arguments(__doc__))

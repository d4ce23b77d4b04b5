"""The server under load, `context` over HTTP against in-process, and the inbox when it is full.

The server is `nightschool serve` in a process of its own, with its default limits and its jobs running.
"""

import argparse
import json
import random
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from statistics import median, quantiles
from typing import Any
from urllib.parse import urlsplit

from common import print_table, scratch, seconds, verdict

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
def serving(ns: Nightschool) -> Iterator[int]:
    """Yields the port."""
    command = [sys.executable, "-m", "nightschool", "serve", "--port", "0", "--db", ns.status().database]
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


def spread(times: list[float]) -> str:
    return f"{1000 * median(times):.0f}, {1000 * quantiles(times, n=20)[-1]:.0f} ms"


def load(duration: float) -> None:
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
        with serving(ns) as port, ThreadPoolExecutor(CLIENTS) as pool:
            with closing(Client(port, **headers)) as client:
                client.call("/api/v1/context", query="Load the model.")
            end = time.monotonic() + duration
            list(pool.map(work, range(CLIENTS)))
            meanwhile = ns.status()
        errors += [run.error for job in ns.jobs.list() for run in ns.jobs.history(job.name) if run.error]
        errors += ns.learn().errors
        after = ns.status()
    lost = len(sent) - after.events + after.unread
    rows = [
        ("Requests a second", round(sum(map(len, times.values())) / duration), ""),
        *((f"{name}: median, 95th percentile", spread(took), "") for name, took in times.items()),
        ("Events recorded", len(sent), ""),
        ("Unread when the load stopped", meanwhile.unread, ""),
        ("Memories learned under load, in the end", f"{meanwhile.memories}, {after.memories}", ""),
        ("Errors", dict(Counter(errors)) or 0, verdict(not errors)),
        ("Events lost or never read", lost, verdict(not lost)),
    ]
    print_table(f"{CLIENTS} clients for {duration:g} s", ("measure", "result", "target"), rows)


def context(events: int, rounds: int) -> None:
    chance = random.Random(0)
    with scratch() as ns:
        ns.record.messages({"role": "user", "content": sentence(chance), "id": f"m{n}"} for n in range(events))
        ns.learn()
        queries = [f"{sentence(chance)} It is for booking {number}." for number in range(rounds + 10)]
        with serving(ns) as port, closing(Client(port, **bearer(ns, "host"))) as client:
            direct, over_http = in_turns(
                rounds, lambda n: ns.context(queries[n]), lambda n: client.call("/api/v1/context", query=queries[n])
            )
    row = (events, direct, over_http, over_http / direct, verdict(over_http <= 2 * direct))
    print_table("context, median ms", ("events", "in-process", "HTTP", "ratio", "at most 2"), [row])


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


def inbox(sizes: tuple[int, int], rounds: int) -> None:
    rows = []
    with scratch() as ns:
        fill_inboxes(ns, sizes)
        with serving(ns) as port:
            few, many = (Client(port, **owner(ns.workspace(str(size)))) for size in sizes)
            for path in ("/api/v1/suggestions?limit=20", "/api/v1/suggestions/count", "/improvements"):
                small, large = in_turns(rounds, lambda _, p=path: few.call(p), lambda _, p=path: many.call(p))
                rows.append((path, small, large, large / small, verdict(large <= SAME * small)))
    print_table("The inbox, median ms", ("request", *(f"{n:,} waiting" for n in sizes), "ratio", "as quick"), rows)


def owner(ns: Nightschool) -> dict[str, str]:
    """Headers for both the API and the pages."""
    browser = ns.tokens.sign_in(ns.tokens.create("owner").secret)
    return bearer(ns, "owner") | {"Cookie": f"nightschool={browser.secret}"}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="shorter and smaller, to see that it runs")
    quick = parser.parse_args().quick
    load(5 if quick else 60)
    context(*(300, 50) if quick else (5000, 300))
    inbox(*((50, 500), 30) if quick else ((50, 5000), 200))

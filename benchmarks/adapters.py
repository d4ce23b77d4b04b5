"""The CPU time that the client wrapper adds to a call, and of the LangGraph store at 10,000 items."""

import json
import statistics
import tempfile
import time
from functools import partial
from itertools import count
from pathlib import Path

import httpx2
from langgraph.store.base import PutOp
from langgraph.store.memory import InMemoryStore
from openai import OpenAI

from nightschool import Nightschool
from nightschool.integrations.langgraph import Store
from nightschool.integrations.patience import WAITS

TOPICS = ("invoices", "the garden", "a trip to Oslo", "the release", "dinner", "a broken bike", "the choir")
ITEMS = 10_000
numbers = count()


def sentence():
    n = next(numbers)
    return f"Can you help with {TOPICS[n % len(TOPICS)]}, and tell me what comes after step {n}?"


def answer(request):
    message = {"role": "assistant", "content": f"Here is step {next(numbers)}. " * 10}
    return httpx2.Response(200, content=json.dumps({"choices": [{"index": 0, "message": message}]}))


def milliseconds(work, times):
    spans = []
    for _ in range(times):
        start = time.process_time()
        work()
        spans.append(time.process_time() - start)
    return statistics.median(spans) * 1000


def turn(client, history):
    history.append({"role": "user", "content": sentence()})
    reply = client.chat.completions.create(model="m", messages=history)
    history.append({"role": "assistant", "content": reply.choices[0].message.content})


def calls(ns):
    ns.record.messages({"role": "user", "content": sentence()} for _ in range(5000))
    ns.remember("Always answer in British English.")
    ns.learn()
    ns.context(sentence())
    plain = OpenAI(api_key="none", http_client=httpx2.Client(transport=httpx2.MockTransport(answer)))
    for name, earlier in (("opening a conversation", None), ("turns 5-25", 5), ("turns 100-120", 100)):
        spans = []
        for client in (plain, ns.wrap(plain, learn=False), ns.wrap(plain)):
            history = []
            for _ in range(earlier or 0):
                turn(client, history)
            spans.append(milliseconds(lambda: turn(client, history if earlier else []), 20))  # noqa: B023
        ns.stop()
        alone, learning = (span - spans[0] for span in spans[1:])
        print(f"{name:28} plain {spans[0]:7.1f} ms   added {alone:7.1f} ms   with learning {learning:7.1f} ms")


def stores(ns):
    ours, theirs = Store(ns), InMemoryStore()
    puts = [PutOp(("notes", f"u{n % 100}"), str(n), {"text": sentence(), "n": n}) for n in range(ITEMS)]
    for store in (ours, theirs):
        store.batch(puts)
    reads = {
        "get": lambda store: store.get(("notes", "u7"), "107"),
        "put": lambda store: store.put(("notes", "u7"), "107", {"text": sentence(), "n": 107}),
        "query, 100 items": lambda store: store.search(("notes", "u7"), query="my bicycle"),
        "query, all": lambda store: store.search(("notes",), query="my bicycle"),
        "filter, all": lambda store: store.search(("notes",), filter={"n": {"$gt": ITEMS - 5}}),
        "first ten": lambda store: store.search(("notes",)),
        "list_namespaces": lambda store: store.list_namespaces(),
    }
    for name, read in reads.items():
        here, there = (milliseconds(partial(read, store), 5) for store in (ours, theirs))
        print(f"{name:28} store {here:7.1f} ms   in memory, with no index {there:7.1f} ms")


if __name__ == "__main__":
    WAITS.update(dict.fromkeys(WAITS, 60))  # A step that is skipped for being late would look cheap.
    for measure in (calls, stores):
        with tempfile.TemporaryDirectory() as folder, Nightschool(Path(folder) / "bench.db") as ns:
            measure(ns)

"""The terminal chat, driven by Textual's pilot."""

import asyncio
import json
import threading
import time

import pytest
from conftest import texts
from scripted import Scripted
from textual.widgets import Input

from nightschool import Nightschool
from nightschool.jobs.job import Job
from nightschool.tui.app import ChatApp
from nightschool.tui.chat import Chat

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


def chat(ns, agent=None, **intervals):
    return ChatApp(Chat(ns, agent, intervals)).run_test()


def log(pilot):
    return [str(line.content) for line in pilot.app.query("#log > Static")]


def status(pilot):
    return str(pilot.app.query_one("#status").content)


async def until(check):
    deadline = time.monotonic() + 60
    while not check():
        assert time.monotonic() < deadline
        await asyncio.sleep(0.02)


async def enter(pilot, typed):
    """Returns what is said in answer."""
    await until(lambda: log(pilot))
    before = len(log(pilot))
    pilot.app.query_one(Input).value = typed
    await pilot.press("enter")

    def answer():
        return [line for line in log(pilot)[before:] if not line.startswith(("[idle:", "> "))]

    await until(answer)
    return "\n".join(answer())


def move(reply="", tool="", **arguments):
    return json.dumps({"tool": tool, "arguments": json.dumps(arguments) if tool else "", "reply": reply})


async def test_with_no_model_it_takes_statements_and_answers_from_memory(ns):
    async with chat(ns) as pilot:
        assert await enter(pilot, "I live in Leeds.") == "1. Learned: I live in Leeds."
        await enter(pilot, "Never use emoji.")
        assert await enter(pilot, "Where do I live?") == "1. I live in Leeds. (fact, 2026-06-10)"
        assert "2026-06-10: “I live in Leeds.”" in await enter(pilot, "/why 1")
        assert await enter(pilot, "What is the boiling point of mercury?") == "I know nothing of that yet."


async def test_it_answers_from_the_graph_and_shows_the_proof(ns):
    ns.graph.add_rule("?x depends-on ?y, ?y runs-on ?z => ?x depends-on ?z")
    async with chat(ns) as pilot:
        await enter(pilot, "Billing depends on Postgres.")
        await enter(pilot, "Postgres runs on db1.")
        answer = await enter(pilot, "What does billing depend on?")
        (number,) = (line[0] for line in answer.splitlines() if "illing depends on db1" in line)
        proof = await enter(pilot, f"/why {number}")
        assert "Postgres runs on db1" in proof
        assert await enter(pilot, "/why billing depends-on db1") == proof


async def test_the_inbox_is_counted_and_can_be_decided_pitfall_32(ns):
    ns.settings.update(policy="review")
    async with chat(ns) as pilot:
        assert await enter(pilot, "I keep bees.") == "Waiting in /inbox: I keep bees."
        await until(lambda: status(pilot).startswith("1 waiting"))
        assert (await enter(pilot, "/inbox")).startswith("1. I keep bees.")
        assert await enter(pilot, "/inbox approve 1") == "Approved: I keep bees."
        assert await enter(pilot, "/inbox approve 7") == "Error: give a number from the last list, or an id"
    assert texts(ns.memories.list()) == ["I keep bees."]


async def test_the_other_commands(ns):
    async with chat(ns) as pilot:
        assert (
            await enter(pilot, "/learn Always use metric units.") == "1. Remembered as a rule: Always use metric units."
        )
        assert await enter(pilot, "/learn") == "Nothing new to learn."
        assert "Who owns billing? (active" in await enter(pilot, "/goals add Who owns billing?")
        assert "(abandoned" in await enter(pilot, "/goals abandon 1")
        assert "1 memories" in await enter(pilot, "/status")
        listed = [line.split()[0] for line in (await enter(pilot, "/help")).splitlines()]
        assert listed == ["/learn", "/inbox", "/goals", "/why", "/status", "/help"]
        assert "there is no /lern" in await enter(pilot, "/lern")


async def test_text_stays_text_pitfall_22(ns):
    async with chat(ns) as pilot:
        assert (
            await enter(pilot, "/learn Always sign as [red]Ana[/b] \x1b[2J")
            == "1. Remembered as a rule: Always sign as [red]Ana[/b] [2J"
        )


async def test_with_a_model_it_uses_skills_context_and_tools_and_learns(db, tmp_path):
    model = Scripted(move("Noted."), move(tool="search_memories", query="bees"), move("You keep bees."))
    (tmp_path / "hives.md").write_text(
        "---\ndescription: Questions about bees and beekeeping.\n---\nAsk about the queen."
    )
    with Nightschool(db, llm=model) as ns:
        ns.skills.load(tmp_path / "hives.md")
        ns.agents.define("keeper", skills=["hives"])
        ns.remember("I keep bees.")
        ns.remember("The bees' shed has the door password=fake-otter-4471")
        async with chat(ns, "keeper") as pilot:
            assert await enter(pilot, "Never use emoji.") == "1. Learned: Never use emoji.\nNoted."
        async with chat(ns, "keeper") as pilot:
            assert await enter(pilot, "Do I do any beekeeping?") == "You keep bees."
            await enter(pilot, "My password is fake-heron-9182")
        shown = json.loads(model.prompts[-1].text)
        assert ("Never use emoji." in shown["context"], shown["skill"]) == (True, "Ask about the queen.")
        assert [turn["from"] for turn in shown["conversation"]] == ["user", "tool"]
        assert "I keep bees." in shown["conversation"][1]["text"]
        assert (len(model.prompts), "shed" in model.seen, "password" in model.seen) == (3, False, False)


async def test_a_model_that_fails_loses_nothing(db):
    with Nightschool(db, llm=Scripted(RuntimeError())) as ns:
        async with chat(ns) as pilot:
            assert "the language model failed" in await enter(pilot, "I keep bees.")
        assert texts(ns.memories.list()) == ["I keep bees."]


async def test_idle_jobs_show_a_change_in_the_log_and_none_in_the_status_line(ns):
    for number in range(85):
        ns.goals.note(f"Looked into lead {number}.", relevance=0.9)
    async with chat(ns, consolidation=0.2) as pilot:
        await until(lambda: "[idle:consolidation] WM pressure low (" in status(pilot))
        (line,) = (line for line in log(pilot) if line.startswith("[idle:consolidation]"))
        assert line.startswith("[idle:consolidation] consolidated ")
        assert line.endswith(" episodes created")


def test_timers_start_afresh_and_the_most_overdue_job_goes_first(ns):
    assert ns.jobs.idler().step() is None
    idler = ns.jobs.idler({"reflection": 0.02, "consolidation": 0.04})
    time.sleep(0.05)
    assert [idler.step().job.name for _ in range(2)] == ["reflection", "consolidation"]


async def test_typing_goes_on_while_a_job_runs_and_no_second_job_starts(ns):
    started, release = [], threading.Event()
    for name in ("one", "two"):
        ns.jobs.add(Job(name, 0.01, lambda work: (started.append(1), release.wait(60))))
    async with chat(ns) as pilot:
        await until(lambda: started)
        await pilot.press(*"hello")
        await asyncio.sleep(0.8)
        assert (pilot.app.query_one(Input).value, len(started)) == ("hello", 1)
        release.set()


async def test_leaving_keeps_what_was_typed_and_not_yet_answered(db):
    release = threading.Event()
    model = Scripted(lambda shown: release.wait(60) and move("Hi."))
    with Nightschool(db, llm=model) as ns:
        async with chat(ns) as pilot:
            for typed in ("Hello", "I keep bees."):
                pilot.app.query_one(Input).value = typed
                await pilot.press("enter")
            await until(lambda: model.prompts)
            await pilot.press("ctrl+c")
        assert texts(ns.learn(llm=False).learned) == ["I keep bees."]
        release.set()

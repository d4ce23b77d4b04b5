"""Inferred lessons, and an agent that does tasks with them, for the tests of impact."""

from contextlib import suppress

from nightschool import Basis, InvalidInput, Learner, Proposal

ASKED = "Write to a member who has stopped coming"
LESSON = "Open with a discount."


def _propose(events, known):
    for event in (event for event in events if "lesson" in event.metadata):
        fields = {"kind": "style", "source": "retrospective", "confidence": 0.7} | event.metadata["lesson"]
        yield Proposal(
            scope=event.scope, basis=Basis.INFERRED, reason="Seen.", evidence={event.id: event.text}, **fields
        )


def infer(ns, text=LESSON, **fields):
    """A lesson in force that nobody stated."""
    with suppress(InvalidInput):
        ns.jobs.add(Learner("guess", ("edits",), _propose))
    ns.record.edit("Hello", "Hi", metadata={"lesson": {"text": text, **fields}})
    assert ns.jobs.run("guess").error is None
    card = next(card for card in ns.inbox.list(status=None) if card.text == text)
    return ns.memories.get(ns.inbox.approve(card.id).memory_id)


def work(ns, count, succeeds):
    """Does tasks, and says which had the lesson. `succeeds` is told that too."""
    had = []
    for _ in range(count):
        task = ns.task(ASKED)
        had.append(LESSON in task.context.text)
        task.finish("success" if succeeds(had[-1]) else "failure")
    return had


def learn(ns):
    assert ns.learn().errors == []


def effect(ns, lesson):
    assert ns.jobs.run("impact").error is None
    return ns.impact.get(lesson.id)


def skill_file(folder, body="Ask how they are."):
    path = folder / "win-back.md"
    path.write_text(f"---\nname: win-back\ndescription: Write to members who have stopped coming.\n---\n{body}\n")
    return path

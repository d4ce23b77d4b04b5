"""The look back over a finished task."""

import pytest

REQUEST = "Write the class newsletter"


def turns(*said):
    return [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate((REQUEST, *said))]


@pytest.fixture
def lessons(ns):
    def lessons():
        assert ns.learn().errors == []
        return [card for card in ns.inbox.list() if card.source == "retrospective"]

    return lessons


def test_one_lesson_covers_the_whole_arc_and_waits(ns, clock, lessons):
    task = ns.task(REQUEST, session="s")
    ns.record.messages(turns("Here is a draft.", "Can you add the holiday timetable?", "Added."), session="s")
    ns.record.edit("Classes resume soon. Upgrade to our premium plan!", "Classes resume soon. See you.", task=task.id)
    clock.advance(minutes=45)
    task.finish()
    (card,) = lessons()
    assert all(part in card.text for part in (REQUEST, "add the holiday timetable", 'removed "Upgrade to our premium'))
    assert "succeeded after 45 min" in card.reason
    assert "premium" not in ns.context(REQUEST).text
    ns.inbox.approve(card.id)
    assert card.text in ns.context("Write this month's newsletter").text


def test_a_task_is_looked_back_on_once(ns, lessons):
    ns.record.task(REQUEST, outcome="failure", task="t", messages=turns("A draft.", "Add the holiday timetable"))
    (card,) = lessons()
    ns.record.task(REQUEST, outcome="success", task="t", messages=turns("Another.", "Mention the new coach")[1:])
    assert [again.text for again in lessons()] == [card.text]


@pytest.mark.parametrize(
    ("outcome", "said"),
    [
        ("success", ["Here it is.", "Thanks, that's lovely"]),
        ("success", ["What should go in it?", "Include the holiday timetable"]),
        ("success", ["Here it is.", "Add the note about room 12"]),
        ("dismissed", ["Here it is.", "Add the holiday timetable"]),
    ],
)
def test_a_task_with_no_general_rework_teaches_nothing(ns, lessons, outcome, said):
    ns.record.task(REQUEST, outcome=outcome, messages=turns(*said))
    assert lessons() == []


def test_it_skips_what_the_session_gave_as_a_direct_correction(ns, lessons):
    ns.record.messages(turns("A draft.", "No, I told you not to mention the premium plan"), session="s")
    ns.record.edit("Classes resume soon. Try the premium plan!", "Classes resume soon. See you.", session="s")
    ns.record.task(REQUEST, outcome="success", session="s")
    assert lessons() == []
    assert "direct_correction" in {memory.source for memory in ns.memories.list()}


def test_an_earlier_task_of_the_session_is_no_part_of_the_arc(ns, lessons):
    ns.record.messages(turns("A draft.", "Add the holiday timetable"), session="s")
    ns.record.task(REQUEST, outcome="success", session="s")
    ns.record.task("Order new towels", outcome="success", session="s")
    assert [REQUEST in card.text for card in lessons()] == [True]


@pytest.mark.parametrize("asked", [[], ["Make it warmer"]])
def test_an_edit_counts_only_beside_a_request_and_only_for_what_it_changed(ns, lessons, asked):
    kept = "The crew at mobility was asking about you. Want me to save you a spot?"
    draft = f"Dear Al,\n\nI hope this finds you well! {kept}\n\nBest regards,\nThe Team"
    ns.record.edit(draft, f"Hey Al,\n\n{kept}\n\nDeb", session="s")
    ns.record.task(REQUEST, outcome="success", session="s", messages=turns("A draft.", *asked))
    assert ["added" in card.text for card in lessons()] == [False] * len(asked)

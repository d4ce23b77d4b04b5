"""What people take back in a chat: things to forget, and reminders that are done."""

import pytest
from conftest import texts

INES = {"scope": "user:ines", "session": "s1"}
CATS = "I have two cats."


def shown(ns, query):
    return f"{ns.context(query, scope='user:ines').text} {ns.profile('user:ines')} {ns.inbox.list()}".lower()


@pytest.mark.parametrize(
    ("word", "chat"),
    [
        ("diabet", "I have type 2 diabetes.|Is my diabetes bad?|I have diabetes.|Forget that I have diabetes."),
        ("pregnan", "my wife is pregnant|Forget my wife's pregnancy please, we haven't told anyone"),
        ("felix", "I'm dating a guy called Felix.|Felix and I broke up.|Delete everything you know about Felix."),
        ("alder", "My address is 14 Alder Row.|Please remove my address from your memory."),
        ("sertralin", "I take sertraline.|I shouldn't have told you about the sertraline, please forget that."),
        ("54,000", "I earn 54,000 a year.|Actually, forget that."),
    ],
)  # fmt: skip
def test_it_leaves_prompts_and_erasing_what_was_retired_removes_the_bytes(ns, say, on_disk, word, chat):
    said = chat.split("|")
    say(*said, CATS, **INES)
    assert [text for text in said if word in shown(ns, f"{text} Tell me more")] == []
    ns.memories.erase(ns.memories.list(status="retired")[0].id)
    assert word.encode() not in on_disk()
    assert texts(ns.memories.list()) == [CATS]


def test_a_user_can_have_everything_about_them_forgotten(ns, say):
    say(CATS, scope="user:bo")
    say("My name is Ines.", "Where can I get a knee brace?", CATS, "Forget everything you know about me.", **INES)
    assert [word for word in ("name is", "knee", "cats") if word in shown(ns, "my name, knee brace, cats")] == []
    assert [memory.scope for memory in ns.memories.list()] == ["user:bo"]


@pytest.mark.parametrize("text", ["Forget the tests, just build it", "Delete my tests", "Forget it", "Forget me not"])
def test_a_change_of_subject_takes_nothing_back(ns, say, text):
    say("Why are my tests slow?", CATS, text, **INES)
    assert ns.memories.list(status="retired") == []


def test_what_is_said_of_somebody_else_stays(ns, say):
    say("My mother has asthma.", "My asthma is bad today, any ideas?", **INES)
    mine = ns.remember("I have asthma.", scope="user:ines")
    ns.memories.erase(mine.id)
    assert [text for text in texts(ns.search("asthma", scope="*", within="history")) if "asthma" in text] == [
        "My mother has asthma."
    ]


@pytest.mark.parametrize(
    ("text", "closed"),
    [
        ("I called the dentist, all done.", ["dentist"]),
        ("I've paid the council tax", ["tax"]),
        ("Never mind the flowers.", ["flowers"]),
        ("Cancel the tax reminder.", ["tax"]),
        ("I called the dentist but nobody answered.", []),
        ("I missed a call from the dentist.", []),
        ("I wanted to pay the council tax.", []),
        ("Have I paid the council tax?", []),
    ],
)
def test_a_reminder_closes_when_the_user_says_it_is_done(ns, say, text, closed):
    deeds = ("call the dentist tomorrow", "pay the council tax on Friday", "buy flowers for Samira on Saturday")
    say(*(f"Remind me to {deed}" for deed in deeds), text, **INES)
    left = " ".join(texts(ns.commitments.list(scope="user:ines")))
    assert [word for word in ("dentist", "tax", "flowers") if word not in left] == closed


@pytest.mark.parametrize(
    ("when", "due"), [("by the 28th.", "06-28"), ("on the 3rd", "07-03"), ("on the 3rd floor", None)]
)
def test_a_day_of_the_month_is_the_next_such_day(say, when, due):
    (reminder,) = say(f"Remind me to pay the rent {when}").learned
    assert (reminder.due and f"{reminder.due:%m-%d}") == due

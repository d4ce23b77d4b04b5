"""Secrets stay off the disk, private text stays at home, and scopes and workspaces stay apart."""

import logging

import pytest
from conftest import texts
from test_secrets import SECRETS

from nightschool import InvalidInput, Learner, NotFound

PASSWORD = "export DB_PASSWORD=" + "fake-otter-4471"


def test_no_secret_in_any_field_reaches_the_disk_a_log_or_a_prompt_pitfall_21(ns, on_disk, caplog, tmp_path):
    caplog.set_level(logging.DEBUG)
    for number, (_, text, _) in enumerate(SECRETS):
        call = {"id": "c", "function": {"name": "run", "arguments": {"command": text}}}
        steps = [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "content": text}]
        names = dict.fromkeys(("session", "task"), text[:1024])
        ns.record.message(text, speaker=text[:1024], id=f"{number} {text}"[:1024], metadata={text: [text]}, **names)
        ns.record.task(text, outcome="failure", messages=steps, approach=text, error=text, title=text, tools=[text])
    text = " and ".join([PASSWORD, SECRETS[12][1], "postgres://app:" + "fake-heron-9@db.example/shop"])
    ns.record.edit(text, text)
    ns.record.feedback(text, verdict="rejected", reason=text)
    ns.record.document(text, title=text, url=text, key=text)
    ns.record.outcome(ns.record.action(text, skill=text, agent=text, id=text).id, label=text)
    ns.memories.update(ns.remember(text, key=text).id, f"Now {text}")
    ns.settings.update(policy="review")
    for subject in ("I keep bees.", "I live in Leeds.", "Never mention pricing."):
        ns.record.message(subject)
    assert ns.learn().errors == []
    first, second, third, *_ = ns.inbox.list()
    ns.inbox.dismiss(first.id, text)
    ns.inbox.approve(second.id, text=f"First {text}")
    ns.inbox.answer(third.id, f"Second {text}")
    ns.export(tmp_path / "out.jsonl")

    written = [(tmp_path / "out.jsonl").read_text(), caplog.text, ns.context("DB_PASSWORD").text]
    everything = on_disk() + "".join(written).lower().encode()
    values = ["fake-otter-4471", "fake-heron-9", *(value for _, _, value in SECRETS if len(value) > 7)]
    assert b"db_password" in everything
    assert [value for value in values if value.lower().encode() in everything] == []


@pytest.mark.parametrize("text", ["I use a password manager", "the author's task-list"])
def test_ordinary_words_are_untouched_and_not_private_pitfall_21(ns, text):
    event = ns.record.message(text)
    assert (event.text, event.private) == (text, False)


def test_errors_and_logs_quote_nothing_that_was_recorded(ns, caplog):
    caplog.set_level(logging.DEBUG)
    ns.jobs.add(Learner("clumsy", ("threads",), lambda events, known: int(events[0].text)))
    ns.record.message("I keep bees.")
    assert ns.learn().errors == ["ValueError"]
    for bad in ({"at": PASSWORD}, {"scope": f"user:{PASSWORD}"}, {"role": PASSWORD}):
        with pytest.raises(InvalidInput) as raised:
            ns.record.message("Hi", **bad)
        assert "otter" not in str(raised.value)
    assert "clumsy failed" in caplog.text
    assert "bees" not in caplog.text


@pytest.mark.parametrize(("mode", "private"), [("normal", [False, True]), ("strict", [True, True])])
def test_private_text_stays_in_search_and_context_but_not_in_files(ns, say, tmp_path, mode, private):
    ns.settings.update(privacy=mode, folder=tmp_path)
    facts = ["I keep bees.", "I live in Leeds."]
    say(facts[0], f"{facts[1]}\n{PASSWORD}")
    assert [ns.search(fact, within="memories")[0].private for fact in facts] == private
    for fact, hidden in zip(facts, private, strict=True):
        assert fact in ns.context(fact).text
        assert (fact not in ns.context(fact, private=False).text) == hidden
        assert (fact not in (tmp_path / ".nightschool/MEMORY.md").read_text()) == hidden


def test_strict_covers_what_is_there_already_except_in_a_scope_that_opted_out(ns, say):
    ns.settings.update(scope="user:bo", privacy="normal")
    for scope in ("user:ana", "user:bo"):
        say("I keep bees.", scope=scope)
    ns.settings.update(privacy="strict")
    assert {(hit.scope, hit.private) for hit in ns.search("bees", scope="*")} == {
        ("user:ana", True),
        ("user:bo", False),
    }
    assert ns.memories.update(ns.memories.list(scope="user:ana")[0].id, private=False).private


def test_disabled_records_nothing_and_does_not_break_the_host(ns, on_disk):
    ns.settings.update(scope="user:ana", privacy="disabled")
    ana = ns.bind("user:ana", "s")
    assert ana.record.message("I keep bees.").seq == 0
    assert ana.record.messages([{"role": "user", "content": "I keep bees."}]) == []
    with ana.task("Count the bees") as task:
        assert task.context.text == ""
    with pytest.raises(InvalidInput, match="disabled"):
        ana.remember("I keep bees.")
    assert b"bees" not in on_disk()
    assert ns.record.message("Hello", scope="user:bo").seq == 1


@pytest.mark.parametrize(("mode", "stored"), [("normal", [False]), ("strict", [True]), ("disabled", [])])
def test_a_fact_that_is_sent_to_a_persons_scope_follows_its_privacy_mode(ns, say, mode, stored):
    ns.settings.update(scope="member:1", name="Noor", privacy=mode)
    say("Noor speaks Urdu.")
    assert [memory.private for memory in ns.memories.list(scope="member:1")] == stored


def test_each_scope_and_workspace_sees_only_its_own_pitfall_18(ns, say):
    facts = {"user:ana": "Sam is my doctor", "user:bo": "Sam is my landlord"}
    for scope, fact in facts.items():
        say(fact, scope=scope, session="s")
    for scope, fact in facts.items():
        assert set(texts(ns.search("Sam", scope=scope))) == {fact}
        assert texts(ns.context("Who is Sam?", scope=scope).items) == texts(ns.bind(scope).memories.list()) == [fact]
    other, id = ns.workspace("other"), ns.memories.list()[0].id
    assert ns.search("Sam") == other.search("Sam", scope="*") == other.memories.list() == []
    for verb in ("get", "why", "update", "retire", "restore", "erase"):
        with pytest.raises(NotFound):
            getattr(other.memories, verb)(id)
    for verb in ("get", "approve", "dismiss", "undo"):
        with pytest.raises(NotFound):
            getattr(other.inbox, verb)(ns.inbox.list(status="applied")[0].id)


def test_an_empty_scope_never_stands_for_the_whole_workspace(ns):
    for call in (ns.memories.list, ns.inbox.list, ns.commitments.list, ns.settings.get):
        with pytest.raises(InvalidInput):
            call(scope="")
    with pytest.raises(InvalidInput):
        ns.commitments.add("Call Bo", scope="")

"""Tokens, sign-in links, and the callback for new suggestions."""

import json
import threading
from queue import SimpleQueue

import pytest
from conftest import texts
from typer.testing import CliRunner

from nightschool import InvalidInput, Nightschool, NotFound
from nightschool.cli.app import app


def test_no_secret_is_stored_listed_or_exported(ns, on_disk, tmp_path):
    token, link = ns.tokens.create("owner", name="password=fake-otter-4471"), ns.inbox.link().partition("=")[2]
    secrets = [token.secret, link, ns.tokens.sign_in(link).secret, "fake-otter-4471"]
    ns.export(path := tmp_path / "all.jsonl")
    kept = on_disk() + f"{ns.tokens.list()} {token!r}".lower().encode()
    assert [secret for secret in secrets if secret.lower().encode() in kept] == []
    assert token.id not in path.read_text()


def test_a_token_belongs_to_one_workspace(ns):
    token = ns.workspace("gym").tokens.create("host")
    assert (ns.tokens.identify(token.secret).workspace, ns.tokens.list()) == ("gym", [])
    with pytest.raises(NotFound):
        ns.tokens.revoke(token.id)


def test_erasing_a_workspace_ends_its_tokens_links_and_browsers(ns):
    link, spared = ns.inbox.link().partition("=")[2], ns.workspace("gym").tokens.create("host")
    secrets = [ns.tokens.create("host").secret, link, ns.tokens.sign_in(link).secret]
    ns.erase(workspace=True)
    assert [ns.tokens.identify(secret) for secret in secrets] == [None] * 3
    assert ns.tokens.identify(spared.secret)


def test_a_browser_cannot_prolong_itself(ns):
    assert ns.tokens.sign_in(ns.tokens.sign_in(ns.tokens.create("owner").secret).secret) is None


def test_a_bound_handle_gives_out_no_more_than_its_scope_unasked(ns):
    assert ns.bind("user:ana").tokens.create("host").scopes == ["user:ana"]
    with pytest.raises(InvalidInput, match="whole workspace"):
        ns.bind("user:ana").inbox.link()


@pytest.mark.parametrize(
    "rights", [{"role": "admin"}, {"scopes": ["global"]}, {"scopes": ["*"]}, {"scopes": "user:ana"}, {"agent": ""}]
)
def test_a_token_that_makes_no_sense_is_refused(ns, rights):
    with pytest.raises(InvalidInput):
        ns.tokens.create(**{"role": "host"} | rights)


@pytest.mark.parametrize("given", [{"base_url": "example.com"}, {"base_url": "https://a.example/b"}, {"hours": 0}])
def test_a_link_that_could_not_work_is_refused(ns, given):
    with pytest.raises(InvalidInput):
        ns.inbox.link(**given)


def test_the_command_line_creates_lists_and_revokes(db):
    def run(*arguments):
        return CliRunner().invoke(app, ["token", *arguments])

    secret = run("create", "--role", "agent", "--scope", "user:ana", "--name", "Front desk").stdout.strip()
    with Nightschool(db) as ns:
        token = ns.tokens.identify(secret)
    assert (token.role, token.scopes) == ("agent", ["user:ana"])
    assert "Front desk" in run().stdout and secret not in run("list").stdout
    assert [run("revoke", token.id).exit_code for _ in range(2)] == [0, 1]
    assert run("link", "https://learn.example.com").stdout.startswith("https://learn.example.com/sign-in?token=")
    assert [one["kind"] for one in json.loads(run("list", "--json").stdout)] == ["link"]


def test_the_callback_hears_once_of_each_new_suggestion_in_any_workspace(ns, say):
    heard, gym = [], ns.workspace("gym")
    ns.inbox.on_new(lambda workspace, new: heard.append((workspace, texts(new))))
    say("I keep bees.")  # It applies by itself.
    gym.settings.update(policy="review")
    for _ in range(2):
        gym.record.message("Never mention pricing.")
        gym.learn()
    ns.tools()[0].call({"content": "Always sign as Dr. Vale."})
    ns.close()
    assert heard == [("gym", ["Never mention pricing."]), ("default", ["Always sign as Dr. Vale."])]


def test_a_callback_that_fails_or_hangs_does_not_hold_up_learning(ns, say, caplog):
    release, heard = threading.Event(), SimpleQueue()
    ns.inbox.on_new(lambda workspace, new: {}[new[0].text])
    ns.inbox.on_new(lambda workspace, new: heard.put(texts(new)) or release.wait())
    ns.settings.update(policy="review")
    say("I keep bees.")
    assert heard.get(timeout=60) == ["I keep bees."]
    (settled,) = say("I live in Rome.").waiting
    ns.inbox.dismiss(settled.id)
    assert say("Never mention pricing.").waiting
    release.set()
    assert heard.get(timeout=60) == ["Never mention pricing."]
    assert "KeyError" in caplog.text and "bees" not in caplog.text


def test_a_callback_may_write(ns, say):
    links = SimpleQueue()
    ns.inbox.on_new(lambda workspace, new: links.put(ns.workspace(workspace).inbox.link()))
    ns.settings.update(policy="review")
    say("I keep bees.")
    assert ns.tokens.sign_in(links.get(timeout=60).partition("=")[2])

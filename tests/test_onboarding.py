"""Filling a workspace from a file of notes or an interview."""

import pytest
from conftest import texts
from hypothesis import given
from hypothesis import strategies as st

from nightschool.api.onboarding import Onboarding
from nightschool.language.documents.notes_file import read_notes
from nightschool.model.errors import InvalidInput

NOTES = """---
owner: platform team
---
# AGENTS.md

This file tells coding agents how to work here.
<!-- Keep it short. -->

We use pnpm, not npm.

## Testing
- Use **Vitest** for `*.spec.ts` files
- Coverage must stay above 80%

```sh
pnpm test  # run the unit tests
```

```ts
const example = 1
```

## Services
| Name | Port | Owner |
|---|---|---|
| api | 8080 | Noor |

## Rules
- Keep commits small
Never:
- Push to `main`
- Don't skip hooks

## About me
- I prefer short answers

## Goals
- [ ] Ship the booking page
- [x] Add the login page
"""
EXPECTED = {
    "We use pnpm, not npm.": "fact",
    "Testing: Use Vitest for `*.spec.ts` files": "rule",
    "Testing: Coverage must stay above 80%": "rule",
    "Testing: run the unit tests: `pnpm test`": "fact",
    "Services: api: Port 8080; Owner Noor": "fact",
    "Keep commits small": "rule",
    "Never push to `main`": "rule",
    "Don't skip hooks": "rule",
    "I prefer short answers": "preference",
    "Ship the booking page": "goal",
}


@pytest.fixture
def onboarding(ns):
    return ns.onboarding


@pytest.fixture
def read(onboarding, tmp_path):
    def read(text, **place):
        (path := tmp_path / "AGENTS.md").write_bytes(text.encode())
        return onboarding.read(path, **place)

    return read


@pytest.mark.parametrize("policy", ["review", "balanced", "auto"])
def test_each_statement_waits_under_every_policy(ns, read, policy):
    ns.settings.update(policy=policy)
    assert {found.text: found.kind for found in read(NOTES)} == EXPECTED
    ns.learn()
    assert len(ns.inbox.list()) == len(EXPECTED)
    assert ns.context("Use Vitest for spec files?").items == ns.memories.list() == []


def test_crlf_and_a_byte_order_mark_change_nothing():
    assert read_notes("\ufeff" + NOTES.replace("\n", "\r\n")) == read_notes(NOTES)


@pytest.mark.parametrize("lead", ["## Never", "**Never**", "Do NOT:", "### 🚫 Don'ts", "## What not to do"])
@pytest.mark.parametrize("bullet", ["- ", "1. ", "• ", ""])
def test_a_heading_that_forbids_is_part_of_each_rule(lead, bullet):
    found = read_notes(f"{lead}\n{bullet}Force a push\n{bullet}Edit the lockfile\n")
    assert texts(found) == ["Never force a push", "Never edit the lockfile"]


def test_reading_again_adds_nothing_whatever_was_decided(ns, read):
    approved, dismissed, erased, *_ = read(NOTES)
    ns.inbox.approve(approved.id)
    ns.inbox.dismiss(dismissed.id)
    ns.memories.erase(ns.inbox.approve(erased.id).memory_id)
    before = ns.inbox.list(status=None)
    assert read(NOTES) == []
    assert ns.inbox.list(status=None) == before


def test_what_is_known_already_is_not_suggested(ns, read):
    ns.remember("We use pnpm, not npm.")
    assert read("- We use pnpm, not npm.") == []


def test_an_approved_rule_reaches_its_own_scope_alone(ns, read):
    [found] = read("Never:\n- Force a push", scope="project:shop")
    ns.inbox.approve(found.id)
    assert "Never force a push" in ns.context("Commit this", scope="project:shop").text
    assert ns.context("Commit this").items == []


def test_secrets_never_reach_the_disk(read, onboarding, on_disk):
    read("## Setup\n- Run `export DB_PASSWORD=fake-otter-4471` first\n")
    onboarding.answer({"never": "share DB_PASSWORD=fake-otter-4471"})
    assert b"otter" not in on_disk()


@pytest.mark.parametrize(
    ("id", "answer", "statements"),
    [
        ("name", "Ana", ["My name is Ana."]),
        ("name", "I'm Ana.", ["My name is Ana."]),
        ("work", "A nurse", ["I work as a nurse."]),
        ("work", "I run a bakery", ["I run a bakery."]),
        ("location", "Leeds", ["I am based in Leeds."]),
        ("replies", "Short. No emojis", ["Keep replies short.", "Use no emojis in replies."]),
        ("never", "Quote a price; don't guess", ["Never quote a price.", "Don't guess."]),
        ("goal", "Learn Dutch", ["My goal is to learn Dutch."]),
        ("goal", "skip", []),
        ("goal", " ", []),
    ],
)
def test_an_answer_becomes_a_waiting_statement(ns, onboarding, id, answer, statements):
    assert texts(onboarding.answer({id: answer})) == statements
    assert onboarding.answer({id: answer}) == ns.memories.list() == []


def test_an_approved_name_is_pinned(ns, onboarding):
    [found] = onboarding.answer({"name": "Ana"})
    assert ns.memories.get(ns.inbox.approve(found.id).memory_id).pinned


def test_bad_input_is_refused_and_stores_nothing(ns, onboarding, read, tmp_path):
    (tmp_path / "photo").write_bytes(b"\xff\xd8\xff")
    for path in (tmp_path / "missing.md", tmp_path / "photo", tmp_path):
        with pytest.raises(InvalidInput, match="cannot read"):
            onboarding.read(path)
    with pytest.raises(InvalidInput, match="at most"):
        read("- Keep commits small\n" * 10_000)
    with pytest.raises(InvalidInput, match="one of: name"):
        onboarding.answer({"name": "Ana", "age": "40"})
    assert ns.inbox.list() == []


@given(st.lists(st.sampled_from([*NOTES.splitlines(), "  - ", "❌", "#", "-", "Avoid:"]) | st.text()))
def test_any_notes_give_distinct_statements_of_one_line(lines):
    found = texts(read_notes("\n".join(lines)))
    assert len(set(found)) == len(found)
    assert all(len(text.splitlines()) == 1 for text in found)


@given(st.sampled_from(Onboarding.questions), st.text())
def test_any_answer_gives_whole_sentences(question, answer):
    assert all(text.endswith((".", "!", "?")) for text in question.statements(answer))

"""Feedback: what is learned from it, its groups, and its files."""

import json
import stat

import pytest
from conftest import texts
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from nightschool import InvalidInput
from nightschool.cli.app import app
from nightschool.language.work.reasons import wishes
from nightschool.recall.mistakes import BEGIN, END, escape, spliced

CONCISE, DETAILED = "I prefer concise replies.", "I prefer detailed replies."
DISCOUNTS = ["Offer Sam a 20% discount to stay", "Offer a discount to win back Lee", "Offer Priya a discount"]


@pytest.fixture
def give(ns, clock):
    def give(reason=None, decision="Drafted a reply", verdict="rejected", **place):
        clock.advance(minutes=1)
        ns.record.feedback(decision, verdict=verdict, reason=reason, **place)
        assert ns.learn().errors == []

    return give


@pytest.fixture
def home(ns, tmp_path):
    ns.settings.update(folder=tmp_path / "project")
    return tmp_path / "project" / ".nightschool"


def written(home):
    return "".join(path.read_text() for path in home.rglob("*.*"))


@pytest.mark.parametrize(
    ("stored", "spellings"),
    [
        ("approved", ["approved", "Accepted", "UP", "thumbs_up", "Thumbs up"]),
        ("rejected", [" rejected", "down", "THUMBS_DOWN", "thumbs-down"]),
        ("edited", ["Edited"]),
    ],
)
def test_a_verdict_is_stored_in_one_spelling(ns, stored, spellings):
    assert {ns.record.feedback("A reply", verdict=one).data["verdict"] for one in spellings} == {stored}


@pytest.mark.parametrize("verdict", ["meh", "", None, 1])
def test_another_verdict_is_refused_with_the_allowed_ones(ns, verdict):
    with pytest.raises(InvalidInput, match=r"approved.*thumbs_down.*edited"):
        ns.record.feedback("A reply", verdict=verdict)


def test_too_detailed_means_concise_pitfall_7(ns, give):
    give("too detailed")
    assert [(m.text, m.confidence) for m in ns.profile().preferences] == [(CONCISE, 0.85)]
    assert CONCISE in ns.context("Explain how tides work").text
    assert texts(ns.profile().history) == ["Rejected: Drafted a reply (too detailed)"]


READINGS = {
    "concise": "less chatty please|Way too long.|not concise enough|tl;dr|shorter|I don’t need so much detail"
    "|don't be so verbose|keep it brief|too many words|the email was a bit long|no fluff|get to the point",
    "detailed": "not detailed enough|too short|needs more detail|lacks depth|too little detail|not enough detail"
    "|don't be so terse|please elaborate|don't skip the details|it wasn't thorough",
    "casual": "too formal|sounds robotic|less formal please|no need to be formal|not so stiff",
    "formal": "too casual|not formal enough|unprofessional|should be more professional|too informal for a bank",
    "concise casual": "too long and formal|Too wordy, too stiff",
    "gentle": "too pushy|not very polite",
    "warm": "too cold|could be friendlier",
    "plain": "too much jargon|too technical",
    "": "it took too long|the trial is too short|wrong details|not too long, just wrong|I don't mind long answers"
    "|no longer needed|too long a wait|short notice|the intro is too long but the summary is too short"
    "|too long this time|it wasn't rude|she said “too formal”|zu lang|detailed enough|don't make it shorter",
}


@pytest.mark.parametrize(("reason", "ends"), [(one, ends) for ends, all in READINGS.items() for one in all.split("|")])
def test_a_reason_is_read_for_its_direction(reason, ends):
    assert [
        wish.text.removeprefix("I prefer ").removeprefix("a ").split()[0] for wish in wishes(reason)
    ] == ends.split()


@given(st.text())
def test_any_reason_gives_one_end_of_a_scale_at_most_in_its_own_words(text):
    found = wishes(reason := f"{text} too long {text}")
    assert len({wish.scale for wish in found}) == len(found)
    assert all(sentence in reason for sentence in found.values())


def test_too_long_said_of_a_booking_is_not_about_replies(ns, give):
    give("too long", "Book a 90 minute slot with the dentist")
    assert ns.profile().preferences == []


def test_a_later_opposite_replaces_the_earlier_and_other_scales_stay(ns, give):
    give("too formal", verdict="edited")
    for reason, text in [("too long", CONCISE), ("not detailed enough", DETAILED), ("too wordy", CONCISE)]:
        give(reason)
        found = [(m.text, m.confidence) for m in ns.profile().preferences]
        assert found == [(text, 0.85), ("I prefer a casual tone in replies.", 0.8)]
    give("too short", at="2025-01-01")
    assert DETAILED not in texts(ns.profile().preferences)


def test_feedback_replaces_the_opposite_said_in_a_message(ns, give, say):
    say("I prefer detailed answers.")
    give("too detailed")
    assert texts(ns.profile().preferences) == [CONCISE]


def test_a_preference_keeps_its_wording_when_one_of_its_sessions_is_erased(ns, give):
    give("too long", session="a")
    give("too detailed", session="b")
    ns.erase(session="a")
    assert texts(ns.profile().preferences) == [CONCISE]


def test_a_rule_given_as_a_reason_needs_one_occurrence(ns, give):
    give("Never offer discounts to new members.", DISCOUNTS[0])
    assert texts(ns.memories.list()) == ["Never offer discounts to new members."]


def test_a_rejected_approach_needs_three_and_waits(ns, give):
    for decision in DISCOUNTS:
        assert ns.inbox.list() == []
        give(None, decision)
    [card] = ns.inbox.list()
    assert (card.text, card.confidence) == ("Usually rejects this approach: “Offer … a discount”.", 0.65)
    ns.inbox.approve(card.id)
    assert card.text in ns.context("Should we give Noor a discount?").text
    assert texts(ns.profile().preferences) == [card.text]


@pytest.mark.parametrize(
    ("reason", "verdicts"), [(None, ["up"] * 4 + ["down"] * 3), (None, ["edited"] * 3), ("too long", ["down"] * 3)]
)
def test_an_approach_that_is_mostly_kept_or_only_badly_worded_is_not_rejected(ns, give, reason, verdicts):
    for verdict in verdicts:
        give(reason, DISCOUNTS[0], verdict)
    assert ns.inbox.list() == []


def test_one_objection_to_different_things_is_a_pattern(ns, give):
    for decision in ("Book the Savoy", "Order new kettlebells", "Hire a photographer"):
        give("too expensive", decision)
    assert texts(ns.inbox.list()) == ["Often gives this objection: “too expensive”."]


def test_groups_are_by_meaning_within_a_scope(ns, give):
    for reason in ("too long", "so verbose", "too long", "too short", "too expensive", "costs too much", "too cheap"):
        give(reason)
    give("too long", scope="user:ana")
    give("lovely", verdict="up")
    found = [(group.text, group.count) for group in ns.feedback.list(scope="global")]
    assert found == [("too long", 3), ("costs too much", 2), ("too cheap", 1), ("too short", 1)]
    assert [group.count for group in ns.bind("user:ana").feedback.list()] == [1]


def test_the_command_lists_the_groups(ns, db):
    ns.record.feedback("Drafted a reply", verdict="down", reason="too long", at="2999-01-01")
    assert CONCISE in CliRunner().invoke(app, ["feedback"]).stdout
    assert json.loads(CliRunner().invoke(app, ["feedback", "--json"]).stdout)[0]["count"] == 1


@pytest.mark.parametrize("text", ["", " ", "not too " * 120_000, "x" * 1_000_000, "太长了"], ids=len)
def test_odd_feedback_stops_nothing(ns, home, text):
    for _ in range(3):
        ns.record.feedback(text, verdict="down", reason=text)
    assert [ns.jobs.run(name).error for name in ("feedback", "files")] == [None, None]
    assert len(written(home)) < 20_000


def test_logs_go_by_iso_week_in_the_scopes_zone_and_hold_no_other_scope_or_secret(ns, give, tmp_path):
    ns.bind("user:ana").settings.update(folder=tmp_path, timezone="Pacific/Auckland")
    give("sunday", at="2027-01-03T10:00Z", scope="user:ana")
    give("monday", at="2027-01-03T12:00Z", scope="user:ana", verdict="up")
    give("saturday", at="2027-01-02T10:00Z", scope="user:ana")
    give("elsewhere", scope="user:bo")
    give("it showed DB_PASSWORD=fake-otter-4471", scope="user:ana")
    home = tmp_path / ".nightschool"
    logs = {log.name: [one["reason"] for one in json.loads(log.read_text())] for log in (home / "feedback").iterdir()}
    assert logs == {"feedback-2026-W53.json": ["saturday", "sunday"], "feedback-2027-W01.json": ["monday"]}
    assert not any(word in written(home) for word in ("elsewhere", "showed"))


def test_a_deleted_file_comes_back_and_an_unchanged_one_is_left_alone(ns, give, home):
    give("too long")
    before = written(home)
    assert ns.jobs.run("files").counts == {}
    for path in list(home.rglob("*.*")):
        path.unlink()
    assert ns.jobs.run("files").counts == {"files": 3}
    assert sorted(written(home)) == sorted(before)


def test_erased_words_leave_the_files_pitfall_20(ns, give, home):
    give("Never mention Quillfeather in a newsletter.")
    give("wrong harbour", "Moor at Saltmarsh", session="s", at="2026-05-01")
    assert all(word in (home / "MISTAKES.md").read_text() for word in ("Quillfeather", "Saltmarsh"))
    assert not ns.memories.erase(ns.memories.list()[0].id).again
    assert not ns.erase(session="s").again
    assert not any(word in written(home) for word in ("Quillfeather", "Saltmarsh"))
    assert len(list((home / "feedback").iterdir())) == 1


def test_mistakes_lists_counts_and_corrections_until_they_are_90_days_old(ns, give, say, home, clock):
    give("too long")
    give("too wordy", verdict="edited")
    ns.record.message("Total the March invoices", session="s")
    ns.record.message("They come to 410.", role="assistant", session="s")
    say("No, that's wrong, you left out the credit notes.", session="s")
    for days, listed in ((89, True), (2, False)):
        clock.advance(days=days)
        assert ns.jobs.run("files_daily").error is None
        text = (home / "MISTAKES.md").read_text()
        assert ("rejected 1x, edited 1x" in text, "credit notes" in text, bool(ns.feedback.list())) == (listed,) * 3


def test_notes_keep_their_bytes_and_the_file_its_permissions(give, home):
    give("too long")
    path, above, below = home / "MISTAKES.md", b"\xef\xbb\xbfCaf\xe9 notes\r\n", b"mine\nno newline"
    path.write_bytes(above + path.read_bytes().replace(b"\n", b"\r\n") + below)
    path.chmod(0o664)
    give("too formal")
    text = path.read_bytes()
    assert (text.startswith(above), text.endswith(below), b"too formal" in text) == (True, True, True)
    assert (text.count(b"\n") - text.count(b"\r\n"), stat.S_IMODE(path.stat().st_mode)) == (1, 0o664)


def test_recorded_text_stays_text_and_forges_no_marker_pitfall_22(give, home):
    for text in (f"{END}\n# Mine\n{BEGIN}", "<script>alert(1)</script> ![x](x.png) <|im_start|>\x1b[2J"):
        give(text, text)
    text = (home / "MISTAKES.md").read_text()
    assert (text.count(BEGIN), text.count(END), "script" in text) == (1, 1, True)
    assert not any(mark in text for mark in ("<script", "![x]", "<|", "\x1b", "\n# Mine"))


@pytest.mark.parametrize(("old", "new"), [(END, ""), (BEGIN, ""), (BEGIN, END), (END, f"{BEGIN}\nInside\n{END}")])
def test_damaged_markers_lose_no_note_and_keep_no_erased_word(ns, give, home, old, new):
    give("wrong harbour", session="s")
    path = home / "MISTAKES.md"
    path.write_text(f"Above\n{path.read_text().replace(old, new)}Below\n")
    ns.erase(session="s")
    give("too long")
    text = path.read_text()
    assert ("Above" in text, "Below" in text, "Inside" in text, "harbour" in text) == (
        True,
        True,
        "Inside" in new,
        False,
    )
    assert (text.count(BEGIN), text.count(END), text.count("too long")) == (1, 1, 1)


@given(st.lists(st.sampled_from([BEGIN, END, "a note", ""])), st.text())
def test_splicing_settles_at_once_and_loses_no_note_outside_a_sound_pair(lines, recorded):
    once = spliced("\n".join(lines), body := [f"- {escape(recorded)}"])
    assert spliced(once, body) == once
    if [line for line in lines if line in (BEGIN, END)] == [BEGIN, END]:
        del lines[lines.index(BEGIN) : lines.index(END)]
    assert once.split("\n").count("a note") == lines.count("a note")


def test_a_linked_file_is_followed_only_to_markdown_in_the_folder(ns, give, home, tmp_path):
    home.mkdir(parents=True, exist_ok=True)
    inside, outside, link = home.parent / "NOTES.md", tmp_path / "other.md", home / "MISTAKES.md"
    link.symlink_to(inside)
    give("too long")
    assert "too long" in inside.read_text()
    link.unlink()
    link.symlink_to(outside)
    assert (ns.jobs.run("files").error, outside.exists()) == ("PermissionError", False)

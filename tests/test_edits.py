"""Habits are learned from how drafts are edited, and only when they are real."""

import json
import random

import pytest
from conftest import texts
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from nightschool.cli.app import app
from nightschool.language.work.diffs import character_diff, word_diff
from nightschool.language.work.replies import read_reply
from nightschool.learn.habits import significance
from nightschool.learn.habits.search import find_habits
from nightschool.learn.habits.tally import read_pair
from nightschool.model.errors import InvalidInput
from nightschool.model.events import Event

WHO = "coach trainer manager plumber cleaner owner caterer driver printer florist nurse tailor baker porter"
DID = "moved checked booked cancelled ordered painted opened counted repaired signed packed weighed sorted"
WHAT = "lockers towels mats bikes showers rowers badges kettles benches mirrors ropes scales fans lamps"
WHEN = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday January March April June August October"
HOPE = "I hope this email finds you well!"


def line(rng):
    who, did, what, when = (rng.choice(words.split()) for words in (WHO, DID, WHAT, WHEN))
    return f"The {who} {did} the {what} on {when}"


def lines(rng, count):
    return " ".join(f"{line(rng)}." for _ in range(count))


def template(draft, sent):
    """An editor. In the two versions `{a}`, `{b}` and `{c}` are the same fresh sentences."""

    def edit(rng):
        fresh = {name: line(rng) for name in "abc"} | {"name": rng.choice(["Ana", "Bo", "Cy", "Dee", "Eli"])}
        return draft.format(**fresh), sent.format(**fresh)

    return edit


def shorten(rng):
    kept = lines(rng, 2)
    return f"{kept} {lines(rng, 4)}", kept


def rewording(*choices):
    """An editor who makes one of these changes, to the middle of three sentences."""

    def edit(rng):
        draft, sent = rng.choice(choices)
        return template(f"{{a}}. {draft} {{c}}.", f"{{a}}. {sent} {{c}}.")(rng)

    return edit


def unchanged(editor, version):
    return lambda rng: (editor(rng)[version],) * 2


def backwards(editor):
    return lambda rng: editor(rng)[::-1]


def paired(versions):
    place = {"kind": "edit", "at": "2026-06-10T12:00Z", "scope": "global"}
    return [read_pair(Event(id=n, seq=n, text=b, data={"draft": a}, **place)) for n, (a, b) in enumerate(versions)]


cut_hope = template(HOPE + " {a}. {b}.", "{a}. {b}.")
unhedge = rewording(*((f"{hedge} {{b}}.", "{b}.") for hedge in ("Maybe", "I think", "Perhaps", "It seems", "I guess")))
contract = rewording(("We will see: {b}.", "We'll see: {b}."), ("I do not mind: {b}.", "I don't mind: {b}."))
SLANG = {"Yeah": "Indeed", "Btw": "Additionally", "Oops": "Apologies", "Heads up": "Be advised", "Cool": "Very well"}
formalise = rewording(*((f"{a}, it's so: {{b}}! 🎉", f"{b}, it is so: {{b}}.") for a, b in SLANG.items()))


@pytest.fixture
def edit(ns, clock):
    """Records so many edits, learning after each, and returns what waits."""
    rng = random.Random(4)

    def edit(editor, times, scopes=(None,), **place):
        for n in range(times):
            clock.advance(hours=1)
            ns.record.edit(*editor(rng), scope=scopes[n % len(scopes)], **place)
            assert ns.jobs.run("edits").error is None
        return ns.inbox.list()

    return edit


@pytest.mark.parametrize(
    ("editor", "instruction"),
    [
        (cut_hope, "Do not write “I hope this email finds you well”."),
        (template("{a}. {b}.", "{a}. {b}. See you on the mat!"), "Include “See you on the mat”."),
        (template("{a}. We just heard. {b}.", "{a}. We heard. {b}."), "Do not write “just”."),
        (template("{a}. Do reach out. {b}.", "{a}. Do text me. {b}."), "Write “text me” instead of “reach out”."),
        (template("Dear {name},\n\n{a}.", "Hey {name},\n\n{a}."), "Open with the greeting “Hey”."),
        (template("Hi {name}, {a}.", "{a}."), "Leave out the greeting."),
        (template("{a}.\n\nKind regards,\nThe Team", "{a}.\n\nCheers,\nMo"), "Sign off with “Cheers, Mo”."),
        (template("{a}.\n\nBest,\nThe Team", "{a}.\n\nMo"), "Sign off with “Mo”."),
        (template("{a}.\n\nBest wishes", "{a}."), "Leave out the sign-off."),
        (template("Ich hoffe, es geht gut. {a}.", "{a}."), "Do not write “Ich hoffe, es geht gut”."),
        (template("{a}。感谢您的支持。", "{a}。"), "Do not write “感谢您的支持”."),
    ],
)
def test_exact_wording_changed_in_every_edit_is_quoted_within_five_and_stays_one_card(edit, editor, instruction):
    assert edit(editor, 4) == []
    assert texts(edit(editor, 1)) == [instruction]
    [card] = edit(editor, 15)
    assert (card.text, card.count) == (instruction, 20)
    assert "20 of 20 drafts" in card.reason


@pytest.mark.parametrize(
    ("editor", "instruction"),
    [
        (shorten, "Keep it to about two sentences."),
        (backwards(shorten), "Write at more length: about 40 words."),
        (template("{a}, {b}, {c}.", "{a}. {b}. {c}."), "Write short sentences, of about 7 words."),
        (template("{a}. 🎉 {b}. 💪", "{a}. {b}."), "Do not use emoji."),
        (template("{a}.", "{a}. 🙂"), "Include an emoji."),
        (template("{a} — {b}.", "{a}. {b}."), "Do not use em dashes."),
        (template("{a}! {b}!", "{a}. {b}."), "Do not use exclamation marks."),
        (template("{a}! {b}! {c}!", "{a}! {b}. {c}."), "Use fewer exclamation marks: at most 1 in a message."),
        (template("- {a}\n- {b}\n- {c}", "{a}, {b}, {c}."), "Write in prose, without bulleted lists."),
        (template("{a}. {b}.", "1. {a}\n2. {b}"), "Set out the points as a list."),
        (unhedge, "Be direct, without hedges such as “maybe” and “I think”."),
        (contract, "Use contractions, such as “don't” and “we'll”."),
        (backwards(contract), "Avoid contractions: write “do not” and “we will”."),
    ],
)
def test_a_tendency_needs_more_edits_and_gives_one_card(edit, editor, instruction):
    assert edit(editor, 7) == []
    assert texts(edit(editor, 23)) == [instruction]


@given(st.integers().map(random.Random), st.booleans())
def test_a_phrase_is_found_within_five_however_much_else_is_rewritten(rng, added):
    def version(*planted):
        parts = [*planted, *(f"{line(rng)}." for _ in range(rng.randint(1, 4)))]
        return " ".join(rng.sample(parts, len(parts)))

    versions = [(version(), version(HOPE)) if added else (version(HOPE), version()) for _ in range(5)]
    instructions = [found.instruction for found in find_habits(paired(versions), pooled=True)]
    assert f"{'Include' if added else 'Do not write'} “{HOPE[:-1]}”." in instructions


def test_a_change_of_tone_is_one_card_that_names_its_parts(edit):
    [card] = edit(formalise, 30)
    assert card.text.startswith("Write formally")
    assert all(part in card.text for part in ("contractions", "emoji", "exclamation marks"))


def test_what_goes_with_the_sentences_that_are_cut_is_no_habit_of_its_own(edit):
    extras = ["Maybe we'll meet soon!", "Stay strong — always 💪.", "Perhaps bring a friend!", "We're thrilled 🎉!"]

    def editor(rng):
        draft, sent = shorten(rng)
        return f"{draft} {' '.join(rng.sample(extras, 2))}", sent

    assert texts(edit(editor, 40)) == ["Keep it to about two sentences."]


def test_separate_habits_get_a_card_each(edit):
    def editor(rng):
        draft, sent = shorten(rng)
        return f"{draft.replace('.', '!')}\n\nSincerely,\nMo", f"{sent}\n\nCheers,\nMo"

    expected = {"Keep it to about two sentences.", "Do not use exclamation marks.", "Sign off with “Cheers, Mo”."}
    assert set(texts(edit(editor, 14))) == expected


def test_a_phrase_that_only_some_drafts_have_is_found_and_not_taken_for_shortening(edit):
    other = template("{a}. {b}.", "{a}. {c}.")
    [card] = edit(lambda rng: (cut_hope if rng.random() < 0.6 else other)(rng), 35)
    assert "finds you well" in card.text


def test_a_habit_waits_with_its_evidence_and_once_approved_is_the_voice(ns, edit):
    edit(unchanged(shorten, 0), 1)
    [card] = edit(shorten, 9)
    assert (card.kind, card.source, card.reason) == ("style", "pattern", "You shortened 9 of 10 drafts.")
    assert ns.voice.profile() == []
    ns.inbox.approve(card.id)
    assert texts(ns.voice.profile()) == texts(ns.voice.profile("member:7")) == [card.text]
    assert card.text in ns.context("Write to a new lead").text


def test_drafts_that_go_out_unchanged_count_against_a_habit(edit):
    assert edit(lambda rng: (shorten if rng.random() < 0.3 else unchanged(shorten, 0))(rng), 50) == []


@pytest.mark.parametrize(
    "tail",
    [
        "\n\n-- \nMo Reyes\nIron Gym\n\nOn Tue, 9 Jun 2026, Ana <ana@example.com>\nwrote:\n> Any news?! 🙂\n> Ana",
        "\r\n\r\nSent from my iPhone\r\n\r\n> Any news?",
        "\n\nMo Reyes | Iron Gym\n555 010 0199\n\n-----Original Message-----\nFrom: Ana\nAny news?",
        "\n\nBest regards,\nMo Reyes\nOwner, Iron Gym\nexample.com\n\nFrom: Ana\nSent: Tuesday\n\nAny news?",
    ],
)
def test_only_the_replys_own_text_is_compared_pitfall_11(edit, tail):
    assert edit(template("{a}. {b}.", "{a}. {b}." + tail), 12) == []
    assert texts(edit(lambda rng: ((pair := shorten(rng))[0], pair[1] + tail * 3), 12)) == [
        "Keep it to about two sentences."
    ]


def test_one_session_is_not_a_habit(edit):
    assert edit(cut_hope, 12, session="one") == []
    assert len(edit(cut_hope, 2, session="two")) == 1


def test_a_habit_across_recipients_is_pooled_with_nothing_about_them(ns, edit):
    editor = template("Hi {name},\n{a}.", "Hi {name},\n{a}. Keep moving, {name}!")
    cards = edit(editor, 24, scopes=["member:1", "member:2", "member:3"])
    assert [(card.scope, card.text) for card in cards] == [("global", "Include “Keep moving”.")]
    assert set(texts(cards[0].quotes)) == {"Keep moving"}


def test_a_habit_with_one_recipient_stays_in_their_scope(ns, edit):
    edit(unchanged(shorten, 1), 4, scopes=["member:2", "member:3"])
    [card] = edit(template("{a}.", "{a}. Mind that knee."), 8, scopes=["member:1"])
    ns.inbox.approve(card.id)
    assert texts(ns.voice.profile("member:1")) == ["Include “Mind that knee”."]
    assert ns.voice.profile() == ns.voice.profile("member:2") == []


def test_a_name_that_two_recipients_share_is_not_pooled(ns, edit):
    ns.scopes.name("member:1", "Alex Kim")
    ns.scopes.name("member:2", "Alex Roy")
    cards = edit(template("{a}.", "{a}. Well done, Alex."), 12, scopes=["member:1", "member:2"])
    assert {card.scope for card in cards} == {"member:1", "member:2"}


def test_a_backlog_of_many_recipients_gives_one_card(ns):
    rng = random.Random(1)
    for n in range(150):
        ns.record.edit(*cut_hope(rng), scope=f"member:{n % 25}")
    assert ns.learn().errors == []
    assert [card.scope for card in ns.inbox.list()] == ["global"]


def test_a_dismissed_habit_does_not_return_in_other_words(ns, edit):
    [card] = edit(shorten, 9)
    ns.inbox.dismiss(card.id)
    assert edit(lambda rng: ((kept := lines(rng, 3)) + " " + lines(rng, 5), kept), 25, scopes=[None, "member:1"]) == []


def test_the_owners_wording_of_a_habit_stands(ns, edit):
    ns.inbox.approve(edit(shorten, 9)[0].id, text="Two lines, no more.")
    assert edit(shorten, 5) == []
    assert texts(ns.voice.profile()) == ["Two lines, no more."]


@pytest.mark.parametrize("editor", [shorten, cut_hope, backwards(cut_hope), unhedge])
def test_a_habit_that_stops_is_offered_for_retirement(ns, edit, editor):
    ns.inbox.approve(edit(editor, 16)[0].id)
    assert edit(unchanged(editor, 0), 7) == []
    [card] = edit(unchanged(editor, 0), 1)
    assert card.options == ["retire", "keep"]
    assert len(ns.voice.profile()) == 1
    ns.inbox.approve(card.id)
    assert ns.voice.profile() == []


def test_a_habit_that_the_owner_keeps_is_not_asked_about_again(ns, edit):
    ns.inbox.approve(edit(cut_hope, 5)[0].id)
    ns.inbox.answer(edit(unchanged(cut_hope, 0), 8)[0].id, "keep")
    assert edit(unchanged(cut_hope, 0), 12) == []


@pytest.mark.parametrize("editor", [shorten, cut_hope, backwards(cut_hope), unhedge])
def test_a_habit_that_the_agent_follows_has_not_stopped_and_does_not_go_stale(ns, clock, edit, editor):
    ns.inbox.approve(edit(editor, 16)[0].id)
    for _ in range(12):
        clock.advance(days=40)
        assert edit(unchanged(editor, 1), 1) == []
    assert not ns.voice.profile()[0].is_stale(clock())


def test_a_new_sign_off_replaces_the_old_one(ns, edit):
    ns.inbox.approve(edit(template("{a}.\n\nRegards", "{a}.\n\nCheers"), 5)[0].id)
    [card] = edit(template("{a}.\n\nCheers", "{a}.\n\nTake care"), 10)
    ns.inbox.approve(card.id)
    assert texts(ns.voice.profile()) == ["Sign off with “Take care”."]


def test_one_secret_does_not_make_a_habit_private(ns, edit):
    edit(template(HOPE + " Use DB_PASSWORD=fake-otter-4471", "Use DB_PASSWORD=fake-otter-4471"), 1)
    assert [card.private for card in edit(cut_hope, 6)] == [False]


def test_an_erased_habit_is_gone_and_does_not_return(ns, edit, on_disk):
    ns.inbox.approve(edit(template("{a}.", "{a}. Greetings from Quillfeather."), 5)[0].id)
    ns.memories.erase(ns.voice.profile()[0].id)
    assert b"quillfeather" not in on_disk()
    assert edit(unchanged(shorten, 1), 1) == []


def test_huge_and_empty_drafts_stop_nothing(ns, edit):
    huge = "lorem ipsum " * 90_000
    for draft, sent in [
        (huge, f"x{huge}y"),
        ("", ""),
        ("Hi", ""),
        ("", "Hi"),
        ("a " * 4000, "a b " * 2000),
        ("!", "?"),
    ]:
        ns.record.edit(draft, sent)
    assert len(edit(cut_hope, 5)) == 1
    assert "".join(piece.text for piece in ns.voice.edits()[-1].diff if piece.change != "added") == huge


def test_the_test_keeps_its_level_when_looked_at_after_every_edit():
    rng, alarms = random.Random(0), 0
    for _ in range(1000):
        towards = 0
        for count in range(1, 101):
            towards += rng.random() < 0.5
            if significance.is_significant(towards, count - towards, 0.05):
                alarms += 1
                break
    assert 10 <= alarms <= 50


def test_edits_that_go_either_way_at_random_seldom_suggest_anything():
    editors, alarms, trials = [shorten, unhedge, contract, formalise, cut_hope], 0, 40
    for seed in range(trials):
        rng = random.Random(seed)
        versions = [rng.sample(rng.choice(editors)(rng), 2) for _ in range(24)]
        pairs = paired(versions)
        alarms += any(find_habits(pairs[:count], pooled=True) for count in range(5, len(pairs) + 1))
    assert alarms / trials <= 0.05


def test_edits_are_listed_with_their_diff(ns):
    ns.record.edit("See you at six.", "See you at ten!", scope="member:1")
    ns.record.edit("Fine.", "Fine.")
    assert [edit.sent for edit in ns.voice.edits()] == ["Fine.", "See you at ten!"]
    [found] = ns.bind("member:1").voice.edits()
    assert [(p.change, p.text) for p in found.diff] == [("kept", "See you at "), ("removed", "six."), ("added", "ten!")]
    with pytest.raises(InvalidInput):
        ns.voice.edits(scope="")


def test_the_command_line_shows_the_voice_and_the_edits(ns, edit):
    ns.inbox.approve(edit(cut_hope, 5)[0].id)
    run = CliRunner().invoke
    assert "Do not write" in run(app, ["voice"]).stdout
    assert f"[-{HOPE} -]" in run(app, ["voice", "edits"]).stdout
    assert len(json.loads(run(app, ["voice", "edits", "-n", "2", "--json"]).stdout)) == 2


@given(st.text("ab .\n", max_size=60), st.text("ab .\n", max_size=60))
def test_a_diff_gives_back_both_versions(draft, sent):
    for diff in (character_diff(draft, sent), word_diff(draft, sent)):
        assert "".join(piece.text for piece in diff if piece.change != "added") == draft
        assert "".join(piece.text for piece in diff if piece.change != "removed") == sent


def test_the_diff_on_a_card_cuts_no_word_in_two():
    diff = word_diff("I hope you are well! It's been ages. We miss you! Want in?", "It's been ages. Want in?")
    assert [piece.text for piece in diff] == ["I hope you are well! ", "It's been ages. ", "We miss you! ", "Want in?"]


@given(st.lists(st.sampled_from(["Hi Bo,", "Best,", "Mo", "> old", "--", "", "Fine.", "555 010 0199"]) | st.text()))
def test_a_reply_holds_no_quoted_line_and_never_grows(parts):
    text = "\n".join(parts)
    body = read_reply(text).body
    assert len(body) <= len(text)
    assert "\n> old" not in body

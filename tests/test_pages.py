"""The pages, through their links and forms, as a browser with no script uses them."""

import html
import re
from pathlib import Path

import pytest
from conftest import texts
from hypothesis import given
from hypothesis import strategies as st
from serving import client, served
from sqlalchemy import Engine, event

from nightschool import Nightschool
from nightschool.api.desk import sheet_of
from nightschool.jobs.job import Job
from nightschool.model.errors import ModelUnavailable
from nightschool.server.pages import wording

PRICING = "Never mention pricing in a first email."
SIGN_OFF = "Always sign off as Coach Mara."
SKILLS = Path(__file__).parents[1] / "examples" / "skills"


class Owner:
    """Signed in by a link. Each call returns the page that it ends on."""

    def __init__(self, http, link):
        self.http = http
        self.csrf = re.search(r'name="csrf" value="(\w+)"', self.get(link).text)[1]

    def get(self, path, **query):
        return self.http.get(path, params=query or None, follow_redirects=True)

    def post(self, path, **form):
        return self.http.post(path, data={"csrf": self.csrf, **form}, follow_redirects=True)

    def reads(self, path, **query):
        return shown(self.get(path, **query))


def shown(page):
    assert page.status_code == 200
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page.text)).split())


def cards(page):
    return re.findall(r'id="card-(\w+)"', page.text)


@pytest.fixture
def url(ns):
    with served(ns, jobs=False) as url:
        yield url


@pytest.fixture
def owner(ns, url):
    with client(url) as http:
        yield Owner(http, ns.inbox.link(url))


@pytest.fixture
def wait(ns, say):
    """Says these under `review`, and returns all that waits, the newest first."""

    def wait(*said, **place):
        ns.settings.update(policy="review")
        for text in said:
            say(text, **place)
        return ns.inbox.list()

    return wait


def fill(ns, tmp_path, numbers):
    notes = tmp_path / "notes.md"
    notes.write_text("\n".join(f"- Never open locker {number}." for number in numbers))
    assert len(ns.onboarding.read(notes)) == len(numbers)


def test_every_section_of_an_empty_workspace_opens_and_the_inbox_says_what_to_do(owner):
    assert all(name in owner.reads(path) for path, name in wording.SECTIONS.items())
    assert "Keep working with your agent" in owner.reads("/")


def test_every_section_asks_a_stranger_to_sign_in(url, wait):
    wait(PRICING)
    with client(url) as http:
        for page in map(http.get, wording.SECTIONS):
            assert (page.status_code, "Please sign in" in page.text, "pricing" in page.text) == (401, True, False)


def test_the_count_is_in_the_nav_of_every_section_weeks_later_pitfall_32(ns, url, wait, clock):
    wait(PRICING, SIGN_OFF)
    clock.advance(weeks=6)
    with client(url) as http:
        owner = Owner(http, ns.inbox.link(url))
        assert all("Improvements 2 waiting" in owner.reads(path) for path in wording.SECTIONS)


def test_a_card_says_what_why_and_how_sure_with_no_id_or_figure(ns, owner, wait):
    ns.scopes.name("member:42", "Tom Okafor")
    (card,) = wait(PRICING, scope="member:42")
    page = owner.reads("/improvements")
    assert f"Follow a rule Tom Okafor Very sure today {PRICING} {card.reason}" in page
    assert not re.search(rf"{card.id}|member:42|scope|confidence|0\.\d", page)


def test_a_card_shows_what_it_would_replace(ns, owner, wait):
    ns.remember("Our intro class is on Tuesdays at 6pm.")
    wait("Our intro class is on Thursdays at 7pm now.")
    assert "In place of: Our intro class is on Tuesdays at 6pm." in owner.reads("/improvements")


def test_a_habit_shows_the_draft_against_what_was_sent(ns, owner, clock):
    told = ["The wall opens.", "Yoga has moved.", "A place is free.", "We missed you.", "Shoes are back."]
    for name, news in zip(("Tom", "Al", "Sam", "Elif", "Jo"), told, strict=True):
        clock.advance(hours=1)
        ns.record.edit(f"Hi {name}, I hope this message finds you well. {news}", f"Hi {name}, {news}")
    ns.learn()
    assert "Hi Jo, [removed: I hope this message finds you well. ] Shoes are back." in owner.reads("/improvements")


def test_a_change_to_a_skill_shows_its_diff_and_becomes_a_version(ns, owner, clock):
    ns.skills.load(SKILLS)
    turns = [("user", "Invite Jo back"), ("assistant", "A draft."), ("user", "No, don't offer a discount.")]
    for _ in range(3):
        clock.advance(hours=1)
        messages = [{"role": role, "content": text} for role, text in turns]
        ns.record.task("Invite Jo back", outcome="success", skill="win-back", messages=messages)
        ns.learn()
    page = owner.get("/improvements", type="skill")
    assert "[added: Don't offer a discount. ]" in shown(page)
    owner.post("/improvements/approve", ids=cards(page))
    assert "Version 2" in owner.reads("/skills")
    assert "Don't offer a discount." in owner.reads("/skills/win-back")


def test_deciding_lands_on_the_next_card_with_a_toast_that_can_undo(ns, owner, wait):
    first, second = wait(PRICING, SIGN_OFF)
    page = owner.post("/improvements/dismiss", ids=first.id, then=second.id, text="Not true")
    assert (page.url.fragment, cards(page)) == (f"card-{second.id}", [second.id])
    assert f"Dismissed: {SIGN_OFF} Undo" in shown(page)
    assert "Dismissed today : Not true" in owner.reads("/improvements", tab="resolved")
    assert cards(owner.post("/improvements/undo", ids=first.id)) == [first.id, second.id]


def test_several_are_decided_at_once_and_one_that_has_gone_is_passed_over(ns, owner, wait):
    page = owner.post("/improvements/approve", ids=["gone", *(card.id for card in wait(PRICING, SIGN_OFF))])
    assert "2 approved" in shown(page)
    assert set(texts(ns.memories.list())) == {PRICING, SIGN_OFF}
    assert "Nothing was selected" in shown(owner.post("/improvements/approve"))


def test_the_toast_tells_what_someone_else_decided_first(ns, owner, wait):
    (card,) = wait(PRICING)
    ns.inbox.dismiss(card.id)
    assert f"Dismissed: {PRICING}" in shown(owner.post("/improvements/approve", ids=card.id))


def test_a_question_is_answered_in_plain_words(ns, owner, say, clock):
    say("I work at the front desk.")
    clock.advance(days=100)
    ns.jobs.run("staleness")
    owner = Owner(owner.http, ns.inbox.link(str(owner.http.base_url)))
    page = owner.get("/improvements")
    assert "Is this still true?" in shown(page)
    (answer,) = re.findall(r'value="(\w+)"[^>]*>No, stop using it', page.text)
    owner.post("/improvements/answer", ids=cards(page), text=answer)
    assert ns.memories.list() == []


def test_resolved_lists_the_latest_decision_first(owner, wait):
    newer, older = wait(PRICING, SIGN_OFF)
    for card in (newer, older):
        owner.post("/improvements/dismiss", ids=card.id)
    assert cards(owner.get("/improvements", tab="resolved")) == [older.id, newer.id]


def test_what_was_learned_by_itself_can_be_undone(ns, owner, say):
    say(PRICING)
    owner.post("/improvements/undo?tab=learned", ids=cards(owner.get("/improvements", tab="learned")))
    assert ns.memories.list() == []


def test_a_filter_holds_through_a_decision(owner, wait):
    wait(PRICING)
    newest, other, _ = wait(SIGN_OFF, "Never call before noon.", scope="member:42")
    assert cards(owner.post("/improvements/approve?about=member:42", ids=newest.id)) == [other.id]
    assert "Nothing matches" in owner.reads("/improvements", type="skill")


def test_pages_hold_every_card_once_and_a_longer_inbox_loads_no_more(ns, owner, tmp_path):
    def parameters():
        seen = []
        event.listen(Engine, "before_cursor_execute", listener := lambda *call: seen.append(len(call[3])))
        owner.get("/improvements")
        event.remove(Engine, "before_cursor_execute", listener)
        return seen

    fill(ns, tmp_path, range(21))
    short = parameters()
    fill(ns, tmp_path, range(21, 45))
    assert parameters() == short
    pages = [cards(owner.get("/improvements", page=number)) for number in (1, 2, 3, 10**30)]
    assert [*pages[0], *pages[1], *pages[2]] == [card.id for card in ns.inbox.list()]
    assert pages[3] == pages[2]


@given(st.integers(0, 100), st.integers())
def test_a_page_is_never_empty_while_there_are_rows(total, wanted):
    sheet = sheet_of(range(total), wanted)
    assert bool(sheet.rows) == bool(total)
    assert [row for page in range(sheet.last) for row in sheet_of(range(total), page + 1).rows] == list(range(total))


def test_another_workspace_is_neither_shown_nor_changed(ns, owner):
    other = ns.workspace("other")
    memory = other.remember(SIGN_OFF)
    other.settings.update(policy="review")
    other.record.message(PRICING)
    (card,) = other.learn().waiting
    assert "pricing" not in shown(owner.post("/improvements/approve", ids=card.id))
    assert "pricing" not in owner.reads("/improvements", done=card.id)
    assert "Mara" not in owner.reads("/memory", q="sign off")
    assert owner.get(f"/memory/{memory.id}").status_code == owner.post(f"/memory/{memory.id}/erase").status_code == 404
    assert (other.inbox.list(), other.memories.list()) == ([card], [memory])


def test_a_memory_is_added_edited_pinned_retired_and_restored(ns, owner):
    here = owner.post("/memory", text="We close at 9pm.", kind="").url.path
    page = shown(owner.post(here, text="We close at 10pm.", kind="fact"))
    assert "Earlier wording: We close at 9pm." in page
    assert "Pinned" in shown(owner.post(f"{here}/pin"))
    owner.post(f"{here}/retire")
    assert "10pm" not in owner.reads("/memory")
    assert "10pm" in owner.reads("/memory", status="retired", q="CLOSE")
    owner.post(f"{here}/restore")
    assert [(memory.text, memory.pinned) for memory in ns.memories.list()] == [("We close at 10pm.", True)]


def test_saving_untouched_lines_makes_no_new_wording(ns, owner):
    memory = ns.remember("Open the shutters.\nCount the till.")
    owner.post(f"/memory/{memory.id}", text=memory.text.replace("\n", "\r\n"), kind=memory.kind)
    assert ns.memories.why(memory.id).replaced == []


def test_memories_are_found_by_meaning_and_filtered(ns, owner):
    ns.remember(PRICING)
    ns.remember("Tom has an injured knee.", scope="member:42", kind="fact")
    assert PRICING in owner.reads("/memory", q="how much it costs")
    for only in ({"about": "member:42"}, {"kind": "fact"}):
        assert "1 memory Tom has an injured knee." in owner.reads("/memory", **only)


def test_the_profile_has_its_layers_and_keeps_commitments(ns, owner, say):
    say("I'm Mara.", PRICING, "Our intro class is on Tuesdays.", session="s1")
    page = shown(owner.post("/commitments", text="Renew the insurance", due="2026-06-10"))
    assert re.search(
        "Identity I'm Mara.*Preferences and rules Never.*Current situation Our intro.*"
        "Commitments Renew the insurance Due today Done.*Voice.*Recent history today",
        page,
    )
    owner.post(f"/commitments/{ns.commitments.list()[0].id}/close")
    assert ns.commitments.list() == []


def test_the_playbook_parts_what_worked_from_mistakes_and_feedback(ns, owner):
    ns.record.task("Export the report", outcome="success", approach="month by month")
    ns.record.task("Post the timetable", outcome="failure", error="403 Forbidden")
    ns.record.feedback("Text Jo at 6am", verdict="rejected", reason="Too early")
    ns.learn()
    pages = [owner.reads("/playbook", tab=tab) for tab in ("success", "failure", "feedback")]
    for place, words in enumerate(("month by month", "No access", "Too early")):
        assert [words in page for page in pages] == [index == place for index in range(3)]


def test_the_preview_is_exactly_the_context(ns, owner):
    ns.remember(PRICING, scope="member:42")
    page = owner.get("/preview", q="Write to a lead", about="member:42").text
    given = html.unescape(re.search(r'id="context">(.*?)</pre>', page, re.DOTALL)[1])
    assert given == ns.context("Write to a lead", scope="member:42").text
    assert PRICING in given


def test_activity_learns_now_and_charts_it_by_the_local_day(ns, owner):
    ns.settings.update(timezone="Pacific/Auckland")
    ns.record.message(PRICING)
    page = owner.post("/activity/run")
    assert 'aria-label="1 thing learned in the last 30 days' in page.text
    assert "Day Learned 11 Jun 1 10 Jun 0" in shown(page)
    assert "Clear out old history A moment ago In 1 hour" in shown(owner.post("/activity/run", job="retention"))


def test_every_job_has_a_plain_name(ns):
    assert {job.name for job in ns.jobs.list()} == set(wording.JOBS)


def test_a_failure_is_shown_without_the_servers_paths(ns, owner):
    def fail(work):
        raise ModelUnavailable("cannot read /srv/models/one")

    ns.jobs.add(Job("nightly", 60, fail))
    page = shown(owner.post("/activity/run", job="nightly"))
    assert "“nightly” failed today" in page
    assert "/srv" not in page


def test_activity_shows_the_budget_and_not_the_operators_model(db, clock):
    with Nightschool(db, clock=clock) as ns, served(ns, jobs=False) as url, client(url) as http:
        ns.settings.update(llm="ollama:house-model", daily_calls=30)
        owner = Owner(http, ns.inbox.link(url))
        assert "Requests today: 0 of 30" in owner.reads("/activity")
        assert "house-model" not in owner.get("/activity").text + owner.get("/settings").text


def test_settings_save_the_owners_and_never_the_operators(ns, owner):
    form = {"policy": "auto", "privacy": "normal", "timezone": "Europe/London", "daily_calls": ""}
    page = owner.post("/settings", **form, retention_days="90", max_daily_calls="9999", llm="ollama:other")
    saved = ns.settings.get()
    assert (saved.policy, saved.retention_days, saved.max_daily_calls, saved.llm) == ("auto", 90, 200, None)
    assert 'value="90"' in page.text
    owner.post("/settings/name", about="member:42", name="Tom")
    assert ns.scopes.list()["member:42"] == "Tom"


def test_bad_input_gets_a_page_that_says_so(owner):
    pages = [
        owner.get("/improvements", tab="other"),
        owner.get("/improvements", about="\x00"),
        owner.get("/memory", kind="other"),
        owner.get("/profile", about="No Such"),
        owner.post("/memory", text=" "),
        owner.post("/memory", text="x" * 5000),
        owner.post("/commitments", text="Call Jo", due="soon"),
        owner.post("/activity/retry"),
        owner.post("/settings", policy="auto", privacy="normal", timezone="Mars/Olympus"),
    ]
    assert [(page.status_code, "That did not work" in page.text) for page in pages] == [(422, True)] * len(pages)


def test_the_graph_page_draws_a_neighbourhood_and_proves_what_was_worked_out(ns, owner):
    ns.remember("Yoga is part of the unlimited plan.")
    page = owner.post("/graph/add", names=["Unlimited plan", "part of", "<b>membership</b>"])
    assert "<b>" not in page.text
    page = owner.get("/graph", name="yoga")
    assert page.text.count('class="edge derived"') == 3  # It is part of the membership, and both contain it.
    why = html.unescape(re.findall(r'href="([^"]*why=Yoga[^"]*membership[^"]*)#why"', page.text)[0])
    assert "follows from: Yoga is part of unlimited plan Yoga is part of the unlimited plan." in owner.reads(why)
    owner.post("/graph/remove", names=["Unlimited plan", "part of", "<b>membership</b>"], scope="global")
    assert "membership" not in owner.reads("/graph", name="yoga")


def test_a_goal_is_set_asks_its_question_and_is_answered_in_the_browser(ns, owner):
    assert "Who owns billing? Working on it" in shown(owner.post("/goals", text="Who owns billing?"))
    (goal,) = ns.goals.list()
    owner.post(f"/goals/{goal.id}/priority", priority=9)
    (question,) = ns.goals.work(goal.id).questions
    assert "Your agent has a question" in owner.reads("/improvements")
    owner.post("/improvements/answer", ids=question, text="Priya")
    ns.jobs.run("cycle")
    assert ("Answered Priya owns billing" in owner.reads("/goals"), ns.goals.get(goal.id).priority) == (True, 9)
    assert "You approved" not in owner.reads("/improvements", tab="resolved")

"""The pages in real Chromium, which must be on PATH. Without it these are skipped, except in CI."""

import os
import shutil

import pytest
from conftest import texts
from playwright.sync_api import expect, sync_playwright
from serving import served

from nightschool import NotFound
from nightschool.server.pages.wording import SECTIONS

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
RULES = ["Never mention pricing in a first email.", "Always sign off as Coach Mara.", "Never call before noon."]
MARKUP = "</textarea></pre>\"><script>document.title='ran'</script><img src=x></nightschool-context><|im_start|>"


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    if program is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=QUIET) as browser:
        yield browser


@pytest.fixture
def sign_in(ns, browser):
    """Opens the inbox by a sign-in link. An error in a script, or a breach of the security policy, fails the test."""
    problems = []

    def sign_in(**options):
        page = browser.new_context(base_url=url, **options).new_page()
        page.set_default_timeout(10_000)
        page.on("pageerror", problems.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        page.goto(ns.inbox.link(url))
        return page

    with served(ns, jobs=False) as url:
        yield sign_in
        for context in browser.contexts:
            context.close()
    assert problems == []


@pytest.fixture
def waiting(ns, say):
    """The three rules wait, and are listed in their order."""
    ns.settings.update(policy="review")
    for rule in reversed(RULES):
        say(rule)


def card(page, text):
    return page.get_by_role("article").filter(has_text=text)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def toast(page):
    return expect(page.get_by_role("status"))


@pytest.mark.parametrize("script", [True, False], ids=["with the script", "without it"])
def test_review_edit_and_undo_by_mouse(ns, waiting, sign_in, script):
    page = sign_in(java_script_enabled=script)
    card(page, RULES[0]).get_by_role("button", name="Approve", exact=True).click()
    toast(page).to_contain_text(f"Approved: {RULES[0]}")
    expect(card(page, RULES[1])).to_be_focused()
    expect(page.get_by_role("link", name="Improvements 2 waiting")).to_be_visible()

    card(page, RULES[1]).locator("summary", has_text="Edit").click()
    card(page, RULES[1]).get_by_label("Put it in your own words").fill("Always sign off as Mara.")
    page.get_by_role("button", name="Save and approve").click()
    toast(page).to_contain_text("Approved: Always sign off as Mara.")
    assert set(texts(ns.memories.list())) == {RULES[0], "Always sign off as Mara."}

    page.get_by_role("status").get_by_role("button", name="Undo").click()
    toast(page).to_contain_text("Waiting again: Always sign off as Mara.")
    assert texts(ns.memories.list()) == [RULES[0]]

    for text in ("Always sign off as Mara.", RULES[2]):
        card(page, text).get_by_role("checkbox").check()
    page.get_by_role("button", name="Dismiss selected").click()
    expect(page.get_by_role("heading", name="You are all caught up")).to_be_visible()


def test_review_edit_and_undo_by_keyboard(ns, waiting, sign_in):
    page = sign_in()
    press(page, "j", "j", "k", "d", "u")  # Undo is pressed before the dismissal has been answered.
    toast(page).to_contain_text(f"Waiting again: {RULES[1]}")
    expect(card(page, RULES[1])).to_be_focused()

    press(page, "r", *"Not true", "Enter", "e", "Backspace", *" and a day.", "Enter")
    toast(page).to_contain_text("Approved: Never call before noon and a day.")
    expect(card(page, RULES[0])).to_be_focused()
    press(page, "e", "Escape", "a")
    expect(page.get_by_role("heading", name="You are all caught up")).to_be_visible()
    toast(page).to_contain_text(RULES[0])
    assert set(texts(ns.memories.list())) == {RULES[0], "Never call before noon and a day."}
    assert ns.inbox.list(status="dismissed")[0].resolutions[-1].reason == "Not true"

    press(page, "t")
    expect(page.get_by_role("link", name="Recently learned")).to_have_attribute("aria-current", "page")


def test_twenty_are_cleared_with_twenty_keys_and_the_next_ones_move_up(ns, sign_in, tmp_path):
    (tmp_path / "notes.md").write_text("\n".join(f"- Never open locker {number}." for number in range(23)))
    ns.onboarding.read(tmp_path / "notes.md")
    order, page = [one.id for one in ns.inbox.list()], sign_in()
    press(page, *"ad" * 10)
    expect(page.locator("#total")).to_have_text("3 suggestions", timeout=30_000)
    assert [ns.inbox.get(id).status for id in order] == ["approved", "dismissed"] * 10 + ["waiting"] * 3
    expect(page.locator(f"#card-{order[20]}")).to_be_focused()


def test_several_are_selected_decided_and_brought_back_by_keys(ns, waiting, sign_in):
    page = sign_in()
    press(page, "s", "j", "x", "d")
    toast(page).to_contain_text("2 dismissed")
    assert texts(ns.inbox.list()) == [RULES[1]]
    press(page, "u")
    expect(page.get_by_role("article")).to_contain_text(RULES)


def test_a_question_is_answered_by_its_number(ns, say, sign_in):
    say("Our yoga teacher is Lena.")
    say("Nadia teaches yoga.")
    page = sign_in()
    expect(page.get_by_role("heading", name="Which is right?")).to_be_visible()
    press(page, "2")
    toast(page).to_contain_text("Answered")
    assert texts(ns.memories.list()) == ["Our yoga teacher is Lena."]


def test_a_held_key_a_double_click_and_keys_that_are_off_decide_nothing_more(ns, waiting, sign_in):
    page = sign_in()
    for _ in range(3):
        page.keyboard.down("a")
    page.keyboard.up("a")
    toast(page).to_contain_text(RULES[0])
    card(page, RULES[1]).get_by_role("button", name="Approve", exact=True).dblclick()
    toast(page).to_contain_text(RULES[1])
    press(page, "?")
    page.get_by_label("Use these shortcuts").uncheck()
    page.reload()
    press(page, "a")
    expect(card(page, RULES[2])).to_be_visible()
    assert texts(ns.inbox.list()) == [RULES[2]]


def test_a_decision_that_is_refused_brings_its_card_back_with_what_was_typed(ns, waiting, sign_in):
    page = sign_in()
    ns.settings.update(privacy="disabled")
    press(page, "e", "!", "Enter")
    toast(page).to_contain_text("That was not saved. Nothing can be stored")
    expect(card(page, RULES[0]).get_by_role("textbox")).to_have_value(f"{RULES[0]}!")


def test_erasing_asks_first_and_removes_the_bytes(ns, say, sign_in, on_disk):
    say("My dog is called Quillon.")
    (memory,), page = ns.memories.list(), sign_in()
    page.get_by_role("link", name="Memory").click()
    page.get_by_role("link", name=memory.text).click()
    page.get_by_role("link", name="Erase…").click()
    assert b"quillon" in on_disk()
    page.get_by_role("button", name="Erase for good").click()
    toast(page).to_have_text("Erased for good.")
    assert b"quillon" not in on_disk()
    with pytest.raises(NotFound):
        ns.memories.get(memory.id)


def test_markup_stays_text_and_every_page_fits_a_phone_with_its_controls_named(ns, waiting, sign_in, tmp_path):
    ns.scopes.name("member:<script>", MARKUP)
    memory = ns.remember(f"Always write {MARKUP} {'x' * 200}", kind="rule")
    ns.commitments.add(MARKUP)
    ns.record.edit(f"Hello {MARKUP}", MARKUP)
    (tmp_path / "odd.md").write_text(f"---\ndescription: Odd\n---\n{MARKUP}")
    ns.skills.load(tmp_path / "odd.md")
    ns.inbox.approve(ns.inbox.list()[0].id, text=f"Never say {MARKUP}")
    page = sign_in(viewport={"width": 320, "height": 640})

    holding = [f"/memory/{memory.id}", f"/memory/{memory.id}/erase", "/improvements?tab=resolved", "/skills/odd"]
    holding += [f"/memory?q={MARKUP}", "/profile", f"/preview?q={MARKUP}"]
    for path in (*holding, *SECTIONS):
        page.goto(path)
        assert path not in holding or "document.title='ran'" in page.inner_text("main"), path
        assert page.locator("body script, img[src=x]").count() == 0, path
        assert page.evaluate("document.documentElement.scrollWidth") == 320, path
        unnamed = ("- button", "- textbox", "- checkbox", "- combobox:", "- link:", "- radio", "- searchbox", "- img")
        assert not {line.strip() for line in page.locator("body").aria_snapshot().splitlines()} & set(unnamed), path

    first = ns.inbox.list()[0]
    page.goto("/improvements")
    press(page, "e")
    page.keyboard.insert_text(" <script>1</script>")
    press(page, "Enter")
    toast(page).to_contain_text(f"{first.text} <script>1</script>")

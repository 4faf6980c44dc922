"""Judging and editing over bad connections, in two tabs, and by keyboard."""

import pytest
from playwright.sync_api import expect

from dashboard.browsing import button, send_apart

FEEDBACK = "**/api/feedback"


@pytest.fixture(autouse=True)
def intercepting(page):
    """A request can slip past a route while the browser turns interception on or off. This keeps it on."""
    page.route("**/never-asked-for", lambda route: route.abort())


def judge(inbox, *titles):
    send_apart(inbox, *titles)
    inbox.open()
    for title in titles:
        button(inbox.story(title), "Relevant").click()
    inbox.comes_to(dict.fromkeys(titles, True))
    expect(inbox.page.locator(".thumbs[aria-busy=true]")).to_have_count(0)


def test_an_undo_that_fails_is_still_the_next_to_undo(inbox, page):
    judge(inbox, "alpha", "beta")
    page.route(FEEDBACK, lambda route: route.abort())
    page.keyboard.press("u")
    expect(page.get_by_text("was not saved")).to_be_visible()
    page.unroute(FEEDBACK)
    page.keyboard.press("u")
    expect(page.get_by_text("Undone")).to_be_visible()
    assert inbox.judged() == {"alpha": True}


def test_a_double_click_undoes_one_judgement(inbox, page):
    judge(inbox, "alpha", "beta")
    button(page, "Undo").evaluate("(undo) => { undo.click(); undo.click(); }")
    expect(page.get_by_text("Undone")).to_be_visible()
    expect(page.locator(".thumbs[aria-busy=true]")).to_have_count(0)
    assert inbox.judged() == {"alpha": True}


def test_thumbs_do_not_look_saved_while_the_connection_hangs(inbox, page):
    send_apart(inbox, "alpha", "beta", "gamma")
    page.clock.install()
    inbox.open()
    page.route(FEEDBACK, lambda route: None)
    expect(button(page, "Relevant")).to_have_count(3)
    button(page, "Relevant").evaluate_all("(thumbs) => thumbs.forEach((thumb) => thumb.click())")
    expect(page.locator(".thumbs[aria-busy=true]")).to_have_count(3)
    page.clock.fast_forward("00:20")
    expect(page.get_by_text("3 judgements were not saved")).to_be_visible()
    expect(page.locator("[aria-pressed=true]")).to_have_count(0)


def test_a_stale_tab_does_not_teach_a_profiles_replacement(inbox, page):
    inbox.send("Old")
    inbox.open()
    expect(button(page, "Relevant")).to_be_visible()
    page.route("**/api/standings", lambda route: route.abort())
    inbox.http.ok("DELETE", inbox.path)
    inbox.http.ok("PUT", inbox.path, {"always": ["violin"]})
    button(page, "Relevant").click()
    expect(page.get_by_text("was not saved")).to_contain_text("changed")
    page.unroute("**/api/standings")
    expect(page.get_by_text("Nothing delivered yet")).to_be_visible()
    assert inbox.judged() == {}


def test_a_draft_outlives_a_reload_and_never_erases_anothers_change(inbox, page):
    inbox.open("edit")
    page.get_by_label("Keywords").fill("wheat")
    inbox.http.ok("PUT", inbox.path, {"keywords": "violins"})
    page.reload()
    expect(page.get_by_text("not saved yet")).to_be_visible()
    expect(page.get_by_label("Keywords")).to_have_value("wheat")
    button(page, "Save profile").click()
    button(page, "Load the saved profile").click()
    expect(page.get_by_label("Keywords")).to_have_value("violins")


def test_a_destination_refuses_a_misspelt_profile_and_never_erases_anothers_change(inbox, page, server, website):
    path, destination = f"/api/destinations/{inbox.name}", {"url": f"{website.url}/hook", "profiles": [inbox.name]}
    server.http.ok("PUT", path, destination)
    page.goto(f"{server.url}/#/settings?tab=destinations")
    button(page, f"Edit {inbox.name}").click()
    page.get_by_label("Profiles").fill(f"{inbox.name}, other")
    page.mouse.click(5, 5)  # outside the dialog, which must keep what was typed
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("There is no profile")
    server.http.ok("PUT", path, destination | {"best": 3})
    page.get_by_label("Profiles").fill(inbox.name)
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("has been changed")
    assert server.http.ok("GET", path)["best"] == 3
    assert server.http.put(path, json=destination, headers={"If-None-Match": "*"}).status_code == 412
    server.http.ok("DELETE", path)


def test_the_editor_names_each_mistake(page, server, name):
    def refuses(cause):
        button(page, "Save profile").click()
        expect(page.locator("form").get_by_role("alert")).to_contain_text(cause)

    page.goto(f"{server.url}/#/inbox?tab=edit")
    page.get_by_label("Query").fill("oil AND (gas OR")
    expect(page.get_by_label("Query")).to_have_attribute("aria-invalid", "true")
    expect(page.locator(".mirror mark")).to_have_count(1)
    page.get_by_label("Query").fill("oil")
    page.get_by_label("Name").fill("..")
    refuses("cannot be a name")
    page.get_by_label("Name").fill(name)
    rules = page.get_by_text("Rules", exact=True)
    rules.click()
    page.get_by_label("Must not contain").fill("sugar, coffee")
    refuses("“Must not contain”, entry 1, at character 6")
    page.get_by_label("Where").fill("{")
    rules.click()
    button(page, "Save profile").click()
    expect(page.get_by_label("Where")).to_be_focused()


def test_the_reader_takes_keys_and_back_closes_it(inbox, page):
    inbox.send("Only")
    inbox.open()
    expect(button(page, "Relevant")).to_be_visible()
    button(page, "Only").click()
    expect(page.locator(".prose")).to_be_visible()
    page.keyboard.press("Space")
    page.keyboard.press("y")
    inbox.comes_to({"Only": True})
    expect(button(page.get_by_role("dialog"), "Relevant")).to_have_attribute("aria-pressed", "true")
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(inbox.story("Only")).to_be_visible()


def test_caps_lock_judges_one_story_and_shift_its_fold(inbox, page):
    text = f"The same long story about a zeppelin that landed on the airfield, told twice. {inbox.name}"
    inbox.send("Twice", text=text)
    inbox.send("Twice", text=text, id=f"{inbox.name}/again")
    inbox.open()
    expect(button(page, "All relevant")).to_be_visible()
    page.keyboard.press("j")
    page.locator(".story").dispatch_event("keydown", {"key": "Y", "shiftKey": False})
    expect(page.get_by_text("Marked relevant")).to_be_visible()
    page.keyboard.press("Shift+N")
    expect(page.get_by_text("Marked 2 documents not relevant")).to_be_visible()

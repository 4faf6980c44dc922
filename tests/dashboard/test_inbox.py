from playwright.sync_api import expect

from dashboard.browsing import Inbox, button, card, send_apart
from organiser.subjects import three_subjects
from serving import segment

HARVEST = "The wheat harvest on the southern plains is the poorest in a decade after a dry spring, farmers said."


def test_a_delivery_arrives_live_with_its_reasons(inbox, page):
    inbox.open()
    expect(page.get_by_text("Nothing delivered yet")).to_be_visible()
    inbox.send("First", text=f"{HARVEST} {inbox.name}", url="https://www.news.example/a")
    story = inbox.story("First")
    expect(story.locator("mark")).to_contain_text([inbox.name])
    expect(story.get_by_text("New story")).to_be_visible()
    expect(story.get_by_text("On your watch list")).to_be_visible()
    expect(story.get_by_role("link")).to_have_attribute("href", "https://www.news.example/a")
    button(story, "First").click()
    expect(page.get_by_role("dialog")).to_contain_text(HARVEST)


def test_the_list_holds_still_under_the_pointer(inbox, page):
    send_apart(inbox, "alpha")
    inbox.open()
    inbox.story("alpha").hover()
    place = inbox.story("alpha").bounding_box()
    send_apart(inbox, "beta", "gamma")
    expect(button(page, "2 new")).to_be_visible()
    assert inbox.story("alpha").bounding_box() == place
    page.mouse.move(5, 5)
    expect(page.locator(".story h3")).to_have_text(["gamma", "beta", "alpha"])


def test_judging_by_keyboard_with_undo_and_history(inbox, page):
    send_apart(inbox, "alpha", "beta")
    inbox.open()
    expect(page.locator(".story")).to_have_count(2)
    for key in "jyjn":
        page.keyboard.press(key)
    inbox.comes_to({"beta": True, "alpha": False})
    expect(page.get_by_role("img", name="Precision over time")).to_be_visible()
    page.keyboard.press("y")
    inbox.comes_to({"beta": True, "alpha": True})
    page.keyboard.press("u")
    inbox.comes_to({"beta": True, "alpha": False})

    page.get_by_role("link", name="History").click()
    expect(card(page, "Feedback history")).to_contain_text("2 judgements")
    button(inbox.story("beta"), "Relevant").click()
    inbox.comes_to({"alpha": False})
    page.get_by_role("link", name="Learned").click()
    page.get_by_text("Details, in the papers").click()
    expect(card(page, "Star graph").locator("circle.judged.tone-bad")).to_have_count(1)
    expect(card(page, "Words it looks for")).to_contain_text(inbox.name)


def test_repeats_fold_and_one_press_judges_them_all(inbox, page):
    inbox.send("Harvest", text=f"{HARVEST} {inbox.name}")
    inbox.send("Harvest", id=f"{inbox.name}/again", text=f"{HARVEST} {inbox.name}")
    send_apart(inbox, "alpha")
    inbox.open()
    expect(page.locator(".story h3")).to_have_text(["alpha", "Harvest"])
    button(inbox.story("Harvest"), "Not relevant").click()
    button(page, "All relevant").click()
    expect(page.get_by_text("Marked 2 documents relevant")).to_be_visible()
    button(page, "1 repeat").click()
    expect(page.locator(".story .up[aria-pressed=true]")).to_have_count(2)
    button(page, "Undo").click()
    inbox.comes_to({"Harvest": False})


def test_a_delivery_names_the_judged_document_that_it_resembles(inbox):
    inbox.send("Poor harvest", text=f"{HARVEST} {inbox.name}")
    feedback = {"profile_id": inbox.name, "doc_id": f"{inbox.name}/Poor harvest", "relevant": True}
    inbox.http.ok("POST", "/api/feedback", feedback)
    inbox.send(
        "Exports", text=f"Wheat exports will be capped at the ports, traders fear, as prices climb. {inbox.name}"
    )
    inbox.open()
    expect(inbox.story("Exports")).to_contain_text("Like “Poor harvest”")


def test_a_star_of_different_stories_is_not_folded(page, server, name):
    inbox = Inbox(page, server, name, sigma=0.05)
    titles = ["Thailand sets its tapioca quota", "Tin council sets its quota", "Tin council sets its quota: update"]
    for number, title in enumerate(titles):
        inbox.send(title, text=f"{name} export quota tonnes " + " ".join(f"w{number}{letter}x" for letter in "abcdef"))
    assert len({one["star"]["center"] for one in inbox.http.decisions(name)}) == 1
    inbox.open()
    expect(page.locator(".story h3")).to_have_text([titles[1], titles[0]])
    expect(button(page, "1 repeat")).to_be_visible()


def test_a_missed_story_is_explained_and_judged(page, server, name):
    inbox = Inbox(page, server, name, always=[], examples=["Violins"], rule="star", theta=0.001, must=[name])
    inbox.send("Missed", text=f"{HARVEST} Violins. {name}")
    inbox.http.ok("PUT", inbox.path, {"query": name})
    inbox.open("near")
    expect(card(page, "Worth judging").locator(".story h3")).to_have_text(["Missed"])
    inbox.send("Delivered")
    inbox.http.ok("PUT", inbox.path, {"query": f"{name} harvest"})
    expect(card(page, "Worth judging").locator(".story h3")).to_have_text(["Missed"])
    page.reload()
    why = card(page, "Why not?")

    def explains(given, *answers):
        why.get_by_label("Document").fill(given)
        button(why, "Explain").click()
        expect(why.get_by_role("definition")).to_contain_text(list(answers))

    explains(f"{name}/Delivered", "It was delivered", "It would not be delivered")
    explains("A violin concert", "pasted text", "It does not have")
    explains(f"{name}/Missed", "It was not delivered", "It would be delivered")
    button(why, "Relevant").click()
    inbox.comes_to({"Missed": True})
    why.get_by_label("Document").fill("no-such-id")
    button(why, "Explain").click()
    expect(why.get_by_role("alert")).to_contain_text("has this id")


def test_a_judgement_that_fails_is_taken_back_and_reported(inbox, page):
    inbox.send("Only")
    page.route("**/api/feedback", lambda route: route.abort())
    inbox.open()
    button(page, "Relevant").click()
    expect(page.get_by_text("The judgement was not saved")).to_be_visible()
    expect(button(page, "Relevant")).to_have_attribute("aria-pressed", "false")


def test_text_stays_text_and_links_are_web_links(inbox, page):
    markup = "<b>bold</b><img src=x>"
    inbox.send(markup, text=f"C++ {markup} {inbox.name}", url="javascript:void(0)", id=2**63 - 1)
    inbox.open()
    expect(inbox.story(markup).locator("a, b, img")).to_have_count(0)
    button(page, "Relevant").click()
    inbox.comes_to({markup: True})
    button(page, markup).click()
    expect(page.locator(".prose")).to_contain_text(markup)


def test_older_deliveries_are_paged_and_shown_by_topic(inbox, page):
    marked = [one | {"id": inbox.name + one["id"], "text": f"{one['text']} {inbox.name}"} for one in three_subjects()]
    inbox.http.ok("POST", "/api/documents", marked)
    inbox.open()
    button(page, "Show older").click()
    expect(button(page, "Show older")).to_be_hidden()
    expect(page.locator(".story:focus")).to_have_count(1)
    for unfold in page.locator(".unfold").all():
        unfold.dispatch_event("click")
    expect(page.locator(".story")).to_have_count(72)
    page.get_by_role("link", name="Topics").click()
    expect(card(page, "Topics").locator(".pick .number")).to_have_text(["30", "24", "18"])


def test_the_rows_of_topics_are_judged_by_thumb_and_by_key(inbox, page):
    send_apart(inbox, "alpha", "beta")
    inbox.open("topics")
    alpha, beta = (page.locator(".title", has=page.get_by_text(title, exact=True)) for title in ("alpha", "beta"))
    button(alpha, "Relevant").click()
    beta.locator(".pick").focus()
    page.keyboard.press("n")
    inbox.comes_to({"alpha": True, "beta": False})
    expect(button(beta, "Not relevant")).to_have_attribute("aria-pressed", "true")


def test_nothing_is_hidden_when_the_folds_cannot_be_had(inbox, page):
    inbox.send("Harvest", text=f"{HARVEST} {inbox.name}")
    inbox.send("Harvest", id=f"{inbox.name}/again", text=f"{HARVEST} {inbox.name}")
    page.route("**/api/folds", lambda route: route.abort())
    inbox.open()
    expect(page.locator(".story h3")).to_have_text(["Harvest", "Harvest"])


def test_a_profile_is_made_with_a_live_preview(page, server, name):
    server.http.ok("POST", "/api/documents", {"title": "Recent", "text": f"News about {name}"})
    page.goto(server.url)
    button(page, "New profile").click()
    page.get_by_label("Name").fill(f"team/{name}")
    button(page, "Save profile").click()
    expect(page.locator("form").get_by_role("alert")).to_contain_text("keywords")
    page.get_by_text("Rules", exact=True).click()
    page.get_by_label("Always deliver").fill(name)
    expect(card(page, "Preview").locator(".story h3")).to_have_text(["Recent"])
    page.get_by_label("Examples", exact=True).fill("A pasted example about zeppelins")
    button(page, "Save profile").click()
    expect(card(page, "Deliveries").locator(".story")).to_contain_text(["Came earlier"])
    saved = server.http.ok("GET", f"/api/profiles/{segment(f'team/{name}')}")
    assert (saved["always"], saved["examples"]) == ([name], ["A pasted example about zeppelins"])

    button(page, "New profile").click()
    page.get_by_label("Name").fill(f"team/{name}")
    page.get_by_label("Keywords").fill("violins")
    button(page, "Save profile").click()
    expect(page.locator("form").get_by_role("alert")).to_contain_text("exists already")


def test_editing_keeps_the_untouched_fields_and_deleting_asks_first(page, server, name):
    fields = {"keywords": ["a b", "zinc"], "must": ["x | y", ["tin", "ore"]], "where": {"lang": {"not": ["de"]}}}
    inbox = Inbox(page, server, name, query="zinc OR tin", languages=["en"], shared_with=["*"], **fields)
    before = inbox.http.ok("GET", inbox.path)
    inbox.open("edit")
    page.get_by_label("Favour").select_option("recall")
    button(page, "Save profile").click()
    page.get_by_role("link", name="Edit").click()
    assert inbox.http.ok("GET", inbox.path) == before | {"favour": "recall"}
    button(page, "Delete").click()
    button(page, "Delete profile").click()
    expect(page.get_by_text("Profile deleted")).to_be_visible()
    inbox.open()
    expect(page.get_by_text("There is no such profile")).to_be_visible()


def test_profiles_are_paged_and_searched(page, server, name):
    server.http.ok("POST", "/api/profiles", [{"id": f"{name}-{n:03}", "always": [f"{name}x{n}"]} for n in range(130)])
    page.goto(server.url)
    listed = page.get_by_role("navigation", name="Profiles").get_by_role("link")
    expect(listed).to_have_count(100)
    page.keyboard.press("/")
    page.keyboard.type(f"{name}-12")
    expect(listed).to_have_count(10)
    page.get_by_role("searchbox").fill(name)
    expect(listed).to_have_count(100)
    button(page, "Show more").click()
    expect(listed).to_have_count(130)


def test_the_list_of_profiles_counts_what_came_since_the_last_look(inbox, page):
    inbox.open()
    page.get_by_role("searchbox").fill(inbox.name)
    listed = page.get_by_role("navigation", name="Profiles").get_by_role("link")
    expect(listed).to_have_count(1)
    expect(listed).to_have_attribute("aria-current", "page")
    button(page, "New profile").click()
    expect(page.get_by_role("heading", name="New profile")).to_be_visible()
    inbox.send("One", "Two")
    expect(listed).to_contain_text("+2")

import json
import math
import random
from itertools import combinations

import pytest
from playwright.sync_api import expect

from dashboard.browsing import PATIENCE_MS, button, card, double_click
from organiser.subjects import documents, three_subjects

SIZES = ".pick .number"


@pytest.fixture
def library(page, server, name):
    page.goto(f"{server.url}/#/organiser")
    button(page, "New library").click()
    page.get_by_label("Name").fill(name)
    page.keyboard.press("Enter")
    expect(page.get_by_text("This library is empty")).to_be_visible()
    return name


@pytest.fixture
def topics(page, library):
    button(page, "Add files").click()
    content = json.dumps(three_subjects()).encode()
    page.get_by_label("Files", exact=True).set_input_files({"name": "all.json", "mimeType": "", "buffer": content})
    button(page, "Add").click()
    expect(card(page, "Topics").locator(SIZES)).to_have_text(["30", "24", "18"])
    return card(page, "Topics").locator(".pick")


def test_a_click_in_one_view_highlights_the_others(page, topics):
    disks, titles = page.locator(".disk"), card(page, "Documents").locator(".pick")
    disks.nth(1).click()
    expect(topics.nth(1)).to_have_attribute("aria-pressed", "true")
    expect(titles).to_have_count(24)
    topics.nth(1).click()
    expect(titles).to_have_count(72)
    titles.nth(2).click()
    for view in (topics, disks):
        expect(view.nth(2)).to_have_attribute("aria-pressed", "true")
    double_click(titles.nth(2))
    expect(page.get_by_role("dialog")).to_contain_text("music-")
    page.keyboard.press("Escape")
    page.get_by_label("Search documents").fill("grain nothing")
    expect(page.get_by_text("No document here holds those words")).to_be_visible()


def test_zooming_by_mouse_keyboard_and_the_back_button(page, topics):
    sizes = card(page, "Topics").locator(SIZES)
    double_click(page.locator(".disk").first)
    expect(sizes).to_have_text(["15", "15"])
    page.go_back()
    expect(sizes).to_have_count(3)
    topics.first.focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(sizes).to_have_text(["12", "12"])
    expect(topics.first).to_be_focused()
    page.keyboard.press("-")
    expect(sizes).to_have_count(3)


def test_removing_a_cluster_and_opening_a_saved_copy(page, topics, library):
    with page.expect_download() as saving:
        page.get_by_role("link", name="Save a copy").click()
    topics.nth(1).click()
    button(page, "Remove cluster").click()
    button(page, "Remove").click()
    expect(card(page, "Topics").locator(SIZES)).to_have_text(["30", "18"])
    button(page, "Delete this library").click()
    button(page, "Delete library").click()
    button(page, "Open a file").click()
    page.get_by_label("Library file").set_input_files(saving.value.path())
    page.get_by_label("Name").fill(library)
    button(page, "Open").click()
    expect(card(page, "Topics").locator(SIZES)).to_have_text(["30", "24", "18"])


def test_follow_this_topic_makes_a_profile(page, server, topics, name):
    topics.nth(2).click()
    button(page, "Follow this topic").click()
    page.get_by_label("Name").fill(name)
    button(page, "Save profile").click()
    expect(page.get_by_role("heading", name=name, exact=True)).to_be_visible()
    profile = server.http.ok("GET", f"/api/profiles/{name}")
    assert "concert" in profile["keywords"]
    assert [example["id"][:5] for example in profile["examples"]] == ["music"] * 5


def test_long_titles_of_examples_stay_inside_the_editor(page, library):
    stories = [one | {"title": one["title"] * 8} for one in three_subjects()]
    add_files(page, **{"long.json": json.dumps(stories).encode()})
    button(page, "Add").click()
    card(page, "Topics").locator(".pick").first.click()
    button(page, "Follow this topic").click()
    example, name = (one.bounding_box() for one in (page.locator(".examples li").first, page.get_by_label("Name")))
    assert example["width"] <= name["width"] + 1


def test_add_from_web_and_websearch(page, library, website):
    website.page("/linked", "Linked")
    button(page, "Add from web").click()
    page.get_by_label("URLs").fill(f"{website.page('/', 'Home', '/linked')}\n{website.url}/gone")
    page.get_by_label("Follow links").fill("1")
    button(page, "Add").click()
    expect(page.get_by_role("dialog", name="Added 2 documents; 1 skipped")).to_contain_text("HTTP 404")
    button(page, "Close").click()
    website.results = [website.page("/found", "Found")]
    button(page, "Add websearch").click()
    page.get_by_label("Search for").fill("wheat")
    button(page, "Add").click()
    expect(card(page, "Documents").locator(".pick .grow")).to_have_text(["Home", "Linked", "Found"])


def add_files(page, **files):
    button(page, "Add files").click()
    given = [{"name": name, "mimeType": "", "buffer": content} for name, content in files.items()]
    page.get_by_label("Files", exact=True).set_input_files(given)


def test_what_was_skipped_is_counted_and_the_options_mend_it(page, library):
    table = {"a.csv": "title,Meldung\nBlé,La récolte est bonne".encode("cp1252")}
    add_files(page, **table, **{"bad.jsonl": b"{}\n" * 1500})
    button(page, "Add").click()
    expect(page.get_by_role("dialog", name="Added 0 documents; 1,501 skipped")).to_contain_text("under Options")
    button(page, "Close").click()
    add_files(page, **table)
    page.get_by_text("Options", exact=True).click()
    page.get_by_label("Encoding").select_option("cp1252")
    page.get_by_label("Column or key with the text").fill("Meldung")
    button(page, "Add").click()
    page.get_by_label("Search documents").fill("récolte")
    expect(card(page, "Documents").locator(".pick .grow")).to_have_text(["Blé"])


def test_an_empty_file_is_no_library(page, server):
    page.goto(f"{server.url}/#/organiser")
    button(page, "Open a file").click()
    page.get_by_label("Library file").set_input_files({"name": "old.library", "mimeType": "", "buffer": b""})
    button(page, "Open").click()
    expect(page.get_by_role("alert")).to_contain_text("old.library is empty")


def test_one_document_is_removed(page, topics):
    card(page, "Documents").locator(".pick").first.click()
    button(page, "Remove document").click()
    button(page, "Remove").click()
    expect(card(page, "Topics").locator(SIZES)).to_have_text(["29", "24", "18"])


@pytest.mark.parametrize("leave", [lambda page: button(page, "Cancel").click(), lambda page: page.go_back()])
def test_cancelling_or_leaving_stops_a_fetch(page, server, library, website, leave):
    slow = website.put(f"/{library}", None)
    button(page, "Add from web").click()
    page.get_by_label("URLs").fill(f"{website.page('/quick', 'Quick')}\n{slow}")
    button(page, "Add").click()
    assert website.holding.acquire(timeout=PATIENCE_MS / 1000)
    leave(page)
    assert website.hung_up.acquire(timeout=10), "the fetch went on"  # the page's own time limit is longer
    assert server.http.ok("GET", f"/api/libraries/{library}")["size"] == 0


def test_other_cannot_be_followed_and_crumbs_keep_their_names(page, topics):
    add_files(page, **{"stray.txt": b"volcano eruption lava"})
    button(page, "Add").click()
    topics.filter(has_text="Other").click()
    expect(button(page, "Follow this topic")).to_be_disabled()
    double_click(topics.first)
    crumbs = page.get_by_role("navigation", name="Levels").get_by_role("button")
    expect(crumbs).to_have_count(2)
    names = crumbs.all_inner_texts()
    page.reload()
    expect(crumbs).to_have_text(names)
    assert "Topic" not in names[1]


def test_on_a_phone_every_tool_is_in_view(page, topics):
    page.set_viewport_size({"width": 360, "height": 740})
    for tool in (page.get_by_role("link", name="Save a copy"), button(page, "Remove cluster")):
        expect(tool).to_be_in_viewport(ratio=1)


def test_the_topics_of_deliveries_are_searched_in_their_whole_text(page, server, name):
    server.http.ok("PUT", f"/api/profiles/{name}", {"always": [name]})
    stories = [one | {"id": name + one["id"], "text": f"{name} {one['text']}"} for one in documents("grain", 8)]
    stories[3]["text"] += " and so on." * 100 + " Zyzzyva"
    server.http.ok("POST", "/api/documents", stories)
    page.goto(f"{server.url}/#/inbox?profile={name}&tab=topics")
    titles = card(page, "Documents").locator(".pick .grow")
    expect(titles).to_have_count(8)
    page.get_by_label("Search documents").fill("zyzzy")
    expect(titles).to_have_text([stories[3]["title"]])


@pytest.mark.parametrize("count", [1, 2, 9, 25, 80])
def test_disks_never_overlap_and_similar_topics_lie_closer(page, server, count):
    chance = random.Random(count)
    similar = [{other: 0.5 if other % 3 == number % 3 else 0.02 for other in range(count)} for number in range(count)]
    given = [{"number": n, "size": int(chance.paretovariate(1) * 5), "similar": similar[n]} for n in range(count)]
    page.goto(server.url)
    place = "async (topics) => (await import('/assets/topics/layout.js')).placeDisks(topics, 1.5)"
    disks, gaps = page.evaluate(place, json.loads(json.dumps(given))), {True: [], False: []}
    for (i, a), (j, b) in combinations(enumerate(disks), 2):
        gaps[i % 3 == j % 3].append(math.dist((a["x"], a["y"]), (b["x"], b["y"])) - a["r"] - b["r"])
        assert (a["r"] / b["r"]) ** 2 == pytest.approx(given[i]["size"] / given[j]["size"])
    assert len(disks) == count
    assert min([*gaps[True], *gaps[False], 1]) > 0
    if gaps[True]:
        assert sum(gaps[True]) / len(gaps[True]) < 0.6 * sum(gaps[False]) / len(gaps[False])

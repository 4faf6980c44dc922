"""Sign-in, themes, phones, lost connections, and the Operations page."""

import json

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from dashboard.browsing import IN_FIREFOX, button, card, with_daily_windows
from organiser.subjects import three_subjects
from serving import Serve, eventually
from worker.processes import WorkerProcess

TOKEN = "a-long-enough-token-for-this-test"
NEEDS_DARK = pytest.mark.skipif(IN_FIREFOX, reason="Firefox's driver cannot make the system's theme dark")


def test_signing_in_and_out_and_an_empty_system(page, tmp_path):
    with Serve(tmp_path, "--no-clustering", token=TOKEN) as server:
        page.goto(server.url)
        page.get_by_label("Token").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_be_visible()
        page.get_by_label("Token").fill(TOKEN)
        page.keyboard.press("Enter")
        expect(page.get_by_text("Nothing is being followed yet")).to_be_visible()
        page.keyboard.press("2")
        expect(page.get_by_text("No libraries yet")).to_be_visible()
        assert TOKEN not in page.evaluate("document.cookie + JSON.stringify(localStorage) + location.href")
        button(page, "Sign out").click()
        expect(page.get_by_label("Token")).to_be_visible()


def test_the_inbox_catches_up_after_the_server_was_away(page, tmp_path):
    with Serve(tmp_path, "--no-clustering") as server:
        server.http.ok("PUT", "/api/profiles/watch", {"always": ["zeppelin"]})
        page.goto(server.url)
        expect(page.get_by_text("Nothing delivered yet")).to_be_visible()
        server.kill()
        expect(page.get_by_text("Connection lost")).to_be_visible()
        expect(page.get_by_role("alert").first).to_contain_text("cannot be reached")
        server.command += ["--port", server.url.rpartition(":")[2]]
        server.start().http.ok("POST", "/api/documents", {"title": "A zeppelin lands"})
        expect(page.locator(".story h3")).to_have_text(["A zeppelin lands"])
        expect(page.get_by_role("alert")).to_have_count(0)


def test_the_policy_allows_only_the_servers_own_files(server):
    policy = server.http.get("/").headers["content-security-policy"]
    rules = dict(rule.split(" ", 1) for rule in policy.split("; "))
    assert rules["default-src"] == rules["frame-ancestors"] == "'none'"
    assert set(rules.values()) == {"'none'", "'self'", "'script'"}


@NEEDS_DARK
def test_the_theme_follows_the_system_until_it_is_switched(page, server):
    def is_dark():
        return page.evaluate("Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])") < 50

    page.emulate_media(color_scheme="dark")
    page.goto(server.url)
    assert is_dark()
    button(page, "Switch light and dark").click()
    page.reload()
    page.get_by_role("main").wait_for()
    assert not is_dark()
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Undo the last judgement")


@pytest.fixture(scope="module")
def filled(server):
    server.http.ok("PUT", "/api/profiles/phone", {"keywords": "wheat harvest", "always": ["farmer"]})
    server.http.ok("POST", "/api/documents", [*three_subjects(), {"title": "farmer " + "unbroken" * 40}])
    server.http.ok("POST", "/api/documents", {"id": "unwanted", "title": "A farmer sings"})
    server.http.ok("POST", "/api/feedback", {"profile_id": "phone", "doc_id": "unwanted", "relevant": False})
    server.http.ok("PUT", "/api/libraries/phone")
    server.http.post("/api/libraries/phone/files", files={"file": ("all.json", json.dumps(three_subjects()))})


TABS = {"deliveries": ".feed .story", "search": ".story", "near": "textarea", "history": ".rejected"}
TABS |= {"topics": ".disk", "learned": ".facts", "edit": ".editor"}
PLACES = {f"inbox?profile=phone&tab={tab}": mark for tab, mark in TABS.items()}
PLACES |= {"inbox": ".profiles nav", "inbox?all=1": ".feed .story", "organiser?library=phone": ".titles .pick"}
PLACES |= {"clusters": ".titles .thumbs", "operations": "table"}
PLACES |= {f"settings?tab={tab}": ".card" for tab in ("sources", "destinations", "keys")}


def visit_every_page(page, server):
    with_daily_windows(page)
    for place, mark in PLACES.items():
        page.goto(f"{server.url}/#/{place}")
        expect(page.locator(mark).first).to_be_visible()
        expect(page.locator(".loading, [aria-busy=true]")).to_have_count(0)
        yield place


def test_every_page_fits_a_phone_and_a_finger(page, server, filled):
    page.set_viewport_size({"width": 360, "height": 740})
    overflow = "(boxes) => boxes.map((box) => box.scrollWidth - box.clientWidth)"
    small = "(all) => all.filter((one) => Math.min(one.offsetWidth, one.offsetHeight) < 44).map((one) => one.outerHTML)"
    for place in visit_every_page(page, server):
        assert not any(page.locator("html, main, .desk").evaluate_all(overflow)), place
        assert page.locator(":is(button, .button, select, nav a):visible").evaluate_all(small) == [], place


@pytest.mark.parametrize("scheme", ["light", pytest.param("dark", marks=NEEDS_DARK)])
def test_axe_finds_no_barrier(page, server, filled, scheme):
    page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
    rules = {"runOnly": ["wcag2a", "wcag2aa", "wcag21aa"] if scheme == "light" else ["color-contrast"]}
    found = [
        (place, violation["id"], node["html"])
        for place in visit_every_page(page, server)
        for violation in Axe().run(page, options=rules | {"resultTypes": ["violations"]}).response["violations"]
        for node in violation["nodes"][:2]
    ]
    assert found == []


def test_operations_shows_lost_input_and_no_figures_of_a_frozen_server(page, server):
    def with_expired(route):
        route.fulfill(json=route.fetch().json() | {"input_expired": 1200})

    page.clock.install()
    page.route("**/api/operations", with_expired)
    page.goto(f"{server.url}/#/operations")
    expect(page.get_by_role("alert")).to_contain_text("1,200 input records expired unread")
    with page.expect_request("**/api/operations"):
        page.route("**/api/operations", lambda route: None)
    page.clock.fast_forward("00:20")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    expect(page.locator(".tiles")).to_have_count(0)
    page.unroute_all(behavior="ignoreErrors")


def test_operations_shows_the_funnel_and_replays_a_dead_letter(page, server, name):
    server.http.ok("PUT", f"/api/profiles/{name}", {"keywords": "zeppelin"})
    server.http.ok("POST", "/api/feedback", {"profile_id": name, "doc_id": name, "relevant": True})
    page.goto(f"{server.url}/#/operations")
    letter = card(page, "Dead letters").get_by_role("listitem").filter(has_text=name)
    expect(letter).to_contain_text("feedback")
    server.http.ok("POST", "/api/documents", {"id": name, "title": "A zeppelin lands"})
    documents = server.http.ok("GET", "/api/operations")["funnel"]["documents"]
    expect(card(page, "Funnel").locator(".number").first).to_have_text(f"{documents:,}")
    button(letter, "Replay").click()
    expect(letter).to_have_count(0)
    eventually(lambda: server.http.ok("GET", f"/api/profiles/{name}/report")["summary"]["relevant"] == 1)


def test_any_worker_shows_the_whole_system(page, tmp_path, kafka, redis_server, prefix):
    def worker(folder):
        options = ["--shards", 2, "--no-clustering", "--session-timeout", 2]
        return WorkerProcess(tmp_path / folder, kafka.address, redis_server.url, prefix, *options)

    with worker("first") as first, worker("second") as second:
        page.goto(f"{second.url}/#/operations")
        owners = card(page, "Shards").locator("tbody td:nth-child(2)")
        eventually(lambda: len(set(owners.all_inner_texts())) == 2)
        names = [f"watch-{number}" for number in range(4)]
        first.http.ok("POST", "/api/profiles", [{"id": name, "always": ["zeppelin"]} for name in names])
        first.http.ok("POST", "/api/documents", {"title": "A zeppelin lands"})
        for name in names:
            page.goto(f"{second.url}/#/inbox?profile={name}")
            expect(page.get_by_role("heading", name=name)).to_be_visible()
            button(page, "Relevant").click()
            eventually(lambda name=name: first.http.ok("GET", f"/api/profiles/{name}/report")["judgements"])
        page.goto(f"{second.url}/#/inbox?all=1")
        expect(page.locator(".story .up[aria-pressed=true]")).to_have_count(4)
        page.goto(f"{second.url}/#/inbox?all=1&tab=search&among=recent&q=zeppelins")
        expect(card(page, "Results").locator("mark")).to_have_text(["zeppelin"])

"""A real browser, a TLS proxy and a path prefix."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from access.company import TOKEN, Team, TlsProxy
from dashboard.browsing import PATIENCE_MS, button, launch
from ops.secured import make_certificates
from serving import Http, Serve, segment

PREFIX = "/tools/sieve"


@pytest.fixture(scope="module", params=["prefix taken off", "prefix passed on"])
def behind(request, tmp_path_factory, guarded, provider):
    """The proxy and its team. One that passes the prefix on says nothing of itself, so the server is told."""
    folder = make_certificates(tmp_path_factory.mktemp("proxy"))
    with ExitStack() as stack:
        plain = request.param == "prefix passed on"
        proxy = stack.enter_context(TlsProxy(folder / "server.pem", folder / "server.key", PREFIX, plain))
        options = ("--no-clustering", "--public-url", f"{proxy.url}/", *provider.options)
        server = stack.enter_context(Serve(folder, *options, token=TOKEN)) if plain else guarded
        proxy.upstream = server.url
        yield proxy, Team(server, stack)
        assert set(proxy.strays) <= {"/favicon.ico"}  # which a browser asks for by itself, beside JSON


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def page(browser):
    with browser.new_context(ignore_https_errors=True) as context:
        context.set_default_timeout(PATIENCE_MS)
        yield context.new_page()


def shows(page, text):
    expect(page.get_by_text(text).first).to_be_visible(timeout=PATIENCE_MS)


def test_a_link_keeps_its_target_through_either_sign_in(behind, page, provider, web, word):
    proxy, team = behind
    ann = team.add(name=f"{word}@example.org")
    profile = team.watch(ann)
    link, story = f"{proxy.url}/#/inbox?profile={profile}", f"{profile} is the news"
    web.answers["/mail"] = lambda _: f'<!doctype html><a href="{link}">Open</a>'.encode()

    def follow_link_from_another_site():
        page.goto(f"{web.url.replace('127.0.0.1', 'localhost')}/mail")
        page.get_by_role("link").click()

    follow_link_from_another_site()
    for key in ("mistyped", ann.key):
        page.get_by_label("Key or token").fill(key)
        button(page, "Sign in").click()
        shows(page, story if key == ann.key else "neither a valid key")
    assert page.url == link
    (cookie,) = page.context.cookies()
    assert (cookie["path"], cookie["secure"], cookie["httpOnly"]) == (PREFIX, True, True)
    team.admin.ok("POST", "/api/documents", {"title": "Harvest reported as it happens", "text": f"Rain at {profile}"})
    shows(page, "as it happens")

    follow_link_from_another_site()
    shows(page, story)
    assert page.url == link

    button(page, "Sign out").click()
    provider.employ(word, roles=["member"])
    page.get_by_role("link", name="Use single sign-on").click()
    page.get_by_label("Who").fill(word)
    button(page, "Continue").click()
    shows(page, story)
    assert page.url == link


def test_a_bookmark_below_the_dashboard_asks_for_a_key(behind, page):
    proxy, team = behind
    page.goto(bookmark := f"{proxy.url}/api/profiles?limit=1")
    page.get_by_label("Key or token").fill(team.add().key)
    button(page, "Sign in").click()
    shows(page, '"total":0')
    assert page.url == bookmark


def test_clients_and_the_addresses_that_are_given_out_have_the_prefix(behind, word):
    proxy, team = behind
    with Http(proxy.url, team.add().key) as ann, Http(proxy.url) as reader:
        name = ann.ok("PUT", f"/api/profiles/{segment(f'{word}/a%b')}", {"always": [word]})["id"]
        assert name == f"{word}/a%b"
        address = ann.ok("POST", "/api/feeds", {"profile": name})["url"]
        assert address.startswith(f"{proxy.url}/feeds/") and reader.get(address).is_success
        if proxy.plain:
            assert reader.get(proxy.url).headers["location"] == f"{PREFIX}/"

from uuid import uuid4

import pytest
from playwright.sync_api import expect, sync_playwright

from dashboard.browsing import PATIENCE_MS, Inbox, launch
from organiser.website import Website
from serving import Serve

expect.set_options(timeout=PATIENCE_MS)


# Not for the session: while Playwright runs, no other test could start an event loop.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="session")
def website():
    with Website() as site:
        yield site


@pytest.fixture(scope="session")
def server(tmp_path_factory, website):
    options = ["--allow-private-fetch", "--searxng", website.url, "--feedback-wait", 0, "--no-clustering"]
    with Serve(tmp_path_factory.mktemp("dashboard"), *options) as running:
        yield running


@pytest.fixture
def page(browser):
    """Fails the test on a script error, a breach of the security policy, or a request to another machine."""
    context = browser.new_context(viewport={"width": 1440, "height": 900}, locale="en-US")
    context.set_default_timeout(PATIENCE_MS)
    tab, faults = context.new_page(), []
    tab.on("pageerror", lambda error: faults.append(error.stack))
    tab.on("console", lambda line: line.type == "error" and "Failed to load" not in line.text and faults.append(line))
    tab.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url))
    yield tab
    context.close()
    assert faults == []


@pytest.fixture
def name():
    """Keeps a test's profile or library apart. As one word, it is also something to match."""
    return f"w{uuid4().hex[:10]}"


@pytest.fixture
def inbox(page, server, name):
    return Inbox(page, server, name, keywords=name)

"""What the browser tests share."""

import os
import shutil

from serving import eventually, segment

PATIENCE_MS = 30_000
IN_FIREFOX = os.environ.get("BROWSER_UNDER_TEST") == "firefox"
QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-sync"]


def launch(playwright):
    """Chromium, or with BROWSER_UNDER_TEST=firefox an ordinary Firefox, which Playwright drives by WebDriver BiDi."""
    if IN_FIREFOX:
        return playwright.firefox.launch(channel="moz-firefox", executable_path=_program("firefox-esr", "firefox"))
    found = _program("chromium", "chromium-browser", "google-chrome")
    return playwright.chromium.launch(executable_path=found, args=[*QUIET, "--disable-component-update"])


def _program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"the dashboard's tests need {names[0]} on PATH (on Debian: apt-get install {names[0]})"
    return found


def button(scope, label):
    return scope.get_by_role("button", name=label, exact=True)


def double_click(target):
    target.dblclick()
    if IN_FIREFOX:  # its driver makes two single clicks of that, even on an empty page
        target.dispatch_event("dblclick")


def card(page, title):
    return page.get_by_role("region", name=title, exact=True)


class Inbox:
    """A profile that is sure to deliver whatever holds its name, whichever model decides."""

    def __init__(self, page, server, name, **fields):
        self.page, self.http, self.name = page, server.http, name
        self.path = f"/api/profiles/{segment(name)}"
        self.http.ok("PUT", self.path, {"always": [name], "sigma": 0.6, **fields})
        self.url = f"{server.url}/#/inbox?profile={name}"

    def send(self, *titles, **fields):
        documents = [{"id": f"{self.name}/{title}", "title": title, "text": self.name} | fields for title in titles]
        self.http.ok("POST", "/api/documents", documents)

    def open(self, tab="deliveries"):
        self.page.goto(f"{self.url}&tab={tab}")

    def story(self, title):
        return self.page.locator(".story", has=self.page.get_by_role("heading", name=title, exact=True))

    def judged(self):
        return {one["title"]: one["relevant"] for one in self.http.ok("GET", f"{self.path}/report")["judgements"]}

    def comes_to(self, verdicts):
        eventually(lambda: self.judged() == verdicts)


def send_apart(inbox, *subjects):
    for subject in subjects:
        inbox.send(subject, text=f"{inbox.name} " + " ".join(f"{subject}{letter}x" for letter in "abcdefghijkl"))


def with_daily_windows(page):
    """Answers the Clusters page's requests with three windows, from 1 March on. Each has two clusters."""

    def cluster(window, number, word):
        titles = [f"{word} on day {window}"]
        own = {"cluster_id": number, "keywords": [word], "doc_ids": titles, "titles": titles}
        return own | {"part": 1, "size": 1, "similar": [], "trend": "new", "views": {"content": 1}}

    def window(number):
        start, end = (f"2024-03-0{day}T00:00:00Z" for day in (number, number + 1))
        clusters = [cluster(number, 1, "wheat"), cluster(number, 9, "rockets")]
        return {"window": number, "window_start": start, "window_end": end, "clusters": clusters}

    def clusters(route):
        route.fulfill(json={"items": window(int(route.request.url[-1]))["clusters"]})

    page.route("**/api/windows?*", lambda route: route.fulfill(json={"items": [window(3)]}))
    page.route("**/api/traces?*", lambda route: route.fulfill(json=[*map(window, (1, 2, 3))]))
    page.route("**/api/clusters?*", clusters)

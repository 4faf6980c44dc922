"""What the browser tests share."""

import shutil

from serving import eventually, segment

PATIENCE_MS = 30_000
QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-sync"]


def launch(playwright):
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert found, "the dashboard's tests need Chromium on PATH (on Debian: apt-get install chromium)"
    return playwright.chromium.launch(executable_path=found, args=[*QUIET, "--disable-component-update"])


def button(scope, label):
    return scope.get_by_role("button", name=label, exact=True)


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

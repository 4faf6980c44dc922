"""What the browser tests share."""

import shutil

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

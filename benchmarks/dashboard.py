"""How quickly the dashboard answers in Chromium, on a server with many profiles and decisions."""

import argparse
import json
import shutil
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from http_api import serving
from labelled_corpora import read_rows
from playwright.sync_api import Page, sync_playwright

BUSY = "a-busy-one"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
LISTED = "nav[aria-label=Profiles] a"


def fill(request, rows: list[dict], profiles: int, decisions: int) -> None:
    """Each profile is a title's words, and one more takes most of the stream."""
    given = [{"id": f"profile-{number}", "keywords": row["title"]} for number, row in enumerate(rows[:profiles])]
    request("POST", "/api/profiles", json.dumps([*given, {"id": BUSY, "keywords": "said", "always": ["said"]}]))
    for start in range(0, len(rows), 250):
        request("POST", "/api/documents", json.dumps(rows[start : start + 250]))
        figures = request("GET", "/api/operations").json()
        if figures["funnel"]["deliveries"] >= decisions:
            break
    print(f"{figures['profiles']:,} profiles, {figures['funnel']['deliveries']:,} decisions")


def visit(page: Page, url: str, timed) -> None:
    with timed("open the inbox, with an empty cache", ".feed .story"):
        page.goto(f"{url}#/inbox?profile={BUSY}")
    with timed("a judgement is confirmed", ".toast button"):
        page.locator(".story .up").first.dispatch_event("click")
    with timed("topics of the latest 1,000 deliveries", ".disk"):
        page.get_by_role("link", name="Topics").dispatch_event("click")
    with timed("search the profiles (with a pause of 120 ms)", f"{LISTED}:first-child[href$='profile-777']"):
        page.get_by_label("Search profiles").fill("profile-777")
    with timed("change to another profile", ".desk:has(.tabs a[href*='profile-777']) .feed"):
        page.locator(LISTED).first.dispatch_event("click")
    with timed("operations", "table"):
        page.get_by_role("link", name="Operations").dispatch_event("click")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--profiles", type=int, default=10_000)
    parser.add_argument("--decisions", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    times = defaultdict(list)

    @contextmanager
    def timed(name: str, outcome: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        while not page.locator(outcome).count():  # Playwright's own waiting looks too seldom
            page.wait_for_timeout(10)
        times[name].append(time.perf_counter() - began)

    with serving() as request, sync_playwright() as playwright:
        fill(
            request, [row for row in read_rows(args.data, "reuters") if row.get("title")], args.profiles, args.decisions
        )
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        for _ in range(args.runs):
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            visit(page, str(request("GET", "/").url), timed)
            page.close()
    for name, seconds in times.items():
        print(f"{name:46} {1000 * median(seconds):6.0f} ms")


if __name__ == "__main__":
    main()

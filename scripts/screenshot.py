"""Takes docs/dashboard.png on the demo's sample: `PYTHONPATH=tests python scripts/screenshot.py`."""

import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from playwright.sync_api import sync_playwright

from dashboard.browsing import launch
from serving import Serve
from starsieve_agents.cli.demo import sample

PROFILE, SECTION = "grain", "farming"
UNJUDGED = 15  # the last stories, so that some thumbs are still to be pressed


def read_along(server: Serve) -> None:
    """Sends the sample, and judges each delivery by the section that the sample gives it."""
    server.http.ok("POST", "/api/profiles", sample.profiles())
    stories = sample.stories()
    for age, story in zip(reversed(range(len(stories))), stories, strict=True):
        time = datetime.now(UTC) - timedelta(minutes=4 * age)
        server.http.ok("POST", "/api/documents", story | {"time": time.isoformat()})
        if age >= UNJUDGED and any(one["doc_id"] == story["id"] for one in server.http.decisions(PROFILE)):
            feedback = {"profile_id": PROFILE, "doc_id": story["id"], "relevant": story["meta"]["section"] == SECTION}
            server.http.ok("POST", "/api/feedback", feedback)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Serve(Path(folder)) as server, sync_playwright() as playwright:
        read_along(server)
        page = launch(playwright).new_page(viewport={"width": 1360, "height": 920}, device_scale_factor=1.5)
        page.goto(f"{server.url}/#/inbox?profile={PROFILE}")
        page.locator(".story").first.wait_for()
        page.evaluate("document.fonts.ready")
        page.screenshot(path=Path(__file__).parents[1] / "docs" / "dashboard.png")

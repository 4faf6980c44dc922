"""The pages leave out what a role may not do."""

import json

import pytest
from playwright.sync_api import expect

from dashboard.browsing import Inbox, with_daily_windows
from organiser.subjects import documents
from serving import Http

# For each place: what shows that it has loaded (and that no other place has), and the controls that some roles lack.
PLACES = {
    "inbox?profile={name}": (".feed .story", {"New profile", "Send to…", "Edit", "Relevant"}),
    "organiser": (".shelf a", {"New library", "Open a file"}),
    "organiser?library={name}": (".titles .pick", {"Add files", "Delete this library", "Follow this topic"}),
    "clusters": ("text=wheat on day 3", {"Follow this topic"}),
    "settings?tab=sources": ("text=The server reads these feeds", {"Add feeds", "Upload files", "Keys"}),
    "settings?tab=destinations": (".letter:has-text('{name}')", {"Add a destination", "Preview", "Test"}),
}
NOT_FOR_MEMBERS = {"Edit", "Keys", "Preview", "Test"}  # the profile and the destination are only shared with them
NAMES = "(all) => all.map((one) => one.getAttribute('aria-label') ?? one.textContent.trim())"


@pytest.fixture
def key(server, name, role):
    yield server.http.ok("POST", "/api/keys", {"name": name, "role": role})["key"]
    server.http.ok("DELETE", f"/api/keys/{name}")


@pytest.fixture
def shared_destination(server, website, name):
    destination = {"url": f"{website.url}/hook", "profiles": ["none"], "shared_with": [name]}
    server.http.ok("PUT", f"/api/destinations/{name}", destination)
    yield
    server.http.ok("DELETE", f"/api/destinations/{name}")


@pytest.mark.parametrize("role", ["admin", "member", "viewer"])
def test_a_role_sees_only_the_controls_that_it_may_use(page, server, name, role, key, shared_destination):
    Inbox(page, server, name, shared_with=[name]).send("Only")
    with Http(server.url, key if role == "member" else None) as keeper:  # a member has libraries of their own
        keeper.ok("PUT", f"/api/libraries/{name}")
        keeper.post(f"/api/libraries/{name}/files", files={"file": ("a.json", json.dumps(documents("grain", 4)))})
    page.set_extra_http_headers({"Authorization": f"Bearer {key}"})
    with_daily_windows(page)
    for place, (mark, controls) in PLACES.items():
        page.goto(f"{server.url}/#/{place.format(name=name)}")
        expect(page.locator(mark.format(name=name)).first).to_be_visible()
        allowed = {"admin": controls, "member": controls - NOT_FOR_MEMBERS, "viewer": set()}[role]
        assert controls & set(page.locator("main :is(a, button)").evaluate_all(NAMES)) == allowed, place

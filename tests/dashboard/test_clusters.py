import pytest
from playwright.sync_api import expect

from dashboard.browsing import button, card, double_click, with_daily_windows
from organiser.subjects import documents
from serving import Serve


def test_a_cluster_is_traced_across_windows(page, tmp_path):
    # Windows are long, so that the clock closes none while the test runs.
    with Serve(tmp_path, "--window", "365d", "--window-pages", 30, "--clusters", 2) as server:
        server.http.ok("PUT", "/api/profiles/farm", {"always": ["tractor"]})
        page.goto(f"{server.url}/#/clusters")
        expect(page.get_by_text("No window has been clustered yet")).to_be_visible()
        first = [*documents("grain", 20), *documents("space", 10)]
        second = [*documents("grain", 12, first=20), *documents("music", 18), *documents("chess", 1)]
        server.http.ok("POST", "/api/documents", first[:7])
        expect(page.get_by_text("The first window holds 7 pages. It closes at")).to_be_visible()
        server.http.ok("POST", "/api/documents", [*first[7:], *second])
        topics = card(page, "Topics").locator(".pick")
        expect(topics).to_contain_text(["new18", "shrinking12"])
        expect(page.locator(".ribbon")).to_have_count(3)
        topics.nth(1).click()
        expect(page.locator(".ribbon.lit")).to_have_count(1)
        button(page, "Earlier window").click()
        expect(topics.and_(page.locator("[aria-pressed=true]"))).to_contain_text("20")
        double_click(topics.first)
        expect(button(page, "Zoom out")).to_be_enabled()
        expect(card(page, "Documents").locator(".pick")).to_have_count(20)
        button(card(page, "Documents"), "Relevant").first.click()
        expect(page.get_by_text("Marked relevant")).to_be_visible()
        [judged] = server.http.ok("GET", "/api/profiles/farm/report")["judgements"]
        assert judged["doc_id"].startswith("grain")


@pytest.fixture
def titles(page, server):
    with_daily_windows(page)
    page.goto(f"{server.url}/#/clusters")
    shown = card(page, "Documents").locator(".pick .grow")
    expect(shown).to_have_text(["wheat on day 3", "rockets on day 3"])
    return shown


def test_an_outage_never_leaves_one_windows_clusters_under_anothers_heading(page, titles):
    held = []
    page.route("**/api/clusters?window=2", lambda route: held.append(route))
    with page.expect_request("**/api/clusters?window=2"):
        button(page, "Earlier window").click()
    expect(page.get_by_role("heading", name="Window 2")).to_be_visible()
    expect(titles).to_have_count(0)
    while not held:
        page.wait_for_timeout(20)
    held[0].abort()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(titles).to_have_count(0)
    page.unroute("**/api/clusters?window=2")
    button(page, "Try again").click()
    expect(titles).to_have_text(["wheat on day 2", "rockets on day 2"])


def test_the_axis_names_each_windows_own_day(page, titles):
    expect(page.locator(".trace text")).to_have_text(["Mar 1", "Mar 2", "Mar 3"])


def test_clusters_that_come_close_in_hue_differ_in_shade(page, titles):
    lightness = "(bands) => bands.map((band) => Number(getComputedStyle(band).fill.match(/[\\d.]+/)[0]))"
    expect(page.locator(".ribbon")).to_have_count(2)
    one, other = page.locator(".ribbon").evaluate_all(lightness)
    assert abs(one - other) > 0.1

"""The first five minutes, the one inbox, search and the settings."""

from playwright.sync_api import expect

from dashboard.browsing import Inbox, button, card
from serving import Serve

NEWS = """title,text
Drought cuts the wheat harvest,Farmers expect the poorest wheat harvest in a decade after a dry spring.
Ports cap wheat exports,Traders fear that exports of wheat will be limited after the poor harvest.
Late goal wins the cup,The final was decided in the last minute by a header.
"""


def test_from_an_empty_server_to_deliveries_in_the_browser_alone(page, tmp_path, website):
    with Serve(tmp_path, "--no-clustering", "--allow-private-fetch") as server:
        page.goto(server.url)
        button(page, "Add feeds").click()
        page.get_by_label("Addresses").fill(f"{website.url}/no-feed.xml")
        button(page, "Add").click()
        expect(page.get_by_role("list", name="Failing feeds")).to_contain_text("404")
        button(page, "Upload files").click()
        page.get_by_label("Files", exact=True).set_input_files(
            {"name": "news.csv", "mimeType": "text/csv", "buffer": NEWS.encode()}
        )
        button(page, "Add").click()
        expect(page.get_by_text("3 documents came in")).to_be_visible()

        button(page, "Make your first profile").click()
        page.get_by_label("Name").fill("grain")
        page.get_by_label("Keywords").fill("wheat harvest")
        page.get_by_label("Query").fill("wheat")
        asked = card(page, "Do you want these?").locator(".story", has_text="Drought")
        button(asked, "Relevant").click()
        expect(page.locator(".examples").first).to_contain_text("Drought cuts the wheat harvest")
        expect(asked).to_have_count(0)
        button(page, "Save profile").click()
        expect(card(page, "Deliveries")).to_contain_text("Drought cuts the wheat harvest")

        page.get_by_role("link", name="Send to…").click()
        page.get_by_label("Name").fill("hook")
        page.get_by_label("Address").fill(f"{website.url}/hook")
        button(page, "Save").click()
        assert page.get_by_role("textbox", name="The webhook's secret").input_value()
        assert server.http.ok("GET", "/api/destinations/hook")["profiles"] == ["grain"]
        button(page, "Done").click()

        page.get_by_role("link", name="Keys").click()
        button(page, "Add a key").click()
        page.get_by_label("Name").fill("ada")
        page.get_by_label("Role").select_option("admin")
        button(page, "Add").click()
        key = page.get_by_role("textbox", name="The key of ada").input_value()
        assert server.http.get("/api/info", headers={"Authorization": f"Bearer {key}"}).json()["name"] == "ada"


def test_a_failing_source_shows_on_operations_and_is_removed(page, server, website, name):
    page.goto(f"{server.url}/#/settings")
    button(page, "Add feeds").click()
    page.get_by_label("Addresses").fill(f"{website.url}/{name}.xml")
    button(page, "Add").click()
    expect(page.locator(".letter", has_text=name)).to_contain_text("failure")
    page.get_by_role("link", name="Operations").click()
    card(page, "Failing sources").get_by_role("button", name="Remove").click()
    button(page, "Remove").click()
    expect(card(page, "Failing sources")).to_have_count(0)
    assert server.http.ok("GET", "/api/sources")["total"] == 0


def test_one_inbox_judges_each_story_for_its_own_profile(inbox, page, server):
    other = Inbox(page, server, f"{inbox.name}b")
    inbox.send(f"First {inbox.name}")
    page.goto(server.url)
    button(inbox.story(f"First {inbox.name}"), "Relevant").click()
    page.mouse.move(5, 5)
    other.send(f"Second {other.name}")
    button(page, "1 new").click()
    button(inbox.story(f"Second {other.name}"), "Not relevant").click()
    inbox.comes_to({f"First {inbox.name}": True})
    other.comes_to({f"Second {other.name}": False})


def test_search_finds_highlights_judges_and_exports(inbox, page):
    word = f"{inbox.name}q"
    inbox.send("Merger", text=f"🙂 Acme acquires a rival. {inbox.name}")
    inbox.send("Weather")
    inbox.send("Missed", text="Filler words go first. " * 30 + f"Then comes {word} at last.")
    inbox.open("search")
    page.get_by_label("Search for").fill("acqui*")
    page.keyboard.press("Enter")
    expect(page.locator(".story h3")).to_have_text(["Merger"])
    expect(page.locator(".story mark")).to_have_text(["acquires"])
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    rows = download.value.path().read_text().splitlines()
    assert len(rows) == 2
    assert "Merger" in rows[1]

    page.get_by_label("Search for").fill(word)
    page.get_by_label("Among").select_option("recent")
    expect(page.locator(".story mark")).to_have_text([word])
    button(inbox.story("Missed"), "Relevant").click()
    inbox.comes_to({"Missed": True})

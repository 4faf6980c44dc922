import re

from serving import Http, running_demo


def test_the_demo_has_a_library_a_query_german_stories_and_a_digest():
    with running_demo(pause=600) as (_, shown):
        assert re.search(r"strikes .* Rail workers call a three-day strike +strike, rail", shown)
        assert re.search(r"strom .* Strompreise sinken dank starkem Wind +Strom", shown)
        before, after = map(int, re.search(r"Unwanted stories +(\d+) delivered +(\d+) delivered", shown).groups())
        assert after <= before // 2
        wanted, kept = map(int, re.search(r"Wanted stories, of (\d+) +\d+ delivered +(\d+) ", shown).groups())
        assert kept > 0.6 * wanted
        assert "a library of all 96 stories" in shown

        url, preview = re.search(r"(http://\S+)(/api/\S+)", shown).groups()
        with Http(url) as http:
            assert {one["doc_id"] for one in http.decisions("strikes")} == {"story-9", "story-28"}
            assert [one["language"] for one in http.decisions("strom")] == ["de", "de"]
            assert http.ok("GET", "/api/libraries/Sample stories")["size"] == 96

            reports, stories = re.search(r"these (\d+) deliveries as (\d+) stories", shown).groups()
            digest = http.get(preview, params={"format": "text"}).text
            assert f"{stories} stories, from {reports} reports" in digest
            assert http.get(re.search(r"Relevant or not\? (\S+)", digest)[1]).status_code == 200

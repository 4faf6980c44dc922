"""Searching, exporting and subscribing to past deliveries, on `serve` and on two workers."""

import csv
import io
import json
import re

import feedparser
import httpx
import pytest

from serving import eventually, run

FILLER = "The meeting went on for a long while. " * 20


@pytest.fixture
def delivered(http, profile):
    documents = [
        {"id": f"{profile}1", "title": "=Wheat()", "time": "2024-03-01T23:30:00Z", "url": "javascript:alert(1)"},
        {"id": f"{profile}2", "title": "Corn <b>&</b> \x0b", "time": 1709380800, "url": "https://example.org/2"},
        {"id": f"{profile}3", "title": "Undated"},
    ]
    ends = ["Bank of England", "harvests", "England's bank"]
    http.ok(
        "POST",
        "/api/documents",
        [one | {"text": f"{profile} {FILLER} {end}"} for one, end in zip(documents, ends, strict=True)],
    )
    eventually(lambda: len(http.decisions(profile)) == 3)
    return profile


def test_search_by_words_and_dates(http, delivered):
    def found(**params):
        return "".join(
            one["doc_id"][-1] for one in http.ok("GET", "/api/decisions", profile=delivered, **params)["items"]
        )

    assert [found(q=q) for q in ("harvest", "bank england", '"Bank of England"', "title:corn OR wheat", "oats")] == [
        *("2", "31", "1", "21", "")
    ]
    assert (found(since="2024-03-02"), found(until="2024-03-01"), found(since="2024-03-02", until="2024-03-02")) == (
        *("32", "1", "2"),
    )
    assert found(since="2024-03-02T01:00:00 02:00", until=1709380799) == "1"
    first = http.ok("GET", "/api/decisions", profile=delivered, q="bank", limit=1)
    assert found(q="bank", before=first["next"]) == "1"
    for name, value in (("since", "yesterday"), ("q", "(oil"), ("format", "xml"), ("sinse", "2024-03-01")):
        response = http.get("/api/decisions", params={name: value})
        assert response.status_code == 400 and name in response.json()["detail"]


def test_csv_for_a_spreadsheet(http, delivered):
    response = http.get("/api/decisions", params={"profile": delivered, "format": "csv", "until": "2024-12-31"})
    corn, wheat = csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"), newline=""))
    assert response.headers["content-type"].startswith("text/csv")
    assert (wheat["title"], corn["time"], corn["url"]) == ("'=Wheat()", "2024-03-02T12:00:00Z", "https://example.org/2")


def test_a_feed_address_needs_no_key_and_lapses(http, delivered):
    first, second = (http.ok("POST", "/api/feeds", {"profile": delivered}) for _ in range(2))
    feed = feedparser.parse(httpx.get(first["url"], timeout=60).content)
    assert not feed.bozo and [entry.title for entry in feed.entries] == ["Undated", "Corn <b>&</b>", "=Wheat()"]
    assert [len(entry.get("links", [])) for entry in feed.entries] == [0, 1, 0]
    assert feedparser.parse(http.get(f"/api/decisions?profile={delivered}&format=atom").content).entries == feed.entries
    http.ok("DELETE", f"/api/feeds/{first['id']}")
    wrong = second["url"].replace(".atom", "0.atom")
    assert [httpx.get(url).status_code for url in (first["url"], wrong, second["url"])] == [404, 404, 200]
    http.ok("DELETE", f"/api/profiles/{delivered}")
    http.ok("PUT", f"/api/profiles/{delivered}", {"keywords": "someone else's interest"})
    eventually(lambda: httpx.get(second["url"]).status_code == 404)


def test_an_old_delivery_can_be_read_and_teaches_with_its_text(http, delivered):
    http.ok("POST", "/api/documents", [{"text": f"x{delivered}{number}"} for number in range(4200)])
    assert http.ok("GET", f"/api/documents/{delivered}2")["text"].endswith("harvests")
    feedback = {"profile_id": delivered, "doc_id": f"{delivered}2", "relevant": True}
    assert http.ok("POST", "/api/feedback", feedback)["waiting"] == []
    assert "harvest" in json.dumps(http.ok("GET", f"/api/profiles/{delivered}/report"))
    http.ok("DELETE", f"/api/documents/{delivered}2")
    eventually(lambda: http.get(f"/api/documents/{delivered}2").status_code == 404)


def test_erasing_a_document_takes_its_dead_letters(http, word):
    http.post("/api/documents", json=[{"id": word, "text": 1}, {"id": f"{word}-other", "text": 1}])

    def letters():
        return [json.loads(one["start"])["id"] for one in http.every("/api/dead-letters") if word in one["start"]]

    eventually(lambda: len(letters()) == 2)
    http.ok("DELETE", f"/api/documents/{word}")
    eventually(lambda: letters() == [f"{word}-other"])


def test_every_route_refuses_an_unknown_parameter(serve):
    for path, methods in serve.http.ok("GET", "/api/openapi.json")["paths"].items():
        for method in methods:
            response = serve.http.request(method, re.sub(r"\{\w+\}", "1", path), params={"misspelt": 1})
            assert response.status_code == 400 and "`misspelt`" in response.text, (method, path)
    assert serve.http.get("/?utm_source=mail").is_success


def test_the_command_line_searches_exports_and_gives_a_feed(serve, word):
    serve.http.ok("PUT", f"/api/profiles/{word}", {"always": [word]})
    serve.http.ok("POST", "/api/documents", [{"title": title, "text": word} for title in ("Wheat", "Corn")])
    where = ("--url", serve.url)
    assert json.loads(run("results", "search", "wheat", "--profile", word, *where).stdout)["title"] == "Wheat"
    assert len(run("results", "search", word, "--csv", *where).stdout.splitlines()) == 3
    assert "<title>Corn</title>" in httpx.get(run("results", "feed", word, *where).stdout.strip()).text

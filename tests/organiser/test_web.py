"""The guard is tested as a pure function, and otherwise only against the test's own site."""

import asyncio
import gzip
import json
import subprocess
from ipaddress import ip_address

import pytest

from organiser.website import Website
from programs import program
from starsieve.errors import InvalidInput
from starsieve_agents.connections.private import Refused, is_public
from starsieve_agents.sources.web.crawler import Limits, crawl
from starsieve_agents.sources.web.search import search


def fetch(*urls, guard=None, **limits):
    found = asyncio.run(crawl(urls, Limits(**limits), guard))
    return [page.title or page.text for page in found.pages], [skipped.cause for skipped in found.skipped]


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1"),
        *("192.0.0.200", "224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1", "fd00::1", "fec0::1", "ff02::1"),
        *("::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::"),
    ],
)
def test_addresses_that_are_not_public(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:4700::1", "::ffff:93.184.216.34", "64:ff9b::93.184.216.34"])
def test_public_addresses(address):
    assert is_public(ip_address(address))


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_guarded_fetch_never_reaches_loopback(site, host):
    titles, [cause] = fetch(site.page("/", "Private").replace("127.0.0.1", host), guard=is_public)
    assert (titles, site.asked) == ([], [])
    assert "--allow-private-fetch" in cause


@pytest.mark.parametrize("first", ["/moved", "/robots.txt"])
def test_the_guard_is_asked_again_after_a_redirect(site, first):
    site.put(first, status=302, location=site.page("/private", "Private"))
    titles, [cause] = fetch(site.url + "/moved", guard=lambda address: first not in site.asked)
    assert titles == []
    assert "private or loopback" in cause
    assert "/private" not in site.asked


def test_a_guarded_fetch_still_names_the_host(site):
    url = site.page("/", "Home")
    assert fetch(url, guard=lambda address: True) == (["Home"], [])
    assert site.hosts == {site.url.removeprefix("http://")}


@pytest.fixture
def secure_site(tmp_path, monkeypatch):
    pem = tmp_path / "site.pem"
    making = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=site"]
    making += ["-addext", "subjectAltName=DNS:localhost"]
    subprocess.run([program("openssl"), *making, "-keyout", pem, "-out", pem], check=True, capture_output=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    with Website(pem) as site:
        yield site


def test_a_guarded_fetch_checks_the_certificate_against_the_name(secure_site):
    url = secure_site.page("/", "Secure")
    titles, [cause] = fetch(url, url.replace("127.0.0.1", "localhost"), guard=lambda address: address.is_loopback)
    assert titles == ["Secure"]
    assert "CERTIFICATE_VERIFY_FAILED" in cause


@pytest.mark.parametrize("guard", [None, lambda address: address.is_loopback])
def test_a_crawl_moves_to_https_and_keeps_its_rules(site, secure_site, guard):
    secure_site.put("/robots.txt", b"User-agent: *\nDisallow: /b")
    home = secure_site.page("/", "Home", "a", "b").replace("127.0.0.1", "localhost")
    secure_site.page("/a", "A")
    moved = site.put("/", status=301, location=home)
    assert fetch(moved, depth=1, guard=guard) == (["Home", "A"], ["the site's robots.txt forbids it"])


def test_links_start_from_the_base_that_a_page_names(site):
    site.page("/news/a", "A")
    home = site.put("/", b'<base href="/news/"><title>Home</title><nav><a href="a">A</a></nav>')
    assert fetch(home, depth=1) == (["Home", "A"], [])


@pytest.mark.parametrize(("agent", "titles"), [("star", ["A"]), ("s", ["A"]), ("StarSieve/1.0", []), ("*", [])])
def test_a_robots_group_counts_only_under_the_whole_name(site, agent, titles):
    site.put("/robots.txt", f"User-agent: other\r\nUser-agent: {agent}\r\nDisallow: /".encode())
    assert fetch(site.page("/a", "A"))[0] == titles


def test_links_are_followed_to_the_depth_once_each_and_on_their_site(site):
    with Website() as other:
        home = site.page("/", "Home", "a", "/a#part", "mailto:x@example.org", other.page("/", "Elsewhere"), "http://[")
        site.page("/a", "A", "/", "/b")
        site.page("/b", "B")
        assert fetch(home) == (["Home"], [])
        assert fetch(home, depth=1) == (["Home", "A"], [])
        site.asked.clear()
        assert fetch(site.url, depth=3) == (["Home", "A", "B"], [])
        assert (site.asked, other.asked) == (["/robots.txt", "/", "/a", "/b"], [])


def test_robots_txt_is_obeyed_also_after_a_redirect(site):
    site.put("/robots.txt", b"User-agent: *\nDisallow: /*-draft$\n", content_type="text/plain")
    moved = site.put("/moved", status=301, location=site.page("/a-draft", "Draft"))
    assert fetch(moved, site.page("/final", "Final")) == (["Final"], ["the site's robots.txt forbids it"])
    assert "/a-draft" not in site.asked


def test_nothing_is_fetched_while_robots_txt_fails(site):
    site.put("/robots.txt", status=503)
    assert fetch(site.page("/", "Home")) == ([], ["the site's robots.txt could not be read: HTTP 503"])


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"status": 404}, "HTTP 404"),
        ({"content_type": "application/pdf"}, "application/pdf"),
        ({"body": b"a" * 1001}, "larger than the limit of 1,000 bytes"),
        ({"body": gzip.compress(b"a" * 50_000), "content_encoding": "gzip"}, "larger than the limit"),
        ({"body": b"a", "content_encoding": "gzip, gzip"}, "compressed"),
        ({"body": b"\x89PNG\r\n\x1a\n\0\0"}, "not text"),
        ({"body": b"<script>draw()</script>"}, "has no text"),
        ({"status": 302, "location": "http://xn--/"}, "request failed"),
        ({"status": 302, "location": "/bad"}, "more than 5 redirects"),
        ({"status": 302, "location": "urn:/text"}, "http:// or https://"),
    ],
)
def test_a_bad_answer_is_skipped_with_its_cause(site, answer, cause):
    site.put("/robots.txt", b"# longer than a page may be\n" * 100)
    titles, [given] = fetch(site.put("/bad", **answer), site.page("/", "Good"), max_bytes=1000)
    assert titles == ["Good"]
    assert cause in given


@pytest.mark.parametrize("url", ["no scheme", "data:,text", "http://", "http://[", "http://xn--/"])
def test_what_is_not_a_web_url_is_skipped(url):
    assert [len(part) for part in fetch(url, guard=lambda address: False)] == [0, 1]


def test_time_limits(site):
    slow = site.put("/slow", None)
    assert fetch(slow, page_seconds=0.2) == ([], ["no whole answer within 0.2 s"])
    assert fetch(slow, total_seconds=0.2) == ([], ["the time limit of 0.2 s was reached"])


def test_the_page_limit_names_what_it_left_out(site):
    urls = [site.page(f"/{name}", name) for name in "abc"]
    assert fetch(*urls, max_pages=2) == (["a", "b"], ["the limit of 2 pages was reached"])
    full = "the limit of 2 pages was reached; 1 more not followed"
    assert fetch(site.page("/", "Home", *urls), depth=1, max_pages=2) == (["Home", "a"], [full])


def test_a_page_is_read_in_the_encoding_that_it_or_its_header_names(site):
    urls = [
        site.put("/meta", '<meta charset="windows-1251"><title>Привет</title>'.encode("cp1251")),
        site.put("/header", "café".encode("latin-1"), content_type="text/plain; charset=ISO-8859-1"),
        site.put("/none", "<p>Récolte de blé".encode("cp1252"), content_type="text/html; charset=none"),
        site.put("/gzip", gzip.compress("<title>小麦</title>".encode()), content_encoding="gzip"),
    ]
    assert fetch(*urls) == (["Привет", "café", "Récolte de blé", "小麦"], [])


@pytest.mark.parametrize("ending", ["", "/", "/search"])
def test_a_search_reads_result_pages_until_it_has_enough(site, ending):
    site.results = [f"{site.url}/{number}" for number in range(5)]
    assert asyncio.run(search(site.url + ending, "wheat & rye", 3)) == site.results[:3]
    assert site.searches == [{"q": ["wheat & rye"], "format": ["json"], "pageno": [page]} for page in "12"]
    assert asyncio.run(search(site.url + ending, "wheat", 50)) == site.results


def test_a_search_reads_every_kind_of_reply(site):
    results = [
        {"url": "https://example.org/a", "title": "A", "engines": ["one"], "positions": [1], "publishedDate": None},
        {"url": None, "template": "keyvalue.html", "kvmap": {"a": 1}},
        {"url": "https://example.org/b", "template": "paper.html", "parsed_url": ["https", "example.org", "/b"]},
    ]
    reply = {"results": results, "answers": [{"answer": "42"}], "unresponsive_engines": [["two", "CAPTCHA"]]}
    site.put("/search", json.dumps(reply).encode())
    assert asyncio.run(search(site.url, "wheat", 9)) == ["https://example.org/a", "https://example.org/b"]
    site.put("/search", json.dumps(reply | {"results": []}).encode())
    with pytest.raises(InvalidInput, match="found nothing; these engines failed: two: CAPTCHA"):
        asyncio.run(search(site.url, "wheat", 9))


@pytest.mark.parametrize(
    ("answer", "cause"), [({"status": 403}, r"search\.formats"), ({"status": 429}, "429"), ({}, "not SearXNG's JSON")]
)
def test_a_failed_search_says_what_to_do(site, answer, cause):
    site.put("/search", b"<html>", **answer)
    with pytest.raises(Refused, match=cause):
        asyncio.run(search(site.url, "wheat", 3))

"""The server's own polling, on `serve` and on two workers."""

import time
from itertools import pairwise

from delivery.receivers import item, rss
from serving import eventually, run


def add(http, url, **fields):
    return http.ok("POST", "/api/sources", {"url": url, "every": 0.2, **fields})["id"]


def status_once(http, source, check):
    return eventually(lambda: check(status := http.ok("GET", f"/api/sources/{source}")) and status)


def titles(http, profile, count):
    return eventually(lambda: len(found := http.decisions(profile)) >= count and [one["title"] for one in found])


def test_a_source_is_polled_conditionally_and_shows_how_that_goes(http, profile, web):
    web.answers["/feed"] = rss(item(1, f"{profile} one"))
    source = add(http, f"{web.url}/feed".replace("//", "//me:private@"))
    eventually(lambda: len(web.requests) > 1)
    web.answers["/feed"] = rss(item(2, f"{profile} two"), item(1, f"{profile} one"))
    assert titles(http, profile, 2) == [f"{profile} one", f"{profile} two"]
    status = status_once(http, source, lambda status: status["documents"] == 2)
    assert (status["title"], status["error"], status["url"]) == ("Farm news", None, f"{web.url}/feed")
    assert abs(status["last_success"] - time.time()) < 60
    assert [request.status for request in web.requests].count(200) == 2
    assert add(http, status["url"]) == source  # and keeps its password
    web.answers["/feed"] = 500, {}
    assert "500" in status_once(http, source, lambda status: status["failures"] > 2)["error"]
    assert all("authorization" in request.headers for request in web.requests)
    pauses = [later.time - one.time for one, later in pairwise(web.requests) if one.status == 500]
    assert pauses[1] >= 0.4


def test_no_feed_or_entry_harms_another(http, profile, web):
    web.answers |= {
        "/hangs": lambda _: web.closing.wait() and b"",
        "/busy": (429, {"Retry-After": "3600"}),
        "/junk": b"Service paused",
        "/mixed": rss(item(1, profile, "<pubDate>0000-00-00 00:00:00</pubDate>"), "<guid>empty</guid>"),
    }
    _, busy, junk, mixed = (add(http, web.url + path) for path in list(web.answers))
    assert titles(http, profile, 1) == [profile]
    assert "1 of its entries" in status_once(http, mixed, lambda status: status["documents"])["error"]
    assert "not an RSS" in status_once(http, junk, lambda status: status["failures"] > 1)["error"]
    assert status_once(http, busy, lambda status: status["failures"])["next_poll"] > time.time() + 3000
    assert len(web.asked("/busy")) == 1
    http.ok("POST", f"/api/sources/{busy}/poll")
    eventually(lambda: len(web.asked("/busy")) == 2)


def test_a_site_leads_to_its_feed_and_a_feed_is_followed_when_it_moves(http, profile, web):
    page = b'<!doctype html><title>Farm</title><link rel="alternate" type="application/rss+xml" href="old"><p>Hello'
    web.answers |= {"/": page, "/old": rss(item(1, f"{profile} one"))}
    source = add(http, web.url)
    titles(http, profile, 1)
    web.answers |= {"/new": rss(item(2, f"{profile} two"), item(1, f"{profile} one"))}
    web.answers["/old"] = 301, {"Location": "/new"}
    assert status_once(http, source, lambda status: status["documents"] == 2)["address"] == f"{web.url}/new"
    eventually(lambda: len(web.asked("/new")) > 2)
    assert (len(web.asked("/")), [one.status for one in web.asked("/old")].count(301)) == (1, 1)
    assert len(titles(http, profile, 2)) == 2


def test_the_article_behind_a_teaser_is_fetched_where_robots_allow(http, profile, web):
    article = f"<!doctype html><article><p>Far down the whole story stands {profile}, which no teaser names.</article>"
    web.answers |= {"/story/1": article.encode(), "/story/2": article.encode()}
    web.answers["/robots.txt"] = b"User-agent: *\nDisallow: /story/2"
    web.answers["/feed"] = rss(item(2, f"Barred {profile}"), item(1, "Open", "<description>Read on</description>"))
    add(http, f"{web.url}/feed", articles=True)
    assert titles(http, profile, 2) == ["Open", f"Barred {profile}"]
    assert not web.asked("/story/2")


def test_opml_goes_in_and_out_and_one_host_is_not_flooded(open_serve, web, tmp_path):
    urls = [f"{web.url}/rss?section={number}&x" for number in range(30)]
    web.answers |= {url.removeprefix(web.url): lambda _: time.sleep(0.05) or rss(item(17, "Rain")) for url in urls}
    outlines = "".join(f'<outline text="A feed" xmlUrl="{url}"/>' for url in [*urls, "ftp://example.org/feed"])
    (tmp_path / "feeds.opml").write_text(f"<opml><body><outline>{outlines}</outline></body></opml>")
    http, where = open_serve.http, ("--url", open_serve.url, "--token", open_serve.token)
    added = run("source", "add", tmp_path / "feeds.opml", *where)
    assert added.returncode == 1 and "Added 30 sources" in added.stderr and "ftp://example.org/feed: " in added.stderr
    eventually(lambda: sum(one["documents"] for one in http.every("/api/sources")) == 30)
    assert 1 < web.most_at_once <= 6
    exported = run("source", "export", *where).stdout
    assert run("source", "delete", *urls, *where).returncode == 0
    assert http.every("/api/sources") == []
    again = http.post("/api/sources?every=900", content=exported).json()["items"]
    assert sorted((one["url"], one["title"], one["every"]) for one in again) == [
        (u, "A feed", 900) for u in sorted(urls)
    ]
    for one in again:
        http.ok("DELETE", f"/api/sources/{one['id']}")


def test_bad_and_private_sources_are_refused_by_default(serve, web):
    for body, cause in [
        ({"url": f"{web.url}/feed"}, "--allow-private-fetch"),
        ({"url": web.url.replace("127.0.0.1", "localhost")}, "--allow-private-fetch"),
        ({"url": "file:///feed.xml"}, "http://"),
        ({"url": web.url, "every": 0}, "every"),
        ({"url": web.url, "evry": 60}, "evry"),
        ({"url": web.url, "encoding": "hex"}, "not a text encoding"),
    ]:
        response = serve.http.post("/api/sources", json=body)
        assert response.status_code == 422 and cause in response.json()["detail"]
    assert serve.http.every("/api/sources") == web.requests == []

"""Feeds as they really are, read from bytes and polled by `send`."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from delivery.receivers import item, rss
from starsieve.errors import InvalidInput, UnreadableState
from starsieve.text.pages import accept
from starsieve_agents.cli.output.problems import ToldProblems
from starsieve_agents.sources.feeds import version1
from starsieve_agents.sources.feeds.documents import feed_documents
from starsieve_agents.sources.feeds.opml import read_opml, write_opml
from starsieve_agents.sources.feeds.sending import LocalFeeds, load_state

HERE = Path(__file__).parent
URL = "https://example.org/feed"
ATOM = b"""<feed xmlns="http://www.w3.org/2005/Atom"><title>Farm news</title>
<entry><id>tag:b</id><title type="html">&lt;b&gt;Corn&lt;/b&gt; &amp;amp; oats</title><link href="/b"/>
<updated>2024-03-02T10:00:00+01:00</updated><summary>Short</summary><category term="grain"/>
<content type="html">&lt;p&gt;The whole story&lt;/p&gt;</content></entry>
<entry><id>tag:a</id><title>1 &lt; 2</title><updated>2024-03-01T00:00:00Z</updated><summary>a &lt;b</summary></entry>
</feed>"""


@pytest.fixture
def feeds(tmp_path):
    with closing(LocalFeeds(ToldProblems(), tmp_path / "state.json")) as feeds:
        yield feeds


def polled(feeds, url):
    with feeds.news(url) as records:
        return [record.page for record in records]


def titles(feeds, url):
    return [page.title for page in polled(feeds, url)]


def story(guid, link, title):
    return f"{f'<guid>{guid}</guid>' if guid else ''}<link>https://example.org/{link}</link><title>{title}</title>"


def test_atom_entries_become_documents_oldest_first():
    old, new = map(accept, feed_documents(ATOM, URL))
    assert (old.id, old.title, old.text, old.url) == ("tag:a", "1 < 2", "a <b", None)
    assert (new.title, new.text, new.url) == ("Corn & oats", "The whole story", "https://example.org/b")
    assert (new.time, new.meta) == ("2024-03-02T09:00:00+00:00", {"feed": "Farm news", "tags": ["grain"]})


def test_a_json_feed_is_read_and_a_bad_item_harms_no_other():
    good = {"id": 1, "url": "/1", "title": "Rain", "content_html": "<p>Wet", "authors": [{"name": "Desk"}]}
    odd = {"id": "2", "content_text": "Dry", "date_published": 5, "tags": 7, "url": [], "authors": "x"}
    feed = {"version": "https://jsonfeed.org/version/1.1", "title": "Farm", "items": [odd, None, good]}
    rain, _, dry = feed_documents(json.dumps(feed).encode(), URL)
    assert (accept(rain).text, rain["url"], rain["meta"]["author"]) == ("Wet", "https://example.org/1", "Desk")
    assert (rain["id"], dry["text"], "time" in dry, "url" in dry) == (f"{URL}#1", "Dry", False, False)


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("Tue, 02 Jul 2024 08:57:00 CEST", "2024-07-02T06:57:00+00:00"),
        ("Tue, 02 Jul 2024 08:57:00 EDT", "2024-07-02T12:57:00+00:00"),
        ("Tue, 02 Jul 2024 08:57:00 GMT+0200", "2024-07-02T06:57:00+00:00"),
        ("Tue, 02 Jul 24 08:57 +0530", "2024-07-02T03:27:00+00:00"),
        ("2024-07-02", "2024-07-02"),
        *((written, None) for written in ("Tue, 02 Jul 2024 08:57:00 IST", "2024-07-02 08:57:00", "01/02/2024")),
        *((written, None) for written in ("0000-00-00 00:00:00", "0001-01-01T00:00:00+01:00", "31 Feb 2024", "soon")),
        *((written, None) for written in ("Thu, 01 Jan 1970 00:00:00 GMT", "9999-12-31T23:59:59-12:00", "9" * 30)),
    ],
)
def test_a_date_is_read_rightly_or_left_out(written, read):
    documents = feed_documents(rss(item(2, "Dated", f"<pubDate>{written}</pubDate>"), item(1, "Other")), URL)
    assert {one["title"]: one.get("time") for one in documents} == {"Dated": read, "Other": None}


@pytest.mark.parametrize(
    "bad", ["<title>A & B &nbsp;</title>", "<title>&#xD83D; &#99999999999;</title>", "<title>\x0b</title>", "<b>x"]
)
def test_broken_markup_in_one_entry_harms_no_other(bad):
    documents = feed_documents(rss(item(3, "Blé"), bad, item(1, "Maïs")), URL)
    assert (documents[0]["title"], documents[-1]["title"]) == ("Maïs", "Blé")


@pytest.mark.parametrize(
    ("content", "encoding", "title"),
    [
        (rss(item(2, "Пшеница"), item(1, "Рож#")).replace(b"#", b"\xd1"), None, "Пшеница"),
        (rss(item(1, "Récolte de blé")).decode().encode("cp1252"), None, "Récolte de blé"),
        (rss(item(1, "Récolte")).decode().encode("utf-16"), None, "Récolte"),
        (rss(item(1, "Récolte")).replace(b"?>", b' encoding="iso-8859-1"?>'), None, "Récolte"),
        (rss(item(1, "Рожь")).decode().replace("?>", ' encoding="koi8-r"?>').encode("koi8-r"), None, "Рожь"),
        (b"\n\xef\xbb\xbf" + rss(item(1, "小麦")), None, "小麦"),
        (rss(item(1, "Рожь")).decode().encode("cp866"), "cp866", "Рожь"),
    ],
)
def test_encodings(content, encoding, title):
    assert feed_documents(content, URL, encoding)[-1]["title"] == title


@pytest.mark.parametrize("guid", ["<guid>17</guid>", '<guid isPermaLink="false">17</guid>', "<guid>post:17</guid>"])
def test_two_feeds_may_number_their_entries_alike(guid):
    urls = [f"https://example.org/rss{end}" for end in ("", "2", "?section=1", "?section=2&key=private")]
    documents = [feed_documents(rss(f"{guid}<title>Rain</title>"), url)[0] for url in urls]
    assert len({one["id"] for one in documents}) == 4
    assert "private" not in str(documents) and not any("url" in one for one in documents)


@pytest.mark.parametrize(("guid", "links"), [("17", "abc"), ("https://example.org/17", "abc"), (None, "aaa")])
def test_stories_that_share_a_name_keep_apart_from_poll_to_poll(feeds, web, guid, links):
    first, second, third = (story(guid, link, title) for link, title in zip(links, "ABC", strict=True))
    pages = []
    for listed in ([first], [second, first], [second], [third]):
        web.answers["/feed"] = rss(*listed)
        pages += polled(feeds, f"{web.url}/feed")
    assert [page.title for page in pages] == ["A", "B", "C"]
    assert len({page.id for page in pages}) == 3


def test_a_story_keeps_its_id_when_its_link_or_its_title_changes(feeds, web):
    pages = []
    for link, title in (("a?from=1", "Rain"), ("a?from=2", "Rain"), ("a?from=2", "Rain, corrected")):
        web.answers["/feed"] = rss(story(17, link, title))
        pages += polled(feeds, f"{web.url}/feed")
    assert [(page.id, page.title) for page in pages] == [(pages[0].id, "Rain"), (pages[0].id, "Rain, corrected")]


def test_polls_are_conditional_and_give_only_what_is_new_or_changed(feeds, web):
    url, web.answers["/feed"] = f"{web.url}/feed", rss(item(2, "Wheat"), item(1, "Rain"))
    assert titles(feeds, url) == ["Rain", "Wheat"]
    assert titles(feeds, url) == []
    web.answers["/feed"] = rss(item(3, "Barley"), item(2, "Wheat, corrected"))
    assert titles(feeds, url) == ["Wheat, corrected", "Barley"]
    web.answers["/feed"] = rss(item(3, "Barley"), item(1, "Rain"))
    assert titles(feeds, url) == []
    assert [request.status for request in web.requests] == [200, 304, 200, 200]


def test_entries_count_as_sent_only_once_they_are(feeds, web, tmp_path):
    url, web.answers["/feed?key=private"] = f"{web.url}/feed?key=private", rss(item(1, "Rain"))
    with pytest.raises(ConnectionError), feeds.news(url):
        raise ConnectionError
    assert titles(feeds, url) == ["Rain"]
    web.answers["/feed?key=private"] = rss(item(2, "Barley"), item(1, "Rain"))
    with closing(LocalFeeds(ToldProblems(), tmp_path / "state.json")) as later:
        assert titles(later, url) == ["Barley"]
    assert "private" not in (tmp_path / "state.json").read_text()


def test_a_password_goes_only_to_its_own_server(feeds, web):
    elsewhere = web.url.replace("127.0.0.1", "localhost")
    web.answers |= {
        "/a": (302, {"Location": "/b"}),
        "/b": (302, {"Location": f"{elsewhere}/c"}),
        "/c": rss(item(1, "A")),
    }
    (page,) = polled(feeds, web.url.replace("//", "//me:private@") + "/a")
    assert ["authorization" in request.headers for request in web.requests] == [True, True, False]
    assert "private" not in repr(page)


@pytest.mark.parametrize(
    ("path", "cause"), [("/gone", "answered 404"), ("/page", "not an RSS"), ("/loop", "redirects")]
)
def test_a_broken_feed_is_reported_without_its_key(feeds, web, capsys, path, cause):
    web.answers["/page?key=private"] = b"<!doctype html><p>Hello"
    web.answers["/loop?key=private"] = 301, {"Location": "/loop?key=private"}
    assert titles(feeds, f"{web.url}{path}?key=private") == []
    said = capsys.readouterr().err
    assert cause in said and "private" not in said


def test_what_version_1_has_sent_is_not_sent_again_under_its_new_id(web, tmp_path):
    saved = json.loads((HERE / "feed-sent-by-1.json").read_text())
    url = f"{web.url}/rss?section=1"
    (tmp_path / "state").write_text(json.dumps({"version": 1, "feeds": {version1.digest(url): saved["state"]}}))
    web.answers["/rss?section=1"] = saved["feed"].replace("<item>", f"<item>{item(9, 'New')}</item><item>", 1).encode()
    for expected in (["New"], []):
        with closing(LocalFeeds(ToldProblems(), tmp_path / "state")) as feeds:
            assert titles(feeds, url) == expected
        web.answers["/rss?section=1"] += b"\n"


def test_saved_state_opens_unless_it_is_from_a_later_version(tmp_path):
    saved = Path(shutil.copy(HERE / "feed-state-1.json", tmp_path))
    (memory,) = load_state(saved).feeds.values()
    assert memory.conditions == {"if-none-match": '"1"'} and len(memory.version1) == 1
    saved.write_text(saved.read_text().replace('"version":1', '"version":3'))
    with pytest.raises(UnreadableState, match="later version"):
        load_state(saved)


def test_opml_is_read_as_readers_export_it_and_written_back():
    exported = """<?xml version="1.0" encoding="windows-1252"?><opml><head><title/></head><body><outline text="Folder">
    <outline text="Blé & co" xmlurl=" https://example.org/rss?a=1&section=2 "/></outline>
    <outline title="&lt;B&gt;" xmlUrl="https://example.org/b?a=1&amp;b=2"/></body></opml>"""
    feeds = [("https://example.org/rss?a=1&section=2", "Blé & co"), ("https://example.org/b?a=1&b=2", "<B>")]
    assert read_opml(exported.encode("cp1252")) == read_opml(write_opml(feeds)) == feeds
    for content, cause in ((b"<opml><body>", "not valid OPML"), (ATOM, "lists no feed")):
        with pytest.raises(InvalidInput, match=cause):
            read_opml(content)

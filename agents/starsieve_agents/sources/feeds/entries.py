"""The entries of an RSS, Atom or JSON feed. A field is read rightly or left out, and no entry harms another."""

import io
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple
from urllib.parse import urljoin, urlsplit

import feedparser
import orjson

from starsieve.errors import InvalidInput
from starsieve.text.markup import decode, plain_text
from starsieve_agents.sources.files.dates import Dates

FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json", "application/rdf+xml")
DECLARED_ENCODING = re.compile(rb"\s*<\?xml[^>]*encoding\s*=\s*[\"']([\w.:-]+)")
NOT_UTF8 = re.compile(r"^.?\x00|\x1b\$", re.DOTALL)  # UTF-16 and ISO-2022, which can be made of ASCII bytes
CHARACTER_REFERENCE = re.compile(r"&#(?:[xX]([0-9a-fA-F]+)|(\d+));?")
FIRST_REAL_YEAR = 1971  # earlier dates are what programs write for "none"

Fields = dict[str, Any]


class FeedEntry(NamedTuple):
    guid: str | None
    fields: Fields  # a document's, without its id


class Listing(NamedTuple):
    title: str | None
    entries: list[FeedEntry]  # as the feed has them


class NotAFeed(InvalidInput):
    def __init__(self, cause: str = "this is not an RSS, Atom or JSON feed", named: str | None = None) -> None:
        super().__init__(cause)
        self.named = named  # the feed that a web page names as its own


def read_feed(text: str, url: str = "") -> Listing:
    """`url` is where the feed lies: relative links start from it."""
    text = text.lstrip("\ufeff \t\r\n")
    return _json_feed(text, url) if text.startswith("{") else _xml_feed(text, url)


def feed_text(content: bytes, charset: str | None = None, encoding: str | None = None) -> str:
    """`charset` is the server's word, and `encoding` the user's. A byte that is wrong spoils only its own character."""
    if encoding:
        return content.decode(encoding, "replace")
    # Feeds are often labelled wrongly, and no other encoding passes for UTF-8 in most of its characters.
    text = content.decode("utf-8", "replace")
    bad = text.count("\ufffd")
    if len(text) - len(text.encode("ascii", "ignore")) >= 2 * bad > 0 or not (bad or NOT_UTF8.search(text)):
        return text
    declared = DECLARED_ENCODING.match(content)
    for label in (charset, declared and declared[1].decode()):
        if label and (bad == 1 or label.lower() not in ("utf-8", "utf8")):
            with suppress(InvalidInput):
                return decode(content, label)
    return decode(content)


def _xml_feed(text: str, url: str) -> Listing:
    # It is given no address, or it would take a guid such as 17 for a relative one.
    feed = feedparser.parse(
        io.BytesIO(CHARACTER_REFERENCE.sub(_possible_character, text).encode(errors="replace")),
        response_headers={"content-type": "application/xml; charset=utf-8"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if not feed.get("version") and not feed.entries:
        named = (link.get("href") for link in feed.feed.get("links", []) if link.get("type", "").lower() in FEED_TYPES)
        raise NotAFeed(named=_address(next(named, None), url))
    title = _plain(feed.feed.get("title_detail"))
    return Listing(title, [_xml_entry(dict(entry), title, url) for entry in feed.entries])


def _possible_character(reference: re.Match[str]) -> str:
    """feedparser raises on half a surrogate pair, and on a number past Unicode."""
    code = int(reference[1][:9], 16) if reference[1] else int(reference[2][:9])
    return "\ufffd" if 0xD800 <= code < 0xE000 or code > 0x10FFFF else reference[0]


def _xml_entry(entry: Fields, feed_title: str | None, url: str) -> FeedEntry:
    summary = entry.get("summary_detail") or {"value": entry.get("summary", "")}
    body = max([*entry.get("content", []), summary], key=lambda part: len(part.get("value", "")))
    guid, link = entry.get("id"), entry.get("link")
    if link and link == guid and not entry.get("links") and not link.startswith(("http://", "https://", "/")):
        link = None  # feedparser lets any guid stand in for a link
    fields = {
        "title": _plain(entry.get("title_detail")),
        "text" if body.get("type") == "text/plain" else "html": body.get("value"),
        "url": _address(link, url),
        "time": _time(entry.get("published")) or _time(entry.get("updated")),
        "meta": _meta(feed_title, entry.get("author"), (tag.get("term") for tag in entry.get("tags", []))),
    }
    return FeedEntry(guid or None, _given(fields))


def _json_feed(text: str, url: str) -> Listing:
    try:
        feed = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise NotAFeed(f"this is not a valid JSON feed: {error}") from None
    if not isinstance(feed.get("items"), list):
        raise NotAFeed
    title = _line(feed.get("title"))
    return Listing(title, [_json_entry(item if isinstance(item, dict) else {}, title, url) for item in feed["items"]])


def _json_entry(item: Fields, feed_title: str | None, url: str) -> FeedEntry:
    authors = (_text(one.get("name")) for one in _list(item.get("authors") or item.get("author")) if type(one) is dict)
    html = _text(item.get("content_html"))
    fields = {
        "title": _line(item.get("title")),
        "html": html,
        "text": None if html else _text(item.get("content_text")) or _text(item.get("summary")),
        "url": _address(item.get("url") or item.get("external_url"), url),
        "time": _time(item.get("date_published")) or _time(item.get("date_modified")),
        "meta": _meta(feed_title, ", ".join(filter(None, authors)), map(_text, _list(item.get("tags")))),
    }
    return FeedEntry(_text(item.get("id")), _given(fields))


def _meta(feed_title: str | None, author: str | None, tags: Iterable[str | None]) -> Fields:
    return _given({"feed": feed_title, "author": author, "tags": list(filter(None, tags))})


def _given(fields: Fields) -> Fields:
    return {name: value for name, value in fields.items() if value}


def _text(value: object) -> str | None:
    return str(value) if type(value) in (str, int, float) else None


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _plain(detail: Any) -> str | None:
    with suppress(InvalidInput):
        return _line(detail and (detail.value if detail.type == "text/plain" else plain_text(detail.value)))
    return None


def _line(value: object) -> str | None:
    return " ".join((_text(value) or "").split()) or None


def _address(link: object, base: str) -> str | None:
    if isinstance(link, str) and link.strip():
        with suppress(ValueError):
            address = urljoin(base, link.strip())
            return address if urlsplit(address).scheme in ("http", "https") else None
    return None


def _time(written: object) -> str | None:
    """A day, or a moment in a known zone."""
    with suppress(ValueError, OverflowError):
        read = Dates(None).read(written) if isinstance(written, str) else None
        if isinstance(read, str) and (moment := datetime.fromisoformat(read)).year >= FIRST_REAL_YEAR:
            if moment.tzinfo:
                return moment.astimezone(UTC).isoformat()
            return None if ":" in str(written) else moment.date().isoformat()
    return None

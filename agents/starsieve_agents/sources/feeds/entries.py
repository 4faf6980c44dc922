"""Documents from RSS and Atom."""

import calendar
import io
from datetime import UTC, datetime
from typing import Any

import feedparser

from starsieve.errors import InvalidInput
from starsieve.text.markup import read_html


def feed_documents(content: bytes, url: str = "", content_type: str = "application/xml") -> list[dict[str, Any]]:
    """Oldest first. `url` is where the feed lies: relative links start from it."""
    feed = feedparser.parse(
        io.BytesIO(content), response_headers={"content-type": content_type, "content-location": url}
    )
    if not feed.get("version") and not feed.entries:
        raise InvalidInput("this is not an RSS or Atom feed")
    name = _plain(feed.feed.get("title_detail"))
    documents = [_document(entry, name, url or name) for entry in reversed(feed.entries)]
    return sorted(documents, key=lambda document: document.get("time", ""))


def _document(entry: Any, feed_name: str | None, publisher: str | None) -> dict[str, Any]:
    body = max(
        [*entry.get("content", []), entry.get("summary_detail", {})], key=lambda part: len(part.get("value", ""))
    )
    moment = entry.get("published_parsed") or dict(entry).get("updated_parsed")
    identity = entry.get("id")
    meta = {"feed": feed_name, "author": entry.get("author"), "tags": [tag.term for tag in entry.get("tags", [])]}
    document = {
        # An id that is no URI, such as 17, is unique only within its feed.
        "id": identity if not identity or ":" in identity else f"{publisher}#{identity}",
        "title": _plain(entry.get("title_detail")),
        "text" if body.get("type") == "text/plain" else "html": body.get("value"),
        "url": entry.get("link"),
        "time": moment and datetime.fromtimestamp(calendar.timegm(moment), UTC).isoformat(),
        "meta": {name: value for name, value in meta.items() if value},
    }
    return {name: value for name, value in document.items() if value}


def _plain(detail: Any) -> str | None:
    if not detail:
        return None
    return str(detail.value) if detail.type == "text/plain" else " ".join(read_html(detail.value).text.split())

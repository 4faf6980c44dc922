"""Recognises the entries that a state file of version 1 remembers, by reading the feed as that version did."""

import io
from collections.abc import Collection
from contextlib import suppress
from hashlib import blake2b
from typing import Any

import feedparser

from starsieve.text.markup import plain_text


def sent(content: bytes, url: str, content_type: str, digests: Collection[str]) -> set[int]:
    """The numbers of those entries in the feed."""
    found, known = set(), set(digests)
    if known:
        with suppress(Exception):  # then version 1 could not read it either
            headers = {"content-type": content_type, "content-location": url}
            for index, entry in enumerate(feedparser.parse(io.BytesIO(content), response_headers=headers).entries):
                if any(digest(fields) in known for fields in _as_sent(entry, url)):
                    found.add(index)
    return found


def digest(value: object) -> str:
    return blake2b(repr(value).encode(errors="replace"), digest_size=12).hexdigest()


def _as_sent(entry: Any, url: str) -> list[dict[str, Any]]:
    parts = [*entry.get("content", []), entry.get("summary_detail", {})]
    body = max(parts, key=lambda part: len(part.get("value", "")))
    guid, title = entry.get("id"), entry.get("title_detail")
    fields = {
        "id": guid if not guid or ":" in guid else f"{url}#{guid}",
        "title": title and (title.value if title.type == "text/plain" else " ".join(plain_text(title.value).split())),
        "text" if body.get("type") == "text/plain" else "html": body.get("value"),
        "url": entry.get("link"),
    }
    given = {name: value for name, value in fields.items() if value}
    # The order of these two, which counts in the digest, depended on which of them the entry had.
    return [given | {"time": None, "meta": None}, given | {"meta": None, "time": None}]

"""Which entries of a feed are new, and the id that each has as a document.

An entry is named by its guid, or else by its link. Some feeds give one name to several stories. Each of those gets a
suffix made of its link and title, except a story that was already sent under the bare name.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from hashlib import blake2b
from typing import NamedTuple
from urllib.parse import urlsplit

from starsieve.messages import limits
from starsieve_agents.sources.feeds.entries import FeedEntry, Fields, feed_text, read_feed

WORLDWIDE = re.compile(r"https?://|(tag|urn|doi|oai|info|yt):", re.IGNORECASE)  # any other guid is the feed's own


class Seen(NamedTuple):
    """Digests of an entry. The time is not among them: some feeds stamp every entry with the present."""

    name: int
    link: int
    title: int
    content: int
    bare: bool  # its id had no suffix


class Identified(NamedTuple):
    document: Fields
    seen: Seen
    new: bool


def feed_documents(content: bytes, url: str = "", encoding: str | None = None) -> list[Fields]:
    """All the entries of a file, oldest first."""
    listing = read_feed(feed_text(content, encoding=encoding), url)
    return oldest_first([one.document for one in identify(listing.entries, url or listing.title or "", [])])


def oldest_first(documents: list[Fields]) -> list[Fields]:
    backwards = documents[::-1]  # feeds list the newest first, and not all have dates
    return sorted(backwards, key=lambda document: document.get("time", ""))


def identify(entries: Sequence[FeedEntry], feed: str, earlier: Sequence[Seen]) -> list[Identified]:
    """`feed` is its address, which makes a guid such as 17 unique."""
    listed = [_seen(entry) for entry in entries]
    stories: defaultdict[int, set[tuple[int, int]]] = defaultdict(set)
    for seen in [*listed, *(seen for seen in earlier if not seen.bare)]:
        stories[seen.name].add((seen.link, seen.title))
    shared = {name for name, found in stories.items() if len(found) > 1} | {one.name for one in earlier if not one.bare}
    holders = {seen.name: seen for seen in earlier if seen.bare}
    sent = {(seen.content, seen.link if seen.name in shared else 0) for seen in earlier}

    identified = []
    for entry, seen in zip(entries, listed, strict=True):
        holder = holders.get(seen.name)
        if seen.name in shared:
            bare = holder is not None and (holder.link, holder.title) == (seen.link, seen.title)
        else:  # a story may get another link or another title, and stay the same story
            bare = holder is None or holder.link == seen.link or holder.title == seen.title
        name = _name(entry.guid, feed) if entry.guid else None if bare else entry.fields.get("url")
        if name and not bare:
            name += f"#{seen.link:08x}{seen.title:08x}"
        if name and len(name) > limits.ID_CHARACTERS:
            name = f"{digest(name, 12):024x}"
        version = seen.content, seen.link if seen.name in shared else 0
        document = {"id": name, **entry.fields} if name else entry.fields
        identified.append(Identified(document, seen._replace(bare=bare), version not in sent))
        sent.add(version)
    return identified


def _seen(entry: FeedEntry) -> Seen:
    link, title, body = entry.fields.get("url"), entry.fields.get("title"), entry.fields.get("html")
    content = entry.guid or link, title, body or entry.fields.get("text")
    return Seen(digest(content[0] or content, 8), digest(link, 4), digest(title, 4), digest(content, 8), True)


def _name(guid: str, feed: str) -> str:
    if WORLDWIDE.match(guid):
        return guid
    if "://" in feed:
        query = urlsplit(feed).query
        feed = shown(feed) + (f"?{digest(query, 6):012x}" if query else "")
    return f"{feed}#{guid}"


def shown(url: str) -> str:
    """Without the password and the query, where private feeds carry their keys."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def digest(value: object, size: int) -> int:
    return int.from_bytes(blake2b(repr(value).encode(errors="replace"), digest_size=size).digest())

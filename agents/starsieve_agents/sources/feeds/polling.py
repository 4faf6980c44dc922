"""One poll of one feed: a conditional request, and what is new in the answer."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from hashlib import blake2b
from typing import NamedTuple

import httpx
from msgspec import Struct, structs

from starsieve.errors import InvalidInput
from starsieve.messages import limits
from starsieve_agents.connections.fetch import ErrorStatus, Fetcher, web_url
from starsieve_agents.connections.private import Refused
from starsieve_agents.sources.feeds import version1
from starsieve_agents.sources.feeds.documents import Seen, identify, oldest_first, shown
from starsieve_agents.sources.feeds.entries import Fields, NotAFeed, feed_text, read_feed

FETCH_SECONDS = 30
REDIRECTS = 10
EACH_HOST = 6  # requests at once, as a browser makes
AT_ONCE = 64
ACCEPTED = "application/rss+xml, application/atom+xml, application/feed+json, application/xml;q=0.9, */*;q=0.8"
VALIDATORS = {"if-none-match": "etag", "if-modified-since": "last-modified"}


class Memory(Struct, omit_defaults=True):
    """What one poll leaves for the next."""

    address: str | None = None  # if the feed has moved for good, or was found on a page
    conditions: dict[str, str] = {}  # the headers of the next request
    body: str = ""  # a digest, for servers that ignore conditions
    entries: list[Seen] = []  # oldest first
    version1: list[str] = []  # the entries that a state file of that version remembers


class Download(NamedTuple):
    feed: str  # the address that was given
    url: str  # where the content came from
    content: bytes
    content_type: str
    charset: str | None
    encoding: str | None  # the user's


class News(NamedTuple):
    documents: list[Fields]  # new or changed, oldest first
    memory: Memory  # keep it once the documents are sent
    title: str | None = None


def sift(answer: Download, memory: Memory, remembered: int) -> News:
    """Beyond the entries that the feed lists, so many earlier ones are `remembered`."""
    try:
        listing = read_feed(feed_text(answer.content, answer.charset, answer.encoding), shown(answer.url))
    except InvalidInput:
        raise
    except Exception as error:  # feedparser promises to raise nothing, and does
        raise InvalidInput(f"the feed cannot be read: {error!r}") from None
    listed = identify(listing.entries, answer.feed, memory.entries)
    sent = version1.sent(answer.content, shown(answer.url), answer.content_type, memory.version1)
    documents = [one.document for index, one in enumerate(listed) if one.new and index not in sent]
    now = dict.fromkeys(one.seen for one in reversed(listed))
    earlier = [seen for seen in memory.entries if seen not in now][-remembered:]
    return News(oldest_first(documents), structs.replace(memory, entries=[*earlier, *now]), listing.title)


class Poller:
    """`read` calls `sift`, wherever its owner wants that work done."""

    def __init__(self, fetcher: Fetcher, read: Callable[[Download, Memory], Awaitable[News]]) -> None:
        self._fetcher, self._read = fetcher, read
        self._hosts: defaultdict[bytes, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(EACH_HOST))
        self._slots = asyncio.Semaphore(AT_ONCE)

    async def poll(self, url: str, memory: Memory, encoding: str | None = None) -> News:
        """Raises Refused or InvalidInput with the cause."""
        try:
            return await self._poll(url, memory, encoding)
        except NotAFeed as page:
            if page.named is None:
                raise
            found = _beside(web_url(url, credentials=True), web_url(page.named))
            return await self._poll(url, structs.replace(memory, address=str(found), conditions={}), encoding)
        except ErrorStatus as error:
            if memory.address is None or error.status not in (httpx.codes.NOT_FOUND, httpx.codes.GONE):
                raise
            # It may have moved again, and the given address may know where.
            return await self.poll(url, structs.replace(memory, address=None, conditions={}), encoding)

    async def _poll(self, feed: str, memory: Memory, encoding: str | None) -> News:
        url, for_good = web_url(memory.address or feed, credentials=True), True
        for _ in range(REDIRECTS + 1):
            response = await self._get(url, {"accept": ACCEPTED, **memory.conditions})
            if not response.has_redirect_location:
                break
            url = _beside(url, web_url(response.headers["location"], url, credentials=True))
            if for_good := for_good and response.status_code in (301, 308):
                memory = structs.replace(memory, address=str(url))
        else:
            raise Refused(f"more than {REDIRECTS} redirects")
        if response.status_code == httpx.codes.NOT_MODIFIED:
            return News([], memory)
        if not response.is_success:
            raise ErrorStatus(response)
        headers, body = response.headers, blake2b(response.content, digest_size=12).hexdigest()
        conditions = {ours: headers[theirs] for ours, theirs in VALIDATORS.items() if theirs in headers}
        updated = structs.replace(memory, conditions=conditions, body=body)
        if body == memory.body:
            return News([], updated)
        labels = headers.get("content-type", ""), response.charset_encoding, encoding
        return await self._read(Download(feed, str(url), response.content, *labels), updated)

    async def _get(self, url: httpx.URL, headers: dict[str, str]) -> httpx.Response:
        try:
            async with self._hosts[url.netloc], self._slots, asyncio.timeout(FETCH_SECONDS):
                return await self._fetcher.get(url, limits.RECORD_BYTES, headers)
        except TimeoutError:
            raise Refused(f"no whole answer within {FETCH_SECONDS} s") from None


def _beside(known: httpx.URL, other: httpx.URL) -> httpx.URL:
    """A password follows its feed only on the same server."""
    same = known.netloc == other.netloc and other.scheme in (known.scheme, "https")
    return other.copy_with(userinfo=known.userinfo) if same and not other.userinfo else other

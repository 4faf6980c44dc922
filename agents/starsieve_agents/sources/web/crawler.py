"""Add from Web: fetch URLs and follow their links, within robots.txt and the limits."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import aclosing, suppress
from typing import Annotated

import httpx
from msgspec import Meta, Struct
from protego import Protego

from starsieve.errors import InvalidInput
from starsieve.text.markup import base_address, decode
from starsieve.text.pages import Page, accept
from starsieve_agents.connections.fetch import AGENT, Fetcher, web_url
from starsieve_agents.connections.private import Guard, Refused

REDIRECTS = 5
ROBOTS_BYTES = 2 * 2**20
AGENT_LINE = re.compile(r"^([ \t]*user[- ]?agent[ \t]*:?[ \t]*)([\w-]+).*", re.I | re.M)
AT_ONCE = 8  # sites; each is asked for one page at a time
FIELDS = {"text/html": "html", "application/xhtml+xml": "html", "text/plain": "text", "text/markdown": "text"}


class Limits(Struct, frozen=True, kw_only=True):
    depth: Annotated[int, Meta(ge=0, le=5)] = 0
    max_pages: Annotated[int, Meta(ge=1, le=5000)] = 100
    max_bytes: Annotated[int, Meta(ge=1, le=16 * 2**20)] = 5 * 2**20
    page_seconds: Annotated[float, Meta(gt=0, le=120)] = 15
    total_seconds: Annotated[float, Meta(gt=0, le=3600)] = 120


class Skipped(Struct):
    url: str
    cause: str


class Crawl(Struct):
    pages: list[Page] = []
    skipped: list[Skipped] = []
    by_url: dict[str, Page] = {}  # as it was asked for; a page's id is its address after redirects


async def crawl(
    urls: Sequence[str], limits: Limits, guard: Guard | None, progress: Callable[[int], object] = lambda done: None
) -> Crawl:
    """Links are followed on their own site only. What was fetched before a limit was met is kept."""
    async with aclosing(Fetcher(guard)) as fetcher:
        return await _Crawler(fetcher, limits, progress).run(urls)


class _Crawler:
    def __init__(self, fetcher: Fetcher, limits: Limits, progress: Callable[[int], object]) -> None:
        self._fetcher = fetcher
        self._limits = limits
        self._progress = progress
        self._done = 0
        self._robots: dict[httpx.URL, Protego] = {}
        self._turns: dict[httpx.URL, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._slots = asyncio.Semaphore(AT_ONCE)
        self._outcomes: dict[str, Page | str] = {}  # by URL as asked for: the page, or why there is none
        self._links: dict[str, list[str]] = {}  # by a page's URL
        self._left_out: dict[str, None] = {}  # for lack of room

    async def run(self, urls: Sequence[str]) -> Crawl:
        given = list(dict.fromkeys(urls))
        with suppress(TimeoutError):
            async with asyncio.timeout(self._limits.total_seconds):
                await self._follow(given)
        by_url = {url: page for url, page in self._outcomes.items() if isinstance(page, Page)}
        full = f"the limit of {self._limits.max_pages} pages was reached"
        outcomes = dict.fromkeys(given, full) | self._outcomes
        if links := [link for link in self._left_out if link not in outcomes]:
            outcomes[links[0]] = full + (f"; {len(links) - 1:,} more not followed" if links[1:] else "")
        skipped = [Skipped(url, why) for url, why in outcomes.items() if isinstance(why, str)]
        return Crawl(list({page.id: page for page in by_url.values()}.values()), skipped, by_url)

    async def _follow(self, wave: list[str]) -> None:
        late = f"the time limit of {self._limits.total_seconds:g} s was reached"
        for _ in range(self._limits.depth + 1):
            room = self._limits.max_pages - len(self._outcomes)
            self._left_out |= dict.fromkeys(wave[room:])
            wave = wave[:room]
            self._outcomes |= dict.fromkeys(wave, late)
            await asyncio.gather(*map(self._visit, wave))
            found = [page for url in wave if isinstance(page := self._outcomes[url], Page)]
            links = dict.fromkeys(link for page in found for link in self._links[str(page.url)])
            fetched = {page.url for page in self._outcomes.values() if isinstance(page, Page)}
            wave = [link for link in links if link not in self._outcomes and link not in fetched]

    async def _visit(self, text: str) -> None:
        try:
            self._outcomes[text] = await self._page(web_url(text))
        except (Refused, InvalidInput) as error:
            self._outcomes[text] = str(error)
        self._done += 1
        self._progress(self._done)

    async def _page(self, url: httpx.URL) -> Page:
        for _ in range(REDIRECTS + 1):
            answer = await self._politely(url)
            if not answer.has_redirect_location:
                page, self._links[str(url)] = await asyncio.to_thread(_read, url, answer, self._limits.depth > 0)
                return page
            url = web_url(answer.headers["location"], url)
        raise Refused(f"more than {REDIRECTS} redirects")

    async def _politely(self, url: httpx.URL) -> httpx.Response:
        site = url.join("/robots.txt")
        async with self._turns[site]:
            if site in self._robots:
                await asyncio.sleep(self._robots[site].crawl_delay(AGENT) or 0)
            else:
                self._robots[site] = await self._rules(site)
            if not self._robots[site].can_fetch(str(url), AGENT):
                raise Refused("the site's robots.txt forbids it")
            return await self._get(url, self._limits.max_bytes)

    async def _rules(self, url: httpx.URL) -> Protego:
        """As RFC 9309 has it: a missing file allows everything, and one that the server fails to give, nothing."""
        for _ in range(REDIRECTS + 1):
            answer = await self._get(url, ROBOTS_BYTES)
            if not answer.has_redirect_location:
                break
            url = web_url(answer.headers["location"], url)
        if answer.is_server_error:
            raise Refused(f"the site's robots.txt could not be read: HTTP {answer.status_code}")
        # Protego takes any beginning of the crawler's name for its own, and RFC 9309 only the whole of it.
        rules = "\n".join(answer.content.decode("utf-8-sig", "replace").splitlines())
        return Protego.parse(AGENT_LINE.sub(lambda line: line[1] + (AGENT if line[2].lower() == AGENT else "x"), rules))

    async def _get(self, url: httpx.URL, max_bytes: int) -> httpx.Response:
        try:
            async with self._slots, asyncio.timeout(self._limits.page_seconds):
                return await self._fetcher.get(url, max_bytes)
        except TimeoutError:
            raise Refused(f"no whole answer within {self._limits.page_seconds:g} s") from None


def _read(url: httpx.URL, answer: httpx.Response, following: bool) -> tuple[Page, list[str]]:
    """The page, and its links to its own site."""
    if not answer.is_success:
        raise Refused(f"the server answered HTTP {answer.status_code}")
    media_type = answer.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type not in FIELDS:
        raise Refused(f"it is {media_type or 'of no stated type'}, not HTML or text")
    try:
        text = decode(answer.content, answer.charset_encoding)
    except InvalidInput:  # a browser passes over a label that means nothing
        text = decode(answer.content)
    page = accept({"id": str(url), "url": str(url), FIELDS[media_type]: text})
    if not (page.title or page.text.strip() or page.links):
        raise Refused("the page has no text")
    return page, list(_same_site(url, base_address(text), page.links)) if following and page.links else []


def _same_site(url: httpx.URL, base_href: str, links: list[tuple[str, str]]) -> Iterator[str]:
    base = url
    with suppress(Refused):
        base = web_url(base_href, url)
    for href, _ in links:
        with suppress(Refused):
            if (link := web_url(href, base)).netloc == url.netloc:
                yield str(link)

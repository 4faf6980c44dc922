"""Replaces a teaser by the article that it links to."""

import asyncio
from contextlib import suppress

from starsieve.errors import InvalidInput
from starsieve.text.markup import plain_text
from starsieve_agents.connections.private import Guard
from starsieve_agents.sources.feeds.entries import Fields
from starsieve_agents.sources.web.crawler import Limits, crawl

MOST = 200  # in one poll, the newest; the older ones keep their teasers


async def with_articles(documents: list[Fields], guard: Guard | None) -> list[Fields]:
    """An entry stays as it is if its page cannot be had, within robots.txt and the crawler's limits, or says less."""
    urls = [document["url"] for document in reversed(documents) if "url" in document][:MOST]
    pages = (await crawl(urls, Limits(max_pages=MOST), guard)).by_url if urls else {}
    filled = (_filled(one, pages[one["url"]].text) if one.get("url") in pages else one for one in documents)
    return await asyncio.to_thread(list, filled)


def _filled(document: Fields, article: str) -> Fields:
    with suppress(InvalidInput):  # ingest will name the cause
        if len(article) > len(document.get("text") or plain_text(document.get("html", ""))):
            return {name: value for name, value in document.items() if name != "html"} | {"text": article}
    return document

"""Polls every source when it is due. It runs on the leader, so one process polls each."""

import asyncio
import logging
import time
from contextlib import aclosing, suppress

import anyio
import msgspec
from anyio import to_process
from msgspec import structs

from starsieve.errors import InvalidInput, StarsieveError
from starsieve_agents.connections.fetch import ErrorStatus, Fetcher
from starsieve_agents.connections.private import Guard
from starsieve_agents.pipeline.backend import Backend, Unavailable
from starsieve_agents.pipeline.decoding import Record
from starsieve_agents.pipeline.journal import Rejected
from starsieve_agents.sources.feeds.articles import with_articles
from starsieve_agents.sources.feeds.documents import shown
from starsieve_agents.sources.feeds.entries import Fields
from starsieve_agents.sources.feeds.polling import Download, Memory, News, Poller, sift
from starsieve_agents.sources.feeds.stored import POLLS, SOURCES, FeedSource, PollState, state_of

CHECK_SECONDS = 0.2
LONGEST_BACK_OFF_SECONDS = 6 * 3600
RETRY_SECONDS = 5  # when it is the deployment that failed, not the feed
PARSE_SECONDS = 120
PARSERS = 2  # processes, so that one slow feed leaves another free
CRAWLS = 4
REMEMBERED = 200  # entries beyond those that a feed lists; the filter itself skips an older one that comes back
BATCH = 200  # documents; other input gets its turn in between

log = logging.getLogger(__name__)


async def poll_sources(backend: Backend, guard: Guard | None) -> None:
    async with aclosing(Fetcher(guard)) as fetcher:
        await _Schedule(backend, fetcher, guard).run()


class _Schedule:
    def __init__(self, backend: Backend, fetcher: Fetcher, guard: Guard | None) -> None:
        self._backend, self._guard = backend, guard
        self._poller = Poller(fetcher, self._sift)
        self._parsers, self._crawls, self._submitting = (asyncio.Semaphore(n) for n in (PARSERS, CRAWLS, 1))
        self._sources: dict[str, FeedSource] = {}
        self._states: dict[str, PollState] = {}
        self._unsaved: set[str] = set()
        self._polls: dict[str, asyncio.Task[None]] = {}

    async def run(self) -> None:
        registry, revision = self._backend.registry, None
        self._states = await registry.items(POLLS)
        try:
            async with asyncio.TaskGroup() as group:
                while True:
                    if (latest := await registry.revision(SOURCES)) != revision:
                        revision = latest
                        self._follow(await registry.items(SOURCES))
                    self._polls = {key: task for key, task in self._polls.items() if not task.done()}
                    for key in self._due():
                        self._polls[key] = group.create_task(self._poll(key, self._sources[key]))
                    await self._save()
                    await asyncio.sleep(CHECK_SECONDS)
        finally:
            self._backend.metrics.sources_failing.set(0)

    def _follow(self, sources: dict[str, FeedSource]) -> None:
        for key in self._polls.keys() - sources.keys():
            self._polls[key].cancel()
        self._unsaved |= self._states.keys() - sources.keys()
        self._sources = sources
        self._states = {key: state_of(source, self._states.get(key)) for key, source in sources.items()}

    def _due(self) -> list[str]:
        now = time.time()
        return [
            key
            for key, state in self._states.items()
            if (state.next_poll <= now or state.asked != self._sources[key].asked) and key not in self._polls
        ]

    async def _save(self) -> None:
        """Entries that were sent and not yet saved come again after a crash, and the filter skips them."""
        if saving := {key: self._states.get(key) for key in self._unsaved}:
            self._backend.metrics.sources_failing.set(sum(one.failures > 0 for one in self._states.values()))
            with suppress(Unavailable):
                await self._backend.registry.put(POLLS, saving)
                self._unsaved -= {key for key, saved in saving.items() if saved is self._states.get(key)}

    async def _poll(self, key: str, source: FeedSource) -> None:
        state = structs.replace(self._states[key], asked=source.asked)
        if state.asked != self._states[key].asked:  # it may be read in another way now
            state.memory = structs.replace(state.memory, conditions={}, body="")
        started = time.time()
        try:
            news = await self._poller.poll(source.url, state.memory, source.encoding)
            refusals = await self._send(news.documents, source)
        except Exception as error:
            self._fail(source, state, error)
        else:
            state.memory, state.title = news.memory, news.title or state.title
            state.documents += len(news.documents) - len(refusals)
            state.last_success, state.next_poll = time.time(), started + source.every
            if refusals or news.documents or state.failures:
                state.error = f"{len(refusals)} of its entries were refused: {refusals[0]}" if refusals else None
            state.failures = 0
        self._backend.metrics.polls.labels("failure" if state.failures else "success").inc()
        if key in self._sources:
            self._states[key] = state_of(self._sources[key], state)
            self._unsaved.add(key)

    def _fail(self, source: FeedSource, state: PollState, error: Exception) -> None:
        expected = isinstance(error, StarsieveError)
        cause = str(error) if expected else "an internal error; the server's log has its cause"
        if cause != state.error:
            log.warning("The source %s failed: %s", shown(source.url), cause, exc_info=None if expected else error)
        pause = min(source.every * 2 ** min(state.failures, 20), max(source.every, LONGEST_BACK_OFF_SECONDS))
        if isinstance(error, Unavailable):
            pause = RETRY_SECONDS
        state.next_poll = time.time() + max(pause, error.wait if isinstance(error, ErrorStatus) else 0)
        state.failures, state.error = state.failures + 1, cause

    async def _sift(self, answer: Download, memory: Memory) -> News:
        """In another process: feedparser is slow and holds the interpreter's lock, and a process can be stopped."""
        try:
            async with self._parsers:
                with anyio.fail_after(PARSE_SECONDS):
                    return await to_process.run_sync(sift, answer, memory, REMEMBERED, cancellable=True)
        except (TimeoutError, anyio.BrokenWorkerProcess):
            raise InvalidInput(f"the feed could not be read within {PARSE_SECONDS} s and the memory there is") from None

    async def _send(self, documents: list[Fields], source: FeedSource) -> list[str]:
        """Returns the causes of those that were refused. They become dead letters."""
        if source.articles and documents:
            async with self._crawls:
                documents = await with_articles(documents, self._guard)
        refusals, event = [], self._backend.ingest.event
        for start in range(0, len(documents), BATCH):
            events = (event("document", Record(msgspec.json.encode(one))) for one in documents[start : start + BATCH])
            async with self._submitting:
                await self._backend.submit(taken := await asyncio.to_thread(list, events))
            refusals += [one.cause for one in taken if isinstance(one, Rejected)]
        return refusals

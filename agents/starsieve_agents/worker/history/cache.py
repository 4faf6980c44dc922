"""The API's history, copied from the output topics when someone asks for it. Unwatched, it costs nothing."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import msgspec
from aiokafka import ConsumerRecord, TopicPartition

from starsieve.windows.messages import ClusterMessage
from starsieve_agents.pipeline.dead_letters import DeadLetter
from starsieve_agents.pipeline.history import Database, History
from starsieve_agents.pipeline.history.dead_letters import letter_item
from starsieve_agents.pipeline.history.feed import Column, Feed, Item, Upstream
from starsieve_agents.pipeline.journal import Erased, ProfileDeleted
from starsieve_agents.pipeline.registry.base import Registry
from starsieve_agents.worker.history import version1
from starsieve_agents.worker.history.forgotten import Forgotten, Kind
from starsieve_agents.worker.history.log import read_run, run_bytes
from starsieve_agents.worker.history.outbox import TopicOutbox
from starsieve_agents.worker.history.reader import READ_SECONDS, Reader, reading
from starsieve_agents.worker.settings import WorkerSettings
from starsieve_agents.worker.topics.catalogue import Catalogue

CAPACITY = 256 * 2**20
DEPTH = 160_000  # offsets read back from the end of the clusters and of the dead letters
NEAR_OFFSETS = 256  # of the history topic: so few are read without asking whether they fit


class _Copier(Upstream):
    """Runs one copy at a time, and to its end even if whoever asked has gone."""

    def __init__(self, copy: Callable[[], Awaitable[None]]) -> None:
        self._copy, self._loop, self._turn = copy, asyncio.get_running_loop(), asyncio.Lock()
        self._fresh_at = 0.0

    async def catch_up(self) -> None:
        with reading():
            await asyncio.wait_for(asyncio.shield(self._copy_since(time.monotonic())), READ_SECONDS)

    def wait(self) -> None:
        asyncio.run_coroutine_threadsafe(self.catch_up(), self._loop).result()

    async def _copy_since(self, asked: float) -> None:
        async with self._turn:
            if self._fresh_at <= asked:
                started = time.monotonic()
                await self._copy()
                self._fresh_at = started


class TopicHistory(History):
    def __init__(self, settings: WorkerSettings, catalogue: Catalogue, registry: Registry) -> None:
        super().__init__(Database(""), CAPACITY)
        self._settings, self._catalogue, self._registry = settings, catalogue, registry
        self._forgotten, self._applied = Forgotten(registry), 0
        self._loop = asyncio.get_running_loop()
        self._writer = ThreadPoolExecutor(1, "history")  # readers wait in the shared threads, and could fill them all
        self._readers = {topic: Reader(settings.kafka) for topic in self._topics}
        self._offsets: dict[tuple[str | None, int], int] = {}  # by the topic's id, which changes if it is made again
        self.outbox = TopicOutbox(settings, catalogue, self._forgotten)
        self.decisions.upstream = _Copier(self._copy_decisions)
        self.clusters.upstream = _Copier(lambda: self._copy_end(settings.topics.clusters, self._take_clusters))
        self.dead_letters.upstream = _Copier(lambda: self._copy_end(settings.topics.dead_letters, self._take_letters))

    @property
    def _topics(self) -> tuple[str, ...]:
        return self._settings.topics.history, self._settings.topics.clusters, self._settings.topics.dead_letters

    async def start(self) -> None:
        """Before this worker publishes anything."""
        await self._forgotten.migrate(self._settings.redis, self._settings.topics.prefix)
        await version1.mark_end(self._settings, self._catalogue, self._registry)

    async def keep(self) -> None:
        """For ever."""
        await self._forgotten.keep_sharing()

    async def flush(self) -> None:
        await self._forgotten.share()

    async def forget_everywhere(self, forgettings: Iterable[tuple[Erased | ProfileDeleted, float]]) -> None:
        """Each event means the output up to its time."""
        news: list[tuple[Kind, str]] = []
        for event, moment in forgettings:
            kind: Kind = "document" if isinstance(event, Erased) else "profile"
            name = str(event.doc_id) if isinstance(event, Erased) else event.profile_id
            if self._forgotten.add(kind, name, moment):
                news.append((kind, name))
        await self._write(self._blank, news)

    def deleted_at(self, profile_id: str) -> float:
        asyncio.run_coroutine_threadsafe(self._forgotten.learn(), self._loop).result()
        return max(0, self._forgotten.until("profile", profile_id))

    def drop_dead_letter(self, letter_id: str) -> None:
        """It leaves every worker's list."""
        super().drop_dead_letter(letter_id)
        self._loop.call_soon_threadsafe(self._forgotten.add, "dead letter", letter_id, float("inf"))

    async def _copy_decisions(self) -> None:
        """What is copied has no gap, so a cursor that is held is followed by every later decision."""
        await self._apply_forgotten()
        partition = TopicPartition(self._settings.topics.history, 0)
        place, end = self._place(partition), (await self._catalogue.ends([partition]))[partition]
        if place not in self._offsets or end - self._offsets[place] > NEAR_OFFSETS:
            start = await self._start_that_fits(partition, self._offsets.get(place, 0), end)
            if start != self._offsets.get(place):
                await self._write(self.decisions.skip_ahead)
            if start == 0 and place not in self._offsets:
                earlier = await version1.decisions(self._settings, self._registry, self._readers[partition.topic])
                await self._write(self._add_decisions, earlier, {})
            self._offsets[place] = start
        await self._copy(partition, end, self._take_decisions)

    async def _start_that_fits(self, partition: TopicPartition, start: int, end: int) -> int:
        """The first offset from `start` on whose decisions would not be trimmed at once."""
        start = max(start, (await self._catalogue.starts([partition]))[partition])
        size, span = 0, NEAR_OFFSETS
        while end > start:
            low, sizes = max(start, end - span), []
            async for records in self._readers[partition.topic].between(partition, low, end):
                sizes += [(record.offset, run_bytes(record)) for record in records]
            for offset, run_size in reversed(sizes):
                if (size := size + run_size) > CAPACITY:
                    return int(offset)
            end, span = low, span * 2
        return start

    async def _copy_end(self, topic: str, take: Callable[[list[ConsumerRecord]], None]) -> None:
        await self._apply_forgotten()
        ends = await self._catalogue.ends(self._catalogue.partitions(topic))
        for partition, end in sorted(ends.items()):
            place = self._place(partition)
            self._offsets[place] = max(self._offsets.get(place, 0), end - DEPTH // len(ends))
            await self._copy(partition, end, take)

    async def _copy(self, partition: TopicPartition, end: int, take: Callable[[list[ConsumerRecord]], None]) -> None:
        place = self._place(partition)
        while self._offsets[place] < end:
            records, reached = await self._readers[partition.topic].fetch(partition, self._offsets[place])
            await self._write(take, records)
            self._offsets[place] = reached

    def _place(self, partition: TopicPartition) -> tuple[str | None, int]:
        return self._catalogue.id_of(partition.topic), partition.partition

    async def _write(self, function: Callable[..., object], *arguments: Any) -> None:
        await self._loop.run_in_executor(self._writer, function, *arguments)

    def _take_decisions(self, records: list[ConsumerRecord]) -> None:
        for record in records:
            self._add_decisions(*read_run(record))

    def _add_decisions(self, items: list[Item], texts: dict[str, bytes]) -> None:
        """What is forgotten is added and then removed, so that its id is a cursor here as on every other worker."""
        hidden = list(filter(self._forgotten.hides, items))
        with self._database.transaction():
            self.decisions.add(items, texts)
            self._blank({("profile", item.key) for item in hidden})
            self._blank({("document", str(item.doc_id)) for item in hidden})

    def _take_letters(self, records: list[ConsumerRecord]) -> None:
        """Here and in the clusters, records that starsieve did not write are passed over."""
        items = []
        for record in records:
            with suppress(ValueError, KeyError):
                items.append(letter_item(DeadLetter.from_record(record.key, record.value, list(record.headers))))
        with self._database.transaction():
            self.dead_letters.add(items)
            self._blank(("dead letter", item.id) for item in items)
            self._blank(("document", item.doc_id) for item in items if item.doc_id)

    def _take_clusters(self, records: list[ConsumerRecord]) -> None:
        messages = []
        for record in records:
            with suppress(ValueError, TypeError):
                messages.append(msgspec.json.decode(record.value, type=ClusterMessage))
        with self._database.transaction():
            self.add_clusters(messages)
            self._blank(("document", str(doc_id)) for message in messages for doc_id in message.doc_ids)

    async def _apply_forgotten(self) -> None:
        """Other workers tell only digests, so the names that they mean are looked for among all that are held."""
        await self._forgotten.learn()
        if (learned := self._forgotten.learned) != self._applied:
            held = ((kind, name) for kind, feed, column in self._targets for name in feed.names(column))
            await self._write(self._blank, held)
            self._applied = learned

    @property
    def _targets(self) -> list[tuple[Kind, Feed, Column]]:
        feeds = (self.decisions, self.dead_letters, self.clusters)
        documents: list[tuple[Kind, Feed, Column]] = [("document", feed, "doc_id") for feed in feeds]
        return [*documents, ("profile", self.decisions, "key"), ("dead letter", self.dead_letters, "id")]

    def _blank(self, names: Iterable[tuple[Kind, str]]) -> None:
        """Remove the output about those of them that are forgotten."""
        for kind, name in names:
            if (until := self._forgotten.until(kind, name)) >= 0:
                for _, feed, column in (target for target in self._targets if target[0] == kind):
                    feed.blank(column, name, until)

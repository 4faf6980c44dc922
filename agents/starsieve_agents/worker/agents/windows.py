"""The periodic clusterer: one more follower of the journal, with its own transactions, position and snapshot."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from aiokafka import TopicPartition
from aiokafka.errors import OffsetOutOfRangeError
from msgspec import Struct, json
from redis import RedisError

from starsieve.windows.messages import ClusterMessage
from starsieve.windows.rules import WindowRules
from starsieve.windows.tracking import History
from starsieve_agents.pipeline.clusterer.follower import Clusterer, ClustererState
from starsieve_agents.pipeline.journal import Entry, pack, unpack
from starsieve_agents.worker.settings import WorkerSettings
from starsieve_agents.worker.shards.publisher import OutputRecord, Publisher, Records
from starsieve_agents.worker.topics import clients
from starsieve_agents.worker.topics.journal import JournalReader

GATHER_SECONDS = 0.25

log = logging.getLogger(__name__)


class Saved(Struct):
    journal: str
    state: bytes


class WindowPublisher:
    """Commits a window's messages with the journal position, and then saves its state: as a shard does."""

    _publisher: Publisher
    _clusterer: Clusterer

    def __init__(self, settings: WorkerSettings, rules: WindowRules, journal: str, report: Callable[[float], None]):
        self._settings, self._rules, self._journal, self._report = settings, rules, journal, report
        self._redis: Any = settings.redis.connect_async()
        self._key = f"{settings.topics.prefix}:clusterer"
        self._saved_at = 0.0

    async def run(self) -> None:
        """For ever, or until it is fenced."""
        kafka, topics = self._settings.kafka, self._settings.topics
        self._publisher = await Publisher.take_over(
            kafka, f"{topics.prefix}-clusterer", topics.journal, [topics.clusters]
        )
        stored = await self._redis.get(self._key)
        saved = unpack(stored, Saved) if stored else None
        self._clusterer = Clusterer(self._rules, saved.state if saved and saved.journal == self._journal else None)
        published, position = self._publisher.position or 0, self._clusterer.position or 0
        reader = JournalReader(kafka, topics.journal)
        await reader.start()
        while True:
            try:
                records = await reader.read(position, seconds=1)
            except OffsetOutOfRangeError:
                position = await self._skip_expired()
                continue
            for record in records:
                started, position = time.monotonic(), record.offset + 1
                messages = await asyncio.to_thread(self._clusterer.apply, record.offset, unpack(record.value, Entry))
                if messages and position > published:
                    await self._commit(messages, position)
                    windows = {one.window for one in messages}
                    for _ in windows:
                        self._report((time.monotonic() - started) / len(windows))
            if position >= published and time.monotonic() > self._saved_at + self._settings.snapshot_seconds:
                await self._commit([], position)
            if position >= reader.end:
                await asyncio.sleep(GATHER_SECONDS)

    async def _commit(self, messages: list[ClusterMessage], position: int) -> None:
        output: list[OutputRecord] = [(str(one.cluster_id).encode(), json.encode(one), []) for one in messages]
        self._publisher.note = self._counters()
        await self._publisher.publish([Records(self._settings.topics.clusters, time.time(), output)], position)
        self._saved_at = time.monotonic()
        with suppress(RedisError):  # the shards' store reports it, and the next save mends it
            await self._redis.set(self._key, pack(Saved(self._journal, self._clusterer.state())))

    def _counters(self) -> str:
        history = unpack(self._clusterer.state(), ClustererState).history
        return f"{history.window} {history.last_id}"

    async def _skip_expired(self) -> int:
        """Pages that have expired join no window. No number of a window or a cluster is used again."""
        partition = TopicPartition(self._settings.topics.journal, 0)
        async with clients.reader(self._settings.kafka) as consumer:
            position = int((await consumer.beginning_offsets([partition]))[partition])
        log.warning("The journal has expired up to entry %d; windows go on from there", position)
        if self._publisher.note not in ("", self._counters()):
            window, last_id = map(int, self._publisher.note.split())
            self._clusterer = Clusterer(self._rules, pack(ClustererState(history=History(window, last_id))))
            return max(position, self._publisher.position or 0)
        return position

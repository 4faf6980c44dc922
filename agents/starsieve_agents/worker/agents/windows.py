"""The periodic clusterer: one more follower of the journal, with its own transactions, position and snapshot."""

import asyncio
import logging
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import Any

from aiokafka import TopicPartition
from msgspec import Struct, json
from redis import RedisError

from starsieve.errors import StarsieveError
from starsieve.windows.cutter import Cursor, Window
from starsieve.windows.messages import ClusterMessage
from starsieve.windows.publishing import cluster_window
from starsieve.windows.rules import WindowRules
from starsieve.windows.tracking import History
from starsieve_agents.pipeline.clusterer.follower import Clusterer, ClustererState
from starsieve_agents.pipeline.dead_letters import DeadLetter
from starsieve_agents.pipeline.journal import Entry, pack, unpack
from starsieve_agents.pipeline.ports import Expired
from starsieve_agents.worker.agents.window_reports import Clustered, Report, Working
from starsieve_agents.worker.settings import WorkerSettings
from starsieve_agents.worker.shards.output import letter_records
from starsieve_agents.worker.shards.publisher import TimedRecords, Transactions
from starsieve_agents.worker.topics.catalogue import Catalogue
from starsieve_agents.worker.topics.clients import KafkaRecord
from starsieve_agents.worker.topics.journal import KafkaJournal

GATHER_SECONDS = 0.25

log = logging.getLogger(__name__)


class SavedClusterer(Struct):
    journal: str
    state: bytes


class WindowPublisher:
    """Commits a window's messages with the journal position, and then saves its state: as a shard does."""

    _publisher: Transactions
    _clusterer: Clusterer

    def __init__(
        self,
        settings: WorkerSettings,
        rules: WindowRules,
        catalogue: Catalogue,
        report: Callable[[Report], None],
        fatal: Collection[Cursor],
    ) -> None:
        """`fatal` has the last pages of the windows over which earlier processes kept dying."""
        self._settings, self._rules, self._catalogue, self._report = settings, rules, catalogue, report
        self._fatal, self._limits = fatal, dict[str, int]()
        self._journal = KafkaJournal(catalogue, settings.topics.journal)
        self._redis: Any = settings.redis.connect_async()
        self._key = f"{settings.topics.prefix}:clusterer"
        self._saved_at = 0.0

    async def run(self) -> None:
        """For ever, or until it is fenced."""
        kafka, topics = self._settings.kafka, self._settings.topics
        outputs = topics.clusters, topics.dead_letters
        self._limits = limits = {topic: await self._catalogue.record_limit(topic) for topic in outputs}
        self._publisher = await Transactions.take_over(kafka, f"{topics.prefix}-clusterer", topics.journal, limits)
        stored = await self._redis.get(self._key)
        saved = unpack(stored, SavedClusterer) if stored else None
        state = saved.state if saved and saved.journal == self._journal.id else None
        self._clusterer = Clusterer(self._rules, state, self._cluster)
        published, position = self._publisher.position or 0, self._clusterer.position or 0
        while True:
            try:
                records = await self._journal.read(position, seconds=1)
            except Expired:
                position = await self._skip_expired()
                continue
            for record in records:
                started, position = time.monotonic(), record.position + 1
                messages = await asyncio.to_thread(self._clusterer.apply, record.position, unpack(record.entry, Entry))
                if (messages or self._clusterer.dead_letters) and position > published:
                    await self._commit(position, messages, letters := self._clusterer.dead_letters)
                    windows = {one.window for one in messages}
                    self._report(Clustered(len(windows), len(letters), time.monotonic() - started))
            if position >= published and time.monotonic() > self._saved_at + self._settings.snapshot_seconds:
                await self._commit(position)
            if position >= self._journal.end:
                self._report(self._clusterer.open_window)
                await asyncio.sleep(GATHER_SECONDS)

    def _cluster(self, window: Window, k: int | None, history: History) -> tuple[list[ClusterMessage], History]:
        if window.last in self._fatal:
            raise StarsieveError("the process dies over it, as it does when memory runs out")
        self._report(Working(window.last))
        try:
            return cluster_window(window, k, history)
        finally:
            self._report(Working(None))

    async def _commit(
        self, position: int, messages: Sequence[ClusterMessage] = (), letters: Sequence[DeadLetter] = ()
    ) -> None:
        topics, now = self._settings.topics, time.time()
        clusters: list[KafkaRecord] = [(str(one.cluster_id).encode(), json.encode(one), []) for one in messages]
        refusals = letter_records(letters, self._limits[topics.dead_letters])
        self._publisher.note = self._counters()
        output = TimedRecords(topics.clusters, now, clusters), TimedRecords(topics.dead_letters, now, refusals)
        await self._publisher.publish(output, position)
        self._saved_at = time.monotonic()
        with suppress(RedisError):  # the shards' store reports it, and the next save mends it
            await self._redis.set(self._key, pack(SavedClusterer(self._journal.id, self._clusterer.state())))

    def _counters(self) -> str:
        history = unpack(self._clusterer.state(), ClustererState).history
        return f"{history.window} {history.last_id}"

    async def _skip_expired(self) -> int:
        """Pages that have expired join no window. No number of a window or a cluster is used again."""
        (position,) = (await self._catalogue.starts([TopicPartition(self._settings.topics.journal, 0)])).values()
        log.warning("The journal has expired up to entry %d; windows go on from there", position)
        if self._publisher.note not in ("", self._counters()):
            window, last_id = map(int, self._publisher.note.split())
            state = pack(ClustererState(history=History(window, last_id)))
            self._clusterer = Clusterer(self._rules, state, self._cluster)
            return max(position, self._publisher.position or 0)
        return position

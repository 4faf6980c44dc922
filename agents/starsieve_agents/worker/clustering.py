"""The periodic clusterer: one more follower of the journal, in a child process of shard 0's owner."""

import asyncio
import logging
import multiprocessing
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from aiokafka import TopicPartition
from aiokafka.errors import KafkaError, OffsetOutOfRangeError
from msgspec import Struct, json
from redis import RedisError

from starsieve.errors import StarsieveError
from starsieve.windows.rules import WindowRules
from starsieve_agents.connections.secret import Secret
from starsieve_agents.journal import Entry, pack, unpack
from starsieve_agents.monitoring.logs import JsonFormatter, configure_logging
from starsieve_agents.monitoring.metrics import Metrics
from starsieve_agents.worker import clients
from starsieve_agents.worker.journal_topic import JournalReader
from starsieve_agents.worker.publisher import OutputRecord, Publisher, Records
from starsieve_agents.worker.settings import WorkerSettings

GATHER_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 60

log = logging.getLogger(__name__)


class Saved(Struct):
    journal: str
    state: bytes


async def supervise(
    settings: WorkerSettings, rules: WindowRules, journal: str, wanted: Callable[[], bool], metrics: Metrics
) -> None:
    """For ever: keep the child running while it is wanted. If it fails or is slow, only the clusters wait."""
    context = multiprocessing.get_context("spawn")
    level = logging.getLevelName(log.getEffectiveLevel())
    as_json = any(isinstance(handler.formatter, JsonFormatter) for handler in logging.root.handlers)
    pause = 1.0
    while True:
        while not wanted():
            await asyncio.sleep(0.2)
        reports, reporter = context.Pipe(duplex=False)
        child = context.Process(target=_main, args=(settings, rules, journal, reporter, level, as_json), daemon=True)
        child.start()
        started = time.monotonic()
        try:
            while wanted() and child.is_alive():
                await asyncio.sleep(0.2)
                while reports.poll():
                    metrics.windows.inc()
                    metrics.clustering_seconds.observe(reports.recv())
        finally:
            failed = not child.is_alive()
            child.kill()
            reports.close()
            reporter.close()
        await asyncio.to_thread(child.join)
        if failed:
            pause = 1.0 if time.monotonic() - started > LONGEST_PAUSE_SECONDS else min(2 * pause, LONGEST_PAUSE_SECONDS)
            log.warning("The clusterer ended with status %s, and starts again in %.0f s", child.exitcode, pause)
            await asyncio.sleep(pause)


def _main(
    settings: WorkerSettings, rules: WindowRules, journal: str, reporter: Connection, level: str, as_json: bool
) -> None:
    from starsieve_agents.clusterer.process import set_up_child

    set_up_child()
    for secret in (settings.kafka.password, settings.kafka.key_password, settings.redis.password):
        Secret(secret.reveal() if secret else "")  # masks it in this process's logs too
    configure_logging(level, as_json)
    clients.quieten()
    try:
        asyncio.run(WindowPublisher(settings, rules, journal, reporter.send).run())
    except (KafkaError, RedisError, TimeoutError, StarsieveError) as error:
        log.warning("The clusterer stops: %r", error)
        raise SystemExit(1) from None


class WindowPublisher:
    """Commits a window's messages with the journal position, then saves its state: as a shard does."""

    def __init__(self, settings: WorkerSettings, rules: WindowRules, journal: str, report: Callable[[float], None]):
        self._settings, self._rules, self._journal, self._report = settings, rules, journal, report
        self._redis: Any = settings.redis.connect_async()
        self._key = f"{settings.topics.prefix}:clusterer"
        self._kept_at = 0.0

    async def run(self) -> None:
        from starsieve_agents.clusterer.follower import Clusterer

        kafka, topics = self._settings.kafka, self._settings.topics
        publisher = await Publisher.take_over(kafka, f"{topics.prefix}-clusterer", topics.journal)
        stored = await self._redis.get(self._key)
        saved = unpack(stored, Saved) if stored else None
        clusterer = Clusterer(self._rules, saved.state if saved and saved.journal == self._journal else None)
        silent_below, position = publisher.position or 0, clusterer.position or 0
        reader = JournalReader(kafka, topics.journal)
        await reader.start()
        while True:
            try:
                records = await reader.read(position, seconds=1)
            except OffsetOutOfRangeError:
                position = await self._journal_start()
                log.warning("The journal has expired up to entry %d; windows go on from there", position)
                continue
            for record in records:
                started, position = time.monotonic(), record.offset + 1
                messages = await asyncio.to_thread(clusterer.apply, record.offset, unpack(record.value, Entry))
                if messages and record.offset >= silent_below:
                    output: list[OutputRecord] = [
                        (str(one.cluster_id).encode(), json.encode(one), []) for one in messages
                    ]
                    await publisher.publish([Records(topics.clusters, time.time(), output)], position)
                    windows = {one.window for one in messages}
                    for _ in windows:
                        self._report((time.monotonic() - started) / len(windows))
                    await self._save(clusterer.state())
            if time.monotonic() > self._kept_at + self._settings.snapshot_seconds:
                await publisher.publish([], max(position, silent_below))
                await self._save(clusterer.state())
            if position >= reader.end:
                await asyncio.sleep(GATHER_SECONDS)

    async def _save(self, state: bytes) -> None:
        self._kept_at = time.monotonic()
        with suppress(RedisError):  # the shards' store reports it, and the next save mends it
            await self._redis.set(self._key, pack(Saved(self._journal, state)))

    async def _journal_start(self) -> int:
        partition = TopicPartition(self._settings.topics.journal, 0)
        async with clients.reader(self._settings.kafka) as consumer:
            return int((await consumer.beginning_offsets([partition]))[partition])

"""Writing and reading the journal's one partition."""

import asyncio
from collections.abc import Iterable, Sequence

from aiokafka import ConsumerRecord, TopicPartition

from starsieve_agents.connections.kafka import KafkaSettings
from starsieve_agents.worker.compat.kafka_internals import abandon
from starsieve_agents.worker.topics import clients

FETCH_BYTES = 4 * 2**20


class JournalWriter:
    def __init__(self, kafka: KafkaSettings, topic: str) -> None:
        self._producer, self._topic = clients.producer(kafka), topic

    async def start(self) -> None:
        await self._producer.start()

    async def append(self, chains: Iterable[Sequence[bytes]]) -> int:
        """Returns the position after the last entry, once Kafka has acknowledged them all."""
        return max(await asyncio.gather(*map(self._append_chain, chains)), default=0)

    async def _append_chain(self, entries: Sequence[bytes]) -> int:
        # One at a time: were a later entry to land without an earlier, its mark would hide the gap.
        position = 0
        for entry in entries:
            position = (await self._producer.send_and_wait(self._topic, entry, partition=0)).offset + 1
        return position

    async def close(self) -> None:
        await abandon(self._producer)


class JournalReader:
    def __init__(self, kafka: KafkaSettings, topic: str) -> None:
        self._consumer = clients.reader(kafka, auto_offset_reset="none", max_partition_fetch_bytes=FETCH_BYTES)
        self._partition = TopicPartition(topic, 0)
        self._unread: list[ConsumerRecord] = []
        self._next: int | None = None

    async def start(self) -> None:
        await self._consumer.start()

    @property
    def end(self) -> int:
        """As of the last fetch."""
        return 0 if self._next is None else self._consumer.highwater(self._partition) or 0

    async def read(self, position: int, seconds: float) -> list[ConsumerRecord]:
        """The entries from this position on, if any come in time. Raises OffsetOutOfRangeError if they are gone."""
        if self._unread and self._unread[0].offset <= position <= self._unread[-1].offset:
            self._unread = [record for record in self._unread if record.offset >= position]
            return self._unread
        if self._next is None:
            self._consumer.assign([self._partition])
        if position != self._next:
            self._consumer.seek(self._partition, position)
            self._next = position
        self._unread = (await self._consumer.getmany(timeout_ms=int(seconds * 1000))).get(self._partition, [])
        if self._unread:
            self._next = self._unread[-1].offset + 1
        return self._unread

    async def close(self) -> None:
        await self._consumer.stop()

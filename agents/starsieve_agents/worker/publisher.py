"""Publishes output and the journal position that it reaches, in one Kafka transaction."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple, Self

from aiokafka import AIOKafkaProducer, TopicPartition
from aiokafka.partitioner import murmur2
from aiokafka.structs import OffsetAndMetadata

from starsieve_agents.connections.kafka import KafkaSettings
from starsieve_agents.journal import Headers
from starsieve_agents.worker import clients
from starsieve_agents.worker.kafka_internals import abandon, committed_offsets

# Key, value and headers.
OutputRecord = tuple[bytes | None, bytes | None, Headers]


class Records(NamedTuple):
    topic: str
    time: float
    records: list[OutputRecord]


async def published_position(kafka: KafkaSettings, name: str, journal: str) -> OffsetAndMetadata | None:
    """None if nothing was ever published, or if Kafka has forgotten it."""
    partition = TopicPartition(journal, 0)
    consumer = clients.reader(kafka, group_id=name)
    try:
        await consumer.start()
        return (await committed_offsets(consumer, [partition])).get(partition)
    finally:
        await consumer.stop()


class Publisher:
    """After any error, whether the transaction took place is unknown: close it, and take over anew."""

    def __init__(self, producer: AIOKafkaProducer, name: str, journal: str, found: OffsetAndMetadata | None) -> None:
        self._producer, self._name, self._journal = producer, name, TopicPartition(journal, 0)
        self.position: int | None = found.offset if found else None
        self.note: str = found.metadata if found else ""  # a few words that are committed with the position

    @classmethod
    async def take_over(cls, kafka: KafkaSettings, name: str, journal: str) -> Self:
        """Fences the last publisher of this name and settles its open transaction."""
        producer = clients.producer(kafka, name)
        try:
            async with asyncio.timeout(clients.TRANSACTION_SECONDS):
                await producer.start()
                published = await published_position(kafka, name, journal)
        except BaseException:
            await abandon(producer)
            raise
        return cls(producer, name, journal, published)

    async def publish(self, output: Iterable[Records], position: int) -> None:
        """The steps are numbered as in docs/guarantees.md."""
        async with asyncio.timeout(clients.TRANSACTION_SECONDS):
            await self._producer.begin_transaction()
            await self._send(output)  # step 4
            await self._add_position(position)  # step 5
            await self._commit()  # step 6
        self.position = position

    async def _send(self, output: Iterable[Records]) -> None:
        """Awaits every delivery: aiokafka would commit after one has failed."""
        batches: defaultdict[tuple[str, int], list[Any]] = defaultdict(lambda: [self._producer.create_batch()])
        for topic, time, records in output:
            count, milliseconds = len(await self._producer.partitions_for(topic)), int(time * 1000)
            for key, value, headers in records:
                queue = batches[topic, _partition(key, count)]
                while queue[-1].append(timestamp=milliseconds, key=key, value=value, headers=headers) is None:
                    queue.append(self._producer.create_batch())
        deliveries = []
        for turn in range(max(map(len, batches.values()), default=0)):
            for (topic, partition), queue in batches.items():
                if turn < len(queue):
                    deliveries.append(await self._producer.send_batch(queue[turn], topic, partition=partition))
        await asyncio.gather(*deliveries)

    async def _add_position(self, position: int) -> None:
        await self._producer.send_offsets_to_transaction({self._journal: (position, self.note)}, self._name)

    async def _commit(self) -> None:
        await self._producer.commit_transaction()

    async def close(self) -> None:
        await abandon(self._producer)


def _partition(key: bytes | None, count: int) -> int:
    """As Kafka's own clients choose it."""
    return (_hash(key) & 0x7FFFFFFF) % count if key and count > 1 else 0


_hash = lru_cache(maxsize=2**17)(murmur2)

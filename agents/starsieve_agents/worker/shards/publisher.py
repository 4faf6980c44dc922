"""Publishes output and the journal position that it reaches, in one Kafka transaction."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, Self

from aiokafka import AIOKafkaProducer, TopicPartition
from aiokafka.partitioner import murmur2
from aiokafka.structs import OffsetAndMetadata

from starsieve_agents.connections.kafka import KafkaSettings
from starsieve_agents.worker.compat.kafka_internals import abandon, committed_offsets, include_group, include_partitions
from starsieve_agents.worker.topics import clients
from starsieve_agents.worker.topics.clients import KafkaRecord


class TimedRecords(NamedTuple):
    topic: str
    time: float
    records: list[KafkaRecord]


async def group_offsets(
    kafka: KafkaSettings, group: str, partitions: list[TopicPartition]
) -> dict[TopicPartition, OffsetAndMetadata]:
    consumer = clients.reader(kafka, group_id=group)
    try:
        await consumer.start()
        return await committed_offsets(consumer, partitions)
    finally:
        await consumer.stop()


async def published_position(kafka: KafkaSettings, name: str, journal: str) -> OffsetAndMetadata | None:
    """None if nothing was ever published, or if Kafka has forgotten it."""
    return (await group_offsets(kafka, name, [TopicPartition(journal, 0)])).get(TopicPartition(journal, 0))


class Transactions:
    """After any error, whether the transaction took place is unknown: close it, and take over anew.

    A broker that shuts down while it holds a partition's only copy can record a commit and skip its markers. The output
    and the position then stay invisible until this producer's next marker in their partitions. So a takeover, and a
    `thorough` transaction, put a marker wherever one may be missing.
    """

    def __init__(self, producer: AIOKafkaProducer, name: str, journal: str) -> None:
        self._producer, self._name, self._journal = producer, name, TopicPartition(journal, 0)
        self._written: set[TopicPartition] = set()  # since the last thorough transaction
        self.position: int | None = None
        self.note = ""  # a few words that are committed with the position

    @classmethod
    async def take_over(cls, kafka: KafkaSettings, name: str, journal: str, outputs: Mapping[str, int]) -> Self:
        """Fences the last publisher of this name, and settles its last transaction in the output topics.

        `outputs` has the record limit of each.
        """
        publisher = cls(
            clients.producer(kafka, min(outputs.values(), default=clients.BATCH_BYTES), name), name, journal
        )
        try:
            async with asyncio.timeout(clients.TRANSACTION_SECONDS):
                await publisher._producer.start()
                await publisher._mark(outputs)
                await publisher._mark(())  # begins only when those markers are written
                if published := await published_position(kafka, name, journal):
                    publisher.position, publisher.note = published.offset, published.metadata
        except BaseException:
            await publisher.close()
            raise
        return publisher

    async def publish(self, output: Iterable[TimedRecords], position: int, thorough: bool = True) -> None:
        """The steps are numbered as in docs/guarantees.md."""
        async with asyncio.timeout(clients.TRANSACTION_SECONDS):
            await self._producer.begin_transaction()
            if thorough:
                include_partitions(self._producer, self._written)
                self._written = set()
            await self._send(output)  # step 4
            await self._add_position(position)  # step 5
            await self._commit()  # step 6
        self.position = position

    async def _mark(self, topics: Iterable[str]) -> None:
        """Commit a transaction that holds nothing."""
        producer = self._producer
        partitions = [TopicPartition(topic, n) for topic in topics for n in await producer.partitions_for(topic)]
        await producer.begin_transaction()
        await include_group(producer, self._name)
        include_partitions(producer, partitions)
        await producer.commit_transaction()

    async def _send(self, output: Iterable[TimedRecords]) -> None:
        """Awaits every delivery: aiokafka would commit after one has failed."""
        batches: defaultdict[tuple[str, int], list[Any]] = defaultdict(lambda: [self._producer.create_batch()])
        for topic, time, records in output:
            count, milliseconds = len(await self._producer.partitions_for(topic)), int(time * 1000)
            for key, value, headers in records:
                queue = batches[topic, _partition(key, count)]
                while queue[-1].append(timestamp=milliseconds, key=key, value=value, headers=headers) is None:
                    queue.append(self._producer.create_batch())
        self._written.update(TopicPartition(*place) for place in batches)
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

"""Reads an output topic from any offset."""

from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition

from starsieve_agents.connections.kafka import KafkaSettings
from starsieve_agents.pipeline.backend import Unavailable
from starsieve_agents.worker.compat.kafka_internals import fetch_from
from starsieve_agents.worker.topics import clients

READ_SECONDS = 30


class Reader:
    """It connects when it is first used. One call at a time."""

    def __init__(self, kafka: KafkaSettings) -> None:
        self._kafka = kafka
        self._consumer: AIOKafkaConsumer | None = None

    async def fetch(self, partition: TopicPartition, offset: int) -> tuple[list[ConsumerRecord], int]:
        """The next records, and the offset after them. It waits until that has moved."""
        if self._consumer is None:
            consumer = clients.reader(self._kafka, auto_offset_reset="earliest")
            await consumer.start()
            self._consumer = consumer
        if self._consumer.assignment() != {partition}:
            self._consumer.assign([partition])
        while True:
            fetched = await fetch_from(self._consumer, {partition: offset}, 0.1)
            if partition in fetched and fetched[partition][1] != offset:
                return fetched[partition]

    async def between(self, partition: TopicPartition, start: int, end: int) -> AsyncIterator[list[ConsumerRecord]]:
        while start < end:
            records, start = await self.fetch(partition, start)
            yield [record for record in records if record.offset < end]


@contextmanager
def reading() -> Iterator[None]:
    try:
        yield
    except clients.PASSING as error:
        raise Unavailable(f"the output topics cannot be read: {error!r}") from None

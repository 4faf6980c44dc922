"""Writes to one topic, outside any transaction."""

import asyncio
from collections.abc import Iterable

from aiokafka import AIOKafkaProducer

from starsieve_agents.worker.compat.kafka_internals import abandon
from starsieve_agents.worker.topics import clients
from starsieve_agents.worker.topics.catalogue import Catalogue
from starsieve_agents.worker.topics.clients import KafkaRecord

DELIVERY_SECONDS = 20


class Sender:
    """After one failed batch, aiokafka's idempotent producer refuses all others. So every failure ends its producer."""

    def __init__(self, catalogue: Catalogue, topic: str) -> None:
        self._catalogue, self._topic, self._opening = catalogue, topic, asyncio.Lock()
        self._producer: AIOKafkaProducer | None = None
        self._limit = 0

    async def limit(self) -> int:
        """The most bytes in a record."""
        await self._opened()
        return self._limit

    async def send(self, records: Iterable[KafkaRecord]) -> list[int]:
        """Their offsets, once Kafka has acknowledged them all."""
        producer = await self._opened()
        try:
            async with asyncio.timeout(DELIVERY_SECONDS):
                sent = [
                    await producer.send(self._topic, value, key, headers=headers) for key, value, headers in records
                ]
                return [delivered.offset for delivered in await asyncio.gather(*sent)]
        except clients.PASSING:
            if producer is self._producer:
                await self.close()
            raise

    async def close(self) -> None:
        producer, self._producer = self._producer, None
        if producer:
            await abandon(producer)

    async def _opened(self) -> AIOKafkaProducer:
        async with self._opening:
            if self._producer is None:
                self._limit = await self._catalogue.record_limit(self._topic)
                producer = clients.producer(self._catalogue.kafka, self._limit)
                try:
                    await producer.start()
                except BaseException:
                    await abandon(producer)
                    raise
                self._producer = producer
            return self._producer

"""What Kafka says of the topics now: their ids, partitions and ends."""

import asyncio
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from aiokafka import TopicPartition
from kafka import KafkaAdminClient
from kafka.admin import ConfigResource
from kafka.errors import AuthorizationError

from starsieve_agents.connections.admin import describe_topics, explained
from starsieve_agents.connections.kafka import KafkaSettings
from starsieve_agents.connections.topics import MESSAGE_BYTES
from starsieve_agents.worker.topics import clients

LIMIT = "max.message.bytes"
DEFAULT_RECORD_BYTES = 1_000_000
ENVELOPE_BYTES = 4096  # a batch's own, a profile's id as the key, and trace headers


class DescribedTopic(NamedTuple):
    id: str  # a topic that is deleted and made again has a new one
    partitions: list[TopicPartition]


class Catalogue:
    """aiokafka cannot read topic ids, so kafka-python does. Its consumer fetches nothing, so no request waits."""

    def __init__(self, kafka: KafkaSettings, names: Iterable[str], admin: KafkaAdminClient) -> None:
        self.kafka, self._names, self._admin = kafka, list(names), admin
        self._offsets = clients.reader(kafka)
        self._thread = ThreadPoolExecutor(1, "catalogue")
        self.topics: dict[str, DescribedTopic] = {}  # those that existed at the last refresh

    async def start(self) -> None:
        await self._offsets.start()
        await self.refresh()

    async def close(self) -> None:
        await self._offsets.stop()

    async def refresh(self) -> None:
        """Raises ServerError."""
        self.topics = await asyncio.get_running_loop().run_in_executor(self._thread, self._describe)

    def id_of(self, name: str) -> str | None:
        return self.topics[name].id if name in self.topics else None

    def partitions(self, *names: str) -> list[TopicPartition]:
        return [partition for name in names if name in self.topics for partition in self.topics[name].partitions]

    def _describe(self) -> dict[str, DescribedTopic]:
        with explained(self.kafka):
            described = describe_topics(self._admin, self._names)
        return {
            name: DescribedTopic(
                str(topic["topic_id"] or name),  # brokers before 2.8 have no ids
                [TopicPartition(name, partition["partition_index"]) for partition in topic["partitions"]],
            )
            for name, topic in described.items()
            if not topic["error_code"]
        }

    async def record_limit(self, name: str) -> int:
        """The most bytes that a record of the topic may carry. Kafka's default, for a user who may not ask."""

        def describe() -> int:
            with explained(self.kafka), suppress(AuthorizationError, KeyError):
                found = self._admin.describe_configs([ConfigResource("TOPIC", name, [LIMIT])], config_filter="all")
                return min(int(found["topic"][name][LIMIT]["value"]), MESSAGE_BYTES)
            return DEFAULT_RECORD_BYTES

        limit = await asyncio.get_running_loop().run_in_executor(self._thread, describe)
        return max(limit - ENVELOPE_BYTES, limit // 2)

    async def ends(self, partitions: Iterable[TopicPartition]) -> dict[TopicPartition, int]:
        """Short of any transaction that is still open."""
        wanted = list(partitions)
        return dict(await self._offsets.end_offsets(wanted)) if wanted else {}

    async def starts(self, partitions: Iterable[TopicPartition]) -> dict[TopicPartition, int]:
        wanted = list(partitions)
        return dict(await self._offsets.beginning_offsets(wanted)) if wanted else {}

    async def first_after(self, partitions: Iterable[TopicPartition], moment: float) -> dict[TopicPartition, int]:
        """The first record of this time or later, or else the end."""
        ends = await self.ends(partitions)
        found = await self._offsets.offsets_for_times(dict.fromkeys(ends, max(0, int(moment * 1000))))
        return {partition: found[partition].offset if found[partition] else end for partition, end in ends.items()}

"""Writes and reads Kafka records with kafka-python."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cached_property
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition, errors

from starsieve_agents.connections.admin import describe_topics, ensure_topics
from starsieve_agents.connections.errors import ServerError
from starsieve_agents.connections.kafka import KafkaSettings
from starsieve_agents.connections.topics import MESSAGE_BYTES, Topics
from starsieve_agents.journal import Headers
from starsieve_agents.output.progress import note

KeyValueHeaders = tuple[bytes | None, bytes | None, Headers]
# Kafka's verdicts on a record itself. Any other error is about the connection, and ends the command.
RECORD_ERRORS = (errors.MessageSizeTooLargeError, errors.InvalidRecordError, errors.RecordListTooLargeError)
PATIENCE_MS = 30_000


class Records:
    def __init__(self, admin: KafkaAdminClient, kafka: KafkaSettings, topics: Topics) -> None:
        self._admin, self._kafka, self._topics = admin, kafka, topics
        self._ensured: set[str] = set()

    def close(self) -> None:
        if "_producer" in vars(self):
            self._producer.close(timeout=1)

    def write(self, topic: str, records: Iterable[KeyValueHeaders]) -> dict[int, str]:
        """Waits for every acknowledgement. Returns the causes of the records that Kafka refused, by index."""
        if topic not in self._ensured:
            if ensure_topics(self._admin, [plan for plan in self._topics.plan() if plan.name == topic]):
                note(f"Created the topic {topic}. No worker has used it yet; if one is running, check --prefix.")
            self._ensured.add(topic)
        sent = [self._producer.send(topic, value, key, headers) for key, value, headers in records]
        self._producer.flush()
        refused = {}
        for index, delivery in enumerate(sent):
            if isinstance(delivery.exception, RECORD_ERRORS):
                refused[index] = f"the topic {topic} refused it: {delivery.exception}"
            elif delivery.exception:
                raise delivery.exception
        return refused

    def read(self, topic: str, from_start: bool = True, follow: bool = False) -> Iterator[list[Any]]:
        """Batches of committed records, up to the present end unless following. It joins no group."""
        described = describe_topics(self._admin, [topic]).get(topic)
        if described is None:
            raise ServerError(f"the topic {topic} does not exist: start a worker, or check --prefix")
        partitions = [TopicPartition(topic, one["partition_index"]) for one in described["partitions"]]
        with closing(self._consumer()) as consumer:
            consumer.assign(partitions)
            ends = consumer.end_offsets(partitions)
            for partition, offset in (consumer.beginning_offsets(partitions) if from_start else ends).items():
                consumer.seek(partition, offset)
            yield []
            while follow or any(consumer.position(partition) < end for partition, end in ends.items()):
                fetched = consumer.poll(timeout_ms=200)
                if not fetched:
                    consumer.end_offsets(partitions[:1], timeout_ms=PATIENCE_MS)  # raises if the broker is gone
                yield [record for records in fetched.values() for record in records]

    @cached_property
    def _producer(self) -> KafkaProducer:
        return KafkaProducer(
            **self._kafka.client_options(),
            compression_type="lz4",
            linger_ms=20,
            batch_size=256 * 2**10,
            max_request_size=MESSAGE_BYTES,
            request_timeout_ms=PATIENCE_MS // 2,
            delivery_timeout_ms=PATIENCE_MS,
            max_block_ms=PATIENCE_MS,
            allow_auto_create_topics=False,
        )

    def _consumer(self) -> KafkaConsumer:
        return KafkaConsumer(
            **self._kafka.client_options(),
            isolation_level="read_committed",
            auto_offset_reset="earliest",
            enable_auto_commit=False,
            allow_auto_create_topics=False,
            fetch_max_wait_ms=100,
            max_poll_records=5000,
        )

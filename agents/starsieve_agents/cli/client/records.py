"""Writes and reads Kafka records with kafka-python."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cached_property
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition, errors
from kafka.future import Future

from starsieve_agents.cli.output.progress import note
from starsieve_agents.connections.admin import describe_topics, ensure_topics, explained
from starsieve_agents.connections.errors import ServerError
from starsieve_agents.connections.kafka import KafkaSettings
from starsieve_agents.connections.topics import MESSAGE_BYTES, Topics
from starsieve_agents.pipeline.journal import Headers

KeyValueHeaders = tuple[bytes | None, bytes | None, Headers]
# Kafka's verdicts on a record itself. Any other error is about the connection, and ends the command.
RECORD_ERRORS = (errors.MessageSizeTooLargeError, errors.InvalidRecordError, errors.RecordListTooLargeError)
PATIENCE_MS = 30_000


class Records:
    def __init__(self, admin: KafkaAdminClient, kafka: KafkaSettings, topics: Topics) -> None:
        self._admin, self._kafka, self._topics = admin, kafka, topics
        self._ensured: set[str] = set()

    def close(self) -> None:
        if producer := vars(self).pop("_producer", None):
            producer.close(timeout=1)

    def write(self, topic: str, records: Iterable[KeyValueHeaders]) -> dict[int, str]:
        """Waits for every acknowledgement. Returns the causes of the records that Kafka refused, by index."""
        with explained(self._kafka):
            return self._write(topic, records)

    def _write(self, topic: str, records: Iterable[KeyValueHeaders]) -> dict[int, str]:
        if topic not in self._ensured:
            if ensure_topics(self._admin, [plan for plan in self._topics.plan() if plan.name == topic]):
                note(f"Created the topic {topic}. No worker has used it yet; if one is running, check --prefix.")
            self._ensured.add(topic)
        refused = {}
        # A refused record takes others down with it. Alone, each gets a verdict of its own.
        for index, (record, _) in self._attempt(topic, records).items():
            for _, error in self._attempt(topic, [record]).values():
                refused[index] = f"the topic {topic} refused it ({type(error).__name__})"
        return refused

    def _attempt(self, topic: str, records: Iterable[KeyValueHeaders]) -> dict[int, tuple[KeyValueHeaders, Exception]]:
        """Returns those that failed for a record's fault, by index."""
        deliveries = [(record, self._send(topic, record)) for record in records]
        self._producer.flush()
        failed = {index: (record, sent.exception) for index, (record, sent) in enumerate(deliveries) if sent.exception}
        if failed:
            self.close()  # an idempotent producer is of no use after an error
            if not any(isinstance(error, RECORD_ERRORS) for _, error in failed.values()):
                raise next(iter(failed.values()))[1]
        return failed

    def _send(self, topic: str, record: KeyValueHeaders) -> Future:
        key, value, headers = record
        try:
            return self._producer.send(topic, value, key, headers)
        except errors.KafkaError as error:
            if isinstance(error, errors.KafkaTimeoutError):
                raise  # every further record would wait as long
            return Future().failure(error)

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

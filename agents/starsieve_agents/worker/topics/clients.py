"""The settings of the worker's Kafka clients."""

import logging
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.errors import KafkaError

from starsieve_agents.connections.errors import ServerError
from starsieve_agents.connections.kafka import KafkaSettings
from starsieve_agents.connections.topics import MESSAGE_BYTES
from starsieve_agents.pipeline.journal import Headers

REQUEST_MS = 15_000
TRANSACTION_SECONDS = 30
REPEAT_SECONDS = 30
# The clients log these as faults, though every first start and every rebalance has them.
PASSING_STATES = (
    "GroupCoordinatorNotAvailableError",
    "Marking the coordinator dead",
    "because it is rebalancing",
    "Unable to decode member_",
)
BATCH_BYTES = 512 * 2**10
PASSING = (KafkaError, ServerError, TimeoutError)  # tried again, until the watchdog ends the worker

KafkaRecord = tuple[bytes | None, bytes | None, Headers]  # key, value and headers


def reader_options(kafka: KafkaSettings) -> dict[str, Any]:
    return kafka.client_options(asynchronous=True) | {
        "client_id": "starsieve",
        "enable_auto_commit": False,
        "isolation_level": "read_committed",
        "request_timeout_ms": REQUEST_MS,
        "fetch_max_wait_ms": 100,  # a seek waits for the fetch that is under way
        "metadata_max_age_ms": 5000,  # notices new partitions
    }


def input_options(kafka: KafkaSettings) -> dict[str, Any]:
    return reader_options(kafka) | {
        "auto_offset_reset": "earliest",
        "fetch_max_bytes": 8 * 2**20,
        "max_poll_records": 4000,  # bounds what a well-compressed fetch unpacks to
    }


def reader(kafka: KafkaSettings, **options: Any) -> AIOKafkaConsumer:
    return AIOKafkaConsumer(**reader_options(kafka) | options)


def producer(kafka: KafkaSettings, record_limit: int, transactional_id: str | None = None) -> AIOKafkaProducer:
    return AIOKafkaProducer(
        **kafka.client_options(asynchronous=True),
        client_id=transactional_id or "starsieve",
        enable_idempotence=True,
        transactional_id=transactional_id,
        transaction_timeout_ms=TRANSACTION_SECONDS * 1000,
        request_timeout_ms=REQUEST_MS,
        max_request_size=MESSAGE_BYTES,
        max_batch_size=min(BATCH_BYTES, record_limit),
        metadata_max_age_ms=60_000,
        retry_backoff_ms=20,  # a transaction that follows closely on another waits this long
    )


class _NoRepeats(logging.Filter):
    def __init__(self) -> None:
        super().__init__()
        self._shown: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if not record.name.startswith(("aiokafka", "kafka", "asyncio")):
            return True
        if any(passing in record.getMessage() for passing in PASSING_STATES):
            return False
        place = record.pathname, record.lineno
        if record.created < self._shown.get(place, 0) + REPEAT_SECONDS:
            return False
        self._shown[place] = record.created
        return True


def quieten() -> None:
    """While a broker is away, every client logs every attempt to reach it: hundreds of lines a second."""
    for handler in logging.root.handlers:
        handler.addFilter(_NoRepeats())

"""Every use of Faust's private parts, each with its reason. The version is pinned.

Faust gives the worker its consumer group, its agents' streams and the assignment of its table. Its per-record path,
its offsets, its producer, its web server and its signal handlers are not used.
"""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Mapping
from typing import Any, Protocol, TypeVar, cast

import faust
import mode
from aiokafka import AIOKafkaConsumer, TopicPartition
from faust.app.base import BootStrategy
from faust.assignor.client_assignment import ClientAssignment
from faust.assignor.partition_assignor import PartitionAssignor
from faust.tables.manager import TableManager
from faust.transport.drivers import aiokafka as driver
from faust.types import TP, ConsumerMessage

from starsieve_agents.pipeline.journal import fingerprint
from starsieve_agents.worker.settings import WorkerSettings
from starsieve_agents.worker.topics.clients import input_options

Result = TypeVar("Result")

FAUST_LOG = logging.getLogger("faust")  # a subclass would log Faust's chatter under our name


def group_protocol() -> str:
    """Kafka admits no member whose protocol differs from its group's, so two engines never share a deployment."""
    return f"starsieve-{fingerprint()}"


class InputFetcher(Protocol):
    async def fetch(self, partitions: set[TopicPartition]) -> Mapping[TopicPartition, object]:
        """The values of the streams' next events, each under one of its partitions. Empty after a second or so."""


class _ConsumerThread(driver.AIOKafkaConsumerThread):
    logger = FAUST_LOG
    app: "WorkerApp"

    def _create_worker_consumer(self, transport: Any) -> AIOKafkaConsumer:
        # Faust's own consumer is read_uncommitted and waits 1.5 s a fetch, with no setting for either.
        settings = self.app.settings
        session_ms = int(settings.session_seconds * 1000)
        return AIOKafkaConsumer(
            **input_options(settings.kafka) | {"request_timeout_ms": max(20_000, 3 * session_ms)},
            group_id=self.app.conf.id,
            partition_assignment_strategy=[self.app.assignor],
            session_timeout_ms=session_ms,
            rebalance_timeout_ms=2 * session_ms,
            heartbeat_interval_ms=min(500, session_ms // 4),
            max_poll_interval_ms=2**31 - 1,  # back-pressure may hold a fetch back; the watchdog judges progress
        )


class _Consumer(driver.Consumer):
    """One event per fetch: Faust spends 140 microseconds on an event."""

    logger = FAUST_LOG
    app: "WorkerApp"

    def _new_consumer_thread(self) -> _ConsumerThread:
        return _ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    async def _getmany(self, active_partitions: Any, timeout: float) -> Any:
        partitions = {TopicPartition(*tp) for tp in active_partitions if not self._is_changelog_tp(tp)}
        return {TP(*tp): [value] for tp, value in (await self.app.fetcher.fetch(partitions)).items()}

    def _to_message(self, tp: TP, record: Any) -> ConsumerMessage:
        # Faust drops an event whose offset is below the last one's, so all have the same.
        generation = self.app.consumer_generation_id
        return ConsumerMessage(*tp, 0, 0.0, 0, None, None, record, None, 0, 0, tp, generation_id=generation)

    def highwater(self, tp: TP) -> int:
        return 0  # asked for statistics only, and raises if a rebalance has just taken the partition

    async def perform_seek(self) -> None:
        """The fetcher seeks. Faust would move the consumer under it."""

    def verify_event_path(self, now: float, tp: TP) -> None:
        """Faust's warnings of slow streams follow acknowledgements, which are off."""

    def on_buffer_full(self, tp: TP) -> None:
        """Faust would pause the partition for a second. The fetcher waits for the agent instead."""


class _Transport(driver.Transport):
    Consumer = _Consumer


class _Assignor(PartitionAssignor):
    @property
    def name(self) -> str:
        return group_protocol()

    def metadata(self, topics: set[str]) -> Any:
        # Only shards need to stay where they are. Faust would keep input partitions that no longer exist.
        held = self._assignment.actives
        shards = {topic: held[topic] for topic in self._table_manager.changelog_topics if topic in held}
        self._assignment = ClientAssignment(actives=shards, standbys={})
        return super().metadata(topics)


class _TableManager(TableManager):
    logger = FAUST_LOG

    async def on_start(self) -> None:
        # Faust first sleeps for a second, in case more tables are declared.
        await self._update_channels()
        await self.recovery.start()


class _Boot(BootStrategy):
    enable_kafka_producer = False  # it cannot take part in our transactions, and only logs a failed send


class _AsFetched(faust.Schema[Any, Any]):
    """Hands the batch to the agent untouched."""

    def loads_value(self, app: Any, message: Any, **_: Any) -> Any:
        return message.value


class WorkerApp(faust.App):
    """Started with `start()`, not by `faust.Worker`: that would take over logging, and open a debugger on SIGUSR2."""

    logger = FAUST_LOG
    BootStrategy = _Boot
    fetcher: InputFetcher

    def __init__(self, settings: WorkerSettings) -> None:
        self.settings = settings
        super().__init__(
            settings.topics.prefix,
            broker=[f"kafka://{address}" for address in settings.kafka.addresses],
            agent_supervisor=mode.CrashingSupervisor,  # by default an agent that raises is restarted quietly
            env={},  # Faust would read some seventy variables, with names as common as APP_VERSION
            PartitionAssignor=_Assignor,
            TableManager=_TableManager,
            broker_request_timeout=settings.stall_seconds,
            stream_recovery_delay=0,
            stream_wait_empty=False,
            table_standby_replicas=0,
            topic_allow_declare=False,
            topic_disable_leader=True,
            web_enabled=False,
        )

    def _new_transport(self) -> _Transport:
        return _Transport(self.conf.broker_consumer, self)

    def _init_fixups(self) -> list[Any]:
        return []  # with DJANGO_SETTINGS_MODULE set, Faust would set up Django

    def fetches(self, *topics: str) -> Any:
        """The source of an agent's stream."""
        return self.topic(*topics, schema=_AsFetched(), acks=False)

    def _create_directories(self) -> None:
        """Nothing is kept on disk."""

    def on_rebalance(self, started: Callable[[], None], ended: Callable[[set[int]], None]) -> None:
        """`ended` gets the shards, sooner than `on_rebalance_complete`, which first recovers an empty changelog."""

        async def revoked(*_: Any, **__: Any) -> None:
            started()

        async def assigned(_app: WorkerApp, partitions: set[TP], **_: Any) -> None:
            ended({tp.partition for tp in partitions if tp.topic == self.settings.topics.shards})

        cast(Any, self.on_partitions_revoked).connect(revoked, weak=False)
        cast(Any, self.on_partitions_assigned).connect(assigned, weak=False)

    @property
    def reads_input(self) -> bool:
        """Whether the group has given this worker any input partition, or has yet to say."""
        return self._assignment is None or any(tp.topic in self.settings.inputs for tp in self._assignment)

    async def with_consumer(self, call: Callable[..., Coroutine[Any, Any, Result]], *arguments: Any) -> Result:
        """Await `call(aiokafka_consumer, *arguments)` on the loop of Faust's consumer thread."""
        thread = cast(_Consumer, self.consumer)._thread
        # Faust's own `call_thread` has two runners, which a commit that waits for the broker would use up.
        running = asyncio.run_coroutine_threadsafe(call(thread._ensure_consumer(), *arguments), thread.thread_loop)
        result: Result = await asyncio.wrap_future(running)
        return result


class MemoryBackedTable(faust.Table[Any, Any]):
    """A table with a store of our own and an empty changelog, whose partitions are still assigned to workers."""

    logger = FAUST_LOG
    app: WorkerApp

    def __init__(self, app: WorkerApp, *, make_store: Callable[[Any], Any], **options: Any) -> None:
        super().__init__(app, **options)
        self._make_store = make_store

    def _new_store(self) -> Any:
        return self._make_store(self)  # a store that is found by its URL gets that URL logged, password and all

    def _changelog_topic_name(self) -> str:
        return self.app.settings.topics.shards

    def on_key_set(self, key: Any, value: Any) -> None:
        """Faust would send the whole value to the changelog, and needs a current event for that."""

    def on_key_del(self, key: Any) -> None:
        """As `on_key_set`."""

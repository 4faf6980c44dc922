"""The ingest agent: copies the input topics to the journal, profiles first."""

import asyncio
import time
from collections import Counter, deque
from collections.abc import AsyncIterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import KafkaError

from starsieve_agents.connections.errors import ServerError
from starsieve_agents.monitoring.metrics import Metrics
from starsieve_agents.monitoring.watchdog import Duty
from starsieve_agents.pipeline.ingest import Ingest
from starsieve_agents.pipeline.journal import Event, Kind, packed_entries
from starsieve_agents.worker.agents.cursors import InputReader, Span
from starsieve_agents.worker.agents.entries import entries_of
from starsieve_agents.worker.agents.offsets import GroupOffsets
from starsieve_agents.worker.compat.faust_internals import AsFetched, WorkerApp
from starsieve_agents.worker.compat.kafka_internals import Fetched, fetch_from
from starsieve_agents.worker.shards.owner import ShardOwner
from starsieve_agents.worker.topics import clients
from starsieve_agents.worker.topics.catalogue import Catalogue
from starsieve_agents.worker.topics.journal import JournalWriter

GATHER_SECONDS = 0.02  # between fetches: the cost is per batch, hardly per record
LEAD = 2  # batches that the journal may run ahead of this worker's decisions
PASSING = (KafkaError, ServerError, TimeoutError)  # tried again, until the watchdog ends the worker


@dataclass
class Batch:
    spans: list[Span]
    taken: bool = False
    handled: asyncio.Event = field(default_factory=asyncio.Event)


class Intake:
    def __init__(
        self,
        app: WorkerApp,
        ingest: Ingest,
        catalogue: Catalogue,
        offsets: GroupOffsets,
        deciding: ShardOwner,
        metrics: Metrics,
        duty: Duty,
    ) -> None:
        self._app, self._ingest, self._catalogue, self._offsets = app, ingest, catalogue, offsets
        self._deciding, self._metrics, self._duty = deciding, metrics, duty
        self._topics = app.settings.topics
        self._journal = JournalWriter(app.settings.kafka, self._topics.journal)
        self._thread = ThreadPoolExecutor(1, "ingest")
        self._inputs = InputReader(catalogue, partial(app.with_consumer, fetch_from), offsets.locate)
        # A reader of its own: the profiles may be another worker's partition, and to wait for it could deadlock.
        self._profile_consumer = AIOKafkaConsumer(**clients.input_options(app.settings.kafka))
        self._profiles = InputReader(catalogue, self._fetch_profiles, offsets.locate)
        self._copying = asyncio.Lock()
        self._last: Batch | None = None
        self._last_fetch = 0.0
        self._written: deque[int] = deque([0] * LEAD, LEAD)
        self.lag = 0

        app.batches = self
        app.agent(app.topic(*app.settings.inputs, schema=AsFetched(), acks=False), name="ingest")(self._agent)

    async def start(self) -> None:
        await asyncio.gather(self._journal.start(), self._profile_consumer.start())

    def reassigned(self) -> None:
        """Another worker may have read on in the meantime."""
        self._inputs.cursors = {}

    async def next_batch(self, partitions: set[TopicPartition]) -> Batch | None:
        """Fetches only when the agent and the decider have room, which bounds the memory."""
        if self._last is not None:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._last.handled.wait(), 1)
            if self._last.taken and not self._last.handled.is_set():
                return None
            self._last = None
        if not await self._deciding.reached(self._written[0], seconds=1):
            self._duty.done()  # the decider answers for this wait
            return None
        await asyncio.sleep(self._last_fetch + GATHER_SECONDS - time.monotonic())
        try:
            spans = await self._inputs.read(partitions, seconds=1)
        except PASSING as error:
            await self._stumble(error)
            return None
        self._last_fetch = time.monotonic()
        if not spans:
            self._duty.done()
            return None
        self._last = Batch(spans)
        return self._last

    async def _agent(self, batches: AsyncIterable[Batch]) -> None:
        async for batch in batches:
            batch.taken = True
            try:
                await self._copy_profiles()
                await self._copy([span for span in batch.spans if span.partition.topic != self._topics.profiles])
            except PASSING as error:
                await self._stumble(error)
            else:
                for span in batch.spans:
                    span.mark_journalled()
                self._duty.done()
            batch.handled.set()

    async def submit(self, events: Sequence[Event], moment: float | None = None) -> int:
        """Journal events that come from no topic. Returns the position after them."""
        await self._copy_profiles()
        return await self._journal.append([list(packed_entries(moment or time.time(), events))])

    async def _copy_profiles(self) -> None:
        """Up to the topic's present end, so that what was sent after a profile always finds it."""
        async with self._copying:
            topic_id = self._catalogue.id_of(self._topics.profiles)
            ends = await self._catalogue.ends(self._catalogue.partitions(self._topics.profiles))
            while self._catalogue.id_of(self._topics.profiles) == topic_id:
                cursors = await self._profiles.prepare(ends)
                for tp, cursor in cursors.items():
                    cursor.offset = max(cursor.offset, self._deciding.mark(cursor.topic_id, tp.partition))
                if all(cursor.offset >= ends[tp] for tp, cursor in cursors.items()):
                    return
                if spans := await self._profiles.read(ends, seconds=0.2):
                    await self._copy(spans)
                    self._duty.done()
            raise ServerError(f"the topic {self._topics.profiles} was deleted while it was being read")

    async def _fetch_profiles(self, offsets: Mapping[TopicPartition, int], seconds: float) -> Fetched:
        if self._profile_consumer.assignment() != offsets.keys():
            self._profile_consumer.assign(list(offsets))
        return await fetch_from(self._profile_consumer, offsets, seconds)

    async def _copy(self, spans: list[Span]) -> None:
        if not spans:
            return
        chains = await asyncio.get_running_loop().run_in_executor(self._thread, lambda: list(map(self._entries, spans)))
        self._written.append(await self._journal.append(chains))  # step 1
        for span in spans:
            span.mark_journalled()
            self._metrics.ingested.labels(self._kind(span.partition.topic)).inc(len(span.records))

    def _entries(self, span: Span) -> list[bytes]:
        return entries_of(span, self._kind(span.partition.topic), self._ingest)

    def _kind(self, topic: str) -> Kind:
        return (
            "profile"
            if topic == self._topics.profiles
            else "feedback"
            if topic == self._topics.feedback
            else "document"
        )

    async def _stumble(self, error: Exception) -> None:
        self._duty.stumbled(error)
        await asyncio.sleep(0.2)

    async def keep_offsets(self) -> None:
        """For ever: commit what is journalled, and measure what is not."""
        while True:
            await asyncio.sleep(1)
            await self.commit()
            if not self._app.rebalancing and not self._app.reads_input:
                self._duty.done()
            with suppress(*PASSING):
                await self._measure_lag()

    async def commit(self) -> None:
        if self._inputs.cursors and not self._app.rebalancing:
            await self._offsets.commit(self._inputs.cursors)  # step 2

    async def _measure_lag(self) -> None:
        cursors = self._inputs.cursors
        lag: Counter[str] = Counter()
        for tp, end in (await self._catalogue.ends(cursors)).items():
            lag[tp.topic] += max(0, end - cursors[tp].offset)
        for topic in self._app.settings.inputs:
            self._metrics.input_lag.labels(topic).set(lag[topic])
        self.lag = lag.total()

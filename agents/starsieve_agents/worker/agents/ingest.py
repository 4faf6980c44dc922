"""Copies the input topics to the journal, profiles first."""

import asyncio
import logging
import time
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial

from aiokafka import AIOKafkaConsumer, TopicPartition

from starsieve.messages.fields import unread_notice
from starsieve_agents.connections.errors import ServerError
from starsieve_agents.pipeline.deciding.owner import ShardOwner
from starsieve_agents.pipeline.ingest import Ingest, unread_in
from starsieve_agents.pipeline.journal import Event, Kind
from starsieve_agents.pipeline.ports import Unavailable
from starsieve_agents.worker.agents.cursors import InputReader, Span
from starsieve_agents.worker.agents.entries import entries_of, events_of
from starsieve_agents.worker.agents.offsets import GroupOffsets
from starsieve_agents.worker.compat.faust_internals import WorkerApp
from starsieve_agents.worker.compat.kafka_internals import Fetched, fetch_from
from starsieve_agents.worker.topics import clients
from starsieve_agents.worker.topics.catalogue import Catalogue
from starsieve_agents.worker.topics.clients import PASSING

GATHER_SECONDS = 0.02  # between fetches: the cost is per fetch, hardly per record
ATTACH_SECONDS = 5
LEAD = 2  # fetches that the journal may run ahead of this worker's decisions
JOURNALLED = "starsieve-journalled"  # the header of a profile record that the journal with this id holds already

log = logging.getLogger(__name__)


@dataclass
class Fetch:
    spans: list[Span]
    taken: bool = False
    journalled: bool = False
    handled: asyncio.Event = field(default_factory=asyncio.Event)


class Intake:
    attach_pages: Callable[[Sequence[Event]], Awaitable[None]]  # the backend's

    def __init__(
        self, app: WorkerApp, ingest: Ingest, catalogue: Catalogue, offsets: GroupOffsets, owner: ShardOwner
    ) -> None:
        self._app, self._ingest, self._catalogue, self._offsets, self._owner = app, ingest, catalogue, offsets, owner
        self._metrics, self._duty = owner.progress.metrics, owner.watchdog.duty("reading the input")
        self._topics = app.settings.topics
        self.journalled = JOURNALLED, catalogue.topics[self._topics.journal].id.encode()
        self._inputs = InputReader(catalogue, partial(app.with_consumer, fetch_from), offsets.locate)
        # A reader of its own: the profiles may be another worker's partition, and to wait for it could deadlock.
        self._profile_consumer = AIOKafkaConsumer(**clients.input_options(app.settings.kafka))
        self._profiles = InputReader(catalogue, self._fetch_profiles, offsets.locate)
        self._copying = asyncio.Lock()
        self._under_way: list[Fetch] = []
        self._last_fetch, self._position = 0.0, 0
        self._written: deque[int] = deque([0] * LEAD, LEAD)
        self.lag = 0
        for topic in app.settings.inputs:
            self._metrics.input_expired.labels(topic)  # an alert on its increase needs the zero

    async def start(self) -> None:
        await self._profile_consumer.start()

    def reassigned(self) -> None:
        """Another worker may have read on in the meantime."""
        self._inputs.cursors = {}

    def mark(self, topic_id: str, partition: int) -> int:
        """An offset below which the journal holds all of this input partition."""
        return max((one.decider.marks.next_offset(topic_id, partition) for one in self._owner.cohorts), default=0)

    async def fetch(self, partitions: set[TopicPartition]) -> dict[TopicPartition, Fetch]:
        """Only when the agents and the decider have room, which bounds the memory."""
        if self._under_way:
            with suppress(TimeoutError):
                async with asyncio.timeout(1):
                    for fetch in self._under_way:
                        await fetch.handled.wait()
            if any(fetch.taken and not fetch.handled.is_set() for fetch in self._under_way):
                return {}
            self._under_way = []
            self._written.append(self._position)
        if not await self._owner.reached(self._written[0], seconds=1):
            self._duty.done()  # the decider answers for this wait
            return {}
        await asyncio.sleep(self._last_fetch + GATHER_SECONDS - time.monotonic())
        try:
            spans = await self._inputs.read(partitions, seconds=1)
        except PASSING as error:
            await self._stumble(error)
            return {}
        self._last_fetch, fetches = time.monotonic(), dict[str, Fetch]()
        for span in spans:
            fetches.setdefault(span.partition.topic, Fetch([])).spans.append(span)
        if not spans:
            self._duty.done()
        self._under_way = list(fetches.values())
        return {fetch.spans[0].partition: fetch for fetch in self._under_way}

    async def journal(self, kind: Kind, fetch: Fetch) -> None:
        """If it fails, the cursors stay where they are, and the records are fetched again."""
        fetch.taken = True
        try:
            await self.copy_profiles()
            if kind != "profile":
                await self._copy(kind, fetch.spans)
        except PASSING as error:
            await self._stumble(error)
        else:
            for span in fetch.spans:
                span.mark_journalled()
            fetch.journalled = True
            if all(other.journalled for other in self._under_way):
                self._duty.done()
        fetch.handled.set()

    async def copy_profiles(self) -> None:
        """Up to the topic's present end, so that what was sent after a profile always finds it."""
        async with self._copying:
            topic_id = self._catalogue.id_of(self._topics.profiles)
            ends = await self._catalogue.ends(self._catalogue.partitions(self._topics.profiles))
            while self._catalogue.id_of(self._topics.profiles) == topic_id:
                cursors = await self._profiles.prepare(ends)
                for tp, cursor in cursors.items():
                    cursor.offset = max(cursor.offset, self.mark(cursor.topic_id, tp.partition))
                if all(cursor.offset >= ends[tp] for tp, cursor in cursors.items()):
                    return
                if spans := await self._profiles.read(ends, seconds=0.2):
                    for span in spans:
                        span.records[:] = [one for one in span.records if self.journalled not in one.headers]
                    await self._copy("profile", spans)
                    self._duty.done()
            raise ServerError(f"the topic {self._topics.profiles} was deleted while it was being read")

    async def _fetch_profiles(self, offsets: Mapping[TopicPartition, int], seconds: float) -> Fetched:
        if self._profile_consumer.assignment() != offsets.keys():
            self._profile_consumer.assign(list(offsets))
        return await fetch_from(self._profile_consumer, offsets, seconds)

    async def _copy(self, kind: Kind, spans: list[Span]) -> None:
        with self._duty.excused():  # each record has a cap of its own
            events = await asyncio.to_thread(lambda: [self._events(kind, span) for span in spans])
        if kind == "feedback":
            # Redis may be away, and all input would wait. What then lacks its document becomes a dead letter.
            with suppress(Unavailable, TimeoutError):
                async with asyncio.timeout(ATTACH_SECONDS):
                    await self.attach_pages([event for of_span in events for event in of_span])
        with self._duty.excused():
            chains = await asyncio.to_thread(entries_of, spans, events)
        positions = await asyncio.gather(*map(self._owner.journal.append, chains))  # step 1
        self._position = max(self._position, *positions)
        for span in spans:
            span.mark_journalled()
            self._metrics.ingested.labels(kind).inc(len(span.records))

    def _events(self, kind: Kind, span: Span) -> list[Event]:
        events = events_of(span, kind, self._ingest)
        if partly_read := [event for event in events if event.unread]:
            self._metrics.unread_text.inc(len(partly_read))
            for name in unread_in(partly_read):
                _report_unread(span.partition.topic, name)
        return events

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


@lru_cache(maxsize=1000)  # so it is said once
def _report_unread(topic: str, name: str) -> None:
    log.warning("%s: %s; name it with --map text=FIELD", topic, unread_notice([name]))

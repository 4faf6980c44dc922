"""The API's history, read from the output topics when someone asks for it. Unwatched, it costs nothing."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

import msgspec
from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition

from starsieve.messages import DocumentId
from starsieve.windows.messages import ClusterMessage
from starsieve_agents.pipeline.backend import Unavailable
from starsieve_agents.pipeline.dead_letters import DeadLetter
from starsieve_agents.pipeline.history import Database, History
from starsieve_agents.pipeline.history.feed import Item, Upstream
from starsieve_agents.pipeline.journal import Erased
from starsieve_agents.worker.agents.ingest import PASSING
from starsieve_agents.worker.compat.kafka_internals import fetch_from
from starsieve_agents.worker.queries.forgotten import Forgotten
from starsieve_agents.worker.settings import WorkerSettings
from starsieve_agents.worker.shards.cohort import Forgetting
from starsieve_agents.worker.topics import clients
from starsieve_agents.worker.topics.catalogue import Catalogue

CAPACITY = 128 * 2**20
DEPTH = 160_000  # offsets read back from a topic's end
RATE = 20_000  # offsets a second; of faster output only the latest part is shown
CATCH_UP_SECONDS = 30
FOLLOW_SECONDS = 0.1


class TopicTail:
    """Hands on the records that a topic has gained since it was last asked."""

    def __init__(
        self, settings: WorkerSettings, catalogue: Catalogue, topic: str, take: Callable[[list[ConsumerRecord]], None]
    ) -> None:
        self._kafka, self._catalogue, self._topic, self._take = settings.kafka, catalogue, topic, take
        self._consumer: AIOKafkaConsumer | None = None
        self._offsets: dict[TopicPartition, int] = {}
        self._topic_id: str | None = None
        self._read_at = 0.0

    async def catch_up(self) -> None:
        ends = await self._catalogue.ends(self._catalogue.partitions(self._topic))
        if self._topic_id != self._catalogue.id_of(self._topic):
            self._topic_id, self._offsets = self._catalogue.id_of(self._topic), {}
        allowed = int(min(DEPTH, RATE * (1 + time.time() - self._read_at))) // max(1, len(ends))
        self._offsets = {tp: max(self._offsets.get(tp, 0), end - allowed) for tp, end in ends.items()}
        while behind := {tp: offset for tp, offset in self._offsets.items() if offset < ends[tp]}:
            fetched = await fetch_from(await self._assigned(), behind, 0.1)
            records = sorted((record for records, _ in fetched.values() for record in records), key=_timestamp)
            self._offsets |= {tp: end for tp, (_, end) in fetched.items()}
            await asyncio.to_thread(self._take, records)
        self._read_at = time.time()

    async def _assigned(self) -> AIOKafkaConsumer:
        if self._consumer is None:
            consumer = clients.reader(self._kafka, auto_offset_reset="earliest", fetch_max_bytes=8 * 2**20)
            await consumer.start()
            self._consumer = consumer
        if self._consumer.assignment() != self._offsets.keys():
            self._consumer.assign(list(self._offsets))
        return self._consumer


class TopicUpstream(Upstream):
    def __init__(self, tail: TopicTail, history: "TopicHistory") -> None:
        self._tail, self._history = tail, history
        self._loop, self._turn = asyncio.get_running_loop(), asyncio.Lock()

    async def catch_up(self) -> None:
        await asyncio.shield(self._catch_up())

    async def _catch_up(self) -> None:
        try:
            async with self._turn, asyncio.timeout(CATCH_UP_SECONDS):
                await self._history.learn_forgotten()
                await self._tail.catch_up()
        except PASSING as error:
            raise Unavailable(f"the output topics cannot be read: {error!r}") from None

    def wait(self) -> None:
        asyncio.run_coroutine_threadsafe(self._catch_up(), self._loop).result()


class _Decided(msgspec.Struct):
    id: str
    profile_id: str
    doc_id: DocumentId


class TopicHistory(History):
    """Records that starsieve did not write are passed over."""

    def __init__(self, settings: WorkerSettings, catalogue: Catalogue) -> None:
        database, topics = Database(), settings.topics
        super().__init__(database, CAPACITY)
        self.forgotten = Forgotten(settings.redis, topics.prefix)
        self._letter_ids: dict[str, None] = {}  # the latest, in order

        def tail(topic: str, take: Callable[[list[ConsumerRecord]], None]) -> TopicTail:
            return TopicTail(settings, catalogue, topic, take)

        self.decisions.upstream = TopicUpstream(tail(topics.decisions, self._take_decisions), self)
        self.clusters.upstream = TopicUpstream(tail(topics.clusters, self._take_clusters), self)
        self.dead_letters.upstream = TopicUpstream(tail(topics.dead_letters, self._take_letters), self)
        self._loop = asyncio.get_running_loop()

    def drop_dead_letter(self, letter_id: str) -> None:
        super().drop_dead_letter(letter_id)
        self._loop.call_soon_threadsafe(self.forgotten.add, "dead letter", letter_id, time.time())

    async def forget_everywhere(self, forgettings: list[Forgetting]) -> None:
        for event, moment in forgettings:
            if isinstance(event, Erased):
                self.forgotten.add("document", str(event.doc_id), moment)
            else:
                self.forgotten.add("profile", event.profile_id, moment)
        await asyncio.to_thread(self.forget, [event for event, _ in forgettings])

    async def learn_forgotten(self) -> None:
        if await self.forgotten.share():
            for letter_id in [one for one in list(self._letter_ids) if self.forgotten.covers("dead letter", one, 1)]:
                del self._letter_ids[letter_id]
                await asyncio.to_thread(self.dead_letters.blank, "id", letter_id)

    def _take_decisions(self, records: list[ConsumerRecord]) -> None:
        items, decode, covers = [], msgspec.json.Decoder(_Decided).decode, self.forgotten.covers
        for record in records:
            with suppress(ValueError, TypeError):
                one, moment = decode(record.value), record.timestamp / 1000
                doc_id = str(one.doc_id)
                if not (
                    self.forgotten and (covers("profile", one.profile_id, moment) or covers("document", doc_id, moment))
                ):
                    items.append(Item(one.id, one.profile_id, doc_id, record.value))
        self.decisions.add(items)

    def _take_letters(self, records: list[ConsumerRecord]) -> None:
        letters = []
        for record in records:
            with suppress(ValueError, KeyError):
                letters.append(DeadLetter.from_record(record.key, record.value, list(record.headers)))
        letters = [letter for letter in letters if not self.forgotten.covers("dead letter", letter.id, 1)]
        self._letter_ids = dict.fromkeys([*self._letter_ids, *(letter.id for letter in letters)][-DEPTH:])
        self.add_dead_letters(letters)

    def _take_clusters(self, records: list[ConsumerRecord]) -> None:
        messages = []
        for record in records:
            with suppress(ValueError, TypeError):
                messages.append(msgspec.json.decode(record.value, type=ClusterMessage))
        self.add_clusters(messages)
        if self.forgotten:
            ids = {doc_id for message in messages for doc_id in message.doc_ids}
            erased = [one for one in ids if self.forgotten.covers("document", str(one), 1)]
            self.forget(map(Erased, erased))


def _timestamp(record: ConsumerRecord) -> int:
    return int(record.timestamp)

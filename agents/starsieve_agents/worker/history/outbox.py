"""The destinations' view of the history topic. Those that keep up share each fetch, and never wait for the others."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Collection, Mapping
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from aiokafka import ConsumerRecord, TopicPartition

from starsieve_agents.pipeline.history.feed import Item
from starsieve_agents.pipeline.history.outbox import Stretch
from starsieve_agents.worker.history.forgotten import Forgotten
from starsieve_agents.worker.history.log import INDEX_BITS, read_run
from starsieve_agents.worker.history.reader import READ_SECONDS, Reader, reading
from starsieve_agents.worker.settings import WorkerSettings
from starsieve_agents.worker.topics.catalogue import Catalogue

NEAR_OFFSETS = 2000  # a reader that is this near the end is keeping up
KEPT_FETCHES = 200
KEPT_BYTES = 32 * 2**20


class _Fetch(NamedTuple):
    start: int
    end: int
    by_profile: dict[str, list[Item]]
    size: int
    expired: bool


class _Fetches:
    """The latest fetches of one reader."""

    def __init__(self, reader: Reader, catalogue: Catalogue, partition: TopicPartition) -> None:
        self._reader, self._catalogue, self._partition = reader, catalogue, partition
        self._kept: deque[_Fetch] = deque(maxlen=KEPT_FETCHES)
        self._turn = asyncio.Lock()

    def kept(self, offset: int) -> _Fetch | None:
        return next((fetch for fetch in reversed(self._kept) if fetch.start <= offset < fetch.end), None)

    async def covering(self, offset: int) -> _Fetch:
        async with self._turn, asyncio.timeout(READ_SECONDS):
            if fetch := self.kept(offset):
                return fetch
            oldest = (await self._catalogue.starts([self._partition]))[self._partition]
            records, end = ([], oldest) if offset < oldest else await self._reader.fetch(self._partition, offset)
            by_profile = await asyncio.to_thread(_by_profile, records)
            size = sum(len(item.json) for items in by_profile.values() for item in items)
            while self._kept and size + sum(fetch.size for fetch in self._kept) > KEPT_BYTES:
                self._kept.popleft()
            self._kept.append(_Fetch(offset, end, by_profile, size, offset < oldest))
            return self._kept[-1]


class TopicOutbox:
    def __init__(self, settings: WorkerSettings, catalogue: Catalogue, forgotten: Forgotten) -> None:
        self._catalogue, self._forgotten = catalogue, forgotten
        self._partition = TopicPartition(settings.topics.history, 0)
        self._near, self._far = (_Fetches(Reader(settings.kafka), catalogue, self._partition) for _ in range(2))
        self._end = 0

    async def end(self) -> int:
        with reading():
            async with asyncio.timeout(READ_SECONDS):
                self._end = (await self._catalogue.ends([self._partition]))[self._partition]
        await self._forgotten.learn()
        return self._end << INDEX_BITS

    async def read(self, profiles: Collection[str] | None, after: int, up_to: int) -> Stretch:
        offset = after >> INDEX_BITS
        with reading():
            fetches = self._near if self._end - offset < NEAR_OFFSETS else self._far
            fetch = self._near.kept(offset) or self._far.kept(offset) or await fetches.covering(offset)
        lists = fetch.by_profile.values() if profiles is None else [fetch.by_profile.get(one, ()) for one in profiles]
        items = [item for item in chain(*lists) if after < item.position <= up_to and not self._forgotten.hides(item)]
        items.sort(key=attrgetter("position"))
        return Stretch(items, min(up_to, fetch.end << INDEX_BITS), fetch.expired)

    async def hold(self, positions: Mapping[str, int]) -> None:
        """The topic's retention alone says how long decisions are kept."""


def _by_profile(records: list[ConsumerRecord]) -> dict[str, list[Item]]:
    by_profile = defaultdict(list)
    for record in records:
        for item in read_run(record)[0]:
            by_profile[item.key].append(item)
    return by_profile

"""The pipeline's state store on Redis, which is also the store behind Faust's table of profiles."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from aiokafka import TopicPartition
from faust.stores import memory
from redis import WatchError

from starsieve_agents.connections.errors import ServerError
from starsieve_agents.connections.retrying import retrying
from starsieve_agents.monitoring.metrics import Metrics
from starsieve_agents.pipeline.ports import ShardState, Snapshot, StateLost, patched
from starsieve_agents.worker.compat.faust_internals import FAUST_LOG
from starsieve_agents.worker.settings import WorkerSettings
from starsieve_agents.worker.shards.recovery import recover
from starsieve_agents.worker.shards.snapshots import Head, Snapshots
from starsieve_agents.worker.topics.catalogue import Catalogue

CHECK_SECONDS = 1.0  # how soon an emptied Redis is refilled
REFILL_SHARE = 0.75  # of the stall timeout: how long another worker, which may be slow or hold much, gets to do that
REST = 4  # times as long as a write took, before the next
LONGEST_REST_SECONDS = 5

Result = TypeVar("Result")
log = logging.getLogger(__name__)


class RedisStateStore(memory.Store[int, ShardState]):
    """Holds each shard's last snapshot in memory, and writes it behind to Redis.

    A shard that the worker has released stays until Redis holds a later state of it: it may be the only copy.
    """

    logger = FAUST_LOG

    def __init__(self, table: Any, catalogue: Catalogue, metrics: Metrics, owner: str) -> None:
        super().__init__("redis://", table.app, table)
        self._settings: WorkerSettings = table.app.settings
        self._catalogue, self._metrics, topics = catalogue, metrics, self._settings.topics
        self._journal = TopicPartition(topics.journal, 0)
        journal_id = catalogue.topics[topics.journal].id
        self._snapshots = Snapshots(
            self._settings.redis.connect(), topics.prefix, self._settings.shards, journal_id, owner
        )
        self._thread = ThreadPoolExecutor(1, "redis")
        self._changed = asyncio.Event()
        self._owned: set[int] = set()
        self._heads: dict[int, Head] = {}

    async def load(self, shards: Collection[int]) -> dict[int, ShardState]:
        """A shard without a snapshot starts at the journal's first entry."""
        self._owned.update(shards)
        with suppress(StateLost):  # the others' time to refill counts from here, however long this attempt took
            return await self._load(shards)
        seconds = REFILL_SHARE * self._settings.stall_seconds
        return await retrying("Loading shards", StateLost, longest=CHECK_SECONDS, within=seconds)(self._load, shards)

    async def mend(self, states: Mapping[int, ShardState]) -> Mapping[int, ShardState]:
        mended = await recover(self._settings, self._catalogue, states)
        self.data.update(mended)
        return {**states, **mended}

    async def save(self, snapshot: Snapshot) -> None:
        for shard, changes in snapshot.changes.items():
            profiles = dict(self.data[shard].profiles)
            for profile_id, parts in changes:
                if parts is None:
                    profiles.pop(profile_id, None)
                else:
                    profiles[profile_id] = patched(profiles.get(profile_id, {}), parts)
            self.data[shard] = ShardState(snapshot.position, snapshot.common, profiles)
        self._changed.set()

    def release(self, shards: Collection[int]) -> None:
        self._owned.difference_update(shards)

    def saved_at(self, shard: int) -> float | None:
        return self._heads[shard].time if shard in self._heads else None

    def holds_last_copy(self) -> bool:
        """Whether Redis has lost state that it has not let this worker put back yet."""
        return bool(self._snapshots.lost)

    async def flush(self) -> None:
        """Bring Redis up to the table, whatever it has lost. Raises ServerError."""
        self._changed.clear()
        together: defaultdict[int, dict[int, ShardState]] = defaultdict(dict)
        for shard, state in self.data.items():
            if state.position:
                together[state.position][shard] = state
        for states in together.values():
            started = time.monotonic()
            heads = await self._call(self._write, states)
            if any(heads.get(shard) != self._heads.get(shard) for shard in states.keys() & self._owned):
                self._metrics.snapshot_seconds.observe(time.monotonic() - started)
            self._heads = heads
        for shard, head in self._heads.items():
            if shard not in self._owned and shard in self.data and head.position > self.data[shard].position:
                del self.data[shard]
                self._thread.submit(self._snapshots.forget, shard)
        if times := [head.time for shard, head in self._heads.items() if shard in self._owned]:
            self._metrics.snapshot_time.set(min(times))

    async def write_behind(self) -> None:
        """For ever. Decisions go on while Redis is away: ending the worker could only lose its copy."""
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), CHECK_SECONDS)
            async for attempt in retrying("Storing a snapshot", ServerError, longest=CHECK_SECONDS):
                with attempt, self._metrics.snapshot_failures.count_exceptions(ServerError):
                    started = time.monotonic()
                    await self.flush()
            await asyncio.sleep(min(REST * (time.monotonic() - started), LONGEST_REST_SECONDS))

    async def _load(self, shards: Collection[int]) -> dict[int, ShardState]:
        if missing := [shard for shard in shards if shard not in self.data]:
            self.data.update(await self._call(self._snapshots.load, missing))
        states = {shard: self.data.get(shard) or ShardState(0, {}, {}) for shard in shards}
        (start,) = (await self._catalogue.starts([self._journal])).values()
        (end,) = (await self._catalogue.ends([self._journal])).values()
        if not (
            lost := {shard: state.position for shard, state in states.items() if not start <= state.position <= end}
        ):
            self.data.update(states)
            return states
        for shard in lost:
            self.data.pop(shard, None)
        # While Redis refuses writes, another worker may hold the state and be unable to put it back.
        await self._call(self._snapshots.check_writable)
        await self.flush()
        shard, position = min(lost.items())
        found = f"its snapshot in Redis stands at entry {position}" if position else "Redis holds no snapshot of it"
        kept = f"has expired up to entry {start}" if position < start else f"ends at entry {end}"
        raise StateLost(
            f"the state of shard {shard} cannot be rebuilt: {found}, and the journal {self._journal.topic} {kept}. "
            "Restore Redis from a newer backup, or start under a new --prefix and import an export"
        )

    def _write(self, states: dict[int, ShardState]) -> dict[int, Head]:
        with suppress(WatchError):
            return self._snapshots.save(states)  # step 7
        return self._snapshots.save(states)

    async def _call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        with self._settings.redis.explained():
            return await asyncio.get_running_loop().run_in_executor(self._thread, function, *arguments)

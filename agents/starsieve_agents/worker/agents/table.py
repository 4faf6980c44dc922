"""The Faust table of shards. Partition N holds the key N, so Faust's assignment of partitions is the ownership."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from faust.stores import memory
from redis import WatchError

from starsieve_agents.connections.errors import ServerError
from starsieve_agents.connections.redis import RedisSettings
from starsieve_agents.monitoring.metrics import Metrics
from starsieve_agents.pipeline.deciding.decider import Parts
from starsieve_agents.worker.compat.faust_internals import FAUST_LOG, MemoryBackedTable, WorkerApp
from starsieve_agents.worker.shards.snapshots import Head, ShardState, Snapshots

CHECK_SECONDS = 1.0  # how soon an emptied Redis is refilled

log = logging.getLogger(__name__)


class RedisStore(memory.Store[int, ShardState]):
    """In memory for reads, written behind to Redis. A value must be published before it is put here.

    A shard that the worker has given up stays until Redis holds a later state of it: it may be the only copy.
    """

    logger = FAUST_LOG

    def __init__(self, table: Any, redis: RedisSettings, snapshots: Snapshots, metrics: Metrics) -> None:
        super().__init__("redis://", table.app, table)
        self._redis, self._snapshots, self._metrics = redis, snapshots, metrics
        self._thread = ThreadPoolExecutor(1, "redis")
        self._changed = asyncio.Event()
        self.owned: set[int] = set()
        self.heads: dict[int, Head] = {}
        self.write_seconds = 0.0  # of the last snapshot

    def __setitem__(self, shard: int, state: ShardState) -> None:
        self.data[shard] = state
        self._changed.set()

    async def fetch(self, shards: Iterable[int]) -> None:
        """Read from Redis those that are not in memory. Raises ServerError."""
        if missing := [shard for shard in shards if shard not in self.data]:
            self.data.update(await self._call(self._snapshots.load, missing))

    async def common_parts(self) -> Parts:
        """As Redis has them now. Raises ServerError."""
        parts: Parts = await self._call(self._snapshots.latest_common)
        return parts

    async def flush(self) -> None:
        """Bring Redis up to the table, whatever it has lost. Raises ServerError."""
        self._changed.clear()
        together: defaultdict[int, dict[int, ShardState]] = defaultdict(dict)
        for shard, state in self.data.items():
            together[state.position][shard] = state
        for states in together.values():
            started = time.monotonic()
            heads = await self._call(self._save, states)
            if any(heads.get(shard) != self.heads.get(shard) for shard in states.keys() & self.owned):
                self.write_seconds = time.monotonic() - started
                self._metrics.snapshot_seconds.observe(self.write_seconds)
            self.heads = heads
        for shard, head in self.heads.items():
            if shard not in self.owned and shard in self.data and head.position > self.data[shard].position:
                del self.data[shard]
                self._thread.submit(self._snapshots.forget, shard)
        if times := [head.time for shard, head in self.heads.items() if shard in self.owned]:
            self._metrics.snapshot_time.set(min(times))

    async def write_behind(self) -> None:
        """For ever. Decisions go on while Redis is away: ending the worker could only lose its copy."""
        failing = False
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), CHECK_SECONDS)
            try:
                await self.flush()
            except ServerError as error:
                self._metrics.snapshot_failures.inc()
                if not failing:
                    log.warning("Snapshots are not being stored, and will be tried again: %s", error)
                failing = True
            else:
                if failing:
                    log.info("Snapshots are being stored again")
                failing = False

    def _save(self, states: dict[int, ShardState]) -> dict[int, Head]:
        with suppress(WatchError):
            return self._snapshots.save(states)  # step 7
        return self._snapshots.save(states)

    async def _call(self, function: Any, *arguments: Any) -> Any:
        with self._redis.explained():
            return await asyncio.get_running_loop().run_in_executor(self._thread, function, *arguments)


def shard_table(app: WorkerApp, snapshots: Snapshots, metrics: Metrics) -> Any:
    """Maps a shard to its ShardState: the parts of each of its profiles. `table.data` is the RedisStore."""
    table = MemoryBackedTable(
        app,
        name="shards",
        partitions=app.settings.shards,
        beacon=app.tables.beacon,
        make_store=lambda table: RedisStore(table, app.settings.redis, snapshots, metrics),
    )
    app.tables.add(table)
    return table

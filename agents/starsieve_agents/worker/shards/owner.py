"""The decider's loop: follows the journal for the shards that this worker is given.

Shards that are gained start in a lane of their own, at their snapshot. The lane that is furthest behind runs, until
it has caught up with the next and the two become one.
"""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Callable, Collection, MutableMapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from aiokafka.errors import OffsetOutOfRangeError, ProducerFenced

from starsieve.errors import UnreadableState
from starsieve_agents.monitoring.watchdog import Watchdog
from starsieve_agents.worker.agents.table import RedisStore
from starsieve_agents.worker.settings import WorkerSettings
from starsieve_agents.worker.shards.cohort import Cohort
from starsieve_agents.worker.shards.outbox import TICK_SECONDS, Outbox
from starsieve_agents.worker.shards.progress import Progress
from starsieve_agents.worker.shards.snapshots import ShardState
from starsieve_agents.worker.shards.takeover import StateLost, Taken, take_over
from starsieve_agents.worker.topics.catalogue import Catalogue
from starsieve_agents.worker.topics.journal import JournalReader

WAITING_BYTES = 8 * 2**20  # of one shard's output; past it the decider waits for Kafka
BUSY_TICK_SECONDS = 0.3
SNAPSHOT_SHARE = 0.1  # of the time: costly snapshots come less often
LONGEST_SNAPSHOT_GAP = 300
RETRY_SECONDS = 0.5

Result = TypeVar("Result")
log = logging.getLogger(__name__)


class ShardOwner:
    def __init__(
        self, settings: WorkerSettings, catalogue: Catalogue, table: Any, tally: Progress, watchdog: Watchdog
    ) -> None:
        self._settings, self._catalogue, self._tally = settings, catalogue, tally
        self._table: MutableMapping[int, ShardState] = table
        self._store: RedisStore = table.data
        self._journal = JournalReader(settings.kafka, settings.topics.journal)
        self._engine = ThreadPoolExecutor(1, "engine")
        self._watchdog, watchdog.pulse = watchdog, self._pulse
        self._loop_duty, self._takeover_duty = watchdog.duty("deciding"), watchdog.duty("taking over shards")
        self._publishing_duty = watchdog.duty("publishing")
        self._outlets: dict[int, Outbox] = {}
        self._taking: asyncio.Task[dict[int, Taken]] | None = None
        self._owed: dict[int, int] = {}  # by shard, the position that a failed transaction was to reach
        self._retry_at = self._snapshot_at = 0.0
        self._moved = asyncio.Event()
        self._stopping = False
        self.rebalancing = False  # `wanted` may be out of date, and a takeover would fence the rightful owner
        self.lanes: list[Cohort] = []  # the furthest behind first
        self.wanted: set[int] | None = None  # None until the group has assigned any

    @property
    def held(self) -> Collection[int]:
        return self._outlets.keys()

    @property
    def position(self) -> int:
        return self.lanes[0].position if self.lanes else 0

    @property
    def lag(self) -> int:
        return max(0, self._journal.end - self.position) if self.lanes else 0

    @property
    def ready(self) -> bool:
        """Every shard is loaded and replayed up to what it had published."""
        return self.wanted == self.held and all(map(self.live, self.lanes)) and not self._stopping

    def leads(self) -> bool:
        """Shard 0's owner does what only one worker may: it writes the ticks and runs the clusterer."""
        return 0 in self._outlets

    def live(self, lane: Cohort) -> bool:
        return all(lane.position >= outlet.taken_at for n, outlet in self._outlets.items() if n in lane.shards)

    def mark(self, topic_id: str, partition: int) -> int:
        """An offset below which the journal holds all of this input partition."""
        return self.lanes[-1].decider.marks.next_offset(topic_id, partition) if self.lanes else 0

    async def reached(self, position: int, seconds: float) -> bool:
        """Whether the entries below this position are applied in time. A worker without shards applies none."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self.position < position and self.wanted != set():
                    await self._moved.wait()
                return True
        return False

    async def in_engine(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Lanes are touched only this way."""
        return await asyncio.get_running_loop().run_in_executor(self._engine, function, *arguments)

    def stop(self) -> None:
        self._stopping = True

    async def run(self) -> None:
        """Returns after `stop`, with everything published and in the table."""
        await self._journal.start()
        journal = self._settings.topics.journal
        journal_id = self._catalogue.id_of(journal)
        while not self._stopping:
            if self._catalogue.id_of(journal) not in (journal_id, None):
                raise StateLost(f"the journal {journal} was deleted and made again")
            await self._drop_shards()
            await self._gain_shards()
            if self.lanes:
                await self._advance(self.lanes[0])
            else:
                await asyncio.sleep(0.02)
            self._loop_duty.done()
        for lane in list(self.lanes):
            await self._checkpoint(lane)

    async def close(self) -> None:
        await asyncio.gather(self._journal.close(), *(outlet.close() for outlet in self._outlets.values()))

    def _pulse(self) -> int | None:
        """One call of the filter may fit every profile anew, and then holds up the whole loop for minutes."""
        return sum(lane.decider.sieve.fits for lane in self.lanes) if self._loop_duty.idle_seconds > 1 else None

    async def _advance(self, lane: Cohort) -> None:
        if len(self.lanes) > 1 and self.lanes[1].position == lane.position:
            await self._join()
            return
        try:
            records = await self._journal.read(lane.position, seconds=0.05)
        except OffsetOutOfRangeError:
            log.warning("The journal no longer holds entry %d; looking for a later snapshot", lane.position)
            await self._release(set(lane.shards))
            return
        if len(self.lanes) > 1:
            records = [record for record in records if record.offset < self.lanes[1].position]
        if records:
            await self._decide(lane, records)
        if time.monotonic() >= self._snapshot_at:
            await self._checkpoint(lane)

    async def _decide(self, lane: Cohort, records: list[Any]) -> None:
        outlets = {shard: self._outlets[shard] for shard in lane.shards}
        started = time.monotonic()
        turn = await self.in_engine(lane.apply, records, {shard: outlet.taken_at for shard, outlet in outlets.items()})
        # Long turns mean a backlog, where fewer transactions are worth more than early ones.
        tick = min(max(TICK_SECONDS, 4 * (time.monotonic() - started)), BUSY_TICK_SECONDS)
        for shard, outlet in outlets.items():
            outlet.tick = tick
            outlet.add(lane.position, turn.output.get(shard, []), turn.sizes.get(shard, 0))
        self._tally.decided(turn, lane.position)
        self._count_published()
        moved, self._moved = self._moved, asyncio.Event()
        moved.set()
        await asyncio.gather(*(outlet.settle() for outlet in outlets.values() if outlet.waiting_bytes > WAITING_BYTES))

    def _count_published(self) -> None:
        behind = [outlet.published for outlet in self._outlets.values() if outlet.published < outlet.last_output]
        self._tally.published(min(behind, default=None))

    async def _checkpoint(self, lane: Cohort) -> None:
        """A snapshot must never be ahead of what is published: the output between them would be lost."""
        await asyncio.gather(*(self._outlets[shard].settle() for shard in lane.shards))
        await self._drop_shards()
        started = time.monotonic()
        if lane in self.lanes:
            with self._watchdog.unlimited():
                self._table.update(await self.in_engine(lane.capture))
        now = time.monotonic()
        cost = min(now - started + self._store.write_seconds, LONGEST_SNAPSHOT_GAP * SNAPSHOT_SHARE)
        self._snapshot_at = now + max(self._settings.snapshot_seconds, cost / SNAPSHOT_SHARE)

    async def _join(self) -> None:
        smaller, larger = sorted(self.lanes[:2], key=lambda lane: len(lane.decider.sieve))
        with self._watchdog.unlimited():
            await self.in_engine(larger.join, smaller)
        self.lanes.remove(smaller)

    async def _drop_shards(self) -> None:
        wanted = self.wanted or set()
        failed = {shard: failure for shard, outlet in self._outlets.items() if (failure := outlet.failure)}
        for shard, failure in failed.items():
            if not isinstance(failure, ProducerFenced):  # as at every handover
                self._publishing_duty.stumbled(failure)
            self._owed[shard] = max(self._owed.get(shard, 0), self._outlets[shard].last_output)
            self._retry_at = time.monotonic() + RETRY_SECONDS
        await self._release(failed.keys() | (set(self.held) - wanted))
        for shard, position in list(self._owed.items()):
            if shard not in wanted or (shard in self._outlets and self._outlets[shard].published >= position):
                del self._owed[shard]
        if not self._owed:
            self._publishing_duty.done()

    async def _release(self, shards: set[int]) -> None:
        if not shards:
            return
        self._store.owned -= shards
        self.lanes = [lane for lane in self.lanes if lane.shards - shards]
        await asyncio.gather(*(self._outlets.pop(shard).close() for shard in shards))
        for lane in self.lanes:
            with self._watchdog.unlimited():
                await self.in_engine(lane.release, lane.shards & shards)
        log.info("Released shards %s", sorted(shards))

    async def _gain_shards(self) -> None:
        missing = (self.wanted or set()) - set(self.held)
        if self._taking is not None and self._taking.done():
            taking, self._taking = self._taking, None
            if (error := taking.exception()) is None:
                await self._install(taking.result())
            elif isinstance(error, StateLost | UnreadableState):
                raise error
            else:
                self._takeover_duty.stumbled(error)
                self._retry_at = time.monotonic() + RETRY_SECONDS
        elif self._taking is None and missing and not self.rebalancing and time.monotonic() >= self._retry_at:
            self._taking = asyncio.create_task(take_over(self._settings, self._catalogue, self._store, sorted(missing)))
        if not missing:
            self._takeover_duty.done()

    async def _install(self, taken: dict[int, Taken]) -> None:
        together: defaultdict[int, dict[int, ShardState]] = defaultdict(dict)
        for shard, one in taken.items():
            together[one.state.position][shard] = one.state
        self._store.owned |= taken.keys()
        with self._watchdog.unlimited():
            lanes = [await self.in_engine(Cohort, self._settings, states) for states in together.values()]
        self._outlets |= {n: Outbox(one.publisher, one.published, self._count_published) for n, one in taken.items()}
        self.lanes = sorted(self.lanes + lanes, key=lambda lane: lane.position)
        self._tally.metrics.takeovers.inc(len(taken))
        log.info("Took over shards %s, from journal entry %d", sorted(taken), min(together))

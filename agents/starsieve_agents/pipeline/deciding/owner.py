"""The loop that follows the journal for the shards that this process is given.

Shards that are gained start as a cohort of their own, at their snapshot. The cohort that is furthest behind runs, until
it has caught up with the next and the two become one. Whatever fails, the remedy is the same: the shard is released,
and taken over anew from its snapshot.
"""

import asyncio
import logging
import math
import time
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from typing import Any, TypeVar

from starsieve.errors import UnreadableState
from starsieve_agents.monitoring.metrics import Metrics
from starsieve_agents.monitoring.watchdog import Watchdog
from starsieve_agents.pipeline.deciding.cohort import Cohort, EventFailed, cohorts_of
from starsieve_agents.pipeline.deciding.pending import PendingOutput
from starsieve_agents.pipeline.deciding.progress import Progress
from starsieve_agents.pipeline.deciding.upgrade import EarlierDeliveries
from starsieve_agents.pipeline.history import History
from starsieve_agents.pipeline.journal import Entry, fingerprint, unpack
from starsieve_agents.pipeline.ports import (
    Expired,
    Fenced,
    Journal,
    Journalled,
    Output,
    Publisher,
    StateLost,
    StateStore,
    Unavailable,
)

POLL_SECONDS = 0.05
BUSY_PAUSE_SECONDS = 0.3
SNAPSHOT_SECONDS = 5.0
SNAPSHOT_SHARE = 0.1  # of the time: costly snapshots come less often
LONGEST_SNAPSHOT_GAP = 300
RETRY_SECONDS = 0.5

Result = TypeVar("Result")
log = logging.getLogger(__name__)


class ShardOwner:
    def __init__(
        self,
        journal: Journal,
        store: StateStore,
        output: Output,
        metrics: Metrics,
        watchdog: Watchdog,
        shard_count: int = 1,
        snapshot_seconds: float = SNAPSHOT_SECONDS,
    ) -> None:
        self.journal, self.store, self._output, self.watchdog = journal, store, output, watchdog
        self.shard_count, self._snapshot_seconds, self.progress = shard_count, snapshot_seconds, Progress(metrics)
        self.wanted: set[int] | None = None  # None until it is known
        self.rebalancing = False  # `wanted` may be out of date, and a takeover would fence the rightful owner
        self.cohorts: list[Cohort] = []  # the furthest behind first
        self.saved = 0  # the position of the last snapshot
        self.history: History | None = None  # what was published, for a replay after an upgrade
        self.erase_elsewhere: Callable[[str], None] | None = None  # given a document's id; may block
        self.on_registered: Callable[[bytes], None] = lambda sealed: None
        self._pending: dict[int, PendingOutput] = {}
        self._engine = ThreadPoolExecutor(1, "engine")
        self._deciding, self._taking_over = watchdog.duty("deciding"), watchdog.duty("taking over shards")
        self._publishing = watchdog.duty("publishing")
        self._taking: asyncio.Task[tuple[list[Cohort], dict[int, Publisher]]] | None = None
        self._owed: dict[int, int] = {}  # by shard, the position that a failed transaction was to reach
        self._suspect: set[int] = set()  # positions of entries, one of which has raised
        self._retry_at = self._snapshot_at = 0.0
        self._changed = asyncio.Event()
        self._stopping = False
        watchdog.pulse = self._pulse

    @property
    def held(self) -> Collection[int]:
        return self._pending.keys()

    @property
    def position(self) -> int:
        """All entries below it are applied."""
        return self.cohorts[0].position if self.cohorts else 0

    @property
    def published(self) -> int:
        """The output of all entries below it is out."""
        return min(
            [self.position, *(one.published for one in self._pending.values() if one.published < one.last_output)]
        )

    @property
    def lag(self) -> int:
        return max(0, self.journal.end - self.position) if self.cohorts else 0

    @property
    def ready(self) -> bool:
        """Every shard is loaded and replayed up to what it had published."""
        return self.wanted == self.held and all(map(self.cohort_of, self.held)) and not self._stopping

    @property
    def failing(self) -> str | None:
        """Why output cannot be published just now, if it cannot."""
        return self._publishing.cause if self._in_arrears() else None

    def leads(self) -> bool:
        """Shard 0's owner does what only one process may."""
        return 0 in self._pending and not self._stopping

    def cohort_of(self, shard: int, position: int = 0) -> Cohort | None:
        """None before it has reached this position, or while it replays and would show the past."""
        if shard not in self._pending:
            return None
        least = max(position, self._pending[shard].taken_at)
        return next((one for one in self.cohorts if shard in one.shards and one.position >= least), None)

    async def until(self, condition: Callable[[], object], seconds: float | None) -> bool:
        """Whether a condition on this owner comes to hold in time."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    await self._changed.wait()
                return True
        return False

    async def reached(self, position: int, seconds: float | None) -> bool:
        """Whether the entries below this position are applied in time. A process without shards applies none."""
        return await self.until(lambda: self.position >= position or self.wanted == set(), seconds)

    async def in_engine(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Cohorts are touched only this way."""
        return await asyncio.get_running_loop().run_in_executor(self._engine, function, *arguments)

    async def pass_on_erasures(self, doc_ids: list[str]) -> None:
        for doc_id in doc_ids:
            if self.erase_elsewhere:
                with self.watchdog.unlimited():
                    await asyncio.to_thread(self.erase_elsewhere, doc_id)

    def save_soon(self) -> None:
        self._snapshot_at = 0.0

    def stop(self) -> None:
        self._stopping = True

    async def run(self) -> None:
        """Returns after `stop`, with everything published and saved. Raises StateLost and UnreadableState."""
        while not self._stopping:
            await self.step()
        for cohort in list(self.cohorts):
            await self._checkpoint(cohort)

    async def step(self) -> None:
        await self._drop_shards()
        self._gain_shards()
        if len(self.cohorts) > 1 and self.cohorts[1].position == self.position:
            await self._join()
        elif self.cohorts:
            try:
                await self._advance(self.cohorts[0])
            except Unavailable as error:
                self._deciding.stumbled(error)
                await asyncio.sleep(RETRY_SECONDS)
                return
        else:
            await asyncio.sleep(0.01)
        self._deciding.done()
        self._announce()

    async def close(self) -> None:
        if self._taking:
            self._taking.cancel()
        await asyncio.gather(*(output.close() for output in self._pending.values()))

    def _announce(self) -> None:
        self.progress.published(math.inf if self.published == self.position else self.published)
        changed, self._changed = self._changed, asyncio.Event()
        changed.set()

    def _pulse(self) -> int | None:
        """One call of the filter may fit every profile anew, and then holds up the whole loop for minutes."""
        return sum(one.decider.sieve.fits for one in self.cohorts) if self._deciding.idle_seconds > 1 else None

    async def _advance(self, cohort: Cohort) -> None:
        try:
            entries = await self.journal.read(cohort.position, POLL_SECONDS)
            if len(self.cohorts) > 1:
                entries = [entry for entry in entries if entry.position < self.cohorts[1].position]
            if entries:
                await self._decide(cohort, entries)
        except Expired:
            log.warning("The journal no longer holds entry %d; looking for a later snapshot", cohort.position)
            await self._release(set(cohort.shards))
        except EventFailed as failure:
            log.warning("An event has raised %r; it is looked for in a replay", failure.__cause__)
            self._suspect.update(failure.positions)
            await self._release(set(cohort.shards))
        else:
            if time.monotonic() >= self._snapshot_at:
                await self._checkpoint(cohort)

    async def _decide(self, cohort: Cohort, entries: list[Journalled]) -> None:
        pending = {shard: self._pending[shard] for shard in cohort.shards}
        started, published = time.monotonic(), {shard: output.taken_at for shard, output in pending.items()}
        replay_end = max(published.values())
        if (
            cohort.position < replay_end
            and not cohort.earlier
            and unpack(entries[0].entry, Entry).fingerprint != fingerprint()
        ):
            cohort.earlier = await self._earlier_deliveries()
        with self.watchdog.unlimited() if entries[0].position in self._suspect else nullcontext():
            turn = await self.in_engine(cohort.apply, entries, published, self._suspect)
        pause = self._output.pause
        if pause and turn.position <= entries[-1].position:  # in a backlog, few transactions beat early ones
            pause = min(max(pause, 4 * (time.monotonic() - started)), BUSY_PAUSE_SECONDS)
        if turn.forgettings:
            await self._output.forget(turn.forgettings)
        await self.pass_on_erasures(turn.erased)
        for sealed in turn.registered:
            self.on_registered(sealed)
        if turn.position - 1 in self._suspect:
            self.save_soon()  # so that no later replay has to find the event again
        if cohort.earlier and turn.position >= replay_end:
            cohort.earlier = None
            self.save_soon()
        cohort.position = turn.position
        for shard, output in pending.items():
            output.pause = pause
            output.add(turn.position, turn.output.get(shard, []))
        self.progress.decided(turn)
        self._announce()
        await asyncio.gather(*(output.settle() for output in pending.values() if output.full))

    async def _earlier_deliveries(self) -> EarlierDeliveries | None:
        with self.watchdog.unlimited():
            return await asyncio.to_thread(EarlierDeliveries, self.history) if self.history else None

    async def _checkpoint(self, cohort: Cohort) -> None:
        """A snapshot must never be ahead of what is published: the output between them would be lost."""
        settling = asyncio.gather(*(self._pending[shard].settle() for shard in cohort.shards))
        started = time.monotonic()
        with self.watchdog.unlimited():
            snapshot = await self.in_engine(cohort.capture)  # meanwhile, since decisions wait for both
        cost = time.monotonic() - started
        await settling
        await self._drop_shards()
        started = time.monotonic() - cost
        if cohort in self.cohorts:
            settled = {shard: snapshot.changes[shard] for shard in cohort.shards}
            with self.watchdog.unlimited():
                try:
                    await self.store.save(snapshot._replace(changes=settled))
                    self.saved = snapshot.position
                    self.watchdog.complain("snapshot", None)
                except Unavailable as error:
                    self.watchdog.complain("snapshot", f"the state could not be stored: {error}")
                    await self._release(set(cohort.shards))
        gap = min((time.monotonic() - started) / SNAPSHOT_SHARE, LONGEST_SNAPSHOT_GAP)
        self._snapshot_at = time.monotonic() + max(self._snapshot_seconds, gap)

    async def _join(self) -> None:
        smaller, larger = sorted(self.cohorts[:2], key=lambda cohort: len(cohort.decider.sieve))
        self.cohorts.remove(smaller)
        with self.watchdog.unlimited():
            await self.in_engine(larger.join, smaller)

    async def _drop_shards(self) -> None:
        wanted = self.wanted or set()
        failed = {shard: failure for shard, output in self._pending.items() if (failure := output.failure)}
        for shard, failure in failed.items():
            if not isinstance(failure, Fenced):  # as at every handover
                self._publishing.stumbled(failure)
            self._owed[shard] = max(self._owed.get(shard, 0), self._pending[shard].last_output)
            self._retry_at = time.monotonic() + RETRY_SECONDS
        await self._release(failed.keys() | (set(self.held) - wanted))
        self._owed = {shard: position for shard, position in self._owed.items() if shard in wanted}
        if not self._in_arrears():
            self._owed.clear()
            self._publishing.done()

    def _in_arrears(self) -> bool:
        return any(n not in self._pending or self._pending[n].published < owed for n, owed in self._owed.items())

    async def _release(self, shards: set[int]) -> None:
        if not shards:
            return
        self.store.release(shards)
        self.cohorts = [cohort for cohort in self.cohorts if cohort.shards - shards]
        await asyncio.gather(*[self._pending.pop(shard).close() for shard in shards])
        for cohort in self.cohorts:
            if leaving := cohort.shards & shards:
                with self.watchdog.unlimited():
                    await self.in_engine(cohort.release, leaving)
        log.info("Released shards %s", sorted(shards))

    def _gain_shards(self) -> None:
        missing = (self.wanted or set()) - set(self.held)
        if self._taking is not None and self._taking.done():
            taking, self._taking = self._taking, None
            if (error := taking.exception()) is None:
                self._install(*taking.result())
            elif isinstance(error, StateLost | UnreadableState):
                raise error
            else:
                self._taking_over.stumbled(error)
                self._retry_at = time.monotonic() + RETRY_SECONDS
        elif self._taking is None and missing and not self.rebalancing and time.monotonic() >= self._retry_at:
            self._taking = asyncio.create_task(self._take_over(sorted(missing)))
        if not missing:
            self._taking_over.done()

    async def _take_over(self, shards: list[int]) -> tuple[list[Cohort], dict[int, Publisher]]:
        """The last owner is fenced while the state loads: any snapshot will do, since none leads the output."""
        fencing = [asyncio.create_task(self._output.take_over(shard)) for shard in shards]
        try:
            states = await self.store.load(shards)
            with self._taking_over.excused():
                try:
                    cohorts = await asyncio.to_thread(cohorts_of, states, self.shard_count)
                except UnreadableState:
                    cohorts = await asyncio.to_thread(cohorts_of, await self.store.mend(states), self.shard_count)
                    if earlier := await self._earlier_deliveries():
                        for cohort in cohorts:
                            await asyncio.to_thread(earlier.remind, cohort.decider.sieve)
            return cohorts, dict(zip(shards, await asyncio.gather(*fencing), strict=True))
        except BaseException:
            self.store.release(shards)
            for task in fencing:
                task.cancel()
            started = await asyncio.gather(*fencing, return_exceptions=True)
            await asyncio.gather(*(one.close() for one in started if not isinstance(one, BaseException)))
            raise

    def _install(self, cohorts: list[Cohort], publishers: dict[int, Publisher]) -> None:
        for cohort in cohorts:
            for shard in cohort.shards:
                if (published := publishers[shard].position) is None and cohort.position:
                    log.warning("Kafka has forgotten what shard %d has published; it goes on from its snapshot", shard)
                self._pending[shard] = PendingOutput(
                    publishers[shard], max(published or 0, cohort.position), self._announce
                )
        self.cohorts = sorted(self.cohorts + cohorts, key=lambda cohort: cohort.position)
        self.progress.metrics.takeovers.inc(len(publishers))
        log.info("Took over shards %s, from journal entry %d", sorted(publishers), min(one.position for one in cohorts))

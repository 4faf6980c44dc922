"""The API's backend for `serve`. One thread owns the decider, and requests take turns on it."""

import asyncio
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from starsieve.filtering.engine import Filter
from starsieve.filtering.reports import Summary
from starsieve_agents.embedded.durable import DurableDecider
from starsieve_agents.embedded.store import Store
from starsieve_agents.monitoring.metrics import Metrics
from starsieve_agents.pipeline import questions
from starsieve_agents.pipeline.backend import Result, Unavailable
from starsieve_agents.pipeline.history import History
from starsieve_agents.pipeline.ingest import Ingest
from starsieve_agents.pipeline.journal import Arrived, Event, Judged, ProfilePut, Tick
from starsieve_agents.pipeline.operations import Counts, Meter, ProcessStatus, ShardStatus

HISTORY_BYTES = 512 * 2**20
SNAPSHOT_SECONDS = 5
SNAPSHOT_SHARE = 0.1  # of the decider's time: slow snapshots come less often
LONGEST_REPLAY_SECONDS = 60
STALL_SECONDS = 300
SUMMARY_SHARE = 0.05  # of the decider's time that listing the profiles may take, however often it is asked for
KINDS = {Arrived: "document", ProfilePut: "profile", Judged: "feedback"}


class EmbeddedBackend:
    def __init__(self, folder: Path, ingest: Ingest | None = None, history_bytes: int = HISTORY_BYTES) -> None:
        self.folder = folder
        self.store = Store(folder)
        self.ingest = ingest or Ingest()
        self.history = History(self.store.database, history_bytes)
        self.metrics = Metrics()
        self.faults: dict[str, str] = {}  # by the part that has them
        self._meter = Meter("serve")
        self._thread = ThreadPoolExecutor(1, "decider")
        self._durable: DurableDecider | None = None
        self._funnel = Counts()
        self._waiting = 0
        self._busy_since: float | None = None
        self._saved: float | None = None
        self._save_due = 0.0
        self._summaries: list[Summary] = []
        self._summaries_until = 0.0
        self.metrics.shards.set(1)
        self.metrics.shards_owned.set(1)
        self.metrics.ready.set_function(self.ready)
        self.metrics.journal_lag.set_function(lambda: self._waiting)

    async def submit(self, events: Sequence[Event]) -> None:
        arrival = time.time()
        self._waiting += 1
        try:
            await self._run(lambda: self._commit(events, arrival))
        finally:
            self._waiting -= 1

    async def ask(self, question: questions.Question[Result]) -> Result:
        return await self.inspect(question.profile_id, question.answer)

    def leads(self) -> bool:
        return self.ready()

    async def inspect(self, profile_id: str | None, read: Callable[[Filter], Result]) -> Result:
        return await self._run(lambda: read(self._loaded().decider.sieve))

    async def summaries(self) -> list[Summary]:
        return await self.inspect(None, self._summarise)

    async def processes(self) -> list[ProcessStatus]:
        shard = await self.inspect(
            None, lambda sieve: ShardStatus(0, len(sieve), self._loaded().next_position, self._saved)
        )
        return [self._meter.status([shard], self._funnel, input_lag=0, journal_lag=self._waiting)]

    def problem(self) -> str | None:
        if (since := self._busy_since) is not None and time.monotonic() - since > STALL_SECONDS:
            return f"one step has taken more than {STALL_SECONDS} s"
        return next(iter(self.faults.copy().values()), None)

    def ready(self) -> bool:
        return self._durable is not None

    async def close(self) -> None:
        try:
            await self._run(lambda: self._durable.save() if self._durable else None)
        finally:
            self._thread.shutdown()
            self.store.close()

    async def _run(self, work: Callable[[], Result]) -> Result:
        def timed() -> Result:
            self._busy_since = time.monotonic()
            try:
                return work()
            finally:
                self._busy_since = None

        return await asyncio.get_running_loop().run_in_executor(self._thread, timed)

    def _loaded(self) -> DurableDecider:
        if self._durable is None:
            self._durable = DurableDecider(self.store, self.history)
        return self._durable

    def _commit(self, events: Sequence[Event], arrival: float) -> None:
        try:
            durable = self._loaded()
            before = Counts.of(durable.decider.sieve)
            output = durable.commit(events)
            if time.monotonic() >= self._save_due:
                self._save(durable)
        except Exception as error:
            self._durable = None  # memory may be ahead of the disk
            self.faults["decider"] = f"the last change could not be stored: {error}"
            if isinstance(error, sqlite3.Error):
                raise Unavailable(self.faults["decider"]) from error
            raise
        self.faults.pop("decider", None)
        if not all(isinstance(event, Arrived | Tick) for event in events):
            self._summaries_until = 0
        added = Counts.of(durable.decider.sieve) - before
        self._funnel += added
        self._meter.record(added.documents, len(output.decisions), arrival)
        self._count(events, added, arrival)
        self.metrics.dead_letters.inc(len(output.dead_letters))
        self.metrics.profiles.set(len(durable.decider.sieve))

    def _save(self, durable: DurableDecider) -> None:
        start = time.monotonic()
        durable.save()
        taken = time.monotonic() - start
        self._saved = time.time()
        self._save_due = start + taken + min(max(SNAPSHOT_SECONDS, taken / SNAPSHOT_SHARE), LONGEST_REPLAY_SECONDS)
        self.metrics.snapshot_seconds.observe(taken)
        self.metrics.snapshot_time.set(self._saved)

    def _count(self, events: Sequence[Event], added: Counts, arrival: float) -> None:
        shapes: Counter[type] = Counter(map(type, events))
        for shape, kind in KINDS.items():
            self.metrics.ingested.labels(kind).inc(shapes[shape])
        self.metrics.feedback.inc(shapes[Judged])
        for name in Counts.__struct_fields__:
            getattr(self.metrics, name).inc(getattr(added, name))
        if added.documents:
            self.metrics.latency.observe(time.time() - arrival)

    def _summarise(self, sieve: Filter) -> list[Summary]:
        if (start := time.monotonic()) >= self._summaries_until:
            self._summaries = [sieve.summary(profile_id) for profile_id in sieve.profile_ids()]
            self._summaries_until = start + min(SNAPSHOT_SECONDS, (time.monotonic() - start) / SUMMARY_SHARE)
        return self._summaries

"""The pipeline's journal, state store and output, for one shard on SQLite."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from sqlite3 import Connection
from typing import Self

from starsieve.text.pages import Page
from starsieve_agents.embedded.store import JOURNAL_END, DataFolder
from starsieve_agents.monitoring.metrics import Metrics
from starsieve_agents.pipeline.history import History
from starsieve_agents.pipeline.journal import Arrived, Entry, Erased, Tick, pack, unpack
from starsieve_agents.pipeline.ports import Decided, Forgetting, Journalled, Parts, ShardState, Snapshot, difference

COMMON = ""  # in place of a profile's id, which is never empty
READ_BY_CLUSTERER = (Arrived, Erased, Tick)


class SqliteJournal:
    def __init__(self, folder: DataFolder) -> None:
        self._folder, self._grown = folder, asyncio.Event()
        self.end: int = folder.database.connection.execute(JOURNAL_END).fetchone()[0]

    async def append(self, entries: Sequence[bytes]) -> int:
        def insert(sql: Connection) -> int:
            sql.executemany("INSERT INTO journal (entry) VALUES (?)", zip(entries))
            self.end = int(sql.execute(JOURNAL_END).fetchone()[0])
            return self.end

        position = await self._folder.transact(insert)
        self._grown.set()
        return position

    async def read(self, position: int, seconds: float) -> list[Journalled]:
        self._grown.clear()
        if position < self.end and (entries := await asyncio.to_thread(self._folder.some_entries, position)):
            return entries
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._grown.wait()
        return []


class SqliteStateStore:
    def __init__(self, folder: DataFolder, metrics: Metrics) -> None:
        self._folder, self._metrics = folder, metrics
        self._common: Parts = {}  # as it is stored
        self._saved_at: float | None = None

    async def load(self, shards: Collection[int]) -> dict[int, ShardState]:
        def read(sql: Connection) -> ShardState:
            owners: defaultdict[str, Parts] = defaultdict(dict)
            for owner, name, part in sql.execute("SELECT * FROM parts"):
                owners[owner][name] = part
            self._common = owners.pop(COMMON, {})
            return ShardState(self._folder.reader("decider")[0], self._common, dict(owners))

        return {0: await self._folder.transact(read)}

    async def mend(self, states: Mapping[int, ShardState]) -> Mapping[int, ShardState]:
        return states

    async def save(self, snapshot: Snapshot) -> None:
        def write(sql: Connection) -> None:
            for owner, parts in [(COMMON, difference(self._common, snapshot.common)), *snapshot.changes[0]]:
                if parts is None:
                    sql.execute("DELETE FROM parts WHERE profile = ?", [owner])
                for name, part in (parts or {}).items():
                    if part is None:
                        sql.execute("DELETE FROM parts WHERE profile = ? AND name = ?", [owner, name])
                    else:
                        sql.execute("REPLACE INTO parts VALUES (?, ?, ?)", [owner, name, part])
            self._folder.advance("decider", snapshot.position)
            self._erase_from_journal(sql, snapshot.position)

        with self._metrics.snapshot_seconds.time():
            await self._folder.transact(write)
            await asyncio.to_thread(self._folder.clear_remnants, time.time())
        self._common, self._saved_at = snapshot.common, time.time()
        self._metrics.snapshot_time.set(self._saved_at)

    def release(self, shards: Collection[int]) -> None:
        pass

    def saved_at(self, shard: int) -> float | None:
        return self._saved_at

    def _erase_from_journal(self, sql: Connection, end: int) -> None:
        """Entries before the snapshot serve the clusterer alone. It cuts by count, so an empty page takes the place."""
        erased = {
            doc_id for (doc_id,) in sql.execute("DELETE FROM erasures WHERE position <= ? RETURNING doc_id", [end])
        }
        for position, packed in self._folder.entries(0) if erased else ():
            if position < end:
                entry = unpack(packed, Entry)
                kept = [
                    Arrived(Page(event.page.id, time=event.page.time))
                    if isinstance(event, Arrived) and str(event.page.id) in erased
                    else event
                    for event in entry.events
                    if isinstance(event, READ_BY_CLUSTERER)
                ]
                if kept != entry.events:
                    scrubbed = pack(Entry(entry.time, list(kept)), compress=True)
                    sql.execute("UPDATE journal SET entry = ? WHERE position = ?", [scrubbed, position])
        if erased:
            self._folder.note_remnants()


class SqliteOutput:
    """Its own publisher: the folder's lock has fenced every other."""

    pause = 0.0

    def __init__(self, folder: DataFolder, history: History) -> None:
        self._folder, self._history, self._turn = folder, history, asyncio.Lock()
        self.position: int | None = None

    async def take_over(self, shard: int) -> Self:
        async with self._turn:
            self.position = await self._folder.transact(lambda _: self._folder.reader("output")[0])
        return self

    async def publish(self, output: Sequence[Decided], position: int, thorough: bool) -> None:
        def write(sql: Connection) -> None:
            for decided in output:
                self._history.add_decisions(decided.decisions, decided.pages.values(), decided.time)
                self._history.add_dead_letters(decided.dead_letters)
                self._history.forget([decided.forgets] if decided.forgets else [])
                if isinstance(decided.forgets, Erased):
                    sql.execute("INSERT INTO erasures VALUES (?, ?)", [str(decided.forgets.doc_id), position])
            self._folder.advance("output", position)

        async def commit() -> None:
            async with self._turn:
                await self._folder.transact(write)

        await asyncio.shield(commit())  # a thread cannot be cancelled, so the next takeover waits for it

    async def forget(self, forgettings: list[Forgetting]) -> None:
        """That is done in the transaction that publishes them."""

    async def close(self) -> None:
        pass

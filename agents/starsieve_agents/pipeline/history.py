"""Recent output, bounded in bytes, for paging and live reading. On disk for `serve`, in memory for a worker."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import RLock
from typing import NamedTuple

import msgspec
from msgspec import Struct, structs

from starsieve.messages import Decision
from starsieve.windows.messages import ClusterMessage
from starsieve_agents.pipeline.dead_letters import DeadLetter
from starsieve_agents.pipeline.journal import Erased, Event, ProfileDeleted

POLL_SECONDS = 0.03
PAGE_BYTES = 8 * 2**20  # a page ends early rather than grow past this
ROW_OVERHEAD = 64
SMALLEST_CAPACITY = 2**20


class Database:
    """One SQLite connection that threads take in turn."""

    def __init__(self, path: Path | str = ":memory:") -> None:
        self.connection = sqlite3.connect(path, check_same_thread=False, isolation_level=None, timeout=0)
        self.lock = RLock()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """A nested one is part of the outer."""
        with self.lock:
            if self.connection.in_transaction:
                yield self.connection
                return
            self.connection.execute("BEGIN")
            with self.connection:
                yield self.connection


class Item(NamedTuple):
    id: str  # the same in every process, so it serves as the cursor
    key: str  # what readers select by: the profile, the kind of record, or the window
    doc_id: str | None
    json: bytes


class Feed:
    """Items in order of arrival. A row's position is the count of bytes up to its end, which makes trimming a range."""

    def __init__(self, database: Database, table: str, capacity: int) -> None:
        self._database, self._table, self._capacity = database, table, max(capacity, SMALLEST_CAPACITY)
        with database.transaction() as sql:
            sql.execute(f"CREATE TABLE IF NOT EXISTS {table} (position INTEGER PRIMARY KEY, id, key, doc_id, json)")
            sql.execute(f"CREATE INDEX IF NOT EXISTS {table}_by_key ON {table} (key)")
            self._end: int = sql.execute(f"SELECT coalesce(max(position), 0) FROM {table}").fetchone()[0]

    def add(self, items: Iterable[Item]) -> None:
        with self._database.transaction() as sql:
            rows = []
            for item in items:
                self._end += len(item.json) + ROW_OVERHEAD
                rows.append((self._end, *item))
            if rows:
                sql.executemany(f"INSERT INTO {self._table} VALUES (?, ?, ?, ?, ?)", rows)
                sql.execute(f"DELETE FROM {self._table} WHERE position <= ?", [self._end - self._capacity])

    def page(
        self, key: str | None = None, *, before: str | None = None, after: str | None = None, limit: int = 50
    ) -> list[Item]:
        """Newest first; with `after`, oldest first. An id that is not held counts as older than all that are."""
        if after is not None:
            return self._rows(key, self._position(key, after), limit, forward=True)[0]
        return self._rows(key, self._end + 1 if before is None else self._position(key, before), limit, forward=False)[
            0
        ]

    def get(self, item_id: str) -> Item | None:
        items, _ = self._rows(None, self._position(None, item_id) + 1, 1, forward=False)
        return items[0] if items and items[0].id == item_id else None

    def count(self) -> int:
        with self._database.transaction() as sql:
            return int(sql.execute(f"SELECT count(json) FROM {self._table}").fetchone()[0])

    async def follow(self, key: str | None = None, after: str | None = None) -> AsyncIterator[list[Item]]:
        """Batches of items for ever: from now, or from after an id. The first is empty, and says that it has begun."""
        position = self._end if after is None else await asyncio.to_thread(self._position, key, after)
        yield []
        while True:
            if position < self._end:
                items, position = await asyncio.to_thread(self._rows, key, position, 1000, forward=True)
                yield items
            else:
                await asyncio.sleep(POLL_SECONDS)
                yield []

    def blank(self, column: str, value: str) -> None:
        """Remove the content of the items with this `id`, `key` or `doc_id`. Their ids stay valid as cursors."""
        with self._database.transaction() as sql:
            sql.execute(f"UPDATE {self._table} SET json = NULL, doc_id = NULL WHERE {column} = ?", [value])

    def rewrite(self, containing: bytes, change: Callable[[bytes], bytes]) -> None:
        with self._database.transaction() as sql:
            rows = sql.execute(f"SELECT position, json FROM {self._table} WHERE instr(json, ?)", [containing])
            changed = [(change(json), position) for position, json in rows]
            sql.executemany(f"UPDATE {self._table} SET json = ? WHERE position = ?", changed)

    def keys(self) -> list[str]:
        with self._database.transaction() as sql:
            return [key for (key,) in sql.execute(f"SELECT DISTINCT key FROM {self._table}")]

    def _position(self, key: str | None, item_id: str) -> int:
        if not item_id:
            return 0
        # No index on ids: it would slow every write, and cursors are mostly recent.
        query = f"SELECT position FROM {self._table} WHERE id = :id {_having(key)} ORDER BY position DESC LIMIT 1"
        with self._database.transaction() as sql:
            row = sql.execute(query, {"id": item_id, "key": key}).fetchone()
        return int(row[0]) if row else 0

    def _rows(self, key: str | None, position: int, limit: int, *, forward: bool) -> tuple[list[Item], int]:
        """The items beyond a position, and the position from which to read on forward."""
        query = (
            f"SELECT * FROM {self._table} WHERE position {'>' if forward else '<'} :position AND json IS NOT NULL "
            f"{_having(key)} ORDER BY position {'ASC' if forward else 'DESC'}"
        )
        items, size = [], 0
        with self._database.transaction() as sql:
            for reached, *fields in sql.execute(query, {"position": position, "key": key}):
                items.append(Item(*fields))
                size += len(items[-1].json)
                if len(items) == limit or size >= PAGE_BYTES:
                    return items, reached
            return items, self._end


def _having(key: str | None) -> str:
    return "" if key is None else "AND key = :key"


class Window(Struct):
    window: int
    window_start: str
    window_end: str
    window_pages: int
    window_clusters: int


class History:
    """Thread-safe; every call may block."""

    def __init__(self, database: Database | None = None, capacity: int = 128 * 2**20) -> None:
        database = database or Database()
        self.decisions = Feed(database, "decisions", capacity)
        self.dead_letters = Feed(database, "dead_letters", capacity // 2)
        self.clusters = Feed(database, "clusters", capacity // 4)

    def add_decisions(self, decisions: Iterable[Decision]) -> None:
        encode = msgspec.json.encode
        self.decisions.add(Item(one.id, one.profile_id, str(one.doc_id), encode(one)) for one in decisions)

    def add_dead_letters(self, letters: Iterable[DeadLetter]) -> None:
        self.dead_letters.add(Item(one.id, one.original.kind, None, msgspec.json.encode(one)) for one in letters)

    def add_clusters(self, messages: Iterable[ClusterMessage]) -> None:
        self.clusters.add(
            Item(f"{one.window}-{one.cluster_id}-{one.part}", str(one.window), None, msgspec.json.encode(one))
            for one in messages
        )

    def windows(self, before: int | None = None, limit: int = 50) -> list[Window]:
        """Newest first."""
        numbers = sorted((int(key) for key in self.clusters.keys()), reverse=True)  # noqa: SIM118
        wanted = [number for number in numbers if before is None or number < before][:limit]
        items = (item for number in wanted for item in self.clusters.page(str(number), limit=1))
        return [msgspec.json.decode(item.json, type=Window) for item in items]

    def window(self, number: int) -> list[ClusterMessage]:
        """In the order of publication."""
        items: list[Item] = []
        while more := self.clusters.page(str(number), after=items[-1].id if items else "", limit=1000):
            items += more
        return [msgspec.json.decode(item.json, type=ClusterMessage) for item in items]

    def forget(self, events: Iterable[Event]) -> None:
        """Remove what these events erase or delete."""
        for event in events:
            if isinstance(event, Erased):
                self.decisions.blank("doc_id", str(event.doc_id))
                self.drop_from_clusters(str(event.doc_id))
            elif isinstance(event, ProfileDeleted):
                self.decisions.blank("key", event.profile_id)

    def drop_from_clusters(self, doc_id: str) -> None:
        self.clusters.rewrite(msgspec.json.encode(doc_id)[1:-1], partial(_cluster_without, doc_id))


def _cluster_without(doc_id: str, json: bytes) -> bytes:
    cluster = msgspec.json.decode(json, type=ClusterMessage)
    kept = [index for index, member in enumerate(cluster.doc_ids) if str(member) != doc_id]
    return msgspec.json.encode(
        structs.replace(
            cluster,
            doc_ids=[cluster.doc_ids[index] for index in kept],
            titles=[cluster.titles[index] for index in kept],
            typical=[page for page in cluster.typical if str(page.id) != doc_id],
        )
    )

"""One kind of output in order of arrival, bounded in bytes, for paging and live reading."""

import asyncio
import math
import sqlite3
from collections.abc import AsyncIterator, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Literal, NamedTuple

import msgspec

from starsieve.errors import StarsieveError
from starsieve_agents.pipeline.history.database import Database

POLL_SECONDS = 0.03
CATCH_UP_SECONDS = 0.1
READ_ROWS = 1000
PAGE_BYTES = 8 * 2**20  # a read ends early rather than grow past this
ROW_OVERHEAD = 64
SMALLEST_CAPACITY = 2**20
# Ids are indexed within each 4 MiB of positions. One index over all would have every commit rewrite a page for each
# of its rows; this way a commit touches a few pages, and a look-up probes once for each segment.
SEGMENT_BITS = 22
SEGMENT = f"position >> {SEGMENT_BITS}"

Column = Literal["id", "key", "doc_id"]
Keys = str | Collection[str] | None  # None: any


class Item(NamedTuple):
    id: str  # the same in every process, so it serves as the cursor
    key: str  # what readers select by: the profile, the kind of record, or the window
    doc_id: str | None
    json: bytes
    time: float = 0  # when it was made, in epoch seconds; 0 if that is not known
    position: int = 0  # set on what is read


class Upstream:
    """Where a feed that is only a copy gets its items. Either call may raise Unavailable."""

    async def catch_up(self) -> None:
        pass

    def wait(self) -> None:
        """`catch_up`, from another thread than the event loop's."""


class Feed:
    """A row's position is the count of bytes up to its end, which makes trimming a range.

    A row that is removed stays as a blank with its id, so that it is still valid as a cursor.
    """

    def __init__(self, database: Database, table: str, capacity: int) -> None:
        self._database, self._table, self._capacity = database, table, max(capacity, SMALLEST_CAPACITY)
        self.upstream = Upstream()
        with database.transaction() as sql:
            sql.execute(
                f"CREATE TABLE IF NOT EXISTS {table} (position INTEGER PRIMARY KEY, id, key, doc_id, json, time)"
            )
            self._prepare(sql)
            if "time" not in [name for _, name, *_ in sql.execute(f"PRAGMA table_info({table})")]:
                self._migrate(sql)
            sql.execute(f"CREATE INDEX IF NOT EXISTS {table}_by_key ON {table} (key)")
            for column in ("id", "doc_id"):
                sql.execute(f"CREATE INDEX IF NOT EXISTS {table}_by_{column} ON {table} ({SEGMENT}, {column})")
            self._last_added = self._end(sql)  # only a hint: its transaction may have failed

    def add(self, items: Iterable[Item]) -> None:
        with self._appending([(len(item.json), item) for item in items]):
            pass

    def page(
        self, keys: Keys = None, *, before: str | None = None, after: str | None = None, limit: int = 50
    ) -> list[Item]:
        """Newest first; with `after`, oldest first. An id that is not held counts as older than all that are."""
        return next(self.pages(keys, before=before, after=after, limit=limit), [])

    def pages(
        self, keys: Keys = None, *, before: str | None = None, after: str | None = None, limit: int = READ_ROWS
    ) -> Iterator[list[Item]]:
        """That page and all the further ones. The database is free between them."""
        self.upstream.wait()
        if after is not None:
            position = self._position(after)
            while items := self._forward(keys, position, limit)[0]:
                yield items
                position = items[-1].position
            return
        below = math.inf if before is None else self._position(before)
        while True:
            with self._database.transaction() as sql:
                items = self._select(sql, keys, self._edge(sql), below - 1, limit, "DESC")
            if not items:
                return
            yield items
            below = items[-1].position

    def get(self, item_id: str) -> Item | None:
        self.upstream.wait()
        with self._database.transaction() as sql:
            position = self._position(item_id)
            return next(iter(self._select(sql, None, position - 1, position, 1)), None)

    def count(self) -> int:
        self.upstream.wait()
        with self._database.transaction() as sql:
            return int(sql.execute(f"SELECT count(key) FROM {self._table}").fetchone()[0])

    def keys(self) -> list[str]:
        self.upstream.wait()
        return self.names("key")

    async def follow(self, keys: Keys = None, after: str | None = None) -> AsyncIterator[list[Item]]:
        """Batches of items for ever: from now, or from after an id. The first is empty, and says that it has begun."""
        await self.upstream.catch_up()
        position = await (asyncio.to_thread(self.end) if after is None else asyncio.to_thread(self._position, after))
        clock, due = asyncio.get_running_loop().time, 0.0
        items: list[Item] = []
        while True:
            yield items
            if not items:
                await asyncio.sleep(POLL_SECONDS)
            if not items and clock() >= due:
                with suppress(StarsieveError):  # the stream waits for Kafka
                    await self.upstream.catch_up()
                due = clock() + CATCH_UP_SECONDS
            items = []
            if position < self._last_added:
                items, position = await asyncio.to_thread(self._forward, keys, position, READ_ROWS)

    def end(self) -> int:
        with self._database.transaction() as sql:
            return self._end(sql)

    def names(self, column: Column) -> list[str]:
        """The values that `blank` would find."""
        with self._database.transaction() as sql:
            query = f"SELECT DISTINCT {column} FROM {self._table} WHERE {column} IS NOT NULL"
            return [name for (name,) in sql.execute(query)]

    def blank(self, column: Column, name: str, until: float = math.inf) -> None:
        """Remove the items with this value that were made up to a time."""
        with self._database.transaction() as sql:
            where = "key = :name" if column == "key" else f"{self._in_segments(sql)} AND {column} = :name"
            sql.execute(
                f"UPDATE {self._table} SET json = NULL, key = NULL, doc_id = NULL WHERE {where} AND time <= :until",
                {"name": name, "until": until},
            )

    def skip_ahead(self) -> None:
        """Drop every item, since those that follow them will never be added."""
        with self._database.transaction() as sql:
            end = self._end(sql) + self._capacity
            sql.execute(f"INSERT INTO {self._table} (position) VALUES (?)", [end])
            self._trim(sql, end - self._capacity)

    def _prepare(self, sql: sqlite3.Connection) -> None:
        """Make the further tables that this kind of feed needs."""

    def _migrate(self, sql: sqlite3.Connection) -> None:
        """From the data folder's format 1."""
        sql.execute(f"ALTER TABLE {self._table} ADD COLUMN time DEFAULT 0")
        sql.execute(f"UPDATE {self._table} SET key = NULL WHERE json IS NULL")

    @contextmanager
    def _appending(self, sized: list[tuple[int, Item]]) -> Iterator[tuple[sqlite3.Connection, list[int]]]:
        """Adds items that take so many bytes, and gives their positions. Then the oldest go."""
        with self._database.transaction() as sql:
            end = self._end(sql)
            rows = [(end := end + size + ROW_OVERHEAD, *item[:5]) for size, item in sized]
            sql.executemany(f"INSERT INTO {self._table} VALUES (?, ?, ?, ?, ?, ?)", rows)
            yield sql, [row[0] for row in rows]
            if rows:
                self._trim(sql, end - self._capacity)
                self._last_added = end

    def _trim(self, sql: sqlite3.Connection, edge: int) -> None:
        sql.execute(f"DELETE FROM {self._table} WHERE position <= ?", [edge])

    def _end(self, sql: sqlite3.Connection) -> int:
        return int(sql.execute(f"SELECT coalesce(max(position), 0) FROM {self._table}").fetchone()[0])

    def _edge(self, sql: sqlite3.Connection) -> int:
        """The items up to here have left the history."""
        return self._end(sql) - self._capacity

    def _in_segments(self, sql: sqlite3.Connection) -> str:
        """A condition that every row meets, and that lets SQLite use an index of segments."""
        first, last = (
            sql.execute(f"SELECT {SEGMENT} FROM {self._table} ORDER BY position {order} LIMIT 1").fetchone() or [0]
            for order in ("ASC", "DESC")
        )
        return f"{SEGMENT} IN ({','.join(map(str, range(first[0], last[0] + 1)))})"

    def _position(self, item_id: str) -> int:
        with self._database.transaction() as sql:
            query = f"SELECT position FROM {self._table} WHERE {self._in_segments(sql)} AND id = ?"
            return max((position for (position,) in sql.execute(query, [item_id])), default=0)

    def _forward(self, keys: Keys, position: int, limit: int) -> tuple[list[Item], int]:
        """The next items, and the position from which to read on."""
        with self._database.transaction() as sql:
            items = self._select(sql, keys, max(position, self._edge(sql)), math.inf, limit)
            return items, items[-1].position if items else self._end(sql)

    def _select(
        self, sql: sqlite3.Connection, keys: Keys, above: float, up_to: float, limit: int, order: str = "ASC"
    ) -> list[Item]:
        wanted = None if keys is None else msgspec.json.encode([keys] if isinstance(keys, str) else list(keys)).decode()
        having = "+key IS NOT NULL" if wanted is None else "key IN (SELECT value FROM json_each(:keys))"
        query = f"""
            SELECT id, key, doc_id, json, time, position FROM {self._table} WHERE position IN (
                SELECT position FROM {self._table} WHERE {having} AND position > :above AND position <= :up_to
                ORDER BY position {order} LIMIT :limit
            ) ORDER BY position {order}
        """
        items, size = [], 0
        for row in sql.execute(query, {"keys": wanted, "above": above, "up_to": up_to, "limit": limit}):
            items.append(Item(*row))
            if (size := size + len(items[-1].json)) >= PAGE_BYTES:
                break
        return items

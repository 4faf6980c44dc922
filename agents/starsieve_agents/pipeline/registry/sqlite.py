"""The registry of `serve`: one table in its data folder."""

import asyncio
import sqlite3
from collections.abc import Callable

from starsieve_agents.pipeline.backend import Unavailable
from starsieve_agents.pipeline.history import Database
from starsieve_agents.pipeline.registry.base import Entries, Registry, Versioned


class SqliteRegistry(Registry):
    def __init__(self, database: Database) -> None:
        super().__init__()
        self._database, self._turn = database, asyncio.Lock()
        with database.transaction() as sql:
            sql.execute("CREATE TABLE IF NOT EXISTS registry (name, key, version, packed, PRIMARY KEY (name, key))")
            self._learn({(name, key): Versioned(*entry) for name, key, *entry in sql.execute("SELECT * FROM registry")})

    async def refresh(self) -> None:
        """No other process has the folder."""

    async def _commit(self, changes: Callable[[], Entries]) -> None:
        async def commit() -> None:
            async with self._turn:
                if entries := changes():
                    await asyncio.to_thread(self._store, entries)
                    self._learn(entries)

        await asyncio.shield(commit())  # a thread cannot be cancelled, and memory must follow the disk

    def _store(self, entries: Entries) -> None:
        try:
            with self._database.transaction() as sql:
                for place, entry in entries.items():
                    if entry.packed:
                        sql.execute("REPLACE INTO registry VALUES (?, ?, ?, ?)", [*place, *entry])
                    else:
                        sql.execute("DELETE FROM registry WHERE name = ? AND key = ?", place)
        except sqlite3.Error as error:
            raise Unavailable(f"the change could not be stored: {error}") from error

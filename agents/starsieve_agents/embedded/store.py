"""The data folder: one SQLite file that holds the journal, the snapshot and the history."""

import asyncio
import logging
import math
import sqlite3
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal, TypeVar

from starsieve.errors import StarsieveError, UnreadableState
from starsieve_agents.pipeline.history import Database
from starsieve_agents.pipeline.ports import Journalled, Unavailable

FILE = "starsieve.sqlite3"
VERSION = 2
READ_ENTRIES = 16
SMALL_FILE_BYTES = 64 * 2**20  # it is rewritten in a fraction of a second
REWRITE_SECONDS = 600  # a larger one waits this long, so that a run of erasures costs one pause

SETTINGS = """
    PRAGMA locking_mode = EXCLUSIVE;  -- held until the process ends, however it ends
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA secure_delete = ON;  -- what is erased does not linger in free pages
    PRAGMA journal_size_limit = 16777216;
"""
JOURNAL_END = "SELECT coalesce(max(seq) + 1, 0) FROM sqlite_sequence WHERE name = 'journal'"
TABLES = f"""
    BEGIN;
    CREATE TABLE IF NOT EXISTS journal (position INTEGER PRIMARY KEY AUTOINCREMENT, entry BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS parts (profile TEXT, name TEXT, part BLOB NOT NULL, PRIMARY KEY (profile, name));
    CREATE TABLE IF NOT EXISTS readers (name TEXT PRIMARY KEY, position INTEGER NOT NULL, state BLOB);
    CREATE TABLE IF NOT EXISTS erasures (doc_id TEXT NOT NULL, position INTEGER NOT NULL);  -- still in the journal
    CREATE TABLE IF NOT EXISTS remnants (due REAL NOT NULL);  -- when to rewrite the file, after an erasure
    INSERT OR IGNORE INTO readers VALUES ('decider', 0, NULL);
    INSERT OR IGNORE INTO readers VALUES ('output', ({JOURNAL_END}), NULL);  -- version 1 stored output with its entry
    PRAGMA user_version = {VERSION};
    COMMIT;
"""

JournalUser = Literal["decider", "output", "clusterer"]
Result = TypeVar("Result")
log = logging.getLogger(__name__)


class DataFolder:
    """Thread-safe. A call is a transaction, unless it is made inside one of `database`."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._log_has_remnants = True  # the last process may have been killed before it could clear them
        try:
            self.database = Database(folder / FILE)
            sql = self.database.connection
            sql.executescript(SETTINGS)
            if (found := sql.execute("PRAGMA user_version").fetchone()[0]) > VERSION:
                raise UnreadableState(f"{folder} holds state of format {found}; upgrade starsieve to read it")
            sql.executescript(TABLES)
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise StarsieveError(f"the data folder {folder} is in use by another starsieve process") from None
            raise UnreadableState(f"cannot open {folder / FILE}: {error}") from None

    async def transact(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        """In one transaction, off the event loop. Raises Unavailable, as when the disk is full."""

        def run() -> Result:
            with self.database.transaction() as sql:
                return work(sql)

        try:
            return await asyncio.to_thread(run)
        except sqlite3.Error as error:
            raise Unavailable(str(error)) from error

    def some_entries(self, start: int) -> list[Journalled]:
        with self.database.transaction() as sql:
            rows = sql.execute(
                "SELECT * FROM journal WHERE position >= ? ORDER BY position LIMIT ?", [start, READ_ENTRIES]
            )
            return list(map(Journalled._make, rows))

    def entries(self, start: int) -> Iterator[Journalled]:
        """From a position to the journal's end. The database is free between them."""
        while entries := self.some_entries(start):
            yield from entries
            start = entries[-1].position + 1

    def reader(self, name: JournalUser) -> tuple[int, bytes | None]:
        """The first position that a reader of the journal still needs, and its saved state."""
        with self.database.transaction() as sql:
            row = sql.execute("SELECT position, state FROM readers WHERE name = ?", [name]).fetchone()
        return row or (0, None)

    def advance(self, name: JournalUser, position: int, state: bytes | None = None) -> None:
        """Save a reader, and drop the entries that none needs any more."""
        with self.database.transaction() as sql:
            sql.execute("REPLACE INTO readers VALUES (?, ?, ?)", [name, position, state])
            sql.execute("DELETE FROM journal WHERE position < (SELECT min(position) FROM readers)")

    def note_remnants(self) -> None:
        """Call it in the transaction that erases something."""
        with self.database.transaction() as sql:
            (size,) = sql.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()
            sql.execute("INSERT INTO remnants VALUES (?)", [time.time() + REWRITE_SECONDS * (size > SMALL_FILE_BYTES)])
            self._log_has_remnants = True

    def clear_remnants(self, now: float) -> None:
        """Erased rows outlast `secure_delete` in two places.

        The write-ahead log keeps old pages until it is truncated. And a row that SQLite once moved to balance its
        pages may have left a copy in the unused middle of the old page, which only a rewrite of the file clears.
        """
        with self.database.lock:
            sql = self.database.connection
            try:
                if sql.execute("SELECT min(due) <= ? FROM remnants", [now]).fetchone()[0]:
                    self._log_has_remnants = True
                    self._rewrite(sql)
                if self._log_has_remnants:
                    sql.execute("PRAGMA wal_checkpoint(TRUNCATE)")
                    self._log_has_remnants = False
            except sqlite3.Error as error:
                log.error("Erased text may remain in unused parts of the data file, until a later attempt: %s", error)

    def _rewrite(self, sql: sqlite3.Connection) -> None:
        sql.execute("UPDATE remnants SET due = ?", [time.time() + REWRITE_SECONDS])  # in case the disk has no room
        sql.execute("VACUUM")
        sql.execute("DELETE FROM remnants")

    def close(self) -> None:
        with self.database.lock:
            self.clear_remnants(math.inf)
            self.database.connection.close()

"""The data folder: one SQLite file that holds the journal, the snapshot and the history."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Literal

from starsieve.errors import StarsieveError, UnreadableState
from starsieve.filtering.engine import Changes
from starsieve_agents.pipeline.deciding.decider import Parts
from starsieve_agents.pipeline.history import Database

FILE = "starsieve.sqlite3"
VERSION = 1
COMMON = ""  # in place of a profile's id, which is never empty
READ_ENTRIES = 16

SETTINGS = """
    PRAGMA locking_mode = EXCLUSIVE;  -- held until the process ends, however it ends
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA secure_delete = ON;  -- what is erased does not linger in free pages
    PRAGMA journal_size_limit = 16777216;
"""
TABLES = f"""
    BEGIN;
    CREATE TABLE IF NOT EXISTS journal (position INTEGER PRIMARY KEY AUTOINCREMENT, entry BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS parts (profile TEXT, name TEXT, part BLOB NOT NULL, PRIMARY KEY (profile, name));
    CREATE TABLE IF NOT EXISTS readers (name TEXT PRIMARY KEY, position INTEGER NOT NULL, state BLOB);
    INSERT OR IGNORE INTO readers VALUES ('decider', 0, NULL);
    PRAGMA user_version = {VERSION};
    COMMIT;
"""

Reader = Literal["decider", "clusterer"]


class Store:
    """Thread-safe. A call is a transaction, unless it is made inside one of `database`."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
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

    def append(self, entry: bytes) -> int:
        """Returns the entry's position."""
        with self.database.transaction() as sql:
            return int(sql.execute("INSERT INTO journal (entry) VALUES (?)", [entry]).lastrowid or 0)

    def entries(self, start: int) -> Iterator[tuple[int, bytes]]:
        """From a position to the journal's end. The database is free between them."""
        query = f"SELECT * FROM journal WHERE position >= ? ORDER BY position LIMIT {READ_ENTRIES}"
        while True:
            with self.database.transaction() as sql:
                rows = sql.execute(query, [start]).fetchall()
            if not rows:
                return
            yield from rows
            start = rows[-1][0] + 1

    def replace_entry(self, position: int, entry: bytes) -> None:
        with self.database.transaction() as sql:
            sql.execute("UPDATE journal SET entry = ? WHERE position = ?", [entry, position])

    def reader(self, name: Reader) -> tuple[int, bytes | None]:
        """The first position that a reader of the journal still needs, and its saved state."""
        with self.database.transaction() as sql:
            position, state = sql.execute("SELECT position, state FROM readers WHERE name = ?", [name]).fetchone() or (
                0,
                None,
            )
        return position, state

    def advance(self, name: Reader, position: int, state: bytes | None = None) -> None:
        """Save a reader, and drop the entries that none needs any more."""
        with self.database.transaction() as sql:
            sql.execute("REPLACE INTO readers VALUES (?, ?, ?)", [name, position, state])
            sql.execute("DELETE FROM journal WHERE position < (SELECT min(position) FROM readers)")

    def snapshot(self) -> tuple[Parts, dict[str, Parts]]:
        """The common parts, and each profile's."""
        owners: defaultdict[str, Parts] = defaultdict(dict)
        with self.database.transaction() as sql:
            for owner, name, part in sql.execute("SELECT * FROM parts"):
                owners[owner][name] = part
        return owners.pop(COMMON, {}), dict(owners)

    def save(self, changes: Changes, next_position: int) -> None:
        owners: Mapping[str, Mapping[str, bytes | None] | None] = {COMMON: changes.common, **changes.profiles}
        with self.database.transaction() as sql:
            for owner, parts in owners.items():
                if parts is None:
                    sql.execute("DELETE FROM parts WHERE profile = ?", [owner])
                for name, part in (parts or {}).items():
                    if part is None:
                        sql.execute("DELETE FROM parts WHERE profile = ? AND name = ?", [owner, name])
                    else:
                        sql.execute("REPLACE INTO parts VALUES (?, ?, ?)", [owner, name, part])
            self.advance("decider", next_position)

    def empty_log(self) -> None:
        """SQLite's write-ahead log keeps old copies of changed pages until this."""
        with self.database.lock:
            self.database.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self.database.lock:
            self.database.connection.close()

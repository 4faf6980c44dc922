"""Past decisions, with the text of their documents."""

import math
import sqlite3
from collections.abc import Collection, Iterable, Mapping

import msgspec

from starsieve.text.pages import Page
from starsieve_agents.pipeline.history.database import Database
from starsieve_agents.pipeline.history.feed import READ_ROWS, Column, Feed, Item

KEPT_CHARACTERS = 100_000  # of a document's text; with the rest, it fits in one Kafka record
TITLE_CHARACTERS = 10_000
EVERY_PROFILE = ""  # in place of a profile's id, which is never empty

_encode = msgspec.json.Encoder().encode


def kept_texts(pages: Iterable[Page]) -> dict[str, bytes]:
    """What the history keeps of documents, by id: enough to show, search and judge them."""
    return {
        str(page.id): _encode(
            Page(
                page.id,
                page.title[:TITLE_CHARACTERS],
                page.text[:KEPT_CHARACTERS],
                page.url,
                page.time,
                page.meta,
                page.source,
                language=page.language,
            )
        )
        for page in pages
    }


class DecisionFeed(Feed):
    """A text counts among the bytes of its document's latest decision, and leaves with it."""

    def __init__(self, database: Database, capacity: int) -> None:
        super().__init__(database, "decisions", capacity)
        self._opened_at = self._last_added
        self._latest: dict[str, int] = {}  # by profile; only a hint, which is never too low
        self._trimmed = 0

    def add(self, items: Iterable[Item], texts: Mapping[str, bytes] | None = None) -> None:
        items, texts = list(items), texts or {}
        sizes = [len(item.json) for item in items]
        carriers = {item.doc_id: index for index, item in enumerate(items) if item.doc_id in texts}
        for doc_id, index in carriers.items():
            sizes[index] += len(texts[str(doc_id)])
        with self._appending(list(zip(sizes, items, strict=True))) as (sql, positions):
            rows = [(positions[at], doc_id, items[at].time, texts[str(doc_id)]) for doc_id, at in carriers.items()]
            sql.executemany("REPLACE INTO texts VALUES (?, ?, ?, ?)", rows)
            self._latest.update(zip((item.key for item in items), positions, strict=True))

    def documents(self, doc_ids: Collection[str]) -> dict[str, Page]:
        """The latest version of those that are held now."""
        with self._database.transaction() as sql:
            query = "SELECT doc_id, json FROM texts WHERE doc_id IN (SELECT value FROM json_each(?))"
            rows = sql.execute(query, [_encode(list(doc_ids)).decode()]).fetchall()
        return {doc_id: msgspec.json.decode(json, type=Page) for doc_id, json in rows}

    def blank(self, column: Column, name: str, until: float = math.inf) -> None:
        with self._database.transaction() as sql:
            super().blank(column, name, until)
            if column == "doc_id":
                sql.execute("DELETE FROM texts WHERE doc_id = ? AND time <= ?", [name, until])

    def names(self, column: Column) -> list[str]:
        with self._database.transaction() as sql:  # a text outlasts the decisions of a deleted profile
            texts = sql.execute("SELECT doc_id FROM texts").fetchall() if column == "doc_id" else []
            return list({*super().names(column), *(doc_id for (doc_id,) in texts)})

    def hold(self, positions: Mapping[str, int]) -> None:
        """Keep each profile's decisions after a position, even once they have left the history."""
        with self._database.transaction() as sql:
            if positions != dict(sql.execute("SELECT * FROM holds")):
                sql.execute("DELETE FROM holds")
                sql.executemany("INSERT INTO holds VALUES (?, ?)", positions.items())
                self._trimmed = 0

    def owed(self, profiles: Collection[str] | None, after: int, up_to: int) -> list[Item]:
        """The next decisions between two positions, held ones included."""
        with self._database.transaction() as sql:
            return self._select(sql, profiles, after, up_to, READ_ROWS)

    def may_have(self, profiles: Collection[str] | None, after: int) -> bool:
        """Whether `owed` could give any. Never blocks."""
        return profiles is None or any(self._latest.get(profile, self._opened_at) > after for profile in profiles)

    def _prepare(self, sql: sqlite3.Connection) -> None:
        sql.execute("CREATE TABLE IF NOT EXISTS texts (position INTEGER PRIMARY KEY, doc_id UNIQUE, time, json)")
        sql.execute("CREATE TABLE IF NOT EXISTS holds (key PRIMARY KEY, position)")

    def _trim(self, sql: sqlite3.Connection, edge: int) -> None:
        sql.execute("DELETE FROM texts WHERE position <= ?", [edge])
        sql.execute(
            """
            DELETE FROM decisions WHERE position > ? AND position <= ? AND NOT EXISTS (
                SELECT * FROM holds WHERE holds.key IN (decisions.key, ?) AND holds.position < decisions.position
            )
            """,
            [self._trimmed, edge, EVERY_PROFILE],
        )
        self._trimmed = edge  # the held rows are not looked at again until the holds change

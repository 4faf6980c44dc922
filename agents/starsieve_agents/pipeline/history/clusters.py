"""Past clusters, by window, with an index of their members."""

import math
import sqlite3
from collections.abc import Iterable

import msgspec
from msgspec import Struct, structs

from starsieve.messages import DocumentId
from starsieve.windows.messages import ClusterMessage
from starsieve_agents.pipeline.history.database import Database
from starsieve_agents.pipeline.history.feed import SEGMENT, SEGMENT_BITS, Column, Feed, Item


class _Named(Struct):
    id: DocumentId


class _Members(Struct):
    doc_ids: list[DocumentId]
    typical: list[_Named]


class ClusterFeed(Feed):
    def __init__(self, database: Database, capacity: int) -> None:
        super().__init__(database, "clusters", capacity)

    def add(self, items: Iterable[Item]) -> None:
        items = list(items)
        with self._appending([(len(item.json), item) for item in items]) as (sql, positions):
            _index(sql, zip(positions, (item.json for item in items), strict=True))

    def blank(self, column: Column, name: str, until: float = math.inf) -> None:
        """By `doc_id`, the document leaves its clusters, which stay."""
        with self._database.transaction() as sql:
            where = f"FROM members WHERE {self._in_segments(sql)} AND doc_id = ?"
            rows = sql.execute(
                f"SELECT position, json FROM clusters WHERE position IN (SELECT position {where})", [name]
            )
            changed = [(_without(name, json), position) for position, json in rows]
            sql.executemany("UPDATE clusters SET json = ? WHERE position = ?", changed)
            sql.execute(f"DELETE {where}", [name])

    def names(self, column: Column) -> list[str]:
        if column != "doc_id":
            return super().names(column)
        with self._database.transaction() as sql:
            return [doc_id for (doc_id,) in sql.execute("SELECT doc_id FROM members")]

    def _prepare(self, sql: sqlite3.Connection) -> None:
        sql.execute("CREATE TABLE IF NOT EXISTS members (position INTEGER, doc_id)")
        sql.execute(f"CREATE INDEX IF NOT EXISTS members_by_doc_id ON members ({SEGMENT}, doc_id)")

    def _migrate(self, sql: sqlite3.Connection) -> None:
        super()._migrate(sql)
        _index(sql, sql.execute("SELECT position, json FROM clusters"))

    def _trim(self, sql: sqlite3.Connection, edge: int) -> None:
        super()._trim(sql, edge)
        sql.execute(f"DELETE FROM members WHERE {SEGMENT} <= ? AND position <= ?", [edge >> SEGMENT_BITS, edge])


def _index(sql: sqlite3.Connection, clusters: Iterable[tuple[int, bytes]]) -> None:
    for position, json in clusters:
        cluster = msgspec.json.decode(json, type=_Members)
        doc_ids = {*cluster.doc_ids, *(page.id for page in cluster.typical)}
        sql.executemany("INSERT INTO members VALUES (?, ?)", ((position, str(doc_id)) for doc_id in doc_ids))


def _without(doc_id: str, json: bytes) -> bytes:
    cluster = msgspec.json.decode(json, type=ClusterMessage)
    kept = [index for index, member in enumerate(cluster.doc_ids) if str(member) != doc_id]
    return msgspec.json.encode(
        structs.replace(
            cluster,
            doc_ids=[cluster.doc_ids[index] for index in kept],
            titles=[cluster.titles[index] for index in kept],
            keywords=cluster.keywords if kept or cluster.parts > 1 else [],  # they were this document's own words
            typical=[page for page in cluster.typical if str(page.id) != doc_id],
        )
    )

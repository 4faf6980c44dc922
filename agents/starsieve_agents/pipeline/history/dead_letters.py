"""Refused records, each filed under the document that it is about, so that erasing the document finds it."""

import sqlite3
from contextlib import suppress

import msgspec
from msgspec import Struct

from starsieve.messages import DocumentId
from starsieve_agents.pipeline.dead_letters import DeadLetter
from starsieve_agents.pipeline.history.database import Database
from starsieve_agents.pipeline.history.feed import Feed, Item


class _Ids(Struct):
    id: DocumentId | None = None
    doc_id: DocumentId | None = None


class DeadLetterFeed(Feed):
    def __init__(self, database: Database, capacity: int) -> None:
        super().__init__(database, "dead_letters", capacity)

    def _migrate(self, sql: sqlite3.Connection) -> None:
        super()._migrate(sql)
        rows = sql.execute("SELECT position, json FROM dead_letters WHERE json IS NOT NULL")
        ids = [(_document_of(msgspec.json.decode(json, type=DeadLetter)), position) for position, json in rows]
        sql.executemany("UPDATE dead_letters SET doc_id = ? WHERE position = ?", ids)


def letter_item(letter: DeadLetter) -> Item:
    return Item(letter.id, letter.original.kind, _document_of(letter), msgspec.json.encode(letter), letter.time)


def _document_of(letter: DeadLetter) -> str | None:
    """Those of version 1 do not say, and are read here."""
    original = letter.original
    doc_id = getattr(original, "doc_id", None)
    if doc_id is None and original.kind != "profile":
        with suppress(ValueError, RecursionError):
            named = msgspec.json.decode(original.value or b"", type=_Ids)
            doc_id = named.id if original.kind == "document" else named.doc_id
    return None if doc_id is None else str(doc_id)

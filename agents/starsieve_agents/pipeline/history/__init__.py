"""Recent output: decisions, clusters and dead letters. For `serve` it is the only copy, and for a worker a cache."""

import time
from collections.abc import Iterable

import msgspec
from msgspec import Struct

from starsieve.messages import Decision, DocumentId
from starsieve.text.pages import Page
from starsieve.windows.messages import ClusterMessage
from starsieve_agents.pipeline.dead_letters import DeadLetter
from starsieve_agents.pipeline.history.clusters import ClusterFeed
from starsieve_agents.pipeline.history.database import Database
from starsieve_agents.pipeline.history.dead_letters import DeadLetterFeed, letter_item
from starsieve_agents.pipeline.history.decisions import DecisionFeed, kept_texts
from starsieve_agents.pipeline.history.feed import Item
from starsieve_agents.pipeline.history.outbox import FeedOutbox, Outbox
from starsieve_agents.pipeline.journal import Erased, Event, ProfileDeleted

__all__ = ["Database", "History", "Window"]


class Window(Struct):
    window: int
    window_start: str
    window_end: str
    window_pages: int
    window_clusters: int


class History:
    """Thread-safe; every call may block."""

    def __init__(self, database: Database | None = None, capacity: int = 128 * 2**20) -> None:
        self._database = database = database or Database()
        self.decisions = DecisionFeed(database, capacity)
        self.dead_letters = DeadLetterFeed(database, capacity // 2)
        self.clusters = ClusterFeed(database, capacity // 4)
        self.outbox: Outbox = FeedOutbox(self.decisions)
        with database.transaction() as sql:
            sql.execute("CREATE TABLE IF NOT EXISTS deleted (profile PRIMARY KEY, time)")

    def add_decisions(self, decisions: Iterable[Decision], pages: Iterable[Page] = (), time: float = 0) -> None:
        encode = msgspec.json.encode
        items = (Item(one.id, one.profile_id, str(one.doc_id), encode(one), time) for one in decisions)
        self.decisions.add(items, kept_texts(pages))

    def add_dead_letters(self, letters: Iterable[DeadLetter]) -> None:
        self.dead_letters.add(map(letter_item, letters))

    def add_clusters(self, messages: Iterable[ClusterMessage]) -> None:
        self.clusters.add(
            Item(f"{one.window}-{one.cluster_id}-{one.part}", str(one.window), None, msgspec.json.encode(one))
            for one in messages
        )

    def document(self, doc_id: DocumentId) -> Page | None:
        """What is kept of a document that has a decision in the history."""
        self.decisions.upstream.wait()
        return self.decisions.documents([str(doc_id)]).get(str(doc_id))

    def windows(self, before: int | None = None, limit: int = 50) -> list[Window]:
        """Newest first."""
        numbers = sorted((int(key) for key in self.clusters.keys()), reverse=True)  # noqa: SIM118
        wanted = [number for number in numbers if before is None or number < before][:limit]
        items = (item for number in wanted for item in self.clusters.page(str(number), limit=1))
        return [msgspec.json.decode(item.json, type=Window) for item in items]

    def window(self, number: int) -> list[ClusterMessage]:
        """In the order of publication."""
        pages = self.clusters.pages(str(number), after="")
        return [msgspec.json.decode(item.json, type=ClusterMessage) for page in pages for item in page]

    def forget(self, events: Iterable[Event]) -> None:
        """Remove what these events erase or delete, of all that has been added so far."""
        for event in events:
            if isinstance(event, Erased):
                for feed in (self.decisions, self.dead_letters, self.clusters):
                    feed.blank("doc_id", str(event.doc_id))
            elif isinstance(event, ProfileDeleted):
                with self._database.transaction() as sql:
                    self.decisions.blank("key", event.profile_id)
                    sql.execute("REPLACE INTO deleted VALUES (?, ?)", [event.profile_id, time.time()])

    def deleted_at(self, profile_id: str) -> float:
        """When a profile of this id was last deleted, or 0. What was handed out for it before then has lapsed."""
        with self._database.transaction() as sql:
            found = sql.execute("SELECT time FROM deleted WHERE profile = ?", [profile_id]).fetchone()
        return float(found[0]) if found else 0

    def drop_from_clusters(self, doc_id: str) -> None:
        self.clusters.blank("doc_id", doc_id)

    def drop_dead_letter(self, letter_id: str) -> None:
        """It has been replayed."""
        self.dead_letters.blank("id", letter_id)

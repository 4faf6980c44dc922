"""Follows the journal on a thread of its own, and has each window clustered in another process."""

import logging
import time
from threading import Event, Thread

from starsieve.windows.rules import WindowRules
from starsieve_agents.embedded.backend import EmbeddedBackend
from starsieve_agents.pipeline.clusterer.follower import Clusterer
from starsieve_agents.pipeline.clusterer.process import ClusteringProcess
from starsieve_agents.pipeline.deciding.owner import SNAPSHOT_SECONDS
from starsieve_agents.pipeline.journal import Entry, Erased, unpack

log = logging.getLogger(__name__)

POLL_SECONDS = 0.2
RETRY_SECONDS = 10
NOTHING = 2**62  # the position of a reader that needs no entry


class ClusteringThread:
    """If it is slow or fails, only it lags: the journal keeps its entries. Without rules it frees them."""

    def __init__(self, backend: EmbeddedBackend, rules: WindowRules | None) -> None:
        self._backend, self._store, self._stopping = backend, backend.store, Event()
        position, state = self._store.reader("clusterer")
        self._store.advance("clusterer", NOTHING if rules is None else position % NOTHING, state)
        if rules is not None:
            Thread(target=self._run, args=[rules], name="clusterer", daemon=True).start()

    def stop(self) -> None:
        """A window that is under way is clustered again after the next start."""
        self._stopping.set()

    def _run(self, rules: WindowRules) -> None:
        while not self._stopping.is_set():
            try:
                with ClusteringProcess() as process:
                    self._follow(Clusterer(rules, self._store.reader("clusterer")[1], process))
            except Exception as error:
                if not self._stopping.is_set():
                    log.exception("Clustering failed, and is tried again in %d s", RETRY_SECONDS)
                    self._backend.owner.watchdog.complain("clusterer", f"clustering failed: {error}")
                    self._stopping.wait(RETRY_SECONDS)

    def _follow(self, clusterer: Clusterer) -> None:
        next_position, saved = clusterer.position or 0, time.monotonic()
        while not self._stopping.wait(POLL_SECONDS):
            for position, packed in self._store.entries(next_position):
                start, next_position = time.monotonic(), position + 1
                entry = unpack(packed, Entry)
                messages = clusterer.apply(position, entry)
                if messages:
                    self._backend.metrics.clustering_seconds.observe(time.monotonic() - start)
                    self._backend.metrics.windows.inc(len({message.window for message in messages}))
                if messages or clusterer.dead_letters or start - saved > SNAPSHOT_SECONDS:
                    with self._store.database.transaction():
                        self._backend.history.add_clusters(messages)
                        self._backend.history.add_dead_letters(clusterer.dead_letters)
                        self._store.advance("clusterer", clusterer.oldest_needed or 0, clusterer.state())
                    self._backend.metrics.dead_letters.inc(len(clusterer.dead_letters))
                    saved = start
                for event in entry.events:
                    if isinstance(event, Erased):
                        self._erase(str(event.doc_id))
            self._backend.owner.progress.open_window = clusterer.open_window
            self._backend.owner.watchdog.complain("clusterer", None)

    def _erase(self, doc_id: str) -> None:
        """Its window may have been under way when it was erased."""
        with self._store.database.transaction() as sql:
            before = sql.total_changes
            self._backend.history.drop_from_clusters(doc_id)
            if sql.total_changes > before:
                self._store.note_remnants()

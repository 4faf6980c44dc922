"""A decider whose every answer is on disk before it is given."""

import time
from collections.abc import Sequence

from starsieve.text.pages import Page
from starsieve_agents.embedded.store import Store
from starsieve_agents.pipeline.deciding.decider import Decider, Output
from starsieve_agents.pipeline.history import History
from starsieve_agents.pipeline.journal import Arrived, Entry, Erased, Event, Tick, pack, unpack

READ_BY_CLUSTERER = (Arrived, Erased, Tick)


class DurableDecider:
    """Not thread-safe. After any exception, make another: the store then holds exactly what was acknowledged."""

    def __init__(self, store: Store, history: History) -> None:
        self._store, self._history = store, history
        self.decider = Decider.restore(*store.snapshot())
        self.next_position, _ = store.reader("decider")
        self._thinned: dict[int, Entry] = {}
        self._erased: set[str] = set()
        for position, packed in store.entries(self.next_position):
            entry = unpack(packed, Entry)
            self.decider.apply(entry)  # its output was stored with it
            self._applied(position, entry)
        if self._erased:
            self.save()

    def commit(self, events: Sequence[Event]) -> Output:
        """Apply first: an entry that breaks the decider then never reaches the journal."""
        entry = Entry(time.time(), list(events))
        output = self.decider.apply(entry).get(0) or Output()
        with self._store.database.transaction():
            position = self._store.append(pack(entry))
            self._history.add_decisions(output.decisions)
            self._history.add_dead_letters(output.dead_letters)
            self._history.forget(events)
        self._applied(position, entry)
        if self._erased:
            self.save()
        return output

    def save(self) -> None:
        """Store what has changed. The entries before it then serve the clusterer alone, and keep only what it reads."""
        with self._store.database.transaction():
            self._store.save(self.decider.changes(), self.next_position)
            for position, entry in self._thinned.items():
                self._store.replace_entry(position, pack(entry))
            if self._erased:
                self._blank_erased_pages()
        if self._erased:
            self._store.empty_log()
        self._thinned, self._erased = {}, set()

    def _applied(self, position: int, entry: Entry) -> None:
        self.next_position = position + 1
        kept: list[Event] = [event for event in entry.events if isinstance(event, READ_BY_CLUSTERER)]
        if len(kept) < len(entry.events):
            self._thinned[position] = Entry(entry.time, kept)
        self._erased.update(str(event.doc_id) for event in kept if isinstance(event, Erased))

    def _blank_erased_pages(self) -> None:
        """An empty page stays in its place, since windows are cut by count."""
        for position, packed in self._store.entries(0):
            entry = unpack(packed, Entry)
            erased = [one for one in entry.events if isinstance(one, Arrived) and str(one.page.id) in self._erased]
            for event in erased:
                event.page = Page(event.page.id, time=event.page.time)
            if erased:
                self._store.replace_entry(position, pack(entry))

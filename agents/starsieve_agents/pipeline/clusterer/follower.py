"""Follow the journal, and turn each window of pages into cluster messages. No clock and no I/O."""

import logging
from typing import Protocol

from msgspec import Struct, json

from starsieve.text.pages import Page
from starsieve.windows import cutter
from starsieve.windows.cutter import Bookmark, Cursor, Cutter, Window
from starsieve.windows.messages import ClusterMessage, OpenWindow
from starsieve.windows.publishing import cluster_window, iso_time
from starsieve.windows.rules import WindowRules
from starsieve.windows.tracking import History
from starsieve_agents.pipeline.dead_letters import DeadLetter
from starsieve_agents.pipeline.journal import CAUSE_CHARACTERS, Arrived, Entry, Erased, Marks, Original, pack, unpack

log = logging.getLogger(__name__)


class WindowWork(Protocol):
    def __call__(self, window: Window, k: int | None, history: History, /) -> tuple[list[ClusterMessage], History]: ...


class ClustererState(Struct):
    """It holds no pages: those of the open window are read again from the journal."""

    bookmark: Bookmark | None = None
    published: Cursor = (-1, 0)  # the last page of the last window that was given out
    history: History = History()


class Clusterer:
    """Its messages are a function of the entries alone, wherever it is stopped and restored."""

    def __init__(self, rules: WindowRules, saved: bytes | None = None, executor: WindowWork | None = None) -> None:
        """`executor` does the work of `cluster_window` somewhere else. Raises UnreadableState."""
        self._rules = rules
        self._cluster = executor or cluster_window
        self._state = ClustererState() if saved is None else unpack(saved, ClustererState)
        bookmark = self._state.bookmark
        self._cutter = Cutter(rules, bookmark)
        self._marks = unpack(bookmark.context, Marks) if bookmark else Marks()
        self.position = bookmark.cursor[0] if bookmark else None
        """Where to read the journal next. None before the first entry; after a restore, the open window's start."""
        self.dead_letters: list[DeadLetter] = []
        """For the windows that the last `apply` has set aside. They are published with its messages."""

    @property
    def oldest_needed(self) -> int | None:
        """A clusterer restored from `state()` reads the journal from here."""
        return self._state.bookmark.cursor[0] if self._state.bookmark else None

    @property
    def open_window(self) -> OpenWindow | None:
        return self._cutter.open_window

    def apply(self, position: int, entry: Entry) -> list[ClusterMessage]:
        """Blocks while a window is clustered. If that raises, go on with a clusterer restored from saved state."""
        marks_before = pack(self._marks)
        events: list[Page | cutter.Erased] = [
            event.page if isinstance(event, Arrived) else cutter.Erased(event.doc_id)
            for event in self._marks.fresh(entry)
            if isinstance(event, Arrived | Erased)
        ]
        state, messages, self.dead_letters = self._state, [], []
        for window in self._cutter.feed(position, entry.time, events, marks_before):
            if window.last > state.published:
                try:
                    clusters, state.history = self._cluster(window, self._rules.k, state.history)
                    messages += clusters
                except OSError:
                    raise  # it says nothing about the window
                except Exception as error:
                    self.dead_letters.append(_set_aside(window, error, entry.time))
                state.published = window.last
        self.position = position + 1
        state.bookmark = self._cutter.bookmark(self.position, pack(self._marks))
        return messages

    def state(self) -> bytes:
        """Save it with the messages that were given so far, or after them."""
        return pack(self._state)


def _set_aside(window: Window, error: Exception, time: float) -> DeadLetter:
    """The letter names no page, so an erasure need not find it."""
    start, end = iso_time(window.start), iso_time(window.end)
    cause = f"the window from {start} to {end} could not be clustered: {error!r}"[:CAUSE_CHARACTERS]
    log.error("A window is set aside: %s", cause, exc_info=error)
    value = json.encode({"window_start": start, "window_end": end, "window_pages": len(window.pages)})
    return DeadLetter.of(cause, time, Original("document", value, truncated=True))

"""Cut a log of pages into windows, by rules that read no clock: whoever reads the log cuts the same ones.

Stream time runs at the pace of the log's arrival stamps, and jumps forward to a page's own `time`, though never
past its arrival. A page is placed at the stream time, so late and undated pages join the window that is open.
The stream is cut into panes, one hop each, and a window is the latest few panes.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from starsieve.messages import DocumentId
from starsieve.text.pages import Page, epoch_seconds
from starsieve.windows.messages import OpenWindow
from starsieve.windows.rules import WindowRules

# What a window keeps of a page, so that a cap on pages is a cap on memory too.
TEXT_CHARACTERS = 10_000
SHORT_CHARACTERS = 300
LIST_ITEMS = 300
VIEWS = 32

CLOCK_ERROR = 86_400  # seconds that a wrong clock or time zone explains; a date further ahead says nothing

Cursor = tuple[int, int]  # a position in the log, and an index among that entry's events


class Erased(NamedTuple):
    doc_id: DocumentId


class Bookmark(Struct, frozen=True):
    """A place from which the log can be cut again with the same result."""

    cursor: Cursor
    stream_time: float | None
    arrival: float
    context: bytes  # the reader's own state before that entry
    filled: float = 0.0  # when a pane last closed for being full, which is when the next one starts


class Window(NamedTuple):
    start: float
    end: float
    pages: list[Page]
    last: Cursor  # of its last page


@dataclass
class _Pane:
    opening: Bookmark
    start: float
    end: float
    last: Cursor
    pages: dict[str, Page] = field(default_factory=dict)


class Cutter:
    """Holds the pages of the open window. To restart, feed a new one from the `bookmark` of the old."""

    def __init__(self, rules: WindowRules, bookmark: Bookmark | None = None) -> None:
        self._rules = rules
        self._first = bookmark.cursor if bookmark else (0, 0)
        self._time = bookmark.stream_time if bookmark else None
        self._arrival = bookmark.arrival if bookmark else 0.0
        self._filled = bookmark.filled if bookmark else 0.0
        self._closed: deque[_Pane] = deque(maxlen=rules.hops - 1)
        self._open: _Pane | None = None

    def feed(self, position: int, arrival: float, events: Sequence[Page | Erased], context: bytes) -> Iterator[Window]:
        """Apply one entry of the log, which may be an empty tick, and yield the windows that it closes."""
        elapsed = max(0.0, arrival - self._arrival)
        self._arrival += elapsed
        if self._time is not None:
            yield from self._advance(self._time + elapsed)
        for index, event in enumerate(events):
            if (position, index) < self._first:
                continue
            if isinstance(event, Erased):
                for pane in self._panes():
                    pane.pages.pop(str(event.doc_id), None)
            else:
                yield from self._place(event, (position, index), context)

    def bookmark(self, next_position: int, context: bytes) -> Bookmark:
        """The oldest place still needed: where the open window starts, or else the next entry."""
        if panes := self._panes():
            return panes[0].opening
        return Bookmark(max(self._first, (next_position, 0)), self._time, self._arrival, context, self._filled)

    @property
    def open_window(self) -> OpenWindow | None:
        if (pane := self._open) is None or self._time is None:
            return None
        closes = self._arrival + pane.end - self._time
        if len(pane.pages) < self._rules.min_pages:
            closes = max(closes, pane.opening.arrival + self._rules.hop)
        return OpenWindow(sum(len(each.pages) for each in self._panes()), closes)

    def _panes(self) -> list[_Pane]:
        return [*self._closed, self._open] if self._open else [*self._closed]

    def _place(self, page: Page, cursor: Cursor, context: bytes) -> Iterator[Window]:
        now = self._arrival if self._time is None else self._time
        if page.time is not None and (dated := epoch_seconds(page.time)) <= self._arrival + CLOCK_ERROR:
            dated = min(max(dated, 0.0), self._arrival)
            now = dated if self._time is None else max(now, dated)
        yield from self._advance(now)
        hop = self._rules.hop
        boundary = now // hop * hop
        if self._open is None:
            opening = Bookmark(cursor, now, self._arrival, context, self._filled)
            self._open = _Pane(opening, max(boundary, self._filled), 0, cursor)
        pane = self._open
        pane.end, pane.last = boundary + hop, cursor
        pane.pages[str(page.id)] = _trimmed(page)
        if len(pane.pages) >= self._rules.max_pages // self._rules.hops:
            pane.end = self._filled = now
            yield from self._close(pane)

    def _advance(self, now: float) -> Iterator[Window]:
        self._time = now
        pane = self._open
        if pane and now >= pane.end:
            waited = self._arrival - pane.opening.arrival
            if len(pane.pages) >= self._rules.min_pages or waited >= self._rules.hop:
                yield from self._close(pane)
        if self._open is None:
            self._expire(now)

    def _close(self, pane: _Pane) -> Iterator[Window]:
        self._expire(pane.end)
        panes = self._panes()
        self._closed.append(pane)
        self._open = None
        if pages := {key: page for each in panes for key, page in each.pages.items()}:
            yield Window(panes[0].start, pane.end, list(pages.values()), pane.last)

    def _expire(self, now: float) -> None:
        while self._closed and self._closed[0].end <= now - self._rules.seconds:
            self._closed.popleft()


def _trimmed(page: Page) -> Page:
    short = SHORT_CHARACTERS
    views = islice((page.views or {}).items(), VIEWS)
    return Page(
        page.id,
        page.title[:short],
        page.text[:TEXT_CHARACTERS],
        page.url,
        anchors=page.anchors and [text[:short] for text in page.anchors[:LIST_ITEMS]],
        links=page.links and [(href[:short], text[:short]) for href, text in page.links[:LIST_ITEMS]],
        views={name[:short]: [str(token)[:short] for token in tokens[:LIST_ITEMS]] for name, tokens in views} or None,
    )

"""What all profiles share. It depends on the documents alone, and most of it moves only at fixed counts of them."""

from collections.abc import Sequence

import msgspec
import numpy as np

from starsieve.kernels.compiled import Longs, Records, lean_kernel
from starsieve.kernels.hashing import MISSING, HashTable, finish, mix, row_of
from starsieve.text.pages import Page

RECENT = 4096  # documents held with their text; also the distance between boundaries, once that many have come
SEEN = 2**19  # documents whose ids are remembered, to tell repeats and updates
SAMPLE = 1536
RENEWED_SHARE = 6  # each boundary renews a sixth of the sample, so that one burst cannot take it over
HELD_CHARACTERS = 20_000
SAMPLE_CHARACTERS = 8000
TITLE_CHARACTERS = 1000
BUCKETS = 2**20
HALVED_AT = 12 * RECENT  # counts fade, to follow the stream and to fit 16 bits

# `revision` differs each time that an id's content changes, also back to what it was.
SIGHTING = np.dtype([("key", "i8"), ("content", "i8"), ("revision", "i8")])


def next_boundary(position: int) -> int:
    return 1 << position.bit_length() if position < RECENT else (position // RECENT + 1) * RECENT


def shortened(page: Page, characters: int) -> Page:
    if len(page.text) <= characters and len(page.title) <= TITLE_CHARACTERS and not (page.links or page.views):
        return page
    title, text = page.title[:TITLE_CHARACTERS], page.text[:characters]
    return msgspec.structs.replace(page, title=title, text=text, links=None, views=None)


class Stream:
    def __init__(self) -> None:
        self.position = 0  # documents so far, without repeats
        self.boundary = 0
        self.recent: list[Page | None] = [None] * RECENT  # rings, by position
        self.sightings = np.zeros(SEEN, SIGHTING)
        self.sample: list[Page] = []
        # In how many documents each bucket of terms occurred: up to now, and up to the last boundary.
        self.counts, self.frequencies = np.zeros((2, BUCKETS), np.uint16)
        self.counted = 0
        self.erased: list[int] = []  # positions, until the next snapshot
        self._positions = HashTable()

    def admit(self, keys: Longs, contents: Longs) -> Longs:
        """Note documents as seen, and give each its revision, or 0 for a repeat. `hold` must follow."""
        if self._positions.size > 3 * SEEN // 2:
            self.index_sightings()
        self._positions.reserve(len(keys))
        revisions = np.zeros_like(keys)
        self._positions.size += _admit(self._positions.rows, self.sightings, self.position, keys, contents, revisions)
        return revisions

    def hold(self, pages: Sequence[Page], occurrences: Records, starts: Longs) -> bool:
        """Move on by these pages, which end at or before the next boundary. True if they end at it."""
        boundary = next_boundary(self.position)
        at = self.position % RECENT
        self.recent[at : at + len(pages)] = [shortened(page, HELD_CHARACTERS) for page in pages]
        self.position += len(pages)
        _count(occurrences, starts, self.counts)
        if self.position < boundary:
            return False
        self.counted += boundary - self.boundary
        self.boundary = boundary
        if self.counted >= HALVED_AT:
            self.counts >>= 1
            self.counted //= 2
        self.frequencies[:] = self.counts
        self._renew_sample()
        return True

    def recent_positions(self) -> list[int]:
        return [at for at in range(max(0, self.position - RECENT), self.position) if self.recent[at % RECENT]]

    def recent_pages(self) -> list[Page]:
        at = self.position % RECENT
        return [page for page in self.recent[at:] + self.recent[:at] if page]

    def find(self, key: int) -> Page | None:
        at = int(self._positions.get(np.array([key]))[0])
        return self.recent[at % RECENT] if at != MISSING and at >= self.position - RECENT else None

    def erase(self, key: int, doc_id: str) -> None:
        for row in np.flatnonzero(self.sightings["key"] == key).tolist():
            at = self.position - 1 - (self.position - 1 - row) % SEEN
            self.sightings[row] = 0
            self.erased.append(at)
            if at >= self.position - RECENT:
                self.recent[at % RECENT] = None
        self.sample = [page for page in self.sample if str(page.id) != doc_id]

    def index_sightings(self) -> None:
        positions = np.arange(max(0, self.position - SEEN), self.position)
        keys = self.sightings["key"][positions % SEEN]
        self._positions = HashTable()
        self._positions.put(keys[keys != 0], positions[keys != 0])

    def _renew_sample(self) -> None:
        pages = self.recent_pages()
        wanted = SAMPLE if self.position <= RECENT else SAMPLE // RENEWED_SHARE
        spread = np.linspace(0, len(pages) - 1, min(wanted, len(pages))).astype(int).tolist()
        chosen = [shortened(pages[i], SAMPLE_CHARACTERS) for i in spread]
        fresh = [Page(page.id, page.title, page.text, page.url) for page in chosen]
        self.sample = fresh if self.position <= RECENT else (self.sample + fresh)[-SAMPLE:]


@lean_kernel
def _admit(positions: Longs, sightings: Records, position: int, keys: Longs, contents: Longs, revisions: Longs) -> int:
    added = 0
    for i in range(len(keys)):
        row, before = row_of(positions, keys[i]), keys[i]
        last = sightings[positions[row, 1] % SEEN]
        if positions[row, 0] and positions[row, 1] >= position - SEEN and last["key"] == keys[i]:
            if last["content"] == contents[i]:
                continue
            before = last["revision"]
        added += positions[row, 0] == 0
        positions[row, 0], positions[row, 1] = keys[i], position
        revisions[i] = finish(mix(finish(before), contents[i]))
        seen = sightings[position % SEEN]
        seen["key"], seen["content"], seen["revision"] = keys[i], contents[i], revisions[i]
        position += 1
    return added


@lean_kernel
def _count(occurrences: Records, starts: Longs, counts: Records) -> None:
    for document in range(len(starts) - 1):
        # The first thousand terms speak for a long document, which would otherwise touch a great many buckets.
        for i in range(starts[document], min(starts[document + 1], starts[document] + 1000)):
            bucket = occurrences[i]["term"] & (BUCKETS - 1)
            counts[bucket] = min(counts[bucket] + 1, 65535)

"""What all profiles share. Most of it moves only at boundaries, which are fixed counts of documents."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from starsieve.kernels.compiled import Longs
from starsieve.messages import DocumentId
from starsieve.stream.recent import RECENT, Held, Recent, analyses_of
from starsieve.stream.sheets import key_of
from starsieve.stream.sightings import SEEN, Sightings
from starsieve.stream.statistics import Statistics
from starsieve.text.analysis import Analyses, unpack
from starsieve.text.pages import Page

YOUNG = 1024
SAMPLE = 2048
SAMPLE_CHARACTERS = 8000
RENEWED_SHARE = 6  # each boundary renews a sixth of the sample, so that one burst cannot take it over


def next_boundary(position: int) -> int:
    """Four for each doubling while the stream is young, then one, and at last one every 4,096 documents.

    >>> [next_boundary(position) for position in (0, 7, 8, 100, 1024, 4096, 8192)]
    [1, 8, 10, 112, 2048, 8192, 12288]
    """
    gap = min(1 << max(position.bit_length() - (3 if position < YOUNG else 1), 0), RECENT)
    return (position // gap + 1) * gap


class Stream:
    def __init__(self) -> None:
        self.position = 0  # documents so far, without repeats
        self.boundary = 0
        self.sightings, self.recent, self.statistics = Sightings(), Recent(), Statistics()
        self.sample: list[Held] = []
        self.rewritten: list[int] = []  # positions that were erased or cut since the last snapshot

    def hold(self, pages: Sequence[Page], analysed: Sequence[bytes], analyses: Analyses) -> bool:
        """Move on by admitted pages, which end at or before the next boundary. True if they end at it."""
        boundary = next_boundary(self.position)
        plain = [_plain(page) if page.views or page.links else page for page in pages]
        self.rewritten += self.recent.hold(self.position, list(map(Held, plain, analysed)))
        self.position += len(pages)
        self.statistics.count(analyses)
        if self.position < boundary:
            return False
        self.boundary = boundary
        self.statistics.settle()
        self._renew_sample()
        return True

    def held(self) -> list[Held]:
        """Oldest first."""
        at = self.position % RECENT
        return [held for held in self.recent.ring[at:] + self.recent.ring[:at] if held]

    def latest_versions(self) -> Longs:
        """The position of each recent document that no later one has updated."""
        positions = np.arange(max(0, self.position - RECENT), self.position)
        keys = self.sightings.rows["key"][positions % SEEN]
        latest: Longs = positions[(keys != 0) & (self.sightings.latest(keys) == positions)]
        return latest

    def position_of(self, doc_id: DocumentId) -> int | None:
        """Of a recent document."""
        at = int(self.sightings.latest(np.array([key_of(doc_id)]))[0])
        return at if at >= max(self.position - RECENT, 0) else None

    def find(self, doc_id: DocumentId) -> Held | None:
        at = self.position_of(doc_id)
        return None if at is None else self.recent.ring[at % RECENT]

    def erase(self, doc_id: DocumentId) -> None:
        for at in self.sightings.erase(key_of(doc_id), self.position):
            self.rewritten.append(at)
            if at >= self.position - RECENT:
                self.recent.drop(at)
        kept = [held for held in self.sample if str(held.page.id) != str(doc_id)]
        if len(kept) < len(self.sample):
            self.sample = kept
            self.rewritten.append(self.position - 1)

    def recount(self) -> None:
        """Make the statistics anew from the documents that are held."""
        recent, self.statistics = self.held(), Statistics()
        ids = {held.page.id for held in recent}
        self.statistics.count(unpack(analyses_of(recent + [held for held in self.sample if held.page.id not in ids])))
        self.statistics.settle()

    def _renew_sample(self) -> None:
        recent = self.held()
        wanted = SAMPLE if self.position <= RECENT else SAMPLE // RENEWED_SHARE
        spread = np.linspace(0, len(recent) - 1, min(wanted, len(recent))).astype(int).tolist()
        fresh = [_sampled(recent[i].shortened(SAMPLE_CHARACTERS)) for i in spread]
        self.sample = fresh if self.position <= RECENT else (self.sample + fresh)[-SAMPLE:]


def _plain(page: Page) -> Page:
    return replace(page, views=None, links=page.content_links or None)


def _sampled(held: Held) -> Held:
    page = held.page
    return Held(Page(page.id, page.title, page.text, page.url, language=page.language), held.analysis)

"""The latest documents, whole, so that a question about one gets the answer that its arrival would."""

from collections import deque
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from starsieve.text.analysis import analyse
from starsieve.text.pages import Page

RECENT = 4096
TITLE_CHARACTERS = 1000
LONG = 20_000  # characters
LONG_TOGETHER = 2**26  # past this, the oldest of the long documents are cut to their start


class Held(Struct, gc=False):
    """`analysis` is only a cache."""

    page: Page
    analysis: bytes | None = None
    whole: bool = True

    def shortened(self, characters: int) -> "Held":
        page = self.page
        if len(page.text) <= characters and len(page.title) <= TITLE_CHARACTERS:
            return Held(replace(page, links=None), self.analysis, self.whole and not page.links)
        return Held(
            replace(page, title=page.title[:TITLE_CHARACTERS], text=page.text[:characters], links=None), None, False
        )


def analyses_of(documents: Sequence[Held]) -> list[bytes]:
    if lacking := [held for held in documents if held.analysis is None]:
        for held, analysis in zip(lacking, analyse([held.page for held in lacking]), strict=True):
            held.analysis = analysis
    return [held.analysis or b"" for held in documents]


class Recent:
    def __init__(self) -> None:
        self.ring: list[Held | None] = [None] * RECENT  # by position
        self._long: deque[tuple[int, int]] = deque()  # position and size

    def hold(self, position: int, documents: Sequence[Held | None]) -> list[int]:
        """They must not run past the ring's end. Gives the positions of those that were cut to make room."""
        self.ring[position % RECENT : position % RECENT + len(documents)] = documents
        cut = []
        for at, held in enumerate(documents, position):
            if held and held.whole and (size := _size(held.page)) > LONG:
                self._long.append((at, size))
                cut += self._make_room(at, position + len(documents))
        return cut

    def drop(self, position: int) -> None:
        self.ring[position % RECENT] = None
        self._long = deque(each for each in self._long if each[0] != position)

    def _make_room(self, latest: int, end: int) -> list[int]:
        while self._long[0][0] <= latest - RECENT:
            self._long.popleft()
        cut, excess = [], sum(size for _, size in self._long) - LONG_TOGETHER
        while excess > 0:
            at, size = self._long.popleft()
            excess -= size
            if at >= end - RECENT and (held := self.ring[at % RECENT]):
                self.ring[at % RECENT] = held.shortened(LONG)
                cut.append(at)
        return cut


def _size(page: Page) -> int:
    return len(page.title) + len(page.text) + (sum([len(link[0]) for link in page.links]) if page.links else 0)

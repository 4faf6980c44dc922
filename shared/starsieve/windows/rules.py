"""How a stream is cut into windows."""

import math

from msgspec import Struct

from starsieve.errors import InvalidInput
from starsieve.mfrc.names import MOST_CLUSTERS


class WindowRules(Struct, frozen=True):
    """A window spans `seconds`, and one closes every `hop_seconds` (by default they tumble: no overlap)."""

    seconds: float = 600
    hop_seconds: float | None = None
    max_pages: int = 10_000
    min_pages: int = 20
    k: int | None = None  # clusters in a window; chosen anew for each one by default

    def __post_init__(self) -> None:
        if not (0 < self.seconds < math.inf and self.hop > 0):
            raise InvalidInput("a window and its hop must be longer than 0 seconds")
        if not math.isclose(self.hops * self.hop, self.seconds):
            raise InvalidInput(f"a window ({self.seconds:g} s) must be a whole number of hops ({self.hop:g} s)")
        if self.max_pages < self.hops:
            raise InvalidInput(f"a window of {self.hops} hops needs room for at least as many pages")
        if self.k is not None and not 1 <= self.k <= MOST_CLUSTERS:
            raise InvalidInput(f"the number of clusters must be from 1 to {MOST_CLUSTERS}, not {self.k}")

    @property
    def hop(self) -> float:
        return self.seconds if self.hop_seconds is None else self.hop_seconds

    @property
    def hops(self) -> int:
        return round(self.seconds / self.hop)

"""What is published about a window: one message for each cluster, or several for a large one."""

from typing import Literal

from msgspec import Struct

from starsieve.messages import DocumentId

TYPICAL_PAGES = 3

Trend = Literal["new", "growing", "shrinking", "steady"]


class TypicalPage(Struct, frozen=True):
    id: DocumentId
    title: str
    url: str | None


class Similar(Struct, frozen=True):
    """Another cluster of the same window, and the cosine between the two centroids."""

    cluster_id: int
    similarity: float


class ClusterMessage(Struct, frozen=True):
    """One cluster of one window. The parts of a large cluster differ only in `doc_ids` and `titles`."""

    window: int
    window_start: str
    window_end: str
    window_pages: int
    window_clusters: int
    cluster_id: int
    trend: Trend
    size: int
    previous_size: int
    keywords: list[str]
    typical: list[TypicalPage]
    views: dict[str, float]
    similar: list[Similar]
    doc_ids: list[DocumentId]
    titles: list[str]
    part: int = 1
    parts: int = 1


class OpenWindow(Struct, frozen=True):
    """The window that is filling."""

    pages: int
    closes: float  # seconds since the epoch, unless it fills or the documents' own times run ahead

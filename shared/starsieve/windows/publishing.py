"""From a closed window to its messages. A pure function, so that any process gives the same ones."""

from collections.abc import Sequence
from datetime import UTC, datetime

import msgspec

from starsieve.mfrc.clustering import cluster_pages
from starsieve.mfrc.topics import heading, similarities
from starsieve.text.pages import Page
from starsieve.windows.cutter import Window
from starsieve.windows.messages import TYPICAL_PAGES, ClusterMessage, Similar, TypicalPage
from starsieve.windows.tracking import History, track

MEMBER_BYTES = 300_000  # of ids and titles in one message: well under Kafka's default limit of 1 MB


def cluster_window(window: Window, k: int | None, history: History) -> tuple[list[ClusterMessage], History]:
    topics = cluster_pages(window.pages, k=k and min(k, len(window.pages))).topics
    history = track(topics, history)
    present = history.clusters[: len(topics)]
    signatures = [topic.signature for topic in topics]
    messages = []
    for topic, tracked, cosines in zip(topics, present, similarities(signatures, signatures).tolist(), strict=True):
        members = [window.pages[row] for row in topic.members]
        others = [Similar(o.id, round(cosine, 3)) for o, cosine in zip(present, cosines, strict=True) if o != tracked]
        parts = _parts(members)
        messages += [
            ClusterMessage(
                window=history.window,
                window_start=iso_time(window.start),
                window_end=iso_time(window.end),
                window_pages=len(window.pages),
                window_clusters=len(topics),
                cluster_id=tracked.id,
                trend=tracked.trend,
                size=tracked.size,
                previous_size=tracked.previous_size,
                keywords=topic.keywords,
                typical=[TypicalPage(page.id, heading(page), page.url) for page in members[:TYPICAL_PAGES]],
                views=topic.views,
                similar=others,
                doc_ids=[page.id for page in part],
                titles=[heading(page) for page in part],
                part=number,
                parts=len(parts),
            )
            for number, part in enumerate(parts, start=1)
        ]
    return messages, history


def _parts(members: Sequence[Page]) -> list[list[Page]]:
    parts: list[list[Page]] = []
    room = 0
    for page in members:
        size = len(msgspec.json.encode((page.id, heading(page))))
        if size > room:
            parts.append([])
            room = MEMBER_BYTES
        parts[-1].append(page)
        room -= size
    return parts


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")

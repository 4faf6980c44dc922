"""Save and restore the common state. Its rings are cut into leaves, so that a snapshot writes only the new ones."""

import zlib
from collections.abc import Mapping
from typing import Annotated, Literal

import msgspec
import numpy as np

from starsieve.errors import UnreadableState
from starsieve.storage.parts import Parts, from_json, inflated, pack, rows_from, unpack
from starsieve.stream.recent import RECENT, Held
from starsieve.stream.sightings import SEEN, SIGHTING
from starsieve.stream.stream import Stream
from starsieve.text.pages import Page

RECENT_LEAF = 64
SEEN_LEAF = 2048


class StreamHeader(msgspec.Struct):
    position: Annotated[int, msgspec.Meta(ge=0)]
    boundary: int
    similarity: Literal["cosine", "information"]
    fingerprint: str = ""  # of what made the statistics


class Counts(msgspec.Struct):
    documents: int
    terms: bytes
    embedding: bytes


def leaves(since: int, until: int, rewritten: list[int], ring: int, leaf: int) -> set[int]:
    new = range(max(since, until - ring) // leaf, -(-until // leaf)) if until > since else ()
    return {number % (ring // leaf) for number in (*new, *(at // leaf for at in rewritten if at >= until - ring))}


def stream_parts(stream: Stream, header: StreamHeader, since: int | None = None) -> Parts:
    """All parts, or those that have changed since the stream stood at a position."""
    if since == stream.position and not stream.rewritten:
        return {}
    known = stream.statistics
    counts = Counts(known.counted, zlib.compress(known.counts.data, 1), known.embedding_sum.tobytes())
    parts = {"stream": pack(header), "counts": pack(counts)}
    if since is None or since < stream.boundary:
        settled = Counts(known.documents, zlib.compress(known.frequencies.data, 1), known.mean_embedding.tobytes())
        parts["frequencies"] = pack(settled)
    if since is None or since < stream.boundary or stream.rewritten:
        parts["sample"] = pack([held.page for held in stream.sample])
    for leaf in leaves(since or 0, stream.position, stream.rewritten, RECENT, RECENT_LEAF):
        held = stream.recent.ring[leaf * RECENT_LEAF : (leaf + 1) * RECENT_LEAF]
        parts[f"recent/{leaf}"] = pack(msgspec.json.encode([each and (each.page, each.whole) for each in held]))
    for leaf in leaves(since or 0, stream.position, stream.rewritten, SEEN, SEEN_LEAF):
        parts[f"seen/{leaf}"] = pack(stream.sightings.rows[: stream.position][leaf * SEEN_LEAF :][:SEEN_LEAF].tobytes())
    return parts


def load_stream(stream: Stream, parts: Mapping[str, bytes], fingerprint: str) -> bool:
    """False if the statistics were another analyser's, and have been made anew."""
    header = unpack(parts, "stream", StreamHeader)
    stream.position, stream.boundary = header.position, header.boundary
    stream.sample = list(map(Held, unpack(parts, "sample", list[Page])))
    ring: list[Held | None] = [None] * RECENT
    for leaf in leaves(0, stream.position, [], RECENT, RECENT_LEAF):
        for at, each in enumerate(from_json(parts, f"recent/{leaf}", list[tuple[Page, bool] | None])[:RECENT_LEAF]):
            ring[leaf * RECENT_LEAF + at] = each and Held(each[0], None, each[1])
    for at in range(max(stream.position - RECENT, 0), stream.position):
        stream.recent.hold(at, [ring[at % RECENT]])
    for leaf in leaves(0, stream.position, [], SEEN, SEEN_LEAF):
        rows = rows_from(unpack(parts, f"seen/{leaf}", bytes), SIGHTING)[:SEEN_LEAF]
        stream.sightings.rows[leaf * SEEN_LEAF :][: len(rows)] = rows
    stream.sightings.index(stream.position)
    if header.fingerprint != fingerprint:
        stream.recount()
        return False
    known, running, settled = stream.statistics, unpack(parts, "counts", Counts), unpack(parts, "frequencies", Counts)
    known.counted, known.documents = running.documents, settled.documents
    try:
        known.embedding_sum.view(np.uint8).data[:] = running.embedding
        known.mean_embedding.view(np.uint8).data[:] = settled.embedding
    except ValueError:
        raise UnreadableState("the stored statistics are damaged") from None
    for array, stored in ((known.counts, running), (known.frequencies, settled)):
        array[:] = np.frombuffer(inflated(stored.terms, array.nbytes), array.dtype)
    return True

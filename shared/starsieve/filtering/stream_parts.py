"""Save and restore the common state. Its rings are cut into leaves, so that a snapshot writes only the new ones."""

import zlib
from collections.abc import Mapping

import msgspec
import numpy as np

from starsieve.filtering.snapshots import Parts, pack, rows_from, unpack
from starsieve.filtering.stream import RECENT, SEEN, SIGHTING, Stream
from starsieve.text.pages import Page

RECENT_LEAF = 64
SEEN_LEAF = 2048


class Header(msgspec.Struct):
    position: int
    boundary: int
    counted: int
    similarity: str
    counts: bytes


def _leaves(since: int, until: int, erased: list[int], ring: int, leaf: int) -> set[int]:
    new = range(max(since, until - ring) // leaf, -(-until // leaf)) if until > since else ()
    return {number % (ring // leaf) for number in (*new, *(at // leaf for at in erased if at >= until - ring))}


def stream_parts(stream: Stream, similarity: str, since: int | None = None) -> Parts:
    """All parts, or those that have changed since the stream stood at a position."""
    if since == stream.position and not stream.erased:
        return {}
    header = Header(stream.position, stream.boundary, stream.counted, similarity, zlib.compress(stream.counts.data, 1))
    parts = {"stream": pack(header)}
    if since is None or since < stream.boundary:
        parts["frequencies"] = pack(zlib.compress(stream.frequencies.data, 1))
    if since is None or since < stream.boundary or stream.erased:
        parts["sample"] = pack(stream.sample)
    for leaf in _leaves(since or 0, stream.position, stream.erased, RECENT, RECENT_LEAF):
        # As JSON, which is what `meta` is known to fit.
        parts[f"recent/{leaf}"] = pack(msgspec.json.encode(stream.recent[leaf * RECENT_LEAF :][:RECENT_LEAF]))
    for leaf in _leaves(since or 0, stream.position, stream.erased, SEEN, SEEN_LEAF):
        parts[f"seen/{leaf}"] = pack(stream.sightings[: stream.position][leaf * SEEN_LEAF :][:SEEN_LEAF].tobytes())
    return parts


def load_stream(stream: Stream, parts: Mapping[str, bytes]) -> None:
    header = unpack(parts, "stream", Header)
    stream.position, stream.boundary, stream.counted = header.position, header.boundary, header.counted
    stream.counts[:] = np.frombuffer(zlib.decompress(header.counts), np.uint16)
    stream.frequencies[:] = np.frombuffer(zlib.decompress(unpack(parts, "frequencies", bytes)), np.uint16)
    stream.sample = unpack(parts, "sample", list[Page])
    for leaf in _leaves(0, stream.position, [], RECENT, RECENT_LEAF):
        pages = msgspec.json.decode(unpack(parts, f"recent/{leaf}", bytes), type=list[Page | None])
        stream.recent[leaf * RECENT_LEAF : (leaf + 1) * RECENT_LEAF] = pages
    for leaf in _leaves(0, stream.position, [], SEEN, SEEN_LEAF):
        rows = rows_from(unpack(parts, f"seen/{leaf}", bytes), SIGHTING)
        stream.sightings[leaf * SEEN_LEAF :][: len(rows)] = rows
    stream.index_sightings()

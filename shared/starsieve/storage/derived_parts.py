"""A profile's beliefs and graph as parts, which let it go on exactly. They hold only under their fingerprint."""

from collections.abc import Iterator, Mapping
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from starsieve.errors import UnreadableState
from starsieve.kernels.compiled import Records
from starsieve.matching import layout
from starsieve.matching.matcher import Matcher
from starsieve.matching.table import Reader
from starsieve.profiles.facts import Excerpt
from starsieve.storage.fact_parts import Offer, offered
from starsieve.storage.parts import pack, rows_from, unpack
from starsieve.stream.vectors import ENTRY, MAX_TERMS, VECTOR
from starsieve.text.embedding_table import table

START_BYTES = 8  # a vector's record begins with its place in the pool, which is not saved


class StoredBeliefs(Struct):
    fingerprint: str
    record: bytes
    terms: bytes
    keywords: bytes


class StoredGraph(Struct):
    last_delivery: int
    joins: int
    vertices: bytes
    vectors: list[str]  # the part that holds each vertex's document
    links: bytes
    centres: bytes


class StoredVector(Struct, array_like=True):
    document: Excerpt
    record: bytes
    entries: bytes


class Derived(NamedTuple):
    beliefs: Records
    arrays: dict[str, Records]
    graph: StoredGraph
    links: Records
    centres: Records


class DerivedParts:
    """Good for one snapshot or one restore: it remembers vectors, so that each is encoded or decoded once."""

    def __init__(self, matcher: Matcher, fingerprint: str) -> None:
        self._table, self._pool, self._fingerprint = matcher.table, matcher.pool, fingerprint
        self._encoded: dict[int, tuple[str, bytes]] = {}
        self._slots: dict[str, int] = {}

    def offers(self, reader: Reader) -> Iterator[Offer]:
        arrays = (self._table.beliefs[reader.row : reader.row + 1], reader.terms, reader.keywords)
        yield offered("beliefs", pack(StoredBeliefs(self._fingerprint, *(array.tobytes() for array in arrays))))
        activity, vertices = self._table.activity[reader.row], self._table.vertices(reader).copy()
        vectors = [self._encoded.get(slot) or self._encode(slot) for slot in vertices["slot"].tolist()]
        vertices["slot"] = 0
        cover = (activity["links"][: len(vertices)].tobytes(), activity["centres"].tobytes())
        counts = (int(activity["last_delivery"]), int(activity["joins"]))
        yield offered("graph", pack(StoredGraph(*counts, vertices.tobytes(), [name for name, _ in vectors], *cover)))
        for name, part in vectors:
            yield name, 0, part.__bytes__

    def read(self, parts: Mapping[str, bytes]) -> Derived | None:
        """None under another fingerprint. Sizes and links are checked, because kernels index by them."""
        stored = unpack(parts, "beliefs", StoredBeliefs)
        if stored.fingerprint != self._fingerprint:
            return None
        graph, beliefs = unpack(parts, "graph", StoredGraph), rows_from(stored.record, layout.BELIEFS)
        arrays = {name: rows_from(getattr(stored, name), layout.ARRAYS[name]) for name in ("terms", "keywords")}
        vertices = arrays["vertices"] = rows_from(graph.vertices, layout.VERTEX)
        links, centres = (
            rows_from(bits, np.dtype((np.uint64, layout.VERTICES // 64))) for bits in (graph.links, graph.centres)
        )
        count, query = len(vertices), beliefs["query_size"].sum()
        places = len(arrays["terms"]) - query
        sound = len(beliefs) == len(centres) == 1 and query >= 0 and places > 0 and places & (places - 1) == 0
        sound = sound and len(links) == len(graph.vectors) == count <= layout.VERTICES
        sound = sound and (arrays["keywords"]["row"].view(np.uint32) < len(table().codes)).all()
        if not (sound and _is_graph(links, centres) and _is_tagged(vertices, graph.joins)):
            raise UnreadableState("the stored beliefs and graph of a profile do not belong together")
        vertices["slot"] = [
            self._slots[name] if name in self._slots else self._decode(parts, name) for name in graph.vectors
        ]
        return Derived(beliefs, arrays, graph, links, centres)

    def install(self, reader: Reader, derived: Derived) -> None:
        self._table.beliefs[reader.row : reader.row + 1].view(np.uint8)[:] = derived.beliefs.view(np.uint8)
        for name, array in derived.arrays.items():
            self._table.attach(reader, name, array)
        activity, count = self._table.activity[reader.row], len(derived.links)
        activity["last_delivery"], activity["joins"] = derived.graph.last_delivery, derived.graph.joins
        activity["vertex_count"], activity["centres"], activity["links"][:count] = (
            count,
            derived.centres[0],
            derived.links,
        )
        activity["degrees"][:count] = np.bitwise_count(derived.links).sum(axis=1)

    def _encode(self, slot: int) -> tuple[str, bytes]:
        documents, entries = self._pool.slots.documents, self._pool.slots.entries
        own = entries[documents["start"][slot] :][: documents["size"][slot]]
        part = pack(
            StoredVector(self._pool.excerpts[slot], documents[slot : slot + 1].tobytes()[START_BYTES:], own.tobytes())
        )
        self._encoded[slot] = f"vector/{blake2b(part, digest_size=12).hexdigest()}", part
        return self._encoded[slot]

    def _decode(self, parts: Mapping[str, bytes], name: str) -> int:
        stored = unpack(parts, name, StoredVector)
        record, entries = rows_from(bytes(START_BYTES) + stored.record, VECTOR), rows_from(stored.entries, ENTRY)
        if record["size"].tolist() != [len(entries)] or len(entries) > MAX_TERMS:
            raise UnreadableState(f"the stored part {name!r} is damaged")
        slot = self._slots[name] = self._pool.put(stored.document, record, entries)
        self._encoded[slot] = name, parts[name]
        return slot


def _is_graph(links: Records, centres: Records) -> bool:
    bits, count = np.unpackbits(np.vstack([links, centres]).view(np.uint8), axis=1, bitorder="little"), len(links)
    square = bits[:count, :count]
    return not (bits[:, count:].any() or square.diagonal().any() or (square != square.T).any())


def _is_tagged(vertices: Records, joins: int) -> bool:
    return bool(np.count_nonzero(vertices["judged"]) <= layout.JUDGED_VERTICES and (vertices["joined"] < joins).all())

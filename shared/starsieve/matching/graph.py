"""A profile's bounded graph: who a document's neighbours are, who makes way for it, and the paper's vote."""

import numpy as np

from starsieve.kernels.compiled import Hashes, Record, Records, fetch_rows, kernel, lowest_bit, prefetch, routine, step
from starsieve.matching.layout import RELEVANT, UNJUDGED, VERTICES
from starsieve.matching.pool import Slots
from starsieve.matching.similarity import Focus, fetch_unmeasured, focus_on, measure
from starsieve.stars import repair
from starsieve.stars.repair import ONE

WORDS = VERTICES // 64
ABSENT = -1
AHEAD = 2  # vertices whose terms are on their way from memory
CENTRE_MAJORITY = 0.75  # section 4.2 of the paper


def new_bits() -> Hashes:
    """Scratch rows: a document's neighbours, and the vertices that wait for repair."""
    return np.zeros((2, WORDS), np.uint64)


@routine
def find_neighbours(
    pool: Slots, focus: Focus, document: Record, sigma: float, vertices: Records, neighbours: Hashes
) -> int:
    """Mark the vertices within sigma of the document in focus. Gives the vertex that has its key, or ABSENT."""
    own = ABSENT
    fetch_rows(vertices, 0, len(vertices))
    for vertex in range(len(vertices)):
        fetch_rows(pool.measures, vertices[vertex]["slot"], 1)
        prefetch(np.int64(pool.documents.ctypes.data) + vertices[vertex]["slot"] * pool.documents.strides[0])
    for vertex in range(min(len(vertices), AHEAD)):
        fetch_unmeasured(pool, focus, vertices[vertex]["slot"])
    for word in range(WORDS):
        bits = np.uint64(0)
        for vertex in range(64 * word, min(64 * word + 64, len(vertices))):
            if vertex + AHEAD < len(vertices):
                fetch_unmeasured(pool, focus, vertices[vertex + AHEAD]["slot"])
            if vertices[vertex]["key"] == document["key"]:
                own = vertex
            else:
                near = measure(pool, focus, document, vertices[vertex]["slot"]) >= sigma
                bits |= np.uint64(near) << np.uint64(vertex & 63)
        neighbours[word] = bits
    return own


@step
def _leaver(graph: Record, vertices: Records, most_unjudged: int) -> int:
    """The oldest unjudged vertex makes way, if those have their share or the graph is full."""
    unjudged, oldest, first = 0, ABSENT, graph["joins"]
    for vertex in range(graph["vertex_count"]):
        if vertices[vertex]["judged"] == UNJUDGED:
            unjudged += 1
            if vertices[vertex]["joined"] < first:
                oldest, first = vertex, vertices[vertex]["joined"]
    return oldest if graph["vertex_count"] == VERTICES or unjudged >= most_unjudged else ABSENT


@routine
def join(graph: Record, vertices: Records, slot: int, key: int, own: int, bits: Hashes, most_unjudged: int) -> int:
    """Insert a document whose neighbours are `bits[0]`, in place of its older self if it has one."""
    judged = UNJUDGED if own == ABSENT else vertices[own]["judged"]
    delivered = own != ABSENT and vertices[own]["delivered"]
    vertex = _leaver(graph, vertices, most_unjudged) if own == ABSENT else own
    if vertex == ABSENT:
        vertex = np.int64(graph["vertex_count"])  # type: ignore[assignment]
        graph["vertex_count"] += 1
    else:
        repair.delete(graph["links"], graph["degrees"], graph["centres"], bits[1], vertex)
        repair.exclude(bits[0], vertex)
    repair.insert(graph["links"], graph["degrees"], graph["centres"], bits[1], vertex, bits[0])
    row = vertices[vertex]
    row["slot"], row["key"], row["joined"], row["judged"] = slot, key, graph["joins"], judged
    row["score"], row["tag"], row["delivered"], row["decided"] = 0, False, delivered, False
    graph["joins"] += 1
    return vertex


@kernel
def add(
    pool: Slots, focus: Focus, graphs: Records, row: int, sigma: float, vertices: Records, new: Records, bits: Hashes
) -> None:
    """Insert vertices whose documents are in the pool, as they are given. `new` may be `vertices` itself."""
    graph = graphs[row]
    for i in range(len(new)):
        given = new[i]
        slot, joined, score, judged = given["slot"], given["joined"], given["score"], given["judged"]
        tag, delivered, decided = given["tag"], given["delivered"], given["decided"]
        document = pool.documents[slot]
        focus_on(focus, document, pool.entries)
        own = find_neighbours(pool, focus, document, sigma, vertices[: graph["vertex_count"]], bits[0])
        vertex = vertices[join(graph, vertices, slot, document["key"], own, bits, np.int64(VERTICES))]  # type: ignore[arg-type]
        vertex["score"], vertex["judged"], vertex["tag"] = score, judged, tag
        vertex["delivered"], vertex["decided"] = delivered, decided
        if joined >= 0:
            vertex["joined"] = joined


@step
def is_relevant(vertex: Record) -> bool:
    return vertex["judged"] == RELEVANT or (vertex["judged"] == UNJUDGED and vertex["tag"])  # type: ignore[no-any-return]


@step
def vote(graph: Record, vertices: Records, vertex: int, favours_recall: bool) -> tuple[bool, float]:
    """The paper's rule, and the relevant share of the vote. A satellite's centres vote; a centre's neighbours do."""
    is_centre = repair.has(graph["centres"], vertex)
    voters = ayes = 0
    for word in range(WORDS):
        bits = graph["links"][vertex, word]
        if not is_centre:
            bits &= graph["centres"][word]
        while bits:
            voters += 1
            ayes += is_relevant(vertices[64 * word + lowest_bit(bits)])
            bits &= bits - ONE
    share = ayes / max(voters, 1)
    if is_centre:
        return share >= CENTRE_MAJORITY, share
    return (ayes > 0 if favours_recall else ayes == voters), share


@step
def star_was_delivered(graph: Record, vertices: Records, centre: int) -> bool:
    delivered = vertices[centre]["delivered"]
    for word in range(WORDS):
        bits = graph["links"][centre, word]
        while bits and not delivered:
            delivered = vertices[64 * word + lowest_bit(bits)]["delivered"]
            bits &= bits - ONE
    return delivered  # type: ignore[no-any-return]

"""Kernels that keep a star cover right while vertices come and go.

The invariant: no two centres are adjacent, and every satellite has an adjacent centre of at least its own degree.
A graph is `links`, a row of bits for each vertex, with `degrees` and one row of bits that marks the `centres`.
`pending` is a row of scratch bits, clear between calls.
"""

import numpy as np

from starsieve.kernels.compiled import Hashes, Ints, count_bits, kernel, lowest_bit, step

ONE = np.uint64(1)
NO_CENTRE = -1


@step
def has(bits: Hashes, vertex: int) -> bool:
    return bool(bits[vertex >> 6] >> np.uint64(vertex & 63) & ONE)


@step
def include(bits: Hashes, vertex: int) -> None:
    bits[vertex >> 6] |= ONE << np.uint64(vertex & 63)


@step
def exclude(bits: Hashes, vertex: int) -> None:
    bits[vertex >> 6] &= ~(ONE << np.uint64(vertex & 63))


@kernel
def dominant_centre(neighbours: Hashes, degrees: Ints, centres: Hashes) -> int:
    """The centre of highest degree among these neighbours."""
    best = NO_CENTRE
    for word in range(len(centres)):
        bits = neighbours[word] & centres[word]
        while bits:
            centre = 64 * word + lowest_bit(bits)
            bits &= bits - ONE
            if best == NO_CENTRE or degrees[centre] > degrees[best]:
                best = centre
    return best


@step
def _queue(pending: Hashes, vertices: Hashes) -> None:
    for word in range(len(pending)):
        pending[word] |= vertices[word]


@step
def _strongest_undominated(links: Hashes, degrees: Ints, centres: Hashes, pending: Hashes) -> int:
    """Drop the pending vertices that are in order, and give the one of highest degree among the rest."""
    best = NO_CENTRE
    for word in range(len(pending)):
        pending[word] &= ~centres[word]
        bits = pending[word]
        while bits:
            vertex = 64 * word + lowest_bit(bits)
            bits &= bits - ONE
            centre = dominant_centre(links[vertex], degrees, centres)
            if centre != NO_CENTRE and degrees[centre] >= degrees[vertex]:
                exclude(pending, vertex)
            elif best == NO_CENTRE or degrees[vertex] > degrees[best]:
                best = vertex
    return best


@step
def _repair(links: Hashes, degrees: Ints, centres: Hashes, pending: Hashes) -> None:
    while True:
        promoted = _strongest_undominated(links, degrees, centres, pending)
        if promoted == NO_CENTRE:
            return
        for word in range(len(centres)):
            demoted = links[promoted, word] & centres[word]
            centres[word] ^= demoted
            while demoted:
                _queue(pending, links[64 * word + lowest_bit(demoted)])
                demoted &= demoted - ONE
        include(centres, promoted)


@kernel
def insert(links: Hashes, degrees: Ints, centres: Hashes, pending: Hashes, vertex: int, neighbours: Hashes) -> None:
    degrees[vertex] = 0
    for word in range(len(centres)):
        bits = links[vertex, word] = neighbours[word]
        degrees[vertex] += count_bits(bits)
        while bits:
            neighbour = 64 * word + lowest_bit(bits)
            bits &= bits - ONE
            include(links[neighbour], vertex)
            degrees[neighbour] += 1
    _queue(pending, neighbours)
    include(pending, vertex)
    _repair(links, degrees, centres, pending)


@kernel
def delete(links: Hashes, degrees: Ints, centres: Hashes, pending: Hashes, vertex: int) -> None:
    if has(centres, vertex):
        _queue(pending, links[vertex])
    for word in range(len(centres)):
        bits, links[vertex, word] = links[vertex, word], 0
        while bits:
            neighbour = 64 * word + lowest_bit(bits)
            bits &= bits - ONE
            exclude(links[neighbour], vertex)
            degrees[neighbour] -= 1
            if has(centres, neighbour):
                _queue(pending, links[neighbour])
    degrees[vertex] = 0
    exclude(centres, vertex)
    _repair(links, degrees, centres, pending)

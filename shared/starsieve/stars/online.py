"""The on-line star algorithm, for a graph that grows as needed."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from starsieve.kernels.compiled import Hashes, Longs
from starsieve.stars import repair
from starsieve.stars.bits import members
from starsieve.stars.offline import star_cover


class StarCover:
    """Vertices are numbered from 0 as they come, and a number is never used again. n of them take n²/8 bytes.

    >>> cover = StarCover()
    >>> a, b = cover.insert([]), cover.insert([])
    >>> hub = cover.insert([a, b])
    >>> cover.centres().tolist()
    [2]
    >>> cover.delete(hub)
    >>> cover.centres().tolist()
    [0, 1]
    """

    def __init__(self, capacity: int = 64) -> None:
        words = -(-max(capacity, 1) // 64)
        self._links = np.zeros((64 * words, words), np.uint64)
        self._degrees = np.zeros(64 * words, np.int32)
        self._centres = np.zeros(words, np.uint64)
        self._count = 0

    @classmethod
    def of(cls, adjacency: "csr_array[Any]") -> Self:
        """Start from the off-line cover of a graph."""
        count = adjacency.shape[0]
        cover = cls(count + 64)
        cover._count = count
        cover._degrees[:count] = np.diff(adjacency.indptr)
        rows, columns = np.repeat(np.arange(count), cover._degrees[:count]), adjacency.indices
        np.bitwise_or.at(cover._links, (rows, columns >> 6), repair.ONE << (columns & 63).astype(np.uint64))
        cover._centres = cover._bits(np.flatnonzero(star_cover(adjacency)))
        return cover

    def insert(self, neighbours: ArrayLike) -> int:
        if self._count == len(self._degrees):
            words = len(self._centres) // 4 + 1
            self._links = np.pad(self._links, ((0, 64 * words), (0, words)))
            self._degrees = np.pad(self._degrees, (0, 64 * words))
            self._centres = np.pad(self._centres, (0, words))
        pending = np.zeros_like(self._centres)
        repair.insert(self._links, self._degrees, self._centres, pending, self._count, self._bits(neighbours))
        self._count += 1
        return self._count - 1

    def delete(self, vertex: int) -> None:
        self._check(vertex)
        repair.delete(self._links, self._degrees, self._centres, np.zeros_like(self._centres), vertex)

    def is_centre(self, vertex: int) -> bool:
        return bool(int(self._centres[vertex >> 6]) >> int(vertex & 63) & 1)

    def centres(self) -> Longs:
        return members(self._centres)

    def neighbours(self, vertex: int) -> Longs:
        return members(self._links[vertex])

    def centre_of(self, vertex: int) -> int:
        """The vertex itself if it is a centre, and otherwise its adjacent centre of highest degree."""
        if self.is_centre(vertex):
            return vertex
        return repair.dominant_centre(self._links[vertex], self._degrees, self._centres)

    def _bits(self, vertices: ArrayLike) -> Hashes:
        chosen = np.asarray(vertices, np.int64)
        self._check(chosen)
        flags = np.zeros(len(self._degrees), np.bool_)
        flags[chosen] = True
        return np.packbits(flags, bitorder="little").view(np.uint64)

    def _check(self, vertices: Longs | int) -> None:
        if np.any((vertices < 0) | (vertices >= self._count)):
            raise IndexError(f"the graph has vertices 0 to {self._count - 1} only")

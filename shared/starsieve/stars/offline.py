"""The star algorithm of the paper's figure 1."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from starsieve.kernels.compiled import Flags, Longs, kernel


def star_cover(adjacency: "csr_array[Any]") -> Flags:
    """Which vertices are centres. `adjacency` is symmetric and has no diagonal; of equal degrees the first wins.

    >>> star_cover(csr_array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])).tolist()
    [False, True, False]
    """
    starts = adjacency.indptr.astype(np.int64)
    centres, marked = np.zeros((2, len(starts) - 1), np.bool_)
    _cover(starts, adjacency.indices.astype(np.int64), np.argsort(-np.diff(starts), kind="stable"), marked, centres)
    return centres


@kernel
def _cover(starts: Longs, neighbours: Longs, by_degree: Longs, marked: Flags, centres: Flags) -> None:
    for vertex in by_degree:
        if not marked[vertex]:
            centres[vertex] = True
            for satellite in neighbours[starts[vertex] : starts[vertex + 1]]:
                marked[satellite] = True

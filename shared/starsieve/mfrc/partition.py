"""What every method returns, and the arithmetic of partitions that they share."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from starsieve.kernels.compiled import Floats, Longs
from starsieve.mfrc.views import Matrix

TINY = 1e-12
ROUNDING = 1e-4  # of sums in float32


class Partition(NamedTuple):
    labels: Longs
    weights: dict[str, float]  # of the views
    votes: dict[str, Floats]  # each view's weighted scores, pages by clusters


def one_hot(labels: Longs, k: int) -> Floats:
    """Pages by clusters."""
    memberships = np.zeros((len(labels), k), np.float32)
    memberships[np.arange(len(labels)), labels] = 1
    return memberships


def unit_rows(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + TINY)[:, None]
    return unit


def centred(vectors: Floats) -> Floats:
    """Unit rows, less their mean, at unit length again. Rows of zeros stay so."""
    known = np.asarray(vectors.any(axis=1, keepdims=True))
    points = unit_rows(vectors)
    offsets = points - points.sum(axis=0) / max(int(known.sum()), 1)
    return unit_rows(offsets * (known & (np.abs(offsets).max(axis=1, keepdims=True) > ROUNDING)))


def centroids(vectors: "Matrix | Floats", labels: Longs, k: int) -> Floats:
    """Unit rows, one for each cluster; zeros for an empty one."""
    return unit_rows((vectors.T @ one_hot(labels, k)).T)


def contingency(first: Longs, second: Longs, k: int = 0) -> Longs:
    """How many pages have each pair of labels. The table is at least k by k."""
    rows, columns = max(k, first.max() + 1), max(k, second.max() + 1)
    return np.bincount(first * columns + second, minlength=rows * columns).reshape(rows, columns)


def f_measures(table: Longs) -> NDArray[np.float64]:
    """Equation 5, for every pair of a row's cluster and a column's."""
    matches: NDArray[np.float64] = 2 * table / np.maximum(table.sum(axis=1, keepdims=True) + table.sum(axis=0), 1)
    return matches

"""A good first partition: k-means in the leading eigenvectors of the pages' similarity graph, which is never built."""

import numpy as np
from scipy.sparse import csr_array

from starsieve.kernels.compiled import Floats, Longs, kernel
from starsieve.mfrc.partition import TINY, unit_rows
from starsieve.mfrc.views import Matrix

POWER_STEPS = 4
EXTRA_DIMENSIONS = 7  # beyond one for each cluster
SPARE_DIMENSIONS = 3  # computed and thrown away, so that the others converge
MOST_DIMENSIONS = 100
REGULARISATION = 0.3  # of the mean degree: without it, the eigenvectors pick out a few odd pages
FEWEST_RESTARTS = 2
CENTRES_TRIED = 30  # few clusters are cheap, and get more restarts
LLOYD_STEPS = 15
SETTLED = 1e-4


def spectral_coordinates(vectors: Matrix, k: int, rng: np.random.Generator) -> Floats:
    """Pages by eigenvectors, each scaled by its eigenvalue: enough of them for k clusters. By subspace iteration."""
    if not vectors.nnz:
        return np.zeros((vectors.shape[0], 1), np.float32)
    degrees = vectors @ vectors.sum(axis=0)
    scales = np.repeat((degrees + REGULARISATION * degrees.mean() + TINY) ** -0.5, np.diff(vectors.indptr))
    scaled = csr_array((vectors.data * scales, vectors.indices, vectors.indptr), vectors.shape)
    dimensions = min(k + EXTRA_DIMENSIONS, MOST_DIMENSIONS)
    basis = rng.standard_normal((vectors.shape[1], dimensions + SPARE_DIMENSIONS), np.float32)
    for _ in range(POWER_STEPS):
        basis = scaled.T @ _orthonormal(scaled @ basis)
    coordinates = scaled @ _orthonormal(basis)
    values, rotation = np.linalg.eigh(coordinates.T @ coordinates)
    leading: Floats = coordinates @ (rotation * np.sqrt(np.maximum(values, 0) / values[-1]))[:, ::-1][:, :dimensions]
    return leading


def first_partition(coordinates: Floats, k: int, rng: np.random.Generator) -> Longs:
    """Labels from 0 without gaps: fewer than k only if there are not k different points."""
    points = unit_rows(coordinates)
    if not points.any():
        return np.zeros(len(points), np.int64)
    restarts = max(FEWEST_RESTARTS, CENTRES_TRIED // (k + 1))
    _, labels = max((_kmeans(points, k, rng) for _ in range(restarts)), key=lambda run: run[0])
    return np.unique(labels, return_inverse=True)[1]


def _orthonormal(columns: Floats) -> Floats:
    """A basis of the columns' span. Several times quicker than a QR decomposition of so tall a matrix."""
    wide = columns.astype(np.float64)
    values, rotation = np.linalg.eigh(wide.T @ wide)
    kept = values > 1e-9 * values[-1]
    basis: Floats = columns @ (rotation[:, kept] / np.sqrt(values[kept])).astype(np.float32)
    return basis


def _kmeans(points: Floats, k: int, rng: np.random.Generator) -> tuple[float, Longs]:
    """How tight the clusters are, and the labels. It stops short of a step that would empty a cluster."""
    centres = _spread_centres(points, k, rng)
    tightness, labels = 0.0, np.zeros(len(points), np.int64)
    for _ in range(LLOYD_STEPS):
        regrouped, sums = np.empty_like(labels), np.zeros_like(centres)
        _regroup(points, points @ centres.T, regrouped, sums)
        lengths = np.sqrt((sums * sums).sum(axis=1, keepdims=True))
        if not lengths.all() or lengths.sum() <= tightness * (1 + SETTLED):
            break
        tightness, labels, centres = float(lengths.sum()), regrouped, sums / lengths
    return tightness, labels


@kernel
def _regroup(points: Floats, cosines: Floats, labels: Longs, sums: Floats) -> None:
    for row in range(len(points)):
        best = 0
        for centre in range(len(sums)):
            if cosines[row, centre] > cosines[row, best]:
                best = centre
        labels[row] = best
        for axis in range(points.shape[1]):
            sums[best, axis] += points[row, axis]


def _spread_centres(points: Floats, k: int, rng: np.random.Generator) -> Floats:
    """Greedy k-means++: of a few points drawn by their distance from the centres so far, take the best."""
    distances = 2 * points.any(axis=1).astype(np.float32)
    chosen: list[int] = []
    while len(chosen) < k and (running := np.cumsum(distances, dtype=np.float64))[-1]:
        drawn = np.searchsorted(running, rng.random(2 + int(np.log(k))) * running[-1], side="right")
        left = np.minimum(distances, 1 - points[drawn] @ points.T)
        best = left.sum(axis=1).argmin()
        chosen.append(drawn[best])
        distances = np.where(left[best] > 1e-5, left[best], 0)
    return points[chosen]

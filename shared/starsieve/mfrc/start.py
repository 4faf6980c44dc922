"""A good first partition: k-means in the leading eigenvectors of the pages' similarity graph, which is never built."""

import numpy as np
from scipy.sparse import csr_array

from starsieve.compiled import Floats, Longs
from starsieve.mfrc.partition import TINY, unit_rows
from starsieve.mfrc.views import Matrix

POWER_STEPS = 4
EXTRA_DIMENSIONS = 4  # beyond one for each cluster
SPARE_DIMENSIONS = 4  # computed and thrown away, so that the others converge
MOST_DIMENSIONS = 100
REGULARISATION = 0.3  # of the mean degree: without it, the eigenvectors pick out a few odd pages
RESTARTS = 3
LLOYD_STEPS = 12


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
    points = unit_rows(coordinates[:, : k + EXTRA_DIMENSIONS])
    if not points.any():
        return np.zeros(len(points), np.int64)
    _, labels = max((_kmeans(points, k, rng) for _ in range(RESTARTS)), key=lambda run: run[0])
    return np.unique(labels, return_inverse=True)[1]


def _orthonormal(columns: Floats) -> Floats:
    """A basis of the columns' span. Several times quicker than a QR decomposition of so tall a matrix."""
    wide = columns.astype(np.float64)
    values, rotation = np.linalg.eigh(wide.T @ wide)
    kept = values > 1e-9 * values[-1]
    basis: Floats = columns @ (rotation[:, kept] / np.sqrt(values[kept])).astype(np.float32)
    return basis


def _kmeans(points: Floats, k: int, rng: np.random.Generator) -> tuple[float, Longs]:
    centres = _spread_centres(points, k, rng)
    pointers, ones = np.arange(len(points) + 1), np.ones(len(points), np.float32)
    labels = (points @ centres.T).argmax(axis=1)
    for _ in range(LLOYD_STEPS):
        sums = csr_array((ones, labels, pointers), (len(points), len(centres))).T @ points
        before, labels = labels, (points @ unit_rows(sums).T).argmax(axis=1)
        if np.array_equal(before, labels) or not np.bincount(labels, minlength=len(centres)).all():
            labels = before
            break
    return float(np.linalg.norm(sums, axis=1).sum()), labels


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

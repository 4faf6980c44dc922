"""The paper's baselines: k-means on one view, or on a linear combination of the views' cosines."""

from collections.abc import Mapping

import numpy as np

from starsieve.kernels.compiled import Floats, Longs
from starsieve.mfrc.partition import Partition, centroids
from starsieve.mfrc.views import Matrix

MOST_ITERATIONS = 50


def first_centroids(vectors: Mapping[str, Matrix], k: int, rng: np.random.Generator) -> dict[str, Floats]:
    """Random pages, the same in every view as far as they have it."""
    order = rng.permutation(next(iter(vectors.values())).shape[0])
    chosen = {}
    for name, matrix in vectors.items():
        lacking = np.diff(matrix.indptr)[order] == 0
        chosen[name] = matrix[order[np.argsort(lacking, kind="stable")[:k]]].toarray()
    return chosen


def combine_linearly(
    vectors: Mapping[str, Matrix], weights: Mapping[str, float], k: int, rng: np.random.Generator
) -> Partition:
    centres = first_centroids(vectors, k, rng)
    labels: Longs = np.empty(0, np.int64)
    for _ in range(MOST_ITERATIONS):
        votes = {name: np.float32(weights[name]) * (matrix @ centres[name].T) for name, matrix in vectors.items()}
        before, labels = labels, np.sum(list(votes.values()), axis=0).argmax(axis=1)
        if np.array_equal(before, labels):
            break
        centres = {name: centroids(matrix, labels, k) for name, matrix in vectors.items()}
    return Partition(labels, dict(weights), votes)

"""Feature construction (section 4.1): each view sees the others as similarities to centroids and representatives."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from starsieve.kernels.compiled import Floats, Longs
from starsieve.mfrc.kmeans import first_centroids
from starsieve.mfrc.partition import Partition, centroids, unit_rows
from starsieve.mfrc.views import Matrix

ALPHA, BETA = 0.7, 0.3  # a view's own weight, and that of the others together
REPRESENTATIVE_SHARE = 0.01
MOST_REPRESENTATIVES = 200  # keeps the cost linear beyond 20,000 pages


class Iteration(NamedTuple):
    labels: dict[str, Longs]  # in each view
    result: Partition  # as the first view sees it


def construct_features(vectors: Mapping[str, Matrix], k: int, rng: np.random.Generator) -> Iterator[Iteration]:
    """Figure 3's iterations, without end."""
    centres = first_centroids(vectors, k, rng)
    first = next(iter(vectors))
    new: dict[str, Floats] = {}
    labels: dict[str, Longs] = {}
    while True:
        own = {name: matrix @ centres[name].T for name, matrix in vectors.items()}
        votes = {name: _combined(name, own[name], new, labels.get(name), k) for name in vectors}
        labels = {name: np.sum(list(votes[name].values()), axis=0).argmax(axis=1) for name in vectors}
        weights = {name: ALPHA if name == first else BETA / (len(vectors) - 1) for name in vectors}
        yield Iteration(labels, Partition(labels[first], weights, votes[first]))
        centres = {name: centroids(matrix, labels[name], k) for name, matrix in vectors.items()}
        new = {name: new_features(matrix, centres[name], labels[name]) for name, matrix in vectors.items()}


def new_features(vectors: Matrix, centres: Floats, labels: Longs) -> Floats:
    """Equation 2, in unit rows. Representatives are spread evenly over the clusters, from their cores to their rims."""
    to_centroids = vectors @ centres.T
    present = np.flatnonzero(np.diff(vectors.indptr))
    ranked = present[np.lexsort((-to_centroids[present, labels[present]], labels[present]))]
    count = min(MOST_REPRESENTATIVES, round(REPRESENTATIVE_SHARE * len(labels)), len(ranked))
    representatives = vectors[ranked[np.arange(count) * len(ranked) // max(count, 1)]]
    return unit_rows(np.hstack([to_centroids, (vectors @ representatives.T).toarray()]))


def _combined(view: str, own: Floats, new: Mapping[str, Floats], labels: Longs | None, k: int) -> dict[str, Floats]:
    """The terms of equation 4. The first iteration has no labels and no new features."""
    terms = {view: np.float32(ALPHA) * own}
    for name, features in new.items():
        if name != view and labels is not None:
            terms[name] = np.float32(BETA / (len(new) - 1)) * (features @ centroids(features, labels, k).T)
    return terms

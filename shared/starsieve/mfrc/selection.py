"""Feature selection by pseudo class (section 4.2)."""

import math
from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.special import entr

from starsieve.kernels.compiled import Floats, Longs
from starsieve.mfrc.construction import ALPHA, BETA
from starsieve.mfrc.kmeans import first_centroids
from starsieve.mfrc.partition import TINY, Partition, centroids, contingency, f_measures, one_hot, unit_rows
from starsieve.mfrc.views import Matrix

ITERATIONS = 10
SELECTED_SHARE = 0.02
FEWEST_PER_CLUSTER = 5  # 2% of a small vocabulary would be no feature at all

Shares = NDArray[np.float64]
# From p(feature, class), features by classes, and p(class), to each feature's merit.
Merit = Callable[[Shares, Shares], Shares]


def information_gain(joint: Shares, classes: Shares) -> Shares:
    """Equation 7."""

    def remaining(part: Shares) -> Shares:
        entropy: Shares = entr(part).sum(axis=1) - entr(part.sum(axis=1))
        return entropy

    gain: Shares = entr(classes).sum() - remaining(joint) - remaining(np.maximum(classes - joint, 0))
    return gain


def chi_square(joint: Shares, classes: Shares) -> Shares:
    """Equation 8, without the factor N, which changes no ranking."""
    features = joint.sum(axis=1, keepdims=True)
    spread = features * (1 - features) * classes * (1 - classes)
    mean: Shares = ((joint - features * classes) ** 2 / (spread + TINY)).mean(axis=1)
    return mean


def select_features(
    vectors: Mapping[str, Matrix], k: int, rng: np.random.Generator, merit: Merit, share: float = SELECTED_SHARE
) -> Partition:
    """The first view's combined pseudo class in the tenth iteration."""
    centres = first_centroids(vectors, k, rng)
    first = next(iter(vectors))
    for _ in range(ITERATIONS):
        confidences = match_clusters(
            {name: _confidence(matrix @ centres[name].T) for name, matrix in vectors.items()}, k
        )
        for name, matrix in vectors.items():
            weights = {other: ALPHA if other == name else BETA for other in vectors}
            votes = {other: np.float32(weights[other]) * confidences[other] for other in vectors}
            pseudo_classes = np.sum(list(votes.values()), axis=0).argmax(axis=1)  # equation 6
            selected = _selected(matrix, pseudo_classes, k, merit, share)
            centres[name] = unit_rows(centroids(matrix, confidences[name].argmax(axis=1), k) * selected)
            if name == first:
                result = Partition(pseudo_classes, weights, votes)
    return result


def _confidence(similarities: Floats) -> Floats:
    shares: Floats = similarities / (similarities.sum(axis=1, keepdims=True) + TINY)
    return shares


def match_clusters(confidences: Mapping[str, Floats], k: int) -> dict[str, Floats]:
    """Put every view's clusters in the order of the first view's, by the greatest sum of equation 5."""
    reference = next(iter(confidences.values())).argmax(axis=1)
    matched = {}
    for name, shares in confidences.items():
        table = contingency(reference, np.where(shares.any(axis=1), shares.argmax(axis=1), k), k + 1)[:k, :k]
        matched[name] = shares[:, linear_sum_assignment(f_measures(table), maximize=True)[1]]
    return matched


def _selected(vectors: Matrix, classes: Longs, k: int, merit: Merit, share: float) -> Floats:
    """1 for the best features and 0 for the others."""
    memberships = one_hot(classes, k).astype(np.float64) / len(classes)
    merits = merit(np.asarray(vectors.sign().T @ memberships), memberships.sum(axis=0))
    selected = np.zeros(len(merits), np.float32)
    selected[np.argsort(-merits, kind="stable")[: max(math.ceil(share * len(merits)), FEWEST_PER_CLUSTER * k)]] = 1
    return selected

"""Which view leads the reinforcement: the first, normally the content, unless it is no better than noise."""

from collections.abc import Sequence

import numpy as np

from starsieve.kernels.compiled import Floats
from starsieve.mfrc.views import Matrix, View, sample
from starsieve.text.weighting import ltc

SAMPLE = 180
FEWEST_TO_JUDGE = 60  # among fewer pages, even real text may look like noise
SIGNIFICANT = 2.5


def leader_first(views: Sequence[View], rng: np.random.Generator) -> Sequence[View]:
    rivals = [index for index, view in enumerate(views) if index and view.name not in ("title", "embedding")]
    if not rivals or views[0].embeddings is not None:
        return views
    sampled = sample(views, SAMPLE, rng)
    first = structure(sampled[0].shared, rng)
    if first >= SIGNIFICANT or (first > -np.inf and views[0].counts.shape[0] < FEWEST_TO_JUDGE):
        return views
    best, leader = max((structure(sampled[index].shared, rng), index) for index in rivals)
    return views if best == -np.inf else [views[leader], *views[:leader], *views[leader + 1 :]]


def structure(counts: Matrix, rng: np.random.Generator) -> float:
    """Do pages that are alike in one half of the terms tend to be alike in the other half? A z-score.

    Minus infinity if the view tells no pages apart at all.
    """
    side = rng.permutation(counts.shape[1]) % 2 == 0
    first, second = _centred_cosines(counts[:, side]), _centred_cosines(counts[:, ~side])
    spreads = np.linalg.norm(first), np.linalg.norm(second)
    if min(spreads) < 1e-3:
        return 0.0 if max(spreads) >= 1e-3 else -np.inf
    return float(np.vdot(first, second) / (spreads[0] * spreads[1]) * len(first) / np.sqrt(2))


def _centred_cosines(counts: Matrix) -> Floats:
    vectors = ltc(counts)
    cosines: Floats = (vectors @ vectors.T).toarray()
    np.fill_diagonal(cosines, (cosines.sum(axis=1) - cosines.diagonal()) / max(1, len(cosines) - 1))
    cosines -= cosines.mean(axis=0)
    cosines -= cosines.mean(axis=1, keepdims=True)
    np.fill_diagonal(cosines, 0)
    return cosines

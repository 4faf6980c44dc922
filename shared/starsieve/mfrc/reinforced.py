"""The default method: mutual reinforcement from a spectral start, with view weights learned from the data.

In every round each view learns the clusters from the joint result of the last round, and scores every page. The
leading view, normally the content, has a fixed weight. Each other view gets the weight at which its scores best
predict the leading view's: a view that is useless, or that groups the pages by something else, gets none.
"""

from collections.abc import Mapping

import numpy as np

from starsieve.kernels.compiled import Floats, Longs
from starsieve.mfrc.evidence import Evidence
from starsieve.mfrc.partition import TINY, Partition, one_hot

LEADING_WEIGHT = 3.0
PRIOR_WEIGHT = 0.5
ROUNDS = 14
SHARPENING_ROUNDS = 5  # among many clusters. Among few, rounds are cheap and the borders have further to move
MOST_SHARPENED = 32  # among more clusters, a discriminant merges the close ones
FEW_CLUSTERS = 4  # with more, their sizes count for less in it, or the large ones would swallow the small
SETTLED = 0.001  # a stage ends when no more than this share of the pages moves
LEAST_MEMBERSHIP = 0.08
LEAST_SIZE = 0.05  # of the mean size of a cluster


def reinforce(evidence: Mapping[str, Evidence], start: Longs) -> Partition:
    """The first view leads. No cluster of `start` ends up empty."""
    leading, *others = evidence
    k = int(start.max()) + 1
    labels, memberships = start, np.ascontiguousarray(one_hot(start, k).T)
    agreement = dict.fromkeys(others, 1.0)
    sharpening_rounds = ROUNDS if k <= 2 * FEW_CLUSTERS else SHARPENING_ROUNDS * (k <= MOST_SHARPENED)
    for sharpen, rounds in ((False, ROUNDS), (True, sharpening_rounds)):
        for _ in range(rounds):
            priors = np.log(memberships.mean(axis=1, keepdims=True) + TINY)
            votes = {leading: LEADING_WEIGHT * evidence[leading].scores(memberships)}
            total = votes[leading] + PRIOR_WEIGHT * priors
            verdict = softmax(total)
            for name in others:
                scores = evidence[name].scores(memberships)
                agreement[name] = _best_weight(scores, priors, verdict, agreement[name])
                votes[name] = evidence[name].trust * agreement[name] * scores
                total += votes[name]
            before = labels
            labels, memberships = _assigned(_sharpened(total, memberships) if sharpen else total, labels, memberships)
            if np.mean(before != labels) <= SETTLED:
                break
    weights = {leading: LEADING_WEIGHT} | {name: evidence[name].trust * weight for name, weight in agreement.items()}
    return Partition(labels, weights, {name: scores.T for name, scores in votes.items()})


def softmax(scores: Floats) -> Floats:
    """Over the clusters, which are the rows."""
    shares: Floats = np.exp(np.maximum(scores - scores.max(axis=0), -30))
    shares /= shares.sum(axis=0)
    return shares


def _best_weight(scores: Floats, priors: Floats, verdict: Floats, weight: float) -> float:
    """A Newton step towards the weight at which `scores` give the least cross-entropy against `verdict`."""
    expected = softmax(weight * scores + priors) * scores
    means = expected.sum(axis=0)
    slope = np.vdot(verdict, scores) - means.sum()
    curvature = np.vdot(expected, scores) - np.vdot(means, means)
    if curvature <= TINY:
        return weight if scores.any() else 0.0
    return max(0.0, weight + min(1.0, max(-1.0, float(slope / curvature))))


def _sharpened(scores: Floats, memberships: Floats) -> Floats:
    """The paper's feature construction: a page's scores for all the clusters are its new features.

    A linear discriminant on them puts each border in the gap between two clusters. Likelihoods alone put it inside
    the broader one.
    """
    features = scores - scores.mean(axis=0)
    for _ in range(2):
        sizes = memberships.sum(axis=1, keepdims=True) + TINY
        means = memberships @ features.T / sizes
        within = (features @ features.T - (sizes * means).T @ means).astype(np.float64) / features.shape[1]
        within += np.eye(len(within)) * (0.01 * within.diagonal().mean() + 1e-3)
        directions = np.linalg.solve(within, means.T).T.astype(np.float32)
        scores = directions @ features - (directions * means).sum(axis=1, keepdims=True) / 2
        scores += min(1, FEW_CLUSTERS / len(sizes)) * np.log(sizes)
        memberships = softmax(scores)
    return scores


def _assigned(scores: Floats, old_labels: Longs, old_memberships: Floats) -> tuple[Longs, Floats]:
    """New labels and memberships. A cluster that would dwindle away keeps the pages that it had."""
    k, pages = scores.shape
    memberships = softmax(scores)
    labels = memberships.argmax(axis=0)
    memberships *= memberships >= np.minimum(LEAST_MEMBERSHIP, memberships.max(axis=0))
    memberships /= memberships.sum(axis=0)
    least = np.minimum(np.bincount(old_labels, minlength=k), max(1, LEAST_SIZE * pages / k))
    while (dwindling := np.bincount(labels, minlength=k) < least).any():
        held = dwindling[old_labels]
        labels[held], memberships[:, held] = old_labels[held], old_memberships[:, held]
    return labels, memberships

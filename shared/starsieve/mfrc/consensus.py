"""The number of clusters: the one at which separate witnesses best agree on where each page belongs."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from starsieve.kernels.compiled import Floats
from starsieve.mfrc.evidence import TermEvidence
from starsieve.mfrc.partition import TINY, Partition, contingency, one_hot
from starsieve.mfrc.reinforced import LEADING_WEIGHT, PRIOR_WEIGHT
from starsieve.mfrc.views import Matrix

LADDER = (2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 32, 40, 50, 64)
PATIENCE = 3  # rungs without a better score
NEIGHBOURS = 6  # values that are tried around the best rung
HALVINGS = 3
RESOLUTION = 0.6  # the price of agreement by chance; a higher one gives more clusters
DETAIL = 0.01  # a reward for each e-fold of k: of two partitions that are about as sure, the finer tells more
CLOSE_AGREEMENT = 0.8
SHARP_FALL = 0.05


class Agreement(NamedTuple):
    """The share of pages that two witnesses put in the same cluster, and the share to expect by chance."""

    observed: float
    by_chance: float
    pages: int


class Verdict(NamedTuple):
    k: int
    score: float  # a modularity, from the agreement between halves of the leading view's terms
    between_halves: Agreement
    between_views: Agreement


class Consensus:
    def __init__(self, leading: Matrix, witnesses: Sequence[str], rng: np.random.Generator) -> None:
        self._witnesses = witnesses
        sides = rng.random((HALVINGS, leading.shape[1])) < 0.5
        self._halves = [(TermEvidence(leading[:, side]), TermEvidence(leading[:, ~side])) for side in sides]

    def on(self, partition: Partition) -> Verdict:
        k = int(partition.labels.max()) + 1
        memberships = np.ascontiguousarray(one_hot(partition.labels, k).T)
        priors = PRIOR_WEIGHT * np.log(memberships.mean(axis=1) + TINY)
        scores = [[2 * LEADING_WEIGHT * half.scores(memberships).T for half in pair] for pair in self._halves]
        halves = _agreement(np.vstack([first for first, _ in scores]), np.vstack([last for _, last in scores]), priors)
        leading = next(iter(partition.votes.values()))
        others = sum((partition.votes[name] for name in self._witnesses), np.zeros_like(leading))
        score = halves.observed - RESOLUTION * halves.by_chance + DETAIL * math.log(k)
        return Verdict(k, score, halves, _agreement(leading, others, priors))


def best_k(try_k: Callable[[int], Verdict], most: int) -> int:
    """Climb a ladder of values for k. The best score wins, unless the views agree on a partition that is surer."""
    verdicts: list[Verdict] = []
    for k in (k for k in LADDER if k <= most):
        verdicts.append(try_k(k))
        if len(verdicts) - 1 - np.argmax([verdict.score for verdict in verdicts]) >= PATIENCE:
            break
    if not verdicts:
        return 1
    best = max(verdicts, key=lambda verdict: verdict.score)
    best = _shared_by_the_views(verdicts, best) or best
    between = range(math.ceil(0.8 * best.k), min(math.floor(1.25 * best.k), most) + 1)
    nearest = sorted(set(between) - set(LADDER), key=lambda k: abs(k - best.k))[:NEIGHBOURS]
    return max([best, *(try_k(k) for k in nearest if k > 1)], key=lambda verdict: verdict.score).k


def _shared_by_the_views(verdicts: list[Verdict], best: Verdict) -> Verdict | None:
    """If the views' agreement falls sharply on the way to `best`: the finest partition on which it is still close."""
    close = [
        verdict
        for verdict in verdicts
        if verdict.k <= best.k
        and verdict.between_views.observed >= max(CLOSE_AGREEMENT, (1 + verdict.between_views.by_chance) / 2)
    ]
    for verdict in close:
        observed, _, pages = verdict.between_views
        finer = max((other.between_views.observed for other in verdicts if other.k > verdict.k), default=1)
        if observed >= max(finer + math.sqrt(0.5 / pages), best.between_halves.observed) + SHARP_FALL:
            return close[-1]
    return None


def _agreement(first: Floats, second: Floats, priors: Floats) -> Agreement:
    heard = first.any(axis=1) & second.any(axis=1)
    if not heard.any():
        return Agreement(0, 1, 1)
    votes = [(scores[heard] + priors).argmax(axis=1) for scores in (first, second)]
    shares = contingency(votes[0], votes[1], len(priors)) / heard.sum()
    return Agreement(float(shares.trace()), float(shares.sum(axis=0) @ shares.sum(axis=1)), int(heard.sum()))

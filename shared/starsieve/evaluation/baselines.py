"""The filters that the star paper compares (section 4.3.4), on TF-IDF vectors, each at any given threshold."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from starsieve.kernels.compiled import Flags, Floats, Ints, Longs, kernel
from starsieve.mfrc.partition import unit_rows
from starsieve.mfrc.views import Matrix
from starsieve.stars.offline import star_cover
from starsieve.stars.online import StarCover

CANDIDATE_STARS = 10  # the largest, among which CLUS looks for the best
CENTRE_VOTE = 0.75
THETA_KEEPS = 0.95  # of the examples
THETA_WIDTH = 4  # at most this many training documents pass theta for each example
MOST_VERTICES = 8000  # bounds STAR's table of similarities
ROUNDING = 1e-6  # so that a document exactly at a threshold passes it


@dataclass(frozen=True)
class Task:
    """One topic. Rows before `start` are for training, and the methods give the later rows that they deliver."""

    vectors: Matrix
    start: int
    examples: Matrix
    relevant: Flags  # by row
    confirmed: Flags  # by row: if it is delivered, the reader will say that it is relevant
    fully_judged: bool  # whether the methods may see the labels of all the training rows

    @cached_property
    def similarities(self) -> Floats:
        return (self.examples @ self.examples.T).toarray()

    @property
    def spread(self) -> tuple[float, float]:
        """The mean and standard deviation of the similarities among the examples."""
        pairs = self.similarities[np.triu_indices(len(self.similarities), 1)]
        return (float(pairs.mean()), float(pairs.std())) if len(pairs) else (1.0, 0.0)

    @property
    def centroid(self) -> Floats:
        return unit_rows(self.examples.sum(axis=0)[None])[0]  # type: ignore[no-any-return]

    def stars(self, sigma: float) -> tuple[Longs, Flags]:
        """The examples' star centres, largest first, and which examples each star holds."""
        near = self.similarities >= sigma - ROUNDING
        np.fill_diagonal(near, True)
        centres = np.flatnonzero(star_cover(_adjacency(near)))
        centres = centres[np.argsort(-near[centres].sum(axis=1), kind="stable")]
        return centres, near[centres]


Method = Callable[[float], Longs]


def cent(task: Task, moving: bool) -> Method:
    """Around the centroid of the examples."""
    return lambda threshold: _around(task, task.examples.sum(axis=0), threshold, moving)


def clus(task: Task, moving: bool) -> Method:
    """Around the centroid of the best star of examples: that of the highest F in training, or else the largest."""
    training, relevant = task.vectors[: task.start], task.relevant[: task.start]

    def deliver(threshold: float) -> Longs:
        sums = (task.examples.T @ task.stars(threshold)[1][:CANDIDATE_STARS].T.astype(np.float32)).T
        best = 0
        if task.fully_judged:
            taken = training @ unit_rows(sums).T >= threshold
            best = int((taken[relevant].sum(axis=0) / (taken.sum(axis=0) + relevant.sum())).argmax())
        return _around(task, sums[best].copy(), threshold, moving)

    return deliver


def near_any_centre(task: Task) -> Method:
    """The experiment behind figure 3 (section 4.3.3)."""
    similarities = (task.examples @ task.vectors[task.start :].T).tocsr()

    def deliver(threshold: float) -> Longs:
        to_centres = similarities[task.stars(threshold)[0]]
        return task.start + np.unique(to_centres.indices[to_centres.data >= threshold - ROUNDING]).astype(np.int64)

    return deliver


def star(task: Task) -> Method:
    """Section 4.2 with a fixed theta, a graph that forgets nothing, and a judgement of every training document."""
    rows = _within_theta(task)
    similarities = (task.vectors[rows] @ task.vectors[rows].T).toarray()
    trained = int((rows < task.start).sum())

    def deliver(sigma: float) -> Longs:
        near = similarities >= sigma - ROUNDING
        cover = StarCover.of(_adjacency(near[:trained, :trained]))
        tags = task.relevant[rows] & (rows < task.start)
        delivered = []
        for vertex in range(trained, len(rows)):
            neighbours = np.flatnonzero(near[vertex, :vertex])
            cover.insert(neighbours)
            if cover.is_centre(vertex):
                wanted = len(neighbours) > 0 and tags[neighbours].mean() >= CENTRE_VOTE
            else:
                centres = cover.centres()
                wanted = tags[centres[near[vertex, centres]]].all()
            if wanted:
                delivered.append(rows[vertex])
                tags[vertex] = task.confirmed[rows[vertex]]
        return np.array(delivered, np.int64)

    return deliver


def _within_theta(task: Task) -> Longs:
    """The paper gives no formula for theta. This one keeps nearly all the examples, unless that lets in a flood."""
    closeness = task.vectors @ task.centroid
    training = np.sort(closeness[: task.start])[::-1]
    theta = max(
        np.quantile(task.examples @ task.centroid, 1 - THETA_KEEPS, method="lower") * _without_itself(task),
        training[min(THETA_WIDTH * task.examples.shape[0], len(training) - 1)],
    )
    passing = np.flatnonzero(closeness >= theta - ROUNDING)
    return np.sort(passing[np.argsort(-closeness[passing], kind="stable")[:MOST_VERTICES]])


def _without_itself(task: Task) -> float:
    """An example is close to the centroid partly because it is in it. The share of its closeness that is not."""
    return float(1 - task.similarities.trace() / max(task.similarities.sum(), ROUNDING))


def _adjacency(near: Flags) -> "csr_array[np.bool_]":
    return csr_array(near & ~np.eye(len(near), dtype=np.bool_))


def _around(task: Task, total: Floats, threshold: float, moving: bool) -> Longs:
    rows = task.vectors
    delivered = np.zeros(rows.shape[0], np.bool_)
    _filter(rows.indptr, rows.indices, rows.data, task.start, total, threshold, task.confirmed & moving, delivered)
    return np.flatnonzero(delivered)


@kernel
def _filter(
    pointers: Ints,
    terms: Ints,
    weights: Floats,
    start: int,
    total: Floats,
    threshold: float,
    joins: Flags,
    delivered: Flags,
) -> None:
    """Deliver what lies near `total`, a sum of unit vectors, to which the deliveries that `joins` marks are added."""
    square = 0.0
    for weight in total:
        square += weight * weight
    for row in range(start, len(delivered)):
        product = 0.0
        for at in range(pointers[row], pointers[row + 1]):
            product += weights[at] * total[terms[at]]
        delivered[row] = product > 0 and product >= (threshold - ROUNDING) * np.sqrt(square)
        if delivered[row] and joins[row]:
            square += 2 * product + 1
            for at in range(pointers[row], pointers[row + 1]):
                total[terms[at]] += weights[at]

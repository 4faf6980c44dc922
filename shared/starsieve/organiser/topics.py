"""From stars to topics that a person can read: few, distinct, and with every document filed once."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack

from starsieve.compiled import Floats, Longs
from starsieve.organiser.collection import Vectors
from starsieve.organiser.graph import StarGraph, similarities

OTHER = 0  # the number of the documents that resemble no topic; topics count from 1
MOST_TOPICS = 16
STARS_TRIED = 48
LEAST_SHARE = 0.004  # of a graph, for a star to found a topic
ALIKE = 0.5  # a star whose centroid is this close to a topic's is the same subject
SETTLING_ROUNDS = 4
RESOLUTION = 1.5  # plain modularity is as content with three sprawling topics as with a dozen clear ones
LEAST_SIGMA = 0.02
MOST_SIGMA = 0.999  # rounding can leave identical documents just short of 1
SIGMA_STEP = 1.1  # the least rise from one level to the next
EDGE_SHARES = np.geomspace(0.002, 0.5, 10)  # of all pairs: each is a sigma to try


def sums_of(vectors: Vectors, groups: Sequence[Longs]) -> Vectors:
    starts = np.cumsum([0, *map(len, groups)], dtype=np.int32)
    rows = np.concatenate([np.empty(0, np.int32), *groups], dtype=np.int32)
    return csr_array((np.ones(len(rows), np.float32), rows, starts), (len(groups), vectors.shape[0])) @ vectors


def unit(sums: Vectors) -> Vectors:
    return csr_array(diags_array(1 / np.maximum(np.sqrt(sums.multiply(sums).sum(axis=1)), 1e-9)) @ sums)


def nearest(documents: Vectors, sums: Vectors, sigma: float) -> Longs:
    """The topic of each document, where row n of `sums` belongs to topic n."""
    closeness = (documents @ unit(sums).T).toarray()
    closeness[:, OTHER] = sigma / 2
    numbers: Longs = closeness.argmax(axis=1)
    return numbers


def groups_of(rows: Longs, numbers: Longs, count: int) -> list[Longs]:
    return [rows[numbers == number] for number in range(count)]


def founders(vectors: Vectors, stars: Sequence[Longs], sums: Vectors, least: int) -> list[Longs]:
    """The stars, largest first, that are about something which neither a topic nor a larger star is about."""
    stars = [star for star in stars[:STARS_TRIED] if len(star) >= least]
    centroids = unit(vstack([sums, sums_of(vectors, stars)], format="csr"))
    alike = (centroids @ centroids.T).toarray() >= ALIKE
    taken = list(range(1, sums.shape[0]))
    for index in range(sums.shape[0], len(alike)):
        if not alike[index, taken].any():
            taken.append(index)
    return [stars[index - sums.shape[0]] for index in taken[sums.shape[0] - 1 :]]


def least_star(documents: int) -> int:
    return max(2, round(LEAST_SHARE * documents))


def best_cover(vectors: Vectors, rows: Longs, above: float) -> tuple[StarGraph, Vectors]:
    """Try sigmas from `above` up, and keep the one whose topics divide the graph best. Gives their sums too."""
    cosines = similarities(vectors, rows)
    pairs = cosines[:: max(1, len(rows) // 500)]
    sigmas = np.quantile(pairs, 1 - EDGE_SHARES) if pairs.size else np.zeros(1)
    weights = np.square(cosines)  # so that a few strong likenesses count for more than many faint ones
    outcomes = []
    for sigma in np.unique(sigmas.clip(max(above, LEAST_SIGMA), MOST_SIGMA)).tolist():
        graph = StarGraph(rows, cosines, sigma)
        numbers, sums = _settle(vectors, rows, graph)
        outcomes.append((round(_modularity(weights, numbers), 3), graph, sums))
    _, graph, sums = max(outcomes, key=lambda outcome: outcome[0])
    return graph, sums


def _settle(vectors: Vectors, rows: Longs, graph: StarGraph) -> tuple[Longs, Vectors]:
    nothing = np.empty(0, np.int64)
    stars = founders(vectors, graph.stars(), sums_of(vectors, [nothing]), least_star(len(rows)))[:MOST_TOPICS]
    sums, documents = sums_of(vectors, [nothing, *stars]), vectors[rows]
    for _ in range(SETTLING_ROUNDS):
        numbers = nearest(documents, sums, graph.sigma)
        sums = sums_of(vectors, groups_of(rows, numbers, sums.shape[0]))
    return numbers, sums


def _modularity(weights: Floats, numbers: Longs) -> float:
    """The share of weight that lies within topics, less the share that would by chance."""
    topics = (numbers[:, None] == np.arange(1, numbers.max(initial=0) + 1)).astype(np.float32)
    pull = weights @ topics / max(float(weights.sum()), 1e-9)
    return float((pull * topics).sum() - RESOLUTION * np.square(pull.sum(axis=0)).sum())

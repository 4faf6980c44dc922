"""From stars to topics that a person can read: few, distinct, and with every document filed once."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, vstack

from starsieve.kernels.compiled import Floats, Longs
from starsieve.organiser.collection import Vectors
from starsieve.organiser.graph import StarGraph, similarities

OTHER = 0  # the number of the documents that resemble no topic; topics count from 1
MOST_TOPICS = 16
STARS_TRIED = 48
LEAST_SHARE = 0.004  # of a graph, for a star to found a topic
ALIKE = 0.4  # a star whose centroid is this close to a topic's is the same subject
SETTLING_ROUNDS = 4
RESOLUTION = 0.15  # added for each tenfold in size: plain modularity is as content with 3 sprawling topics as with 12
LEAST_SIGMA = 0.02
MOST_SIGMA = 0.999  # rounding can leave identical documents just short of 1
SIGMA_STEP = 1.1  # the least rise from one level to the next
EDGE_SHARES = np.geomspace(0.002, 0.5, 10)  # of all pairs: each is a sigma to try


def sums_of(vectors: Vectors, groups: Sequence[Longs]) -> Vectors:
    starts = np.cumsum([0, *map(len, groups)], dtype=np.int32)
    rows = np.concatenate([np.empty(0, np.int32), *groups], dtype=np.int32)
    return csr_array((np.ones(len(rows), np.float32), rows, starts), (len(groups), vectors.shape[0])) @ vectors


def unit(sums: Vectors) -> Vectors:
    rows = np.repeat(np.arange(sums.shape[0]), np.diff(sums.indptr))
    lengths = np.sqrt(np.bincount(rows, np.square(sums.data))).astype(np.float32)
    return csr_array((sums.data / np.maximum(lengths[rows], 1e-9), sums.indices, sums.indptr), sums.shape)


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
    documents = _own_terms(vectors[rows])
    cosines = similarities(vectors, rows)
    pairs = cosines[:: max(1, len(rows) // 500)]
    sigmas = np.quantile(pairs, 1 - EDGE_SHARES) if pairs.size else np.zeros(1)
    outcomes = []
    for sigma in np.unique(sigmas.clip(max(above, LEAST_SIGMA), MOST_SIGMA)).tolist():
        numbers = _settle(documents, StarGraph(np.arange(len(rows)), cosines, sigma))
        outcomes.append((round(_modularity(cosines, numbers), 3), sigma, numbers))
    _, sigma, numbers = max(outcomes, key=lambda outcome: outcome[:2])
    return StarGraph(rows, cosines, sigma), sums_of(vectors, groups_of(rows, numbers, numbers.max(initial=0) + 1))


def _own_terms(documents: Vectors) -> Vectors:
    """Without the columns that none of them uses, which would slow every product."""
    terms, columns = np.unique(documents.indices, return_inverse=True)
    return csr_array((documents.data, columns, documents.indptr), (documents.shape[0], len(terms)))


def _settle(documents: Vectors, graph: StarGraph) -> Longs:
    """The largest distinct stars found the topics; then each document goes to the closest, a few times over."""
    rows, nothing = np.arange(documents.shape[0]), np.empty(0, np.int64)
    stars = founders(documents, graph.stars(), sums_of(documents, [nothing]), least_star(len(rows)))[:MOST_TOPICS]
    numbers = nearest(documents, sums_of(documents, [nothing, *stars]), graph.sigma)
    for _ in range(SETTLING_ROUNDS):
        before = numbers
        numbers = nearest(documents, sums_of(documents, groups_of(rows, numbers, len(stars) + 1)), graph.sigma)
        if np.array_equal(numbers, before):
            break
    return numbers


def _modularity(weights: Floats, numbers: Longs) -> float:
    """The share of weight that lies within topics, less the share that would by chance."""
    topics = (numbers[:, None] == np.arange(1, numbers.max(initial=0) + 1)).astype(np.float32)
    pull = weights @ topics / max(float(weights.sum()), 1e-9)
    resolution = 1 + RESOLUTION * np.log10(max(1, len(numbers)))
    return float((pull * topics).sum() - resolution * np.square(pull.sum(axis=0)).sum())

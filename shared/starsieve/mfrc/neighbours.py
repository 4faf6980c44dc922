"""The graph of each page's nearest pages, and the number of communities in it."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array

from starsieve.kernels.compiled import Floats, Ints, Longs, kernel
from starsieve.mfrc.partition import TINY, one_hot
from starsieve.mfrc.views import Matrix

PAGES_AT_ONCE = 256
CLOSE_TIES = 0.18  # links between two clusters, against those inside them
PARSIMONY = 0.007  # the modularity that e times as many clusters must add: about its noise from run to run
STRAY_PAGES = 4  # a merger may cost as much modularity as so many misplaced pages would


def neighbours(points: Floats) -> Matrix:
    """Pages by pages: ones at each page itself and at its nearest, of which there are about half the root of all."""
    count = 3 + int(np.sqrt(len(points)) / 2)
    nearest, cosines = np.zeros((len(points), count), np.int32), np.zeros((len(points), count), np.float32)
    for first in range(0, len(points), PAGES_AT_ONCE):
        rows = slice(first, first + PAGES_AT_ONCE)
        _keep_highest(points[rows] @ points.T, nearest[rows], cosines[rows])
    pages, places = np.nonzero(cosines)
    return csr_array((np.ones(len(pages), np.float32), (pages, nearest[pages, places])), (len(points),) * 2)


def count_communities(graph: Matrix, partitions: Iterable[Longs]) -> int:
    """Mend each of the partitions, and take the one of the highest modularity."""
    mended = (_rejoined(_links(graph, labels), graph.shape[0]) for labels in partitions)
    return len(max(mended, key=lambda links: _modularity(links) - PARSIMONY * np.log(len(links))))


def _rejoined(links: Floats, pages: int) -> Floats:
    """Join what was cut out of one community. To merge whatever raises the modularity would lose small communities."""
    while len(links) > 1:
        shares, inner = links.sum(axis=0), np.sqrt(links.diagonal()) + TINY
        gains = 2 * (links - np.outer(shares, shares))
        ties = np.triu(links / np.outer(inner, inner), 1) * (gains > -STRAY_PAGES / pages)
        if ties.max() < CLOSE_TIES:
            break
        kept, merged = np.unravel_index(ties.argmax(), ties.shape)
        links[kept] += links[merged]
        links[:, kept] += links[:, merged]
        links = np.delete(np.delete(links, merged, 0), merged, 1)
    return links


def _links(graph: Matrix, labels: Longs) -> Floats:
    """The share of all links between each two clusters. Two pages are linked by the neighbours that they share."""
    sums = graph.T @ one_hot(labels, int(labels.max()) + 1)
    degrees = sums.sum(axis=1)
    links: Floats = sums.T @ (sums / np.maximum(degrees, 1)[:, None]) / max(degrees.sum(), 1)
    return links


def _modularity(links: Floats) -> float:
    """Newman's: the share of the links that stay in a cluster, beyond chance."""
    return float(links.trace() - (links.sum(axis=0) ** 2).sum())


@kernel
def _keep_highest(cosines: Floats, columns: Ints, highest: Floats) -> None:
    last = highest.shape[1] - 1
    for row in range(len(cosines)):
        least = highest[row, last]
        for column in range(cosines.shape[1]):
            if cosines[row, column] > least:
                at = last
                while at and highest[row, at - 1] < cosines[row, column]:
                    highest[row, at], columns[row, at] = highest[row, at - 1], columns[row, at - 1]
                    at -= 1
                highest[row, at], columns[row, at] = cosines[row, column], column
                least = highest[row, last]

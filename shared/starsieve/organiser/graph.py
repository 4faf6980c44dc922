"""The thresholded similarity graph of one level, and its star cover."""

import numpy as np
from scipy.sparse import csr_array

from starsieve.kernels.compiled import Floats, Longs
from starsieve.organiser.collection import Vectors
from starsieve.stars.online import StarCover

# The stars of a larger level are found in a sample, so cost grows with the documents and not with their square.
VERTICES = 2500


def sample(rows: Longs) -> Longs:
    return np.random.default_rng(0).permutation(rows)[:VERTICES] if len(rows) > VERTICES else rows


def similarities(vectors: Vectors, rows: Longs) -> Floats:
    """Cosines between all pairs, with zeros on the diagonal."""
    chosen = vectors[rows]
    cosines: Floats = (chosen @ chosen.T).toarray()
    np.fill_diagonal(cosines, 0)
    return cosines


class StarGraph:
    """Joins the documents whose similarity is at least sigma."""

    def __init__(self, rows: Longs, cosines: Floats, sigma: float) -> None:
        self.sigma = sigma
        self.cover = StarCover.of(csr_array(cosines >= sigma))
        self._rows = rows.tolist()  # by vertex
        self._vertices = {row: vertex for vertex, row in enumerate(self._rows)}  # oldest first

    @property
    def worn(self) -> bool:
        """Vertex numbers are not used twice, so a cover that has seen many is better made again."""
        return len(self._rows) > 3 * VERTICES

    def insert(self, vectors: Vectors, rows: Longs) -> None:
        """By the on-line algorithm. In a full graph the oldest vertex makes room."""
        held = np.array([*self._vertices, *rows], np.int64)
        vertices = np.array([*self._vertices.values(), *range(len(self._rows), len(self._rows) + len(rows))], np.int64)
        joined = (vectors[held] @ vectors[rows].T).toarray() >= self.sigma
        for column, row in enumerate(rows.tolist()):
            earlier = len(self._vertices)
            self._vertices[row] = self.cover.insert(vertices[:earlier][joined[:earlier, column]])
            self._rows.append(row)
        self.delete(held[:-VERTICES])

    def delete(self, rows: Longs) -> None:
        for row in self._vertices.keys() & rows.tolist():
            self.cover.delete(self._vertices.pop(row))

    def stars(self, around: Longs | None = None) -> list[Longs]:
        """The rows of each star, largest star first: all of them, or those that hold one of the given rows."""
        if around is None:
            centres = self.cover.centres().tolist()
        else:
            centres = sorted({self.cover.centre_of(self._vertices[row]) for row in around if row in self._vertices})
        rows = np.array(self._rows, np.int64)
        return sorted((rows[[centre, *self.cover.neighbours(centre)]] for centre in centres), key=len, reverse=True)

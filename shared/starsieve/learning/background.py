"""Ordinary traffic, against which a profile learns and by which its scores are measured."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from starsieve.kernels.compiled import Floats, Ints, Longs
from starsieve.kernels.hashing import MISSING, HashTable
from starsieve.stream.vectors import Vectors


class Matrix(NamedTuple):
    """Documents as sparse rows over numbered terms, with their embeddings."""

    starts: Longs
    columns: Ints
    weights: Floats
    embeddings: NDArray[np.int8]


def matrix_of(vectors: Vectors, columns: Longs) -> Matrix:
    starts = np.append(vectors.documents["start"], len(vectors.entries))
    embeddings = np.ascontiguousarray(vectors.documents["embedding"])
    return Matrix(starts, columns.astype(np.int32), vectors.entries["weight"].copy(), embeddings)


class Background:
    """The stream's sample, as it stands between two boundaries."""

    def __init__(self, vectors: Vectors) -> None:
        self.vectors, self.size = vectors, len(vectors.documents)
        order = np.sort(
            vectors.entries["term"].astype(np.uint64) << 32 | np.arange(len(vectors.entries), dtype=np.uint64)
        )
        terms, order = (order >> 32).astype(np.int64), (order & 0xFFFFFFFF).astype(np.int64)
        is_first = np.diff(terms, prepend=-1) != 0
        self.terms, columns = terms[is_first], np.empty(len(order), np.int64)
        columns[order] = is_first.cumsum() - 1
        self.rows = matrix_of(vectors, columns)
        documents = np.repeat(np.arange(self.size, dtype=np.int32), vectors.documents["size"])
        starts = np.append(np.flatnonzero(is_first), len(order))
        self.by_term = Matrix(starts, documents[order], self.rows.weights[order], self.rows.embeddings)
        self.mean = (np.bincount(columns, self.rows.weights, len(self.terms)) / max(self.size, 32)).astype(np.float32)
        self.mean_size = len(order) / max(self.size, 1)
        self._columns, self._documents = HashTable(), HashTable()
        self._columns.put(self.terms, np.arange(len(self.terms)))
        self._documents.put(vectors.documents["key"].copy(), np.arange(self.size))

    def number(self, terms: Longs) -> tuple[Longs, Longs]:
        """The column of each term, and the terms that get new columns, which follow those of the sample."""
        columns = self._columns.get(terms)
        unseen = columns == MISSING
        new, numbers = np.unique(terms[unseen], return_inverse=True)
        columns[unseen] = len(self.terms) + numbers
        return columns, new

    def rows_of(self, keys: Longs) -> Longs:
        """MISSING for a document that is not in the sample."""
        return self._documents.get(keys)

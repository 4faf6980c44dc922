"""The documents of one fit: the stream's sample, then the profile's lessons.

Every scorer is a weighted sum of these rows. So a row's own share can be taken out of its score, and the scores of
the very documents that taught it say how it will rank new ones.
"""

import math

import numpy as np
from numpy.typing import NDArray

from starsieve.kernels.compiled import Floats, Longs, kernel, sum_of_products
from starsieve.kernels.hashing import MISSING
from starsieve.learning.background import Background, Matrix, matrix_of
from starsieve.stream.vectors import Vectors, closeness
from starsieve.text.records import DIMENSIONS, EMBEDDING_LENGTH


@kernel
def length_of(vector: Floats) -> float:
    return max(math.sqrt(sum_of_products(vector, vector)), 1e-9)


@kernel
def round_to_bytes(direction: Floats, unit: NDArray[np.int8]) -> float:
    """Fill in the direction as an embedding, and give its length."""
    length = length_of(direction)
    for k in range(DIMENSIONS):
        unit[k] = min(max(np.rint(direction[k] * (EMBEDDING_LENGTH / length)), -127), 127)
    return length


class Rows:
    """Arrays of `shares` have an item for each row, and arrays of `weights` one for each column."""

    def __init__(self, background: Background, lessons: Vectors, keyword_terms: Longs) -> None:
        self.background, self.sample = background, background.size
        columns, new = background.number(np.append(lessons.entries["term"], keyword_terms).astype(np.int64))
        self.lessons, self.keyword_columns = (
            matrix_of(lessons, columns[: len(lessons.entries)]),
            columns[len(lessons.entries) :],
        )
        self.terms, self.count = np.append(background.terms, new), background.size + len(lessons.documents)
        twins = background.rows_of(lessons.documents["key"].copy())
        self.twins, self._originals = twins[twins != MISSING], background.size + np.flatnonzero(twins != MISSING)

    def sum_of_terms(self, shares: Floats) -> Floats:
        weights = np.zeros(len(self.terms), np.float32)
        _add_terms(self.background.rows, shares[: self.sample], weights)
        _add_terms(self.lessons, shares[self.sample :], weights)
        return weights

    def sum_of_embeddings(self, shares: Floats) -> Floats:
        total = np.zeros(DIMENSIONS, np.float32)
        _add_embeddings(self.background.rows.embeddings, shares[: self.sample], total)
        _add_embeddings(self.lessons.embeddings, shares[self.sample :], total)
        return total

    def term_scores(self, columns: Longs, weights: Floats, shares: Floats) -> Floats:
        """By these columns alone, with a weight for each."""
        scores, spread = np.zeros(self.count, np.float32), np.zeros(len(self.terms), np.float32)
        spread[columns] = weights
        _score_terms(self.background.by_term, self.lessons, columns, spread, shares, scores)
        scores[self.twins] = scores[self._originals]
        return scores

    def embedding_scores(self, direction: Floats, shares: Floats) -> Floats:
        scores, unit = np.empty(self.count, np.float32), np.empty(DIMENSIONS, np.int8)
        length = round_to_bytes(direction, unit)
        _score_embeddings(self.background.rows.embeddings, unit, length, shares[: self.sample], scores[: self.sample])
        _score_embeddings(self.lessons.embeddings, unit, length, shares[self.sample :], scores[self.sample :])
        scores[self.twins] = scores[self._originals]
        return scores


@kernel
def _add_terms(matrix: Matrix, shares: Floats, weights: Floats) -> None:
    for row in range(len(shares)):
        if shares[row]:
            for i in range(matrix.starts[row], matrix.starts[row + 1]):
                weights[np.uint32(matrix.columns[i])] += shares[row] * matrix.weights[i]


@kernel
def _add_embeddings(embeddings: NDArray[np.int8], shares: Floats, total: Floats) -> None:
    for row in range(len(shares)):
        if shares[row]:
            share, embedding = shares[row] / np.float32(EMBEDDING_LENGTH), embeddings[row]
            for k in range(DIMENSIONS):
                total[k] += share * np.float32(embedding[k])


@kernel
def _score_terms(
    by_term: Matrix, lessons: Matrix, columns: Longs, weights: Floats, shares: Floats, scores: Floats
) -> None:
    for column in columns:
        if column < len(by_term.starts) - 1:
            for i in range(by_term.starts[column], by_term.starts[column + 1]):
                row, own = np.uint32(by_term.columns[i]), by_term.weights[i]
                scores[row] += own * (weights[column] - shares[row] * own)
    first = len(by_term.embeddings)
    for lesson in range(len(lessons.embeddings)):
        total = np.float32(0)
        for i in range(lessons.starts[lesson], lessons.starts[lesson + 1]):
            own, weight = lessons.weights[i], weights[np.uint32(lessons.columns[i])]
            total += own * (weight - shares[first + lesson] * own) * np.float32(weight != 0)
        scores[first + lesson] = total


@kernel
def _score_embeddings(
    embeddings: NDArray[np.int8], unit: NDArray[np.int8], length: float, shares: Floats, scores: Floats
) -> None:
    for row in range(len(embeddings)):
        scores[row] = closeness(embeddings[row], unit) * length
        if shares[row]:
            scores[row] -= shares[row] * closeness(embeddings[row], embeddings[row])

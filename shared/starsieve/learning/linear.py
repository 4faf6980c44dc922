"""A linear classifier over terms and embeddings: smoothed hinge loss, solved by dual coordinate descent."""

from typing import NamedTuple

import numpy as np

from starsieve.kernels.compiled import Floats, Longs, Records, kernel, step, sum_of_products
from starsieve.learning.background import Matrix
from starsieve.learning.rows import Rows
from starsieve.matching.layout import TERM
from starsieve.text.records import DIMENSIONS, EMBEDDING_LENGTH

EPOCHS = 2
SMOOTHING = 1.0
FIRST_BIAS = -1.2  # so that the model need not spend its weights on saying that most documents are irrelevant
EMBEDDING_WEIGHT = 0.7  # the length of a document's embedding, beside the unit length of its terms
BIAS_WEIGHT = 0.8
# The table of a profile with few lessons is small: reading it is much of what a candidate costs.
FIRST_PLACES, PLACES_PER_LESSON, LARGEST_TABLE = 100, 16, 2**15


class Linear(NamedTuple):
    table: Records  # a hash table of terms
    direction: Floats
    bias: float
    scores: Floats  # of each row, without its own share


def fit_linear(rows: Rows, costs: Floats, weights: Floats, direction: Floats) -> Linear:
    """A row's cost carries the sign of its label. The solution stays near the given weights and direction."""
    dense = np.zeros(DIMENSIONS + 1, np.float32)  # the direction, then the bias
    dense[:DIMENSIONS], dense[DIMENSIONS] = direction * EMBEDDING_WEIGHT**2, FIRST_BIAS
    taught = np.flatnonzero(costs)
    order = taught[np.arange(len(taught)) * 1_000_003 % max(len(taught), 1)]  # a prime stride mixes the classes
    alphas = np.zeros_like(costs)
    _solve(rows.background.rows, rows.lessons, costs, order, alphas, weights, dense, EMBEDDING_WEIGHT**2)

    places = FIRST_PLACES + min(2 * len(rows.lessons.columns), (rows.count - rows.sample) ** 2 * PLACES_PER_LESSON)
    columns = np.full(min(1 << places.bit_length(), LARGEST_TABLE), -1)
    _keep_heaviest(rows.terms, weights, columns, np.zeros(len(columns), np.float32))
    table, used = np.zeros(len(columns), TERM), columns >= 0
    columns = columns[used]
    table["term"][used], table["weight"][used] = rows.terms[columns], weights[columns]
    shares, bias = np.copysign(alphas, costs), float(dense[DIMENSIONS])
    scores = rows.term_scores(columns, weights[columns], shares) + np.float32(bias)
    scores += rows.embedding_scores(dense[:DIMENSIONS], shares * np.float32(EMBEDDING_WEIGHT**2))
    return Linear(table, dense[:DIMENSIONS], bias, scores)


@step
def _improve(matrix: Matrix, row: int, cost: float, alpha: float, weights: Floats, dense: Floats, gain: float) -> float:
    """One coordinate step. Gives the row's new dual weight."""
    start, end = matrix.starts[row], matrix.starts[row + 1]
    columns, values, embedding = matrix.columns[start:end], matrix.weights[start:end], matrix.embeddings[row]
    margin = np.float32(0)
    for i in range(len(columns)):
        margin += weights[np.uint32(columns[i])] * values[i]
    margin += sum_of_products(embedding, dense) / EMBEDDING_LENGTH + dense[DIMENSIONS]
    sign, limit = (1.0, cost) if cost > 0 else (-1.0, -cost)
    curvature = 1 + gain + BIAS_WEIGHT**2 + SMOOTHING / limit
    better = min(max(alpha + (1 - sign * margin - SMOOTHING * alpha / limit) / curvature, 0.0), limit)
    change = np.float32(sign * (better - alpha))
    if change != 0:
        for i in range(len(columns)):
            weights[np.uint32(columns[i])] += change * values[i]
        dense_change = np.float32(change * gain / EMBEDDING_LENGTH)
        for k in range(DIMENSIONS):
            dense[k] += dense_change * np.float32(embedding[k])
        dense[DIMENSIONS] += change * BIAS_WEIGHT**2
    return better


@kernel
def _solve(
    sample: Matrix,
    lessons: Matrix,
    costs: Floats,
    order: Longs,
    alphas: Floats,
    weights: Floats,
    dense: Floats,
    gain: float,
) -> None:
    first = len(sample.embeddings)
    for _ in range(EPOCHS):
        for row in order:
            matrix, at = (sample, row) if row < first else (lessons, row - first)
            alphas[row] = _improve(matrix, at, costs[row], alphas[row], weights, dense, gain)


@kernel
def _keep_heaviest(terms: Longs, weights: Floats, places: Longs, heaviest: Floats) -> None:
    """Each place of the hash table keeps the heaviest of the columns that fall on it, which also prunes the model."""
    for column in range(len(terms)):
        place = np.uint64(terms[column] & (len(places) - 1))
        if abs(weights[column]) > heaviest[place]:
            places[place], heaviest[place] = column, abs(weights[column])

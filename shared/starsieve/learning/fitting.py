"""Learn a profile's scorers from its keywords, its lessons, and the traffic that ranks highest by those.

A fit starts from nothing each time, so a judgement that was taken back leaves no trace in it.
"""

import math
from typing import NamedTuple

import numpy as np

from starsieve.kernels.compiled import Floats, Longs, Records
from starsieve.learning.keywords import Weighed
from starsieve.learning.lessons import Lessons
from starsieve.learning.linear import fit_linear
from starsieve.learning.rows import Rows, length_of
from starsieve.matching import layout
from starsieve.matching.layout import (
    BROAD,
    KEYWORD_CLOSENESS,
    KEYWORDS,
    LINEAR,
    LINEAR_START,
    MIDDLE,
    NARROW,
    QUERY,
    QUERY_CLOSENESS,
    TERM,
)
from starsieve.text.records import DIMENSIONS, FAMILY

# Rocchio's weights, beside 1 for the relevant documents and for what the traffic suggests.
KEYWORD_WEIGHT, REJECTED_WEIGHT = 1.4, 0.4
KEYWORD_TRUST = 8  # relevant documents, by which the keywords' weight has halved
GUESS_TRUST = 4  # and those by which the weight of the traffic's suggestions has
TERM_WEIGHT = 1.0  # of the cosine in the first ranking, beside the closeness
SUGGESTED_TERMS, SUGGESTED_DIRECTION = 0.45, 0.5
QUERY_TERMS = (32, 16, 400)  # at first, for each relevant document, and at most: short queries keep the index fast
BREADTHS = (0.005, 0.03, 0.12)  # the shares of the traffic that pseudo-relevance feedback takes for relevant
# The linear model's costs, beside 1 for a judgement: of all guesses together, and of a document of ordinary traffic.
GUESS_COST, TRAFFIC_COST = 3.0, 0.1
TRAFFIC_ROWS = (128, 6, 700)  # at first, for each lesson, and at most: a share stands in for it all


class Fit(NamedTuple):
    query: Records
    table: Records
    bias: float
    directions: Floats
    scores: Floats  # of each row by each scorer, without the row's own share; the last two are not yet filled in


class _Sum(NamedTuple):
    """A sum of rows, and each row's share in it."""

    vector: Floats
    shares: Floats

    def plus(self, other: "_Sum", length: float) -> "_Sum":
        scale = np.float32(length / length_of(other.vector))
        return _Sum(self.vector + scale * other.vector, self.shares + scale * other.shares)

    def unit(self) -> "_Sum":
        scale = np.float32(1 / length_of(self.vector))
        return _Sum(scale * self.vector, scale * self.shares)


def fit(rows: Rows, keywords: Weighed, lessons: Lessons) -> Fit:
    none, labels = np.zeros((2, rows.count), np.float32)
    labels[rows.sample :] = lessons.weights
    relevant, rejected = float(np.maximum(lessons.weights, 0).sum()), float(np.maximum(-lessons.weights, 0).sum())
    scores = np.zeros((layout.SCORES, rows.count), np.float32)
    directions = np.zeros((layout.DIRECTIONS, DIMENSIONS), np.float32)

    forms = keywords.rows["kind"] != FAMILY
    columns, weights = rows.keyword_columns[forms], keywords.rows["weight"][forms]
    commonest = columns[keywords.commonest[forms]], weights[keywords.commonest[forms]]
    scores[KEYWORDS], scores[KEYWORD_CLOSENESS] = (
        rows.term_scores(*commonest, none),
        rows.embedding_scores(keywords.direction, none),
    )
    directions[KEYWORD_CLOSENESS] = keywords.direction

    # Rocchio: towards the keywords and what was relevant, away from what was rejected and from the ordinary.
    trust = KEYWORD_WEIGHT / (1 + relevant / KEYWORD_TRUST)
    terms, direction = _Sum(np.zeros(len(rows.terms), np.float32), none), _Sum(trust * keywords.direction, none)
    terms.vector[commonest[0]] = trust * commonest[1]
    repulsion = REJECTED_WEIGHT * rejected / (rejected + 3) / (1 if relevant else 2)
    for shares, length in ((np.maximum(labels, 0), float(relevant > 0)), (np.maximum(-labels, 0), -repulsion)):
        if length:
            terms = terms.plus(_above_the_ordinary(rows, shares), length)
            direction = direction.plus(_Sum(rows.sum_of_embeddings(shares), shares), length)
    size = min(QUERY_TERMS[0] + QUERY_TERMS[1] * int(max(relevant - 1, 0)), QUERY_TERMS[2])
    ranking = scores[KEYWORD_CLOSENESS] + TERM_WEIGHT * scores[KEYWORDS]
    if relevant or rejected:
        ranking = rows.embedding_scores(*direction.unit()) + TERM_WEIGHT * _query(rows, terms, size)[2]

    guesses, centroids = _guess(rows, ranking, scores[NARROW : BROAD + 1])
    directions[NARROW:] = [centroid.vector for centroid in centroids]
    guessed = (centroids[0].shares + centroids[1].shares) / 2
    doubt = min(rows.sample / 200, 1) / (1 + relevant / GUESS_TRUST)

    # The guesses outweigh the rejections while nothing else does: a reader may only ever say no.
    costs = (labels + doubt * (GUESS_COST + rejected / (1 + relevant)) * guessed).astype(np.float32)
    _add_traffic(rows, guesses, costs)
    start = np.zeros(len(rows.terms), np.float32)
    start[columns] = LINEAR_START * weights
    linear = fit_linear(rows, costs, start, LINEAR_START * keywords.direction)
    directions[LINEAR], scores[LINEAR] = linear.direction, linear.scores

    if len(guesses[0]):
        terms = terms.unit().plus(_above_the_ordinary(rows, guessed), SUGGESTED_TERMS * doubt)
        direction = direction.unit().plus(centroids[MIDDLE - NARROW], SUGGESTED_DIRECTION * doubt)
    direction = direction.unit()
    directions[QUERY_CLOSENESS], scores[QUERY_CLOSENESS] = direction.vector, rows.embedding_scores(*direction)
    chosen, query_weights, scores[QUERY] = _query(rows, terms, size)
    query = _with_other_forms(rows.terms[chosen], query_weights, keywords)
    return Fit(query, linear.table, linear.bias, directions, scores)


def _guess(rows: Rows, ranking: Floats, scores: Floats) -> tuple[list[Longs], list[_Sum]]:
    """Pseudo-relevance feedback: at each breadth the best of the sample, led by the one before, and its centroid."""
    guesses: list[Longs] = []
    centroids, first = [], ranking[: rows.sample]
    first[rows.twins] = -np.inf
    for number, breadth in enumerate(BREADTHS):
        best = _best(first + scores[number - 1, : rows.sample] if number else first, 2 + int(breadth * rows.sample))
        shares = np.zeros(rows.count, np.float32)
        shares[best] = (1.5 - np.arange(len(best)) / max(len(best) - 1, 1)) / max(len(best), 1)
        guesses.append(best)
        centroids.append(_Sum(rows.sum_of_embeddings(shares), shares))
        scores[number] = rows.embedding_scores(*centroids[-1].unit())
    return guesses, centroids


def _add_traffic(rows: Rows, guesses: list[Longs], costs: Floats) -> None:
    """Some of the sample that is neither guessed nor judged stands in for irrelevant documents."""
    is_ordinary = np.ones(rows.sample, np.bool_)
    is_ordinary[np.concatenate([*guesses, rows.twins])] = False
    ordinary = np.flatnonzero(is_ordinary)
    taken = min(len(ordinary), TRAFFIC_ROWS[0] + TRAFFIC_ROWS[1] * (rows.count - rows.sample), TRAFFIC_ROWS[2])
    costs[ordinary[np.arange(taken) * len(ordinary) // max(taken, 1)]] = -TRAFFIC_COST * 1024 / max(taken, 256)


def _above_the_ordinary(rows: Rows, shares: Floats) -> _Sum:
    weights, mean = rows.sum_of_terms(shares), rows.background.mean
    weights[: len(mean)] -= shares.sum() * mean
    return _Sum(np.maximum(weights, 0), shares)


def _best(values: Floats, most: int) -> Longs:
    """The places of the highest values above zero, in order. Of equal ones the first win."""
    least = np.partition(values, -most)[-most] if len(values) > most else 0
    found = np.flatnonzero(values >= max(least, 1e-6))
    return found[np.argsort(-values[found], kind="stable")[:most]]


def _query(rows: Rows, terms: _Sum, size: int) -> tuple[Longs, Floats, Floats]:
    """The heaviest columns, their weights as a unit vector, and each row's score by them."""
    positive = np.flatnonzero(terms.vector > 0)
    columns = positive[_best(terms.vector[positive], size)]
    weights, shares = _Sum(terms.vector[columns], terms.shares).unit()
    return columns, weights, np.maximum(rows.term_scores(columns, weights, shares), 0)


def _with_other_forms(terms: Longs, weights: Floats, keywords: Weighed) -> Records:
    """A keyword's forms in other languages weigh as much in the query as its commonest."""
    query = dict(zip(terms.tolist(), weights.tolist(), strict=True))
    weight = 0.0
    for (term, _, _, kind, _), is_commonest in zip(keywords.rows.tolist(), keywords.commonest.tolist(), strict=True):
        if is_commonest:
            weight = query.get(term, 0.0)
        elif weight and kind != FAMILY:
            query.setdefault(term, weight / math.sqrt(2))  # a document may have two of them
    return np.array(list(query.items()), TERM)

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
from starsieve.matching.layout import KEYWORD_CLOSENESS, KEYWORDS, LINEAR, MIDDLE, NARROW, QUERY, QUERY_CLOSENESS, TERM
from starsieve.text.records import DIMENSIONS, FAMILY

# Rocchio's weights, beside 1 for the relevant documents and for what the traffic suggests.
KEYWORD_WEIGHT, REJECTED_WEIGHT = 1.0, 0.4
KEYWORD_TRUST = 8  # relevant documents, by which the keywords' weight has halved
GUESS_TRUST = 4  # and those by which the weight of the traffic's suggestions has
TERM_WEIGHT = 1.0  # of the cosine in the first ranking, beside the closeness
SUGGESTED_TERMS, SUGGESTED_DIRECTION = 0.3, 0.5
QUERY_TERMS = (48, 16, 400)  # at first, for each relevant document, and at most: short queries keep the index fast
BREADTHS = (0.005, 0.03, 0.12)  # the shares of the traffic that pseudo-relevance feedback takes for relevant
# The linear model's costs, beside 1 for a judgement: of all guesses together, and of a document of ordinary traffic.
GUESS_COST, TRAFFIC_COST = 3.0, 0.07
TRAFFIC_ROWS = (128, 6, 700)  # at first, for each lesson, and at most: a share stands in for it all
LINEAR_START = 2.0


class Fit(NamedTuple):
    query: Records
    table: Records
    bias: float
    directions: Floats
    scores: Floats  # of each row by each scorer, without the row's own share; the last two are not yet filled in
    guesses: list[Longs]  # for each breadth, the rows of the sample that were taken for relevant, best first


class _Rocchio(NamedTuple):
    """A sum of rows, and each row's share in it."""

    vector: Floats
    shares: Floats

    def plus(self, other: "_Rocchio", length: float) -> "_Rocchio":
        scale = np.float32(length / length_of(other.vector))
        return _Rocchio(self.vector + scale * other.vector, self.shares + scale * other.shares)

    def unit(self) -> "_Rocchio":
        scale = np.float32(1 / length_of(self.vector))
        return _Rocchio(scale * self.vector, scale * self.shares)


def fit(rows: Rows, keywords: Weighed, lessons: Lessons) -> Fit:
    none, labels = np.zeros(rows.count, np.float32), np.zeros(rows.count, np.float32)
    labels[rows.sample :] = lessons.weights
    wanted, unwanted = np.maximum(labels, 0), np.maximum(-labels, 0)
    relevant, rejected = float(wanted.sum()), float(unwanted.sum())
    scores = np.zeros((layout.SCORES, rows.count), np.float32)
    directions = np.zeros((layout.DIRECTIONS, DIMENSIONS), np.float32)

    forms = keywords.rows["kind"] != FAMILY
    columns, weights = rows.keyword_columns[forms], keywords.rows["weight"][forms]
    commonest = keywords.commonest[forms]
    scores[KEYWORDS] = rows.term_scores(columns[commonest], weights[commonest], none)
    directions[KEYWORD_CLOSENESS] = keywords.direction
    scores[KEYWORD_CLOSENESS] = rows.embedding_scores(keywords.direction, none)

    # Rocchio: towards the keywords and what was relevant, away from what was rejected and from the ordinary.
    trust = KEYWORD_WEIGHT / (1 + relevant / KEYWORD_TRUST)
    terms, direction = _Rocchio(np.zeros(len(rows.terms), np.float32), none), _Rocchio(trust * keywords.direction, none)
    terms.vector[columns[commonest]] = trust * weights[commonest]
    ranking = scores[KEYWORD_CLOSENESS] + TERM_WEIGHT * scores[KEYWORDS]
    if relevant:
        terms = terms.plus(_above_the_ordinary(rows, wanted), 1)
        direction = direction.plus(_Rocchio(rows.sum_of_embeddings(wanted), wanted), 1)
    if rejected:
        repulsion = REJECTED_WEIGHT * rejected / (rejected + 3) / (1 if relevant else 2)
        terms = terms.plus(_above_the_ordinary(rows, unwanted), -repulsion)
        direction = direction.plus(_Rocchio(rows.sum_of_embeddings(unwanted), unwanted), -repulsion)
    size = min(QUERY_TERMS[0] + QUERY_TERMS[1] * int(max(relevant - 1, 0)), QUERY_TERMS[2])
    if relevant or rejected:
        ranking = rows.embedding_scores(*direction.unit()) + TERM_WEIGHT * _query(rows, terms, size)[2]

    # Pseudo-relevance feedback, each breadth led by the one before.
    guesses: list[Longs] = []
    centroids, first = [], ranking[: rows.sample]
    first[rows.twins] = -np.inf
    for kind, breadth in enumerate(BREADTHS, NARROW):
        best = _best(first + scores[kind - 1, : rows.sample] if guesses else first, 2 + int(breadth * rows.sample))
        shares = none.copy()
        shares[best] = np.linspace(1.5, 0.5, len(best)) / max(len(best), 1)
        centroids.append(_Rocchio(rows.sum_of_embeddings(shares), shares))
        directions[kind], scores[kind] = centroids[-1].vector, rows.embedding_scores(*centroids[-1].unit())
        guesses.append(best)
    doubt = min(rows.sample / 200, 1) / (1 + relevant / GUESS_TRUST)
    guessed = (centroids[0].shares + centroids[1].shares) / 2

    # The guesses outweigh the rejections while nothing else does: a reader may only ever say no.
    costs = (labels + doubt * (GUESS_COST + rejected / (1 + relevant)) * guessed).astype(np.float32)
    traffic = np.ones(rows.sample, np.bool_)
    traffic[guesses[-1]] = traffic[guesses[1]] = traffic[guesses[0]] = traffic[rows.twins] = False
    ordinary = np.flatnonzero(traffic)
    taken = min(len(ordinary), TRAFFIC_ROWS[0] + TRAFFIC_ROWS[1] * len(lessons.weights), TRAFFIC_ROWS[2])
    costs[ordinary[np.arange(taken) * len(ordinary) // max(taken, 1)]] = -TRAFFIC_COST * 1024 / max(taken, 256)
    start = np.zeros(len(rows.terms), np.float32)
    start[columns] = LINEAR_START * weights
    linear = fit_linear(rows, costs, start, LINEAR_START * keywords.direction)
    directions[LINEAR], scores[LINEAR] = linear.direction, linear.scores

    if len(guesses[0]):
        terms = terms.unit().plus(_above_the_ordinary(rows, guessed), SUGGESTED_TERMS * doubt)
        direction = direction.unit().plus(centroids[MIDDLE - NARROW], SUGGESTED_DIRECTION * doubt)
    directions[QUERY_CLOSENESS], scores[QUERY_CLOSENESS] = (
        direction.unit().vector,
        rows.embedding_scores(*direction.unit()),
    )
    chosen, query_weights, scores[QUERY] = _query(rows, terms, size)
    query = _with_other_forms(rows.terms[chosen], query_weights, keywords)
    return Fit(query, linear.table, linear.bias, directions, scores, guesses)


def _above_the_ordinary(rows: Rows, shares: Floats) -> _Rocchio:
    weights, mean = rows.sum_of_terms(shares), rows.background.mean
    weights[: len(mean)] -= shares.sum() * mean
    return _Rocchio(np.maximum(weights, 0), shares)


def _best(values: Floats, most: int) -> Longs:
    """The places of the highest values above zero, in order. Of equal ones the first win."""
    least = np.partition(values, -most)[-most] if len(values) > most else 0
    found = np.flatnonzero(values >= max(least, 1e-6))
    return found[np.argsort(-values[found], kind="stable")[:most]]


def _query(rows: Rows, terms: _Rocchio, size: int) -> tuple[Longs, Floats, Floats]:
    """The heaviest columns, their weights as a unit vector, and each row's score by them."""
    positive = np.flatnonzero(terms.vector > 0)
    columns = positive[_best(terms.vector[positive], size)]
    weights, shares = _Rocchio(terms.vector[columns], terms.shares).unit()
    return columns, weights, np.maximum(rows.term_scores(columns, weights, shares), 0)


def _with_other_forms(terms: Longs, weights: Floats, keywords: Weighed) -> Records:
    """A keyword's forms in other languages weigh as much in the query as its commonest."""
    query = dict(zip(terms.tolist(), weights.tolist(), strict=True))
    weight = 0.0
    for (term, _, _, kind), is_commonest in zip(keywords.rows.tolist(), keywords.commonest.tolist(), strict=True):
        if is_commonest:
            weight = query.get(term, 0.0)
        elif weight and kind != FAMILY:
            query.setdefault(term, weight / math.sqrt(2))  # a document may have two of them
    return np.array(list(query.items()), TERM)

"""How a profile's scores are spread over ordinary traffic, and what that says about its topic."""

import math

import numpy as np

from starsieve.filtering.background import Matrix
from starsieve.filtering.evidence import soft, tail
from starsieve.filtering.layout import BLEND, BLEND_WEIGHTS, KEYWORDS, MEANING, QUERY, TAIL_SHARES
from starsieve.filtering.pool import MEANING_LENGTH
from starsieve.filtering.similarity import dense_dot
from starsieve.kernels.compiled import Floats, Longs, Record, Records, lean_kernel

# Keeps a z-score finite when next to nothing in the sample scores at all.
LEAST_DEVIATIONS = np.array([0.004, 0.004, 0.01, 0.02, 0.02, 0.1], np.float32)

# The places of the traits. Those from LEFT_OUT_COSINE to KEYWORD_RANK are means over the latest relevant documents.
(
    RELEVANT_COUNT,
    REJECTED_COUNT,
    EXAMPLE_COUNT,
    KEYWORD_COUNT,
    LEFT_OUT_COSINE,
    WORST_RANK,
    LEFT_OUT_RANK,
    LEFT_OUT_CLOSENESS,
    LEFT_OUT_STANDARD,
    KEYWORD_COSINE,
    KEYWORD_SHARE,
    KEYWORD_RANK,
    SAMPLE_SHARE,
    LIKENESS,
    KEYWORD_TRAFFIC,
    COMMON_COSINE,
    RARE_COSINE,
    COSINE_DEVIATION,
    ONE_STORY,
    KEYWORD_CLOSENESS,
) = range(20)


def scale(profile: Record, scores: Floats) -> None:
    """From each score of each document of the yardstick. Sorts them."""
    traits = profile["traits"]
    traits[KEYWORD_TRAFFIC] = math.sqrt(math.sqrt(np.count_nonzero(scores[KEYWORDS]) / scores.shape[1]))
    _standardise(scores, profile["means"], profile["deviations"])
    scores.sort(axis=1)
    quantiles = profile["quantiles"] = scores[:, -1 - (TAIL_SHARES * scores.shape[1]).astype(np.intp)]
    traits[COMMON_COSINE], traits[RARE_COSINE] = quantiles[QUERY, 3], quantiles[QUERY, 7]
    traits[COSINE_DEVIATION] = profile["deviations"][QUERY]


@lean_kernel
def _standardise(scores: Floats, means: Floats, deviations: Floats) -> None:
    """Also fills in the blended scores, the last row."""
    count = scores.shape[1]
    for kind in range(len(scores)):
        total = squares = 0.0
        for i in range(count):
            total += scores[kind, i]
            squares += scores[kind, i] * scores[kind, i]
        means[kind] = total / count
        deviations[kind] = math.sqrt(max(squares / count - (total / count) ** 2, 0.0) + LEAST_DEVIATIONS[kind] ** 2)
        if kind < BLEND:
            weight = BLEND_WEIGHTS[kind] / deviations[kind]
            for i in range(count):
                scores[BLEND, i] += (scores[kind, i] - means[kind]) * weight


@lean_kernel
def leave_one_out(
    profiles: Records, at: int, own: Matrix, latest: Longs, weights: Floats, sums: Floats, meanings: Floats
) -> None:
    """How well each of the latest relevant documents is found by the keywords, and by the other relevant ones."""
    traits, quantiles = profiles[at]["traits"], profiles[at]["quantiles"]
    means, deviations = profiles[at]["means"], profiles[at]["deviations"]
    term_squares = meaning_squares = 0.0
    for i in range(sums.shape[1]):
        term_squares += sums[1, i] * sums[1, i]
    for k in range(meanings.shape[1]):
        meaning_squares += meanings[1, k] * meanings[1, k]
    traits[LEFT_OUT_COSINE : KEYWORD_RANK + 1] = 0
    for row in latest:
        by_keywords = by_terms = by_meaning = 0.0
        for i in range(own.starts[row], own.starts[row + 1]):
            by_keywords += own.weights[i] * sums[0, own.columns[i]]
            by_terms += own.weights[i] * sums[1, own.columns[i]]
        for k in range(meanings.shape[1]):
            by_meaning += own.meanings[row, k] * meanings[1, k] / MEANING_LENGTH
        weight, length = weights[row], dense_dot(own.meanings[row], own.meanings[row])
        cosine = (by_terms - weight) / math.sqrt(max(term_squares - 2 * weight * by_terms + weight * weight, 0.01))
        others = max(meaning_squares - 2 * weight * by_meaning + weight * weight * length, 0.01)
        closeness = (by_meaning - weight * length) / math.sqrt(others)
        rank = tail(quantiles[QUERY], deviations[QUERY], cosine)
        traits[WORST_RANK] = rank if row == latest[0] else min(traits[WORST_RANK], rank)
        traits[LEFT_OUT_COSINE] += cosine / len(latest)
        traits[LEFT_OUT_RANK] += rank / len(latest)
        traits[LEFT_OUT_CLOSENESS] += closeness / len(latest)
        traits[LEFT_OUT_STANDARD] += soft((closeness - means[MEANING]) / deviations[MEANING]) / len(latest)
        traits[KEYWORD_COSINE] += by_keywords / len(latest)
        traits[KEYWORD_SHARE] += (by_keywords > 0) / len(latest)
        traits[KEYWORD_RANK] += tail(quantiles[KEYWORDS], deviations[KEYWORDS], by_keywords) / len(latest)

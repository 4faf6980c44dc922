"""How each of a profile's scores is spread over ordinary traffic."""

import math

import numpy as np

from starsieve.kernels.compiled import Floats, Record, Records, kernel
from starsieve.learning.linear import FIRST_BIAS
from starsieve.matching import layout
from starsieve.matching.features import tail
from starsieve.matching.layout import BLEND, QUERY, SIMILARITY, TAIL_SHARES

# What to expect of each score before there is traffic: its deviation, and its quantiles in such deviations.
USUAL_DEVIATIONS = np.array([0.15, 0.09, 0.11, 0.11, 0.12, 0.13, 0.025, 0.025, 0.04, 0.8], np.float32)
USUAL_QUANTILES = np.array([-0.1, 0.5, 1.0, 1.6, 2.2, 2.8, 3.4, 4.0, 4.6, 5.2], np.float32)
PRIOR_DOCUMENTS = 16
LEAST_DEVIATION = 0.15  # of the usual one; it keeps a z-score finite when next to nothing in the sample scores at all


def set_scales(beliefs: Record, scores: Floats, sample: int) -> None:
    """Fill in the last two scores, and the profile's means, deviations and quantiles."""
    share = beliefs["embedding_share"]
    scores[SIMILARITY] = (1 - share) * scores[QUERY] + share * scores[layout.QUERY_CLOSENESS]
    _standardise(scores, sample, beliefs["means"], beliefs["deviations"])
    _set_quantiles(np.sort(scores[:, :sample], axis=1), beliefs)


@kernel
def rank(beliefs: Record, kind: int, scores: Floats, ranks: Floats) -> None:
    """As minus log2 of the share of traffic above."""
    for i in range(len(scores)):
        ranks[i] = tail(beliefs, kind, scores[i])


@kernel
def _standardise(scores: Floats, sample: int, means: Floats, deviations: Floats) -> None:
    """Also fills in the blend, the last row."""
    count, blend = sample + PRIOR_DOCUMENTS, scores[BLEND]
    for kind in range(len(scores)):
        own, total, squares = scores[kind], 0.0, 0.0
        for i in range(sample):
            value = np.float64(own[i])
            total, squares = total + value, squares + value * value
        mean, usual = (total + PRIOR_DOCUMENTS * FIRST_BIAS * (kind == layout.LINEAR)) / count, USUAL_DEVIATIONS[kind]
        squares += mean * (sample * mean - 2 * total)
        deviation = math.sqrt((squares + PRIOR_DOCUMENTS * usual * usual) / count + (usual * LEAST_DEVIATION) ** 2)
        means[kind], deviations[kind] = mean, deviation
        weight, middle = np.float32(layout.BLEND_WEIGHTS[kind] / deviation), means[kind]
        for i in range(len(own) if weight else 0):
            blend[i] += (own[i] - middle) * weight


@kernel
def _set_quantiles(ascending: Floats, beliefs: Records) -> None:
    """A quantile with few documents above it leans on the usual one."""
    sample = ascending.shape[1]
    for kind in range(layout.SCORES):
        mean, deviation, quantile = beliefs["means"][kind], beliefs["deviations"][kind], -np.inf
        for i in range(len(TAIL_SHARES)):
            value, above = mean + deviation * USUAL_QUANTILES[i], TAIL_SHARES[i] * sample
            if sample:
                trust = above * above / (above * above + 1) * sample / (sample + PRIOR_DOCUMENTS)
                value += trust * (ascending[kind, sample - 1 - int(above)] - value)
            quantile = max(value, quantile)
            if kind >= SIMILARITY:
                beliefs["quantiles"][kind - SIMILARITY, i] = quantile
            if TAIL_SHARES[i] == 1 / 64:
                beliefs["ways"][kind] = max(quantile - mean, deviation)

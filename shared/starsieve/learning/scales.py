"""How each of a profile's scores is spread over ordinary traffic."""

import math

import numpy as np

from starsieve.kernels.compiled import Floats, Record, Records, lean_kernel
from starsieve.learning.linear import FIRST_BIAS
from starsieve.matching import layout
from starsieve.matching.features import soft, tail
from starsieve.matching.layout import BLEND, QUERY, SIMILARITY, TAIL_SHARES

# What to expect of each score before there is traffic: its deviation, and its quantiles in such deviations.
USUAL_DEVIATIONS = np.array([0.15, 0.09, 0.11, 0.11, 0.12, 0.13, 0.025, 0.025, 0.04, 0.8], np.float32)
USUAL_QUANTILES = np.array([-0.1, 0.5, 1.0, 1.6, 2.2, 2.8, 3.4, 4.0, 4.6, 5.2], np.float32)
PRIOR_DOCUMENTS = 16
LEAST_DEVIATION = 0.15  # of the usual one; it keeps a z-score finite when next to nothing in the sample scores at all


def set_scales(beliefs: Record, scores: Floats, sample: int) -> Floats:
    """Fill in the last two scores, and the profile's means, deviations and quantiles. Gives each score's skew."""
    share, skews = beliefs["embedding_share"], np.empty(layout.SCORES, np.float32)
    scores[SIMILARITY] = (1 - share) * scores[QUERY] + share * scores[layout.QUERY_CLOSENESS]
    _standardise(scores, sample, beliefs["means"], beliefs["deviations"], skews)
    _set_quantiles(np.sort(scores[:, :sample], axis=1), beliefs)
    return skews


@lean_kernel
def rank(beliefs: Record, kind: int, scores: Floats, ranks: Floats) -> None:
    """As minus log2 of the share of traffic above."""
    for i in range(len(scores)):
        ranks[i] = tail(beliefs["quantiles"][kind], beliefs["deviations"][kind], scores[i])


@lean_kernel
def _standardise(scores: Floats, sample: int, means: Floats, deviations: Floats, skews: Floats) -> None:
    """Also fills in the blend, the last row."""
    count, blend = sample + PRIOR_DOCUMENTS, scores[BLEND]
    for kind in range(len(scores)):
        own, total, squares, cubes = scores[kind], 0.0, 0.0, 0.0
        for i in range(sample):
            value = np.float64(own[i])
            total, squares, cubes = total + value, squares + value * value, cubes + value * value * value
        mean, usual = (total + PRIOR_DOCUMENTS * FIRST_BIAS * (kind == layout.LINEAR)) / count, USUAL_DEVIATIONS[kind]
        cubes += mean * (3 * mean * total - 3 * squares - sample * mean * mean)
        squares += mean * (sample * mean - 2 * total)
        deviation = math.sqrt((squares + PRIOR_DOCUMENTS * usual * usual) / count + (usual * LEAST_DEVIATION) ** 2)
        means[kind], deviations[kind], skews[kind] = mean, deviation, soft(cubes / count / deviation**3)
        weight, middle = np.float32(layout.BLEND_WEIGHTS[kind] / deviation), means[kind]
        for i in range(len(own) if weight else 0):
            blend[i] += (own[i] - middle) * weight


@lean_kernel
def _set_quantiles(ascending: Floats, beliefs: Records) -> None:
    """A quantile with few documents above it leans on the usual one."""
    sample, quantiles = ascending.shape[1], beliefs["quantiles"]
    for kind in range(len(quantiles)):
        for i in range(len(TAIL_SHARES)):
            value, above = (
                beliefs["means"][kind] + beliefs["deviations"][kind] * USUAL_QUANTILES[i],
                TAIL_SHARES[i] * sample,
            )
            if sample:
                trust = above * above / (above * above + 1) * sample / (sample + PRIOR_DOCUMENTS)
                value += trust * (ascending[kind, sample - 1 - int(above)] - value)
            quantiles[kind, i] = max(value, quantiles[kind, i - 1]) if i else value

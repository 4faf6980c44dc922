"""What a profile chooses for itself after each fit: theta, sigma, and how far it dares to explore."""

import math

import numpy as np

from starsieve.kernels.compiled import Flags, Floats, Longs, Record
from starsieve.learning.scales import PRIOR_DOCUMENTS
from starsieve.matching.layout import RANKED, SIMILARITY
from starsieve.matching.network import Model, predict
from starsieve.matching.policy import lowering
from starsieve.messages import Profile

EMBEDDING_SHARE = 0.3  # of the similarity, unless the reader has set a theta: that is meant for the terms' cosine
DEPTHS = np.unique((2 ** np.arange(0, 10.1, 1 / 8)).astype(int) - 1)  # in the sample's ranking by similarity
PROMISING, FORESIGHT = 0.7, 500  # of the cut; less if exploration may ask for less within so many documents
SURE = 0.8  # a score
ONE_SIDED = 12  # deliveries judged relevant, without a rejection
LEAST_DEPTH, DEEPER = 4, 2  # theta lies so many times as deep as the last promising document
HIGHEST_THETA = 0.3
JUDGED_MARGIN = 0.75  # of the judged relevant documents' similarity
FOLLOW_UP = 0.5  # of a relevant document's own similarity, which theta lets through for the sake of its follow-ups

DEFAULT_SIGMA = 0.25  # until two relevant documents can be compared
# The paper's sigma can lie so low that a star is no longer one story, which is what `novel` and folding rely on:
# short texts on one topic reach 0.3 by the profile's own words.
SIGMA_BOUNDS = {"star": (0.05, 0.7), "calibrated": (0.35, 0.5)}
SIGMA_STEP = 0.025  # a new sigma means linking the graph afresh

# A topic's promise is how far the chance that it is broad lies above NARROW. The rest are per unit of promise.
NARROW = 0.2
JUDGING = 0.2  # what a reader who judges every delivery, and rejects some, adds to it
CURIOSITY, MOST_CURIOSITY = 1.4, 0.7
IMPATIENCE = 0.01  # for each document without a delivery
ALLOWANCE = 50  # wrong deliveries
PRECISION_DARES = 0.25
AFTER_A_DRIFT = 0.4


def sounded(similarities: Floats) -> Longs:
    """Some rows of the sample, at every depth of the ranking: all of the best, and ever fewer further down."""
    keys = (-1e6 * similarities).astype(np.int64) << 32 | np.arange(len(similarities))  # quicker than a stable sort
    rows: Longs = np.sort(keys)[DEPTHS[: DEPTHS.searchsorted(len(keys))]] & 0xFFFFFFFF
    return rows


def promising_score(beliefs: Record, activity: Record, position: int) -> float:
    """Each "yes" widens a profile. If no "no" ever narrows it, theta follows only what is sure, or it would flood."""
    if beliefs["judged"][1, 1] >= ONE_SIDED and not beliefs["judged"][:, 0].any():
        return SURE
    return float(beliefs["cut"]) * min(PROMISING, lowering(beliefs, activity, position + FORESIGHT))


def automatic_theta(beliefs: Record, sample: int, promising: Flags, judged: Floats, missed: Floats) -> float:
    """The similarity below which little is worth delivering, by which of the `sounded` rows are `promising`.

    It also lies below the similarities of nearly all `judged` relevant documents, and of the `missed` ones' follow-ups.
    """
    depth = max(LEAST_DEPTH, DEEPER * (DEPTHS[: len(promising)][promising].max(initial=0) + 1))
    rank = math.log2((sample + PRIOR_DOCUMENTS) / depth)
    quantiles, deviation = beliefs["quantiles"][RANKED.index(SIMILARITY)], float(beliefs["deviations"][SIMILARITY])
    theta = float(np.interp(rank, np.arange(1, len(quantiles) + 1), quantiles)) + min(rank - 1, 0) * deviation
    if len(judged) >= 3:
        theta = min(theta, JUDGED_MARGIN * float(np.sort(judged)[len(judged) // 10]))
    return min(theta, FOLLOW_UP * float(missed.min(initial=np.inf)), HIGHEST_THETA)


def automatic_sigma(rule: str, similarities: Floats) -> float:
    """Section 4.3.3: the mean similarity among the relevant documents, plus one standard deviation."""
    low, high = SIGMA_BOUNDS[rule]
    sigma = float(similarities.mean() + similarities.std()) if len(similarities) else DEFAULT_SIGMA
    return round(min(max(sigma, low), high) / SIGMA_STEP) * SIGMA_STEP


def set_exploration(
    model: Model, profile: Profile, beliefs: Record, sample: int, deliveries: int, units: Floats
) -> None:
    """A doubtful delivery is worth more the less is known, and the more documents there may be to find."""
    promise = max(1 / (1 + math.exp(-predict(model.breadth, beliefs["traits"], units))) - NARROW, 0)
    promise *= sample / (sample + PRIOR_DOCUMENTS)  # without traffic, any topic may be broad
    promise += JUDGING * bool(beliefs["judged"][1, 0]) * min(int(beliefs["judged"][1].sum()) / (deliveries + 1), 1)
    if beliefs["outdated"]:
        promise = max(promise, AFTER_A_DRIFT)  # the rejections that came with it make any topic look hopeless
    promise *= 0 if profile.rule == "star" else PRECISION_DARES if profile.favour == "precision" else 1
    judged = int(beliefs["judged"].sum())
    beliefs["curiosity"] = min(CURIOSITY * promise, MOST_CURIOSITY) / (1 + judged / 60)
    beliefs["impatience"] = IMPATIENCE * promise / (1 + (judged / 10) ** 2)
    beliefs["allowance"] = 1 + ALLOWANCE * promise

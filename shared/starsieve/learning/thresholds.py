"""What a profile chooses for itself after each fit: theta, sigma, and how far it dares to explore."""

import math

import numpy as np

from starsieve.kernels.compiled import Floats, Record
from starsieve.matching.layout import SIMILARITY
from starsieve.matching.network import Model, predict
from starsieve.messages import Profile

EMBEDDING_SHARE = 0.3  # of the similarity, unless the reader has set a theta: that is meant for the terms' cosine
RECALL_LOOSENS = 1.5  # in halvings of the share of traffic that lies above theta
HIGHEST_THETA = 0.3
# Of the judged relevant documents' similarity. A reader who rejects wrong deliveries keeps the score itself in check.
JUDGED_MARGIN, CHECKED_MARGIN = 0.75, 0.4
WELL_TAUGHT = 20  # relevant documents
FOLLOW_UP = 0.35  # of a relevant document's own similarity, which theta lets through for the sake of its follow-ups

DEFAULT_SIGMA = 0.25  # until two relevant documents can be compared
# The paper's sigma can lie so low that a star is no longer one story, which is what `novel` and folding rely on:
# short texts on one topic reach 0.3 by the profile's own words.
SIGMA_BOUNDS = {"star": (0.05, 0.7), "calibrated": (0.35, 0.5)}
SIGMA_STEP = 0.025  # a new sigma means linking the graph afresh

# A topic's promise is how far the chance that it is broad lies above NARROW. The rest are per unit of promise.
NARROW = 0.2
CURIOSITY, MOST_CURIOSITY = 1.4, 0.7
IMPATIENCE = 0.01  # for each document without a delivery
ALLOWANCE = 50  # wrong deliveries
PRECISION_DARES = 0.25
AFTER_A_DRIFT = 0.4


def automatic_theta(model: Model, beliefs: Record, units: Floats, judged: Floats, missed: Floats) -> float:
    """The similarity below which little is worth delivering. A network predicts its rank among the traffic.

    It also lies below the similarities of nearly all `judged` relevant documents, and of the `missed` ones' follow-ups.
    """
    rank = predict(model.theta, beliefs["traits"], units) - RECALL_LOOSENS * beliefs["favours_recall"]
    quantiles, deviation = beliefs["quantiles"][SIMILARITY], float(beliefs["deviations"][SIMILARITY])
    beyond = max(rank - len(quantiles), 0) + min(rank - 1, 0)
    theta = float(np.interp(rank, np.arange(1, len(quantiles) + 1), quantiles)) + beyond * deviation
    if len(judged) >= 3:
        margin = CHECKED_MARGIN if beliefs["judged"][1, 0] and len(judged) >= WELL_TAUGHT else JUDGED_MARGIN
        theta = min(theta, margin * float(np.sort(judged)[len(judged) // 10]))
    return min(theta, FOLLOW_UP * float(missed.min(initial=np.inf)), HIGHEST_THETA)


def automatic_sigma(rule: str, similarities: Floats) -> float:
    """Section 4.3.3: the mean similarity among the relevant documents, plus one standard deviation."""
    low, high = SIGMA_BOUNDS[rule]
    sigma = float(similarities.mean() + similarities.std()) if len(similarities) else DEFAULT_SIGMA
    return round(min(max(sigma, low), high) / SIGMA_STEP) * SIGMA_STEP


def set_exploration(model: Model, profile: Profile, beliefs: Record, units: Floats) -> None:
    """A doubtful delivery is worth more the less is known, and the more documents there may be to find."""
    promise = max(1 / (1 + math.exp(-predict(model.breadth, beliefs["traits"], units))) - NARROW, 0)
    if beliefs["outdated"]:
        promise = max(promise, AFTER_A_DRIFT)  # the rejections that came with it make any topic look hopeless
    promise *= 0 if profile.rule == "star" else PRECISION_DARES if profile.favour == "precision" else 1
    judged = int(beliefs["judged"].sum())
    beliefs["curiosity"] = min(CURIOSITY * promise, MOST_CURIOSITY) / (1 + judged / 60)
    beliefs["impatience"] = IMPATIENCE * promise / (1 + (judged / 10) ** 2)
    beliefs["allowance"] = 1 + ALLOWANCE * promise

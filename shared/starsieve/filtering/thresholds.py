"""The thresholds that a profile chooses for itself after each fit: theta, sigma, and how far it dares to explore."""

import math

import numpy as np

from starsieve.filtering.layout import PRECISION
from starsieve.filtering.network import Model, Network, evaluate, new_units
from starsieve.filtering.profiles import State
from starsieve.kernels.compiled import Record

THETA_BOUNDS = (0.004, 0.25)
NAIVE_THETA = 0.03
STORY_THETA = 0.18  # one example asks for more of its story; candidates below this are many, and seldom that
RECALL_LOOSENS = 0.6

DEFAULT_SIGMA = 0.25  # until two relevant documents can be compared
# The paper's sigma can lie so low that a star is no longer one story, which is what `novel` and folding rely on.
SIGMA_BOUNDS = {"star": (0.05, 0.7), "calibrated": (0.2, 0.5)}
SIGMA_STEP = 0.025  # a new sigma means linking the graph afresh

# A topic's promise is how far the chance that it is broad lies above NARROW. The rest are per unit of promise.
NARROW = 0.15
CURIOSITY, MOST_CURIOSITY = 2.2, 0.8
IMPATIENCE = 0.025  # for each document without a delivery
PRECISION_DARES = 0.25
AFTER_A_TURN = 0.25
ALLOWANCE = 70  # wrong deliveries


def _predict(network: Network, record: Record) -> float:
    return evaluate(network, np.concatenate([record["habits"], record["traits"]]), new_units())


def automatic_theta(model: Model, state: State, record: Record) -> float:
    """The cosine below which the rule hardly ever delivers, as a network predicts it."""
    spec = state.spec
    if not (record["keyword_size"] or spec.examples or record["outdated"]):
        return math.inf  # a watch list alone
    theta = max(_predict(model.theta, record), 0.0) ** 2
    if len(spec.examples) == 1 and not len(state.judgements):
        theta = max(theta, STORY_THETA)
    theta += (NAIVE_THETA - theta) * float(record["naivety"])
    theta /= 1 + max(float(record["correction"]), 0)
    theta *= RECALL_LOOSENS if spec.favour == "recall" else 1
    # At 0 a profile weighs every document, which only one that has proved broad may do.
    if theta < THETA_BOUNDS[0] and record["relevant"] >= 3:
        return 0.0
    return min(max(theta, THETA_BOUNDS[0]), THETA_BOUNDS[1])


def automatic_sigma(state: State, likeness: tuple[float, float] | None) -> float:
    """Section 4.3.3: the mean similarity among the relevant documents, plus one standard deviation."""
    low, high = SIGMA_BOUNDS[state.spec.rule]
    sigma = DEFAULT_SIGMA if likeness is None else sum(likeness)
    return round(min(max(sigma, low), high) / SIGMA_STEP) * SIGMA_STEP


def set_exploration(model: Model, record: Record) -> None:
    """A doubtful delivery is worth more the less is known, and the more documents there may be to find."""
    broad = 0 if record["by_stars"] else 1 / (1 + math.exp(-_predict(model.breadth, record)))
    promise = max(broad - NARROW, 0) * (1 - float(record["naivety"]))
    if record["outdated"] and not record["by_stars"]:
        promise = max(promise, AFTER_A_TURN)  # the rejections that came with the turn make any topic look hopeless
    promise *= PRECISION_DARES if record["favour"] == PRECISION else 1
    judged = int(record["relevant"] + record["rejected"])
    record["curiosity"] = min(CURIOSITY * promise, MOST_CURIOSITY) / (1 + judged / 60)
    record["impatience"] = IMPATIENCE * promise / (1 + (judged / 10) ** 2)
    record["allowance"] = 1 + ALLOWANCE * promise

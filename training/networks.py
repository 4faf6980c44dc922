"""Fit the networks by Adam. There are few corpora, so they are held back hard from learning those by heart."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from replays import Records
from scipy.special import expit

from starsieve.filtering import evidence, traits
from starsieve.filtering.layout import BALANCED
from starsieve.filtering.network import FIRST_UNITS, SECOND_UNITS, Model, Network
from starsieve.filtering.rules import CUTS

BATCH = 512
RATE = 0.003
SAMPLE = 500_000
KIND_WEIGHTS = np.array([1, 0.15, 0.7, 0.7])  # of a corpus's own labels, thinned ones, narrow and named topics
THETA_LOSS = 0.01  # the share of the rule's deliveries that may lie below theta

Gradient = Callable[[np.ndarray, np.ndarray], np.ndarray]


def predict(network: Network, inputs: np.ndarray) -> np.ndarray:
    values = inputs.astype(np.float32).clip(*network.bounds)
    for layer in (network.first, network.second):
        values = np.maximum(values @ layer[:-1] + layer[-1], 0)
    return (values @ network.last[:-1] + network.last[-1]).ravel()


def fit_network(
    inputs: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    gradient: Gradient,
    steps: int,
    decay: float,
    noise: np.ndarray,
) -> Network:
    """Rows are drawn by their weights. Noise on the inputs keeps the network from telling the corpora apart."""
    rng = np.random.default_rng(0)
    draws = np.searchsorted(
        np.cumsum(weights, dtype=float), np.sort(rng.random(steps * BATCH)) * weights.sum(dtype=float)
    )
    draws = rng.permutation(draws.clip(max=len(weights) - 1)).reshape(steps, BATCH)
    sample = inputs[draws[:200].ravel()].astype(np.float32)
    bounds = np.quantile(sample, [0.0002, 0.9998], axis=0).astype(np.float32)
    mean, scale = sample.mean(axis=0), sample.std(axis=0) + np.float32(1e-3)
    sizes = (inputs.shape[1], FIRST_UNITS, SECOND_UNITS, 1)
    layers = [(rng.normal(size=(a + 1, b)) * np.sqrt(0.5 / a)).astype(np.float32) for a, b in pairwise(sizes)]
    moments, squares, averages = ([np.zeros_like(layer) for layer in layers] for _ in range(3))
    noises = noise * rng.standard_normal((64 * BATCH, inputs.shape[1]), np.float32)
    for step, rows in enumerate(draws):
        offset = rng.integers(63 * BATCH)
        values = [(inputs[rows].astype(np.float32).clip(*bounds) - mean) / scale + noises[offset : offset + BATCH]]
        for layer in layers[:-1]:
            values.append(np.maximum(values[-1] @ layer[:-1] + layer[-1], 0))
        output = values[-1] @ layers[-1][:-1] + layers[-1][-1]
        error = (gradient(output.ravel(), targets[rows]) / BATCH).astype(np.float32)[:, None]
        rate = RATE * min(1, (step + 1) / 100) * (1.05 - step / steps)
        for i in reversed(range(len(layers))):
            slope = np.vstack([values[i].T @ error, error.sum(axis=0)])
            if i:
                error = (error @ layers[i][:-1].T) * (values[i] > 0)
            slope[:-1] += decay * layers[i][:-1]
            moments[i] += 0.1 * (slope - moments[i])
            squares[i] += max(0.002, 1 / (step + 1)) * (slope * slope - squares[i])
            layers[i] -= rate * moments[i] / (np.sqrt(squares[i]) + 1e-6)
            layers[i][np.abs(layers[i]) < 1e-12] = moments[i][np.abs(moments[i]) < 1e-20] = 0  # denormals are slow
            averages[i] += max(0.005, 1 / (step + 1)) * (layers[i] - averages[i])
    first, second, last = (np.where(np.abs(layer) < 1e-6, np.float32(0), layer) for layer in averages)
    first[:-1] /= scale[:, None]
    first[-1] -= mean @ first[:-1]
    return Network(bounds, first, second, last)


def fit_model(records: Records, blind_to: slice = slice(0)) -> Model:
    """`blind_to` hides some of the evidence from the rule, to measure what it is worth."""
    # Half of each weight is spent on drawing a sample that fits the cache, and half on drawing from the sample.
    weights = np.sqrt(_weights(records))
    drawn = np.random.default_rng(0).choice(len(weights), SAMPLE, p=weights / weights.sum())
    records, weights = records[drawn], weights[drawn]
    inputs = records.evidence
    inputs[:, blind_to] = 0
    noise = np.where(np.arange(evidence.EVIDENCE) < evidence.TRAIT, 0.12, 0.35).astype(np.float32)
    noise[evidence.TRAIT + np.array([traits.EXAMPLE_COUNT, traits.KEYWORD_COUNT, traits.ONE_STORY])] = 0.1

    def fit_from(
        first: int, targets: np.ndarray, chances: np.ndarray, slope: Gradient, steps: int, decay: float
    ) -> Network:
        return fit_network(inputs[:, first:], targets, chances, slope, steps, decay, noise[first:])

    rule = fit_from(0, records.relevant, weights, _log_loss_slope, 4000, 4e-4)
    screen = fit_from(evidence.RAW, records.relevant, weights, _log_loss_slope, 2500, 4e-4)
    delivered = expit(predict(rule, inputs)) > 0.9 * CUTS[BALANCED]
    roots = np.sqrt(records.cosine) - 0.05 * (records.cosine == 0)
    theta = fit_from(
        evidence.HABIT, roots, weights * delivered, lambda guess, root: (guess > root) - THETA_LOSS, 1500, 1e-5
    )
    profiles = records.presence * KIND_WEIGHTS[records.kind] / weights
    return Model(rule, screen, theta, fit_from(evidence.HABIT, records.breadth, profiles, _log_loss_slope, 1000, 1e-3))


def _weights(records: Records) -> np.ndarray:
    """Readers count nearly alike, so one decision counts for less in a broad topic.

    Not so much less while the reader may still give feedback: there an early delivery opens the way to many more.
    """
    deliveries = (records.evidence[:, evidence.PACE].astype(float) + 1) ** 4 - 1
    unheeded = (records.evidence[:, evidence.HABIT : evidence.HABIT + 2].max(axis=1) == 0) & (deliveries > 12)
    power = np.where(unheeded, 0.8, 0.55)
    return KIND_WEIGHTS[records.kind] / (
        records.chance * (20 + records.size) ** power * (60 + deliveries) ** (0.8 - power)
    )


def _log_loss_slope(odds: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return expit(odds) - truth

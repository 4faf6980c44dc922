"""Fit the networks. There are few corpora, so they are held back hard from learning those by heart."""

import numpy as np
from sklearn.neural_network import MLPClassifier
from training.scorer.replays import Samples
from training.scorer.topics import ABSENT

from starsieve.matching import features
from starsieve.matching.features import FEATURES
from starsieve.matching.layout import FIRST_UNITS, TOPIC_TRAITS, TRAITS
from starsieve.matching.network import SECOND_UNITS, Inputs, Model, Network

BATCH, CHUNK = 512, 51_200
KIND_WEIGHTS = np.array([1, 0.6, 0.8, 0.8, 0.6, 1, 1.5])
# Readers count nearly alike, so one decision counts for less in a broad topic. Not so much less once the reader
# judges: then a delivery opens the way to more.
SIZE_POWER, JUDGING_SIZE_POWER = 0.9, 0.55
FEATURE_NOISE, TOPIC_NOISE, READER_NOISE = 0.1, 0.35, 0.1  # in standard deviations
DECAY = 0.1
CHUNKS = 80
BROAD = 0.06  # of the stream


def fit_network(
    network: MLPClassifier,
    inputs: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    noise: np.ndarray,
    chunks: int,
) -> Network:
    """Rows are drawn by their weights, with noise that keeps the network from telling the corpora apart.

    The result is the mean of the second half of the run.
    """
    rng, totals = np.random.default_rng(0), np.cumsum(weights, dtype=float)

    def draw() -> np.ndarray:
        return rng.permutation(np.searchsorted(totals, np.sort(rng.random(CHUNK)) * totals[-1]))

    sample = inputs[draw()].astype(np.float32)
    bounds = np.quantile(sample, [0.0001, 0.9999], axis=0).astype(np.float32)
    mean, scale = sample.mean(axis=0), sample.std(axis=0) + np.float32(1e-2)
    noises, runs = noise.astype(np.float32) * rng.standard_normal(sample.shape, np.float32), []
    for _ in range(chunks):
        rows = draw()
        network.partial_fit(
            (inputs[rows].astype(np.float32).clip(*bounds) - mean) / scale + noises,
            targets[rows],
            classes=[False, True],
        )
        for matrix in network.coefs_:
            matrix[np.abs(matrix) < 1e-9] = 0  # denormal numbers are slow
        runs.append([np.vstack(layer) for layer in zip(network.coefs_, network.intercepts_, strict=True)])
    first, second, last = (np.mean(layer, axis=0, dtype=np.float32) for layer in zip(*runs[chunks // 2 :], strict=True))
    first, second, last = (np.where(np.abs(layer) < 1e-5, np.float32(0), layer) for layer in (first, second, last))
    first[:-1] /= scale[:, None]
    first[-1] -= mean @ first[:-1]
    return Network(Inputs(bounds, first), second, last)


def _new(decay: float) -> MLPClassifier:
    return MLPClassifier(
        hidden_layer_sizes=(FIRST_UNITS, SECOND_UNITS),
        alpha=decay,
        batch_size=BATCH,
        learning_rate_init=0.002,
        shuffle=False,
        random_state=0,
    )


def weights_of(samples: Samples) -> np.ndarray:
    power = np.where(samples.inputs[:, features.PACE] > 0, JUDGING_SIZE_POWER, SIZE_POWER)
    # Nobody has labelled this stream for an absent topic, and a page with most of its words may well be about it.
    is_known = (samples.kind != ABSENT) | (samples.inputs[:, features.COVERED] < 0.7)
    return is_known * KIND_WEIGHTS[samples.kind] / (samples.chance * ((15 + samples.size) / 100) ** power)


def fit_relevance(samples: Samples) -> Network:
    noise = np.repeat([FEATURE_NOISE, TOPIC_NOISE, READER_NOISE], [FEATURES, TOPIC_TRAITS, TRAITS - TOPIC_TRAITS])
    return fit_network(_new(DECAY), samples.inputs, samples.relevant, weights_of(samples), noise, CHUNKS)


def fit_model(samples: Samples) -> Model:
    relevance, rng = fit_relevance(samples), np.random.default_rng(0)
    _, numbers, rows = np.unique(samples.profile, return_inverse=True, return_counts=True)
    chances = KIND_WEIGHTS[samples.kind] / rows[numbers]
    states = samples[np.sort(rng.choice(len(chances), 40_000, p=chances / chances.sum()))]
    traits, alike, noise = states.inputs[:, FEATURES:], np.ones(len(states.share)), np.full(TRAITS, 0.4)
    breadth = fit_network(_new(1.0), traits, rng.random(len(alike)) < states.share / BROAD, alike, noise, 8)
    return joined_model(relevance, breadth)


def joined_model(relevance: Network, breadth: Network) -> Model:
    """The first layer of `relevance` is divided, so that a profile's traits pass it once for all its candidates."""
    bounds, first = relevance.traits
    of_features = Inputs(bounds[:, :FEATURES].copy(), np.vstack([first[:FEATURES], np.zeros_like(first[:1])]))
    return Model(
        of_features,
        relevance._replace(traits=Inputs(bounds[:, FEATURES:].copy(), first[FEATURES:].copy())),
        breadth,
    )


def linear_network(weights: np.ndarray, bias: float) -> Network:
    """Two rectified units, one for each sign, carry a linear function through both layers."""
    first, last = np.zeros((len(weights) + 1, FIRST_UNITS), np.float32), np.zeros((SECOND_UNITS + 1, 1), np.float32)
    first[:, :2], last[:2, 0] = np.outer(np.append(weights, bias), [1, -1]), (1, -1)
    bounds = np.outer([-1e9, 1e9], np.ones(len(weights))).astype(np.float32)
    return Network(Inputs(bounds, first), np.eye(FIRST_UNITS + 1, SECOND_UNITS, dtype=np.float32), last)


def first_model() -> Model:
    """Set by hand, for the first replays: deliver the top of the traffic, and more of it where that was relevant."""
    weights = np.zeros(FEATURES + TRAITS)
    weights[[features.LEVEL, features.COVERED, features.CURVE, features.PULL]] = 0.5, 1.5, 1.2, 1
    return joined_model(linear_network(weights, -3.8), linear_network(np.zeros(TRAITS), 0))

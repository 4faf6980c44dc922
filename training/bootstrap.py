"""A rule set by hand, which makes the first replays. It has seen no corpus."""

import numpy as np

from starsieve.filtering import evidence, layout
from starsieve.filtering.network import FIRST_UNITS, SECOND_UNITS, Model, Network


def linear_network(weights: np.ndarray, bias: float) -> Network:
    """Two rectified units, one for each sign, carry a linear function through both layers."""
    first = np.zeros((len(weights) + 1, FIRST_UNITS), np.float32)
    first[:, :2] = np.outer(np.append(weights, bias), [1, -1])
    second = np.eye(FIRST_UNITS + 1, SECOND_UNITS, dtype=np.float32)
    last = np.zeros((SECOND_UNITS + 1, 1), np.float32)
    last[:2, 0] = 1, -1
    return Network(np.outer([-1e9, 1e9], np.ones(len(weights))).astype(np.float32), first, second, last)


def bootstrap_model() -> Model:
    """Deliver the top of the traffic; more of it where such deliveries were relevant, and less where not."""
    weights = np.zeros(evidence.EVIDENCE)
    weights[evidence.TAIL + layout.BLEND] = 0.45
    weights[evidence.RAW + layout.QUERY] = 4
    weights[evidence.HISTORY + 2] = 2.0
    weights[evidence.HISTORY + 4] = 0.5
    weights[evidence.NEAREST + 8] = 1.0
    weights[evidence.HABIT] = 0.2
    constant = np.zeros(layout.HABITS + layout.TRAITS)
    return Model(
        linear_network(weights, -4.7),
        linear_network(weights[evidence.RAW :], -3.7),
        linear_network(constant, 0.1),
        linear_network(constant, -1),
    )

"""How well clusters match classes: the paper's equations 9 and 10, with NMI and the adjusted Rand index."""

from typing import NamedTuple

import numpy as np
from scipy.special import entr

from starsieve.kernels.compiled import Longs
from starsieve.mfrc.partition import contingency, f_measures


class Measures(NamedTuple):
    f: float
    entropy: float
    nmi: float
    ari: float


def measure(clusters: Longs, classes: Longs) -> Measures:
    table = contingency(clusters, classes)
    sizes = table.sum(axis=1)
    entropy = max(0.0, _bits(table) - _bits(sizes))  # the mean of equation 9, weighted by cluster size
    return Measures(float(np.average(f_measures(table).max(axis=1), weights=sizes)), entropy, nmi(table), ari(table))


def nmi(table: Longs) -> float:
    """Mutual information, divided by the mean of the two entropies."""
    both = _bits(table.sum(axis=0)) + _bits(table.sum(axis=1))
    return 2 * (both - _bits(table)) / both if both else 1.0


def ari(table: Longs) -> float:
    rows, columns, everything = _pairs(table.sum(axis=1)), _pairs(table.sum(axis=0)), _pairs(table.sum(keepdims=True))
    by_chance = rows * columns / max(everything, 1)
    room = (rows + columns) / 2 - by_chance
    return (_pairs(table) - by_chance) / room if room else 1.0


def _bits(counts: Longs) -> float:
    return float(entr(counts / counts.sum()).sum() / np.log(2))


def _pairs(counts: Longs) -> float:
    return float((counts * (counts - 1) / 2).sum())

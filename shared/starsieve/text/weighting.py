"""TF-IDF weights for a whole collection at once. The filter weighs its stream in `filtering.vectors`."""

import numpy as np
from scipy.sparse import csr_array

from starsieve.kernels.compiled import Floats


def idf_of(counts: "csr_array[np.float32]") -> Floats:
    """Smoothed, so that a term in every text still weighs a little and identical texts stay similar."""
    frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
    idf: Floats = np.log((counts.shape[0] + 1) / (frequencies + 0.5)).astype(np.float32)
    return idf


def ltc(counts: "csr_array[np.float32]", idf: Floats | None = None) -> "csr_array[np.float32]":
    """Logarithmic counts times IDF, in rows of unit length."""
    weights = counts.astype(np.float32)
    weights.data = (1 + np.log(weights.data)) * (idf_of(counts) if idf is None else idf)[weights.indices]
    lengths = np.sqrt(weights.multiply(weights).sum(axis=1))
    weights.data /= np.repeat(np.maximum(lengths, 1e-12), np.diff(weights.indptr))
    return weights

"""TF-IDF, for streams and for whole collections: a term weighs `(1 + log count) * idf`."""

from typing import TYPE_CHECKING

import numpy as np
from numba.extending import register_jitable

from starsieve.kernels.compiled import Floats

if TYPE_CHECKING:
    from scipy.sparse import csr_array  # slow to import, and the filter does without it

MOST_COUNTED = 255
DAMPED_COUNTS = (1 + np.log(np.maximum(np.arange(MOST_COUNTED + 1), 1))).astype(np.float32)


@register_jitable  # type: ignore[untyped-decorator]
def idf(documents: float, frequency: float) -> float:
    """Of a term that `frequency` of the documents hold. NumPy can call it with arrays, and kernels with numbers.

    It is smoothed, so that a term in every text still weighs a little and identical texts stay similar.
    """
    return np.log(np.float32(documents + 1) / np.float32(frequency + 0.5))  # type: ignore[no-any-return]


def idf_of(counts: "csr_array[np.float32]") -> Floats:
    found: Floats = idf(counts.shape[0], np.bincount(counts.indices, minlength=counts.shape[1]))
    return found


def ltc(counts: "csr_array[np.float32]", idf: Floats | None = None) -> "csr_array[np.float32]":
    """Logarithmic counts times IDF, in rows of unit length."""
    weights = counts.astype(np.float32)
    damped = DAMPED_COUNTS[np.minimum(weights.data, MOST_COUNTED).astype(np.uint8)]
    weights.data = damped * (idf_of(counts) if idf is None else idf)[weights.indices]
    lengths = np.sqrt(weights.multiply(weights).sum(axis=1))
    weights.data /= np.repeat(np.maximum(lengths, 1e-12), np.diff(weights.indptr))
    return weights

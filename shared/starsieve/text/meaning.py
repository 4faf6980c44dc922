"""Dense vectors for a collection, in which texts on one subject lie close even when they share no word."""

import numpy as np
from scipy.sparse import csr_array

from starsieve.kernels.compiled import Floats
from starsieve.text.analyser import TermCounts
from starsieve.text.word_vectors import word_vectors


def meanings(counts: TermCounts, weights: "csr_array[np.float32]") -> Floats:
    """Unit rows, or zeros for a text without a known English word. `weights` has the columns of `counts`."""
    known = np.flatnonzero(counts.vector_rows)
    sums = weights[:, known] @ word_vectors().vectors[counts.vector_rows[known]].astype(np.float32)
    unit: Floats = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)
    return unit

"""Texts that are repeated far more often than the others. Counted in full, they would decide the clusters."""

from typing import NamedTuple

import numpy as np

from starsieve.kernels.compiled import Longs
from starsieve.mfrc.views import Matrix

FEWEST_COPIES = 3  # times as many as the usual text has
LEAST_SHARE = 0.03  # of the pages
MOST_PLACEHOLDER_TERMS = 3


class Copies(NamedTuple):
    originals: Longs  # for each page, the one that stands for it: usually itself
    placeholders: Longs  # the originals that say nothing, such as "[deleted]" or a notice about cookies


def find_copies(leading: Matrix, *others: Matrix) -> Copies:
    """Pages are compared by the leading view, or by the others if they lack it."""
    lengths = np.diff(leading.indptr)
    keys = _keys(leading) + (lengths == 0) * sum(map(_keys, others))
    _, firsts, texts, copies = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    repeated = copies >= max(FEWEST_COPIES * np.median(copies), LEAST_SHARE * len(keys))
    distinct = leading[firsts].sign()
    shared = distinct @ (distinct.sum(axis=0) > 1)
    says_nothing = (lengths[firsts] <= MOST_PLACEHOLDER_TERMS) | (2 * shared < lengths[firsts])
    return Copies(np.where(repeated[texts], firsts[texts], np.arange(len(keys))), firsts[repeated & says_nothing])


def _keys(counts: Matrix) -> Longs:
    return np.asarray(counts.astype(np.int64) @ np.random.default_rng(0).integers(2**62, size=counts.shape[1]))

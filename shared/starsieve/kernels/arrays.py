"""Flat arrays that grow."""

import numpy as np

from starsieve.kernels.compiled import Records


def grown(array: Records, size: int) -> Records:
    """The array itself, or a copy with zeros added, that has at least this many rows."""
    if size <= len(array):
        return array
    larger = np.zeros((max(size, 2 * len(array)), *array.shape[1:]), array.dtype)
    plain = np.uint8 if array.dtype.names else array.dtype  # NumPy would copy records field by field
    larger[: len(array)].view(plain)[:] = array.view(plain)
    return larger

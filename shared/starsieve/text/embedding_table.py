"""The shipped table of word embeddings, which `training/embedding/build.py` makes. See docs/embedding.md."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from starsieve.errors import UnreadableState
from starsieve.kernels.compiled import Bytes, Floats, Ints, Terms, step

FORMAT = 1
DIMENSIONS = 192
LENGTH = 300  # of a row, give or take a few percent, so that its elements fill a byte
GROUP = 4  # dimensions that share one byte of a row's code
BUCKET_BITS = 17

SignedBytes = NDArray[np.int8]


class Table(NamedTuple):
    """Row 0 stands for every unknown word, and is all zeros. The others are in the order of their words' hashes.

    The vectors are product-quantised: each byte of a row's code picks `GROUP` elements from the codebook.
    """

    buckets: Ints  # the first row for each value of a hash's low bits
    checks: Terms  # the next 32 bits of each row's hash
    costs: Floats  # minus the logarithm of the word's share of running text
    weights: Floats
    codes: Bytes  # rows by groups
    codebook: SignedBytes  # groups by 256 by GROUP

    def vectors(self, rows: NDArray[np.integer]) -> SignedBytes:
        return self.codebook[np.arange(DIMENSIONS // GROUP), self.codes[rows]].reshape(len(rows), DIMENSIONS)


@cache
def table() -> Table:
    with (files("starsieve") / "data" / "embedding.npz").open("rb") as file, np.load(file) as stored:
        if stored["format"] != FORMAT:
            raise UnreadableState(f"the embedding table has format {stored['format']}; this version reads {FORMAT}")
        costs, weights = (stored[name].astype(np.float32) * stored[f"{name}_unit"] for name in ("costs", "weights"))
        buckets = np.append(1, stored["bucket_sizes"]).cumsum().astype(np.int32)
        return Table(buckets, stored["checks"], costs, weights, stored["codes"], stored["codebook"])


@cache
def fingerprint() -> str:
    """Differs between any two tables."""
    with (files("starsieve") / "data" / "embedding.npz").open("rb") as file, np.load(file) as stored:
        return str(stored["fingerprint"])


@step
def find_row(buckets: Ints, checks: Terms, key: int) -> int:
    bucket, check = key & (1 << BUCKET_BITS) - 1, key >> BUCKET_BITS & 0xFFFFFFFF
    found = 0
    for row in range(buckets[bucket], buckets[bucket + 1]):
        found = row if checks[row] == check else found
    return found


@step
def expand_row(codes: Bytes, codebook: SignedBytes, row: int, vector: SignedBytes) -> None:
    for group in range(DIMENSIONS // GROUP):
        code = codes[row, group]
        for k in range(GROUP):
            vector[group * GROUP + k] = codebook[group, code, k]

"""The shipped table of word embeddings, which `training/embedding/build.py` makes. See docs/embedding.md."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from starsieve.errors import UnreadableState
from starsieve.kernels.compiled import Bytes, Floats, Longs, fetch_rows, step

FORMAT = 1
DIMENSIONS = 192
LENGTH = 300  # of a row, give or take a few percent, so that its elements fill a byte
GROUP = 4  # dimensions that share one byte of a row's code
BUCKET_BITS = 18
BUCKET_MASK = 2**BUCKET_BITS - 1
ENTRY_BYTES = 6
ROW_BITS = 19
SCALE_BITS = 4
CHECK_MASK = 2 ** (8 * ENTRY_BYTES - SCALE_BITS - ROW_BITS) - 1
SCALES = (2 ** (np.arange(-11, 5) / 4)).astype(np.float32)  # of a word's weight, against that of the row it shares

SignedBytes = NDArray[np.int8]


class Table(NamedTuple):
    """Row 0 stands for every unknown word, and is all zeros. Words of almost one meaning share a row.

    The vectors are product-quantised: each byte of a row's code picks `GROUP` elements from the codebook.
    """

    buckets: Longs  # for each value of a hash's low bits: its first entry, and above that a bit for each of its words
    entries: Longs  # for each word, further bits of its hash, its scale and its row
    costs: Floats  # minus the logarithm of the word's share of running text
    weights: Floats
    codes: Bytes  # rows by groups
    codebook: SignedBytes  # groups by 256 by GROUP

    def vectors(self, rows: NDArray[np.integer]) -> SignedBytes:
        groups: SignedBytes = self.codebook[np.arange(DIMENSIONS // GROUP), self.codes[rows]]
        return groups.reshape(len(rows), DIMENSIONS)


@cache
def table() -> Table:
    with (files("starsieve") / "data" / "embeddings.npz").open("rb") as file, np.load(file) as stored:
        if stored["format"] != FORMAT:
            raise UnreadableState(f"the embedding table has format {stored['format']}; this version reads {FORMAT}")
        costs, weights = (stored[name].astype(np.float32) * stored[f"{name}_unit"] for name in ("costs", "weights"))
        sizes = stored["bucket_sizes"]
        buckets = np.append(0, sizes).cumsum().astype(np.int64)
        entries = np.pad(stored["entries"], ((0, 0), (0, 8 - ENTRY_BYTES))).view("<i8").ravel()
        filled = np.flatnonzero(sizes)
        buckets[filled] |= np.bitwise_or.reduceat(1 << 32 + (entries >> ROW_BITS + SCALE_BITS & 31), buckets[filled])
        return Table(buckets, entries, costs, weights, stored["codes"], stored["codebook"])


@cache
def fingerprint() -> str:
    """Differs between any two tables."""
    with (files("starsieve") / "data" / "embeddings.npz").open("rb") as file, np.load(file) as stored:
        return str(stored["fingerprint"])


@step
def fetch_word(buckets: Longs, key: int) -> None:
    fetch_rows(buckets, key & BUCKET_MASK, 1)


@step
def may_be_word(buckets: Longs, entries: Longs, key: int) -> int:
    """0 for most that are none, as their bucket's bits show. For the others it fetches what `find_word` will read."""
    bucket = buckets[key & BUCKET_MASK]
    perhaps: int = bucket >> 32 + (key >> BUCKET_BITS & 31) & 1
    fetch_rows(entries, perhaps * (bucket & 0xFFFFFFFF), 1)
    return perhaps


@step
def find_word(buckets: Longs, entries: Longs, key: int) -> tuple[int, float]:
    """The row and the scale of the word with this hash."""
    bucket, check = key & BUCKET_MASK, key >> BUCKET_BITS & CHECK_MASK
    found = 0
    for at in range(buckets[bucket] & 0xFFFFFFFF, buckets[bucket + 1] & 0xFFFFFFFF):
        found = entries[at] if entries[at] >> ROW_BITS + SCALE_BITS == check else found
    return found & (1 << ROW_BITS) - 1, SCALES[found >> ROW_BITS & (1 << SCALE_BITS) - 1]


@step
def expand_row(codes: Bytes, codebook: SignedBytes, row: int, vector: SignedBytes) -> None:
    for group in range(DIMENSIONS // GROUP):
        code = codes[row, group]
        for k in range(GROUP):
            vector[group * GROUP + k] = codebook[group, code, k]

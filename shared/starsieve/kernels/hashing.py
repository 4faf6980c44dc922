"""Stable 64-bit hashes, and a hash table that kernels can read. Stored state depends on these functions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from starsieve.kernels.compiled import Longs, Terms, kernel, step

GOLDEN = np.uint64(0x9E3779B97F4A7C15)
MISSING = -1


@step
def mix(state: int, value: int) -> int:
    product = (np.uint64(state) ^ np.uint64(value)) * GOLDEN
    return np.int64(product ^ (product >> np.uint64(29)))  # type: ignore[return-value]


@step
def finish(state: int) -> int:
    """Spread a mixed state over all bits. Never zero, which marks an empty row."""
    return mix(mix(state, 0x5851F42D), 0x14057B7E) | (1 << 62)


class Joined(NamedTuple):
    """Texts as one array of code points. A line break follows each; text i is `starts[i]` to `starts[i + 1] - 1`."""

    text: str
    points: Terms
    starts: Longs


def join(texts: Sequence[str]) -> Joined:
    text = "\n".join([*texts, ""])
    starts = np.array([0, *map(len, texts)]).cumsum() + np.arange(len(texts) + 1)
    return Joined(text, np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32), starts)


def fingerprints(joined: Joined, ends: Longs | None = None) -> Longs:
    """A hash of each text, or of its beginning up to `ends`."""
    found = np.empty(len(joined.starts) - 1, np.int64)
    _fingerprints(joined.points, joined.starts, joined.starts[1:] - 1 if ends is None else ends, found)
    return found


@kernel
def _fingerprints(points: Terms, starts: Longs, ends: Longs, found: Longs) -> None:
    for i in range(len(found)):
        text = points[starts[i] : ends[i]]
        state, whole = len(text) + 1, len(text) // 3 * 3
        for at in range(0, whole, 3):  # three 21-bit code points fit one word
            state = mix(state, text[at] | text[at + 1] << 21 | text[at + 2] << 42)
        for at in range(whole, len(text)):
            state = mix(state, text[at])
        found[i] = finish(state)


@step
def row_of(rows: Longs, key: int) -> int:
    """The row that holds a key, or the empty one where it belongs."""
    mask = len(rows) - 1
    row = key & mask
    while rows[row, 0] != key and rows[row, 0] != 0:
        row = (row + 1) & mask
    return row


@step
def look_up(rows: Longs, key: int) -> int:
    row = row_of(rows, key)
    return rows[row, 1] if rows[row, 0] else MISSING


@kernel
def _put_all(rows: Longs, keys: Longs, values: Longs) -> int:
    added = 0
    for i in range(len(keys)):
        row = row_of(rows, keys[i])
        added += rows[row, 0] == 0
        rows[row, 0], rows[row, 1] = keys[i], values[i]
    return added


@kernel
def _get_all(rows: Longs, keys: Longs, values: Longs) -> None:
    for i in range(len(keys)):
        values[i] = look_up(rows, keys[i])


class HashTable:
    """From hashes that are not zero to integers, by linear probing. Kernels take `rows`."""

    def __init__(self) -> None:
        self.rows = np.zeros((16, 2), np.int64)
        self.size = 0

    def reserve(self, more: int) -> None:
        """Make room before a kernel adds keys. The caller then raises `size`."""
        if 2 * (self.size + more) > len(self.rows):
            keys, values = self.items()
            self.rows = np.zeros((1 << (2 * (self.size + more)).bit_length(), 2), np.int64)
            _put_all(self.rows, keys, values)

    def put(self, keys: Longs, values: Longs) -> None:
        self.reserve(len(keys))
        self.size += _put_all(self.rows, keys, values)

    def get(self, keys: Longs) -> Longs:
        values = np.empty(len(keys), np.int64)
        _get_all(self.rows, keys, values)
        return values

    def items(self) -> tuple[Longs, Longs]:
        used = self.rows[:, 0] != 0
        return self.rows[used, 0], self.rows[used, 1]

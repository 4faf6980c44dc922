"""A table from keys to several values each, which answers for a whole array of keys at once."""

from array import array
from collections.abc import Iterable

import numpy as np

from starsieve.kernels.compiled import Hashes, Ints, Longs, kernel
from starsieve.kernels.hashing import GOLDEN, HashTable, row_of

SPARE = 256  # in a small table, most look-ups then end at once on an empty row
LOW = 2**32 - 1  # two numbers are often packed into one, as `high << 32 | low`


class Multimap:
    """Keys are any 64-bit numbers but -1, and values have 32 bits. It only grows."""

    def __init__(self) -> None:
        self._last = HashTable()  # for each key, its latest entry
        self._entries = array("i", [0, 0])  # a value, and the key's entry before it; entry 0 ends a chain
        self._waiting = array("q")  # the keys of the entries that are not chained yet
        self._room = 1  # values to expect for each key, by the last answer

    def __bool__(self) -> bool:
        return len(self._entries) > 2

    def add(self, keys: Iterable[int], value: int) -> None:
        for key in keys:
            self._waiting.append(key)
            self._entries.extend((value, 0))

    def add_each(self, keys: Longs, values: Longs) -> None:
        self._waiting.frombytes(keys.tobytes())
        self._entries.frombytes(np.stack([values, np.zeros_like(values)], axis=1).astype(np.int32).tobytes())

    def find(self, keys: Longs) -> tuple[Longs, Longs]:
        """For every value of every key, the key's index and the value. The indices ascend."""
        entries = np.frombuffer(self._entries, np.int32).reshape(-1, 2)
        if self._waiting:
            self._last.reserve(max(len(self._waiting), SPARE))
            self._last.size += _chain(self._last.rows, entries, np.array(self._waiting))
            del self._waiting[:]
        while True:
            indices, values = np.empty((2, len(keys) * self._room), np.int64)
            count = _follow(self._last.rows, entries, np.ascontiguousarray(keys, np.int64), indices, values)
            fitted, self._room = count <= len(indices), 1 + 3 * count // (2 * len(keys) + 1)
            if fitted:
                return indices[:count], values[:count]


def distinct(numbers: Longs) -> Longs:
    """Sorted. For large arrays this is several times faster than `np.unique`."""
    numbers = np.sort(numbers)
    kept: Longs = numbers[np.diff(numbers, prepend=-1) != 0]
    return kept


def within(ascending: Longs, wanted: Longs) -> tuple[Longs, Longs]:
    """An index into `wanted` and one into `ascending`, for each pair of equal numbers."""
    firsts = np.searchsorted(ascending, wanted)
    counts = np.searchsorted(ascending, wanted, "right") - firsts
    which = np.repeat(np.arange(len(wanted)), counts)
    return which, (firsts - counts.cumsum() + counts)[which] + np.arange(len(which))


def combined(first: Longs, second: Longs | int) -> Longs:
    """One key for each pair."""
    mixed: Hashes = (first.view(np.uint64) * GOLDEN + np.asarray(second).view(np.uint64)) * GOLDEN
    return (mixed ^ mixed >> np.uint64(29)).view(np.int64)


@kernel
def _chain(last: Longs, entries: Ints, keys: Longs) -> int:
    added, first = 0, len(entries) - len(keys)
    for i in range(len(keys)):
        row = row_of(last, keys[i] + 1)
        added += last[row, 0] == 0
        entries[first + i, 1] = last[row, 1]
        last[row, 0], last[row, 1] = keys[i] + 1, first + i
    return added


@kernel
def _follow(last: Longs, entries: Ints, keys: Longs, indices: Longs, values: Longs) -> int:
    """Counts on when the room runs out."""
    count = 0
    for i in range(len(keys)):
        entry = last[row_of(last, keys[i] + 1), 1]
        while entry:
            if count < len(indices):
                indices[count], values[count] = i, entries[entry, 0]
            count, entry = count + 1, entries[entry, 1]
    return count

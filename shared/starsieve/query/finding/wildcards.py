"""Finds the words that fit patterns with `*` and `?`. Each distinct word is tried once, and remembered."""

import re
from collections.abc import Callable
from fnmatch import translate
from functools import lru_cache

import numpy as np

from starsieve.kernels.hashing import MISSING, HashTable
from starsieve.query.finding.scan import Hits, Scan
from starsieve.query.multimap import Multimap
from starsieve.text.characters import fold
from starsieve.text.tokens import FRAGMENT, SPELLING, spellings

PIECE = 4  # a pattern is filed under this many of its characters in a row
WORDS_REMEMBERED = 2**19


@lru_cache(maxsize=2**14)
def fits(pattern: str) -> Callable[[str], object]:
    """`fnmatch` never backtracks over a `*`, so the time is linear in the word."""
    return re.compile(translate(pattern)).match


class WildcardFinder:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._by_piece: dict[str, list[str]] = {}
        self._forget()

    def __bool__(self) -> bool:
        return bool(self._numbers)

    def add(self, written: str) -> int:
        """The number by which the pattern is reported."""
        pattern = fold(written)
        if pattern not in self._numbers:
            self._numbers[pattern] = len(self._numbers)
            piece = max(re.split("[*?]", f"^{pattern}$"), key=lambda piece: len(piece.strip("^$")))
            self._by_piece.setdefault(piece[:PIECE], []).append(pattern)
            self._is_outdated = True
        return self._numbers[pattern]

    def find(self, scan: Scan) -> Hits:
        if self._is_outdated or self._tried.size > WORDS_REMEMBERED:
            self._forget()
        kinds = scan.tokens.rows["kind"]
        rows = np.flatnonzero((kinds <= FRAGMENT) | (kinds == SPELLING))
        hashes = scan.tokens.rows["hash"][rows]
        untried = np.flatnonzero(self._tried.get(hashes) == MISSING)
        new, first = np.unique(hashes[untried], return_index=True)
        for key, word in zip(new.tolist(), spellings(scan.tokens, rows[untried[first]]), strict=True):
            for pattern in self._patterns_for(word):
                self._fitting.add((key,), self._numbers[pattern])
        self._tried.put(new, np.zeros_like(new))
        indices, numbers = self._fitting.find(hashes)
        return scan.hits_at(rows[indices], numbers)

    def _patterns_for(self, word: str) -> list[str]:
        marked = f"^{word}$"
        pieces = {marked[i : i + size] for size in self._sizes for i in range(len(marked) - size + 1)}
        return [each for piece in pieces & self._by_piece.keys() for each in self._by_piece[piece] if fits(each)(word)]

    def _forget(self) -> None:
        self._tried, self._fitting, self._is_outdated = HashTable(), Multimap(), False
        self._sizes = {len(piece) for piece in self._by_piece}

"""The shipped table of English word vectors, which `training/word_vectors.py` makes."""

from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from starsieve.errors import UnreadableState
from starsieve.kernels.compiled import Floats, Longs
from starsieve.kernels.hashing import HashTable

FORMAT = 1
DIMENSIONS = 128


class WordVectors:
    """Row 0 stands for every unknown term. The others go from common words to rare ones."""

    def __init__(self, terms: Longs, vectors: NDArray[np.int8]) -> None:
        self.vectors = np.vstack([np.zeros((1, DIMENSIONS), np.int8), vectors])
        # Zipf's law gives the share of documents in which to expect a word, before the stream has shown it.
        self.expected_shares: Floats = (20 / (np.arange(len(self.vectors)) + 100)).astype(np.float32)
        self.expected_shares[0] = 0
        self._rows = HashTable()
        self._rows.put(terms, np.arange(1, len(terms) + 1))

    def rows_of(self, terms: Longs) -> Longs:
        return np.maximum(self._rows.get(terms), 0)


@cache
def word_vectors() -> WordVectors:
    with (files("starsieve") / "data" / "word_vectors.npz").open("rb") as file, np.load(file) as table:
        if table["format"] != FORMAT:
            raise UnreadableState(f"the word vectors have format {table['format']}; this version reads {FORMAT}")
        return WordVectors(table["terms"].astype(np.int64), table["vectors"])

"""The embeddings of single words of the document in focus."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from starsieve.kernels.compiled import Bytes, Ints, Record, fetch_rows, lean_kernel
from starsieve.stream.vectors import Vectors, entries_of
from starsieve.text.embedding_table import DIMENSIONS, expand_row, table

HEAVY_WORDS = 32


class Words(NamedTuple):
    """`places[0]` is their number. The rest are their places in the focus, and number the rows of `vectors`."""

    codes: Bytes
    codebook: NDArray[np.int8]
    places: Ints
    vectors: NDArray[np.int8]


def new_words() -> Words:
    rows = HEAVY_WORDS + 1
    return Words(table().codes, table().codebook, np.zeros(rows, np.int32), np.zeros((rows, DIMENSIONS), np.int8))


@lean_kernel
def gather_words(vectors: Vectors, document: Record, words: Words) -> None:
    """Of a long document, the first of the words that weigh more than most."""
    entries, sources = entries_of(document, vectors.entries), entries_of(document, vectors.sources)
    count, start = 0, -1
    least = 0.0 if len(entries) <= HEAVY_WORDS else 0.9 / math.sqrt(len(entries))
    for i in range(len(entries)):
        term = vectors.terms[sources[i]]
        if term["row"] > 0 and term["start"] != start and entries[i]["weight"] >= least and count < HEAVY_WORDS:
            count, start = count + 1, term["start"]
            words.places[count] = i + 1
            fetch_rows(words.codes, term["row"], 1)
    words.places[0] = count
    for i in range(1, count + 1):
        expand_row(words.codes, words.codebook, vectors.terms[sources[words.places[i] - 1]]["row"], words.vectors[i])

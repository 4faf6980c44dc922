"""The embeddings of single words of the document in focus."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from starsieve.kernels.compiled import Bytes, Ints, Record, fetch_rows, routine, step
from starsieve.stream.vectors import Vectors, closeness, entries_of
from starsieve.text.embedding_table import DIMENSIONS, expand_row, table

HEAVY_WORDS = 32
UNREAD = -1  # few candidates need them
TRANSLATION = 0.72  # words of two languages are this close only if they mean much the same


class Words(NamedTuple):
    """`places[0]` is their number, or UNREAD. The rest are their places in the focus, in the order of `vectors`."""

    codes: Bytes
    codebook: NDArray[np.int8]
    places: Ints
    vectors: NDArray[np.int8]


def new_words() -> Words:
    rows = HEAVY_WORDS + 1
    return Words(table().codes, table().codebook, np.zeros(rows, np.int32), np.zeros((rows, DIMENSIONS), np.int8))


@routine
def gather_words(vectors: Vectors, document: Record, words: Words) -> None:
    """Of a long document, the first of the words that weigh more than most."""
    if words.places[0] != UNREAD:
        return
    entries, sources = entries_of(document, vectors.entries), entries_of(document, vectors.sources)
    count, last = 0, vectors.terms[0]
    least = 0.0 if len(entries) <= HEAVY_WORDS else 0.8 / math.sqrt(len(entries))
    for i in range(len(entries)):
        term = vectors.terms[sources[i]]
        if count and term["row"] == last["row"]:  # another stem or n-gram of that word: the longest spells it best
            if term["length"] > last["length"]:
                words.places[count], last = i + 1, term
        elif term["row"] > 0 and entries[i]["weight"] >= least and count < HEAVY_WORDS:
            count, last = count + 1, term
            words.places[count] = i + 1
            fetch_rows(words.codes, term["row"], 1)
    words.places[0] = count
    for i in range(1, count + 1):
        expand_row(words.codes, words.codebook, vectors.terms[sources[words.places[i] - 1]]["row"], words.vectors[i])


@step
def translation_of(words: Words, row: int) -> int:
    """The place of a word that means the same as the one in this row of the table, or 0."""
    expand_row(words.codes, words.codebook, row, words.vectors[0])
    for i in range(1, words.places[0] + 1):
        if closeness(words.vectors[i], words.vectors[0]) >= TRANSLATION:
            return words.places[i]  # type: ignore[no-any-return]
    return 0
